#include "sw/jobs/detect.hpp"

#include "sw/cli/classifier_options.hpp"
#include "sw/jobs/detection_report.hpp"

namespace synapsex::cli {
namespace {

using report::Json;

class Detect final : public Command {
 public:
  Description describe() override {
    jobs::DetectorOptions& options = request_.options;
    return {"detect",
            "Find objects in images on the SoC, and score them where there are labels",
            "synapsex detect cells/val --model cell-model --engine tlm",
            kAllShared,
            {{"IMAGE_OR_DIR", &request_.inputs, "Images, folders of them, or YOLO or COCO data"},
             {"--out", &request_.out, "Folder for the annotated images and COCO results", "DIR"},
             {"--no-images", &request_.no_images, "Write no annotated images"},
             {.name = "--min-score",
              .value = &options.min_score,
              .help = "Of the boxes that are listed and drawn",
              .most = 1},
             {.name = "--max-overlap",
              .value = &options.max_overlap,
              .help = "Of two boxes of one class with a higher IoU, the weaker goes",
              .most = 1},
             {.name = "--max-boxes",
              .value = &options.max_boxes,
              .help = "In one image",
              .least = 1,
              .most = vision::kMaxObjectsPerImage},
             {"--prefix", &options.prefix, "Use P.safetensors", "P"},
             {"--program", &options.program, "In place of asm/detection.asm", "FILE"}}};
  }

  int run(Terminal& terminal) override {
    const jobs::Detected detected = jobs::detect(settings, request_, terminal.observer());
    const std::vector<std::string>& names = detected.class_names;
    Json::Array results;
    Json::Array errors;
    jobs::Compared compared;
    for (const jobs::Finding& finding : detected.findings) {
      if (!finding.error.empty()) {
        terminal.error(finding.error);
        errors.push_back({{"image", finding.image}, {"error", finding.error}});
        continue;
      }
      compared.add(finding.statistics);
      if (terminal.json()) results.push_back(to_json(finding, names));
      if (!detected.precision) terminal.write(printable(to_lines(finding, names)));
    }
    Json result{{"classes", names},
                {"results", std::move(results)},
                {"errors", errors},
                {"results_file", detected.results_file},
                {"mem_latency", settings.memory_latency}};
    if (const auto& precision = detected.precision) {
      terminal.write(printable(jobs::precision_table(*precision, names)));
      terminal.print("mAP@0.5 is {:.3f} on {} images\n", precision->map50,
                     detected.findings.size() - errors.size());
      result.add("map50", precision->map50)
          .add("map", precision->map)
          .add("class_ap", jobs::class_precisions(*precision, names));
    }
    terminal.result(result.add("lockstep", report_compared(terminal, compared)));
    if (detected.results_file.empty()) return kBadInput;
    terminal.print(
        "{} in {}\n",
        request_.no_images ? "The COCO results are" : "Annotated images and COCO results are",
        printable(request_.out.string()));
    return errors.empty() ? kSuccess : kBadInput;
  }

 private:
  [[nodiscard]] std::string to_lines(const jobs::Finding& finding,
                                     const std::vector<std::string>& names) const {
    std::string text =
        fmt::format("{}: {} object(s), {}{} cycles (memory latency {})\n", finding.image.string(),
                    finding.boxes.size(), settings.engine == "tlm" ? "about " : "",
                    finding.statistics.cycles, settings.memory_latency);
    for (const auto& [box, score, label] : finding.boxes) {
      text += fmt::format("  {:.2f}  {:5.0f} {:5.0f} {:5.0f} {:5.0f}  {}\n", score, box.x1, box.y1,
                          box.x2, box.y2, names[label]);
    }
    return text;
  }

  static Json to_json(const jobs::Finding& finding, const std::vector<std::string>& names) {
    Json::Array boxes;
    for (const auto& [box, score, label] : finding.boxes) {
      boxes.push_back({{"label", names[label]},
                       {"class", label},
                       {"score", score},
                       {"x1", box.x1},
                       {"y1", box.y1},
                       {"x2", box.x2},
                       {"y2", box.y2}});
    }
    return {{"image", finding.image},
            {"boxes", std::move(boxes)},
            {"width", finding.shape.width},
            {"height", finding.shape.height},
            {"annotated", finding.annotated.empty() ? Json() : Json(finding.annotated)},
            {"cycles", finding.statistics.cycles}};
  }

  jobs::DetectRequest request_;
};

}  // namespace

std::unique_ptr<Command> detect_command() { return std::make_unique<Detect>(); }

}  // namespace synapsex::cli
