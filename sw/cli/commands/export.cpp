#include "sw/cli/command.hpp"
#include "sw/jobs/project.hpp"

namespace synapsex::cli {
namespace {

class Export final : public Command {
 public:
  Description describe() override {
    return {"export",
            "Write a project manifest, with the weights, metrics and figures beside it",
            "synapsex export shared/project.json --model fashion-model",
            kModel,
            {{"OUT", &request_.manifest, "The manifest, a .json file"},
             {"--prefix", &request_.prefix,
              "The saved set (default: the last that finished training)", "P"}}};
  }

  int run(Terminal& terminal) override {
    const jobs::ProjectSummary project = jobs::export_project(settings, request_);
    terminal.print("Exported {} network(s) to {}\n", project.networks,
                   printable(request_.manifest.string()));
    terminal.result({{"manifest", request_.manifest},
                     {"prefix", project.prefix},
                     {"networks", project.networks}});
    return kSuccess;
  }

 private:
  jobs::ProjectRequest request_;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<Export>(); }

}  // namespace synapsex::cli
