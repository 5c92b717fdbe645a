#include "sim/trace/recorder.hpp"

#include <algorithm>
#include <unordered_map>

#include "models/base/error.hpp"
#include "models/isa/instructions.hpp"
#include "sim/trace/view.hpp"

namespace synapsex::sim {
namespace {

/// How often the size of the file is looked at.
constexpr std::uint64_t kCyclesPerSlice = 1024;

class LabelWatcher : public Observer {
 public:
  LabelWatcher(const Image& image, Recording& recording) : recording_(recording) {
    for (const Symbol& symbol : image.symbols) {
      if (symbol.code) unseen_.emplace(symbol.address, symbol.name);
    }
  }
  bool retired(const isa::Retirement& retirement, std::uint64_t cycle) override {
    if (auto label = unseen_.extract(retirement.pc)) {
      recording_.markers.push_back({label.mapped(), cycle});
    }
    if (recording_.entry_cycle == 0 && !isa::kBootRom.contains(retirement.pc)) {
      recording_.entry_cycle = cycle;
    }
    return true;
  }

 private:
  std::unordered_map<std::uint32_t, std::string> unseen_;
  Recording& recording_;
};

class TriggerWatcher : public Observer {
 public:
  explicit TriggerWatcher(const Trigger& trigger) : trigger_(trigger) {}

  // An OP_NEUR retires when its command ends, so the start is where the one before it retired.
  bool retired(const isa::Retirement& retirement, std::uint64_t cycle) override {
    const bool is_command = trigger_.command && isa::decode(retirement.word) == isa::Op::kCop2 &&
                            isa::CommandWord::decode(retirement.word).command == trigger_.command;
    if (is_command || retirement.pc == trigger_.address) return false;
    previous_cycle = cycle;
    return true;
  }
  std::uint64_t previous_cycle = 0;

 private:
  const Trigger& trigger_;
};

void check_scopes(const WaveRequest& request, const std::string& header) {
  if (request.scopes.empty()) return;
  const std::map signals = declared_signals(header);
  for (const std::string& scope : request.scopes) {
    const std::string name = "TOP." + scope;
    const auto inside = signals.lower_bound(name + '.');
    if (signals.contains(name) ||
        (inside != signals.end() && inside->first.starts_with(name + '.')))
      continue;
    throw InputError(
        "the RTL has no scope '{}'; choose soc.cpu, soc.npu, soc.crossbar or another instance",
        scope);
  }
}

}  // namespace

Stop record(Engine& engine, const Image& image, const WaveRequest& request,
            const RunOptions& options, Recording& recording) {
  const std::uint64_t limit = options.max_cycles == 0 ? UINT64_MAX : options.max_cycles;
  const auto now = [&engine] { return engine.statistics().cycles; };
  Stop stop{StopReason::kCycleLimit};
  // False once the run is over.
  const auto run_until = [&](std::uint64_t cycle, Observer* observer) {
    const std::uint64_t end = std::min(cycle, limit);
    if (stop.reason == StopReason::kCycleLimit && now() < end) {
      stop = engine.run({end == UINT64_MAX ? 0 : end - now(), options.interrupt, observer});
    }
    return stop.reason == StopReason::kCycleLimit && now() < limit;
  };

  recording = {.first_cycle = request.from, .words = request.words};
  if (!run_until(request.from, options.observer)) return stop;
  WaveFile file(request);
  LabelWatcher labels(image, recording);
  Observers observers{file.start(engine), &labels, options.observer};
  const std::uint64_t end =
      request.cycles == 0 ? UINT64_MAX : now() + std::min(request.cycles, UINT64_MAX - now());
  while (now() < end && !file.full() &&
         run_until(std::min(end, now() + kCyclesPerSlice), &observers)) {
  }
  file.close();
  recording.capped = file.full();
  recording.header = file.header();
  check_scopes(request, recording.header);
  const std::uint64_t last = file.full() ? file.last_cycle() : now();
  recording.cycles = std::max(last, request.from + 1) - request.from;
  std::erase_if(recording.markers, [last](const Marker& marker) { return marker.cycle > last; });
  run_until(limit, options.observer);
  return stop;
}

Stop find_trigger(Engine& engine, const Trigger& trigger, RunOptions options,
                  std::optional<std::uint64_t>& cycle) {
  TriggerWatcher watcher(trigger);
  options.observer = trigger.mismatch ? nullptr : &watcher;
  Stop stop = engine.run(options);
  if (stop.reason == StopReason::kPaused) cycle = watcher.previous_cycle;
  if (stop.reason == StopReason::kMismatch && trigger.mismatch) cycle = engine.statistics().cycles;
  return stop;
}

Observers::Observers(std::initializer_list<Observer*> all) : all_(all) {
  std::erase(all_, nullptr);
}

bool Observers::retired(const isa::Retirement& retirement, std::uint64_t cycle) {
  bool go_on = true;
  for (Observer* observer : all_) go_on &= observer->retired(retirement, cycle);
  return go_on;
}

void Observers::stalled(isa::Stall cause, std::uint64_t cycles) {
  for (Observer* observer : all_) observer->stalled(cause, cycles);
}

}  // namespace synapsex::sim
