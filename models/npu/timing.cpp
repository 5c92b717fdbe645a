#include "models/npu/timing.hpp"

#include <algorithm>
#include <cmath>

#include "models/npu/list.hpp"

namespace synapsex::npu {
namespace {

using isa::Operation;

// Fixed delays of the hardware, in cycles.
constexpr double kCommand = 5;
constexpr double kBusRoundTrip = 3;  // on top of the memory's latency
constexpr double kAccess = 2;
constexpr double kGeometry = 4;
constexpr double kFirstTile = 5;
constexpr double kDrain = 9;
constexpr double kSweepDrain = 7;
constexpr double kRowScale = 4;
constexpr double kEnsemblePass = 46;
constexpr double kEnsembleClass = 36;
constexpr double kOutstanding = 64;

struct Work {
  double cycles = 0;
  std::uint64_t stream_beats = 0;
  double port_turns = 0;  ///< on the scratchpad port that the DMA shares
};

/// Loading a tile overlaps the rows of the tile before; there are two banks.
class TilePipeline {
 public:
  void add(double load, double rows, std::uint64_t count = 1) {
    constexpr std::uint64_t kToSteadyState = 3;
    for (std::uint64_t i = 0; i < std::min(count, kToSteadyState); ++i) {
      loaded_ = std::max(loaded_, bank_free_) + load;
      bank_free_ = done_;
      done_ = std::max(loaded_, done_) + rows;
    }
    if (count <= kToSteadyState) return;
    const double skipped = static_cast<double>(count - kToSteadyState) * std::max(load, rows);
    loaded_ += skipped;
    bank_free_ += skipped;
    done_ += skipped;
  }
  [[nodiscard]] double done() const { return done_; }

 private:
  double loaded_ = 0;
  double bank_free_ = 0;
  double done_ = 0;
};

class DatapathEstimate {
 public:
  DatapathEstimate(const isa::Descriptor& d, const isa::Configuration& configuration, double rate)
      : d_(d),
        lanes_(configuration.array_size),
        bus_(configuration.bus_bytes),
        layout_(d, lanes_),
        rate_(rate),
        write_turns_(d.has(isa::flag::kWideOutput) ? 4 : 1) {}

  Work run(Batch batch) {
    const std::uint32_t rows = item_count(d_, batch) * position_count(d_);
    const bool by_item = d_.operation == Operation::kMatrix && !streams_weights(d_);
    const std::uint32_t run_rows = by_item ? position_count(d_) : rows;
    const std::uint32_t most = std::max(64U, 2 * lanes_ * lanes_ / bus_);
    for (std::uint32_t first = 0, count = 0; first < rows; first += count) {
      const std::uint32_t left = run_rows - first % run_rows;
      count = left <= most ? left : left < 2 * most ? left / 2 : most;
      add_block(first, count);
    }
    work_.port_turns += static_cast<double>(rows * layout_.groups) * write_turns_;
    work_.cycles = std::max(tiles_.done(), work_.port_turns);
    return work_;
  }

 private:
  void add_block(std::uint32_t first, std::uint32_t count) {
    const double rows = count;
    const auto sweep = static_cast<double>(count * layout_.groups);
    switch (d_.operation) {
      case Operation::kScale:
        return tiles_.add(0, sweep * write_turns_);
      case Operation::kAdd:
        return tiles_.add(0, sweep * (1 + write_turns_));
      case Operation::kLayerNorm:
        return tiles_.add(0, sweep * (1 + write_turns_) + kSweepDrain + kRowScale);
      case Operation::kSoftmax:
        return tiles_.add(0, sweep * (2 + write_turns_) + 2 * kSweepDrain + kRowScale);
      default:
        break;
    }
    const std::uint64_t tiles = d_.kernel_height * layout_.tiles_per_kernel_row;
    const double reads = d_.operation == Operation::kMatrix ? rows : window_reads(first, count);
    const bool streams = streams_weights(d_);
    if (streams) work_.stream_beats += layout_.bytes() / bus_;
    for (std::uint32_t column = 0; column < d_.out_channels; column += lanes_) {
      const double load =
          streams ? static_cast<double>(layout_.tile_bytes) / bus_ / rate_ : local_lines(column);
      if (!streams && d_.operation == Operation::kMatrix) {
        work_.port_turns += load * static_cast<double>(tiles);
      }
      tiles_.add(load, reads, tiles - 1);
      tiles_.add(load + (streams ? 8.0 * lanes_ / bus_ / rate_ : 0),
                 reads + rows * (write_turns_ - 1));
    }
  }

  /// Averaged over the tiles of a kernel row, as the next function is.
  [[nodiscard]] double local_lines(std::uint32_t column) const {
    if (d_.operation != Operation::kMatrix) return 1;
    if (d_.has(isa::flag::kTransposed)) return std::min(lanes_, d_.out_channels - column);
    return window_span(d_) / static_cast<double>(layout_.tiles_per_kernel_row);
  }

