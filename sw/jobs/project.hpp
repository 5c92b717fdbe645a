// Moving a trained set between folders and machines.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

struct ProjectRequest {
  std::filesystem::path manifest;
  std::string prefix;  ///< empty: the last finished set to export; the manifest's own to import
};

struct ProjectSummary {
  std::string prefix;
  std::size_t networks = 0;
};

ProjectSummary export_project(const Settings& settings, const ProjectRequest& request);

/// The project's set becomes the model folder's last finished one.
ProjectSummary import_project(const Settings& settings, const ProjectRequest& request);

}  // namespace synapsex::jobs
