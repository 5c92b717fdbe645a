// The instruction-set simulator.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>

#include "models/isa/cpu_state.hpp"

namespace synapsex::cpu {

inline constexpr std::uint64_t kNever = std::numeric_limits<std::uint64_t>::max();

/// A read or write of some bytes of one word.
struct Access {
  std::uint32_t address;  ///< of the word
  std::uint8_t lanes;
  bool write;
  std::uint32_t data = 0;
};

/// Whatever the core cannot reach through a pointer.
class Bus {
 public:
  virtual ~Bus() = default;
  /// Advances `cycle` by the wait. False for a bus error.
  virtual bool transfer(Access& access, std::uint64_t& cycle) = 0;
};

class Core {
 public:
  explicit Core(Bus& bus) : bus_(bus) {}

  /// Lets the core use a memory directly. No two may share an aligned block of 4 MiB.
  void map(isa::Region region, std::uint8_t* bytes, bool writable);
  void reset();

  [[nodiscard]] const isa::Registers& registers() const { return registers_; }
  void set_registers(const isa::Registers& registers);
  void set_register(std::uint32_t number, std::uint32_t value) { registers_.gpr[number] = value; }
  [[nodiscard]] bool in_delay_slot() const { return in_slot_; }
  /// In a delay slot, goes back to its branch, as the CPU does when it is halted.
  void leave_delay_slot();

  /// An estimate: one for each instruction, and the stalls that the pipeline and the bus add.
  [[nodiscard]] std::uint64_t cycle() const { return cycle_; }
  [[nodiscard]] std::uint64_t instructions() const { return instructions_; }
  /// The NPU's interrupt line is high from this cycle on.
  void set_npu_interrupt(std::uint64_t cycle);

  /// Runs until that cycle, or until the bus calls stop().
  void run(std::uint64_t until);
  void stop() { until_ = horizon_ = 0; }

  /// Sees an access before it is made; true abandons the instruction.
  using Guard = std::function<bool(const Access&)>;
  /// One instruction or interrupt. Nothing if the guard objects, or if the core sleeps until
  /// `until`.
  std::optional<isa::Retirement> step(std::uint64_t until, const Guard& guard = {});
  /// One instruction or interrupt, when someone else keeps the time.
  isa::Retirement follow(bool interrupt);

 private:
  struct Window {
    std::uint8_t* bytes = nullptr;
    std::uint32_t base = 0;
    std::uint32_t readable = 0;
    std::uint32_t writable = 0;
  };
  static constexpr int kWindowShift = 22;
  template <bool kRecords>
  class Execution;

  /// Brings the interrupt lines up to date, and says whether to take an interrupt.
  bool poll(std::uint64_t until);
  void raise(isa::Exception exception);
  void jump(std::uint32_t pc);
  [[nodiscard]] std::uint32_t count() const { return cycle_ + count_offset_; }
  [[nodiscard]] std::uint32_t read_cp0(std::uint32_t number) const;
  void write_cp0(std::uint32_t number, std::uint32_t value);
  void set_timer();

  isa::Registers registers_;
  std::uint32_t next_pc_ = isa::kResetVector + 4;
  std::uint32_t late_register_ = 0;  ///< one bit, for what the last instruction loaded
  bool in_slot_ = false;
  bool linked_ = false;
  bool sleeping_ = false;

  std::uint64_t cycle_ = 0;
  std::uint64_t instructions_ = 0;
  std::uint64_t until_ = 0;
  std::uint64_t horizon_ = 0;  ///< no interrupt can come before this cycle
  std::uint64_t timer_cycle_ = kNever;
  std::uint64_t npu_cycle_ = kNever;
  std::uint32_t count_offset_ = 0;
  std::uint32_t compare_ = 0;

  Bus& bus_;
  std::array<Window, std::size_t{1} << (32 - kWindowShift)> windows_;
};

}  // namespace synapsex::cpu
