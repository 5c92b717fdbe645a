#include "sim/trace/pipeline_history.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace synapsex::sim {
namespace {

/// A stall is drawn a cycle at a time for this long.
constexpr int kSpelledOutStalls = 2;

bool holds(const Pipeline& pipeline, bool rom_code) {
  return std::any_of(pipeline.stages.begin() + kDecode, pipeline.stages.end(), [&](Stage stage) {
    return stage.occupied() && isa::kBootRom.contains(stage.pc) == rom_code;
  });
}

/// The row of the instruction in each stage.
using Occupants = std::array<std::optional<std::size_t>, kStageCount>;

/// Adds the cells of one column. The RTL gives instructions no identity, so one that has the
/// address of its stage's last occupant has stalled, and one with that of the stage before has
/// moved.
Occupants follow(const Pipeline& pipeline, std::uint32_t column, Occupants before,
                 std::vector<PipelineRow>& rows) {
  Occupants now;
  before[kWriteBack].reset();
  isa::Stall holding_up = isa::Stall::kNone;
  for (int index = kWriteBack; index >= kDecode; --index) {
    const Stage& stage = pipeline.stages[index];
    if (!stage.occupied()) continue;
    const auto take = [&](int from) {
      if (!before[from] || rows[*before[from]].pc != stage.pc) return false;
      now[index] = std::exchange(before[from], std::nullopt);
      return true;
    };
    PipelineCell cell{static_cast<StageIndex>(index)};
    if (take(index)) {
      if (holding_up == isa::Stall::kNone) {
        holding_up = rows[*now[index]].cause = pipeline.stages[index + 1].bubble;
      }
      cell.stall = holding_up;
    } else if (!take(index - 1)) {
      now[index] = rows.size();
      const bool just_fetched = index == kDecode && column > 0;
      rows.push_back({stage.pc, just_fetched ? column - 1 : column});
      if (just_fetched) rows.back().cells.push_back({kFetch});
    }
    rows[*now[index]].cells.push_back(cell);
  }
  for (const std::optional<std::size_t>& left : before) {
    if (left) rows[*left].squashed = true;
  }
  return now;
}

}  // namespace

void PipelineHistory::add(const Pipeline& pipeline, std::uint64_t cycle) {
  Sample& last = ring_[(count_ - 1) % kColumns];
  const bool still = !pipeline.stages[kWriteBack].occupied() && pipeline == last.pipeline;
  repeats_ = still ? std::min(repeats_ + 1, kSpelledOutStalls) : 0;
  const bool has_program = holds(pipeline, false);
  if (repeats_ == kSpelledOutStalls || (last.column.in_rom && !has_program)) {
    last.pipeline = pipeline;
    ++last.column.cycles;
    return;
  }
  ring_[count_++ % kColumns] = {pipeline, {cycle, 1, !has_program && holds(pipeline, true)}};
}

PipelineDiagram PipelineHistory::diagram() const {
  PipelineDiagram diagram;
  Occupants occupants;
  for (std::uint64_t i = count_ - std::min<std::uint64_t>(count_, kColumns); i < count_; ++i) {
    const Sample& sample = ring_[i % kColumns];
    const auto column = static_cast<std::uint32_t>(diagram.columns.size());
    diagram.columns.push_back(sample.column);
    occupants = follow(sample.pipeline, column, occupants, diagram.rows);
    if (const Stage& next = sample.pipeline.stages[kFetch]; i + 1 == count_ && next.occupied()) {
      diagram.rows.push_back({next.pc, column, {{kFetch}}});
    }
  }
  std::erase_if(diagram.rows,
                [](const PipelineRow& row) { return isa::kBootRom.contains(row.pc); });
  return diagram;
}

}  // namespace synapsex::sim
