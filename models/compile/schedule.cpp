#include "models/compile/schedule.hpp"

#include <algorithm>
#include <iterator>

#include "models/base/arithmetic.hpp"
#include "models/base/error.hpp"
#include "models/compile/allocate.hpp"
#include "models/compile/bands.hpp"
#include "models/compile/limits.hpp"
#include "models/isa/dropout_mask.hpp"
#include "models/npu/descriptors.hpp"
#include "models/npu/shape.hpp"

namespace synapsex::compile {
namespace {

using isa::Descriptor;
using isa::Operation;
using nn::LayerKind;

/// More passes at a time than there are accumulator rows would share no more weights.
constexpr int kMostPassesAtOnce = 64;
constexpr int kNoBuffer = -1;

Operation operation_of(LayerKind kind) {
  switch (kind) {
    case LayerKind::kDepthwise:
      return Operation::kDepthwise;
    case LayerKind::kMaxPool:
      return Operation::kMaxPool;
    case LayerKind::kAveragePool:
      return Operation::kSumPool;
    case LayerKind::kAdd:
    case LayerKind::kAddConstant:
      return Operation::kAdd;
    case LayerKind::kLayerNorm:
      return Operation::kLayerNorm;
    default:
      return Operation::kMatrix;
  }
}

Descriptor over_image(Operation operation, nn::Shape in, nn::Shape out, nn::Window window = {}) {
  Descriptor d = npu::over_rows(operation, 0, in.channels, out.channels);
  d.in_height = in.height;
  d.in_width = in.width;
  d.out_height = out.height;
  d.out_width = out.width;
  d.kernel_height = window.height;
  d.kernel_width = window.width;
  d.stride_y = window.stride_y;
  d.stride_x = window.stride_x;
  d.pad_top = window.pad_top;
  d.pad_left = window.pad_left;
  return d;
}

class Scheduler {
 public:
  /// The layers up to `last_banded` keep their outputs in external memory.
  Scheduler(const nn::Graph& graph, Head head, int last_banded)
      : graph_(graph),
        head_(head),
        last_banded_(last_banded),
        threshold_(head == Head::kClassifier ? isa::dropout_threshold(graph.dropout) : 0),
        repeated_(threshold_ != 0 ? repeated_layers(graph)
                                  : std::vector<bool>(graph.layers.size())),
        last_(origin(graph, static_cast<int>(graph.layers.size()) - 1)),
        outputs_(graph.layers.size(), kNoBuffer) {
    for (int layer = last_banded + 1; layer <= last_; ++layer) {
      if (graph_.layers[layer].kind != LayerKind::kReshape) add_layer(layer);
    }
    if (last_banded < last_) add_head();
    drafts_.emplace_back();
  }

  /// The scratchpad that one pass needs.
  [[nodiscard]] std::uint64_t least_bytes() const { return allocate(lifetimes(1)).bytes; }

  [[nodiscard]] bool can_band_next() const {
    if (last_banded_ == last_) return false;
    const nn::Layer& next = graph_.layers[last_banded_ + 1];
    return next.kind != LayerKind::kAttention && next.kind != LayerKind::kAddConstant &&
           !repeated_[last_banded_ + 1] && !gives_logits(last_banded_ + 1);
  }

  [[nodiscard]] std::vector<Step> steps(const isa::Configuration& configuration) const {
    std::vector<Step> steps;
    for (int index = 1; index <= last_banded_; ++index) {
      if (graph_.layers[index].kind == LayerKind::kReshape) continue;
      std::vector<Home> inputs;
      for (const int input : graph_.layers[index].inputs)
        inputs.push_back(home_of(origin(graph_, input)));
      std::ranges::copy(schedule_bands({whole_layer(index), Role::kLayer, index}, inputs,
                                       home_of(index), configuration),
                        std::back_inserter(steps));
    }
    place(configuration.scratchpad_bytes, steps);
    return steps;
  }

 private:
  struct Buffer {
    std::uint64_t item_bytes;
    bool per_pass;
  };
  /// The descriptor's scratchpad addresses are offsets into these buffers.
  struct Draft {
    Step step;
    int source = kNoBuffer;
    int second = kNoBuffer;
    int destination = kNoBuffer;
  };

  int new_buffer(std::uint64_t item_bytes, bool per_pass) {
    buffers_.push_back({item_bytes, per_pass});
    return static_cast<int>(buffers_.size()) - 1;
  }

  void add(Draft draft, bool per_pass) {
    if (per_pass) draft.step.descriptor.flags |= isa::flag::kPerPass;
    (per_pass ? looped_ : once_).push_back(draft);
  }

  [[nodiscard]] Home home_of(int layer) const {
    if (layer == 0) return {Role::kInput};
    if (layer == last_) return {Role::kResult};
    std::uint64_t offset = 0;
    for (int earlier = 1; earlier < layer; ++earlier)
      offset += round_up(graph_.layers[earlier].shape.size(), isa::kRecordBytes);
    if (offset > isa::kNetworkArea.size)
      throw InputError(
          "the network's activations do not fit in external memory; use a smaller input");
    return {Role::kSpill, static_cast<std::uint32_t>(offset)};
  }

