// One model as a safetensors file. docs/training.md gives the format.
#pragma once

#include <filesystem>
#include <string>

#include "models/nn/model.hpp"

namespace synapsex::nn {

inline constexpr int kCheckpointVersion = 1;

/// The file's bytes. The same model always gives the same bytes.
std::string encode_checkpoint(const Model& model);

/// The inverse, for bytes that `encode_checkpoint` made.
Model decode_checkpoint(std::string bytes);

/// Throws InputError, naming the file, if it is missing, truncated, inconsistent or too new.
Model load_checkpoint(const std::filesystem::path& path);

/// The same, but leaves every layer's `weights` and `bias` empty, and so reads only the header.
Model load_checkpoint_header(const std::filesystem::path& path);

}  // namespace synapsex::nn
