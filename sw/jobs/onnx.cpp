#include "sw/jobs/onnx.hpp"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/compile/lower.hpp"
#include "models/compile/quantizer.hpp"
#include "sw/data/images.hpp"
#include "sw/jobs/dataset.hpp"
#include "sw/jobs/host_files.hpp"
#include "sw/onnx/exporter.hpp"
#include "sw/report/saved_set.hpp"
#include "sw/vision/labels.hpp"
#include "sw/vision/network.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

/// More inputs than this hardly move a range.
constexpr std::size_t kMaxCalibrationInputs = 512;
constexpr std::uintmax_t kMaxClassFileBytes = 1 << 20;
constexpr std::size_t kMaxPrefixLength = 64;
constexpr const char* kSourceHashNote = "onnx_hash";

/// Puts the file's name before the message of an InputError.
auto about(const fs::path& file, const auto& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.string(), error.what());
  }
}

/// The user's sample inputs.
class Samples {
 public:
  explicit Samples(const std::vector<fs::path>& paths) {
    std::vector<fs::path> files;
    for (const fs::path& path : paths) {
      const std::vector<fs::path> found = fs::is_directory(path) ? list(path) : std::vector{path};
      files.insert(files.end(), found.begin(), found.end());
    }
    for (const std::size_t index : data::spread(files.size(), kMaxCalibrationInputs)) {
      if (onnx::is_tensor_file(files[index])) {
        tensors_.emplace_back(files[index], onnx::read_tensor(files[index]));
      } else {
        pictures_.push_back(files[index]);
      }
    }
  }

  [[nodiscard]] std::optional<nn::Range> tensor_range() const {
    if (tensors_.empty()) return {};
    nn::Range range;
    for (const auto& [file, tensor] : tensors_) {
      for (const float value : tensor.values) {
        range = {std::min(range.low, value), std::max(range.high, value)};
      }
    }
    return range;
  }

  /// The inputs, end to end.
  [[nodiscard]] std::vector<std::uint8_t> bytes(const onnx::InputForm& form,
                                                const data::Effort& effort) const {
    std::vector<std::uint8_t> all;
    if (!pictures_.empty()) {
      require_picture_input(form.shape, pictures_[0]);
      data::LoadedImages loaded = data::read_images(pictures_, form.shape, effort);
      if (!loaded.failures.empty()) throw InputError("{}", loaded.failures.begin()->second);
      all = std::move(loaded.pixels);
    }
    for (const auto& named : tensors_) {
      const auto encoded = about(named.first, [&] { return form.encode(named.second); });
      all.insert(all.end(), encoded.begin(), encoded.end());
    }
    const std::size_t size = form.shape.size();
    std::vector<std::uint8_t> chosen;
    for (const std::size_t index : data::spread(all.size() / size, kMaxCalibrationInputs)) {
      chosen.insert(chosen.end(), &all[index * size], &all[index * size] + size);
    }
    return chosen;
  }

 private:
  static std::vector<fs::path> list(const fs::path& folder) {
    std::vector<fs::path> files = data::list_images(folder).files;
    if (!files.empty()) return files;
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
      // ONNX's test data keeps output_N.pb beside each input_N.pb.
      const std::string name = file.filename();
      if (onnx::is_tensor_file(file) && !name.starts_with("output_") && !name.starts_with('.')) {
        files.push_back(file);
      }
    }
    if (files.empty()) {
      throw InputError("{}: it has no pictures, and no .npy or .pb tensors", folder.string());
    }
    std::ranges::sort(files);
    return files;
  }

  std::vector<fs::path> pictures_;
  std::vector<std::pair<fs::path, onnx::Tensor>> tensors_;
};

std::vector<std::string> read_class_names(const fs::path& path) {
  if (fs::is_directory(path)) {
    const data::Splits splits = data::find_splits(path);
    return data::list_classes(splits.training.empty() ? splits.test : splits.training).class_names;
  }
  const std::string text = read_file(path, kMaxClassFileBytes);
  if (report::valid_utf8(text) != text) {
    throw InputError("{}: it is not UTF-8 text; save it as that", path.string());
  }
  std::vector<std::string> names = vision::parse_list(text, path.string());
  if (names.empty()) throw InputError("{}: it names no class; write one a line", path.string());
  return names;
}

