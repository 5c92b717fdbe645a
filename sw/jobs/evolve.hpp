// Evolves a network that paints a picture. docs/evolution.md describes the options and the files.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sw/data/imaging.hpp"
#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

inline constexpr double kDefaultEvolveSeconds = 20;

/// The best network so far.
struct EvolveFrame {
  std::uint32_t generation = 0;
  double fitness = 0;
  double seconds = 0;       ///< since this run began
  std::vector<int> widths;  ///< of its layers, the input first
  data::Picture picture;    ///< RGB, at the working size
};

struct EvolveRequest {
  std::filesystem::path target;
  std::filesystem::path out = "evolved";
  bool force = false;   ///< replace earlier results in `out`
  bool resume = false;  ///< continue from the checkpoint in `out`, with the options that it holds

  /// With neither budget, it runs for kDefaultEvolveSeconds.
  double seconds = 0;
  std::uint32_t generations = 0;  ///< in all, those before a resume included
  double target_fitness = 1;

  int size = 64;
  std::string colour_space = "rgb";          ///< or "hls"
  std::array<int, 3> tolerance{32, 32, 32};  ///< of 255; for hue, in degrees
  int detail = 0;  ///< cells across the finest grid of features; 0 for half the size, up to 32
  int population = 32;
  int islands = 4;
  int max_layers = 4;  ///< the input and output layers count
  int max_nodes = 8;   ///< in a hidden layer
  double max_weight = 4;
  std::uint64_t work_limit = 1'000'000'000;  ///< multiply-adds for one network's picture
  /// Use only the NPU's operations, save the winner as a set of weights, and paint on the engine.
  bool npu = false;

  std::vector<std::array<int, 2>> renders;  ///< width and height of further pictures
  /// If set, called on the job's thread about ten times a second, and at the end.
  std::function<void(const EvolveFrame&)> watch;
};

/// The winner's picture as the NPU painted it.
struct NpuPainting {
  data::Picture picture;
  double fitness = 0;
  int largest_difference = 0;  ///< from the float network's picture, in any byte
  std::uint64_t cycles = 0;
  std::uint64_t jobs_compared = 0;  ///< with the model, on the lockstep engine
};

struct EvolveResult {
  EvolveFrame best;
  data::Picture target;                 ///< at the working size
  std::uint64_t pixel_evaluations = 0;  ///< in this run: pixels put through a whole network
  bool interrupted = false;             ///< the files are written all the same
  std::optional<NpuPainting> npu;
  std::vector<std::filesystem::path> files;
};

EvolveResult evolve(const Settings& settings, const EvolveRequest& request,
                    const Observer& observer);

}  // namespace synapsex::jobs
