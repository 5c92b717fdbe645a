#include "sw/jobs/debugger.hpp"

#include <algorithm>
#include <utility>

#include "models/base/error.hpp"
#include "models/base/stopwatch.hpp"
#include "models/image/boot_block.hpp"
#include "sw/jobs/assemble.hpp"
#include "sw/jobs/debug_console.hpp"
#include "sw/jobs/debug_watcher.hpp"
#include "sw/jobs/replay.hpp"
#include "sw/jobs/waves.hpp"
#include "sw/report/saved_set.hpp"

namespace synapsex::jobs {
namespace {

constexpr std::uint64_t kCyclesBetweenCommands = 1 << 15;
constexpr double kSecondsBetweenStates = 0.04;
/// This far from a pause, with nothing to stop for, the tlm engine takes its fast path.
constexpr std::uint64_t kWatchedCycles = 1 << 18;
/// A waveform shows the end of the run.
constexpr std::uint64_t kWaveCycles = 10'000;

assembler::Assembly assemble_text(const ProgramText& program) {
  const assembler::Source source{program.path, program.text};
  return assembler::assemble({&source, 1}, program_options());
}

Image image_of(const ProgramText& program) {
  assembler::Assembly assembly = assemble_text(program);
  if (assembly.errors.empty()) return std::move(assembly.image);
  const assembler::Diagnostic& first = assembly.errors[0];
  if (first.line == 0) throw InputError("{}: {}", program.path, first.message);
  throw InputError("{}:{}: {}", first.path, first.line, first.message);
}

bool ends_the_run(const isa::Retirement& retirement) {
  const std::uint32_t address = retirement.address;
  const isa::ConsoleRegister written{address % isa::kConsole.size / 4};
  return retirement.write_lanes != 0 &&
         (isa::kConsole.contains(address) || isa::kConsoleMirror.contains(address)) &&
         (written == isa::ConsoleRegister::kExit || written == isa::ConsoleRegister::kFault);
}

class InstructionLimit final : public sim::Observer {
 public:
  explicit InstructionLimit(std::uint64_t count) : left_(count) {}
  bool retired(const isa::Retirement& /*retirement*/, std::uint64_t /*cycle*/) override {
    return --left_ != 0;
  }

 private:
  std::uint64_t left_;
};

class Debugger final : sim::Observer {
 public:
  Debugger(const Settings& settings, const DebugRequest& request, const DebugLink& link,
           const jobs::Observer& observer)
      : settings_(settings),
        link_(link),
        observer_(observer),
        image_(image_of(request.program)),
        machine_(settings),
        engine_(machine_.engine()),
        replay_(engine_, {}),
        watcher_(engine_, image_) {
    machine_.load(image_);
    const npu::HostHandler host =
        make_host(settings, {request.image, request.data, report::latest_prefix(settings.model)},
                  observer, replay_);
    replay_.connect([this, host](isa::Command command, const isa::Operands& operands) {
      if (recording_) return false;
      console_.settle();  // the answer will be repeated, so the input that led to it must be too
      return host(command, operands);
    });
    connect_console();
    watcher_.mark(engine_.registers());
  }

  void serve() {
    while (obey_commands()) {
      if (going_back_) rewind();
      advance();
      if (goal_ == Goal::kNone || since_shown_.seconds() > kSecondsBetweenStates) show();
    }
  }

 private:
  enum class Goal { kNone, kRun, kInstruction, kCycle, kFirstFetch, kEarlierStop };

  /// Until there is something to simulate. False at the end of the session.
  bool obey_commands() {
    while (!closed_ && !observer_.cancelled()) {
      const bool idle = waiting();
      if (going_back_ || (reading_ && !idle)) return true;
      const std::optional command = link_.next(idle);
      if (!command && !idle) return true;
      closed_ = !command;
      if (closed_) break;
      obey(*command);
      const bool shows = !going_back_ && command->action != DebugCommand::kWaves && cycle() != 0;
      if (shows && waiting()) show();
      if (idle && goal_ != Goal::kNone && !reading_) return true;
    }
    return false;
  }

  [[nodiscard]] bool waiting() const {
    return goal_ == Goal::kNone || (reading_ && !console_.can_read());
  }

  void obey(const DebugCommand& command) {
    switch (command.action) {
      case DebugCommand::kRun:
        return resume(Goal::kRun);
      case DebugCommand::kStep:
        return resume(Goal::kInstruction);
      case DebugCommand::kCycle:
        return resume(cycle() == 0 ? Goal::kFirstFetch : Goal::kCycle);
      case DebugCommand::kPause:
        // A system call is finished first, since it has borrowed registers.
        goal_ = goal_ == Goal::kRun && in_rom() && !reading_ ? Goal::kInstruction : Goal::kNone;
        return;
      case DebugCommand::kBack:
        going_back_ = !stops_.empty();
        if (going_back_) goal_ = Goal::kEarlierStop;
        return;
      case DebugCommand::kBreakpoints:
        breakpoints_ = watcher_.addresses_of(command.lines);
        return;
      case DebugCommand::kInput:
        return console_.type(command.text);
      case DebugCommand::kEndInput:
        return console_.end_input();
      case DebugCommand::kShowMemory:
        if (cycle() == 0) place_at_reset_ = command.text;
        return watcher_.show_memory(command.text);
      case DebugCommand::kWaves:
        return open_waves(command.text);
    }
  }

