#include "sw/jobs/detection_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "sw/report/chart.hpp"

namespace synapsex::jobs {
namespace {

using report::Json;
using Style = report::Series::Style;

constexpr std::size_t kMaxPlottedClasses = 6;
constexpr std::size_t kMaxNameCharacters = 20;

std::string quoted(std::string text) {
  text = Json(text).text();
  text.pop_back();
  return text;
}

std::vector<std::size_t> present_classes(const vision::Precision& precision) {
  std::vector<std::size_t> labels;
  for (std::size_t label = 0; label < precision.classes.size(); ++label) {
    if (precision.classes[label].objects > 0) labels.push_back(label);
  }
  return labels;
}

}  // namespace

std::string coco_results(const vision::AnnotatedSet& set,
                         const std::vector<std::string>& class_names,
                         std::span<const Finding> findings) {
  std::vector<std::string> names(class_names.size());
  std::ranges::transform(class_names, names.begin(), quoted);
  std::string text = "[";
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const std::string file = quoted(findings[i].image);
    for (const auto& [box, score, label] : findings[i].boxes) {
      text += text.size() > 1 ? ",\n" : "\n";
      text += fmt::format(
          R"({{"image_id": {}, "category_id": {}, "bbox": [{}, {}, {}, {}], "score": {}, )"
          R"("label": {}, "image": {}}})",
          set.images[i].id, set.category_ids[label], box.x1, box.y1, box.width(), box.height(),
          score, names[label], file);
    }
  }
  return text + "\n]\n";
}

std::string precision_table(const vision::Precision& precision,
                            const std::vector<std::string>& class_names) {
  std::string text = "objects  AP@0.5  AP@0.5:0.95  class\n";
  const auto add_row = [&](std::size_t objects, double ap50, double ap, std::string_view name) {
    text += fmt::format("{:7}  {:6.3f}  {:11.3f}  {}\n", objects, ap50, ap, name);
  };
  for (const std::size_t label : present_classes(precision)) {
    const vision::ClassPrecision& own = precision.classes[label];
    add_row(own.objects, own.ap50, own.ap, class_names[label]);
  }
  add_row(precision.objects, precision.map50, precision.map, "(mean)");
  return text;
}

Json class_precisions(const vision::Precision& precision,
                      const std::vector<std::string>& class_names) {
  Json::Array rows;
  for (const std::size_t label : present_classes(precision)) {
    const vision::ClassPrecision& own = precision.classes[label];
    rows.push_back({{"label", class_names[label]},
                    {"objects", own.objects},
                    {"ap50", own.ap50},
                    {"ap", own.ap}});
  }
  return rows;
}

std::string precision_figure(const vision::Precision& precision,
                             const std::vector<std::string>& class_names) {
  std::vector<std::size_t> labels = present_classes(precision);
  std::ranges::stable_sort(labels, std::greater(),
                           [&](std::size_t label) { return precision.classes[label].objects; });
  std::string title = fmt::format("mAP@0.5 of {:.3f}", precision.map50);
  if (labels.size() > kMaxPlottedClasses) {
    title += fmt::format("; the commonest {} of {} classes", kMaxPlottedClasses, labels.size());
    labels.resize(kMaxPlottedClasses);
  }
  report::Chart chart{.x = {.label = "Recall", .low = 0, .high = 1},
                      .y = {.label = "Precision at IoU 0.5", .low = 0, .high = 1}};
  for (const std::size_t label : labels) {
    const vision::ClassPrecision& own = precision.classes[label];
    report::Series& series = chart.series.emplace_back();
    series.name =
        fmt::format("{} {:.3f}", report::shorten(class_names[label], kMaxNameCharacters), own.ap50);
    for (std::size_t step = 0; step < own.curve.size(); ++step) {
      series.points.push_back({step / (own.curve.size() - 1.0), own.curve[step]});
    }
  }
  return report::draw({&chart, 1}, {.title = title, .panel = {380, 260}});
}

std::string detector_curves(std::span<const vision::DetectorEpoch> epochs, int best_epoch,
                            std::size_t held_out) {
  using Of = const vision::DetectorEpoch&;
  using Measure = double (*)(Of);
  const auto chart = [&](std::string label, Measure of_training, Measure of_validation) {
    report::Series training{.name = "training (augmented)", .style = Style::kDashed};
    report::Series validation{.name = fmt::format("validation ({} images)", held_out)};
    for (double number = 0; const vision::DetectorEpoch& epoch : epochs) {
      validation.points.push_back({++number, of_validation(epoch)});
      if (of_training != nullptr) training.points.push_back({number, of_training(epoch)});
    }
    const report::Series best{fmt::format("saved: epoch {}", best_epoch),
                              {validation.points[best_epoch - 1]},
                              Style::kPoints};
    return report::Chart{.x = {.label = "Epoch", .whole_numbers = true, .low = 1},
                         .y = {.label = std::move(label), .low = 0},
                         .series = {training, validation, best}};
  };
  const report::Chart charts[] = {chart(
                                      "Score loss", [](Of e) { return e.training.classes; },
                                      [](Of e) { return e.validation.classes; }),
                                  chart(
                                      "Box loss", [](Of e) { return e.training.boxes; },
                                      [](Of e) { return e.validation.boxes; }),
                                  chart("mAP@0.5", nullptr, [](Of e) { return e.map50; }),
                                  chart("mAP@0.5:0.95", nullptr, [](Of e) { return e.map; })};
  return report::draw(charts, {.title = "Detector", .columns = 2});
}

Json to_json(const vision::DetectorEpoch& epoch) {
  return {{"score_loss", epoch.training.classes},
          {"box_loss", epoch.training.boxes},
          {"val_score_loss", epoch.validation.classes},
          {"val_box_loss", epoch.validation.boxes},
          {"val_map50", epoch.map50},
          {"val_map", epoch.map}};
}

}  // namespace synapsex::jobs
