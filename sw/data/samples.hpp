// The data sets that `synapsex dataset` writes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sw/data/parallel.hpp"

namespace synapsex::data {

struct SampleRequest {
  std::string name;  ///< one of sample_names()
  std::filesystem::path folder;
  int per_class = 0;   ///< the most in each split; 0 for the set's own size
  bool force = false;  ///< replace the images of an earlier call; other files stay
  /// Holds Fashion-MNIST's four IDX files.
  std::filesystem::path source = "/usr/share/datasets/fashion-mnist";
  std::uint64_t seed = 1;
};

struct SampleSummary {
  std::vector<std::string> class_names;
  std::size_t training = 0;
  std::size_t test = 0;
};

std::vector<std::string> sample_names();

/// Writes `folder`/train and `folder`/test, with a folder of PNG files for each class.
SampleSummary write_samples(const SampleRequest& request, const Effort& effort);

}  // namespace synapsex::data
