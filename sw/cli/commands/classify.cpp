#include "sw/jobs/classify.hpp"

#include <cmath>

#include "sw/cli/classifier_options.hpp"

namespace synapsex::cli {
namespace {

using report::Json;

class Classify final : public Command {
 public:
  Description describe() override {
    return {"classify", "Classify images on the SoC, with an uncertainty for each",
            "synapsex classify shoe.png --engine lockstep --plot shoe.svg", kAllShared,
            with_classifier_options(
                {{"IMAGE", &request_.images, "Image files, or folders of them"},
                 {"--plot", &request_.plot, "Draw each image's means and variances", "SVG"},
                 {.name = "--unsure-above",
                  .value = &unsure_above_,
                  .help = "Flag an image whose uncertainty is higher",
                  .most = 1}},
                request_.options)};
  }

  int run(Terminal& terminal) override {
    const jobs::Classified classified = jobs::classify(settings, request_, terminal.observer());
    Json::Array results;
    Json::Array errors;
    for (const jobs::Verdict& verdict : classified.verdicts) {
      if (verdict.error.empty()) {
        terminal.write_console(verdict.console);
        terminal.write(printable(to_line(verdict, classified.class_names)));
        if (terminal.json()) results.push_back(to_json(verdict, classified.class_names));
      } else {
        terminal.error(verdict.error);
        errors.push_back({{"image", verdict.image}, {"error", verdict.error}});
      }
    }
    const Json compared = report_compared(terminal, jobs::count_compared(classified.verdicts));
    terminal.result({{"classes", classified.class_names},
                     {"results", std::move(results)},
                     {"errors", errors},
                     {"mem_latency", settings.memory_latency},
                     {"lockstep", compared}});
    if (Terminal::interrupted()) return kInterrupted;
    return errors.empty() ? kSuccess : kBadInput;
  }

 private:
  [[nodiscard]] bool unsure(const jobs::Verdict& verdict) const {
    return verdict.uncertainty() > unsure_above_;
  }

  [[nodiscard]] std::string to_line(const jobs::Verdict& verdict,
                                    const std::vector<std::string>& names) const {
    const int label = verdict.label;
    return fmt::format(
        "{}: {}{}\n  probability {:.3f} +/- {:.3f}, uncertainty {:.3f}, {} of {} votes, {}{} "
        "cycles "
        "(memory latency {})\n",
        verdict.image.string(), names[label], unsure(verdict) ? " (unsure)" : "",
        verdict.mean()[label], std::sqrt(verdict.variance()[label]), verdict.uncertainty(),
        verdict.votes()[label], verdict.members.size(), settings.engine == "tlm" ? "about " : "",
        verdict.statistics.cycles, settings.memory_latency);
  }

  [[nodiscard]] Json to_json(const jobs::Verdict& verdict,
                             const std::vector<std::string>& names) const {
    Json::Array networks;
    for (const jobs::Member& member : verdict.members) {
      networks.push_back({{"id", member.id},
                          {"label", names[member.label]},
                          {"class", member.label},
                          {"probabilities", member.mean},
                          {"variance", member.variance}});
    }
    return {{"image", verdict.image},
            {"label", names[verdict.label]},
            {"class", verdict.label},
            {"probabilities", verdict.mean()},
            {"variance", verdict.variance()},
            {"votes", verdict.votes()},
            {"uncertainty", static_cast<float>(verdict.uncertainty())},
            {"unsure", unsure(verdict)},
            {"console", verdict.console},
            {"cycles", verdict.statistics.cycles},
            {"networks", networks}};
  }

  jobs::ClassifyRequest request_;
  double unsure_above_ = jobs::kUnsureAbove;
};

}  // namespace

std::unique_ptr<Command> classify_command() { return std::make_unique<Classify>(); }

}  // namespace synapsex::cli
