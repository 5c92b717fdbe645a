// The order in which a list's descriptors run.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/npu/shape.hpp"

namespace synapsex::npu {

/// Follows Loop and Repeat.
class ListCursor {
 public:
  explicit ListCursor(std::uint32_t passes) : passes_(passes) {}

  [[nodiscard]] std::uint32_t index() const { return index_; }
  [[nodiscard]] Batch batch() const { return batch_; }

  /// Moves past `d`, the descriptor at index().
  void advance(const isa::Descriptor& d) {
    ++index_;
    if (d.operation == isa::Operation::kLoop) {
      loop_ = index_;
      begin_batch(0, d.items);
    } else if (d.operation == isa::Operation::kRepeat && batch_.last) {
      batch_ = {};
    } else if (d.operation == isa::Operation::kRepeat) {
      index_ = loop_;
      begin_batch(batch_.first + batch_.size, batch_.size);
    }
  }

 private:
  void begin_batch(std::uint32_t first, std::uint32_t at_once) {
    const std::uint32_t size = std::min(at_once, passes_ - first);
    batch_ = {first, size, first + size == passes_};
  }

  std::uint32_t passes_;
  std::uint32_t index_ = 0;
  std::uint32_t loop_ = 0;
  Batch batch_;
};

}  // namespace synapsex::npu
