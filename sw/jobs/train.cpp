#include "sw/jobs/train.hpp"

#include "models/base/error.hpp"
#include "sw/jobs/host.hpp"
#include "sw/jobs/host_files.hpp"
#include "sw/report/saved_set.hpp"
#include "sw/vision/network.hpp"

namespace synapsex::jobs {
namespace {

constexpr int kGenerations = 4;
constexpr int kPopulation = 6;

tlm::TrainingOverrides overrides_of(const TrainRequest& request) {
  if (request.tune) {
    return {request.epochs, request.generations > 0 ? request.generations : kGenerations,
            request.population > 0 ? request.population : kPopulation};
  }
  if (request.generations > 0 || request.population > 0) {
    throw InputError("--generations and --population give the size of a search; add --tune");
  }
  return {request.epochs};
}

/// A set with a detector's prefix would replace its metrics, and could not be loaded beside it.
void check_prefix(const Settings& settings, const std::string& prefix) {
  const report::SetLocation location = report::SetLocation::of(settings.model, prefix);
  if (location.stem == vision::kDetectorPrefix || is_detector(location)) {
    throw InputError("--prefix {} is for a detector; choose another, or use train-detector",
                     prefix);
  }
}

std::filesystem::path choose_program(tlm::DataSet& data, const Observer& observer) {
  if (!data.is_colour()) return shipped_file("asm/training.asm");
  observer.note(
      "the images are in colour, so asm/photos.asm trains convolutional networks; dense ones do "
      "badly on photographs");
  return shipped_file("asm/photos.asm");
}

}  // namespace

TrainResult train(const Settings& settings, const TrainRequest& request, const Observer& observer) {
  if (request.data.empty()) throw InputError("the name of the data folder is empty");
  if (!request.prefix.empty()) check_prefix(settings, request.prefix);
  for (const auto& waves : {settings.vcd, settings.fst})
    refuse_to_replace(waves, {request.program});
  Machine machine(settings);
  HostSession session(settings, {.data = request.data, .save_prefix = request.prefix}, observer,
                      machine.engine().memory(), overrides_of(request));
  tlm::Host& host = session.host();
  host.watch(request.watch);
  TrainResult result{request.program.empty() ? choose_program(*session.data(), observer)
                                             : request.program};
  const Image program = load_program({result.program});
  session.resume_training(program);
  machine.engine().set_host(session.handler());
  machine.engine().set_console({.write = [&](char byte, bool) { result.console += byte; }});
  machine.load(program);
  host.begin();
  try {
    const Outcome outcome = machine.run(observer, request.max_cycles);
    outcome.require_success();
    result.statistics = outcome.statistics;
  } catch (const std::exception&) {
    try {
      host.save_unfinished_work();
    } catch (const std::runtime_error& second) {
      observer.note(fmt::format("the networks trained so far are not saved: {}", second.what()));
    }
    throw;
  }

  if (host.models().empty()) {
    throw InputError("{}: it trains no network; add TRAIN_ANN", result.program.string());
  }
  if (host.has_unsaved_work()) {
    observer.note("the program ends without SAVE_ALL, so its networks are saved now");
    host.save_all(host.prefix());
  }
  result.prefix = !request.prefix.empty() ? request.prefix : host.prefix();
  if (result.prefix.empty()) result.prefix = report::kDefaultPrefix;
  for (const auto& [id, model] : host.models()) {
    result.networks.push_back({id, model, host.samples_per_second(id)});
  }
  return result;
}

}  // namespace synapsex::jobs
