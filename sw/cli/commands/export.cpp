#include "models/base/error.hpp"
#include "models/isa/npu_registers.hpp"
#include "sw/cli/command.hpp"
#include "sw/jobs/onnx.hpp"
#include "sw/jobs/project.hpp"

namespace synapsex::cli {
namespace {

std::string to_text(const onnx::Port& port) {
  std::string text = fmt::format("'{}' [batch", port.name);
  for (std::size_t axis = 1; axis < port.dims.size(); ++axis) {
    text += fmt::format(", {}", port.dims[axis]);
  }
  return text + "]";
}

class Export final : public Command {
 public:
  Description describe() override {
    std::vector<std::string> ids{"best"};
    for (std::uint32_t id = 0; id < isa::kMaxNetworks; ++id) ids.push_back(std::to_string(id));
    return {"export",
            "Write one network as ONNX, or a project manifest with its weights and figures",
            "synapsex export shared/project.json --model fashion-model",
            kModel,
            {{"OUT", &request_.file, "A network (.onnx) or a manifest (.json)"},
             {"--prefix", &request_.prefix,
              "The saved set (default: the last that finished training)", "P"},
             {"--network", &network_, "For ONNX: an id, or the best by validation F1", "ID", ids},
             {"--force", &request_.force, "Replace an ONNX file that another program wrote"}}};
  }

  int run(Terminal& terminal) override {
    if (network_ != "best") request_.id = std::stoul(network_);
    if (jobs::is_onnx_file(request_.file)) return run_onnx(terminal);
    if (request_.id) throw InputError("--network is for a file whose name ends in .onnx");
    const jobs::ProjectSummary project =
        jobs::export_project(settings, {request_.file, request_.prefix});
    terminal.print("Exported {} network(s) to {}\n", project.networks,
                   printable(request_.file.string()));
    terminal.result(
        {{"manifest", request_.file}, {"prefix", project.prefix}, {"networks", project.networks}});
    return kSuccess;
  }

 private:
  int run_onnx(Terminal& terminal) const {
    const jobs::OnnxExport result = jobs::export_onnx(settings, request_);
    terminal.print("Exported network {} of the set '{}' to {}\n", result.id,
                   printable(result.prefix), printable(request_.file.string()));
    terminal.print("  input   {}, from 0 (black) to 1\n  output  {}\n", to_text(result.input),
                   to_text(result.output));
    if (result.ids.size() > 1 && !request_.id) {
      terminal.print("It has the best validation F1 of the set's {}; --network ID picks another.\n",
                     result.ids.size());
    }
    terminal.result({{"file", request_.file},
                     {"prefix", result.prefix},
                     {"network", result.id},
                     {"ids", result.ids}});
    return kSuccess;
  }

  jobs::OnnxExportRequest request_;
  std::string network_ = "best";
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<Export>(); }

}  // namespace synapsex::cli
