// The matrix operation. Sums of up to kExactTerms int8 products are exact in float, whose fused
// multiply-add is the fastest exact product that every machine has.
#include <Eigen/Core>
#include <array>
#include <memory>

#include "models/npu/rows.hpp"

namespace synapsex::npu {
namespace {

/// 256 x 255 x 128 is below 2^24.
constexpr std::size_t kExactTerms = 256;
/// A constant, so that one register addresses every row; not a power of two, which spares the
/// cache.
constexpr std::size_t kRowPitch = kExactTerms + 16;
/// Bounds the gathered windows, so that they stay in the cache.
constexpr std::size_t kBlockValues = 1 << 17;

template <int Lanes>
class MatrixOperation {
 public:
  MatrixOperation(Rows& rows, const std::uint8_t* stream)
      : rows_(rows),
        d_(rows.descriptor()),
        stream_(stream),
        layout_(d_, Lanes),
        row_depth_(layout_.tiles_per_kernel_row * Lanes),
        depth_(d_.kernel_height * row_depth_),
        chunks_(ceil_div(depth_, kExactTerms)),
        width_(layout_.groups * Lanes),
        block_rows_(std::min<std::size_t>(
            round_up(rows.count(), kRows),
            std::clamp<std::size_t>(kBlockValues / depth_ / kRows, 1, 16) * kRows)),
        inputs_(std::make_unique_for_overwrite<float[]>(block_rows_ * chunks_ * kRowPitch)),
        sums_(block_rows_ * width_),
        bytes_(depth_) {}

  void run() {
    const ChannelParameters parameters(d_, stream_, Lanes);
    // Each item has its own local weights.
    const std::uint32_t run_rows = stream_ != nullptr ? rows_.count() : position_count(d_);
    for (std::uint32_t first = 0, count = 0; first < rows_.count(); first += count) {
      count = std::min<std::uint32_t>(block_rows_, run_rows - first % run_rows);
      gather(first, count);
      std::fill_n(sums_.begin(), round_up(count, kRows) * width_, 0);
      for (std::size_t column = 0; column < width_; column += Lanes) {
        for (std::size_t k = 0; k < depth_; k += kExactTerms) {
          const std::size_t terms = std::min(kExactTerms, depth_ - k);
          widen_weights(first / position_count(d_), column, k, terms);
          for (std::size_t row = 0; row < count; row += kRows) multiply(row, column, k, terms);
        }
      }
      for (std::uint32_t row = 0; row < count; ++row) {
        rows_.write(first + row, reinterpret_cast<const std::int32_t*>(&sums_[row * width_]),
                    parameters.biases.data(), parameters.scales.data());
      }
    }
  }

 private:
  using Lane = Eigen::Array<float, Lanes, 1>;
  /// Ten vector registers of accumulators, which also suits the default ten passes.
  static constexpr int kRows =
      std::max(2, 10 / std::max(1, Lanes / Eigen::internal::packet_traits<float>::size));

  /// A group of kRows rows holds one chunk of terms for each of its rows, and then the next chunk.
  float* inputs_at(std::size_t row, std::size_t k) {
    return &inputs_[((row / kRows * chunks_ + k / kExactTerms) * kRows + row % kRows) * kRowPitch];
  }

  /// Fills the last group with copies of the last row.
  void gather(std::uint32_t first, std::uint32_t count) {
    for (std::uint32_t row = 0; row < round_up(count, kRows); ++row) {
      for (std::uint32_t kernel_row = 0; row < count && kernel_row < d_.kernel_height;
           ++kernel_row) {
        rows_.read_span(first + row, kernel_row,
                        {&bytes_[kernel_row * row_depth_], window_span(d_)});
      }
      for (std::size_t k = 0; k < depth_; k += kExactTerms) {
        std::ranges::transform(
            std::span(bytes_).subspan(k, std::min(kExactTerms, depth_ - k)), inputs_at(row, k),
            [&](std::uint8_t byte) { return static_cast<float>(rows_.value_of(byte)); });
      }
    }
  }

  void widen_weights(std::uint32_t item, std::size_t column, std::size_t k, std::size_t terms) {
    std::array<std::int8_t, kExactTerms * Lanes> local;
    const auto* weights = local.data();
    if (stream_ != nullptr) {
      weights = reinterpret_cast<const std::int8_t*>(stream_) +
                column / Lanes * layout_.group_bytes() + k * Lanes;
    } else {
      const std::uint32_t base = d_.second + item * d_.second_item_stride;
      const bool transposed = d_.has(isa::flag::kTransposed);
      std::array<std::int8_t, kExactTerms> line;
      for (std::size_t lane = 0; transposed && lane < Lanes; ++lane) {
        rows_.scratchpad().read(base + (column + lane) * d_.second_stride + k, line.data(), terms);
        for (std::size_t i = 0; i < terms; ++i) local[i * Lanes + lane] = line[i];
      }
      for (std::size_t i = 0; !transposed && i < terms; ++i) {
        rows_.scratchpad().read(base + (k + i) * d_.second_stride + column, &local[i * Lanes],
                                Lanes);
      }
    }
    std::copy_n(weights, terms * Lanes, panel_.data());
    if (stream_ != nullptr) next_weights_ = weights + terms * Lanes;
  }

  void multiply(std::size_t row, std::size_t column, std::size_t k, std::size_t terms) {
    std::array<Lane, kRows> totals;
    totals.fill(Lane::Zero());
    const float* inputs = inputs_at(row, k);
    for (std::size_t i = 0; i < terms; ++i) {
      if (next_weights_ != nullptr) __builtin_prefetch(next_weights_ + i * Lanes);
      const Lane weights = Eigen::Map<const Lane>(&panel_[i * Lanes]);
#pragma GCC unroll 10
      for (int r = 0; r < kRows; ++r) totals[r] += weights * inputs[r * kRowPitch + i];
    }
#pragma GCC unroll 10
    for (int r = 0; r < kRows; ++r) {
      std::uint32_t* sums = &sums_[(row + r) * width_ + column];
      for (int lane = 0; lane < Lanes; ++lane) {
        sums[lane] += static_cast<std::int32_t>(totals[r][lane]);
      }
    }
  }

  Rows& rows_;
  const isa::Descriptor& d_;
  const std::uint8_t* stream_;
  const std::int8_t* next_weights_ = nullptr;  ///< fetched into the cache while these are used
  StreamLayout layout_;
  std::size_t row_depth_;  ///< a kernel row, padded with zeros to whole tiles
  std::size_t depth_;
  std::size_t chunks_;
  std::size_t width_;
  std::size_t block_rows_;
  std::unique_ptr<float[]> inputs_;
  std::vector<std::uint32_t> sums_;  ///< [block row][width]; unsigned, so that they wrap
  std::vector<std::uint8_t> bytes_;
  alignas(64) std::array<float, kExactTerms * Lanes> panel_;
};

}  // namespace

void run_matrix(Rows& rows, const std::uint8_t* stream, std::uint32_t array_size) {
  if (array_size == 8) return MatrixOperation<8>(rows, stream).run();
  if (array_size == 16) return MatrixOperation<16>(rows, stream).run();
  MatrixOperation<32>(rows, stream).run();
}

}  // namespace synapsex::npu
