#include "sw/jobs/project.hpp"

#include "sw/report/manifest.hpp"

namespace synapsex::jobs {

ProjectSummary export_project(const Settings& settings, const ProjectRequest& request) {
  const std::string prefix =
      request.prefix.empty() ? report::latest_prefix(settings.model) : request.prefix;
  const auto location = report::SetLocation::of(settings.model, prefix);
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
