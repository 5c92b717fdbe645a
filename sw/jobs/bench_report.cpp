#include "sw/jobs/bench_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sw/report/chart.hpp"
#include "sw/report/csv.hpp"

namespace synapsex::jobs {
namespace {

using report::Json;

Json::Object members_of(const sim::Figures& figures) {
  const sim::Counters& counters = figures.counters;
  return {{"name", figures.name},
          {"macs", figures.demand.macs},
          {"bytes", figures.demand.bytes},
          {"cycles", counters.cycles},
          {"roofline_cycles", figures.roofline_cycles},
          {"roofline_share", figures.roofline_share()},
          {"counted_macs", counters.macs},
          {"bytes_read", counters.bytes_read},
          {"bytes_written", counters.bytes_written},
          {"stall_weights", counters.stall_weights},
          {"stall_dma", counters.stall_dma},
          {"stall_control", counters.stall_control},
          {"stall_pipeline", counters.stall_pipeline},
          {"ensemble_cycles", counters.ensemble}};
}

Json::Object members_of(const SweepRow& row) {
  const isa::Configuration& configuration = row.point.configuration;
  return {{"workload", row.workload},
          {"varied", row.point.varied},
          {"array_size", configuration.array_size},
          {"bus_bits", 8 * configuration.bus_bytes},
          {"scratchpad_kib", configuration.scratchpad_bytes / 1024},
          {"mem_latency", row.point.memory_latency},
          {"cycles", row.cycles ? Json(*row.cycles) : Json()},
          {"estimated", row.estimated},
          {"speedup", row.speedup != 0 ? Json(row.speedup) : Json()},
          {"limited_by", row.limited_by}};
}

}  // namespace

Json::Array to_json(const std::vector<sim::Measurement>& measurements) {
  Json::Array workloads;
  for (const sim::Measurement& measurement : measurements) {
    Json::Array layers;
    for (const sim::Figures& layer : measurement.layers) layers.emplace_back(members_of(layer));
    workloads.emplace_back(members_of(measurement.whole))
        .add("estimated_cycles", measurement.estimated_cycles)
        .add("sim_seconds", measurement.sim_seconds)
        .add("matches_model", measurement.mismatch.empty())
        .add("layers", layers);
  }
  return workloads;
}

Json::Array to_json(const std::vector<SweepRow>& rows) {
  Json::Array items;
  for (const SweepRow& row : rows) items.emplace_back(members_of(row));
  return items;
}

std::string to_csv(const std::vector<sim::Measurement>& measurements) {
  std::vector<Json::Object> records;
  for (const sim::Measurement& measurement : measurements) {
    const auto add = [&](const sim::Figures& figures, const std::string& layer) {
      Json::Object& record = records.emplace_back(members_of(figures));
      record.front() = {"layer", layer};
      record.emplace(record.begin(), "workload", measurement.whole.name);
    };
    add(measurement.whole, "all");
    for (const sim::Figures& layer : measurement.layers) add(layer, layer.name);
  }
  return report::to_csv(records);
}

std::string to_csv(const std::vector<SweepRow>& rows) {
  std::vector<Json::Object> records;
  records.reserve(rows.size());
  for (const SweepRow& row : rows) records.push_back(members_of(row));
  return report::to_csv(records);
}

std::string draw_roofline(const std::vector<sim::Measurement>& measurements,
                          const Settings& settings, report::Point size) {
  constexpr std::string_view kGemm = "gemm-";
  constexpr std::size_t kMostLabels = 20;
  const isa::Configuration& configuration = isa::configuration(settings.configuration);
  const double peak = configuration.array_size * configuration.array_size;
  const double bus = configuration.bus_bytes;
  report::Series networks{.name = "networks and layers", .style = report::Series::Style::kPoints};
  report::Series gemms{.name = "GEMMs", .style = report::Series::Style::kPoints};
  double left = peak / bus / 4;
  double right = peak / bus * 4;
  for (const sim::Measurement& measurement : measurements) {
    const auto& [name, demand, roofline_cycles, counters] = measurement.whole;
    if (demand.macs == 0) continue;
    const auto macs = static_cast<double>(demand.macs);
    const double intensity = macs / static_cast<double>(demand.bytes);
    const bool is_gemm = name.starts_with(kGemm);
    report::Series& points = is_gemm ? gemms : networks;
    points.points.push_back({intensity, macs / static_cast<double>(counters.cycles)});
    if (measurements.size() <= kMostLabels)
      points.labels.push_back(name.substr(is_gemm ? kGemm.size() : 0));
    left = std::min(left, intensity / 1.5);
    right = std::max(right, intensity * 3);
  }
  const report::Series roof{.name = "roofline",
                            .points = {{left, left * bus}, {peak / bus, peak}, {right, peak}}};
  const std::array charts{report::Chart{
      .x = {.label = "MACs per byte", .logarithmic = true, .low = left, .high = right},
      .y = {.label = "MACs per cycle", .logarithmic = true, .high = 1.5 * peak},
      .series = {roof, networks, gemms}}};
  return report::draw(
      charts,
      {.title = fmt::format("{0}x{0} array, {1}-bit bus, {2}-cycle memory{3}",
                            configuration.array_size, 8 * configuration.bus_bytes,
                            settings.memory_latency, settings.engine == "tlm" ? ", estimated" : ""),
       .panel = size});
}

}  // namespace synapsex::jobs
