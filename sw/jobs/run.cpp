#include "sw/jobs/run.hpp"

#include <algorithm>
#include <charconv>

#include "models/base/bytes.hpp"
#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/text.hpp"
#include "sim/debug/gdb_server.hpp"
#include "sim/trace/listing.hpp"
#include "sw/assembler/context.hpp"
#include "sw/assembler/elf.hpp"
#include "sw/jobs/replay.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

/// Enough to see the triggering instruction enter the pipeline.
constexpr std::uint64_t kCyclesBeforeTrigger = 8;
constexpr std::uint64_t kCyclesBeforeMismatch = 1000;
constexpr std::size_t kMaxWatchedWords = 1024;
constexpr std::uint32_t kMaxPrintedDumpBytes = 1U << 20;

std::optional<std::uint32_t> parse_number(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.begin() + (hexadecimal ? 2 : 0), text.end(), value,
                                            hexadecimal ? 16 : 10);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

struct Load {
  fs::path file;
  std::uint32_t address = 0;
  std::string bytes;
};

void require_memory(sim::Engine& engine, std::uint32_t address, std::uint32_t size,
                    std::string_view option) {
  if (engine.memory().readable(address, size) != nullptr && !isa::kBootRom.contains(address))
    return;
  throw InputError(
      "{}: {} bytes at {:#010x} do not lie in one memory; data is at {:#010x} ({} MiB) "
      "and external memory at {:#010x} ({} MiB)",
      option, size, address, isa::kData.base, isa::kData.size >> 20, isa::kExternal.base,
      isa::kExternal.size >> 20);
}

Load parse_load(const Image& image, sim::Engine& engine, const std::string& text) {
  const std::size_t at = text.rfind('@');
  if (at == std::string::npos) throw InputError("--load takes FILE@ADDRESS, not '{}'", text);
  Load load{text.substr(0, at), parse_address(image, text.substr(at + 1), "--load")};
  load.bytes = read_file(load.file, isa::kExternal.size);
  require_memory(engine, load.address, load.bytes.size(), "--load");
  return load;
}

Dump parse_dump(const Image& image, sim::Engine& engine, const std::string& text,
                std::string_view option) {
  const std::string range = text.substr(0, text.find('='));
  const std::size_t colon = range.find(':');
  const std::uint32_t size =
      colon == std::string::npos ? 0 : parse_number(range.substr(colon + 1)).value_or(0);
  if (size == 0 || text.size() == range.size() + 1) {
    throw InputError("{} takes ADDRESS:BYTES, such as table:16, not '{}'", option, text);
  }
  Dump dump{range.substr(0, colon), parse_address(image, range.substr(0, colon), option), size,
            range == text ? "" : text.substr(range.size() + 1)};
  require_memory(engine, dump.address, size, option);
  return dump;
}

void watch(const Dump& range, std::vector<sim::WatchedWord>& words) {
  if (words.size() + range.size / 4 > kMaxWatchedWords) {
    throw InputError("--memory puts at most {} bytes in a waveform", 4 * kMaxWatchedWords);
  }
  std::string name = range.name;
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  for (std::uint32_t at = range.address & ~3U; at < range.address + range.size; at += 4) {
    words.push_back({fmt::format("{}_{}", name, at - (range.address & ~3U)), at});
  }
}

sim::Trigger parse_trigger(const Image& image, const Settings& settings, const std::string& text) {
  if (text.empty()) return {};
  const std::string lower = lower_case(text);
  if (!image.address_of(text)) {
    if (lower == "mismatch") {
      if (settings.engine == "lockstep") return {.mismatch = true};
      throw InputError("--at mismatch needs --engine lockstep");
    }
    for (std::uint32_t code = 0; code < 64; ++code) {
      const std::string name = lower_case(sim::command_name(isa::Command{code}));
      if (name == lower || name.ends_with(" " + lower)) return {.command = isa::Command{code}};
    }
  }
  return {.address = parse_address(image, text, "--at")};
}

