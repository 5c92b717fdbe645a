#include "sw/jobs/regress_failure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "models/base/files.hpp"
#include "sim/regress/case_file.hpp"
#include "sim/regress/shrink.hpp"
#include "sw/jobs/machine.hpp"
#include "sw/jobs/waves.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kCyclesBefore = 5'000;
constexpr std::uint64_t kCyclesAfter = 2'000;  // a hang has any number
constexpr std::uint64_t kCyclesOnScreen = 12;
constexpr std::size_t kMostInstructionsShown = 20;

std::string shell_word(const fs::path& path) {
  std::string text = (path.string().starts_with('-') ? "./" : "") + path.string();
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
  };
  if (std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

/// One that is new, since the user may have edited or kept what an earlier run left.
fs::path new_folder(const fs::path& parent, const std::string& name) {
  fs::path folder = parent / name;
  for (int number = 2; !fs::create_directories(folder); ++number) {
    folder = parent / fmt::format("{}-{}", name, number);
  }
  return folder;
}

std::string options_of(const Settings& settings, const std::string& configuration,
                       std::uint32_t memory_latency) {
  std::string text = fmt::format(" --seed {}", settings.seed);
  if (!configuration.empty()) text += " --config " + configuration;
  if (memory_latency != 0) text += fmt::format(" --mem-latency {}", memory_latency);
  return text;
}

std::string listing(const sim::Program& program) {
  std::string text;
  if (program.instructions() > kMostInstructionsShown) return text;
  for (const sim::MachineCode* code : {&program.code, &program.handler}) {
    for (std::uint32_t i = 0; i + 1 < code->words.size(); ++i) {
      const std::uint32_t pc = code->base + 4 * i;
      text += fmt::format("\n  {:#010x}  {}", pc, isa::disassemble(code->words[i], pc));
    }
  }
  return text;
}

void add_waves(const Settings& settings, const Subject& subject, const sim::Verdict& verdict,
               const fs::path& folder, RegressFailure& failure) {
  const std::uint64_t before = std::min(verdict.cycle, kCyclesBefore);
  const sim::WaveRequest request{
      .vcd = folder / "waves.vcd", .from = verdict.cycle - before, .cycles = before + kCyclesAfter};
  sim::Recording recording = record_subject(settings, subject, request);
  if (recording.header.empty()) return;
  const Image image = load_program({subject.file});
  const bool waits_for_npu =
      isa::decode(image.word_at(verdict.stop.value).value_or(0)) == isa::Op::kCop2;
  const bool of_npu = verdict.kind == sim::Verdict::kNpuDiffers ||
                      (verdict.kind == sim::Verdict::kHangs && waits_for_npu);
  recording.markers = {{verdict.kind == sim::Verdict::kHangs ? "hang" : "mismatch", verdict.cycle}};
  recording.opening_cycle = verdict.cycle - std::min(before, (of_npu ? 10 : 1) * kCyclesOnScreen);
  const sim::Bytes rom = subject.is_case ? sim::Program{{image.entry}}.rom() : sim::Bytes{};
  write_views(image, recording, request.vcd, folder, rom.data);
  failure.dump = request.vcd;
  failure.view = folder / (of_npu ? "npu.gtkw" : "pipeline.gtkw");
}

}  // namespace

std::string RegressFailure::text() const {
  std::string all = fmt::format("Mismatch in {} ({})\n{}\n", name, set_up, message);
  if (!shrunk.empty()) all += fmt::format("Shrunk to {}\n", shrunk);
  if (!view.empty())
    all += fmt::format("Waves:  gtkwave {} {}\n", shell_word(dump), shell_word(view));
  return all + fmt::format("Replay: {}\n", replay);
}

RegressFailure explain(const Settings& settings, const RegressRequest& request,
                       const sim::Round& round, std::uint32_t index, const std::string& message) {
  const sim::RandomCase failing = sim::random_case(round, index);
  RegressFailure failure{
      fmt::format("{} {} of round {}", failing.job ? "NPU job" : "program", index / 2 + 1,
                  round.number + 1),
      message, sim::describe(failing.set_up),
      fmt::format("synapsex regress{} --round {} --programs {}",
                  options_of(settings, round.configuration, round.memory_latency), round.number + 1,
                  index / 2 + 1)};
  if (!request.explains) return failure;

  const std::clock_t start = std::clock();
  const std::optional<sim::RandomCase> small = sim::shrink(failing);
  failure.shrink_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  if (!small) {
    failure.message += "\nBy itself it passes, so look for state that reset does not clear.";
    return failure;
  }
  const fs::path folder =
      new_folder(request.out, fmt::format("seed-{}-round-{}", settings.seed, round.number + 1));
  const Subject subject{folder / "case.asm", small->set_up, true};
  write_file(subject.file, sim::case_text(*small));
  // What is reported comes from the file, so the file is known to replay.
  const sim::Verdict verdict = run_subject(settings, subject);
  if (!verdict.failed()) return failure;

  failure.file = subject.file;
  failure.message = verdict.stop.message;
  failure.set_up = sim::describe(small->set_up);
  failure.replay = "synapsex regress " + shell_word(subject.file);
  failure.instructions = small->program.instructions();
  failure.shrunk = small->job
                       ? sim::describe(*small->job)
                       : fmt::format("{} instruction{}{}", failure.instructions,
                                     failure.instructions == 1 ? "" : "s", listing(small->program));
  add_waves(settings, subject, verdict, folder, failure);
  return failure;
}

RegressFailure explain(const Settings& settings, const RegressRequest& request,
                       const Subject& subject, const std::string& message) {
  RegressFailure failure{
      subject.file.string(), message, sim::describe(subject.set_up),
      "synapsex regress " + shell_word(subject.file) +
          options_of(settings, subject.set_up.configuration, request.memory_latency)};
  if (!subject.image.empty()) failure.replay += " --image " + shell_word(subject.image);
  if (settings.model != ".") failure.replay += " --model " + shell_word(settings.model);
  if (subject.max_cycles != RegressRequest{}.max_cycles)
    failure.replay += fmt::format(" --max-cycles {}", subject.max_cycles);
  if (request.explains) {
    add_waves(settings, subject, run_subject(settings, subject),
              new_folder(request.out, subject.file.stem().string()), failure);
  }
  return failure;
}

}  // namespace synapsex::jobs