bool holds_other_model(const report::SetLocation& location, const std::string& hash) {
  if (report::SetReader(location).weights().empty()) return false;
  try {
    const auto notes =
        report::load_set(location, report::Reading::kHeadersOnly).begin()->second->notes;
    return !notes.contains(kSourceHashNote) || notes.at(kSourceHashNote) != hash;
  } catch (const InputError&) {
    return true;  // a damaged set may still be worth repairing
  }
}

/// The default prefix unless it or its backup holds another model; else one from the file's name.
std::string unused_prefix(const fs::path& folder, const fs::path& file, const std::string& hash) {
  const auto is_free = [&](const std::string& prefix) {
    const auto location = report::SetLocation::of(folder, prefix);
    return !holds_other_model(location, hash) &&
           !holds_other_model({location.backup_folder(), location.stem}, hash);
  };
  std::string stem = file.stem().string().substr(0, kMaxPrefixLength);
  std::ranges::replace_if(
      stem, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  std::string prefix(report::kDefaultPrefix);
  for (int copy = 1; !is_free(prefix); ++copy) {
    prefix = copy == 1 ? stem : fmt::format("{}-{}", stem, copy);
  }
  return prefix;
}

void require_runnable(const onnx::Imported& imported, const Settings& settings) {
  const isa::Configuration& configuration = isa::configuration(settings.configuration);
  const nn::Model& model = imported.model;
  try {
    compile::check_fits(model.network.graph, configuration, compile::head_of(model));
  } catch (const InputError& error) {
    // The compiler speaks of layers, and the user knows nodes.
    constexpr std::string_view kWord = "layer ";
    const char* word = std::strstr(error.what(), kWord.data());
    const std::size_t layer = word != nullptr ? std::strtoul(word + kWord.size(), nullptr, 10) : 0;
    if (layer == 0 || layer >= imported.nodes.size()) throw;
    throw InputError("{}: {}", imported.nodes[layer], error.what());
  }
}

void calibrate(OnnxImport& result, const Samples& samples, const Settings& settings,
               const Observer& observer) {
  onnx::Imported& network = result.network;
  const nn::Shape shape = network.input.shape;
  std::vector<std::uint8_t> inputs =
      samples.bytes(network.input, file_effort(settings, observer, "reading images"));
  if (network.unmeasured.empty()) {
    if (!inputs.empty()) observer.note("the model has its own ranges, so --calibrate is not used");
    return;
  }
  result.ranges = inputs.empty() ? RangeSource::kSynthetic : RangeSource::kCalibration;
  if (inputs.empty()) {
    inputs = onnx::synthetic_inputs(shape, settings.seed);
    observer.note(
        "the int8 ranges come from synthetic inputs, which can cost accuracy; give --calibrate "
        "some real ones");
  }
  result.calibration_inputs = inputs.size() / shape.size();
  network.calibrate(inputs, settings.jobs);
}

void require_replaceable(const fs::path& file) {
  if (!fs::exists(file)) return;
  const std::optional<onnx::Document> old =
      onnx::codec().parse_model(read_file(file, onnx::kMaxFileBytes));
  if (old && old->producer == onnx::kProducer) return;
  throw InputError("{}: it exists, and SynapseX did not write it; use another name, or --force",
                   file.string());
}

}  // namespace

bool is_onnx_file(const fs::path& file) {
  return strcasecmp(file.extension().c_str(), ".onnx") == 0;
}

