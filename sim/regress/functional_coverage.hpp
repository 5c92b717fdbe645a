#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>

#include "sim/regress/coverage.hpp"
#include "sim/regress/npu_jobs.hpp"

namespace synapsex::sim {

/// Instructions by hazard, exceptions, stalls, NPU operations by edge shape, and set-ups.
class FunctionalCoverage final : public Observer {
 public:
  bool retired(const isa::Retirement& retirement, std::uint64_t cycle) override;
  void stalled(isa::Stall cause, std::uint64_t cycles) override;
  /// After each case. `job` is null for a program.
  void ran(const SetUp& set_up, const NpuJob* job);

  /// Every bin that can be hit, the empty ones too.
  [[nodiscard]] Coverage bins() const;

 private:
  static constexpr std::size_t kInstructions = static_cast<std::size_t>(isa::Op::kReserved);
  static constexpr std::size_t kSituations = 12;

  void sample_instruction(const isa::Retirement& retirement, bool in_slot);

  std::array<isa::Retirement, 3> recent_{};  ///< the latest first
  std::array<std::array<std::uint64_t, kSituations>, kInstructions> instructions_{};
  std::array<std::array<std::uint64_t, 2>, 32> exceptions_{};
  std::array<std::uint64_t, 16> stalls_{};
  std::array<std::uint64_t, 16> npu_errors_{};
  std::array<std::uint64_t, 32> npu_counters_{};
  std::map<std::pair<std::string, std::string>, std::uint64_t> named_;
};

}  // namespace synapsex::sim
