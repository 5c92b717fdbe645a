// The neural IP's host commands, connected to the user's files.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "models/base/memory.hpp"
#include "models/image/image.hpp"
#include "models/npu/device.hpp"
#include "models/tlm/host_commands.hpp"
#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

struct HostFiles {
  std::filesystem::path image;  ///< what INFER_ANN classifies; may be empty
  std::filesystem::path data;   ///< what TRAIN_ANN learns from; may be empty
  std::string default_prefix = "weights";
  std::string load_prefix;  ///< if given, every set is loaded from it, whatever the program says
  std::string save_prefix;  ///< the same for saving
};

/// The host for any number of runs on one engine. Weights are read and quantised once.
class HostSession {
 public:
  /// Throws InputError if the data folder is unusable.
  HostSession(const Settings& settings, const HostFiles& files, const Observer& observer,
              Memory& memory, const tlm::TrainingOverrides& overrides = {});
  ~HostSession();

  tlm::Host& host();
  /// Valid while this object lives.
  npu::HostHandler handler();
  /// Null without a data folder.
  tlm::DataSet* data();

  /// Lets the TRAIN_ANN commands of this program go on from where a stopped run of it was.
  void resume_training(const Image& program);

  /// Makes this the image for the runs that follow. Throws InputError if it cannot be read.
  void set_image(const std::filesystem::path& image);
  /// In its place, bytes that the network takes as they are.
  void set_input(std::vector<std::uint8_t> bytes);
  /// That image, as `model` takes it.
  std::vector<std::uint8_t> input_for(const nn::Model& model);
  /// Why a network could not take the tensor given as that image, or nothing.
  [[nodiscard]] const std::string& unsuitable_tensor() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// For one run of a program, after the engine's reset:
///   engine.set_host(make_host(settings, files, observer, engine.memory()));
/// Throws InputError if the image or the data cannot be read. The handler throws InputError too,
/// and std::runtime_error once it has saved the work that Ctrl-C interrupted. Training
/// resumes only if the program is given.
npu::HostHandler make_host(const Settings& settings, const HostFiles& files,
                           const Observer& observer, Memory& memory,
                           const Image* program = nullptr);

}  // namespace synapsex::jobs
