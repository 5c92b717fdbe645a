// One step of the NPU's work, as docs/npu.md describes it.
#pragma once

#include <cstdint>

#include "models/isa/npu_registers.hpp"

namespace synapsex::isa {

#define SYNAPSEX_NPU_OPERATIONS(X) \
  X(End, 0)                        \
  X(Loop, 1)                       \
  X(Repeat, 2)                     \
  X(Load, 3)                       \
  X(Store, 4)                      \
  X(Matrix, 5)                     \
  X(Depthwise, 6)                  \
  X(MaxPool, 7)                    \
  X(SumPool, 8)                    \
  X(Scale, 9)                      \
  X(Add, 10)                       \
  X(LayerNorm, 11)                 \
  X(Softmax, 12)                   \
  X(Ensemble, 13)

#define SYNAPSEX_NPU_FLAGS(X) \
  X(Overlap, 1)               \
  X(PerPass, 2)               \
  X(FromInput, 4)             \
  X(UnsignedInput, 8)         \
  X(UnsignedOutput, 16)       \
  X(WideOutput, 32)           \
  X(LocalWeights, 64)         \
  X(Transposed, 128)

// In address order, with no padding.
#define SYNAPSEX_DESCRIPTOR_FIELDS(X)       \
  X(Operation, operation)                   \
  X(std::uint8_t, flags)                    \
  X(std::uint16_t, items)                   \
  X(std::uint32_t, bytes)                   \
  X(std::uint32_t, source)                  \
  X(std::uint32_t, source_item_stride)      \
  X(std::uint32_t, destination)             \
  X(std::uint32_t, destination_item_stride) \
  X(std::uint32_t, second)                  \
  X(std::uint32_t, second_item_stride)      \
  X(std::uint32_t, destination_stride)      \
  X(std::uint16_t, source_stride)           \
  X(std::uint16_t, second_stride)           \
  X(std::uint16_t, in_height)               \
  X(std::uint16_t, in_width)                \
  X(std::uint16_t, out_height)              \
  X(std::uint16_t, out_width)               \
  X(std::uint16_t, in_channels)             \
  X(std::uint16_t, out_channels)            \
  X(std::uint16_t, kernel_height)           \
  X(std::uint16_t, kernel_width)            \
  X(std::uint8_t, stride_y)                 \
  X(std::uint8_t, stride_x)                 \
  X(std::uint8_t, pad_top)                  \
  X(std::uint8_t, pad_left)                 \
  X(std::int32_t, bias)                     \
  X(std::uint32_t, scale)                   \
  X(std::int16_t, positive_slope)           \
  X(std::int16_t, negative_slope)           \
  X(std::uint16_t, step)                    \
  X(std::int8_t, zero_point)                \
  X(std::uint8_t, pad_value)                \
  X(std::uint16_t, gain)                    \
  X(std::uint16_t, second_gain)             \
  X(std::uint32_t, epsilon)                 \
  X(std::uint16_t, dropout_threshold)       \
  X(std::uint16_t, layer)                   \
  X(std::uint64_t, reserved)

enum class Operation : std::uint8_t { SYNAPSEX_NPU_OPERATIONS(SYNAPSEX_ENUMERATOR) };

namespace flag {
enum : std::uint8_t { SYNAPSEX_NPU_FLAGS(SYNAPSEX_ENUMERATOR) };
}

struct Descriptor {
#define SYNAPSEX_FIELD(type, name) type name{};
  SYNAPSEX_DESCRIPTOR_FIELDS(SYNAPSEX_FIELD)
#undef SYNAPSEX_FIELD

  [[nodiscard]] constexpr bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
};
static_assert(sizeof(Descriptor) == 96);

/// Descriptor lists and streamed weights start on a multiple of this.
inline constexpr std::uint32_t kRecordBytes = 32;
/// The longest row of a layer norm or softmax.
inline constexpr std::uint32_t kMaxRowChannels = 4096;
/// A depthwise tile holds this many taps of one kernel row, and one more row of padding.
inline constexpr std::uint32_t kTapsPerTile = 3;

}  // namespace synapsex::isa
