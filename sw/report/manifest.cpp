#include "sw/report/manifest.hpp"

#include <strings.h>

#include <algorithm>

#include "models/base/error.hpp"
#include "models/base/files.hpp"

namespace synapsex::report {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "synapsex-project";

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

void require_json_name(const fs::path& manifest) {
  if (strcasecmp(manifest.extension().c_str(), ".json") != 0) {
    throw InputError(
        "{}: the name must end in .json for a project manifest, or .onnx for a network",
        manifest.string());
  }
}

void require_replaceable(const fs::path& manifest) {
  require_json_name(manifest);
  try {
    if (fs::exists(manifest)) read_stored_json(manifest, kFormat);
  } catch (const InputError&) {
    throw InputError("{}: it exists and is not a project manifest; choose another name",
                     manifest.string());
  }
}

Json describe_project(const ModelSet& set, const SetLocation& location, const fs::path& root) {
  const auto relative = [&](const std::string& name) {
    return (fs::relative(location.folder, root) / name).lexically_normal();
  };
  Json::Array networks;
  for (const auto& [id, model] : set) {
    Json::Array figures;
    for (const std::string& name :
         {location.training_figure_name(id), location.confusion_figure_name(id)}) {
      if (fs::exists(location.folder / name)) figures.emplace_back(relative(name));
    }
    networks.push_back(describe_network(id, *model)
                           .add("weights", relative(location.weights_name(id)))
                           .add("figures", figures));
  }
  const bool has_metrics = fs::exists(location.folder / location.metrics_name());
  return stored_json(kFormat)
      .add("prefix", location.stem)
      .add("set", set_identity(*set.begin()->second))
      .add("classes", set.begin()->second->class_names)
      .add("metrics", has_metrics ? Json(relative(location.metrics_name())) : Json())
      .add("networks", networks);
}

}  // namespace

bool holds(const SetLocation& location, const ModelSet& set) try {
  const std::string identity = set_identity(*set.begin()->second);
  return !identity.empty() && !SetReader(location).unfinished() &&
         set_identity(*load_set(location).begin()->second) == identity;
} catch (const InputError&) {
  return false;
}

void write_manifest(const fs::path& manifest, const SetLocation& location) {
  require_replaceable(manifest);
  const fs::path root = folder_of(manifest);
  const ModelSet set = load_set(location);
  fs::create_directories(root);
  const bool inside = *fs::relative(location.folder, root).begin() != "..";
  const SetLocation target = inside ? location : SetLocation{root, location.stem};
  if (inside) {
    if (SetReader(location).unfinished()) const SetWriter finishes_the_killed_save(location);
  } else if (!holds(target, set)) {
    if (!fs::exists(manifest) && !SetReader(target).weights().empty()) {
      throw InputError("{}: it holds another set named '{}'; export into another folder",
                       root.string(), target.stem);
    }
    save_set(target, set);
  }
  write_file(manifest,
             describe_project(load_set(target, Reading::kHeadersOnly), target, root).text());
}

Project read_manifest(const fs::path& manifest) {
  require_json_name(manifest);
  const Json json = read_stored_json(manifest, kFormat);
  const auto* prefix = json.find<std::string>("prefix");
  const auto* networks = json.find<Json::Array>("networks");
  if (prefix == nullptr || prefix->empty() || networks == nullptr || networks->empty()) {
    throw InputError(R"({}: a manifest needs a "prefix" and a list of "networks")",
                     manifest.string());
  }
  WeightFiles files;
  for (const Json& network : *networks) {
    const auto* id = network.find<std::uint64_t>("id");
    const auto* weights = network.find<std::string>("weights");
    if (id == nullptr || *id >= isa::kMaxNetworks || files.contains(*id) || weights == nullptr) {
      throw InputError(R"({}: each network needs its own "id" below {}, and a path as "weights")",
                       manifest.string(), isa::kMaxNetworks);
    }
    std::string name = *weights;
    std::ranges::replace(name, '\\', '/');
    files[*id] = path_inside(folder_of(manifest), name);
  }
  Project project{{folder_of(files.begin()->second), fs::path(*prefix).filename()}};
  project.set = load_files(files, project.location, Reading::kWhole);
  const auto* identity = json.find<std::string>("set");
  if (identity != nullptr && *identity != set_identity(*project.set.begin()->second)) {
    throw InputError("{}: its weights have been replaced since it was written; export again",
                     manifest.string());
  }
  return project;
}

}  // namespace synapsex::report
