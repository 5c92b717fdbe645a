#include "sw/jobs/dataset.hpp"

#include <fmt/format.h>

namespace synapsex::jobs {

data::SampleSummary write_dataset(const Settings& settings, data::SampleRequest request,
                                  const Observer& observer) {
  request.seed = settings.seed;
  return data::write_samples(request, file_effort(settings, observer, "writing images"));
}

data::Effort file_effort(const Settings& settings, const Observer& observer, std::string stage) {
  return {.threads = settings.jobs,
          .progress =
              [show = observer.progress, stage = std::move(stage)](double fraction) {
                show({stage, fraction});
              },
          .interrupt = observer.interrupt};
}

void note_skipped(const std::filesystem::path& folder, const data::Listing& listing,
                  const Observer& observer) {
  if (listing.skipped == 0) return;
  observer.note(
      fmt::format("{}: skipped {} stray or hidden file(s)", folder.string(), listing.skipped));
}

data::ClassFolders survey_classes(const std::filesystem::path& folder, const Observer& observer) {
  data::ClassFolders found = data::list_classes(folder);
  note_skipped(folder, found, observer);
  if (!found.empty_folders.empty()) {
    observer.note(fmt::format("{}: skipped folder(s) with no images: {}", folder.string(),
                              fmt::join(found.empty_folders, ", ")));
  }
  return found;
}

}  // namespace synapsex::jobs