OnnxImport import_onnx(const Settings& settings, const OnnxImportRequest& request,
                       const Observer& observer) {
  const onnx::Codec& codec = onnx::codec();
  const fs::path& file = request.file;
  std::string hash;
  const std::optional<onnx::Document> document = [&] {
    const std::string bytes = read_file(file, onnx::kMaxFileBytes);
    if (bytes.starts_with("version https://git-lfs")) {
      throw InputError("{}: it is a Git LFS pointer; get the model with git lfs pull",
                       file.string());
    }
    hash = fmt::format("{:016x}", std::hash<std::string>{}(bytes));
    return codec.parse_model(bytes);
  }();
  if (!document) {
    throw InputError("{}: it is truncated, or is not an ONNX model; copy or export it again",
                     file.string());
  }
  const Samples samples(request.calibration);
  onnx::ImportOptions options = request.options;
  options.folder = file.parent_path();
  options.seen = samples.tensor_range();
  if (!request.classes.empty()) options.class_names = read_class_names(request.classes);

  OnnxImport result{about(file, [&] { return onnx::import_model(*document, options); })};
  about(file, [&] { require_runnable(result.network, settings); });
  for (const std::string& note : result.network.notes) observer.note(note);
  calibrate(result, samples, settings, observer);
  if (observer.cancelled()) throw std::runtime_error("interrupted");

  nn::Model& model = result.network.model;
  result.result = compile::Quantizer(model.network, compile::head_of(model))
                      .output(std::ssize(model.network.layers) - 1);
  model.preprocessing = data::kPreprocessing;
  model.notes[nn::kImportedNote] = file.filename();
  model.notes[kSourceHashNote] = hash;
  result.prefix =
      request.prefix.empty() ? unused_prefix(settings.model, file, hash) : request.prefix;
  const auto location = report::SetLocation::of(settings.model, result.prefix);
  report::save_set(location, {{0, std::make_shared<const nn::Model>(model)}});
  if (!model.class_names.empty()) report::mark_latest(settings.model, result.prefix);
  result.weights = (location.folder / location.weights_name(0)).lexically_normal();
  return result;
}

OnnxExport export_onnx(const Settings& settings, const OnnxExportRequest& request) {
  const onnx::Codec& codec = onnx::codec();
  if (!request.force) require_replaceable(request.file);
  OnnxExport result{request.prefix.empty() ? report::latest_prefix(settings.model)
                                           : request.prefix};
  const report::ModelSet set =
      load_networks(report::SetLocation::of(settings.model, result.prefix));
  const auto f1 = [](const auto& entry) {
    const nn::History& history = entry.second->history;
    return history.best_epoch > 0 ? history.best().scores.f1 : 0;
  };
  result.id = request.id.value_or(std::ranges::max_element(set, {}, f1)->first);
  std::string ids;
  for (const auto& [id, model] : set) {
    result.ids.push_back(id);
    ids += fmt::format(" {}", id);
  }
  if (!set.contains(result.id)) {
    throw InputError("the set '{}' has no network {}; give --network one of:{}", result.prefix,
                     result.id, ids);
  }
  onnx::Document document = onnx::export_model(*set.at(result.id));
  for (const std::string& name : vision::class_names_of(*set.at(result.id))) {
    document.metadata["detector_classes"] += name + "\n";
  }
  if (request.file.has_parent_path()) {
    std::error_code left_to_the_write;
    fs::create_directories(request.file.parent_path(), left_to_the_write);
  }
  write_file(request.file, codec.encode(document));
  result.input = document.inputs[0];
  result.output = document.outputs[0];
  return result;
}

void require_picture_input(nn::Shape input, const fs::path& picture) {
  if (input.channels == 1 || input.channels == 3) return;
  throw InputError(
      "{}: the network's input, {}x{}x{}, is not a grey or colour picture; give it .npy or .pb "
      "tensors, or import it with --input-shape HxWxC",
      picture.string(), input.height, input.width, input.channels);
}

std::vector<std::uint8_t> tensor_input(const onnx::Tensor& tensor, const fs::path& file,
                                       const nn::Model& model) {
  const onnx::InputForm form = onnx::InputForm::of(model);
  std::vector<std::uint8_t> bytes = about(file, [&] { return form.encode(tensor); });
  if (std::ssize(bytes) == form.shape.size()) return bytes;
  throw InputError("{}: it holds {} inputs; save each in a file of its own", file.string(),
                   bytes.size() / form.shape.size());
}

}  // namespace synapsex::jobs
