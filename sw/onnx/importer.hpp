// An ONNX graph as one of our networks. docs/onnx.md lists what is supported.
#pragma once

#include <optional>
#include <span>

#include "models/nn/model.hpp"
#include "sw/onnx/codec.hpp"
#include "sw/onnx/input_form.hpp"

namespace synapsex::onnx {

/// Metadata that our exports carry: the class names, one to a line.
inline constexpr const char* kClassesKey = "class_names";

/// What the file does not say, or may not.
struct ImportOptions {
  std::filesystem::path folder;    ///< of the file, where its external data is
  std::string output;              ///< the tensor to compute; empty for the graph's only output
  std::optional<bool> classifier;  ///< or a network whose result is a tensor
  std::vector<std::string> class_names;

  std::optional<nn::Shape> shape;  ///< of a picture, for an input that is flat or of any size
  std::optional<bool> planar;
  bool bgr = false;
  /// A pixel is scaled to `range`, and then loses `mean` and is divided by `deviation`.
  std::optional<nn::Range> range;
  std::vector<float> mean;
  std::vector<float> deviation;
  std::optional<nn::Range> seen;  ///< in the calibration tensors; the last resort for `range`
};

struct Imported {
  nn::Model model;  ///< with no class names if its result is a tensor
  InputForm input;
  bool range_is_a_guess = false;
  Dims output_dims;
  bool output_planar = false;      ///< the file's output is channel by channel, and ours is not
  std::vector<std::string> nodes;  ///< the one that made each layer
  std::vector<int> unmeasured;     ///< the layers that the file gives no range for
  std::vector<std::string> notes;  ///< for the user

  /// Measures the unmeasured layers on these inputs, which lie end to end.
  void calibrate(std::span<const std::uint8_t> inputs, int threads);
};

/// Throws InputError, naming the node where there is one, for what we cannot compute exactly.
Imported import_model(const Document& document, const ImportOptions& options);

}  // namespace synapsex::onnx
