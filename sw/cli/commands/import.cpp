#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"
#include "sw/cli/command.hpp"
#include "sw/jobs/onnx.hpp"
#include "sw/jobs/project.hpp"

namespace synapsex::cli {
namespace {

/// Nothing for an empty text.
template <typename Number>
std::vector<Number> parse_list(std::string_view option, std::string text, char separator) {
  std::erase(text, ' ');
  std::vector<Number> numbers;
  for (const char *at = text.data(), *end = at + text.size(); at < end;) {
    const auto [next, error] = std::from_chars(at, end, numbers.emplace_back());
    if (error != std::errc{} || !std::isfinite(numbers.back()) ||
        (next != end && std::tolower(*next) != separator)) {
      throw InputError("{} takes numbers with '{}' between them, not '{}'", option, separator,
                       text);
    }
    at = next + 1;
  }
  return numbers;
}

std::string to_text(nn::Shape shape) {
  return fmt::format("{}x{}x{}", shape.height, shape.width, shape.channels);
}

class Import final : public Command {
 public:
  Description describe() override {
    return {
        "import",
        "Bring an ONNX model or a project into the model folder",
        "synapsex import mnist.onnx --calibrate digits --model mnist-model",
        kModel | kHardware | kSeed | kJobs,
        {{"FILE", &onnx_.file, "A network (.onnx) or a project's manifest (.json)"},
         {"--prefix", &onnx_.prefix, "Save under this prefix, not the project's or an unused one",
          "P"},
         {"--calibrate", &onnx_.calibration,
          "Typical inputs: pictures, .npy or .pb tensors, or a folder; may be repeated", "PATH"},
         {"--classes", &onnx_.classes, "Class names: one a line, or a folder of class folders",
          "PATH"},
         {"--input-range", &range_, "What black and white become (default: 0,1)", "LOW,HIGH"},
         {"--mean", &mean_, "Then subtracted: one number, or one for each channel", "M,M,M"},
         {"--std", &deviation_, "Then divided by", "S,S,S"},
         {"--bgr", &onnx_.options.bgr, "The model takes blue first"},
         {"--input-shape", &shape_, "The picture, for an input that is flat or of any size",
          "HxWxC"},
         {"--layout",
          &layout_,
          "The input's order (default: from the graph)",
          "",
          {"nchw", "nhwc"}},
         {"--output", &onnx_.options.output, "The graph's tensor to compute", "TENSOR"},
         {"--head",
          &head_,
          "What the result is (default: from the graph)",
          "",
          {"classes", "tensor"}}}};
  }

  int run(Terminal& terminal) override {
    if (jobs::is_onnx_file(onnx_.file)) {
      read_options();
      show(jobs::import_onnx(settings, onnx_, terminal.observer()), terminal);
      return kSuccess;
    }
    const onnx::ImportOptions& options = onnx_.options;
    if (!(range_ + mean_ + deviation_ + shape_ + layout_ + head_ + options.output).empty() ||
        options.bgr || !onnx_.calibration.empty() || !onnx_.classes.empty()) {
      throw InputError("{}: these options are for a file whose name ends in .onnx",
                       onnx_.file.string());
    }
    const jobs::ProjectSummary project = jobs::import_project(settings, {onnx_.file, onnx_.prefix});
    terminal.print("Imported {} network(s) as {}_*\n", project.networks,
                   printable((settings.model / project.prefix).lexically_normal().string()));
    terminal.result(
        {{"model", settings.model}, {"prefix", project.prefix}, {"networks", project.networks}});
    return kSuccess;
  }