  void resume(Goal goal) {
    if (outcome_) return;
    if (goal_ == Goal::kNone && !reading_) {
      resumed_at_ = cycle();
      if (resumed_at_ != 0) stops_.push_back(resumed_at_);
      isa::Registers registers = engine_.registers();
      if (resumed_at_ == 0) {  // what the boot ROM sets is no news
        registers.gpr[kGlobalPointer] = boot::kGlobalPointer;
        registers.gpr[kStackPointer] = boot::kStackPointer;
      }
      watcher_.mark(registers);
    }
    goal_ = goal;
  }

  /// Going back is running again from reset, with the same input and the host's same answers.
  void rewind() {
    watcher_.mark(registers());
    going_back_ = false;
    outcome_.reset();
    resumed_at_ = stops_.back();
    stops_.pop_back();
    machine_.load(image_);
    replay_.rewind(engine_);
    console_.rewind();
    connect_console();
    watcher_.rewind();
  }

  void advance() {
    std::uint64_t cycles = kCyclesBetweenCommands;
    if (goal_ == Goal::kCycle || goal_ == Goal::kFirstFetch) cycles = 1;
    if (goal_ == Goal::kEarlierStop) cycles = std::min(cycles, resumed_at_ - cycle());
    const bool may_stop =
        goal_ == Goal::kInstruction || (goal_ == Goal::kRun && !breakpoints_.empty());
    const bool near_a_pause =
        cycle() < resumed_at_ + kWatchedCycles && resumed_at_ < cycle() + kWatchedCycles;
    const bool watched = watcher_.has_pipeline() || may_stop || near_a_pause;
    if (!watched) before_call_.reset();
    at_breakpoint_ = false;
    try {
      settle(machine_.guard([&] {
        return engine_.run({cycles, nullptr, watched ? this : nullptr});
      }));
    } catch (const std::runtime_error& error) {
      outcome_ = {Ending::kFault, 1, error.what(), engine_.registers()};
    }
    if (outcome_) goal_ = Goal::kNone;
  }

  void settle(const sim::Stop& stop) {
    if (stop.reason == sim::StopReason::kInterrupted) return;  // to go back, or for good
    if (stop.reason != sim::StopReason::kPaused && stop.reason != sim::StopReason::kCycleLimit) {
      outcome_ = machine_.explain(stop);
    } else if (goal_ == Goal::kEarlierStop && cycle() >= resumed_at_) {
      console_.forget_unread();
      goal_ = Goal::kNone;
    } else if (stop.reason == sim::StopReason::kPaused || goal_ == Goal::kCycle ||
               (goal_ == Goal::kFirstFetch && watcher_.program_begun())) {
      goal_ = Goal::kNone;
    }
  }

  bool retired(const isa::Retirement& retirement, std::uint64_t /*cycle*/) override {
    watcher_.sample(isa::Stall::kNone);
    if (retirement.exception == isa::Exception::kSyscall) {
      before_call_ = engine_.registers();
      before_call_->pc = retirement.pc;
    }
    const bool stepping = goal_ == Goal::kInstruction;
    if ((!stepping && (goal_ != Goal::kRun || breakpoints_.empty())) || ends_the_run(retirement)) {
      return true;
    }
    if (stepping) return in_rom();
    at_breakpoint_ = std::ranges::binary_search(breakpoints_, engine_.registers().pc);
    return !at_breakpoint_;
  }

  void stalled(isa::Stall cause, std::uint64_t /*cycles*/) override { watcher_.sample(cause); }

  void connect_console() {
    engine_.set_console(
        {[this] { return read_console(); }, [this](char byte, bool) { console_.write(byte); }});
  }

  /// The engine is in the middle of a cycle, so commands are taken here until it can go on.
  int read_console() {
    if (console_.can_read() || goal_ == Goal::kEarlierStop) return console_.read();
    reading_ = true;
    show();
    const bool open = obey_commands();
    reading_ = false;
    if (!open || going_back_) throw InputInterrupted();
    return console_.read();
  }

  void open_waves(const std::filesystem::path& folder) {
    const std::uint64_t instructions = engine_.statistics().instructions;
    if (instructions == 0) return observer_.note("Run or step the program first");
    recording_ = true;
    try {
      Settings traced = settings_;
      traced.engine = "rtl";
      std::uint64_t end = cycle();
      if (!watcher_.has_pipeline()) {
        // The tlm engine's cycles are estimates, but its instructions are the RTL's.
        Machine counter(traced);
        InstructionLimit limit(instructions);
        end = repeat_on(counter, 0, &limit);
      }
      traced.vcd = folder / "waves.vcd";
      std::filesystem::create_directories(folder);
      Machine machine(traced, {.from = end - std::min(end, kWaveCycles)});
      repeat_on(machine, end, nullptr);
      const sim::Recording& recording = *machine.recording();
      if (recording.cycles > 0) {
        observer_.note(
            show_waves(traced.vcd, write_views(image_, recording, traced.vcd, folder).front()));
      }
    } catch (const std::runtime_error& error) {
      observer_.note(error.what());
    }
    recording_ = false;
  }

