// The jobs that a front can have another process run. A call is sent as its fields; the job
// answers with any number of Updates and then one Result.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "models/tlm/host_services.hpp"
#include "sw/jobs/bench.hpp"
#include "sw/jobs/debugger.hpp"
#include "sw/jobs/inspect.hpp"

namespace synapsex::service {

struct Nothing {};

struct ProgressReport : jobs::Progress {
  void fields(auto& archive) { archive(stage, fraction, detail); }
};

struct Check {
  static constexpr std::string_view kName = "check";
  using Update = Nothing;
  using Result = std::vector<jobs::Problem>;

  jobs::ProgramText program;
  void fields(auto& archive) { archive(program); }
};

/// It takes jobs::DebugCommands, and ends when its input does.
struct Debug {
  static constexpr std::string_view kName = "debug";
  using Update = jobs::DebugState;
  using Result = Nothing;

  jobs::Settings settings;
  jobs::DebugRequest request;
  void fields(auto& archive) { archive(settings, request); }
};

struct Previews {
  static constexpr std::string_view kName = "previews";
  using Update = jobs::Preview;  ///< one for each image, in order; no pixels if it is unreadable
  using Result = Nothing;

  std::vector<std::filesystem::path> images;
  int side = 0;
  void fields(auto& archive) { archive(images, side); }
};

struct Inspect {
  static constexpr std::string_view kName = "inspect";
  using Update = Nothing;
  using Result = jobs::Inspection;

  jobs::Settings settings;
  std::filesystem::path image;
  std::uint32_t passes = 0;
  void fields(auto& archive) { archive(settings, image, passes); }
};

struct InspectWaves {
  static constexpr std::string_view kName = "inspect-waves";
  using Update = Nothing;
  using Result = std::string;

  jobs::Settings settings;
  std::filesystem::path image;
  std::filesystem::path folder;
  void fields(auto& archive) { archive(settings, image, folder); }
};

/// Writes a sample data set, over any earlier one.
struct Samples {
  static constexpr std::string_view kName = "samples";
  using Update = Nothing;
  using Result = Nothing;

  jobs::Settings settings;
  std::string name;
  std::filesystem::path folder;
  int per_class = 0;
  void fields(auto& archive) { archive(settings, name, folder, per_class); }
};

struct Train {
  static constexpr std::string_view kName = "train";
  using Update = tlm::Reading;
  using Result = std::string;  ///< the prefix of the saved set

  jobs::Settings settings;
  std::filesystem::path data;
  std::filesystem::path program;
  int epochs = 0;
  bool tune = false;
  void fields(auto& archive) { archive(settings, data, program, epochs, tune); }
};

struct Review {
  static constexpr std::string_view kName = "review";
  using Update = Nothing;
  using Result = jobs::Review;

  jobs::Settings settings;
  std::filesystem::path data;
  void fields(auto& archive) { archive(settings, data); }
};

struct Export {
  static constexpr std::string_view kName = "export";
  using Update = Nothing;
  using Result = std::size_t;  ///< networks

  jobs::Settings settings;
  std::filesystem::path manifest;
  void fields(auto& archive) { archive(settings, manifest); }
};

struct Bench {
  static constexpr std::string_view kName = "bench";
  using Update = Nothing;
  using Result = std::vector<sim::Measurement>;

  jobs::Settings settings;
  jobs::BenchRequest request;
  void fields(auto& archive) { archive(settings, request); }
};

struct Painting {
  std::uint32_t generation = 0;
  double fitness = 0;
  std::vector<int> widths;
  jobs::Preview picture;

  void fields(auto& archive) { archive(generation, fitness, widths, picture); }
};

struct Evolve {
  static constexpr std::string_view kName = "evolve";
  using Update = Painting;
  using Result = Nothing;

  jobs::Settings settings;
  std::filesystem::path target;
  std::filesystem::path out;
  bool resume = false;
  double seconds = 0;
  int size = 0;
  void fields(auto& archive) { archive(settings, target, out, resume, seconds, size); }
};

}  // namespace synapsex::service
