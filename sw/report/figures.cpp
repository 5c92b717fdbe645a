#include "sw/report/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sw/report/chart.hpp"

namespace synapsex::report {
namespace {

using Style = Series::Style;

constexpr int kMaxPrintedClasses = 20;
constexpr std::size_t kMaxPlottedClasses = 10;
constexpr std::size_t kMaxNameCharacters = 24;

using Measure = double (*)(const nn::Evaluation&);

Chart epoch_chart(const nn::History& history, std::string label, Measure measure) {
  Series training{.name = "training (dropout on)", .style = Style::kDashed};
  Series validation{.name = fmt::format("validation ({} images)", history.best().scores.count)};
  for (const nn::Epoch& epoch : history.epochs) {
    const auto number = static_cast<double>(training.points.size() + 1);
    training.points.push_back({number, measure(epoch.training)});
    validation.points.push_back({number, measure(epoch.validation)});
  }
  const Series best{fmt::format("saved: epoch {}", history.best_epoch),
                    {validation.points[history.best_epoch - 1]},
                    Style::kPoints};
  return {.x = {.label = "Epoch", .whole_numbers = true, .low = 1},
          .y = {.label = std::move(label)},
          .series = {training, validation, best}};
}

/// From white at 0 to dark blue at 1.
std::string shade(double share) {
  const auto mix = [&](double dark) { return std::lround(std::lerp(255.0, dark, share)); };
  return fmt::format("#{:02x}{:02x}{:02x}", mix(8), mix(69), mix(148));
}

void draw_colour_bar(Svg& svg, Point corner, double height) {
  constexpr int kSteps = 50;
  for (int i = 0; i < kSteps; ++i) {
    const double top = height * i / kSteps;
    svg.rectangle({corner.x, corner.y + top}, {9, height - top}, shade(1 - (i + 0.5) / kSteps));
  }
  svg.rectangle(corner, {9, height}, "none", "#222");
  for (const int percent : {0, 25, 50, 75, 100}) {
    svg.text({corner.x + 13, corner.y + height * (100 - percent) / 100},
             fmt::format("{}%", percent), {.anchor = "start", .size = 8});
  }
  svg.text({corner.x + 46, corner.y + height / 2}, "Share of the actual class", {.degrees = -90});
}

std::vector<std::string> short_names(const std::vector<std::string>& names) {
  std::vector<std::string> shortened;
  shortened.reserve(names.size());
  for (const std::string& name : names) shortened.push_back(shorten(name, kMaxNameCharacters));
  return shortened;
}

std::string commonest_mistake(std::vector<int> row, int actual,
                              const std::vector<std::string>& names) {
  row[actual] = 0;
  const auto worst = std::ranges::max_element(row);
  return *worst == 0 ? "" : fmt::format("  {} as {}", *worst, names[worst - row.begin()]);
}

}  // namespace

std::string training_figure(const nn::History& history, std::string_view title) {
  using Of = const nn::Evaluation&;
  const Chart charts[] = {
      epoch_chart(history, "Cross-entropy loss", [](Of e) { return e.loss; }),
      epoch_chart(history, "Accuracy", [](Of e) { return e.scores.accuracy; }),
      epoch_chart(history, "Macro F1", [](Of e) { return e.scores.f1; }),
      epoch_chart(history, "Macro precision", [](Of e) { return e.scores.precision; }),
      epoch_chart(history, "Macro recall", [](Of e) { return e.scores.recall; })};
  return draw(charts, {.title = std::string(title), .columns = 3, .panel = {180, 145}});
}

std::string confusion_figure(const nn::ConfusionMatrix& matrix,
                             const std::vector<std::string>& class_names, std::string_view title) {
  const int classes = matrix.classes();
  const std::vector<std::string> names = short_names(class_names);
  const double side = std::clamp(27.0 * classes, 180.0, 720.0);
  const double cell = side / classes;
  const double font = std::clamp(0.8 * cell, 5.0, 8.0);
  const int name_step = static_cast<int>(std::ceil(font / cell));
  double widest = 0;
  for (const std::string& name : names) widest = std::max(widest, text_width(name, font));
  const bool slanted = widest > cell;
  const Point corner{widest + 28, 28};

  Svg svg;
  svg.text({corner.x + side / 2, 13}, title, {.size = 10, .bold = true});
  for (int actual = 0; actual < classes; ++actual) {
    const std::vector<int>& row = matrix.rows()[actual];
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (int predicted = 0; predicted < classes; ++predicted) {
      if (row[predicted] == 0) continue;
      const double share = row[predicted] / total;
      const Point at{corner.x + predicted * cell, corner.y + actual * cell};
      svg.rectangle(at, {cell, cell}, shade(share));
      const std::string count = std::to_string(row[predicted]);
      if (text_width(count, font) > cell) continue;
      svg.text({at.x + cell / 2, at.y + cell / 2}, count,
               {.size = font, .colour = share > 0.55 ? "white" : "#222"});
    }
    if (actual % name_step != 0) continue;
    const double middle = (actual + 0.5) * cell;
    svg.text({corner.x - 4, corner.y + middle}, names[actual], {.anchor = "end", .size = font});
    svg.text(
        {corner.x + middle, corner.y + side + 8}, names[actual],
        {.anchor = slanted ? "end" : "middle", .size = font, .degrees = slanted ? -60.0 : 0.0});
  }
  svg.rectangle(corner, {side, side}, "none", "#222");
  const double bottom = corner.y + side + (slanted ? 0.85 * widest : 8) + 16;
  svg.text({corner.x + side / 2, bottom}, "Predicted class");
  svg.text({11, corner.y + side / 2}, "Actual class", {.degrees = -90});
  draw_colour_bar(svg, {corner.x + side + 10, corner.y}, side);
  return svg.document({corner.x + side + 68, bottom + 11});
}

std::string confusion_table(const nn::ConfusionMatrix& matrix,
                            const std::vector<std::string>& class_names) {
  const int classes = matrix.classes();
  const bool whole = classes <= kMaxPrintedClasses;
  const std::vector<std::string> names = short_names(class_names);
  const std::string corner = whole ? "actual \\ predicted" : "class";
  const std::size_t digits = std::to_string(classes - 1).size();
  std::size_t name_width = corner.size();
  std::size_t cell_width = digits;
  for (int label = 0; label < classes; ++label) {
    name_width = std::max(name_width, digits + 1 + text_length(names[label]));
    cell_width =
        std::max(cell_width, std::to_string(std::ranges::max(matrix.rows()[label])).size());
  }
  std::string table = fmt::format("{:<{}}", corner, name_width);
  for (int label = 0; whole && label < classes; ++label) {
    table += fmt::format(" {:>{}}", label, cell_width + 1);
  }
  table +=
      fmt::format("  images  precision  recall     F1{}\n", whole ? "" : "  commonest mistake");
  for (int label = 0; label < classes; ++label) {
    const std::vector<int>& row = matrix.rows()[label];
    const nn::Scores scores = matrix.class_scores(label);
    table += fmt::format("{:>{}} {:<{}}", label, digits, names[label], name_width - digits - 1);
    for (int column = 0; whole && column < classes; ++column) {
      table += fmt::format(" {:>{}}", row[column], cell_width + 1);
    }
    table +=
        fmt::format("  {:6}  {:9.3f}  {:6.3f}  {:5.3f}{}\n", scores.count, scores.precision,
                    scores.recall, scores.f1, whole ? "" : commonest_mistake(row, label, names));
  }
  return table;
}

std::string prediction_figure(std::span<const PlottedPrediction> predictions,
                              const std::vector<std::string>& class_names) {
  const std::size_t shown = std::min(class_names.size(), kMaxPlottedClasses);
  std::vector<Chart> charts;
  for (const PlottedPrediction& prediction : predictions) {
    std::vector<std::size_t> order(class_names.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t i) { return prediction.mean[i]; });
    order.resize(shown);
    Chart chart{.title = shorten(prediction.title, 44),
                .x = {.label = "Probability (mean ± standard deviation)", .low = 0, .high = 1}};
    Series bars{.style = Style::kBars};
    for (const std::size_t label : order) {
      bars.points.push_back({prediction.mean[label], static_cast<double>(bars.points.size())});
      bars.x_errors.push_back(std::sqrt(prediction.variance[label]));
      chart.y.categories.push_back(class_names[label]);
    }
    chart.series = {bars};
    charts.push_back(std::move(chart));
  }
  return draw(charts, {.columns = charts.size() > 6 ? 3 : 2,
                       .panel = {260, 70 + 12 * static_cast<double>(shown)}});
}

Json to_json(const nn::Scores& scores) {
  return {{"count", scores.count},
          {"accuracy", scores.accuracy},
          {"precision", scores.precision},
          {"recall", scores.recall},
          {"f1", scores.f1}};
}

Json to_json(const nn::Evaluation& evaluation) {
  return to_json(evaluation.scores).add("loss", evaluation.loss);
}

Json to_json(const nn::History& history) {
  Json::Array epochs;
  for (const nn::Epoch& epoch : history.epochs) {
    epochs.push_back({{"epoch", epochs.size() + 1},
                      {"training", to_json(epoch.training)},
                      {"validation", to_json(epoch.validation)}});
  }
  return {{"best_epoch", history.best_epoch},
          {"interrupted", history.interrupted},
          {"epochs", epochs},
          {"confusion", history.confusion.rows()}};
}

}  // namespace synapsex::report
