// How a computing descriptor reads its input and writes its output, one output position at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/npu/scratchpad.hpp"
#include "models/npu/shape.hpp"

namespace synapsex::npu {

/// Row r is position r % positions of item r / positions.
class Rows {
 public:
  Rows(const isa::Descriptor& descriptor, Batch batch, std::uint32_t seed, Scratchpad& scratchpad);

  [[nodiscard]] const isa::Descriptor& descriptor() const { return d_; }
  [[nodiscard]] const Scratchpad& scratchpad() const { return scratchpad_; }
  [[nodiscard]] std::uint32_t count() const { return count_; }

  /// The first bytes of a kernel row, padded byte by byte.
  void read_span(std::uint32_t row, std::uint32_t kernel_row, std::span<std::uint8_t> bytes) const;
  /// The channels of one tap, from the second operand if `second`.
  void read_pixel(std::uint32_t row, std::uint32_t kernel_row, std::uint32_t kernel_column,
                  std::span<std::int32_t> values, bool second = false);
  [[nodiscard]] std::int32_t value_of(std::uint8_t byte) const { return (byte ^ sign_) - sign_; }

  /// Adds the biases, applies the post stage, and stores `out_channels` results.
  void write(std::uint32_t row, const std::int32_t* sums, const std::int32_t* biases,
             const std::uint32_t* scales);

 private:
  struct Place {
    std::uint32_t item;
    bool inside;                ///< the input row is not padding
    std::uint32_t row_offset;   ///< of the input row in its item
    std::uint32_t byte_offset;  ///< of the window in the input row; wraps in the left padding
  };
  [[nodiscard]] Place locate(std::uint32_t row, std::uint32_t kernel_row) const;

  isa::Descriptor d_;
  Batch batch_;
  std::uint32_t seed_;
  Scratchpad& scratchpad_;
  std::uint32_t count_;
  std::uint32_t row_bytes_;
  std::int32_t sign_;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::int32_t> words_;
};

/// Each output channel's bias and scale: from the stream if there is one, else the descriptor's.
struct ChannelParameters {
  ChannelParameters(const isa::Descriptor& d, const std::uint8_t* stream, std::uint32_t array_size);

  std::vector<std::int32_t> biases;
  std::vector<std::uint32_t> scales;
};

/// `stream` is null unless the descriptor streams its weights.
void run_matrix(Rows& rows, const std::uint8_t* stream, std::uint32_t array_size);
void run_vector(Rows& rows, const std::uint8_t* stream, std::uint32_t array_size);

}  // namespace synapsex::npu
