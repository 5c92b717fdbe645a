#include "sw/jobs/project.hpp"

#include "models/base/error.hpp"
#include "sw/jobs/host_files.hpp"
#include "sw/report/manifest.hpp"
#include "sw/vision/network.hpp"

namespace synapsex::jobs {

ProjectSummary export_project(const Settings& settings, const ProjectRequest& request) {
  const std::string prefix =
      request.prefix.empty() ? report::latest_prefix(settings.model) : request.prefix;
  const auto location = report::SetLocation::of(settings.model, prefix);
  if (is_detector(location)) {
    throw InputError("a detector has no manifest; copy its one file, {}, or export it as .onnx",
                     vision::detector_file(location.folder, location.stem).string());
  }
  report::write_manifest(request.manifest, location);
  return {prefix, report::SetReader(location).weights().size()};
}

ProjectSummary import_project(const Settings& settings, const ProjectRequest& request) {
  const report::Project project = report::read_manifest(request.manifest);
  const std::string prefix = request.prefix.empty() ? project.location.stem : request.prefix;
  const auto location = report::SetLocation::of(settings.model, prefix);
  // Saving a set over itself would push the real backup out.
  if (!report::holds(location, project.set)) report::save_set(location, project.set);
  report::mark_latest(settings.model, prefix);
  return {prefix, project.set.size()};
}

}  // namespace synapsex::jobs
