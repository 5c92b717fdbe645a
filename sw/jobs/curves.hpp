// The learning curves of a training run that is still under way.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "models/tlm/host_services.hpp"
#include "sw/report/svg.hpp"

namespace synapsex::jobs {

/// A few hundred of the points, evenly spaced and with the last, which is all that a chart can
/// show.
std::vector<report::Point> thinned(const std::vector<report::Point>& points);

class Curves {
 public:
  /// A reading from within an epoch stands only until the next one.
  void add(const tlm::Reading& reading);
  [[nodiscard]] bool empty() const { return networks_.empty(); }
  /// SVG: a row of charts, with a line for each network.
  [[nodiscard]] std::string draw(report::Point size) const;

 private:
  static constexpr int kCurves = tlm::Reading::kTunedF1 + 1;
  std::map<std::uint32_t, std::array<std::vector<report::Point>, kCurves>> networks_;
};

}  // namespace synapsex::jobs
