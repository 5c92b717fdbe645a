#include "sw/onnx/importer.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "models/isa/npu_registers.hpp"
#include "models/nn/calibration.hpp"
#include "sw/onnx/input_choice.hpp"
#include "sw/onnx/operators.hpp"

namespace synapsex::onnx {
namespace {

constexpr std::size_t kMaxNodes = 20'000;
/// Each read copies a tensor, so this bounds the time and the memory of an import.
constexpr std::uint64_t kMaxValuesRead = std::uint64_t{1} << 30;
constexpr std::size_t kMaxListedOperators = 20;

const Operator* find_operator(std::string_view name) {
  for (const auto table : {layer_operators(), elementwise_operators(), view_operators()}) {
    const auto found = std::ranges::find(table, name, &Operator::name);
    if (found != table.end()) return &*found;
  }
  return nullptr;
}

/// Exporters need not name their nodes, and a viewer then shows the output's name.
std::string label(const Node& node) {
  return node.name.empty() ? fmt::format("the node that gives '{:.200}'", node.outputs.front())
                           : fmt::format("node '{:.200}'", node.name);
}

std::string chosen_output(const Document& document, const ImportOptions& options) {
  if (!options.output.empty()) return options.output;
  if (document.outputs.empty()) throw InputError("its graph has no output");
  if (document.outputs.size() == 1) return document.outputs[0].name;
  throw InputError("it has {} outputs; choose one, such as '{}' or '{}', with --output",
                   document.outputs.size(), document.outputs[0].name, document.outputs[1].name);
}

/// The nodes that the output depends on, in the file's order, which ONNX requires to be runnable.
std::vector<const Node*> needed_nodes(const Document& document, const std::string& output) {
  std::set<std::string> needed{output};
  std::vector<const Node*> nodes;
  for (auto node = document.nodes.rbegin(); node != document.nodes.rend(); ++node) {
    const auto is_needed = [&](const std::string& name) {
      return !name.empty() && needed.contains(name);
    };
    if (std::ranges::none_of(node->outputs, is_needed)) continue;
    if (find_operator(node->operation) != nullptr &&
        std::any_of(node->outputs.begin() + 1, node->outputs.end(), is_needed)) {
      throw InputError("{} ({}): we support only its first output", label(*node), node->operation);
    }
    needed.insert(node->inputs.begin(), node->inputs.end());
    nodes.push_back(&*node);
  }
  if (nodes.empty()) throw InputError("no node gives the output '{}'", output);
  std::ranges::reverse(nodes);
  return nodes;
}

void require_supported(const std::vector<const Node*>& nodes) {
  std::set<std::string> unsupported;
  std::string list;
  for (const Node* node : nodes) {
    if (find_operator(node->operation) == nullptr && unsupported.insert(node->operation).second &&
        unsupported.size() <= kMaxListedOperators) {
      list +=
          fmt::format("{}{:.100} in {}", list.empty() ? "" : ", ", node->operation, label(*node));
    }
  }
  if (unsupported.empty()) return;
  throw InputError(
      "unsupported operator{}: {}; change the model, or stop before there with --output TENSOR "
      "(docs/onnx.md lists the operators)",
      unsupported.size() > 1 ? "s" : "", list);
}

/// The graph's tensors by name. Each is dropped after its last reader.
class Tensors {
 public:
  Tensors(const Document& document, const std::vector<const Node*>& nodes,
          const std::string& output, std::filesystem::path folder)
      : document_(document), folder_(std::move(folder)) {
    ++reads_left_[output];
    for (const Node* node : nodes) {
      for (const std::string& name : node->inputs) {
        ++reads_left_[name];
        if (node->operation == "Shape") ++shape_reads_[name];
      }
    }
  }

  void put(const std::string& name, Value value) {
    value.exclusive &= reads_left_[name] - shape_reads_[name] <= 1;
    values_.insert_or_assign(name, std::move(value));
  }

