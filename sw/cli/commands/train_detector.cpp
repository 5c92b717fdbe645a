#include "sw/jobs/train_detector.hpp"

#include <algorithm>

#include "sw/cli/command.hpp"
#include "sw/jobs/detection_report.hpp"
#include "sw/vision/network.hpp"

namespace synapsex::cli {
namespace {

class TrainDetector final : public Command {
 public:
  Description describe() override {
    return {"train-detector",
            "Train an object detector on YOLO or COCO data",
            "synapsex train-detector cells/train --model cell-model",
            kHardware | kModel | kSeed | kJobs | kRestart | kSaveEvery,
            {{"DIR", &request_.data, "A folder, a COCO file or a data.yaml"},
             {"--val", &request_.validation,
              "Picks the best epoch (default: DIR's val/, or a tenth of its images)", "DIR"},
             {.name = "--epochs",
              .value = &request_.epochs,
              .help = "At most (default: to suit the number of images)",
              .least = 1,
              .most = 100'000},
             {.name = "--size",
              .value = &request_.size,
              .help = "Pixels along the input's longer side (default: to suit the objects)",
              .least = vision::kSideStep,
              .most = vision::kMaxSide},
             {.name = "--channels",
              .value = &request_.channels,
              .help = "Width of the network",
              .least = 16,
              .most = 256},
             {.name = "--rate",
              .value = &request_.learning_rate,
              .help = "Peak learning rate",
              .least = 1e-6,
              .most = 1},
             {.name = "--flip",
              .value = &flip_,
              .help = "Mirror images to learn from too",
              .choices = flips_}}};
  }

  int run(Terminal& terminal) override {
    request_.flips = static_cast<vision::Flips>(std::ranges::find(flips_, flip_) - flips_.begin());
    jobs::TrainDetectorResult result =
        jobs::train_detector(settings, request_, terminal.observer());
    const vision::TrainedDetector& trained = result.trained;
    terminal.print("Epoch {} of {} is the best, on {} validation images:\n", trained.fit.best_epoch,
                   trained.epochs.size(), result.held_out);
    terminal.write(printable(jobs::precision_table(trained.precision, result.class_names)));
    terminal.print("The detector is {}, with its metrics and curves beside it\n",
                   printable(result.weights.lexically_normal().string()));
    terminal.result(result.metrics.add("weights", result.weights)
                        .add("samples_per_second", trained.fit.samples_per_second));
    return kSuccess;
  }

 private:
  /// In the order of vision::Flips.
  const std::vector<std::string> flips_{"none", "horizontal", "both"};
  std::string flip_ = "horizontal";
  jobs::TrainDetectorRequest request_;
};

}  // namespace

std::unique_ptr<Command> train_detector_command() { return std::make_unique<TrainDetector>(); }

}  // namespace synapsex::cli