  /// Loads it first if it is in external memory.
  int input_of(int layer, std::size_t operand = 0) {
    const int from = origin(graph_, graph_.layers[layer].inputs[operand]);
    if (outputs_[from] == kNoBuffer) {
      const std::uint32_t bytes = graph_.layers[from].shape.size();
      outputs_[from] = new_buffer(bytes, false);
      add({.step = transfer_step(Operation::kLoad, home_of(from), 0, 0, bytes, layer),
           .destination = outputs_[from]},
          false);
      add_spread(from);
    }
    return outputs_[from];
  }

  [[nodiscard]] Descriptor whole_layer(int index) const {
    const nn::Layer& layer = graph_.layers[index];
    return over_image(operation_of(layer.kind), graph_.layers[layer.inputs[0]].shape, layer.shape,
                      layer.window);
  }

  [[nodiscard]] bool drops(int layer) const {
    return graph_.layers[layer].dropout && threshold_ != 0;
  }

  [[nodiscard]] bool gives_logits(int layer) const {
    return layer == last_ && head_ == Head::kClassifier;
  }

  void add_output(int index, Descriptor d, int source, int second) {
    if (gives_logits(index)) {
      d.flags |= isa::flag::kWideOutput;
      d.destination *= 4;
      d.destination_stride *= 4;
    }
    add({{d, Role::kLayer, index}, source, second, outputs_[index]}, repeated_[index]);
  }

  void add_layer(int index) {
    const nn::Layer& layer = graph_.layers[index];
    const std::uint32_t size = layer.shape.size();
    // A head sees only its own channels, so it cannot number the mask's elements.
    const bool fuses_dropout =
        drops(index) && repeated_[index] && layer.kind != LayerKind::kAttention;
    outputs_[index] = new_buffer(gives_logits(index) ? 4 * size : size, repeated_[index]);
    if (layer.kind == LayerKind::kAttention) {
      add_attention(index);
    } else {
      int second = layer.kind == LayerKind::kAdd ? input_of(index, 1) : kNoBuffer;
      if (layer.kind == LayerKind::kAddConstant) {
        second = new_buffer(size, false);
        add({{npu::transfer(Operation::kLoad, 0, 0, size), Role::kConstant, index},
             kNoBuffer,
             kNoBuffer,
             second},
            false);
      }
      const Descriptor d = whole_layer(index);
      add_output(index, fuses_dropout ? with_dropout(d, index) : d, input_of(index), second);
    }
    if (!fuses_dropout) add_spread(index);
  }

  void add_spread(int index) {
    const nn::Layer& layer = graph_.layers[index];
    if (!drops(index)) return;
    const int spread = new_buffer(layer.shape.size(), true);
    const Descriptor d =
        with_dropout(over_image(Operation::kScale, layer.shape, layer.shape), index);
    add({{d, Role::kSpread, index}, outputs_[index], kNoBuffer, spread}, true);
    outputs_[index] = spread;
  }

  [[nodiscard]] Descriptor with_dropout(Descriptor d, int layer) const {
    d.dropout_threshold = std::min(threshold_, 65535U);
    d.layer = layer;
    return d;
  }

  void add_attention(int index) {
    const nn::Layer& layer = graph_.layers[index];
    const std::uint32_t tokens = layer.shape.positions();
    const std::uint32_t width = layer.shape.channels;
    const std::uint32_t heads = layer.heads;
    const std::uint32_t head_width = width / heads;
    const int scores = new_buffer(std::uint64_t{heads} * tokens * tokens, repeated_[index]);
    for (std::uint32_t head = 0; head < heads; ++head) {
      Descriptor d = npu::over_rows(Operation::kMatrix, tokens, head_width, tokens);
      d.flags = isa::flag::kLocalWeights | isa::flag::kTransposed;
      d.source = head * head_width;
      d.second = width + head * head_width;
      d.source_stride = d.second_stride = 3 * width;
      d.destination = head * tokens * tokens;
      add({{d, Role::kScores, index}, input_of(index), input_of(index), scores}, repeated_[index]);
    }
    const Descriptor softmax = npu::over_rows(Operation::kSoftmax, heads * tokens, tokens, tokens);
    add({{softmax, Role::kSoftmax, index}, scores, kNoBuffer, scores}, repeated_[index]);
    for (std::uint32_t head = 0; head < heads; ++head) {
      Descriptor d = npu::over_rows(Operation::kMatrix, tokens, tokens, head_width);
      d.flags = isa::flag::kLocalWeights;
      d.source = head * tokens * tokens;
      d.second = 2 * width + head * head_width;
      d.second_stride = 3 * width;
      d.destination = head * head_width;
      d.destination_stride = width;
      add_output(index, d, scores, input_of(index));
    }
  }

