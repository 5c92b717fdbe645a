#include "sw/report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/base/arithmetic.hpp"

namespace synapsex::report {
namespace {

using Style = Series::Style;

// Okabe and Ito's palette.
constexpr std::string_view kColours[] = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                         "#E69F00", "#56B4E9", "#000000"};
constexpr std::string_view kInk = "#222";
constexpr std::string_view kGrid = "#e4e4e4";
constexpr double kRow = 16;
constexpr std::size_t kMaxTickCharacters = 18;

std::string_view colour_of(std::size_t series) { return kColours[series % std::size(kColours)]; }

struct Tick {
  double value;
  std::string text;
};

/// Maps an axis's values to 0..1.
class Scale {
 public:
  std::vector<Tick> ticks;

  Scale(const Axis& axis, const std::vector<Series>& all, double Point::*coordinate)
      : logarithmic_(axis.logarithmic) {
    if (!axis.categories.empty()) {
      name_categories(axis.categories, coordinate == &Point::y);
      return;
    }
    for (const Series& series : all) {
      for (const Point& point : series.points) cover(warp(point.*coordinate));
    }
    if (low_ > high_) cover(0);
    if (axis.low) low_ = warp(*axis.low);
    if (axis.high) high_ = warp(*axis.high);
    if (high_ - low_ < 1e-9) {
      const double pad = std::max(axis.whole_numbers ? 1 : 0.1, std::abs(low_) / 10);
      if (axis.low) {
        high_ = low_ + pad;
      } else {
        low_ = high_ - pad;
      }
    }
    number_ticks(axis);
  }

  double operator()(double value) const {
    return std::clamp((warp(value) - low_) / (high_ - low_), 0.0, 1.0);
  }
  [[nodiscard]] bool shows(double value) const { return std::isfinite(warp(value)); }

 private:
  [[nodiscard]] double warp(double value) const { return logarithmic_ ? std::log10(value) : value; }

  void cover(double value) {
    if (!std::isfinite(value)) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  void name_categories(const std::vector<std::string>& names, bool downwards) {
    for (const std::string& name : names) {
      ticks.push_back({static_cast<double>(ticks.size()), shorten(name, kMaxTickCharacters)});
    }
    low_ = -0.6;
    high_ = static_cast<double>(names.size()) - 0.4;
    if (downwards) std::swap(low_, high_);
  }

  void number_ticks(const Axis& axis) {
    const double rough = (high_ - low_) / 6;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double ratio = rough / decade;
    double step = decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
    if (logarithmic_ || axis.whole_numbers) step = std::max(step, 1.0);
    constexpr double kSlack = 1e-9;
    if (!axis.low) low_ = step * std::floor(low_ / step + kSlack);
    if (!axis.high) high_ = step * std::ceil(high_ / step - kSlack);
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + kSlack)));
    for (auto i = std::llround(std::ceil(low_ / step - kSlack)); i <= high_ / step + kSlack; ++i) {
      const double value = logarithmic_ ? std::pow(10, i * step) : i * step;
      ticks.push_back({value, logarithmic_ ? fmt::format("{:g}", value)
                                           : fmt::format("{:.{}f}", value, decimals)});
    }
  }

  bool logarithmic_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

class Panel {
 public:
  Panel(Svg& svg, const Chart& chart, Point corner, Point size)
      : svg_(svg),
        chart_(chart),
        x_(chart.x, chart.series, &Point::x),
        y_(chart.y, chart.series, &Point::y),
        corner_(corner) {
    double widest = text_width("0.00");
    for (const Tick& tick : y_.ticks) widest = std::max(widest, text_width(tick.text));
    left_ = corner.x + widest + (chart.y.label.empty() ? 10 : 24);
    right_ = corner.x + size.x - 14;
    top_ = corner.y + (chart.title.empty() ? 8 : 22);
    bottom_ = corner.y + size.y - 34;
  }

