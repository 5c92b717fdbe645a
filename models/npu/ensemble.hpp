#pragma once

#include <cstdint>
#include <vector>

#include "models/npu/scratchpad.hpp"
#include "models/npu/shape.hpp"

namespace synapsex::npu {

/// The mean and variance of each class's probability over the passes, and the winning class.
class Ensemble {
 public:
  /// Adds a batch of passes; after the last, writes the means and variances.
  void run(const isa::Descriptor& d, Batch batch, Scratchpad& scratchpad);
  [[nodiscard]] std::uint32_t argmax() const { return argmax_; }

 private:
  struct Totals {
    std::uint64_t probabilities = 0;
    std::uint64_t squares = 0;
    std::int64_t logits = 0;
  };

  void add_pass(const std::vector<std::int32_t>& logits);

  std::vector<Totals> totals_;
  std::uint32_t argmax_ = 0;
};

}  // namespace synapsex::npu
