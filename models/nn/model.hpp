#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/nn/frozen.hpp"
#include "models/nn/metrics.hpp"
#include "models/nn/specification.hpp"

namespace synapsex::nn {

struct Evaluation {
  double loss = 0;
  Scores scores;

  bool operator==(const Evaluation&) const = default;
};

struct Epoch {
  Evaluation training;    ///< gathered while learning, with dropout and augmentation on
  Evaluation validation;  ///< on held-out images, with both off

  bool operator==(const Epoch&) const = default;
};

struct History {
  std::vector<Epoch> epochs;
  int best_epoch = 0;         ///< counted from 1; 0 if the network has not been trained
  ConfusionMatrix confusion;  ///< of the held-out images, at the best epoch
  bool interrupted = false;

  [[nodiscard]] const Evaluation& best() const { return epochs.at(best_epoch - 1).validation; }
  bool operator==(const History&) const = default;
};

/// The note that names the file of a network that we did not train, and so cannot train further.
inline constexpr const char* kImportedNote = "imported_from";

/// One network with all that is needed to use it: what a checkpoint holds.
struct Model {
  Specification specification;
  FrozenNetwork network;
  std::vector<std::string> class_names;  ///< none if the result is a tensor
  std::string preprocessing;  ///< names the way a picture becomes input bytes; set by the caller
  History history;
  std::map<std::string, std::string> notes;  ///< the caller's own metadata, kept as it is
};

}  // namespace synapsex::nn
