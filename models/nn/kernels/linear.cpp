// Dense and convolution layers. A dense layer is a convolution with one tap.
//
// The weights stay packed as [panel][tap][input channel] of Lanes, a panel being sixteen output
// channels. A "column" is one position of one group: a run of Lanes, one for each channel.
#include <algorithm>

#include "models/nn/kernels/operation.hpp"
#include "models/nn/kernels/tile.hpp"

namespace synapsex::nn {
namespace {

/// Steps of a sum taken together, so that their operands stay in the first-level cache.
constexpr int kBlockSteps = 192;
/// Columns whose gradients are transposed together, for the same reason.
constexpr int kChunkColumns = 12;

/// Which column of one tensor each tap of a column of another tensor reads.
struct Links {
  int positions = 0;  ///< of the reader
  int taps = 0;
  int source_positions = 0;
  int source_channels = 0;
  std::vector<int> sources;  ///< [position][tap]; -1 for none

  /// Writes, for each tap, the column that `column` reads or null, to out[tap * stride].
  void resolve(const Lanes* tensor, int column, const Lanes** out, int stride) const {
    const std::ptrdiff_t first = column / positions * source_positions;
    const int* source = &sources[column % positions * taps];
    for (int tap = 0; tap < taps; ++tap) {
      out[tap * stride] =
          source[tap] < 0 ? nullptr : tensor + (first + source[tap]) * source_channels;
    }
  }

  /// The links by which gradients flow back from a reader that has `channels`.
  [[nodiscard]] Links reversed(int channels) const {
    Links back{source_positions, taps, positions, channels};
    back.sources.assign(std::size_t{1} * source_positions * taps, -1);
    for (int at = 0; at < std::ssize(sources); ++at) {
      if (sources[at] >= 0) back.sources[1L * sources[at] * taps + at % taps] = at / taps;
    }
    return back;
  }
};

/// A stretch of a sum along which both the weights and the vectors are evenly spaced.
struct Segment {
  const float* weights;
  const Lanes* vectors[kTileWidth];
  int steps;
};

/// One tile of outputs, and where its weights lie from the start of each segment.
struct TileJob {
  std::span<const Segment> segments;
  std::ptrdiff_t weight_offset;
  std::ptrdiff_t ahead_offset;  ///< from the tile's weights to those to prefetch
  int ahead_per_step;           ///< and more, for each step of the segment
  const float* bias;            ///< may be null
  Sink out;
  int rows;
  int channels;
};

template <Walk Direction, int Width>
void multiply_tile(const TileJob& job) {
  Tile<Width> tile;
  tile.clear();
  Lanes* const out = job.out.data;
  const std::ptrdiff_t channels = job.channels;
  if (job.out.add) {
    tile.each(job.rows, [&](int row, int at, Lanes& total) { total = out[at * channels + row]; });
  } else if (job.bias != nullptr) {
    tile.each(kTileRows, [&](int row, int, Lanes& total) { total = job.bias[row]; });
  }
  for (const Segment& segment : job.segments) {
    const float* weights = segment.weights + job.weight_offset;
    const float* ahead = weights + job.ahead_offset + job.ahead_per_step * segment.steps;
    tile.template accumulate<Direction>(
        weights, segment.vectors, segment.steps,
        [ahead](std::ptrdiff_t step) { prefetch(ahead + step * kTileRows); });
  }
  tile.each(job.rows, [&](int row, int at, Lanes& total) { out[at * channels + row] = total; });
}

/// Calls `work(outer, first inner, end inner)` for a run of a flattened pair of loops.
template <typename Work>
void unflatten(int begin, int end, int inner, const Work& work) {
  for (int outer = begin / inner; outer * inner < end; ++outer) {
    work(outer, std::max(begin - outer * inner, 0), std::min(end - outer * inner, inner));
  }
}

class Linear final : public Operation {
 public:
  Linear(Shape input, const Layer& layer)
      : outputs_(layer.shape.channels), panels_(ceil_div(outputs_, kLanes)) {
    window_ = {layer.shape.positions(), 0, input.positions(), input.channels,
               window_sources(input, layer)};
    window_.taps = std::ssize(window_.sources) / window_.positions;
    depth_ = window_.taps * input.channels;
    // The spare rows let a tile overrun, and keep panels off the same cache sets.
    panel_stride_ = depth_ + kTileRows;
    // A tile cannot span taps, so few channels would leave most of its rows idle.
    unfolds_ = window_.taps > 1 && input.channels < kTileRows;
    reads_ = window_;
    if (unfolds_) {
      reads_ = {window_.positions, 1, window_.positions, depth_};
      for (int position = 0; position < window_.positions; ++position) {
        reads_.sources.push_back(position);
      }
    }
    learns_bias_ = !layer.batch_norm;  // which would cancel it
    zeros_.hold(kBlockSteps);
    weights_.value.hold(panels_ * panel_stride_);
  }

