#include "sim/regress/shrink.hpp"

#include <algorithm>

namespace synapsex::sim {
namespace {

// The budget counts cycles, and other work as the cycles that take as long.
constexpr std::int64_t kBudget = 20'000'000;
constexpr std::int64_t kResetCost = 2'000;
constexpr std::int64_t kNewEngineCost = 150'000;
/// Removing anything moves the random stalls, so a short case gets several tries at them.
constexpr std::uint64_t kCyclesOfTries = 3'000;
constexpr std::uint32_t kMostTries = 16;
/// The most by which the RTL, stalled and on slow memory, exceeds the models' estimate.
constexpr std::uint64_t kSlowdown = 24;
constexpr std::uint64_t kFirstModelsLimit = 4'000'000;
constexpr std::uint64_t kSpareCycles = 2'000;

/// Also notices what MIPS32 leaves undefined, which removing instructions can bring about: a branch
/// in a delay slot, or a store into the code.
class Tracer final : public Observer {
 public:
  explicit Tracer(const Program& program) : program_(program) {}

  bool retired(const isa::Retirement& retirement, std::uint64_t /*cycle*/) override {
    const isa::Op op = isa::decode(retirement.word);
    const bool branches = isa::has_delay_slot(op);
    undefined |=
        retirement.pc == slot_ && (branches || op == isa::Op::kEret || op == isa::Op::kWait);
    slot_ = branches && retirement.exception == isa::Exception::kNone ? retirement.pc + 4 : 1;
    undefined |= retirement.write_lanes != 0 && (program_.code.holds(retirement.address) ||
                                                 program_.handler.holds(retirement.address));
    trace.push_back(retirement);
    return true;
  }

  Trace trace;
  bool undefined = false;

 private:
  const Program& program_;
  std::uint32_t slot_ = 1;
};

class Shrinker {
 public:
  Shrinker(const RandomCase& failing, const Verdict& verdict, bool reuses_engine)
      : case_(failing),
        kind_(verdict.kind),
        cycles_(verdict.cycle),
        reuses_engine_(reuses_engine) {}

  RandomCase run() {
    cycles_on_the_models(case_.program);  // sets their limit
    simplify_set_up();
    if (case_.job) {
      case_.job =
          shrink_job(*case_.job, isa::configuration(case_.set_up.configuration),
                     [this](const NpuJob& job) { return failure(job.program()).has_value(); });
      case_.program = case_.job->program();
    } else {
      case_.program = shrink_program(case_.program,
                                     [this](const Program& program) { return failure(program); });
    }
    budget_ = kBudget;
    cycles_ = std::max(cycles_, longest_accepted_);
    simplify_set_up();
    if (failure(case_.program, kMostTries)) case_.set_up.stalls = failing_stalls_;
    return case_;
  }

 private:
  void simplify_set_up() {
    const SetUp plain;
    const auto attempt = [&](auto SetUp::*member) {
      const SetUp before = case_.set_up;
      case_.set_up.*member = plain.*member;
      if (case_.set_up != before && !failure(case_.program)) case_.set_up = before;
    };
    attempt(&SetUp::reset);
    attempt(&SetUp::halts);
    attempt(&SetUp::stalls);
    attempt(&SetUp::power_up);
    attempt(&SetUp::memory_latency);
    // A job is laid out for its configuration.
    if (!case_.job) attempt(&SetUp::configuration);
  }

  std::optional<Trace> failure(const Program& program) {
    return failure(program, std::min<std::uint64_t>(kMostTries, kCyclesOfTries / (cycles_ + 1)));
  }

  std::optional<Trace> failure(const Program& program, std::uint32_t more_tries) {
    std::uint64_t limit = 4 * cycles_ + kSpareCycles;
    if (kind_ == Verdict::kHangs) {
      const std::optional<std::uint64_t> estimate = cycles_on_the_models(program);
      if (!estimate) return std::nullopt;
      limit = kSlowdown * *estimate + kSpareCycles;
    }
    SetUp set_up = case_.set_up;
    for (std::uint32_t attempt = 0; attempt <= more_tries && budget_ > 0;
         set_up.stalls = ++attempt) {
      Tracer tracer(program);
      const Verdict verdict = run_case(engine(), set_up, program, {limit, &tracer});
      budget_ -= kResetCost + set_up.reset + static_cast<std::int64_t>(verdict.counts.cycles);
      if (verdict.kind == kind_ && !tracer.undefined) {
        if (!cycles_on_the_models(program)) break;
        longest_accepted_ = std::max(longest_accepted_, verdict.cycle);
        cycles_ = verdict.cycle;
        failing_stalls_ = set_up.stalls;
        return std::move(tracer.trace);
      }
      if (set_up.stalls == 0) break;
    }
    return std::nullopt;
  }

  /// Nothing if it does not end there, since it would then hang on sound RTL too.
  std::optional<std::uint64_t> cycles_on_the_models(const Program& program) {
    if (budget_ <= 0) return std::nullopt;
    const SetUp& set_up = case_.set_up;
    if (!models_ || !same_machine(models_set_up_, set_up)) {
      models_set_up_ = set_up;
      models_ = make_engine(
          {EngineKind::kTlm, isa::configuration(set_up.configuration), set_up.memory_latency});
    }
    models_->reset();
    program.load_into(*models_);
    const Stop stop = models_->run({.max_cycles = models_limit_});
    const Statistics counts = models_->statistics();
    budget_ -= kResetCost + static_cast<std::int64_t>(counts.instructions / 16);
    if (stop.reason != StopReason::kExit) return std::nullopt;
    if (models_limit_ == kFirstModelsLimit) models_limit_ = 4 * counts.cycles + kSpareCycles;
    return counts.cycles;
  }

  static bool same_machine(SetUp a, const SetUp& b) {
    a.stalls = b.stalls;
    a.halts = b.halts;
    a.reset = b.reset;
    return a == b;
  }

  Engine& engine() {
    if (!engine_ || !reuses_engine_ || !same_machine(engine_set_up_, case_.set_up)) {
      engine_set_up_ = case_.set_up;
      engine_ = case_.set_up.make_engine();
      budget_ -= kNewEngineCost;
    }
    return *engine_;
  }

  RandomCase case_;
  const Verdict::Kind kind_;
  std::uint64_t cycles_;  ///< to the latest failure
  std::uint64_t longest_accepted_ = 0;
  const bool reuses_engine_;
  std::int64_t budget_ = kBudget;
  std::uint64_t models_limit_ = kFirstModelsLimit;
  std::uint32_t failing_stalls_ = 0;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Engine> models_;
  SetUp engine_set_up_;
  SetUp models_set_up_;
};

Verdict run_alone(const RandomCase& drawn) {
  return run_case(*drawn.set_up.make_engine(), drawn.set_up, drawn.program);
}

}  // namespace

std::optional<RandomCase> shrink(const RandomCase& failing) {
  const Verdict verdict = run_alone(failing);
  if (!verdict.failed()) return std::nullopt;
  // One engine for all the tries is much quicker, but is no good for a fault that depends on what
  // reset leaves alone.
  for (const bool reuses_engine : {true, false}) {
    RandomCase small = Shrinker(failing, verdict, reuses_engine).run();
    const bool shrank = small.program.code.words != failing.program.code.words ||
                        small.program.data.size() != failing.program.data.size();
    if ((shrank || !reuses_engine) && run_alone(small).kind == verdict.kind) return small;
  }
  return failing;
}

}  // namespace synapsex::sim