  void add_head() {
    std::uint32_t bytes = graph_.layers[last_].shape.size();
    int result = outputs_[last_];
    if (head_ == Head::kClassifier) {
      const Descriptor ensemble{.operation = Operation::kEnsemble,
                                .out_channels = static_cast<std::uint16_t>(bytes)};
      bytes *= 8;
      result = new_buffer(bytes, false);
      add({{ensemble, Role::kControl, last_}, outputs_[last_], kNoBuffer, result},
          !looped_.empty());
    }
    drafts_ = once_;
    if (!looped_.empty()) {
      drafts_.push_back({{{.operation = Operation::kLoop}}});
      drafts_.insert(drafts_.end(), looped_.begin(), looped_.end());
      drafts_.push_back({{{.operation = Operation::kRepeat}}});
    }
    drafts_.push_back(
        {transfer_step(Operation::kStore, home_of(last_), 0, 0, bytes, last_), result});
  }

  [[nodiscard]] std::vector<Lifetime> lifetimes(int passes) const {
    const int loop_start = static_cast<int>(once_.size());
    const int loop_end = loop_start + static_cast<int>(looped_.size());
    std::vector<Lifetime> lives;
    lives.reserve(buffers_.size());
    for (const Buffer& buffer : buffers_) {
      lives.push_back({buffer.item_bytes * (buffer.per_pass ? passes : 1), -1, 0});
    }
    for (int step = 0; step < std::ssize(drafts_); ++step) {
      for (const int buffer :
           {drafts_[step].source, drafts_[step].second, drafts_[step].destination}) {
        if (buffer == kNoBuffer) continue;
        Lifetime& life = lives[buffer];
        if (life.first_step < 0) life.first_step = step;
        // What the loop reads from before it, it reads again in each batch.
        const bool reread = life.first_step < loop_start && step > loop_start;
        life.last_step = reread ? std::max(step, loop_end) : step;
      }
    }
    return lives;
  }

  void place(std::uint32_t scratchpad_bytes, std::vector<Step>& steps) const {
    int passes = kMostPassesAtOnce;
    Allocation allocation = allocate(lifetimes(passes));
    while (allocation.bytes > scratchpad_bytes) allocation = allocate(lifetimes(--passes));
    const auto locate = [&](int buffer, std::uint32_t& address, std::uint32_t& item_stride) {
      if (buffer == kNoBuffer) return;
      address += allocation.addresses[buffer];
      item_stride = buffers_[buffer].per_pass ? buffers_[buffer].item_bytes : 0;
    };
    for (const Draft& draft : drafts_) {
      Descriptor& d = steps.emplace_back(draft.step).descriptor;
      locate(draft.source, d.source, d.source_item_stride);
      locate(draft.second, d.second, d.second_item_stride);
      locate(draft.destination, d.destination, d.destination_item_stride);
      if (d.operation == Operation::kLoop) d.items = passes;
    }
  }

  const nn::Graph& graph_;
  Head head_;
  int last_banded_;
  std::uint32_t threshold_;
  std::vector<bool> repeated_;
  int last_;
  std::vector<int> outputs_;  ///< each layer's buffer
  std::vector<Buffer> buffers_;
  std::vector<Draft> once_;
  std::vector<Draft> looped_;
  std::vector<Draft> drafts_;  ///< the whole list
};

}  // namespace

int origin(const nn::Graph& graph, int layer) {
  while (graph.layers[layer].kind == LayerKind::kReshape) layer = graph.layers[layer].inputs[0];
  return layer;
}

std::vector<bool> repeated_layers(const nn::Graph& graph) {
  std::vector<bool> repeated;
  for (const nn::Layer& layer : graph.layers) {
    repeated.push_back(graph.dropout > 0 && std::ranges::any_of(layer.inputs, [&](int input) {
                         return repeated[input] || graph.layers[input].dropout;
                       }));
  }
  return repeated;
}

std::vector<Descriptor> descriptors_of(const std::vector<Step>& steps) {
  std::vector<Descriptor> descriptors(steps.size());
  std::ranges::transform(steps, descriptors.begin(), &Step::descriptor);
  return descriptors;
}

std::vector<Step> schedule(const nn::Graph& graph, const isa::Configuration& configuration,
                           Head head) {
  check_limits(graph, head);
  // A lone layer gains from bands even if it fits: they hide its loading and storing.
  const bool lone = head == Head::kTensor && graph.layers.size() == 2;
  for (int last_banded = 0;; ++last_banded) {
    const Scheduler scheduler(graph, head, last_banded);
    const bool fits = scheduler.least_bytes() <= configuration.scratchpad_bytes;
    if (scheduler.can_band_next() && (lone || !fits)) continue;
    if (fits) return scheduler.steps(configuration);
    throw InputError(
        "from layer {} on, one pass holds {} KiB of activations, and the '{}' configuration's "
        "scratchpad has {} KiB; use a smaller input, narrower layers or a larger --config",
        last_banded + 1, ceil_div(scheduler.least_bytes(), 1024), configuration.name,
        configuration.scratchpad_bytes / 1024);
  }
}

}  // namespace synapsex::compile
