#include "sw/cli/command.hpp"
#include "sw/jobs/project.hpp"

namespace synapsex::cli {
namespace {

class Import final : public Command {
 public:
  Description describe() override {
    return {"import",
            "Restore a project into the model folder",
            "synapsex import shared/project.json --model fashion-model",
            kModel,
            {{"FILE", &request_.manifest, "The manifest, a .json file"},
             {"--prefix", &request_.prefix, "Save under this prefix, not the project's", "P"}}};
  }

  int run(Terminal& terminal) override {
    const jobs::ProjectSummary project = jobs::import_project(settings, request_);
    terminal.print("Imported {} network(s) as {}_*\n", project.networks,
                   printable((settings.model / project.prefix).lexically_normal().string()));
    terminal.result(
        {{"model", settings.model}, {"prefix", project.prefix}, {"networks", project.networks}});
    return kSuccess;
  }

 private:
  jobs::ProjectRequest request_;
};

}  // namespace

std::unique_ptr<Command> import_command() { return std::make_unique<Import>(); }

}  // namespace synapsex::cli
