#include "sw/jobs/dataset.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "models/base/error.hpp"

namespace synapsex::jobs {

namespace fs = std::filesystem;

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

std::vector<fs::path> expand_folders(const std::vector<fs::path>& names, const Observer& observer) {
  std::vector<fs::path> images;
  for (const fs::path& name : names) {
    if (std::error_code unreadable; !fs::is_directory(name, unreadable)) {
      images.push_back(name);
      continue;
    }
    const data::Listing listing = data::list_images(name);
    if (listing.files.empty()) throw InputError("{}: there are no images in it", name.string());
    note_skipped(name, listing, observer);
    images.insert(images.end(), listing.files.begin(), listing.files.end());
  }
  return images;
}

void require_writable_folder(const fs::path& folder, std::string_view option) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK) != 0) {
    throw InputError("{}: files cannot be saved there: {}; give {} another folder", folder.string(),
                     error ? error.message() : std::strerror(errno), option);
  }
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
