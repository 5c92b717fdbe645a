#include "models/compile/bands.hpp"

#include <algorithm>
#include <limits>

#include "models/base/arithmetic.hpp"
#include "models/base/error.hpp"
#include "models/npu/descriptors.hpp"
#include "models/npu/timing.hpp"

namespace synapsex::compile {
namespace {

using isa::Operation;

constexpr std::uint32_t kUsualLatency = 20;

/// Nothing hides the first load and the last store, so bands start at `edge` rows, double up to
/// `most`, and shrink again.
std::vector<std::uint32_t> band_sizes(std::uint32_t rows, std::uint32_t edge, std::uint32_t most) {
  std::vector<std::uint32_t> rising;
  for (std::uint32_t size = edge; size < most && rows >= 2 * size + edge; size *= 2) {
    rising.push_back(size);
    rows -= 2 * size;
  }
  std::vector<std::uint32_t> sizes = rising;
  for (std::uint32_t bands = ceil_div(rows, most); bands > 0; --bands) {
    sizes.push_back(rows / bands);
    rows -= sizes.back();
  }
  sizes.insert(sizes.end(), rising.rbegin(), rising.rend());
  return sizes;
}

class Banding {
 public:
  Banding(const Step& whole, const std::vector<Home>& inputs, Home output)
      : whole_(whole),
        d_(whole_.descriptor),
        inputs_(inputs),
        output_(output),
        in_rows_(d_.in_height),
        out_rows_(d_.out_height) {
    // With no window, each position can be a row, which allows finer bands.
    if (d_.kernel_height * d_.kernel_width * d_.stride_y * d_.stride_x == 1 &&
        d_.in_height == d_.out_height && d_.in_width == d_.out_width) {
      in_rows_ = out_rows_ = npu::position_count(d_);
      whole_.descriptor.in_width = whole_.descriptor.out_width = 1;
    }
    in_row_bytes_ = d_.in_width * d_.in_channels;
    out_row_bytes_ = d_.out_width * d_.out_channels;
  }

  [[nodiscard]] std::uint32_t rows() const { return out_rows_; }
  [[nodiscard]] std::uint32_t rows_for(std::uint32_t positions) const {
    return ceil_div(positions, d_.out_width);
  }
  [[nodiscard]] std::uint64_t band_bytes(std::uint32_t rows) const {
    return inputs_.size() * input_bytes(rows) + std::uint64_t{rows} * out_row_bytes_;
  }

  [[nodiscard]] std::vector<Step> pipeline(const std::vector<std::uint32_t>& sizes) const {
    const std::uint32_t most = std::ranges::max(sizes);
    std::vector<Band> bands;
    for (std::uint32_t first = 0; const std::uint32_t size : sizes) {
      bands.push_back(cut(first, size, bands.size() % 2 * band_bytes(most), input_bytes(most)));
      first += size;
    }
    std::vector<Step> steps;
    const auto add = [&](Step step, bool overlaps) {
      if (overlaps) step.descriptor.flags |= isa::flag::kOverlap;
      steps.push_back(step);
    };
    for (const Step& load : bands.front().loads) add(load, false);
    for (std::size_t i = 0; i < bands.size(); ++i) {
      // It waits for both units, so the transfers that follow it find the other half free.
      add(bands[i].computation, false);
      if (i + 1 < bands.size()) {
        for (const Step& load : bands[i + 1].loads) add(load, true);
      }
      if (i > 0) add(bands[i - 1].store, true);
    }
    add(bands.back().store, false);
    return steps;
  }

 private:
  struct Band {
    std::vector<Step> loads;
    Step computation;
    Step store;
  };

  [[nodiscard]] std::uint64_t input_bytes(std::uint32_t rows) const {
    return std::uint64_t{std::min(in_rows_, (rows - 1) * d_.stride_y + d_.kernel_height)} *
           in_row_bytes_;
  }

  [[nodiscard]] Band cut(std::uint32_t first, std::uint32_t rows, std::uint32_t local,
                         std::uint32_t input_room) const {
    const int top = static_cast<int>(first * d_.stride_y) - d_.pad_top;
    const int start = std::max(top, 0);
    const int end = std::min<int>(
        in_rows_, top + static_cast<int>((rows - 1) * d_.stride_y) + d_.kernel_height);
    if (end <= start)
      throw InputError("layer {} has more padding than its kernel is high", whole_.layer);
    Band band{.computation = whole_};
    isa::Descriptor& d = band.computation.descriptor;
    d.in_height = end - start;
    d.out_height = rows;
    d.pad_top = start - top;
    for (const Home home : inputs_) {
      (band.loads.empty() ? d.source : d.second) = local;
      band.loads.push_back(transfer_step(Operation::kLoad, home, start * in_row_bytes_, local,
                                         d.in_height * in_row_bytes_, whole_.layer));
      local += input_room;
    }
    d.destination = local;
    band.store = transfer_step(Operation::kStore, output_, first * out_row_bytes_, local,
                               rows * out_row_bytes_, whole_.layer);
    return band;
  }

  Step whole_;
  const isa::Descriptor& d_;
  const std::vector<Home>& inputs_;
  Home output_;
  std::uint32_t in_rows_;
  std::uint32_t out_rows_;
  std::uint32_t in_row_bytes_;
  std::uint32_t out_row_bytes_;
};

}  // namespace

Step transfer_step(Operation operation, Home home, std::uint32_t offset, std::uint32_t local,
                   std::uint32_t bytes, int layer) {
  offset += home.offset;
  isa::Descriptor d = operation == Operation::kLoad
                          ? npu::transfer(operation, local, offset, bytes)
                          : npu::transfer(operation, offset, local, bytes);
  if (home.role == Role::kInput) d.flags = isa::flag::kFromInput;
  return {d, home.role, layer};
}

std::vector<Step> schedule_bands(const Step& whole, const std::vector<Home>& inputs, Home output,
                                 const isa::Configuration& configuration) {
  const Banding banding(whole, inputs, output);
  std::uint32_t fit = std::min(banding.rows(), 65535U);
  while (2 * banding.band_bytes(fit) > configuration.scratchpad_bytes) {
    if (--fit != 0) continue;
    throw InputError(
        "two rows of layer {} take {} KiB, and the '{}' configuration's scratchpad has {} KiB; use "
        "a narrower input or layer, or a larger --config",
        whole.layer, banding.band_bytes(1) / 512, configuration.name,
        configuration.scratchpad_bytes / 1024);
  }
  std::vector<Step> best;
  std::uint64_t best_cycles = std::numeric_limits<std::uint64_t>::max();
  for (const std::uint32_t most_positions : {1U << 24, 1024U, 256U, 128U, 64U, 32U}) {
    const std::uint32_t most = std::min(fit, banding.rows_for(most_positions));
    // Thousands of small bands never win, and take long to try.
    if (!best.empty() && banding.rows() / most > 256) break;
    for (const std::uint32_t edge : {1U << 24, 64U, 48U, 32U, 24U, 20U, 16U}) {
      std::vector<Step> steps =
          banding.pipeline(band_sizes(banding.rows(), banding.rows_for(edge), most));
      std::vector<isa::Descriptor> list = descriptors_of(steps);
      list.emplace_back();
      const std::uint64_t cycles = npu::estimate_cycles(list, 1, configuration, kUsualLatency);
      if (cycles >= best_cycles) continue;
      best = std::move(steps);
      best_cycles = cycles;
    }
  }
  return best;
}

}  // namespace synapsex::compile
