#include "sim/engine/npu_outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace synapsex::sim {

// Two memories touch here, and a region must stay within one.
constexpr std::uint32_t kSeam = isa::kKernelText.base;
static_assert(isa::kStack.base + isa::kStack.size == kSeam);

void NpuOutcome::wrote(isa::Region bytes) {
  if (bytes.size == 0) return;
  if (!written_.empty() && bytes.base >= written_.back().base &&
      bytes.base - written_.back().base <= written_.back().size && bytes.base != kSeam) {
    isa::Region& last = written_.back();
    last.size = std::max(last.size, bytes.base - last.base + bytes.size);
  } else {
    written_.push_back(bytes);
  }
}

void NpuOutcome::finish(Memory& memory, isa::NpuError error, std::uint32_t result) {
  error_ = error;
  result_ = result;
  std::vector<isa::Region> pieces = std::exchange(written_, {});
  std::ranges::sort(pieces, {}, &isa::Region::base);
  for (const isa::Region& piece : pieces) {
    if (memory.readable(piece.base, piece.size) != nullptr) wrote(piece);
  }
  if (failed()) return;
  for (const isa::Region& region : written_) {
    const std::uint8_t* bytes = memory.readable(region.base, region.size);
    bytes_.insert(bytes_.end(), bytes, bytes + region.size);
  }
}

Difference difference(const NpuOutcome& rtl, const NpuOutcome& model) {
  if (rtl.error_ != model.error_) {
    return {fmt::format("the RTL reports '{}' and the model '{}'", isa::describe(rtl.error_),
                        isa::describe(model.error_))};
  }
  if (rtl.failed()) return {};

  constexpr isa::Region kNothing{UINT32_MAX, 0};
  std::size_t offset = 0;
  for (std::size_t i = 0; i < std::max(rtl.written_.size(), model.written_.size()); ++i) {
    const isa::Region ours = i < rtl.written_.size() ? rtl.written_[i] : kNothing;
    const isa::Region theirs = i < model.written_.size() ? model.written_[i] : kNothing;
    const std::uint32_t shared = ours.base == theirs.base ? std::min(ours.size, theirs.size) : 0;
    const std::uint8_t* first = rtl.bytes_.data() + offset;
    const auto [actual, expected] =
        std::mismatch(first, first + shared, model.bytes_.data() + offset);
    if (actual != first + shared) {
      const std::uint32_t address = ours.base + (actual - first);
      return {fmt::format("the byte at {:#010x} is {:#04x} in the RTL and {:#04x} in the model",
                          address, *actual, *expected),
              address};
    }
    if (ours.base != theirs.base || ours.size != theirs.size) {
      const bool rtl_wrote = shared == 0 ? ours.base < theirs.base : ours.size > shared;
      const std::uint32_t address = std::min(ours.base, theirs.base) + shared;
      return {fmt::format("only the {} writes the byte at {:#010x}", rtl_wrote ? "RTL" : "model",
                          address),
              address};
    }
    offset += shared;
  }
  if (rtl.result_ == model.result_) return {};
  return {
      fmt::format("the result is {} in the RTL and {} in the model", rtl.result_, model.result_)};
}

}  // namespace synapsex::sim
