// A classifier as CONFIG_ANN describes it. docs/training.md says what each keyword builds.
#pragma once

#include <string_view>
#include <vector>

#include "models/isa/npu_commands.hpp"
#include "models/nn/graph.hpp"

namespace synapsex::nn {

struct LayerSpecification {
  int size = 0;
  isa::LayerKeyword keyword = isa::LayerKeyword::kNone;

  bool operator==(const LayerSpecification&) const = default;
};

/// Random changes to each training image. The default changes nothing.
struct Augmentation {
  bool flip = false;  ///< left to right, half of the time
  int shift = 0;      ///< up to this many pixels each way
  int degrees = 0;    ///< of rotation, up to this many each way

  bool operator==(const Augmentation&) const = default;
};

struct Hyperparameters {
  float dropout = 0.2F;
  float learning_rate = 0.001F;
  int batch = 32;
  int epochs = 10;
  int patience = 3;  ///< epochs without a better F1; 0 never stops early
  int min_epochs = 5;
  int min_steps = 200;  ///< an epoch repeats a small data set until the run has this many
  float validation_share = 0.2F;
  float weight_decay = 0.05F;
  Augmentation augmentation;

  bool operator==(const Hyperparameters&) const = default;
};

struct Specification {
  Shape input{28, 28, 1};
  std::vector<LayerSpecification> layers;  ///< without the class head; none means ann0's
  int heads = 4;
  int classes = 0;
  Hyperparameters hyper;

  bool operator==(const Specification&) const = default;
};

/// "ann0", "ann1", "ann2" or "wide".
Specification standard_network(std::string_view name, int classes, Shape input = {28, 28, 1});

/// Adds the class head. Throws InputError, naming the layer, if the layers do not fit together.
Graph build_graph(const Specification& specification);

/// For CREATE_LAYER: throws InputError unless a layer appended to `specification` would be fed
/// `inputs` values, counted in all or for each position. `classes` is not read.
void check_input_width(const Specification& specification, int inputs);

/// Throws InputError, naming the setting and its range.
void validate(const Hyperparameters& hyper);

}  // namespace synapsex::nn
