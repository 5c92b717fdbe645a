// Ready-made descriptors, to which the caller adds addresses and scales.
#pragma once

#include <cstdint>

#include "models/isa/npu_arithmetic.hpp"
#include "models/isa/npu_descriptor.hpp"

namespace synapsex::npu {

inline constexpr std::int16_t kUnitSlope = 1 << isa::kSlopeFractionBits;

/// A Load or Store of one run of bytes.
constexpr isa::Descriptor transfer(isa::Operation operation, std::uint32_t destination,
                                   std::uint32_t source, std::uint32_t bytes) {
  return {.operation = operation,
          .items = 1,
          .bytes = bytes,
          .source = source,
          .destination = destination};
}

/// A computation over dense rows, each of which makes one row of the result.
constexpr isa::Descriptor over_rows(isa::Operation operation, std::uint16_t rows,
                                    std::uint16_t in_channels, std::uint16_t out_channels) {
  return {.operation = operation,
          .items = 1,
          .destination_stride = out_channels,
          .source_stride = in_channels,
          .in_height = 1,
          .in_width = rows,
          .out_height = 1,
          .out_width = rows,
          .in_channels = in_channels,
          .out_channels = out_channels,
          .kernel_height = 1,
          .kernel_width = 1,
          .stride_y = 1,
          .stride_x = 1,
          .positive_slope = kUnitSlope,
          .negative_slope = kUnitSlope};
}

}  // namespace synapsex::npu