  [[nodiscard]] double window_reads(std::uint32_t first, std::uint32_t count) const {
    const std::uint32_t fresh = 1 + (first + count - 1) / d_.out_width - first / d_.out_width;
    double reads = 0;
    for (std::uint32_t x = 0; x < d_.kernel_width; x += isa::kTapsPerTile) {
      const std::uint32_t taps = std::min(isa::kTapsPerTile, d_.kernel_width - x);
      reads += fresh * taps + (count - fresh) * std::min<std::uint32_t>(d_.stride_x, taps);
    }
    return reads / static_cast<double>(layout_.tiles_per_kernel_row);
  }

  const isa::Descriptor& d_;
  std::uint32_t lanes_;
  std::uint32_t bus_;
  StreamLayout layout_;
  double rate_;
  double write_turns_;
  TilePipeline tiles_;
  Work work_;
};

}  // namespace

Timeline::Timeline(const isa::Configuration& configuration, std::uint32_t memory_latency)
    : configuration_(configuration),
      latency_(memory_latency + kBusRoundTrip),
      peak_rate_(std::min(1.0, kOutstanding / (latency_ + 2))),
      now_(kCommand) {}

std::uint64_t Timeline::cycles() const { return std::llround(now_); }

double Timeline::dma_end() const {
  if (dma_beats_ == 0) return dma_idle_;
  const double shared = std::max(0.0, datapath_end_ - now_);
  const double moving = dma_beats_ <= shared * spare_rate_
                            ? dma_beats_ / spare_rate_
                            : shared + (dma_beats_ - shared * spare_rate_) / peak_rate_;
  return now_ + moving + latency_;
}

void Timeline::advance_to(double time) {
  if (time <= now_) return;
  const double shared = std::clamp(datapath_end_ - now_, 0.0, time - now_);
  const double moved = shared * spare_rate_ + (time - now_ - shared) * peak_rate_;
  dma_idle_ = dma_end();
  dma_beats_ = std::max(0.0, dma_beats_ - moved);
  now_ = time;
}

void Timeline::access(std::uint32_t bytes) {
  const std::uint64_t beats = ceil_div(bytes, configuration_.bus_bytes);
  (bytes < isa::kRecordBytes ? beats_written_ : beats_read_) += beats;
  advance_to(now_ + kAccess + latency_ + static_cast<double>(beats) - 1);
}

void Timeline::dispatch(const isa::Descriptor& d, Batch batch, bool fetched) {
  if (fetched) access(sizeof d);
  advance_to(now_ + kGeometry + (fetched ? 0 : 1));
  const bool overlaps = d.has(isa::flag::kOverlap);
  if (!overlaps || !moves(d)) advance_to(datapath_end_);
  if (!overlaps || !computes(d)) advance_to(dma_end());
  if (moves(d)) start_dma(d, batch);
  if (computes(d)) start_datapath(d, batch);
}

void Timeline::start_dma(const isa::Descriptor& d, Batch batch) {
  const bool stores = d.operation == Operation::kStore;
  const std::uint32_t bus = configuration_.bus_bytes;
  std::uint32_t address = stores ? d.destination : d.source;
  std::uint64_t beats = 0;
  for (std::uint32_t row = item_count(d, batch); row > 0; --row) {
    beats += ceil_div(address % bus + d.bytes, bus);
    address += stores ? d.destination_item_stride : d.source_item_stride;
  }
  (stores ? beats_written_ : beats_read_) += beats;
  dma_beats_ = static_cast<double>(beats) + 2;
}

void Timeline::start_datapath(const isa::Descriptor& d, Batch batch) {
  spare_rate_ = peak_rate_;
  if (d.operation == Operation::kEnsemble) {
    datapath_end_ = now_ + batch.size * (3.0 * d.out_channels + kEnsemblePass) +
                    (batch.last ? kEnsembleClass * d.out_channels : 0) + kFirstTile;
    return;
  }
  const Work work = DatapathEstimate(d, configuration_, peak_rate_).run(batch);
  const double cycles = kFirstTile + (streams_weights(d) ? latency_ : 0) + work.cycles + kDrain;
  datapath_end_ = now_ + cycles;
  spare_rate_ =
      std::max(1e-3, std::min(peak_rate_ - static_cast<double>(work.stream_beats) / cycles,
                              1 - work.port_turns / cycles));
  beats_read_ += work.stream_beats;
  macs_ += mac_count(d, batch);
}

std::uint64_t estimate_cycles(std::span<const isa::Descriptor> list, std::uint32_t passes,
                              const isa::Configuration& configuration,
                              std::uint32_t memory_latency) {
  Timeline timeline(configuration, memory_latency);
  for (ListCursor cursor(passes); cursor.index() < list.size();) {
    const isa::Descriptor& d = list[cursor.index()];
    timeline.dispatch(d, cursor.batch());
    cursor.advance(d);
  }
  return timeline.cycles();
}

}  // namespace synapsex::npu
