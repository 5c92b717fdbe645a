#include "sw/jobs/train.hpp"

#include "models/nn/builder.hpp"
#include "sw/cli/command.hpp"
#include "sw/report/saved_set.hpp"

namespace synapsex::cli {
namespace {

class Train final : public Command {
 public:
  Description describe() override {
    return {"train",
            "Train an ensemble on a folder of images",
            "synapsex train fashion --model fashion-model",
            kAllShared | kRestart | kSaveEvery,
            {{"DIR", &request_.data, "A folder for each class, or a train/ that has them"},
             {"--program", &request_.program,
              "In place of asm/training.asm, or asm/photos.asm for colour", "FILE"},
             {.name = "--epochs",
              .value = &request_.epochs,
              .help = "In place of the program's",
              .least = 1,
              .most = 100'000},
             {"--prefix", &request_.prefix, "Save under this prefix, not the program's", "P"},
             {"--tune", &request_.tune, "First run a genetic search for each network"},
             {.name = "--generations",
              .value = &request_.generations,
              .help = "Of that search (default: 4)",
              .least = 1},
             {.name = "--population",
              .value = &request_.population,
              .help = "Of that search (default: 6)",
              .least = 2},
             {"--max-cycles", &request_.max_cycles, "Limit for the program; 0 for none"}}};
  }

  int run(Terminal& terminal) override {
    const jobs::TrainResult result = jobs::train(settings, request_, terminal.observer());
    terminal.write_console(result.console);
    terminal.print("network  parameters  epochs  best  validation F1  images  samples/s\n");
    report::Json::Array networks;
    for (const auto& [id, model, samples_per_second] : result.networks) {
      const nn::History& history = model->history;
      const nn::Scores scores = history.best_epoch > 0 ? history.best().scores : nn::Scores{};
      terminal.print("{:7}  {:10}  {:6}  {:4}  {:13.3f}  {:6}  {:9.0f}\n", id,
                     nn::parameter_count(model->network.graph), history.epochs.size(),
                     history.best_epoch, scores.f1, scores.count, samples_per_second);
      networks.push_back(report::describe_network(id, *model)
                             .add("val_f1", scores.f1)
                             .add("samples_per_second", samples_per_second));
    }
    const std::vector<std::string>& classes = result.networks.front().model->class_names;
    terminal.print("Weights, metrics and figures for {} classes are in {}_*\n", classes.size(),
                   printable((settings.model / result.prefix).lexically_normal().string()));
    terminal.result({{"classes", classes},
                     {"networks", networks},
                     {"program", result.program},
                     {"prefix", result.prefix},
                     {"console", result.console},
                     {"cycles", result.statistics.cycles},
                     {"host_seconds", result.statistics.host_seconds}});
    return kSuccess;
  }

 private:
  jobs::TrainRequest request_;
};

}  // namespace

std::unique_ptr<Command> train_command() { return std::make_unique<Train>(); }

}  // namespace synapsex::cli
