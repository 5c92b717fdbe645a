#include "sw/evolution/drawing.hpp"

#include <fmt/core.h>

#include <numeric>

#include "sw/report/chart.hpp"

namespace synapsex::evolution {
namespace {

using report::Point;

constexpr std::size_t kMaxShown = 12;
constexpr Point kPitch{170, 30};
constexpr Point kBox{58, 18};
constexpr Point kMargin{55, 62};
constexpr std::string_view kPositive = "#0072B2";
constexpr std::string_view kNegative = "#D55E00";

std::vector<int> shown_nodes(const Network& network, int layer) {
  std::vector<int> nodes(network.layers[layer].width());
  std::iota(nodes.begin(), nodes.end(), 0);
  if (nodes.size() <= kMaxShown) return nodes;
  if (layer + 1 < network.depth()) {
    const AbstractionLayer& next = network.layers[layer + 1];
    std::vector<float> heft(nodes.size());
    for (std::size_t at = 0; at < next.axioms.size(); ++at) {
      heft[at / next.nodes.size()] += std::abs(next.axioms[at].weight);
    }
    std::ranges::stable_sort(nodes, [&](int one, int other) { return heft[one] > heft[other]; });
  }
  nodes.resize(kMaxShown);
  std::ranges::sort(nodes);
  return nodes;
}

}  // namespace

std::string draw_network(const Network& network) {
  std::vector<std::vector<int>> shown(network.depth());
  for (int layer = 0; layer < network.depth(); ++layer) shown[layer] = shown_nodes(network, layer);
  const double rows = shown[0].size();
  const auto place = [&](int layer, std::size_t row, double side = 0) {
    return Point{kMargin.x + layer * kPitch.x + side * kBox.x / 2,
                 kMargin.y + (row + (rows - shown[layer].size()) / 2) * kPitch.y};
  };
  const Point size{2 * kMargin.x + (network.depth() - 1) * kPitch.x,
                   kMargin.y + rows * kPitch.y + 20};

  report::Svg svg;
  for (int layer = 0; layer < network.depth(); ++layer) {
    const AbstractionLayer& own = network.layers[layer];
    float heaviest = std::numeric_limits<float>::min();
    for (const Axiom& axiom : own.axioms) heaviest = std::max(heaviest, std::abs(axiom.weight));
    for (std::size_t row = 0; row < shown[layer].size(); ++row) {
      const int node = shown[layer][row];
      for (std::size_t from = 0; layer > 0 && from < shown[layer - 1].size(); ++from) {
        const float weight = own.axiom(shown[layer - 1][from], node).weight;
        svg.segment(place(layer - 1, from, 1), place(layer, row, -1),
                    weight < 0 ? kNegative : kPositive, 0.05 + 1.6 * std::abs(weight) / heaviest);
      }
      const Point centre = place(layer, row);
      svg.rectangle({centre.x - kBox.x / 2, centre.y - kBox.y / 2}, kBox, "#f4f4f4", "#555");
      svg.text(centre, layer == 0 ? fmt::format("input {}", node)
                                  : std::string(kOperationNames.at(
                                        static_cast<std::size_t>(own.nodes[node].operation))));
    }
    const double x = place(layer, 0).x;
    const bool is_hidden = layer > 0 && layer + 1 < network.depth();
    svg.text({x, 20}, is_hidden ? "hidden" : layer == 0 ? "input" : "output", {.bold = true});
    svg.text({x, 34}, own.nodes.size() > kMaxShown
                          ? fmt::format("{} of {} nodes", kMaxShown, own.width())
                          : fmt::format("{} node{}", own.width(), own.width() == 1 ? "" : "s"));
  }
  svg.text({size.x / 2 - 8, size.y - 16}, "positive weight",
           {.anchor = "end", .colour = kPositive});
  svg.text({size.x / 2 + 8, size.y - 16}, "negative weight",
           {.anchor = "start", .colour = kNegative});
  return svg.document(size);
}

std::string draw_curve(std::span<const Champion> history) {
  report::Series curve;
  for (const Champion& champion : history) {
    curve.points.push_back({static_cast<double>(champion.generation), champion.fitness});
  }
  if (history.size() == 1) curve.style = report::Series::Style::kPoints;
  const report::Chart chart{.title = "Fitness of the best network",
                            .x = {.label = "generation", .logarithmic = true},
                            .y = {.label = "fitness", .low = 0},
                            .series = {curve}};
  return report::draw({&chart, 1}, {.panel = {400, 250}});
}

}  // namespace synapsex::evolution
