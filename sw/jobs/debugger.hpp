// Runs a program under a user's control: breakpoints, steps forwards and back, and a console.
//
// It pauses the engine and never halts the CPU, so the pipeline stays full and the cycles are those
// of an undisturbed run. Registers and memory show the instructions that have retired.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/trace/pipeline_history.hpp"
#include "sim/trace/profile.hpp"
#include "sw/jobs/job.hpp"

namespace synapsex::jobs {

/// A program that need not be saved.
struct ProgramText {
  std::string path;  ///< names it in messages; `.include` looks beside it
  std::string text;

  void fields(auto& archive) { archive(path, text); }
};

struct Problem {
  std::uint32_t line = 0;    ///< from 1; 0 for the whole program, or for an included file
  std::uint32_t column = 0;  ///< from 1, in bytes
  std::string message;

  void fields(auto& archive) { archive(line, column, message); }
};

/// What keeps it from assembling.
std::vector<Problem> check_program(const ProgramText& program);

struct DebugCommand {
  enum Action {
    kRun,
    kPause,
    kStep,         ///< one instruction; a system call counts as one
    kCycle,        ///< one clock cycle; one instruction on the tlm engine
    kBack,         ///< to where the last of those four began
    kBreakpoints,  ///< at `lines`; one without code stands for the next that has some
    kInput,        ///< `text`, for the console
    kEndInput,
    kShowMemory,  ///< around `text`: an address, a label or a register; "pc" keeps up with it
    kWaves,       ///< write the run so far into the folder `text`, and open GTKWave
  } action = kRun;
  std::string text;
  std::vector<std::uint32_t> lines;

  void fields(auto& archive) { archive(action, text, lines); }
};

struct MemoryPage {
  static constexpr std::uint32_t kBytes = 4096;

  std::uint32_t focus = 0;  ///< the address that was asked for
  std::vector<std::uint32_t> words;
  std::vector<std::uint8_t> changed;  ///< for each word, since the last pause
  std::string error;                  ///< why the last kShowMemory was refused

  [[nodiscard]] std::uint32_t base() const { return focus & ~(kBytes - 1); }
  void fields(auto& archive) { archive(focus, words, changed, error); }
};

struct RegisterValue {
  std::string name;  ///< as the program calls it
  std::uint32_t value = 0;
  bool changed = false;  ///< since the last pause

  void fields(auto& archive) { archive(name, value, changed); }
};

struct PipelineState {
  sim::Pipeline now;
  std::vector<std::string> stage_texts;  ///< the instruction in each stage
  sim::PipelineDiagram diagram;
  std::vector<std::string> row_texts;
  std::array<std::uint64_t, sim::kStallNames.size()> lost_cycles{};  ///< by isa::Stall

  void fields(auto& archive) { archive(now, stage_texts, diagram, row_texts, lost_cycles); }
};

struct DebugState {
  enum Status { kRunning, kPaused, kAtBreakpoint, kWantsInput, kExited, kFailed } status = kPaused;
  std::string message;     ///< the next instruction, or how the program ended
  std::uint32_t line = 0;  ///< of that instruction or the fault; 0 if it is not in the text
  bool can_go_back = false;
  sim::Statistics statistics;
  std::vector<RegisterValue> registers;  ///< the 32, then pc, hi and lo
  MemoryPage memory;
  std::optional<PipelineState> pipeline;  ///< none on the tlm engine
  /// The last lines of output and of the input read, unless they are as in the state before.
  std::optional<std::string> console;

  [[nodiscard]] bool ended() const { return status == kExited || status == kFailed; }
  void fields(auto& archive) {
    archive(status, message, line, can_go_back, statistics, registers, memory, pipeline, console);
  }
};

struct DebugRequest {
  ProgramText program;
  std::filesystem::path image;  ///< for INFER_ANN; may be empty
  std::filesystem::path data;   ///< for TRAIN_ANN; may be empty

  void fields(auto& archive) { archive(program, image, data); }
};

struct DebugLink {
  /// The next command, if there is one. Giving none although told to wait ends the session.
  std::function<std::optional<DebugCommand>(bool wait)> next;
  /// Called at each stop, after each command there, and 25 times a second while the program runs.
  std::function<void(const DebugState&)> show;
};

/// Starts paused at reset, from where a step leads to the program's first instruction.
void debug(const Settings& settings, const DebugRequest& request, const DebugLink& link,
           const Observer& observer);

}  // namespace synapsex::jobs
