// Follows a debugged engine cycle by cycle, and describes it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/image/image.hpp"
#include "sw/jobs/debugger.hpp"

namespace synapsex::jobs {

class DebugWatcher {
 public:
  DebugWatcher(sim::Engine& engine, const Image& image);

  [[nodiscard]] bool has_pipeline() const { return probe_ != nullptr; }
  /// Whether an instruction of the program has reached the pipeline, or the tlm engine's pc.
  [[nodiscard]] bool program_begun() const;
  /// At the end of each cycle. `lost` is kNone if an instruction retires in it.
  void sample(isa::Stall lost);
  /// For a run from reset.
  void rewind();
  /// Changes count from these registers, and from memory as it is now.
  void mark(const isa::Registers& registers);
  /// A place that is no memory leaves the page where it was, with an error.
  void show_memory(const std::string& place);

  /// Fills in the registers, the memory and the pipeline.
  void describe(const isa::Registers& registers, DebugState& state);
  /// The instruction at `pc`, with the program's labels.
  [[nodiscard]] std::string instruction_at(std::uint32_t pc) const;
  /// The line of the program's own text, or 0.
  [[nodiscard]] std::uint32_t line_at(std::uint32_t pc) const;
  /// Where the code of these lines begins, in order.
  [[nodiscard]] std::vector<std::uint32_t> addresses_of(
      const std::vector<std::uint32_t>& lines) const;

 private:
  /// The RAM takes a store a cycle before it retires.
  struct EarlyStore {
    std::uint32_t pc;
    std::uint32_t address;
    std::uint32_t old_word;
  };

  void turn_to(std::uint32_t address);
  [[nodiscard]] std::vector<std::uint32_t> read_page() const;
  [[nodiscard]] PipelineState describe_pipeline(bool exited) const;

  sim::Engine& engine_;
  const Image& image_;
  const sim::PipelineProbe* probe_;
  sim::PipelineHistory history_;
  std::uint64_t cycle_ = 0;
  bool booted_ = false;  ///< the cycles lost before that are not the program's
  std::array<std::uint64_t, sim::kStallNames.size()> lost_cycles_{};
  std::optional<EarlyStore> executing_store_;
  std::optional<EarlyStore> unretired_store_;
  MemoryPage page_;  ///< as it was at mark()
  bool follows_pc_ = false;
  isa::Registers marked_;
};

}  // namespace synapsex::jobs
