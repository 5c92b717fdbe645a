#include "sw/cli/run_front.hpp"

namespace synapsex::cli {
namespace {

class Run : public Command {
 public:
  Description describe() override {
    return {"run", "Run an assembly program or an ELF file on the SoC",
            "synapsex run asm/sum.asm --trace", kAllShared | kRestart | kSaveEvery,
            front_.options()};
  }

  int run(Terminal& terminal) override {
    report::Json json{report::Json::Object{}};
    jobs::RunResult result;
    front_.run(terminal, [&](const jobs::RunRequest& request) {
      result = jobs::run(settings, request, terminal.observer());
    });
    const int status = front_.report(result, terminal, json);
    terminal.result(json);
    return status;
  }

 private:
  RunFront front_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace synapsex::cli
