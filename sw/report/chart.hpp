// Line, scatter and bar charts as SVG, in colours that survive colour blindness.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sw/report/svg.hpp"

namespace synapsex::report {

struct Axis {
  std::string label;
  bool logarithmic = false;
  bool whole_numbers = false;  ///< no tick between two integers
  std::optional<double> low;   ///< unset: a round number beyond the data
  std::optional<double> high;
  /// Names in place of numbers, for the values 0, 1, ... On the y axis the first is at the top.
  std::vector<std::string> categories;
};

struct Series {
  enum class Style { kLine, kDashed, kPoints, kBars /* horizontal */ };

  std::string name;  ///< for the legend; may be empty
  std::vector<Point> points;
  Style style = Style::kLine;
  std::vector<double> x_errors;     ///< whiskers, one for each point
  std::vector<std::string> labels;  ///< written beside each point
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

struct Layout {
  std::string title;
  int columns = 1;
  Point panel{240, 175};  ///< in points
};

/// One figure with a panel for each chart, and the first chart's legend above them.
std::string draw(std::span<const Chart> charts, const Layout& layout = {});

}  // namespace synapsex::report
