#include "models/compile/row_blocks.hpp"

#include <algorithm>
#include <limits>

#include "models/base/error.hpp"
#include "models/npu/descriptors.hpp"
#include "models/npu/timing.hpp"

namespace synapsex::compile {
namespace {

using isa::Operation;

constexpr std::uint32_t kUsualLatency = 20;

/// Nothing hides the first load and the last store, so blocks start at `edge` rows, double up to
/// `most`, and shrink again.
std::vector<std::uint32_t> block_sizes(std::uint32_t rows, std::uint32_t edge, std::uint32_t most) {
  std::vector<std::uint32_t> rising;
  for (std::uint32_t size = edge; size < most && rows >= 2 * size + edge; size *= 2) {
    rising.push_back(size);
    rows -= 2 * size;
  }
  std::vector<std::uint32_t> sizes = rising;
  for (std::uint32_t blocks = npu::ceil_div(rows, most); blocks > 0; --blocks) {
    sizes.push_back(rows / blocks);
    rows -= sizes.back();
  }
  sizes.insert(sizes.end(), rising.rbegin(), rising.rend());
  return sizes;
}

std::vector<Step> pipeline(const std::vector<std::uint32_t>& sizes, std::uint32_t in,
                           std::uint32_t out) {
  const std::uint32_t half = std::ranges::max(sizes) * (in + out);
  std::vector<std::uint32_t> starts{0};
  for (const std::uint32_t size : sizes) starts.push_back(starts.back() + size);
  const auto input_of = [&](std::size_t block) { return block % 2 * half; };
  const auto output_of = [&](std::size_t block) {
    return input_of(block) + half / (in + out) * in;
  };

  std::vector<Step> steps;
  const auto load = [&](std::size_t block) {
    auto d =
        npu::transfer(Operation::kLoad, input_of(block), starts[block] * in, sizes[block] * in);
    d.flags = isa::flag::kFromInput | isa::flag::kOverlap;
    steps.push_back({d, Role::kInput, 1});
  };
  const auto store = [&](std::size_t block, std::uint8_t flags) {
    auto d =
        npu::transfer(Operation::kStore, starts[block] * out, output_of(block), sizes[block] * out);
    d.flags = flags;
    steps.push_back({d, Role::kResult, 1});
  };
  load(0);
  for (std::size_t block = 0; block < sizes.size(); ++block) {
    // It waits for both units, so the transfers that follow it find the other half free.
    auto d = npu::over_rows(Operation::kMatrix, sizes[block], in, out);
    d.source = input_of(block);
    d.destination = output_of(block);
    steps.push_back({d, Role::kLayer, 1});
    if (block + 1 < sizes.size()) load(block + 1);
    if (block > 0) store(block - 1, isa::flag::kOverlap);
  }
  store(sizes.size() - 1, 0);
  steps.emplace_back();
  return steps;
}

}  // namespace

std::vector<Step> schedule_row_blocks(int rows, int in_channels, int out_channels,
                                      const isa::Configuration& configuration) {
  const std::uint32_t row_bytes = in_channels + out_channels;
  const std::uint32_t fit = std::min(configuration.scratchpad_bytes / 2 / row_bytes, 65535U);
  if (fit == 0) {
    throw InputError("two rows of {} bytes do not fit the {} KiB scratchpad; use a larger --config",
                     row_bytes, configuration.scratchpad_bytes / 1024);
  }
  std::vector<Step> best;
  std::uint64_t best_cycles = std::numeric_limits<std::uint64_t>::max();
  for (const std::uint32_t most : {fit, 256U, 128U, 64U, 32U}) {
    for (const std::uint32_t edge : {most, 64U, 48U, 32U, 24U, 20U, 16U}) {
      if (most > fit || edge > most) continue;
      std::vector<Step> steps = pipeline(block_sizes(rows, edge, most), in_channels, out_channels);
      const std::uint64_t cycles =
          npu::estimate_cycles(descriptors_of(steps), 1, configuration, kUsualLatency);
      if (cycles >= best_cycles) continue;
      best = std::move(steps);
      best_cycles = cycles;
    }
  }
  return best;
}

}  // namespace synapsex::compile
