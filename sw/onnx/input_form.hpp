// The NPU reads bytes in row, column, channel order. This is how they relate to the tensor that an
// ONNX file takes.
#pragma once

#include "models/nn/model.hpp"
#include "sw/onnx/tensor.hpp"

namespace synapsex::onnx {

struct InputForm {
  nn::Shape shape;  ///< of the bytes
  Dims dims;        ///< of the tensor, with a batch of one
  ElementType type = ElementType::kFloat;
  bool planar = true;  ///< the tensor holds one whole channel after another
  bool bgr = false;    ///< and its channels in reverse
  /// What the bytes 0 and 255 stand for: one for all, or one for each of the tensor's channels.
  std::vector<nn::Range> ranges{{0, 1}};

  /// The form that the model was imported with, or else the one that it is exported with.
  static InputForm of(const nn::Model& model);
  void store_in(nn::Model& model) const;

  /// For each element of the tensor, the index of its byte.
  [[nodiscard]] Indices order() const;
  /// The range of the byte at this index.
  [[nodiscard]] nn::Range range_at(int byte) const;
  /// The nearest bytes to a tensor of one or more inputs. Throws InputError if it has another shape
  /// or type, or if much of it is out of range.
  [[nodiscard]] std::vector<std::uint8_t> encode(const Tensor& tensor) const;
};

/// Where each element of a channel-by-channel tensor is, when channels are stored innermost.
Indices planar_order(nn::Shape shape);

/// The smallest range that holds these values and has a byte for zero.
nn::Range range_of_bytes(nn::Range values);

/// Pictures of noise and blocks, to calibrate with when the user has no inputs.
std::vector<std::uint8_t> synthetic_inputs(nn::Shape shape, std::uint64_t seed);

}  // namespace synapsex::onnx
