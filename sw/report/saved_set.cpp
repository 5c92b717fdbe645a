#include "sw/report/saved_set.hpp"

#include <set>
#include <sstream>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/checkpoint.hpp"
#include "sw/report/figures.hpp"

namespace synapsex::report {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kFormatVersion = 1;
constexpr std::string_view kLatestFile = "latest_set.json";
constexpr std::string_view kLatestFormat = "synapsex-latest";

// Notes in each checkpoint, by which a set is known to be whole without its other files.
constexpr const char* kIdentityNote = "set";
constexpr const char* kMembersNote = "members";

std::string note(const nn::Model& model, const char* key) {
  const auto found = model.notes.find(key);
  return found != model.notes.end() ? found->second : "";
}

std::string fingerprint(const ModelSet& set) {
  std::size_t hash = 0;
  for (const auto& [id, model] : set) {
    for (const nn::FrozenLayer& layer : model->network.layers) {
      const std::string_view bytes(reinterpret_cast<const char*>(layer.weights.data()),
                                   layer.weights.size() * sizeof(float));
      hash = 31 * hash + id + std::hash<std::string_view>{}(bytes);
    }
  }
  return fmt::format("{:016x}", hash);
}

std::string_view keyword_name(isa::LayerKeyword keyword) {
  switch (keyword) {
#define SYNAPSEX_CASE(name, value, text) \
  case isa::LayerKeyword::k##name:       \
    return text;
    SYNAPSEX_LAYER_KEYWORDS(SYNAPSEX_CASE)
#undef SYNAPSEX_CASE
  }
  return "";
}

bool has_weights(const fs::path& model_folder, const std::string& prefix) {
  return !SetReader(SetLocation::of(model_folder, prefix)).weights().empty();
}

}  // namespace

void save_set(const SetLocation& location, const ModelSet& set) {
  const std::string identity = fingerprint(set);
  std::string members;
  for (const auto& [id, model] : set)
    members += fmt::format("{}{}", members.empty() ? "" : " ", id);

  SetWriter writer(location);
  Json::Array networks;
  Json::Array histories;
  for (const auto& [id, model] : set) {
    nn::Model stamped = *model;
    stamped.notes[kIdentityNote] = identity;
    stamped.notes[kMembersNote] = members;
    writer.add(location.weights_name(id), nn::encode_checkpoint(stamped));
    networks.push_back(describe_network(id, *model).add("weights", location.weights_name(id)));

    const nn::History& history = model->history;
    if (history.best_epoch == 0) continue;
    histories.push_back(to_json(history).add("id", id));
    writer.add(location.training_figure_name(id),
               training_figure(history, fmt::format("Network {}", id)));
    if (history.confusion.classes() == 0) continue;
    writer.add(location.confusion_figure_name(id),
               confusion_figure(history.confusion, model->class_names,
                                fmt::format("Network {}, {} validation images", id,
                                            history.best().scores.count)));
  }
  const Json classes = set.begin()->second->class_names;
  writer.add(
      location.metrics_name(),
      stored_json("synapsex-metrics").add("classes", classes).add("networks", histories).text());
  writer.add(location.meta_name(), stored_json("synapsex-set")
                                       .add("set", identity)
                                       .add("classes", classes)
                                       .add("networks", networks)
                                       .text());
  writer.commit();
}

ModelSet load_set(const SetLocation& location, Reading reading) {
  return load_files(SetReader(location).weights(), location, reading);
}

ModelSet load_files(const WeightFiles& files, const SetLocation& location, Reading reading) {
  if (files.empty()) throw_missing(location, 0);
  ModelSet set;
  for (const auto& [id, file] : files) {
    set[id] = std::make_shared<const nn::Model>(
        reading == Reading::kWhole ? nn::load_checkpoint(file) : nn::load_checkpoint_header(file));
    const nn::Model& first = *set.begin()->second;
    if (set_identity(*set[id]) != set_identity(first) ||
        set[id]->class_names != first.class_names) {
      throw InputError("{} and {} were not saved together; restore one whole set, or train again",
                       files.begin()->second.string(), file.string());
    }
  }
  std::istringstream members(note(*set.begin()->second, kMembersNote));
  for (std::uint32_t id = 0; members >> id;) {
    if (!set.contains(id)) throw_missing(location, id);
  }
  return set;
}

