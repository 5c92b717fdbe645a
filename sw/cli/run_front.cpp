#include "sw/cli/run_front.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>

#include "models/base/error.hpp"
#include "models/isa/instructions.hpp"

namespace synapsex::cli {
namespace {

using report::Json;

constexpr std::size_t kFlushBytes = 4096;
constexpr std::size_t kProfileRows = 20;

/// "LoadUse" as "load_use".
std::string snake_case(std::string_view name) {
  std::string text;
  for (const char c : name) {
    if (std::isupper(c) != 0 && !text.empty()) text += '_';
    text += static_cast<char>(std::tolower(c));
  }
  return text;
}

Json registers_json(const jobs::RunResult& result) {
  const isa::Registers& registers = result.outcome.registers;
  Json::Object members;
  for (std::uint32_t number = 0; number < 32; ++number) {
    members.emplace_back(isa::register_name(number), registers.gpr[number]);
  }
  for (const RegisterAlias& alias : result.image.aliases) {
    if (alias.name.starts_with('$')) members.emplace_back(alias.name, registers.gpr[alias.number]);
  }
  return Json(members).add("hi", registers.hi).add("lo", registers.lo).add("pc", registers.pc);
}

std::vector<std::uint32_t> words_of(const jobs::Dump& dump) {
  std::vector<std::uint32_t> words(dump.bytes.size() / 4);
  std::copy_n(dump.bytes.begin(), 4 * words.size(), reinterpret_cast<std::uint8_t*>(words.data()));
  return words;
}

Json dump_json(const jobs::Dump& dump) {
  Json json{{"name", dump.name}, {"address", dump.address}, {"size", dump.size}};
  if (!dump.file.empty()) return json.add("file", dump.file);
  return json.add("bytes", dump.bytes).add("words", words_of(dump));
}

std::string dump_text(const jobs::Dump& dump) {
  constexpr std::size_t kPerRow = 16;
  std::string text = fmt::format("{}:\n", printable(dump.name));
  const std::vector<std::uint32_t> words = words_of(dump);
  for (std::size_t row = 0; row < dump.bytes.size(); row += kPerRow) {
    std::string bytes;
    std::string decimal;
    for (std::size_t at = row; at < std::min(row + kPerRow, dump.bytes.size()); ++at) {
      bytes += fmt::format("{}{:02x}", at % 4 == 0 ? "  " : " ", dump.bytes[at]);
      if (at % 4 == 3) decimal += fmt::format(" {}", static_cast<std::int32_t>(words[at / 4]));
    }
    text += fmt::format("  {:08x}{:<52} |{}\n", dump.address + row, bytes, decimal);
  }
  return text;
}

Json rows_json(const std::vector<sim::ProfileRow>& rows) {
  Json::Array list;
  for (const auto& [name, source, cost] : rows) {
    Json::Object stalls;
    for (std::size_t cause = 1; cause < cost.stalls.size(); ++cause) {
      stalls.emplace_back(snake_case(sim::kStallNames[cause]), cost.stalls[cause]);
    }
    list.push_back({{"name", name},
                    {"cycles", cost.cycles},
                    {"instructions", cost.instructions},
                    {"boot_rom", cost.boot_rom},
                    {"stalls", stalls}});
  }
  return list;
}

/// A cause that cost nothing gets no column.
std::string profile_text(const sim::Cost& total, std::span<const sim::ProfileRow> rows,
                         std::string_view kind) {
  const auto causes = [&total](const auto& cell) {
    std::string text;
    for (std::size_t cause = 1; cause < total.stalls.size(); ++cause) {
      if (total.stalls[cause] != 0) text += fmt::format(" {:>9}", cell(cause));
    }
    return text;
  };
  std::string text =
      fmt::format("\n{:>10} {:>6} {:>12}{} {:>9}  {}\n", "cycles", "share", "instructions",
                  causes([](std::size_t cause) { return snake_case(sim::kStallNames[cause]); }),
                  "boot_rom", kind);
  for (const sim::ProfileRow& row : rows.first(std::min(rows.size(), kProfileRows))) {
    text += fmt::format(
        "{:>10} {:>5.1f}% {:>12}{} {:>9}  {}{}{}\n", row.cost.cycles,
        100.0 * row.cost.cycles / std::max<std::uint64_t>(total.cycles, 1), row.cost.instructions,
        causes([&row](std::size_t cause) { return row.cost.stalls[cause]; }), row.cost.boot_rom,
        printable(row.name), row.source.empty() ? "" : "  ", printable(row.source));
  }
  if (rows.size() <= kProfileRows) return text;
  return text + fmt::format("{:>10} more, which --json lists\n", rows.size() - kProfileRows);
}

void add_result(const jobs::RunResult& result, Json& json) {
  const jobs::Outcome& outcome = result.outcome;
  json.add("exit_code", outcome.exit_code)
      .add("cycles", outcome.statistics.cycles)
      .add("instructions", outcome.statistics.instructions)
      .add("instructions_compared", outcome.statistics.instructions_compared)
      .add("npu_jobs_compared", outcome.statistics.npu_jobs_compared)
      .add("registers", registers_json(result))
      .add("sim_seconds", outcome.statistics.sim_seconds)
      .add("host_seconds", outcome.statistics.host_seconds);
  if (!outcome.message.empty()) json.add("error", outcome.message);
  Json::Array dumps;
  for (const jobs::Dump& dump : result.dumps) dumps.push_back(dump_json(dump));
  if (!dumps.empty()) json.add("dumps", dumps);
  if (result.profile) {
    json.add("profile", {{"functions", rows_json(result.profile->functions)},
                         {"lines", rows_json(result.profile->lines)}});
  }
  if (result.recording && result.recording->cycles > 0) {
    json.add("waveform", {{"first_cycle", result.recording->first_cycle},
                          {"cycles", result.recording->cycles},
                          {"capped", result.recording->capped}});
  }
}

}  // namespace

std::vector<Option> RunFront::options() {
  sim::WaveRequest& waves = request_.waves;
  return {
      {"PROGRAM", &request_.program, "An ELF file, or one or more assembly files"},
      {"--image", &request_.host.image, "The picture that INFER_ANN classifies", "FILE"},
      {"--data", &request_.host.data, "Class-named folders for TRAIN_ANN", "DIR"},
      {"--load", &request_.loads, "Put a file in memory first; ADDR may be a label", "FILE@ADDR"},
      {"--dump", &request_.dumps, "Print or save memory at the end", "ADDR:BYTES[=FILE]"},
      {"--max-cycles", &request_.max_cycles, "Stop there; 0 for no limit"},
      {"--gdb", &gdb_port_, "Wait for GDB on this port of 127.0.0.1; 0 for any", "PORT"},
      {"--trace", &trace_, "List each instruction with its source line"},
      {"--trace-limit", &request_.trace_lines, "Lines of that list; 0 for no limit"},
      {"--profile", &request_.profile, "Show cycles and stalls by function and line"},
      {"--from", &waves.from, "Start the waveform at this cycle"},
      {"--at", &request_.trigger, "Start it at a label, an OP_NEUR command, or 'mismatch'", "WHAT"},
      {"--cycles", &waves.cycles, "Length of the waveform"},
      {"--scope", &waves.scopes, "Record only this part, such as soc.cpu; may be repeated", "NAME"},
      {"--memory", &request_.watched, "Add these words of memory to the waveform", "ADDR:BYTES"},
      {.name = "--max-mib",
       .value = &waves.max_mebibytes,
       .help = "Size at which the waveform stops",
       .least = 1,
       .most = 1 << 20}};
}

void RunFront::run(Terminal& terminal, const std::function<void(const jobs::RunRequest&)>& job) {
  if (!gdb_port_.empty()) {
    const char* const end = gdb_port_.data() + gdb_port_.size();
    const auto parsed = std::from_chars(gdb_port_.data(), end, request_.gdb_port.emplace());
    if (parsed.ec != std::errc{} || parsed.ptr != end) {
      throw InputError("--gdb takes a port from 0 to 65535, not '{}'", gdb_port_);
    }
  }
  request_.console.read = [this, &terminal] {
    flush(terminal);
    const int byte = Terminal::interrupted() ? EOF : std::getchar();
    if (Terminal::interrupted()) throw jobs::InputInterrupted{};
    return byte;
  };
  request_.console.write = [this, &terminal](char byte, bool is_error) {
    if (is_error) {
      flush(terminal);
      std::fputc(byte, stderr);
      if (terminal.json()) error_console_ += byte;
      return;
    }
    console_ += byte;
    printed_ = true;
    in_line_ = byte != '\n';
    if (!in_line_ || console_.size() >= kFlushBytes || request_.gdb_port) flush(terminal);
  };
  if (trace_) {
    request_.trace = [this, &terminal](std::string_view line) {
      if (terminal.json()) return terminal.note(line.substr(0, line.size() - 1));
      end_line(terminal);
      console_ += printable(line);
      if (console_.size() >= kFlushBytes) flush(terminal);
    };
  }
  try {
    job(request_);
  } catch (const std::exception&) {
    end_line(terminal);
    flush(terminal);
    throw;
  }
}

void RunFront::flush(Terminal& terminal) {
  if (!terminal.json() && !console_.empty()) terminal.write(std::exchange(console_, {}));
}

void RunFront::end_line(Terminal& terminal) {
  if (!terminal.json() && std::exchange(in_line_, false)) console_ += '\n';
}

int RunFront::report(const jobs::RunResult& result, Terminal& terminal, Json& json) {
  const jobs::Outcome& outcome = result.outcome;
  const bool exited = outcome.ending == jobs::Ending::kExit;
  if (!result.dumps.empty() || result.profile || isatty(STDOUT_FILENO) != 0) end_line(terminal);
  flush(terminal);
  if (terminal.json()) {
    add_result(result, json);
    json.add("console", console_).add("error_console", error_console_);
  }
  for (const jobs::Dump& dump : result.dumps) {
    if (dump.file.empty() && !terminal.json()) terminal.write(dump_text(dump));
  }
  if (result.profile) {
    terminal.write(profile_text(result.profile->total, result.profile->functions, "function"));
    terminal.write(profile_text(result.profile->total, result.profile->lines, "line"));
  }
  if (!exited) {
    terminal.error(outcome.message);
    return Terminal::interrupted() ? kInterrupted : kFailed;
  }

  // A program that prints has standard output to itself.
  std::string summary;
  if (result.image.assembled) {
    const std::string answer = fmt::format("$t9 = {}", static_cast<std::int32_t>(outcome.result()));
    if (printed_) summary = answer + ", ";
    if (!printed_) terminal.print("{}\n", answer);
  }
  if (!terminal.json()) {
    terminal.note(fmt::format("{}exit code {}, {} instructions, {} cycles", summary,
                              outcome.exit_code, outcome.statistics.instructions,
                              outcome.statistics.cycles));
  }
  return outcome.exit_code == 0 ? kSuccess : kFailed;
}

}  // namespace synapsex::cli