  void set_weights(std::span<const float> weights) override {
    float* packed = weights_.value.floats();
    each_weight([&](std::size_t plain, std::size_t at) { packed[at] = weights[plain]; });
  }

  void get_weights(Field field, std::span<float> weights) const override {
    const float* packed = (weights_.*field).floats();
    if (packed == nullptr) return;
    each_weight([&](std::size_t plain, std::size_t at) { weights[plain] = packed[at]; });
  }

  void forward(const Batch& batch, Inputs inputs, Lanes* output) override {
    if (unfolds_) unfold(batch, inputs[0]);
    multiply<Walk::kDown>(batch, reads_, operand(inputs), {output}, outputs_);
  }

  void backward(const Batch& batch, const Backward& step) override {
    if (step.sinks[0].data != nullptr) {
      if (returns_.sources.empty()) returns_ = window_.reversed(outputs_);
      multiply<Walk::kAcross>(batch, returns_, step.gradient, step.sinks[0],
                              window_.source_channels);
    }
    learn(batch, step);
  }

 private:
  /// The gradients of a few columns for a few panels, with a lane for each output channel.
  struct Transposed {
    Lanes rows[kTileWidth][kChunkColumns][kLanes];
  };

  /// One chunk of columns' share of the weight gradient.
  struct Chunk {
    const Lanes* const* sources;  ///< [tap][column]
    int columns;
    bool first;
    bool last;
    Adam::Update update;
  };

  template <typename Visit>
  void each_weight(const Visit& visit) const {
    for (int panel = 0; panel < panels_; ++panel) {
      const int width = std::min(kLanes, outputs_ - panel * kLanes);
      for (std::size_t row = 0; row < std::size_t(depth_); ++row) {
        for (int lane = 0; lane < width; ++lane) {
          visit(std::size_t(panel * kLanes + lane) * depth_ + row,
                (panel * panel_stride_ + row) * kLanes + lane);
        }
      }
    }
  }

  [[nodiscard]] const Lanes* operand(Inputs inputs) const {
    return unfolds_ ? unfolded_.data() : inputs[0];
  }

  void unfold(const Batch& batch, const Lanes* input) {
    const int columns = batch.groups() * window_.positions;
    Lanes* unfolded = unfolded_.hold(std::size_t{1} * columns * depth_);
    batch.team.split(columns, [&](int begin, int end) {
      std::vector<const Lanes*> sources(window_.taps);
      Lanes* out = unfolded + std::ptrdiff_t{begin} * depth_;
      for (int column = begin; column < end; ++column) {
        window_.resolve(input, column, sources.data(), 1);
        for (const Lanes* source : sources) {
          for (int channel = 0; channel < window_.source_channels; ++channel) {
            *out++ = source != nullptr ? source[channel] : 0.0F;
          }
        }
      }
    });
  }

  /// Lists the stretches of the sum for the neighbouring columns that read `sources`.
  template <Walk Direction>
  void list_segments(const Links& links, const Lanes* const* sources, int width,
                     std::vector<Segment>& segments) const {
    constexpr bool kForward = Direction == Walk::kDown;
    constexpr int kLongest = kForward ? kBlockSteps : kLanes;
    const int rows_per_tap = depth_ / links.taps;
    segments.clear();
    for (int tap = 0; tap < links.taps; ++tap, sources += kTileWidth) {
      if (sources[0] == nullptr && sources[width - 1] == nullptr) continue;
      for (int channel = 0; channel < links.source_channels; channel += kLongest) {
        const std::ptrdiff_t row =
            tap * rows_per_tap + (kForward ? channel : channel / kLanes * panel_stride_);
        Segment& segment = segments.emplace_back();
        segment.weights = weights_.value.floats() + row * kLanes;
        segment.steps = std::min(kLongest, links.source_channels - channel);
        for (int at = 0; at < width; ++at) {
          segment.vectors[at] = sources[at] != nullptr ? sources[at] + channel : zeros_.data();
        }
      }
    }
  }

