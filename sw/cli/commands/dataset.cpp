#include "sw/jobs/dataset.hpp"

#include "sw/cli/command.hpp"

namespace synapsex::cli {
namespace {

class Dataset final : public Command {
 public:
  Description describe() override {
    return {"dataset",
            "Write a sample data set as DIR/train and DIR/test",
            "synapsex dataset fashion-mnist fashion --per-class 1000",
            kSeed | kJobs,
            {{"NAME", &request_.name, "The data set", "", data::sample_names()},
             {"DIR", &request_.folder, "Where to write it"},
             {.name = "--per-class",
              .value = &request_.per_class,
              .help = "Images of each class in each split (default: 200 letters, or all)",
              .least = 1,
              .most = 100'000},
             {"--source", &request_.source, "Folder of Fashion-MNIST's IDX files", "DIR"},
             {"--force", &request_.force, "Replace the images of an earlier run"}}};
  }

  int run(Terminal& terminal) override {
    const data::SampleSummary written =
        jobs::write_dataset(settings, request_, terminal.observer());
    terminal.print("Wrote {} training and {} test images of {} classes to {}\n", written.training,
                   written.test, written.class_names.size(), printable(request_.folder.string()));
    terminal.result(
        {{"classes", written.class_names}, {"train", written.training}, {"test", written.test}});
    return kSuccess;
  }

 private:
  data::SampleRequest request_;
};

}  // namespace

std::unique_ptr<Command> dataset_command() { return std::make_unique<Dataset>(); }

}  // namespace synapsex::cli
