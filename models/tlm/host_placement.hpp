// The hand-over: trained networks become weights, descriptors and table rows in external memory.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/base/memory.hpp"
#include "models/isa/configuration.hpp"
#include "models/isa/npu_registers.hpp"
#include "models/nn/model.hpp"

namespace synapsex::tlm {

/// What the NPU left at a network's result address.
struct Inference {
  std::vector<float> mean;
  std::vector<float> variance;
};

class Placement {
 public:
  Placement(const isa::Configuration& configuration, Memory& memory)
      : configuration_(configuration), memory_(memory) {}

  /// For a memory that has been reset. What was compiled is kept for the next place().
  void forget() { placed_.clear(); }
  /// `input` is empty if there is no image. Throws InputError if memory is full.
  void place(std::uint32_t id, const std::shared_ptr<const nn::Model>& model,
             std::span<const std::uint8_t> input);
  void remove(std::uint32_t id);
  void set_class_count(std::uint32_t classes);

  /// Nothing if network `id` has not inferred since it was placed.
  [[nodiscard]] std::optional<Inference> inference(std::uint32_t id) const;

 private:
  struct Compiled {
    std::shared_ptr<const nn::Model> model;
    std::uint32_t address = 0;
    std::shared_ptr<const std::vector<std::uint8_t>> image;
    isa::NetworkEntry entry{};
  };

  const Compiled& compile_at(std::uint32_t id, const std::shared_ptr<const nn::Model>& model,
                             std::uint32_t address);
  /// The start of the largest free stretch of the network area, and its size.
  [[nodiscard]] isa::Region largest_gap() const;
  void write(std::uint32_t address, const void* bytes, std::size_t size);
  void write_entry(std::uint32_t id, const isa::NetworkEntry& entry);

  isa::Configuration configuration_;
  Memory& memory_;
  std::map<std::uint32_t, Compiled> compiled_;
  std::map<std::uint32_t, isa::Region> placed_;
};

}  // namespace synapsex::tlm