  void draw() {
    draw_axes();
    const auto labelled = [](const Series& series) { return !series.labels.empty(); };
    if (std::ranges::any_of(chart_.series, labelled)) {
      for (const Series& series : chart_.series) reserve(series);
    }
    for (std::size_t i = 0; i < chart_.series.size(); ++i)
      draw_series(chart_.series[i], colour_of(i));
  }

 private:
  [[nodiscard]] double across(double x) const { return std::lerp(left_, right_, x_(x)); }
  [[nodiscard]] double up(double y) const { return std::lerp(bottom_, top_, y_(y)); }

  void draw_axes() {
    for (const Tick& tick : x_.ticks) {
      const double x = across(tick.value);
      svg_.segment({x, top_}, {x, bottom_}, kGrid, 0.5);
      svg_.segment({x, bottom_}, {x, bottom_ + 3}, kInk, 0.7);
      svg_.text({x, bottom_ + 10}, tick.text, {.size = 8});
    }
    for (const Tick& tick : y_.ticks) {
      const double y = up(tick.value);
      if (chart_.y.categories.empty()) svg_.segment({left_, y}, {right_, y}, kGrid, 0.5);
      svg_.segment({left_ - 3, y}, {left_, y}, kInk, 0.7);
      svg_.text({left_ - 5, y}, tick.text, {.anchor = "end", .size = 8});
    }
    const Point frame[] = {{left_, top_}, {left_, bottom_}, {right_, bottom_}};
    svg_.line(frame, kInk, 0.7);
    const double middle = (left_ + right_) / 2;
    svg_.text({middle, bottom_ + 23}, chart_.x.label);
    svg_.text({corner_.x + 11, (top_ + bottom_) / 2}, chart_.y.label, {.degrees = -90});
    svg_.text({(corner_.x + right_) / 2 + 7, top_ - 10}, chart_.title, {.bold = true});
  }

  void draw_series(const Series& series, std::string_view colour) {
    std::vector<Point> path;
    for (std::size_t i = 0; i < series.points.size(); ++i) {
      const Point value = series.points[i];
      if (!x_.shows(value.x) || !y_.shows(value.y)) continue;
      const Point at = path.emplace_back(Point{across(value.x), up(value.y)});
      if (series.style == Style::kBars) {
        const double half = std::min(7.0, 0.38 * std::abs(up(0.5) - up(-0.5)));
        svg_.rectangle({left_, at.y - half}, {at.x - left_, 2 * half}, colour);
      } else if (series.style == Style::kPoints || series.points.size() == 1) {
        svg_.dot(at, 2.8, colour);
      }
      if (i < series.x_errors.size()) draw_whisker(value, series.x_errors[i]);
      if (i < series.labels.size()) draw_label(at, series.labels[i]);
    }
    if (series.style == Style::kLine || series.style == Style::kDashed) {
      svg_.line(path, colour, 1.3, series.style == Style::kDashed);
    }
  }

  void draw_whisker(Point value, double error) {
    const double y = up(value.y);
    const double ends[] = {across(value.x - error), across(value.x + error)};
    if (ends[1] - ends[0] < 0.5) return;
    svg_.segment({ends[0], y}, {ends[1], y}, kInk, 0.8);
    for (const double x : ends) svg_.segment({x, y - 2.5}, {x, y + 2.5}, kInk, 0.8);
  }

  /// Beside the point, in the nearest place that covers no dot, line or other label.
  void draw_label(Point at, const std::string& label) {
    constexpr double kSize = 7.5;
    const double width = 1.08 * text_width(label, kSize);  // digits are wider than most letters
    const bool fits_right = at.x + 5 + width <= right_;
    const bool fits_left = at.x - 5 - width >= left_ || !fits_right;
    for (int distance = 0;; distance += 2) {
      for (const double y : {at.y + distance, at.y - distance}) {
        for (const bool leftwards : {false, true}) {
          const double x = leftwards ? at.x - 5 : at.x + 5;
          const Box box{{leftwards ? x - width / 2 : x + width / 2, y}, {width / 2, 0.57 * kSize}};
          if (!(leftwards ? fits_left : fits_right) || y < top_ || !is_free(box)) continue;
          taken_.push_back(box);
          if (distance > kSize) svg_.segment(at, {x, y}, "#999", 0.4);
          return svg_.text({x, y}, label, {.anchor = leftwards ? "end" : "start", .size = kSize});
        }
      }
    }
  }

