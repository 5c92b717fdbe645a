// The neural IP's host commands, connected to the user's files.
#pragma once

#include <filesystem>

#include "models/base/memory.hpp"
#include "models/npu/device.hpp"
#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

struct HostFiles {
  std::filesystem::path image;  ///< what INFER_ANN classifies; may be empty
  std::filesystem::path data;   ///< what TRAIN_ANN learns from; may be empty
};

/// For one run of a program, after the engine's reset:
///   engine.set_host(make_host(settings, files, observer, engine.memory()));
/// Throws InputError if the image or the data cannot be read. The handler throws InputError too,
/// and std::runtime_error once it has saved the work that Ctrl-C interrupted.
npu::HostHandler make_host(const Settings& settings, const HostFiles& files,
                           const Observer& observer, Memory& memory);

}  // namespace synapsex::jobs
