// The files that we store: weights, manifests and evolution checkpoints. The first bytes tell
// which.
#include "models/nn/checkpoint.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "models/base/files.hpp"
#include "models/nn/calibration.hpp"
#include "sw/evolution/checkpoint.hpp"
#include "sw/onnx/exporter.hpp"
#include "sw/onnx/input_form.hpp"
#include "sw/report/figures.hpp"
#include "sw/report/manifest.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/fuzz/networks.hpp"

namespace synapsex::fuzz {
namespace {

constexpr const char* kSavedSet = "tests/sw/stored/version_1";
constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);

bool is_evolution(std::string_view input) { return input.starts_with("SynapseX evolution"); }
bool is_manifest(std::string_view input) { return input.starts_with("{\n"); }

/// As an import leaves it: the kinds of layer that training does not make, and no classes.
std::string imported_checkpoint() {
  nn::GraphBuilder net({3, 3, 2});
  const int wide = net.depthwise(0, nn::Sliding::square(2, 1, 1), {nn::Activation::kRelu});
  net.dense(net.max_pool(net.add(wide, net.add_constant(wide)), nn::Sliding::square(2, 2)), 2);
  nn::Model model{{.input = {3, 3, 2}, .classes = 8}, nn::untrained_network(net.graph(), 1)};
  model.network.layers.back().weight_scales = {0.01F, 0.02F};
  onnx::InputForm::of(model).store_in(model);
  return nn::encode_checkpoint(model);
}

void test_evolution(std::string_view input) {
  const auto parse = [](std::string_view bytes) {
    return evolution::parse_checkpoint(bytes, "search");
  };
  const evolution::Checkpoint first = parse(input);
  require_no_refusal("a search that loads can be saved and loaded again", [&] {
    const std::string saved = evolution::encode_checkpoint(first.state, first.notes);
    const evolution::Checkpoint second = parse(saved);
    return evolution::encode_checkpoint(second.state, second.notes) == saved;
  });
}

/// Changes a word, and then the checksum to match.
void mutate_evolution(std::string& input, Random& random) {
  const std::size_t body = input.size() - sizeof(std::uint32_t);
  const auto word = static_cast<std::uint32_t>(edge_number(random));
  std::memcpy(&input[random.below(random.chance(0.3F) ? std::min(body, 200UL) : body)], &word,
              random.chance(0.5F) ? 1 : sizeof word);
  const std::uint32_t sum = crc32_z(0, reinterpret_cast<const Bytef*>(input.data()), body);
  std::memcpy(&input[body], &sum, sizeof sum);
}

void test_manifest(std::string_view input) {
  [[maybe_unused]] static const bool kCopied = [] {
    for (const char* name : {"weights_0.safetensors", "weights_1.safetensors"}) {
      scratch_file(name, read_file(checkout() / kSavedSet / name));
    }
    return true;
  }();
  report::read_manifest(scratch_file("project.json", input));
}

/// What report::save_set does, without the disk.
void save(const nn::Model& model) {
  require_reloads(model);
  if (model.history.best_epoch == 0) return;
  report::training_figure(model.history, "");
  report::to_json(model.history);
  if (model.history.confusion.classes() == 0) return;
  report::confusion_figure(model.history.confusion, model.class_names, "");
}

void test_weights(std::string_view input) {
  const nn::Model model = nn::load_checkpoint(scratch_file("weights.safetensors", input));
  (void)report::describe_network(0, model).text();
  if (input.size() % 4 == 0) save(model);  // it takes longer than all the rest
  use_network(model);
  if (!is_small(model.network.graph)) return;
  onnx::export_model(model);
  const onnx::InputForm form = onnx::InputForm::of(model);
  (void)form.encode({form.type, form.dims, std::vector<float>(form.shape.size())});
}

void mutate_text(std::string& text, Random& random) {
  constexpr std::string_view kWords[] = {
      "input",      "dense",     "conv",    "depthwise", "max_pool", "average_pool", "add_constant",
      "layer_norm", "attention", "reshape", "none",      "relu",     "true",         "false"};
  if (random.chance(0.6F)) return change_number(text, random);
  if (random.chance(0.3F)) return change_bytes(text);
  if (random.chance(0.4F)) return change_piece(text, ",[]", random);
  const std::string_view word = random.pick(kWords);
  const std::size_t at = text.find(word, random.below(text.size()));
  if (at != std::string::npos) text.replace(at, word.size(), random.pick(kWords));
}

}  // namespace

std::vector<std::string> seeds() {
  std::vector<std::string> files = read_samples("tests", ".safetensors");
  files.push_back(imported_checkpoint());
  files.push_back(read_file(checkout() / kSavedSet / "project.json"));
  for (std::string& file : read_samples("tests", ".evolution")) files.push_back(std::move(file));
  return files;
}

void test(std::string_view input) {
  if (is_evolution(input)) return test_evolution(input);
  is_manifest(input) ? test_manifest(input) : test_weights(input);
}

void mutate(std::string& input, Random& random) {
  if (is_evolution(input)) return mutate_evolution(input, random);
  std::uint64_t length = 0;
  std::memcpy(&length, input.data(), std::min(kLengthBytes, input.size()));
  if (input.size() < kLengthBytes || length > input.size() - kLengthBytes) {
    return mutate_text(input, random);
  }
  if (const std::size_t weights = (input.size() - kLengthBytes - length) / sizeof(float);
      weights > 0 && random.chance(0.1F)) {
    const float value = random.pick(std::array{0.0F, 1e-45F, 1e-20F, 1e20F, 3e38F, -3e38F});
    std::memcpy(&input[input.size() - sizeof value * (1 + random.below(weights))], &value,
                sizeof value);
    return;
  }
  std::string header = input.substr(kLengthBytes, length);
  mutate_text(header, random);
  input.replace(kLengthBytes, std::exchange(length, header.size()), header);
  std::memcpy(input.data(), &length, kLengthBytes);
}

}  // namespace synapsex::fuzz
