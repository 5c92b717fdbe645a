// The shape of a network's descriptor list, which needs its graph but not its weights.
#pragma once

#include <vector>

#include "models/isa/configuration.hpp"
#include "models/isa/npu_descriptor.hpp"
#include "models/nn/graph.hpp"

namespace synapsex::compile {

enum class Head {
  kClassifier,  ///< the result is each class's mean and variance
  kTensor,      ///< the result is the last layer's int8 tensor; dropout is left out
};

/// What a descriptor does for its layer.
enum class Role {
  kControl,
  kInput,     ///< loads from the input
  kResult,    ///< stores at an offset from the result's address
  kSpill,     ///< loads or stores at an offset into the network's working memory
  kConstant,  ///< loads the layer's constant tensor
  kLayer,     ///< computes the layer; for attention, one head's mix of values
  kScores,    ///< one head's queries times its keys
  kSoftmax,
  kSpread,  ///< copies the layer's output once for each pass, with dropout
};

struct Step {
  isa::Descriptor descriptor;
  Role role = Role::kControl;
  int layer = 0;
};

/// Descriptors with their sizes and scratchpad addresses. The layers before the first dropout come
/// first and run once; the rest loop over as many passes at a time as fit. Early layers that are
/// too large for the scratchpad run in bands. Throws InputError if the network does not fit.
std::vector<Step> schedule(const nn::Graph& graph, const isa::Configuration& configuration,
                           Head head);

/// Whether each layer is computed again for every pass.
std::vector<bool> repeated_layers(const nn::Graph& graph);

/// The layer whose values this one holds, looking through reshapes.
int origin(const nn::Graph& graph, int layer);

std::vector<isa::Descriptor> descriptors_of(const std::vector<Step>& steps);

}  // namespace synapsex::compile
