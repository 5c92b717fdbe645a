#include "models/npu/shape.hpp"

namespace synapsex::npu {

using isa::Operation;

bool is_sound(const isa::Descriptor& d, Batch batch, const isa::Configuration& configuration) {
  const auto fits = [&](std::uint64_t size) {
    return size != 0 && size <= configuration.scratchpad_bytes;
  };
  const std::uint64_t items = item_count(d, batch);
  const bool walks = fits(items * position_count(d) * d.out_channels) && d.in_height != 0 &&
                     d.in_width != 0 && d.source_stride != 0 && d.stride_y != 0 && d.stride_x != 0;
  const bool slides = walks && d.kernel_width != 0 && d.in_channels != 0 &&
                      fits(std::uint64_t{d.kernel_height} * window_span(d));
  switch (d.operation) {
    case Operation::kEnd:
    case Operation::kRepeat:
      return true;
    case Operation::kLoop:
      return d.items != 0;
    case Operation::kLoad:
    case Operation::kStore:
      return fits(items * d.bytes);
    case Operation::kMatrix:
    case Operation::kDepthwise:
      return slides &&
             (streams_weights(d) ? d.second % isa::kRecordBytes == 0 : d.kernel_height == 1);
    case Operation::kMaxPool:
    case Operation::kSumPool:
      return slides;
    case Operation::kScale:
    case Operation::kAdd:
      return walks;
    case Operation::kLayerNorm:
    case Operation::kSoftmax:
      return walks && d.out_channels <= isa::kMaxRowChannels;
    case Operation::kEnsemble:
      return d.out_channels != 0 && d.out_channels <= isa::kMaxClasses;
  }
  return false;
}

std::uint64_t mac_count(const isa::Descriptor& d, Batch batch) {
  const std::uint64_t kernel_rows =
      std::uint64_t{item_count(d, batch)} * position_count(d) * d.out_channels * d.kernel_height;
  if (d.operation == Operation::kMatrix) return kernel_rows * window_span(d);
  return d.operation == Operation::kDepthwise ? kernel_rows * d.kernel_width : 0;
}

}  // namespace synapsex::npu
