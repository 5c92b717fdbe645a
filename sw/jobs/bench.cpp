#include "sw/jobs/bench.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/compile/lower.hpp"
#include "models/nn/calibration.hpp"
#include "models/nn/checkpoint.hpp"
#include "sim/trace/wave_file.hpp"
#include "sw/jobs/resume.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::jobs {
namespace {

constexpr std::uintmax_t kMaxShapesBytes = 1 << 20;

sim::Workload standard_workload(const std::string& name) {
  std::string names;
  for (sim::Workload& workload : sim::standard_workloads()) {
    if (workload.name == name) return std::move(workload);
    names += " " + workload.name;
  }
  throw InputError("there is no workload '{}'; choose one of:{}", name, names);
}

/// The user's weight files come first.
std::vector<sim::Workload> chosen_workloads(const BenchRequest& request, std::uint64_t seed) {
  std::vector<sim::Workload> workloads;
  for (const std::filesystem::path& file : request.networks) {
    nn::Model model = nn::load_checkpoint_header(file);
    workloads.push_back(
        {file.stem().string(), std::move(model.network.graph), compile::head_of(model)});
  }
  for (const std::string& name : request.only) workloads.push_back(standard_workload(name));
  for (const std::string& shape : request.gemms) workloads.push_back(sim::gemm_workload(shape));
  const auto append = [&](const std::vector<sim::Workload>& more) {
    workloads.insert(workloads.end(), more.begin(), more.end());
  };
  if (!request.shapes.empty()) {
    append(sim::parse_shapes(read_file(request.shapes, kMaxShapesBytes), request.shapes.string()));
  }
  append(sim::random_gemms(request.random_gemms, seed));
  return workloads.empty() ? sim::standard_workloads() : workloads;
}

std::vector<sim::DesignPoint> swept_points(const Settings& settings) {
  return sim::design_points(isa::configuration(settings.configuration), settings.memory_latency);
}

class MeasureTask {
 public:
  static constexpr std::string_view kName = "bench";
  struct Setup {
    BenchRequest request;
    std::uint64_t seed = 0;
    void fields(auto& archive) { archive(request, seed); }
  };
  struct Request {
    std::size_t workload = 0;
    Settings settings;
    bool layers = false;
    void fields(auto& archive) { archive(workload, settings, layers); }
  };
  using Result = sim::Measurement;

  explicit MeasureTask(const Setup& setup)
      : request_(setup.request), workloads_(chosen_workloads(setup.request, setup.seed)) {}

  Result operator()(const Request& job) {
    const Settings& settings = job.settings;
    const sim::Workload& workload = workloads_[job.workload];
    const sim::WaveRequest waves{.vcd = settings.vcd, .fst = settings.fst};
    sim::MeasureOptions options{{.kind = sim::engine_kind(settings.engine),
                                 .configuration = isa::configuration(settings.configuration),
                                 .memory_latency = settings.memory_latency,
                                 .checked = waves.wanted(),
                                 .seed = settings.seed},
                                request_.passes,
                                job.layers};
    if (waves.wanted()) {
      options.around = [&](sim::Engine& engine, const std::function<void()>& run) {
        sim::WaveFile file(waves);
        file.start(engine);
        run();
        file.close();
      };
    }
    try {
      // Before the weights are drawn, which takes long for a layer that is far too large.
      compile::schedule(workload.graph, options.engine.configuration, workload.head);
    } catch (const InputError& error) {
      throw InputError("{}: {}", workload.name, error.what());
    }
    return sim::measure(workload,
                        job.workload < request_.networks.size()
                            ? nn::load_checkpoint(request_.networks[job.workload]).network
                            : nn::untrained_network(workload.graph, settings.seed),
                        options);
  }

 private:
  BenchRequest request_;
  std::vector<sim::Workload> workloads_;
};

/// The model's figures for one workload, at each point of a sweep.
class EstimateTask {
 public:
  static constexpr std::string_view kName = "estimate";
  struct Setup {
    BenchRequest request;
    Settings settings;
    void fields(auto& archive) { archive(request, settings); }
  };
  struct Estimate {
    std::optional<std::uint64_t> cycles;
    std::string limited_by;
    void fields(auto& archive) { archive(cycles, limited_by); }
  };
  using Request = std::size_t;
  using Result = std::vector<Estimate>;

  explicit EstimateTask(const Setup& setup)
      : passes_(setup.request.passes),
        workloads_(chosen_workloads(setup.request, setup.settings.seed)),
        points_(swept_points(setup.settings)) {}

