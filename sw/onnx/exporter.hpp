#pragma once

#include "models/nn/model.hpp"
#include "sw/onnx/codec.hpp"

namespace synapsex::onnx {

inline constexpr std::string_view kProducer = "SynapseX";

/// The float network with dropout off. Its input is [batch, channels, height, width] from 0 to 1.
Document export_model(const nn::Model& model);

}  // namespace synapsex::onnx