  Value take(const std::string& name) {
    Value value = find(name);
    if ((values_read_ += element_count(value.dims)) > kMaxValuesRead) {
      throw InputError("the nodes up to here read more than {} values in all, which is the limit",
                       kMaxValuesRead);
    }
    return value;
  }

 private:
  Value find(const std::string& name) {
    if (const auto found = values_.find(name); found != values_.end()) {
      if (--reads_left_[name] > 0) return found->second;
      return std::move(values_.extract(found).mapped());
    }
    const auto stored = document_.initializers.find(name);
    if (stored == document_.initializers.end()) {
      throw InputError("it reads '{}', which nothing before it gives", name);
    }
    try {
      return constant_value(stored->second, folder_);
    } catch (const InputError& error) {
      throw InputError("tensor '{}': {}", name, error.what());
    }
  }

  const Document& document_;
  std::filesystem::path folder_;
  std::map<std::string, Value> values_;
  std::map<std::string, int> reads_left_;
  std::map<std::string, int> shape_reads_;
  std::uint64_t values_read_ = 0;
};

Value input_value(Conversion& conversion) {
  const InputForm& form = conversion.input;
  Value value{.type = form.type, .dims = form.dims, .layer = 0, .order = form.order()};
  if (form.type != ElementType::kFloat) value.grid = Grid{};
  std::vector<float> gains;
  std::vector<float> offsets;
  for (const int byte : value.order) {
    const nn::Range range = form.range_at(byte);
    gains.push_back((range.high - range.low) / 255);
    offsets.push_back(range.low);
  }
  if (form.bgr) {
    value.layer = conversion.draft.builder().dense(0, 3);
    conversion.draft.adopt().weights = {0, 0, 1, 0, 1, 0, 1, 0, 0};
    InputForm swapped = form;
    swapped.bgr = false;
    value.order = swapped.order();
  }
  return conversion.draft.affine(std::move(value), gains, offsets);
}

void convert_node(const Node& node, Tensors& tensors, Conversion& conversion) {
  const std::string source = fmt::format("{} ({})", label(node), node.operation);
  conversion.draft.begin_node(source);
  try {
    Call call{node, {}, conversion};
    for (const std::string& name : node.inputs) {
      call.inputs.push_back(name.empty() ? std::nullopt : std::optional(tensors.take(name)));
    }
    tensors.put(node.outputs.front(), find_operator(node.operation)->convert(call));
  } catch (const LayoutError& error) {
    throw LayoutError("{}: {}", source, error.what());
  } catch (const InputError& error) {
    throw InputError("{}: {}", source, error.what());
  }
}

/// Empty unless the network is a classifier.
std::vector<std::string> class_names(const Document& document, const ImportOptions& options,
                                     const Value& output, const InputForm& input) {
  const std::size_t count = output.order.size();
  std::vector<std::string> names = options.class_names;
  if (const auto found = document.metadata.find(kClassesKey);
      names.empty() && found != document.metadata.end()) {
    std::istringstream lines(found->second);
    for (std::string line; std::getline(lines, line);) names.push_back(line);
    if (names.size() != count) names.clear();
  }
  const bool is_list = count > 1 && std::ranges::count(output.dims, std::ssize(output.order)) == 1;
  const bool likely =
      output.softmax || !names.empty() ||
      (is_list && count <= isa::kMaxClasses && std::ssize(output.order) != input.shape.size());
  if (!options.classifier.value_or(likely)) return {};
  if (count > isa::kMaxClasses) {
    throw InputError("it has {} classes, and the NPU's limit is {}; --head tensor gives its logits",
                     count, isa::kMaxClasses);
  }
  if (!names.empty() && names.size() != count) {
    throw InputError("it has {} classes, and --classes has {} names", count, names.size());
  }
  while (names.size() < count) names.push_back(std::to_string(names.size()));
  return names;
}

/// Makes the output the last layer, in a form that the NPU can end on.
Imported conclude(Conversion& conversion, Value output, std::vector<std::string> names) {
  Draft& draft = conversion.draft;
  const bool classifier = !names.empty();
  const nn::Shape shape = draft.builder().shape(output.layer);
  const bool in_order = std::ranges::is_sorted(output.order);
  if (!in_order && (classifier || output.order != planar_order(shape))) {
    throw LayoutError(
        "its output is transposed, which the NPU cannot do; choose an earlier tensor "
        "with --output{}",
        classifier ? ", or give --head tensor" : "");
  }
  // Logits leave the NPU unrounded, so a last layer that rounds or activates needs one more.
  const Draft::Layer& last = draft.layers()[output.layer];
  if (output.layer == 0 || output.layer != draft.builder().last() ||
      (classifier && (last.quantised || last.activation != nn::Activation::kNone))) {
    output = draft.copy(std::move(output));
  }
  Imported imported{.input = conversion.input,
                    .output_dims = output.dims,
                    .output_planar = !in_order,
                    .notes = conversion.notes};
  for (int layer = 0; layer <= output.layer; ++layer) {
    imported.nodes.push_back(draft.layers()[layer].node);
    if (!draft.settled_range(layer) && !(classifier && layer == output.layer)) {
      imported.unmeasured.push_back(layer);
    }
  }
  if (output.softmax && !classifier) {
    imported.notes.emplace_back("the result is the input of the model's last Softmax");
  }
  std::ranges::sort(imported.notes);
  imported.notes.erase(std::unique(imported.notes.begin(), imported.notes.end()),
                       imported.notes.end());
  nn::Model& model = imported.model;
  model.network = draft.finish();
  model.specification = {.input = imported.input.shape, .classes = shape.size()};
  model.specification.hyper.dropout = 0;
  model.class_names = std::move(names);
  imported.input.store_in(model);
  return imported;
}

}  // namespace

void Imported::calibrate(std::span<const std::uint8_t> inputs, int threads) {
  std::vector<nn::FrozenLayer>& layers = model.network.layers;
  std::vector<nn::Range> ranges(layers.size());
  std::ranges::transform(layers, ranges.begin(), &nn::FrozenLayer::output);
  nn::calibrate(model.network, inputs, threads);
  for (const int layer : std::exchange(unmeasured, {})) {
    ranges[layer] = layers[layer].output;
    if (!std::isfinite(ranges[layer].high - ranges[layer].low)) {
      throw InputError("{}: its values overflow float32", nodes[layer]);
    }
  }
  for (std::size_t layer = 0; layer < layers.size(); ++layer) layers[layer].output = ranges[layer];
}

Imported import_model(const Document& document, const ImportOptions& options) {
  if (document.opset == 0) throw InputError("it is truncated, or names no ONNX opset");
  if (document.nodes.size() > kMaxNodes) {
    throw InputError("it has {} nodes, and the limit is {}", document.nodes.size(), kMaxNodes);
  }
  const std::string output = chosen_output(document, options);
  const std::vector<const Node*> nodes = needed_nodes(document, output);
  require_supported(nodes);
  const InputChoice input = choose_input(document, options);

  // Whether channels come first or last shows only in how the graph uses them.
  std::string first_obstacle;
  for (const InputForm& form : input.forms) {
    try {
      Conversion conversion{Draft(form.shape), form,        input.range_is_open,
                            document.opset,    input.batch, options.folder};
      Tensors tensors(document, nodes, output, options.folder);
      tensors.put(input.name, input_value(conversion));
      for (const Node* node : nodes) convert_node(*node, tensors, conversion);
      const Value result = tensors.take(output);
      if (result.is_constant()) throw InputError("its output does not depend on its input");
      Imported imported =
          conclude(conversion, result, class_names(document, options, result, form));
      imported.range_is_a_guess = input.range_is_open && !options.seen;
      return imported;
    } catch (const LayoutError& error) {
      if (first_obstacle.empty()) first_obstacle = error.what();
    }
  }
  throw InputError("{}", first_obstacle);
}

}  // namespace synapsex::onnx