  Result operator()(Request workload) const {
    Result estimates;
    for (const sim::DesignPoint& point : points_) {
      estimates.push_back({sim::estimate_cycles(workloads_[workload], point, passes_),
                           sim::limiting_resource(workloads_[workload], point, passes_)});
    }
    return estimates;
  }

 private:
  std::uint32_t passes_;
  std::vector<sim::Workload> workloads_;
  std::vector<sim::DesignPoint> points_;
};

/// A row for each workload at each point; after an interrupt, for the first workloads.
std::vector<SweepRow> estimated_rows(const Settings& settings, const BenchRequest& request,
                                     std::span<const sim::DesignPoint> points,
                                     const Observer& observer) {
  const std::vector<sim::Workload> workloads = chosen_workloads(request, settings.seed);
  std::vector<std::size_t> indices(workloads.size());
  std::iota(indices.begin(), indices.end(), 0);
  const std::vector<EstimateTask::Result> estimates =
      workers::map<EstimateTask>({settings.jobs, observer.interrupt}, {request, settings}, indices);
  std::vector<SweepRow> rows;
  for (std::size_t index = 0; index < estimates.size(); ++index) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      rows.push_back({.workload = workloads[index].name,
                      .point = points[i],
                      .cycles = estimates[index][i].cycles,
                      .limited_by = estimates[index][i].limited_by});
    }
  }
  return rows;
}

std::vector<sim::Measurement> measure_all(const Settings& settings, const BenchRequest& request,
                                          std::vector<MeasureTask::Request> jobs,
                                          const Observer& observer) {
  for (std::size_t i = 1; i < jobs.size(); ++i) jobs[i].settings.vcd = jobs[i].settings.fst = "";
  RunIdentity identity("bench", settings);
  identity.add(request, jobs.size());
  identity.add_file(request.shapes);
  for (const std::filesystem::path& network : request.networks) identity.add_file(network);
  workers::Journal journal(identity.journal(observer));
  for (MeasureTask::Request& job : jobs) job.settings.jobs = 1;  // a resumed run may have others
  return workers::map<MeasureTask>(
      {settings.jobs, observer.interrupt, &journal}, {request, settings.seed}, jobs,
      [&](std::size_t done) {
        observer.progress({"Measuring",
                           static_cast<double>(done) / static_cast<double>(jobs.size()),
                           fmt::format("{} of {}", done, jobs.size())});
      });
}

}  // namespace

std::vector<sim::Measurement> bench(const Settings& settings, const BenchRequest& request,
                                    const Observer& observer) {
  std::vector<MeasureTask::Request> jobs(chosen_workloads(request, settings.seed).size());
  for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i] = {i, settings, true};
  return measure_all(settings, request, jobs, observer);
}

std::vector<SweepRow> sweep(const Settings& settings, const BenchRequest& request,
                            const Observer& observer) {
  const std::vector<sim::DesignPoint> points = swept_points(settings);
  std::vector<SweepRow> rows = estimated_rows(settings, request, points, observer);
  std::vector<std::size_t> job_rows;
  for (std::size_t row = 0; row < rows.size() && settings.engine != "tlm"; ++row) {
    if (rows[row].cycles && !rows[row].point.configuration.name.empty()) job_rows.push_back(row);
  }
  // The longest first, so that the workers end together. The baseline stays first, for its waves.
  std::ranges::stable_sort(std::span(job_rows).subspan(job_rows.empty() ? 0 : 1), std::greater(),
                           [&](std::size_t row) {
                             return *rows[row].cycles * rows[row].point.configuration.array_size;
                           });
  std::vector<MeasureTask::Request> jobs;
  for (const std::size_t row : job_rows) {
    Settings& built =
        jobs.emplace_back(MeasureTask::Request{row / points.size(), settings}).settings;
    built.configuration = rows[row].point.configuration.name;
    built.memory_latency = rows[row].point.memory_latency;
  }
  const std::vector<sim::Measurement> measured = measure_all(settings, request, jobs, observer);
  for (std::size_t i = 0; i < measured.size(); ++i) {
    SweepRow& row = rows[job_rows[i]];
    row.cycles = measured[i].whole.counters.cycles;
    row.estimated = false;
    row.mismatch = measured[i].mismatch;
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::optional<std::uint64_t>& baseline = rows[i - i % points.size()].cycles;
    if (!baseline || !rows[i].cycles) continue;
    rows[i].speedup = static_cast<double>(*baseline) / static_cast<double>(*rows[i].cycles);
  }
  return rows;
}

}  // namespace synapsex::jobs