/// A run that only looks for an instruction can use the fast model, which has the same cycles. A
/// mismatch may be a failed assertion, which only the model that records has.
Settings for_first_run(Settings settings, const sim::Trigger& trigger) {
  if (trigger.wanted() && !trigger.mismatch && settings.engine != "tlm") {
    settings.vcd = settings.fst = fs::path();
  }
  return settings;
}

class Session {
 public:
  Session(const Settings& settings, const RunRequest& request, const Observer& observer)
      : settings_(settings),
        request_(request),
        observer_(observer),
        result_{load_program(request.program)},
        trigger_(parse_trigger(result_.image, settings, request.trigger)),
        machine_(std::make_unique<Machine>(for_first_run(settings, trigger_), request.waves)) {
    for (const std::string& text : request.loads) {
      loads_.push_back(parse_load(result_.image, engine(), text));
    }
    for (const std::string& text : request.dumps) {
      const Dump& dump =
          result_.dumps.emplace_back(parse_dump(result_.image, engine(), text, "--dump"));
      if (!dump.file.empty() || dump.size <= kMaxPrintedDumpBytes) continue;
      throw InputError("--dump prints at most {} bytes; write {}=FILE", kMaxPrintedDumpBytes, text);
    }
    for (const std::string& text : request.watched) {
      watch(parse_dump(result_.image, engine(), text, "--memory"), machine_->waves().words);
    }
    for (std::string& scope : machine_->waves().scopes) {
      if (scope.starts_with("TOP.")) scope.erase(0, 4);
      if (scope != "soc" && !scope.starts_with("soc.")) scope.insert(0, "soc.");
    }
    check_options();
  }

  RunResult run() {
    const Image& image = result_.image;
    std::optional<sim::InstructionTrace> trace;
    std::optional<sim::Profiler> profiler;
    if (request_.trace) trace.emplace(image, request_.trace_lines, request_.trace);
    if (request_.profile) profiler.emplace(image);
    sim::Observers watchers{trace ? &*trace : nullptr, profiler ? &*profiler : nullptr};

    load();
    if (trigger_.wanted()) {
      result_.outcome = run_from_trigger(watchers.get());
    } else {
      engine().set_console(request_.console);
      engine().set_host(make_host(settings_, request_.host, observer_, engine().memory(), &image));
      result_.outcome = request_.gdb_port
                            ? debug(*request_.gdb_port, watchers.get())
                            : machine_->run(observer_, request_.max_cycles, watchers.get());
    }
    if (profiler) result_.profile = profiler->profile();
    result_.recording = machine_->recording();
    for (Dump& dump : result_.dumps) {
      std::vector<std::uint8_t> bytes = engine().read(dump.address, dump.size);
      if (dump.file.empty()) {
        dump.bytes = std::move(bytes);
      } else {
        write_file(dump.file, chars_of(bytes));
      }
    }
    return std::move(result_);
  }

 private:
  sim::Engine& engine() { return machine_->engine(); }

  void check_options() const {
    const sim::WaveRequest& waves = request_.waves;
    const bool records = !settings_.vcd.empty() || !settings_.fst.empty();
    if (!records && (trigger_.wanted() || waves.from + waves.cycles > 0 || !waves.scopes.empty() ||
                     !request_.watched.empty())) {
      throw InputError(
          "--at, --from, --cycles, --scope and --memory choose what a waveform holds; add "
          "--vcd FILE or --fst FILE");
    }
    if (records && request_.gdb_port) {
      throw InputError(
          "--gdb cannot record a waveform, since halting changes the timing; use --at");
    }
    if (trigger_.wanted() && waves.from > 0) throw InputError("give --at or --from, not both");

    std::vector<fs::path> taken = request_.program;
    taken.push_back(request_.host.image);
    for (const SourceFile& file : result_.image.files) taken.emplace_back(file.path);
    for (const Load& load : loads_) taken.push_back(load.file);
    std::vector<fs::path> outputs{settings_.vcd, settings_.fst};
    for (const Dump& dump : result_.dumps) outputs.push_back(dump.file);
    std::erase(outputs, "");
    for (fs::path& output : outputs) {
      for (const fs::path& input : taken) refuse_to_replace(output, {input});
      if (!fs::is_directory(fs::absolute(output).parent_path())) {
        throw InputError("{}: its folder does not exist; create it first", output.string());
      }
      output = fs::absolute(output).lexically_normal();
    }
    std::ranges::sort(outputs);
    if (const auto twice = std::ranges::adjacent_find(outputs); twice != outputs.end()) {
      throw InputError("{}: two outputs have this name; give each its own", twice->string());
    }
  }