  /// Runs one block of segments over the output channels from `first` to `end`.
  template <Walk Direction>
  void multiply_block(std::span<const Segment> block, int width, Sink out, int channels, int first,
                      int end) const {
    TileJob job{.segments = block, .out = out, .channels = channels};
    for (int channel = first; channel < end; channel += kTileRows) {
      if constexpr (Direction == Walk::kDown) {
        // The tiles of a panel each fetch their part of the next.
        job.weight_offset = channel / kLanes * panel_stride_ * kLanes + channel % kLanes;
        job.ahead_offset = panel_stride_ * kLanes - channel % kLanes;
        job.ahead_per_step = channel % kLanes;
        job.bias = bias_.value.floats() + channel;
      } else {
        job.weight_offset = std::ptrdiff_t{channel} * kLanes;
        job.ahead_offset = kTileRows * kLanes;
      }
      job.out.data = out.data + channel;
      job.rows = channels - channel;
      (width == kTileWidth ? multiply_tile<Direction, kTileWidth>
                           : multiply_tile<Direction, 1>)(job);
    }
  }

  /// Forwards (kDown), out = weights x in + bias. Backwards, out = transposed weights x in.
  template <Walk Direction>
  void multiply(const Batch& batch, const Links& links, const Lanes* in, Sink out,
                int channels) const {
    const int columns = batch.groups() * links.positions;
    const int tiles = ceil_div(channels, kTileRows);
    batch.team.split(ceil_div(columns, kTileWidth) * tiles, [&](int begin, int end) {
      std::vector<const Lanes*> sources(links.taps * kTileWidth);
      std::vector<Segment> segments;
      unflatten(begin, end, tiles, [&](int strip, int first_tile, int end_tile) {
        const int column = strip * kTileWidth;
        const int width = std::min(kTileWidth, columns - column);
        for (int at = 0; at < width; ++at) links.resolve(in, column + at, &sources[at], kTileWidth);
        list_segments<Direction>(links, sources.data(), width, segments);
        Sink sink{out.data + std::ptrdiff_t{column} * channels, out.add};
        std::span<const Segment> rest = segments;
        do {
          std::size_t count = 0;
          for (int steps = 0; count < rest.size() && steps < kBlockSteps; ++count) {
            steps += rest[count].steps;
          }
          multiply_block<Direction>(rest.first(count), width, sink, channels,
                                    first_tile * kTileRows, end_tile * kTileRows);
          rest = rest.subspan(count);
          sink.add = true;
        } while (!rest.empty());
      });
    });
  }

  void transpose_gradients(const Lanes* gradient, int columns, int panel,
                           Lanes (*rows)[kLanes]) const {
    const int width = std::min(kLanes, outputs_ - panel * kLanes);
    Lanes padded[kLanes];
    std::fill(padded + width, padded + kLanes, 0.0F);
    for (std::ptrdiff_t column = 0; column < columns; ++column) {
      const Lanes* source = gradient + column * outputs_ + panel * kLanes;
      if (width < kLanes) std::copy_n(source, width, padded);
      transpose(width < kLanes ? padded : source, rows[column]);
    }
  }

