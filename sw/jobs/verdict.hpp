// What an ensemble says about one image. docs/uncertainty.md defines each figure.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "sim/engine/engine.hpp"

namespace synapsex::jobs {

/// One network's answer. The vectors have an entry for each class.
struct Member {
  std::uint32_t id = 0;
  int label = 0;
  std::vector<float> mean;
  std::vector<float> variance;

  void fields(auto& archive) { archive(id, label, mean, variance); }
  bool operator==(const Member&) const = default;
};

struct Verdict {
  std::filesystem::path image;
  std::string error;  ///< if the image cannot be read; the rest is then unset
  int label = 0;      ///< the program's $t9
  std::vector<Member> members;
  int float_label = 0;  ///< the vote of the same networks in float, if that was asked for
  sim::Statistics statistics;
  std::string console;  ///< what the program printed

  void fields(auto& archive) {
    archive(image, error, label, members, float_label, statistics, console);
  }

  [[nodiscard]] std::vector<float> mean() const;
  /// Over all passes of all networks: their mean variance plus the variance of their means.
  [[nodiscard]] std::vector<float> variance() const;
  [[nodiscard]] std::vector<int> votes() const;
  /// One less the ensemble's mean probability for `label`.
  [[nodiscard]] double uncertainty() const;
};

/// As MAJORITY_VOTE: the most votes, and among those the highest mean probability.
int majority_vote(std::span<const Member> members);

}  // namespace synapsex::jobs
