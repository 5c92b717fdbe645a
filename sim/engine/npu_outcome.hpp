#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/base/memory.hpp"
#include "models/isa/npu_registers.hpp"

namespace synapsex::sim {

struct Difference {
  std::string what;                      ///< empty if there is none
  std::optional<std::uint32_t> address;  ///< if it concerns a byte of memory
};

/// What one NPU command did, in the RTL or in the model.
class NpuOutcome {
 public:
  void wrote(isa::Region bytes);
  /// Keeps a copy of the written bytes, which the CPU may change before the other side is done.
  void finish(Memory& memory, isa::NpuError error, std::uint32_t result);

  [[nodiscard]] bool failed() const { return error_ != isa::NpuError::kNone; }
  /// In order and apart, once finished.
  [[nodiscard]] const std::vector<isa::Region>& written() const { return written_; }

  /// The first one. What a failed command wrote is not specified, so then only the errors are
  /// compared.
  friend Difference difference(const NpuOutcome& rtl, const NpuOutcome& model);

 private:
  std::vector<isa::Region> written_;
  std::vector<std::uint8_t> bytes_;
  isa::NpuError error_ = isa::NpuError::kNone;
  std::uint32_t result_ = 0;
};

}  // namespace synapsex::sim
