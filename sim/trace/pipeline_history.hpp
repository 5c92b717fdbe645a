// The latest cycles of the pipeline, as a diagram with a row for each instruction.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/engine/pipeline.hpp"

namespace synapsex::sim {

struct PipelineColumn {
  std::uint64_t cycle = 0;   ///< the first
  std::uint64_t cycles = 1;  ///< more for the rest of a long stall, or for a visit to the boot ROM
  bool in_rom = false;
};

struct PipelineCell {
  StageIndex stage = kFetch;
  isa::Stall stall = isa::Stall::kNone;  ///< why the instruction is in this stage again
};

struct PipelineRow {
  std::uint32_t pc = 0;
  std::uint32_t first_column = 0;
  std::vector<PipelineCell> cells;       ///< one for each column from there
  isa::Stall cause = isa::Stall::kNone;  ///< of a stall that began with this instruction
  bool squashed = false;                 ///< it left without retiring

  void fields(auto& archive) { archive(pc, first_column, cells, cause, squashed); }
};

/// The boot ROM's instructions have no rows.
struct PipelineDiagram {
  std::vector<PipelineColumn> columns;
  std::vector<PipelineRow> rows;

  void fields(auto& archive) { archive(columns, rows); }
};

class PipelineHistory {
 public:
  static constexpr std::size_t kColumns = 256;

  /// Call it for every cycle, in order.
  void add(const Pipeline& pipeline, std::uint64_t cycle);
  [[nodiscard]] PipelineDiagram diagram() const;

 private:
  struct Sample {
    Pipeline pipeline;
    PipelineColumn column;
  };

  std::array<Sample, kColumns> ring_;
  std::uint64_t count_ = 0;
  int repeats_ = 0;  ///< cycles in which nothing has moved
};

}  // namespace synapsex::sim
