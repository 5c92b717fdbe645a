// One network under judgement.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "sw/evolution/batch.hpp"
#include "sw/evolution/problem.hpp"
#include "sw/evolution/stream.hpp"

namespace synapsex::evolution {

struct Score {
  double fitness = 0;  ///< higher is better; at 0 or less the network is deleted
  /// A smoother measure, above zero, to select by in place of the fitness.
  std::optional<double> guide;

  /// What selection compares; zero for a network that is to be deleted.
  [[nodiscard]] double rank() const;
};

inline constexpr std::uint64_t kUnlimitedWork = std::numeric_limits<std::uint64_t>::max();

/// Runs a network between a problem's converters. Work is counted in multiply-adds, and a call
/// that would pass the limit does not return. An answer lasts until the next call.
class Trial {
 public:
  Score score;

  Trial(const Network& network, const Problem& problem, std::uint64_t work_limit = kUnlimitedWork,
        Splitter splitter = {});

  /// Has the problem's Fitness judge the network, as far as the work allows. A NaN becomes 0.
  const Score& run();

  std::span<const float> evaluate(std::span<const float> observation);
  /// One cycle; see Stream.
  std::span<const float> step(std::span<const float> observation);
  Values evaluate(const Batch& batch, std::size_t part);

  [[nodiscard]] const Network& network() const { return network_; }
  /// Those that were evaluated or stepped.
  [[nodiscard]] std::uint64_t samples() const { return samples_; }
  [[nodiscard]] bool ran_out() const { return ran_out_; }

 private:
  void spend(std::uint64_t work);
  Stream& prepare(std::span<const float> observation);
  std::span<const float> answer(std::span<const float> values);

  const Network& network_;
  Problem problem_;
  std::uint64_t work_left_;
  Splitter splitter_;
  std::uint64_t samples_ = 0;
  bool ran_out_ = false;

  std::optional<Stream> stream_;
  std::vector<Feature> features_;
  std::vector<float> inputs_;
  std::vector<float> answer_;
  Batch::Workspace workspace_;
};

}  // namespace synapsex::evolution