  struct Box {
    Point centre;
    Point half;
  };

  [[nodiscard]] bool is_free(const Box& box) const {
    return std::ranges::none_of(taken_, [&](const Box& other) {
      return std::abs(box.centre.x - other.centre.x) < box.half.x + other.half.x &&
             std::abs(box.centre.y - other.centre.y) < box.half.y + other.half.y;
    });
  }

  /// Keeps labels off this series.
  void reserve(const Series& series) {
    std::optional<Point> last;
    for (const Point& point : series.points) {
      if (!x_.shows(point.x) || !y_.shows(point.y)) continue;
      const Point at{across(point.x), up(point.y)};
      if (series.style == Style::kPoints) taken_.push_back({at, {4, 4}});
      const int steps =
          series.style == Style::kLine && last ? std::hypot(at.x - last->x, at.y - last->y) / 2 : 0;
      for (int i = 0; i < steps; ++i) {
        const double share = 1.0 * i / steps;
        taken_.push_back(
            {{std::lerp(last->x, at.x, share), std::lerp(last->y, at.y, share)}, {1, 1}});
      }
      last = at;
    }
  }

  Svg& svg_;
  const Chart& chart_;
  Scale x_;
  Scale y_;
  Point corner_;
  double left_;
  double right_;
  double top_;
  double bottom_;
  std::vector<Box> taken_;
};

/// Returns the height that it took.
double draw_legend(Svg& svg, const std::vector<Series>& all, double width, double top) {
  constexpr double kKey = 24;
  const auto extent = [&](const Series& series) {
    return series.name.empty() ? 0 : kKey + text_width(series.name) + 6;
  };
  double total = 0;
  for (const Series& series : all) total += extent(series);
  if (total == 0) return 0;
  Point at{std::max(8.0, (width - total) / 2), top + kRow / 2};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Series& series = all[i];
    if (series.name.empty()) continue;
    if (at.x > 8 && at.x + extent(series) > width) at = {8, at.y + kRow};
    if (series.style == Style::kPoints) {
      svg.dot({at.x + 14, at.y}, 2.8, colour_of(i));
    } else {
      svg.segment(at, {at.x + kKey - 5, at.y}, colour_of(i), series.style == Style::kBars ? 7 : 1.3,
                  series.style == Style::kDashed);
    }
    svg.text({at.x + kKey, at.y}, series.name, {.anchor = "start"});
    at.x += extent(series);
  }
  return at.y + kRow / 2 - top;
}

}  // namespace

std::string draw(std::span<const Chart> charts, const Layout& layout) {
  const int count = static_cast<int>(charts.size());
  const int columns = std::max(1, std::min(layout.columns, count));
  const int rows = ceil_div(count, columns);
  const double width = columns * layout.panel.x;
  Svg svg;
  double top = 4;
  if (!layout.title.empty()) {
    svg.text({width / 2, top + kRow / 2}, layout.title, {.size = 11, .bold = true});
    top += kRow;
  }
  if (count > 0) top += draw_legend(svg, charts[0].series, width, top);
  for (int i = 0; i < count; ++i) {
    const auto [row, column] = std::div(i, columns);
    Panel(svg, charts[i], {column * layout.panel.x, top + row * layout.panel.y}, layout.panel)
        .draw();
  }
  return svg.document({width, top + rows * layout.panel.y});
}

}  // namespace synapsex::report
