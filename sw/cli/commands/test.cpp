#include "sw/cli/classifier_options.hpp"
#include "sw/jobs/classify.hpp"
#include "sw/report/figures.hpp"

namespace synapsex::cli {
namespace {

class Test final : public Command {
 public:
  Description describe() override {
    settings.engine = "tlm";
    return {"test", "Score the trained networks on labelled folders",
            "synapsex test fashion --limit 1000 --plot confusion.svg", kAllShared | kRestart,
            with_classifier_options(
                {{"DIR", &request_.data, "A folder for each class, or a test/ that has them"},
                 {.name = "--limit",
                  .value = &request_.limit,
                  .help = "Use this many images, spread evenly",
                  .least = 1},
                 {"--check", &request_.checked, "Images to run again in lockstep after tlm"},
                 {"--plot", &request_.plot, "Draw the confusion matrix", "SVG"}},
                request_.options)};
  }

  int run(Terminal& terminal) override {
    const jobs::TestResult result = jobs::test(settings, request_, terminal.observer());
    for (const std::string& error : result.errors) terminal.error(error);
    const nn::Scores scores = result.confusion.scores();
    terminal.print("{}\n",
                   printable(report::confusion_table(result.confusion, result.class_names)));
    terminal.print("Accuracy on {} images: {:.2f}% in int8, {:.2f}% in float\n", scores.count,
                   100 * scores.accuracy, 100 * result.float_accuracy);
    report::Json::Array networks;
    for (const auto& [id, accuracy] : result.networks) {
      terminal.print("  network {} alone: {:.2f}%\n", id, 100 * accuracy);
      networks.push_back({{"id", id}, {"accuracy", accuracy}});
    }
    terminal.print("Macro precision {:.3f}, recall {:.3f}, F1 {:.3f}\n", scores.precision,
                   scores.recall, scores.f1);
    terminal.print("Error rate: {:.1f}% on the {} least sure images, {:.1f}% overall\n",
                   100 * result.least_sure_error_rate, result.least_sure_count,
                   100 * (1 - scores.accuracy));
    const report::Json compared = report_compared(terminal, result.compared);
    terminal.result(report::to_json(scores)
                        .add("float_accuracy", result.float_accuracy)
                        .add("least_sure_error_rate", result.least_sure_error_rate)
                        .add("classes", result.class_names)
                        .add("confusion", result.confusion.rows())
                        .add("networks", networks)
                        .add("errors", result.errors)
                        .add("lockstep", compared));
    if (Terminal::interrupted()) return kInterrupted;
    return result.errors.empty() ? kSuccess : kBadInput;
  }

 private:
  jobs::TestRequest request_;
};

}  // namespace

std::unique_ptr<Command> test_command() { return std::make_unique<Test>(); }

}  // namespace synapsex::cli
