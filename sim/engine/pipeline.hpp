// What the five stages of the RTL's CPU hold.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/isa/cpu_state.hpp"

namespace synapsex::sim {

enum StageIndex { kFetch, kDecode, kExecute, kMemory, kWriteBack, kStageCount };

struct Stage {
  std::uint32_t pc = 0;                    ///< 0 if it is empty
  isa::Stall bubble = isa::Stall::kFetch;  ///< why it is empty; kNone if it is not

  [[nodiscard]] bool occupied() const { return bubble == isa::Stall::kNone; }
  bool operator==(const Stage&) const = default;
};

struct Pipeline {
  /// Fetch has the address that is next in line. It is empty while the decode stage is held up,
  /// and while a branch decides that address.
  std::array<Stage, kStageCount> stages;
  bool branching = false;                     ///< the execute stage holds a branch
  std::optional<std::uint32_t> storing_word;  ///< the address at which it is about to store

  bool operator==(const Pipeline&) const = default;
};

/// The engines that run the RTL are also this.
class PipelineProbe {
 public:
  virtual ~PipelineProbe() = default;
  /// In the current cycle. An observer may ask.
  [[nodiscard]] virtual Pipeline pipeline() const = 0;
};

}  // namespace synapsex::sim
