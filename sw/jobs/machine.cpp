#include "sw/jobs/machine.hpp"

#include <algorithm>
#include <cstring>

#include "models/base/error.hpp"
#include "models/image/boot_block.hpp"
#include "sw/assembler/assembler.hpp"
#include "sw/jobs/assemble.hpp"
#include "sw/jobs/diagnosis.hpp"
#include "sw/runtime/runtime.hpp"

namespace synapsex::jobs {
namespace {

using boot::Variable;

sim::EngineOptions engine_options(const Settings& settings) {
  const sim::EngineKind kind = sim::engine_kind(settings.engine);
  const bool records = !settings.vcd.empty() || !settings.fst.empty();
  if (records && kind == sim::EngineKind::kTlm) {
    throw InputError("a waveform comes from the RTL; use --engine rtl or --engine lockstep");
  }
  return {.kind = kind,
          .configuration = isa::configuration(settings.configuration),
          .memory_latency = settings.memory_latency,
          .checked = records,
          .seed = settings.seed};
}

void load_segment(sim::Engine& engine, const Segment& segment) {
  const std::uint64_t size = segment.end() - segment.address;
  if (size > UINT32_MAX || isa::kBootRom.contains(segment.address) ||
      engine.memory().readable(segment.address, size) == nullptr) {
    throw InputError(
        "the program has {} bytes at {:#010x}, which do not fit the memory: there are {} MiB at "
        "{:#010x} and {} MiB at {:#010x}; synapsex-cc links for those",
        size, segment.address, isa::kText.size >> 20, isa::kText.base, isa::kData.size >> 20,
        isa::kData.base);
  }
  if (!segment.bytes.empty()) engine.write(segment.address, segment.bytes);
}

std::uint32_t heap_start(const Image& image) {
  std::uint32_t start = boot::kHeapStart;
  for (const Segment& segment : image.segments) {
    if (!isa::kData.contains(segment.address)) continue;
    start = std::max<std::uint32_t>(start, (segment.end() + 7) & ~7U);
  }
  return start;
}

void note_recording(const sim::Recording& recording, const sim::WaveRequest& request,
                    const Observer& observer) {
  if (recording.cycles == 0 && request.from != UINT64_MAX) {
    observer.note(fmt::format("no waveform: the run ended before cycle {}", request.from));
  } else if (recording.capped) {
    observer.note(fmt::format(
        "{}: the waveform stops at cycle {}, to stay under {} MiB; {}run and waves take --from, "
        "--at, --scope and --max-mib",
        (request.vcd.empty() ? request.fst : request.vcd).string(),
        recording.first_cycle + recording.cycles, request.max_mebibytes,
        request.vcd.empty() ? "" : "--fst alone holds more, and "));
  }
}

}  // namespace

Image load_program(const std::vector<std::filesystem::path>& files) {
  return assembler::load_image(files, program_options());
}

std::uint32_t Outcome::result() const { return registers.gpr[boot::kResultRegister]; }

void Outcome::require_success() const {
  if (ending != Ending::kExit) throw std::runtime_error(message);
  if (exit_code == 0) return;
  throw std::runtime_error(fmt::format("the program ended with exit code {}", exit_code));
}

Machine::Machine(const Settings& settings, sim::WaveRequest waves)
    : Machine(settings, sim::make_engine(engine_options(settings)), std::move(waves)) {}

Machine::Machine(const Settings& settings, std::unique_ptr<sim::Engine> engine,
                 sim::WaveRequest waves)
    : seed_(settings.mask_seed()), engine_(std::move(engine)), waves_(std::move(waves)) {
  waves_.vcd = settings.vcd;
  waves_.fst = settings.fst;
  engine_->write(isa::kBootRom.base, runtime::boot_rom());
}

void Machine::load(const Image& image, std::uint32_t passes) {
  if (image_ != nullptr) engine_->restart();
  image_ = &image;
  for (const Segment& segment : image.segments) load_segment(*engine_, segment);

  const auto set = [this](Variable variable, std::uint32_t value) {
    engine_->write_words(boot::address_of(variable), {&value, 1});
  };
  // Compiled code needs a stack on a multiple of 8, which MARS's is not.
  set(Variable::kStackPointer, boot::kStackPointer & (image.assembled ? ~0U : ~15U));
  set(Variable::kGlobalPointer,
      image.assembled ? boot::kGlobalPointer : image.address_of("_gp").value_or(0));
  set(Variable::kEntry, image.entry);
  const bool starts_at_main = std::ranges::any_of(image.symbols, [&](const Symbol& symbol) {
    return symbol.name == "main" && symbol.address == image.entry;
  });
  set(Variable::kReturnAddress, starts_at_main ? boot::kMainReturn : 0);
  set(Variable::kHandler, image.word_at(boot::kHandlerAddress) ? boot::kHandlerAddress : 0);
  set(Variable::kHeapEnd, heap_start(image));
  set(Variable::kSeed, seed_);
  set(Variable::kNpuPasses, passes != 0 ? passes : isa::kDefaultPasses);
}

Outcome Machine::run(const Observer& observer, std::uint64_t max_cycles, sim::Observer* watcher) {
  const sim::RunOptions options{max_cycles, observer.interrupt, watcher};
  return explain(guard([&] {
    if (!waves_.wanted() || recording_) return engine_->run(options);
    sim::Stop stop = sim::record(*engine_, *image_, waves_, options, recording_.emplace());
    note_recording(*recording_, waves_, observer);
    return stop;
  }));
}

sim::Stop Machine::guard(const std::function<sim::Stop()>& work) {
  try {
    return work();
  } catch (const InputInterrupted&) {
    return {sim::StopReason::kInterrupted};
  } catch (const InputError& error) {
    const std::string place = locate_command(*engine_, *image_);
    if (place.empty()) throw;
    throw InputError("{}: {}", place, error.what());
  }
}

Outcome Machine::explain(const sim::Stop& stop) { return diagnose(*engine_, *image_, stop); }

}  // namespace synapsex::jobs