  /// Sums one tile of the weight gradient. The last chunk hands it straight to the optimiser, so
  /// that a layer with few columns never stores its gradient.
  template <int Width>
  void learn_tile(const Chunk& chunk, const Transposed& transposed, int panel, int tap,
                  int channel) const {
    const std::ptrdiff_t stride = panel_stride_;
    const std::ptrdiff_t origin = panel * stride + tap * reads_.source_channels + channel;
    const int rows = reads_.source_channels - channel;
    const Adam::Update update = chunk.update;
    Lanes* const partial = partial_.data();
    Tile<Width> tile;
    tile.clear();
    if (!chunk.first) {
      tile.each(rows,
                [&](int row, int at, Lanes& sum) { sum = partial[origin + at * stride + row]; });
    }
    for (int column = 0; column < chunk.columns; ++column) {
      const Lanes* source = chunk.sources[tap * kChunkColumns + column];
      if (source == nullptr) continue;
      const Lanes* vectors[Width];
      for (int at = 0; at < Width; ++at) vectors[at] = transposed.rows[at][column];
      if (chunk.last && column < Width) {
        const std::ptrdiff_t later = origin + column * stride + 2 * kTileRows;
        tile.template accumulate<Walk::kAcross>(
            source[channel].floats(), vectors, kLanes,
            [&](std::ptrdiff_t step) { update.prefetch(later + step * kTileRows / kLanes); });
      } else {
        tile.template accumulate<Walk::kAcross>(source[channel].floats(), vectors, kLanes,
                                                [](std::ptrdiff_t) {});
      }
    }
    if (chunk.last) {
      tile.each(rows,
                [&](int row, int at, Lanes& sum) { update(origin + at * stride + row, sum); });
    } else {
      tile.each(rows,
                [&](int row, int at, Lanes& sum) { partial[origin + at * stride + row] = sum; });
    }
  }

  void sum_bias(const Chunk& chunk, const Lanes (*rows)[kLanes], int panel) const {
    Lanes total = chunk.first ? 0.0F : bias_gradient_.data()[panel];
    for (int column = 0; column < chunk.columns; ++column) {
      Lanes part = 0.0F;
      for (const Lanes& row : rows[column]) part += row;
      total += part;
    }
    bias_gradient_.data()[panel] = total;
  }

  /// Each thread owns some tiles of the weights and sums them over every column, in order.
  void learn(const Batch& batch, const Backward& step) {
    const int columns = batch.groups() * reads_.positions;
    const int tiles_per_tap = ceil_div(reads_.source_channels, kTileRows);
    const int tiles = reads_.taps * tiles_per_tap;
    const Adam::Update update = step.weight_rule.bind(weights_);
    if (columns > kChunkColumns) partial_.hold(weights_.value.size());
    bias_gradient_.hold(panels_);
    batch.team.split(ceil_div(panels_, kTileWidth) * tiles, [&](int begin, int end) {
      std::vector<const Lanes*> sources(reads_.taps * kChunkColumns);
      Transposed transposed;
      for (int column = 0; column < columns; column += kChunkColumns) {
        const Chunk chunk{sources.data(), std::min(kChunkColumns, columns - column), column == 0,
                          column + kChunkColumns >= columns, update};
        for (int at = 0; at < chunk.columns; ++at) {
          reads_.resolve(operand(step.inputs), column + at, &sources[at], kChunkColumns);
        }
        unflatten(begin, end, tiles, [&](int strip, int first_tile, int end_tile) {
          const int panel = strip * kTileWidth;
          const int width = std::min(kTileWidth, panels_ - panel);
          for (int at = 0; at < width; ++at) {
            transpose_gradients(step.gradient + std::ptrdiff_t{column} * outputs_, chunk.columns,
                                panel + at, transposed.rows[at]);
            if (first_tile == 0 && learns_bias_) sum_bias(chunk, transposed.rows[at], panel + at);
          }
          const auto kernel =
              width == kTileWidth ? &Linear::learn_tile<kTileWidth> : &Linear::learn_tile<1>;
          for (int tile = first_tile; tile < end_tile; ++tile) {
            (this->*kernel)(chunk, transposed, panel, tile / tiles_per_tap,
                            tile % tiles_per_tap * kTileRows);
          }
        });
      }
    });
    step.bias_rule.apply(bias_, bias_gradient_);
  }

  int outputs_;
  int panels_;
  int depth_;  ///< weights for one output channel
  std::ptrdiff_t panel_stride_;
  bool unfolds_;
  bool learns_bias_;
  Links window_;   ///< outputs to inputs
  Links reads_;    ///< the same, or to the unfolded windows
  Links returns_;  ///< inputs to outputs
  Buffer zeros_;
  Buffer unfolded_;
  Buffer partial_;
  Buffer bias_gradient_;
};

}  // namespace

std::unique_ptr<Operation> make_linear(Shape input, const Layer& layer) {
  return std::make_unique<Linear>(input, layer);
}

}  // namespace synapsex::nn