void throw_missing(const SetLocation& location, std::uint32_t id) {
  const std::string missing = (location.folder / location.weights_name(id)).lexically_normal();
  if (fs::is_regular_file(location.folder)) {
    throw InputError("{}: it is a file; give --model the folder that holds the weight files",
                     location.folder.string());
  }
  const fs::path pytorch = fs::path(missing).replace_extension(".pt");
  if (fs::exists(pytorch)) {
    throw InputError(
        "{}: no such file. {} is a PyTorch file, which SynapseX cannot load; retrain "
        "with: synapsex train DIR --model {}",
        missing, pytorch.string(), location.folder.string());
  }
  if (fs::exists(location.backup_folder())) {
    throw InputError(
        "{}: no such weight file; restore it, train again, or use the set before with "
        "--model {}",
        missing, location.backup_folder().lexically_normal().string());
  }
  throw InputError(
      "{}: no such weight file; run 'synapsex train DIR', or give --model the folder "
      "that has it",
      missing);
}

std::string set_identity(const nn::Model& member) { return note(member, kIdentityNote); }

std::string latest_prefix(const fs::path& model_folder) {
  if (const fs::path file = model_folder / kLatestFile; fs::exists(file)) {
    const Json latest = read_stored_json(file, kLatestFormat);
    const auto* prefix = latest.find<std::string>("prefix");
    if (prefix == nullptr) throw InputError("{}: it names no prefix; delete it", file.string());
    if (has_weights(model_folder, *prefix)) return *prefix;
  }
  // Weight files that were copied here on their own.
  std::set<std::string> prefixes;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(model_folder, no_folder)) {
    const std::string stem = entry.path().stem();
    if (entry.path().extension() != ".safetensors" && entry.path().extension() != ".pt") continue;
    if (!stem.starts_with('.')) prefixes.insert(stem.substr(0, stem.rfind('_')));
  }
  prefixes.erase(std::string(kInterruptedPrefix));
  return prefixes.size() == 1 ? *prefixes.begin() : std::string(kDefaultPrefix);
}

void mark_latest(const fs::path& model_folder, const std::string& prefix) {
  write_file(model_folder / kLatestFile, stored_json(kLatestFormat).add("prefix", prefix).text());
}

Json describe_network(std::uint32_t id, const nn::Model& model) {
  const nn::Specification& specification = model.specification;
  const nn::Shape input = specification.input;
  std::vector<std::string> layers;
  layers.reserve(specification.layers.size());
  for (const nn::LayerSpecification& layer : specification.layers) {
    layers.push_back(fmt::format("{} {}", layer.size, keyword_name(layer.keyword)));
  }
  return {{"id", id},
          {"input", std::vector{input.height, input.width, input.channels}},
          {"preprocessing", model.preprocessing},
          {"layers", layers},
          {"heads", specification.heads},
          {"parameters", nn::parameter_count(model.network.graph)},
          {"dropout", specification.hyper.dropout},
          {"learning_rate", specification.hyper.learning_rate},
          {"batch", specification.hyper.batch},
          {"epochs", model.history.epochs.size()},
          {"best_epoch", model.history.best_epoch},
          {"validation", model.history.best_epoch > 0 ? to_json(model.history.best()) : Json()}};
}

Json stored_json(std::string_view format) {
  return {{"format", format}, {"version", kFormatVersion}};
}

Json read_stored_json(const fs::path& file, std::string_view format) {
  Json json = Json::read(file);
  const auto* found = json.find<std::string>("format");
  const auto* version = json.find<std::uint64_t>("version");
  if (found == nullptr || *found != format || version == nullptr) {
    throw InputError(R"({}: expected "format": "{}" and a whole number as "version")",
                     file.string(), format);
  }
  if (*version > kFormatVersion) {
    throw InputError("{}: it has version {}, from a newer SynapseX; upgrade to read it",
                     file.string(), *version);
  }
  return json;
}

}  // namespace synapsex::report
