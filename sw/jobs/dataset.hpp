#pragma once

#include <string>

#include "sw/data/folders.hpp"
#include "sw/data/samples.hpp"
#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

/// The seed comes from `settings`.
data::SampleSummary write_dataset(const Settings& settings, data::SampleRequest request,
                                  const Observer& observer);

/// File work that shows as `stage` in the observer's progress.
data::Effort file_effort(const Settings& settings, const Observer& observer, std::string stage);

void note_skipped(const std::filesystem::path& folder, const data::Listing& listing,
                  const Observer& observer);

/// Each folder among `names` stands for the images in it.
std::vector<std::filesystem::path> expand_folders(const std::vector<std::filesystem::path>& names,
                                                  const Observer& observer);

/// Makes the folder. Throws InputError, naming `option`, if files cannot be written in it.
void require_writable_folder(const std::filesystem::path& folder, std::string_view option);

/// Lists a folder of classes, and tells the user what was left out.
data::ClassFolders survey_classes(const std::filesystem::path& folder, const Observer& observer);

}  // namespace synapsex::jobs
