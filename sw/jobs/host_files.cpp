#include "sw/jobs/host_files.hpp"

#include "models/base/error.hpp"
#include "sw/data/images.hpp"
#include "sw/jobs/dataset.hpp"
#include "sw/report/manifest.hpp"
#include "sw/vision/layout.hpp"
#include "sw/vision/network.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

bool has_boxes(const fs::path& folder) try {
  const vision::Layout layout = vision::find_layout(folder);
  return layout.whole || layout.training;
} catch (const InputError&) {
  return false;
}

}  // namespace

FolderData::FolderData(Settings settings, const fs::path& folder, Observer observer) try
    : settings_(std::move(settings)), observer_(std::move(observer)) {
  const data::Splits splits = data::find_splits(folder);
  if (splits.training.empty()) {
    throw InputError("{}: it has splits, but no train/ among them", folder.string());
  }
  training_ = survey_classes(splits.training, observer_);
  if (class_names().size() < 2) {
    throw InputError("{}: it has one class, '{}'; training needs two class folders or more",
                     splits.training.string(), class_names()[0]);
  }
  for (const std::string& name : class_names()) {
    if (report::valid_utf8(name) != name) {
      throw InputError("{}: its name is not UTF-8; rename it", (splits.training / name).string());
    }
  }
  if (!splits.validation.empty()) {
    validation_ = survey_classes(splits.validation, observer_);
    data::match_classes(validation_, class_names());
  }
} catch (const InputError& error) {
  if (!has_boxes(folder)) throw;
  throw InputError("{}. For YOLO or COCO data such as this, use train-detector", error.what());
}

bool FolderData::is_colour() {
  if (!colour_) {
    // A key of its own, so that the sample does not displace the whole set.
    colour_ =
        data::are_colour(training_.files, {settings_.jobs}, training_.folder / ".colour-sample");
  }
  return *colour_;
}

const tlm::TrainingImages& FolderData::images(nn::Shape shape) {
  if (!images_ || images_->training.shape != shape) {
    images_.reset();  // never two copies in memory
    images_ = {read(training_, shape), read(validation_, shape), std::string(data::kPreprocessing)};
  }
  return *images_;
}

nn::ImageSet FolderData::read(const data::ClassFolders& found, nn::Shape shape) const {
  data::LoadedImages loaded = data::read_images(
      found.files, shape, file_effort(settings_, observer_, "reading images"), found.folder);
  std::vector<std::string> failures;
  failures.reserve(loaded.failures.size());
  for (const auto& [index, failure] : loaded.failures) failures.push_back(failure);
  data::require_readable(failures);
  return {shape, std::move(loaded.pixels), found.labels, found.class_names};
}

bool is_detector(const report::SetLocation& location) {
  std::error_code absent;
  return location.stem.starts_with(vision::kDetectorPrefix) &&
         fs::exists(vision::detector_file(location.folder, location.stem), absent);
}

tlm::ModelSet load_networks(const report::SetLocation& location) {
  if (!is_detector(location)) return report::load_set(location);
  const fs::path detector = vision::detector_file(location.folder, location.stem);
  return {{0, std::make_shared<const nn::Model>(vision::load_detector(detector))}};
}

FolderStorage::FolderStorage(fs::path model_folder, HostFiles files, Observer observer)
    : folder_(std::move(model_folder)), files_(std::move(files)), observer_(std::move(observer)) {}

tlm::ModelSet FolderStorage::load(const std::string& prefix) {
  tlm::ModelSet& set = loaded_[prefix];
  if (set.empty()) set = load_networks(source(prefix));
  return set;
}

const nn::Model& FolderStorage::describe(const std::string& prefix, std::uint32_t id) {
  tlm::ModelSet& set = headers_[prefix];
  if (set.empty()) set = report::load_set(source(prefix), report::Reading::kHeadersOnly);
  if (!set.contains(id)) report::throw_missing(source(prefix), id);
  return *set[id];
}

void FolderStorage::require_writable() { require_writable_folder(folder_, "--model"); }

void FolderStorage::save(const std::string& prefix, const tlm::ModelSet& set) {
  loaded_.clear();
  headers_.clear();
  report::save_set(target(prefix), set);
  report::mark_latest(folder_, resolve(prefix, files_.save_prefix));
}

void FolderStorage::save_interrupted(const tlm::ModelSet& set) {
  const report::SetLocation location{folder_, std::string(report::kInterruptedPrefix)};
  report::save_set(location, set);
  observer_.note(fmt::format("the best weights so far are in {}_*; use them with --prefix {}",
                             (folder_ / location.stem).lexically_normal().string(), location.stem));
}

void FolderStorage::save_project(const std::string& file, const std::string& prefix) {
  report::write_manifest(report::path_inside(folder_, file), target(prefix));
}

std::string FolderStorage::resolve(const std::string& prefix, const std::string& forced) const {
  if (!forced.empty()) return forced;
  return prefix.empty() ? files_.default_prefix : prefix;
}

report::SetLocation FolderStorage::source(const std::string& prefix) const {
  return report::SetLocation::of(folder_, resolve(prefix, files_.load_prefix));
}

report::SetLocation FolderStorage::target(const std::string& prefix) const {
  return report::SetLocation::of(folder_, resolve(prefix, files_.save_prefix));
}

}  // namespace synapsex::jobs
