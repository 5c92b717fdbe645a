// The register-blocked product behind dense and convolution layers.
#pragma once

#include "models/nn/kernels/lanes.hpp"

namespace synapsex::nn {

// Enough sums to keep two multiply-add pipes full: 16 of AVX-512's 32 registers, 8 of AVX2's 16.
inline constexpr int kTileRows = kPackets == 1 ? 8 : 4;
inline constexpr int kTileWidth = kPackets == 1 ? 2 : 1;

/// How a tile's scalars lie in a matrix that has kLanes floats to a row.
enum class Walk {
  kDown,    ///< a step moves to the next row; the tile's rows are neighbours in it
  kAcross,  ///< a step moves along the row; each of the tile's rows has its own
};

template <int Width>
struct Tile {
  Lanes sums[kTileRows][Width];

  /// Calls `visit(row, column, sum)`, unrolled so that the sums stay in registers.
  template <typename Visit>
  EIGEN_ALWAYS_INLINE void each(int rows, const Visit& visit) {
#pragma GCC unroll 8
    for (int row = 0; row < kTileRows; ++row) {
      if (row >= rows) break;
#pragma GCC unroll 2
      for (int column = 0; column < Width; ++column) visit(row, column, sums[row][column]);
    }
  }

  EIGEN_ALWAYS_INLINE void clear() {
    each(kTileRows, [](int, int, Lanes& total) { total = 0.0F; });
  }

  /// sums[row][column] += scalar(row, step) * vectors[column][step], over `steps`. Meanwhile it
  /// calls `ahead(step)`, to fetch what a later tile needs.
  template <Walk Direction, typename Ahead>
  EIGEN_ALWAYS_INLINE void accumulate(const float* scalars, const Lanes* const* vectors, int steps,
                                      const Ahead& ahead) {
    constexpr int kStepStride = Direction == Walk::kDown ? kLanes : 1;
    constexpr int kRowStride = Direction == Walk::kDown ? 1 : kLanes;
#pragma GCC unroll 1
    for (std::ptrdiff_t step = 0; step < steps; ++step) {
      ahead(step);
      Lanes loaded[Width];
      for (int column = 0; column < Width; ++column) loaded[column] = vectors[column][step];
#pragma GCC unroll 8
      for (int row = 0; row < kTileRows; ++row) {
        const Lanes scalar = scalars[step * kStepStride + row * kRowStride];
        for (int column = 0; column < Width; ++column) {
          sums[row][column] = multiply_add(scalar, loaded[column], sums[row][column]);
        }
      }
    }
  }
};

}  // namespace synapsex::nn
