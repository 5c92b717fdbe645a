#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "models/nn/model.hpp"
#include "models/tlm/host_services.hpp"
#include "sw/jobs/job.hpp"
#include "sw/jobs/machine.hpp"

namespace synapsex::jobs {

struct TrainRequest {
  std::filesystem::path data;
  std::filesystem::path program;  ///< empty: the shipped one that suits the images
  std::string prefix;             ///< empty: as the program says
  int epochs = 0;                 ///< 0: as the program says
  bool tune = false;
  int generations = 0;  ///< of that search; 0: the default
  int population = 0;
  std::uint64_t max_cycles = kDefaultMaxCycles;
  /// Hears each point of the learning curves as it is measured.
  std::function<void(const tlm::Reading&)> watch = [](const tlm::Reading&) {};
};

struct TrainedNetwork {
  std::uint32_t id = 0;
  std::shared_ptr<const nn::Model> model;
  double samples_per_second = 0;
};

struct TrainResult {
  std::filesystem::path program;
  std::string prefix;  ///< of the saved set
  std::vector<TrainedNetwork> networks;
  sim::Statistics statistics;
  std::string console;  ///< what the program printed
};

/// Runs the training program on the SoC. If that leaves networks unsaved, they are saved.
TrainResult train(const Settings& settings, const TrainRequest& request, const Observer& observer);

}  // namespace synapsex::jobs
