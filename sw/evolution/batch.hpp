// Many observations, converted once and evaluated with vector instructions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/base/arithmetic.hpp"
#include "sw/evolution/network.hpp"
#include "sw/evolution/problem.hpp"
#include "sw/evolution/splitter.hpp"

namespace synapsex::evolution {

/// Samples are stored in blocks, each with only the features that one of its samples has. So put
/// samples that share their features next to each other.
class Batch {
 public:
  static constexpr std::size_t kBlockSamples = 16;
  /// As many as keep a small network's values in the first-level cache.
  static constexpr std::size_t kPartSamples = 256;
  static constexpr std::size_t kPartBlocks = kPartSamples / kBlockSamples;

  struct alignas(64) Block {
    std::array<float, kBlockSamples> values{};
  };
  /// Room for the values of the nodes, for one thread.
  using Workspace = std::vector<Block>;

  /// `observations` are end to end, `observation_size` numbers each.
  Batch(const Input& input, std::span<const float> observations, std::size_t observation_size);

  [[nodiscard]] std::size_t parts() const { return ceil_div(samples_, kPartSamples); }
  /// The multiply-adds that evaluating a part takes.
  [[nodiscard]] std::uint64_t work(const Network& network, std::size_t part) const;
  /// The samples from `part * kPartSamples` on. The result lies in `workspace`.
  Values evaluate(const Network& network, std::size_t part, Workspace& workspace,
                  Splitter splitter = {}) const;

 private:
  int width_;
  std::size_t samples_;
  /// Where each block's even features start in the two lists below, and then its odd ones.
  std::vector<std::uint32_t> starts_{0};
  std::vector<std::uint32_t> features_;
  std::vector<Block> values_;
};

}  // namespace synapsex::evolution
