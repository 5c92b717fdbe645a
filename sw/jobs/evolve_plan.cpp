#include "sw/jobs/evolve_plan.hpp"

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/data/images.hpp"
#include "sw/evolution/npu.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;
using painting::ColourSpace;

constexpr int kMaxDefaultDetail = 32;
constexpr std::uintmax_t kMaxCheckpointBytes = std::uintmax_t{2} << 30;

/// FNV-1a, which is the same everywhere.
std::int64_t fingerprint(const painting::Pixels& pixels) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const std::uint8_t byte : pixels) hash = (hash ^ byte) * 0x100000001B3;
  return static_cast<std::int64_t>(hash);
}

/// With no target, and a detail of 0 if none was asked for.
EvolvePlan requested(const Settings& settings, const EvolveRequest& request) {
  if (request.colour_space != "rgb" && request.colour_space != "hls") {
    throw InputError("there is no colour space '{}'; use rgb or hls", request.colour_space);
  }
  const ColourSpace space = request.colour_space == "hls" ? ColourSpace::kHls : ColourSpace::kRgb;
  const evolution::Limits limits{
      request.max_layers, request.max_nodes, static_cast<float>(request.max_weight),
      request.npu ? evolution::npu_operations() : evolution::all_operations()};
  return {{request.size, request.detail, {space, request.tolerance}},
          {{.seed = settings.seed,
            .limits = limits,
            .population = request.population,
            .islands = request.islands,
            .work_limit = request.work_limit}}};
}

/// Each choice that shapes a search, as it would be typed.
std::vector<std::string> choices(const EvolvePlan& plan) {
  const evolution::Options& options = plan.state.options;
  const auto& [space, tolerance] = plan.subject.similarity;
  return {fmt::format("--seed {}", options.seed),
          fmt::format("--size {}", plan.subject.size),
          fmt::format("--detail {}", plan.subject.detail),
          fmt::format("--colour-space {}", space == ColourSpace::kHls ? "hls" : "rgb"),
          fmt::format("--tolerance {},{},{}", tolerance[0], tolerance[1], tolerance[2]),
          fmt::format("--population {}", options.population),
          fmt::format("--islands {}", options.islands),
          fmt::format("--max-layers {}", options.limits.max_layers),
          fmt::format("--max-nodes {}", options.limits.max_nodes),
          fmt::format("--max-weight {}", options.limits.max_weight),
          fmt::format("--work-limit {}", options.work_limit),
          plan.is_for_npu() ? "--npu" : "every operation"};
}

void read_target(painting::Subject& subject, const fs::path& file) {
  painting::validate(subject);
  subject.target =
      data::read_image(file, nn::Shape{subject.size, subject.size, painting::kChannels}).pixels;
}

EvolvePlan resumed(const EvolvePlan& asked, const EvolveRequest& request) {
  const fs::path file = request.out / kEvolutionFile;
  if (!fs::exists(file)) {
    throw InputError("{}: there is no checkpoint; give the earlier run's --out, or drop --resume",
                     file.string());
  }
  evolution::Checkpoint checkpoint =
      evolution::parse_checkpoint(read_file(file, kMaxCheckpointBytes), file.string());
  const auto note = [&](const std::string& name) {
    if (checkpoint.notes.contains(name)) return checkpoint.notes.at(name);
    throw InputError("{}: it is the checkpoint of another kind of search", file.string());
  };
  const auto number = [&](const std::string& name) { return static_cast<int>(note(name)); };
  const painting::Similarity similarity{
      note("hls") != 0 ? ColourSpace::kHls : ColourSpace::kRgb,
      {number("tolerance_0"), number("tolerance_1"), number("tolerance_2")}};
  EvolvePlan plan{{number("size"), number("detail"), similarity}, std::move(checkpoint.state)};

  const std::vector<std::string> stored = choices(plan);
  const std::vector<std::string> given = choices(asked);
  const std::vector<std::string> defaults = choices(requested({}, {}));
  for (std::size_t at = 0; at < stored.size(); ++at) {
    if (given[at] == stored[at] || given[at] == defaults[at]) continue;
    throw InputError("{}: this search has {}; drop {}, or start another", file.string(), stored[at],
                     given[at]);
  }
  read_target(plan.subject, request.target);
  if (fingerprint(plan.subject.target) != note("target")) {
    throw InputError(
        "{}: it is not the picture that {} was painting; give that one, or drop --resume",
        request.target.string(), file.string());
  }
  return plan;
}

}  // namespace

bool EvolvePlan::is_for_npu() const {
  return state.options.limits.operations == evolution::npu_operations();
}

evolution::Notes EvolvePlan::notes() const {
  const auto& [space, tolerance] = subject.similarity;
  return {{"size", subject.size},
          {"detail", subject.detail},
          {"hls", space == ColourSpace::kHls},
          {"tolerance_0", tolerance[0]},
          {"tolerance_1", tolerance[1]},
          {"tolerance_2", tolerance[2]},
          {"target", fingerprint(subject.target)}};
}

EvolvePlan plan_evolution(const Settings& settings, const EvolveRequest& request) {
  EvolvePlan plan = requested(settings, request);
  if (request.resume) return resumed(plan, request);
  if (request.detail == 0) plan.subject.detail = std::clamp(request.size / 2, 1, kMaxDefaultDetail);
  read_target(plan.subject, request.target);
  return plan;
}

}  // namespace synapsex::jobs
