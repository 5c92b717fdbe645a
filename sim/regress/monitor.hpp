#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "sim/engine/engine.hpp"
#include "sim/regress/pipeline_check.hpp"

namespace synapsex::sim {

/// Checks, from the retirement port, what lockstep has to take on trust from the RTL: the cycle
/// counters, the timer, the console and the stalls. It watches a run from reset, and ends it at a
/// failure.
class Monitor final : public Observer {
 public:
  /// It is the engine's console while it lives. `next` may be null.
  Monitor(Engine& engine, std::string_view input, Observer* next, bool checks_stalls = false);
  ~Monitor() override;
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  bool retired(const isa::Retirement& retirement, std::uint64_t cycle) override;
  void stalled(isa::Stall cause, std::uint64_t cycles) override {
    if (pipeline_) pipeline_->stalled(cause, cycles);
    if (next_ != nullptr) next_->stalled(cause, cycles);
  }

  [[nodiscard]] std::uint64_t last_retirement() const { return cycle_; }
  /// The engine's stop, or the mismatch that was found here.
  Stop conclude(const Stop& stop);

 private:
  void check_clocks(const isa::Retirement& retirement);
  void check_console(const isa::Retirement& retirement);
  void run_timer_until(std::uint64_t cycle);
  void expect_output(std::uint32_t expected);
  void expect(std::string_view what, std::uint32_t actual, std::uint32_t expected);

  Engine& engine_;
  std::string_view input_;
  Observer* next_;
  std::array<std::uint32_t, 32> registers_{};
  std::uint64_t cycle_ = 0;
  std::uint32_t pc_ = 0;
  std::optional<Stop> failure_;
  std::optional<PipelineCheck> pipeline_;

  std::uint32_t count_at_reset_ = 0;  ///< what Count would have been, by its last write
  std::uint32_t compare_ = 0;
  std::uint64_t timer_cycle_ = 0;
  bool timer_fired_ = false;

  // The console's pins act before the instruction retires.
  std::optional<std::uint32_t> given_;
  std::deque<std::uint32_t> shown_;  ///< each byte, and above it the register
  std::uint32_t exit_value_ = 0;
};

}  // namespace synapsex::sim