  /// The run so far, for that many cycles or until `limit` stops it. Returns the cycles.
  std::uint64_t repeat_on(Machine& machine, std::uint64_t cycles, sim::Observer* limit) const {
    machine.load(image_);
    Replay again = replay_;
    again.rewind(machine.engine());
    machine.engine().set_console(console_.repeater());
    machine.run(observer_, cycles, limit);
    return machine.engine().statistics().cycles;
  }

  void show() {
    if (!place_at_reset_.empty()) watcher_.show_memory(std::exchange(place_at_reset_, {}));
    const isa::Registers now = registers();
    DebugState state{.status = status(),
                     .can_go_back = !stops_.empty(),
                     .statistics = engine_.statistics(),
                     .console = console_.take_news(status() == DebugState::kRunning)};
    watcher_.describe(now, state);
    if (state.status == DebugState::kExited) {
      state.message =
          fmt::format("$t9 = {}, exit code {}", static_cast<std::int32_t>(outcome_->result()),
                      outcome_->exit_code);
    } else if (state.status != DebugState::kRunning) {
      const bool inside = isa::kBootRom.contains(now.pc);
      state.line = watcher_.line_at(!inside ? now.pc : now.epc != 0 ? now.epc : image_.entry);
      state.message = outcome_ ? outcome_->message : describe_next(now.pc);
    }
    link_.show(state);
    since_shown_ = {};
  }

  [[nodiscard]] std::string describe_next(std::uint32_t pc) const {
    std::string text = watcher_.instruction_at(pc);
    if (isa::kBootRom.contains(pc)) return text + " (in the boot ROM)";
    const std::uint32_t line = watcher_.line_at(pc);
    const std::uint32_t after = watcher_.line_at(pc + 4);
    if (after != 0 && after < line) {
      return fmt::format("{} (line {} has moved after it, into its delay slot)", text, after);
    }
    const bool moved = line != 0 && watcher_.line_at(pc - 4) > line;
    return moved ? text + " (in the delay slot of the branch)" : text;
  }

  [[nodiscard]] DebugState::Status status() const {
    if (outcome_)
      return outcome_->ending == Ending::kExit ? DebugState::kExited : DebugState::kFailed;
    if (goal_ == Goal::kNone)
      return at_breakpoint_ ? DebugState::kAtBreakpoint : DebugState::kPaused;
    return reading_ ? DebugState::kWantsInput : DebugState::kRunning;
  }

  /// As the program knows them: a system call that waits for input has borrowed some.
  isa::Registers registers() {
    if (outcome_) return outcome_->registers;
    return reading_ && in_rom() && before_call_ ? *before_call_ : engine_.registers();
  }
  [[nodiscard]] std::uint64_t cycle() const { return engine_.statistics().cycles; }
  bool in_rom() { return isa::kBootRom.contains(engine_.registers().pc); }

  static constexpr int kGlobalPointer = 28;
  static constexpr int kStackPointer = 29;

  const Settings& settings_;
  const DebugLink& link_;
  const jobs::Observer& observer_;
  Image image_;
  Machine machine_;
  sim::Engine& engine_;
  Replay replay_;
  DebugWatcher watcher_;
  DebugConsole console_;

  Goal goal_ = Goal::kNone;
  std::vector<std::uint32_t> breakpoints_;
  std::vector<std::uint64_t> stops_;  ///< the cycles to go back to
  std::uint64_t resumed_at_ = 0;      ///< or, for kEarlierStop, where that is
  std::optional<Outcome> outcome_;
  std::optional<isa::Registers> before_call_;
  std::string place_at_reset_;  ///< to look up again, since no register held an address then
  Stopwatch since_shown_;
  bool at_breakpoint_ = false;
  bool reading_ = false;
  bool going_back_ = false;
  bool recording_ = false;
  bool closed_ = false;
};

}  // namespace

std::vector<Problem> check_program(const ProgramText& program) {
  std::vector<Problem> problems;
  for (const assembler::Diagnostic& error : assemble_text(program).errors) {
    problems.push_back(
        error.path == program.path || error.line == 0
            ? Problem{error.line, error.column, error.message}
            : Problem{.message = fmt::format("{}:{}: {}", error.path, error.line, error.message)});
  }
  return problems;
}

void debug(const Settings& settings, const DebugRequest& request, const DebugLink& link,
           const Observer& observer) {
  Debugger(settings, request, link, observer).serve();
}

}  // namespace synapsex::jobs
