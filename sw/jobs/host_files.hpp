// The data set and the storage that the host commands ask for, as folders.
#pragma once

#include <map>
#include <optional>

#include "models/tlm/host_services.hpp"
#include "sw/data/folders.hpp"
#include "sw/jobs/host.hpp"
#include "sw/report/set_files.hpp"

namespace synapsex::jobs {

class FolderData final : public tlm::DataSet {
 public:
  /// Lists the files. Throws InputError unless there are two classes or more.
  FolderData(Settings settings, const std::filesystem::path& folder, Observer observer);

  const std::vector<std::string>& class_names() override { return training_.class_names; }
  bool is_colour() override;
  const tlm::TrainingImages& images(nn::Shape shape) override;

 private:
  [[nodiscard]] nn::ImageSet read(const data::ClassFolders& found, nn::Shape shape) const;

  Settings settings_;
  Observer observer_;
  data::ClassFolders training_;
  data::ClassFolders validation_;
  std::optional<bool> colour_;
  std::optional<tlm::TrainingImages> images_;
};

class FolderStorage final : public tlm::Storage {
 public:
  FolderStorage(std::filesystem::path model_folder, HostFiles files, Observer observer);

  tlm::ModelSet load(const std::string& prefix) override;
  const nn::Model& describe(const std::string& prefix, std::uint32_t id) override;
  void require_writable() override;
  void save(const std::string& prefix, const tlm::ModelSet& set) override;
  void save_interrupted(const tlm::ModelSet& set) override;
  void save_project(const std::string& file, const std::string& prefix) override;

 private:
  [[nodiscard]] std::string resolve(const std::string& prefix, const std::string& forced) const;
  [[nodiscard]] report::SetLocation source(const std::string& prefix) const;
  [[nodiscard]] report::SetLocation target(const std::string& prefix) const;

  std::filesystem::path folder_;
  HostFiles files_;
  Observer observer_;
  std::map<std::string, tlm::ModelSet> loaded_;
  std::map<std::string, tlm::ModelSet> headers_;
};

/// True if this prefix loads a detector, and not a set.
bool is_detector(const report::SetLocation& location);
/// A saved set, or a detector as network 0.
tlm::ModelSet load_networks(const report::SetLocation& location);

}  // namespace synapsex::jobs