  void load() {
    machine_->load(result_.image);
    for (const Load& load : loads_) {
      engine().write(load.address, bytes_of(load.bytes));
    }
  }

  Outcome run_from_trigger(sim::Observer* watcher) {
    Replay replay(engine(), request_.console);
    replay.connect(make_host(settings_, request_.host, observer_, replay));
    std::optional<std::uint64_t> cycle;
    const sim::Stop stop = machine_->guard([&] {
      return sim::find_trigger(engine(), trigger_, {request_.max_cycles, observer_.interrupt},
                               cycle);
    });
    if (!cycle) {
      observer_.note(fmt::format("no waveform: the run did not reach '{}'", request_.trigger));
      if (watcher == nullptr || observer_.cancelled()) return machine_->explain(stop);
    }
    const std::uint64_t window = request_.waves.cycles;
    const std::uint64_t lead = !trigger_.mismatch ? std::min(kCyclesBeforeTrigger, window - 1)
                               : window != 0      ? window
                                                  : kCyclesBeforeMismatch;
    machine_->waves().from = cycle ? *cycle - std::min(lead, *cycle) : UINT64_MAX;
    // A new one, because what reset leaves alone would show the first run's values.
    machine_ = std::make_unique<Machine>(settings_, machine_->waves());
    load();
    replay.rewind(engine());
    return machine_->run(observer_, request_.max_cycles, watcher);
  }

  Outcome debug(std::uint16_t port, sim::Observer* watcher) {
    const TemporaryFolder folder;
    fs::path executable = fs::absolute(request_.program[0]);
    if (!assembler::is_elf(read_file(executable))) {
      executable = folder.path() / "program.elf";
      write_file(executable, assembler::write_elf(result_.image));
    }
    const sim::GdbOptions options{
        .port = port,
        .entry = result_.image.entry,
        .executable = executable,
        .listening =
            [this](std::uint16_t chosen) {
              observer_.note(fmt::format(
                  "waiting for GDB: gdb-multiarch -ex 'target remote 127.0.0.1:{}'", chosen));
            },
        .explain =
            [this](const sim::Stop& stop) {
              const Outcome outcome = machine_->explain(stop);
              return sim::Crash{outcome.registers, outcome.message};
            },
        .run = {request_.max_cycles, observer_.interrupt, watcher}};
    const sim::Stop stop = machine_->guard([&] { return sim::serve_gdb(engine(), options); });
    if (stop.reason != sim::StopReason::kPaused) return machine_->explain(stop);
    return machine_->run(observer_, request_.max_cycles, watcher);
  }

  const Settings& settings_;
  const RunRequest& request_;
  const Observer& observer_;
  RunResult result_;
  sim::Trigger trigger_;
  std::unique_ptr<Machine> machine_;
  std::vector<Load> loads_;
};

}  // namespace

std::uint32_t parse_address(const Image& image, std::string_view text, std::string_view option) {
  const std::string_view name = text.substr(0, text.find('+'));
  const std::optional offset = name == text ? 0 : parse_number(text.substr(name.size() + 1));
  const std::optional base = parse_number(name) ? parse_number(name) : image.address_of(name);
  if (base && offset) return *base + *offset;
  std::vector<std::string_view> labels;
  labels.reserve(image.symbols.size());
  for (const Symbol& symbol : image.symbols) labels.push_back(symbol.name);
  throw InputError("{}: '{}' is not an address or a label of the program{}", option, text,
                   base ? "" : assembler::suggestion(name, labels));
}

RunResult run(const Settings& settings, const RunRequest& request, const Observer& observer) {
  return Session(settings, request, observer).run();
}

}  // namespace synapsex::jobs
