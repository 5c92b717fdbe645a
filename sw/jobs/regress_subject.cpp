#include "sw/jobs/regress_subject.hpp"

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sim/regress/case_file.hpp"
#include "sim/regress/functional_coverage.hpp"
#include "sw/jobs/diagnosis.hpp"
#include "sw/jobs/host.hpp"
#include "sw/jobs/machine.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

/// Records from within a run, which then keeps the timing that it had without.
class Window final : public sim::Observer {
 public:
  Window(sim::Engine& engine, const sim::WaveRequest& request, sim::Recording& recording)
      : engine_(engine), request_(request), recording_(recording), file_(request) {
    recording = {.first_cycle = request.from};
    step(0);
  }

  bool retired(const isa::Retirement& /*retirement*/, std::uint64_t cycle) override {
    step(cycle);
    return true;
  }
  void stalled(isa::Stall /*cause*/, std::uint64_t cycles) override { step(cycle_ + cycles); }

  void close() {
    if (!std::exchange(open_, false)) return;
    file_.close();
    recording_.cycles = cycle_ - request_.from;
    recording_.capped = file_.full();
    recording_.header = file_.header();
  }

 private:
  void step(std::uint64_t cycle) {
    cycle_ = cycle;
    if (cycle == request_.from) {
      file_.start(engine_);
      open_ = true;
    } else if (file_.full() || cycle == request_.from + request_.cycles) {
      close();
    }
  }

  sim::Engine& engine_;
  const sim::WaveRequest& request_;
  sim::Recording& recording_;
  sim::WaveFile file_;
  std::uint64_t cycle_ = 0;
  bool open_ = false;
};

sim::Program bare_program(const Image& image) {
  sim::Program program{.code = {image.entry}};
  for (const Segment& segment : image.segments)
    program.data.push_back({segment.address, segment.bytes});
  return program;
}

std::string input_of(const fs::path& program) {
  const fs::path file = fs::path(program).replace_extension(".in");
  return fs::exists(file) ? read_file(file) : "";
}

/// A program that agrees with the models has still failed if it does not succeed.
void explain_ending(sim::Engine& engine, const Image& image, const Subject& subject,
                    sim::Verdict& verdict) {
  sim::Stop stop = verdict.stop;
  if (subject.is_case && !verdict.failed()) return;
  if (subject.is_case) stop.reason = sim::StopReason::kMismatch;
  const Outcome outcome = diagnose(engine, image, stop);
  if (outcome.exit_code == 0) return;
  if (!verdict.failed()) verdict.kind = sim::Verdict::kCpuDiffers;
  verdict.stop.message = outcome.ending == Ending::kExit
                             ? fmt::format("the program ends with exit code {}", outcome.exit_code)
                             : outcome.message;
}

}  // namespace

std::vector<Subject> subjects_of(const Settings& settings, const RegressRequest& request) {
  std::vector<Subject> subjects;
  for (const fs::path& file : request.files) {
    load_program({file});
    Subject subject{file, {}, false, request.image, request.max_cycles, !request.coverage.empty()};
    const auto add = [&](sim::SetUp set_up) {
      if (request.memory_latency != 0) set_up.memory_latency = request.memory_latency;
      subject.set_up = std::move(set_up);
      subjects.push_back(subject);
    };
    if (std::optional<sim::SetUp> saved = sim::set_up_of_case(read_file(file), file.string())) {
      subject.is_case = true;
      if (!request.configuration.empty()) saved->configuration = request.configuration;
      add(*saved);
      continue;
    }
    const std::uint32_t seed = Random(settings.seed).word() | 1;
    for (const isa::Configuration& row : isa::configurations()) {
      const std::string name(row.name);
      if (!request.configuration.empty() && name != request.configuration) continue;
      add({name});
      add({.configuration = name, .memory_latency = 3, .stalls = seed, .power_up = seed});
    }
  }
  return subjects;
}

sim::Verdict run_subject(const Settings& settings, const Subject& subject,
                         const Watching& watching) {
  const Image image = load_program({subject.file});
  Settings own = settings;
  own.configuration = subject.set_up.configuration;
  own.vcd = own.fst = "";
  Machine machine(own, subject.set_up.make_engine(watching.waves != nullptr));
  sim::Engine& engine = machine.engine();

  const Observer silent;
  const std::string input = input_of(subject.file);
  sim::Trial trial;
  if (subject.is_case) {
    sim::prepare(engine, subject.set_up, bare_program(image));
  } else {
    engine.set_stalls(subject.set_up.stalls);
    engine.reset();
    machine.load(image);
    engine.set_host(make_host(own, {subject.image}, silent, engine.memory()));
    trial = {.max_cycles = subject.max_cycles != 0 ? subject.max_cycles : UINT64_MAX,
             .input = input,
             .stops_when_stuck = false};
  }

  sim::FunctionalCoverage functional;
  std::optional<Window> window;
  if (watching.waves != nullptr) window.emplace(engine, *watching.waves, *watching.recording);
  sim::Observers observers{watching.coverage != nullptr ? &functional : nullptr,
                           window ? &*window : nullptr};
  trial.observer = observers.get();
  sim::Verdict verdict;
  try {
    verdict = sim::judge(engine, subject.set_up, trial);
  } catch (const InputError& error) {
    throw InputError("{}: {}", locate_command(engine, image), error.what());
  }
  explain_ending(engine, image, subject, verdict);

  // A few more cycles show what came of a mismatch.
  constexpr int kCyclesAfter = 4;
  for (int i = 0; window && verdict.stop.reason == sim::StopReason::kMismatch && i < kCyclesAfter;
       ++i) {
    engine.run({.max_cycles = 1});
  }
  if (window) window->close();
  if (watching.coverage != nullptr) {
    functional.ran(subject.set_up, nullptr);
    *watching.coverage = functional.bins();
    watching.coverage->add(sim::rtl_coverage(engine));
  }
  return verdict;
}

sim::Recording record_subject(const Settings& settings, const Subject& subject,
                              const sim::WaveRequest& waves) {
  sim::Recording recording;
  run_subject(settings, subject, {.waves = &waves, .recording = &recording});
  return recording;
}

}  // namespace synapsex::jobs
