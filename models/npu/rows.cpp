#include "models/npu/rows.hpp"

#include <cstring>

#include "models/isa/dropout_mask.hpp"
#include "models/npu/arithmetic.hpp"

namespace synapsex::npu {
namespace {

std::int32_t wrapping_sum(std::int32_t a, std::int32_t b) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(a) + static_cast<std::uint32_t>(b));
}

}  // namespace

Rows::Rows(const isa::Descriptor& descriptor, Batch batch, std::uint32_t seed,
           Scratchpad& scratchpad)
    : d_(descriptor),
      batch_(batch),
      seed_(seed),
      scratchpad_(scratchpad),
      count_(item_count(d_, batch) * position_count(d_)),
      row_bytes_(std::uint32_t{d_.in_width} * d_.source_stride),
      sign_(d_.has(isa::flag::kUnsignedInput) ? 0 : 128),
      bytes_(d_.out_channels),
      words_(d_.out_channels) {}

Rows::Place Rows::locate(std::uint32_t row, std::uint32_t kernel_row) const {
  const std::uint32_t position = row % position_count(d_);
  const std::uint32_t y = position / d_.out_width * d_.stride_y - d_.pad_top + kernel_row;
  const std::uint32_t x = position % d_.out_width * d_.stride_x - d_.pad_left;
  return {row / position_count(d_), y < d_.in_height, y * row_bytes_, x * d_.source_stride};
}

void Rows::read_span(std::uint32_t row, std::uint32_t kernel_row,
                     std::span<std::uint8_t> bytes) const {
  const Place place = locate(row, kernel_row);
  const std::uint32_t start = d_.source + place.item * d_.source_item_stride + place.row_offset;
  const auto size = static_cast<std::uint32_t>(bytes.size());
  // Runs of image and of padding alternate.
  for (std::uint32_t done = 0, run = 0; done < size; done += run) {
    const std::uint32_t offset = place.byte_offset + done;
    if (place.inside && offset < row_bytes_) {
      run = std::min(size - done, row_bytes_ - offset);
      scratchpad_.read(start + offset, &bytes[done], run);
    } else {
      run = place.inside ? std::min(size - done, -offset) : size;
      std::memset(&bytes[done], d_.pad_value, run);
    }
  }
}

void Rows::read_pixel(std::uint32_t row, std::uint32_t kernel_row, std::uint32_t kernel_column,
                      std::span<std::int32_t> values, bool second) {
  const Place place = locate(row, kernel_row);
  const std::uint32_t offset = place.byte_offset + kernel_column * d_.source_stride;
  if (!place.inside || offset >= row_bytes_) {
    std::ranges::fill(values, value_of(d_.pad_value));
    return;
  }
  const std::uint32_t item = second ? d_.second + place.item * d_.second_item_stride
                                    : d_.source + place.item * d_.source_item_stride;
  scratchpad_.read(item + place.row_offset + offset, bytes_.data(), d_.out_channels);
  std::ranges::transform(bytes_, values.begin(),
                         [sign = sign_](std::uint8_t byte) { return (byte ^ sign) - sign; });
}

void Rows::write(std::uint32_t row, const std::int32_t* sums, const std::int32_t* biases,
                 const std::uint32_t* scales) {
  const std::uint32_t item = row / position_count(d_);
  const std::uint32_t position = row % position_count(d_);
  const std::uint32_t channels = d_.out_channels;
  const std::uint32_t address =
      d_.destination + item * d_.destination_item_stride + position * d_.destination_stride;
  std::int32_t* __restrict words = words_.data();
  if (d_.has(isa::flag::kWideOutput)) {
    for (std::size_t i = 0; i < channels; ++i) {
      words[i] = apply_scale(wrapping_sum(sums[i], biases[i]), scales[i]);
    }
    scratchpad_.write(address, words, 4 * channels);
    return;
  }

  const Ramp ramp = Ramp::of(d_);
  for (std::size_t i = 0; i < channels; ++i) {
    words[i] = ramp(wrapping_sum(sums[i], biases[i]), scales[i]);
  }
  if (const std::uint32_t threshold = d_.dropout_threshold; threshold != 0) {
    const std::uint32_t key = isa::mask_key(seed_, d_.layer, batch_.first + item);
    std::uint32_t element = position * channels;
    const std::int32_t zero = d_.zero_point;
    for (std::size_t i = 0; i < channels; ++i) {
      const std::int32_t kept = words[i];
      words[i] = isa::mask_keeps(key, element++, threshold) ? kept : zero;
    }
  }
  std::ranges::copy(words_, bytes_.begin());
  scratchpad_.write(address, bytes_.data(), channels);
}

ChannelParameters::ChannelParameters(const isa::Descriptor& d, const std::uint8_t* stream,
                                     std::uint32_t array_size)
    : biases(round_up(d.out_channels, array_size), d.bias), scales(biases.size(), d.scale) {
  if (stream == nullptr) return;
  const StreamLayout layout(d, array_size);
  for (std::size_t group = 0; group < layout.groups; ++group) {
    const std::uint8_t* words = stream + group * layout.group_bytes() + layout.weight_bytes;
    std::memcpy(&biases[group * array_size], words, 4 * array_size);
    std::memcpy(&scales[group * array_size], words + 4 * array_size, 4 * array_size);
  }
}

}  // namespace synapsex::npu
