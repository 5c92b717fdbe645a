#include "sw/jobs/curves.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sw/report/chart.hpp"

namespace synapsex::jobs {

std::vector<report::Point> thinned(const std::vector<report::Point>& points) {
  constexpr std::size_t kMostPoints = 300;
  if (points.size() <= kMostPoints) return points;
  std::vector<report::Point> kept(kMostPoints);
  for (std::size_t i = 0; i < kMostPoints; ++i)
    kept[i] = points[i * (points.size() - 1) / (kMostPoints - 1)];
  return kept;
}

void Curves::add(const tlm::Reading& reading) {
  std::vector<report::Point>& points = networks_[reading.network][reading.curve];
  if (!points.empty() && reading.position <= points.back().x) points.clear();  // trained anew
  const bool provisional = points.size() > 1 && points.back().x != std::floor(points.back().x);
  if (provisional) points.pop_back();
  points.push_back({reading.position, reading.value});
}

std::string Curves::draw(report::Point size) const {
  const report::Axis epochs{.label = "Epoch", .whole_numbers = true, .low = 0};
  std::vector<report::Chart> charts{
      {"Training loss", epochs, {.low = 0}},
      {"Validation loss", epochs, {.low = 0}},
      {"Validation F1", epochs, {.high = 1}},
      {"Best F1 of the search", {.label = "Generation", .whole_numbers = true, .low = 0}}};
  bool tuned = false;
  for (const auto& [id, curves] : networks_) {
    for (int curve = 0; curve < kCurves; ++curve) {
      charts[curve].series.push_back({fmt::format("network {}", id), thinned(curves[curve])});
    }
    tuned |= !curves[tlm::Reading::kTunedF1].empty();
  }
  if (!tuned) charts.pop_back();
  const int columns = static_cast<int>(charts.size());
  return report::draw(charts, {.columns = columns, .panel = {size.x / columns, size.y}});
}

}  // namespace synapsex::jobs
