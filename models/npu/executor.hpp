#pragma once

#include <cstdint>

#include "models/base/memory.hpp"
#include "models/npu/ensemble.hpp"
#include "models/npu/scratchpad.hpp"
#include "models/npu/timing.hpp"

namespace synapsex::npu {

/// Ends a command with this error.
struct Failure {
  isa::NpuError error;
};

/// Runs descriptors one after another. Everything here throws Failure.
class Executor {
 public:
  Executor(const isa::Configuration& configuration, Memory& memory)
      : configuration_(configuration),
        memory_(memory),
        scratchpad_(configuration.scratchpad_bytes) {}

  struct Context {
    std::uint32_t seed;
    std::uint32_t input;  ///< the address that kFromInput adds
    Timeline& timeline;
  };

  void run_list(std::uint32_t address, std::uint32_t passes, const Context& context);
  void copy(std::uint32_t to, std::uint32_t from, std::uint32_t bytes, const Context& context);
  /// C = A B, for row-major A of m x k and B of k x n.
  void matmul(std::uint32_t c, std::uint32_t a, std::uint32_t b, std::uint32_t m, std::uint32_t k,
              std::uint32_t n, const Context& context);
  void read(std::uint32_t address, void* to, std::uint32_t bytes);

  [[nodiscard]] std::uint32_t argmax() const { return ensemble_.argmax(); }
  void reset() { ensemble_ = {}; }

 private:
  void execute(const isa::Descriptor& d, Batch batch, const Context& context, bool fetched);
  void move(const isa::Descriptor& d, Batch batch);
  const std::uint8_t* readable(std::uint32_t address, std::uint64_t bytes);

  isa::Configuration configuration_;
  Memory& memory_;
  Scratchpad scratchpad_;
  Ensemble ensemble_;
};

}  // namespace synapsex::npu