 private:
  void read_options() {
    onnx::ImportOptions& options = onnx_.options;
    if (const auto ends = parse_list<float>("--input-range", range_, ','); !ends.empty()) {
      if (ends.size() != 2 || ends[0] >= ends[1]) {
        throw InputError("--input-range takes a low and a higher number, such as 0,255");
      }
      options.range = {ends[0], ends[1]};
    }
    options.mean = parse_list<float>("--mean", mean_, ',');
    options.deviation = parse_list<float>("--std", deviation_, ',');
    if (std::ranges::any_of(options.deviation, [](float each) { return each <= 0; })) {
      throw InputError("--std takes positive numbers");
    }
    if (const auto sides = parse_list<int>("--input-shape", shape_, 'x'); !sides.empty()) {
      if (sides.size() != 3) throw InputError("--input-shape takes three sides, such as 28x28x1");
      options.shape = nn::GraphBuilder({sides[0], sides[1], sides[2]}).shape(0);
    }
    if (!layout_.empty()) options.planar = layout_ == "nchw";
    if (!head_.empty()) options.classifier = head_ == "classes";
  }

  void show(const jobs::OnnxImport& result, Terminal& terminal) const {
    const onnx::Imported& imported = result.network;
    const nn::Graph& graph = imported.model.network.graph;
    const std::vector<std::string>& classes = imported.model.class_names;
    const onnx::InputForm& input = imported.input;
    const nn::Shape out = graph.layers.back().shape;
    std::string ranges;
    report::Json::Array range_list;
    for (const nn::Range range : input.ranges) {
      ranges +=
          fmt::format("{}{:.4g} to {:.4g}", ranges.empty() ? "" : ", ", range.low, range.high);
      range_list.emplace_back(std::vector{range.low, range.high});
    }
    if (imported.range_is_a_guess) {
      terminal.note(fmt::format(
          "the file does not say how pixels are scaled; if not from {}, give --input-range, or "
          "--mean and --std",
          ranges));
    }
    constexpr std::array kSources{"model", "calibration", "synthetic"};
    const char* source = kSources.at(static_cast<std::size_t>(result.ranges));

    terminal.print("Imported {} as {}\n", printable(onnx_.file.string()),
                   printable(result.weights.string()));
    terminal.print("  network  {} layers, {} parameters, {} MACs\n", graph.layers.size() - 1,
                   nn::parameter_count(graph), nn::mac_count(graph));
    terminal.print("  input    {} bytes for the model's {} {}; 0 to 255 stand for {}\n",
                   to_text(input.shape), onnx::to_text(input.type), onnx::to_text(input.dims),
                   ranges);
    terminal.print("  ranges   from {}\n",
                   result.ranges == jobs::RangeSource::kModel
                       ? "the model's own scales and zero points"
                       : fmt::format("{} {} inputs", result.calibration_inputs, source));
    report::Json json{
        {"model", settings.model},
        {"prefix", result.prefix},
        {"networks", 1},
        {"weights", result.weights},
        {"parameters", nn::parameter_count(graph)},
        {"macs", nn::mac_count(graph)},
        {"input", std::vector{input.shape.height, input.shape.width, input.shape.channels}},
        {"input_ranges", range_list},
        {"ranges", source},
        {"calibration_inputs", result.calibration_inputs},
        {"classes", classes},
        {"output", std::vector{out.height, out.width, out.channels}}};
    if (classes.empty()) {
      terminal.print("  result   {} int8 for the model's {}{}; q stands for (q {} {}) * {:.7g}\n",
                     to_text(out), onnx::to_text(imported.output_dims),
                     imported.output_planar ? ", with channels last" : "",
                     result.result.zero < 0 ? '+' : '-', std::abs(result.result.zero),
                     result.result.scale);
      json.add("output_scale", result.result.scale).add("output_zero", result.result.zero);
    } else {
      terminal.print("  result   {} classes, '{}' to '{}'\n", classes.size(),
                     printable(classes.front()), printable(classes.back()));
    }
    terminal.print("  assembly OP_NEUR LOAD_ALL \"{}\"\n", printable(result.prefix));
    terminal.result(json);
  }

  jobs::OnnxImportRequest onnx_;
  std::string range_;
  std::string mean_;
  std::string deviation_;
  std::string shape_;
  std::string layout_;
  std::string head_;
};

}  // namespace

std::unique_ptr<Command> import_command() { return std::make_unique<Import>(); }

}  // namespace synapsex::cli
