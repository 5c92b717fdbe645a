// A checkpoint's metadata: all of a model but its weights, as the strings that safetensors allows.
#pragma once

#include <map>
#include <string>

#include "models/nn/model.hpp"

namespace synapsex::nn {

using Metadata = std::map<std::string, std::string>;

Metadata describe(const Model& model);

/// Throws InputError or nlohmann::json::exception unless the metadata is whole and consistent.
Model read_metadata(const Metadata& metadata);

}  // namespace synapsex::nn
