#include "models/nn/specification.hpp"

#include <algorithm>
#include <span>

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"

namespace synapsex::nn {
namespace {

using Keyword = isa::LayerKeyword;

constexpr int kTokenWidth = 64;
constexpr int kFeedForwardRatio = 4;

/// Turns the keywords into graph layers. What the last keyword left decides how the next joins on.
class Stack {
 public:
  explicit Stack(const Specification& specification)
      : builder_(specification.input, specification.hyper.dropout), heads_(specification.heads) {
    const std::span layers = specification.layers;
    for (std::size_t index = 0; index < layers.size(); ++index) {
      try {
        append(layers[index], layers.subspan(index + 1));
      } catch (const InputError& error) {
        throw InputError("layer {}, of size {}, cannot be built: {}", index + 1, layers[index].size,
                         error.what());
      }
    }
  }

  [[nodiscard]] Shape shape() const { return builder_.shape(builder_.last()); }

  Graph with_head(int classes) {
    builder_.dense(features(), classes);
    return builder_.graph();
  }

 private:
  void append(LayerSpecification layer, std::span<const LayerSpecification> rest) {
    if (layer.size < 1 || layer.size > kMaxTensorValues) {
      throw InputError("a size must be from 1 to {}", kMaxTensorValues);
    }
    const bool spatial_next =
        !rest.empty() && (rest[0].keyword == Keyword::kConv || rest[0].keyword == Keyword::kPool);
    // Dropout waits for the end of the convolutions, so that the NPU runs them once for all passes.
    const bool drop = !spatial_next;
    switch (layer.keyword) {
      case Keyword::kNone:
        return dense(layer.size, {});
      case Keyword::kRelu:
        return dense(layer.size, {Activation::kRelu, true});
      case Keyword::kLeakyRelu:
        return dense(layer.size, {Activation::kLeakyRelu, true});
      case Keyword::kCombinedStep:
        return dense(layer.size, {Activation::kCombinedStep, true});
      case Keyword::kTransformer:
        return transformer(layer.size);
      case Keyword::kPatch:
        return patch(layer.size, !rest.empty() && rest[0].keyword == Keyword::kTransformer
                                     ? rest[0].size
                                     : kTokenWidth);
      case Keyword::kConv:
        builder_.conv(builder_.last(), layer.size, Sliding::square(3, 1, 1),
                      {Activation::kRelu, drop, true});
        tokens_ = false;
        return;
      case Keyword::kPool:
        return pool(layer.size, drop && builder_.last() > 0);
    }
    throw InputError("its kind is unknown");
  }

  /// One vector for a dense layer to read: the mean of tokens, or a whole feature map.
  int features() {
    if (!tokens_) return builder_.flatten(builder_.last());
    tokens_ = false;
    return builder_.global_average_pool(builder_.last(), {Activation::kLeakyRelu, true});
  }

  void dense(int width, Finish finish) { builder_.dense(features(), width, finish); }

  void patch(int side, int width) {
    if (side > std::max(shape().height, shape().width)) {
      throw InputError("the patch is larger than its {}x{} input", shape().height, shape().width);
    }
    const Sliding patches = Sliding::same(shape(), side, side, side);
    builder_.add_constant(builder_.conv(builder_.last(), width, patches));
  }

  void transformer(int width) {
    const Shape in = shape();
    if (in.positions() == 1 && in.channels % width == 0) {
      builder_.reshape(builder_.last(), {in.channels / width, 1, width});
    } else if (builder_.last() == 0 && in.positions() > 1) {
      patch((std::max(in.height, in.width) + 3) / 4, width);
    } else if (in.channels != width) {
      builder_.add_constant(builder_.dense(builder_.last(), width));
    }
    builder_.encoder(builder_.last(), heads_, kFeedForwardRatio * width);
    tokens_ = true;
  }

  void pool(int side, bool drop) {
    const int rows = std::min(side, shape().height);
    const int columns = std::min(side, shape().width);
    if (rows == shape().height && columns == shape().width) {
      builder_.global_average_pool(builder_.last(), {.dropout = drop});
    } else {
      builder_.max_pool(builder_.last(), {{rows, columns, rows, columns}}, {.dropout = drop});
    }
    tokens_ = false;
  }

  GraphBuilder builder_;
  int heads_;
  bool tokens_ = false;
};

std::vector<LayerSpecification> perceptron(int wide, Keyword activation) {
  const LayerSpecification narrow{256, Keyword::kLeakyRelu};
  return {narrow, {wide, activation}, narrow, {wide, activation}, narrow, {wide, activation}};
}

template <typename Number>
void check_range(std::string_view name, Number value, Number low, Number high) {
  if (!(value >= low && value <= high)) {
    throw InputError("{} is {}, and must be from {} to {}", name, value, low, high);
  }
}

}  // namespace

Specification standard_network(std::string_view name, int classes, Shape input) {
  Specification specification{.input = input, .classes = classes};
  if (name == "ann0") {
    // A 4x4 grid: 7x7 patches of a 28x28 image.
    const int side = (std::max(input.height, input.width) - 1) / 4 + 1;
    const LayerSpecification encoder{kTokenWidth, Keyword::kTransformer};
    specification.layers = {{side, Keyword::kPatch}, encoder, encoder, encoder};
  } else if (name == "ann1") {
    specification.layers = perceptron(2560, Keyword::kLeakyRelu);
  } else if (name == "ann2") {
    specification.layers = perceptron(9256, Keyword::kCombinedStep);
  } else if (name == "wide") {
    const LayerSpecification encoder{48, Keyword::kTransformer};
    specification.layers = {{2352, Keyword::kLeakyRelu}, encoder, encoder, encoder};
  } else {
    throw InputError("'{}' is not a standard network; use ann0, ann1, ann2 or wide", name);
  }
  return specification;
}

Graph build_graph(const Specification& specification) {
  validate(specification.hyper);
  check_range("the number of classes", specification.classes, 2, int{isa::kMaxClasses});
  check_range("the number of heads", specification.heads, 1, 1 << 10);
  Specification whole = specification;
  if (whole.layers.empty()) whole.layers = standard_network("ann0", 0, whole.input).layers;
  Graph graph = Stack(whole).with_head(whole.classes);
  validate(graph);
  return graph;
}

void check_input_width(const Specification& specification, int inputs) {
  const Shape fed = Stack(specification).shape();
  if (inputs != fed.size() && inputs != fed.channels) {
    throw InputError("layer {} is declared with {} inputs, but is fed {} ({}x{}x{})",
                     specification.layers.size() + 1, inputs, fed.size(), fed.height, fed.width,
                     fed.channels);
  }
}

void validate(const Hyperparameters& hyper) {
  check_range("dropout", hyper.dropout, 0.0F, 0.95F);
  check_range("the learning rate", hyper.learning_rate, 1e-9F, 10.0F);
  check_range("the batch size", hyper.batch, 1, 1 << 16);
  check_range("the number of epochs", hyper.epochs, 1, 100'000);
  check_range("patience", hyper.patience, 0, 100'000);
  check_range("the least number of epochs", hyper.min_epochs, 0, 100'000);
  check_range("the least number of steps", hyper.min_steps, 0, 1'000'000);
  check_range("the validation share", hyper.validation_share, 0.0F, 0.9F);
  check_range("weight decay", hyper.weight_decay, 0.0F, 10.0F);
  check_range("the augmentation's shift", hyper.augmentation.shift, 0, 1024);
  check_range("the augmentation's rotation", hyper.augmentation.degrees, 0, 180);
}

}  // namespace synapsex::nn
