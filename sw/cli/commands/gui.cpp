#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "models/base/error.hpp"
#include "sw/cli/command.hpp"
#include "sw/service/server.hpp"

namespace synapsex::cli {
namespace {

class Gui final : public Command {
 public:
  Description describe() override {
    return {"gui",
            "Open the desktop application",
            "synapsex gui asm/pipeline.asm",
            kEngine | kHardware | kModel | kSeed | kJobs,
            {{.name = "FILE",
              .value = &file_,
              .help = "A program to edit, an image to classify or a folder to train on",
              .optional = true},
             {"--worker", &worker_, "For the application's own use: run one job for it"}}};
  }

  int run(Terminal& terminal) override {
    if (worker_) {
      service::serve(terminal.observer().interrupt);
      return kSuccess;
    }
    // A program of its own, so that no other command loads Qt.
    const std::string program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("synapsex-gui");
    std::vector<std::string> words{program,
                                   "--engine=" + settings.engine,
                                   "--config=" + settings.configuration,
                                   "--model=" + std::filesystem::absolute(settings.model).string(),
                                   fmt::format("--seed={}", settings.seed),
                                   fmt::format("--jobs={}", settings.jobs),
                                   fmt::format("--mem-latency={}", settings.memory_latency)};
    if (!file_.empty()) words.push_back(std::filesystem::absolute(file_));
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    execv(program.c_str(), arguments.data());
    throw InputError(
        "{}: {}; this SynapseX was built without Qt 6, so install qt6-base-dev and qt6-svg-dev and "
        "build again",
        program, std::strerror(errno));
  }

 private:
  std::filesystem::path file_;
  bool worker_ = false;
};

}  // namespace

std::unique_ptr<Command> gui_command() { return std::make_unique<Gui>(); }

}  // namespace synapsex::cli
