// The detector's network, and how a checkpoint holds it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "models/nn/model.hpp"

namespace synapsex::vision {

inline constexpr int kDetectorVersion = 1;
/// The input's sides are multiples of the coarsest level's stride.
inline constexpr int kSideStep = 32;
inline constexpr int kMaxSide = 1024;

/// A detector is one file, and its prefix begins with this.
inline constexpr std::string_view kDetectorPrefix = "detector";

inline std::filesystem::path detector_file(const std::filesystem::path& folder,
                                           std::string_view prefix = kDetectorPrefix) {
  return folder / (std::string(prefix) + ".safetensors");
}

/// `channels` is the width of most layers.
nn::Graph detector_graph(nn::Shape input, int classes, int channels);

/// A model whose result is a tensor, with the detector's version and classes in its notes.
nn::Model make_detector(nn::FrozenNetwork network, const std::vector<std::string>& class_names,
                        const nn::Hyperparameters& hyper);

/// Throws InputError, naming the file, unless it holds a detector that this version can decode.
nn::Model load_detector(const std::filesystem::path& file);

std::vector<std::string> class_names_of(const nn::Model& detector);

}  // namespace synapsex::vision
