// What each instruction means. Only core.cpp includes this.
#pragma once

#include <bit>
#include <cstring>

#include "models/cpu/core.hpp"
#include "models/isa/instructions.hpp"
#include "models/isa/npu_registers.hpp"

namespace synapsex::cpu {

/// One instruction on its way through the core. It is inlined whole, so that without `kRecords`
/// the retirement costs nothing.
template <bool kRecords>
class Core::Execution {
  using u32 = std::uint32_t;
  using i32 = std::int32_t;
  using Exception = isa::Exception;

 public:
  isa::Retirement retirement;

  explicit Execution(Core& core, const Guard* guard = nullptr)
      : core_(core), r_(core.registers_), guard_(guard), after_(core.next_pc_ + 4) {
    retirement.pc = r_.pc;
  }

  /// False if the guard objected.
  [[gnu::always_inline]] bool run(bool interrupt) {
    fetch();
    if (interrupt) {
      retirement.exception = Exception::kInterrupt;
    } else if (!failed()) {
      core_.cycle_ += (core_.late_register_ >> rs() | core_.late_register_ >> rt()) & 1;
      core_.late_register_ = 0;
      execute();
      if (kRecords && abandoned_) return false;
    }
    ++core_.cycle_;
    ++core_.instructions_;
    if (failed()) [[unlikely]] {
      const Exception exception = retirement.exception;
      if (exception >= Exception::kLoadAddress && exception <= Exception::kDataBus) {
        r_.bad_address = address_;
      }
      core_.raise(exception);
    } else {
      r_.pc = core_.next_pc_;
      core_.next_pc_ = after_;
      core_.in_slot_ = branched_;
    }
    return true;
  }

 private:
  static constexpr int kDivideCycles = 32;
  static constexpr int kReturnCycles = 3;

  [[nodiscard]] bool failed() const { return retirement.exception != Exception::kNone; }
  void fail_if(bool condition, Exception exception) {
    if (condition) retirement.exception = exception;
  }

  [[nodiscard]] u32 field(int shift) const { return retirement.word >> shift & 31; }
  [[nodiscard]] u32 rs() const { return field(21); }
  [[nodiscard]] u32 rt() const { return field(16); }
  [[nodiscard]] u32 rd() const { return field(11); }
  [[nodiscard]] u32 immediate() const { return static_cast<std::int16_t>(retirement.word); }

  void set(u32 number, u32 value) {
    r_.gpr[number] = value;
    r_.gpr[0] = 0;
    retirement.destination = number;
    retirement.value = number == 0 ? 0 : value;
  }
  void set_late(u32 number, u32 value) {
    set(number, value);
    core_.late_register_ = 1U << number & ~1U;
  }
  void set_checked(u32 number, std::int64_t value) {
    fail_if(value != static_cast<i32>(value), Exception::kOverflow);
    if (!failed()) set(number, value);
  }

  [[nodiscard]] std::uint64_t hi_lo() const { return std::uint64_t{r_.hi} << 32 | r_.lo; }
  void set_hi_lo(std::uint64_t value) {
    r_.hi = value >> 32;
    r_.lo = value;
  }
  void divide(std::int64_t dividend, std::int64_t divisor) {
    core_.cycle_ += kDivideCycles;
    if (divisor == 0) return;
    r_.lo = dividend / divisor;
    r_.hi = dividend % divisor;
  }

  void jump(u32 target) {
    after_ = target;
    branched_ = true;
  }
  void branch(bool taken) { jump(taken ? r_.pc + 4 + 4 * immediate() : after_); }
  void branch_likely(bool taken) {
    if (taken) return branch(true);
    core_.next_pc_ = after_;
    after_ += 4;
    ++core_.cycle_;
  }
  void link(u32 number = 31) { set(number, r_.pc + 8); }

  [[gnu::always_inline]] void fetch() {
    address_ = r_.pc;
    const Window& window = core_.windows_[address_ >> kWindowShift];
    if (address_ % 4 != 0) {
      retirement.exception = Exception::kLoadAddress;
    } else if (address_ - window.base < window.readable) [[likely]] {
      std::memcpy(&retirement.word, window.bytes + (address_ - window.base), 4);
    } else {
      Access access{address_, 15, false};
      fail_if(!isa::kExternal.contains(address_) || !core_.bus_.transfer(access, core_.cycle_),
              Exception::kFetchBus);
      retirement.word = access.data;
    }
  }

  /// Moves `size` bytes, all in one word, between memory and the low end of `value`.
  [[gnu::always_inline]] bool transfer(u32 address, u32 size, bool write, u32& value) {
    const u32 shift = 8 * (address % 4);
    const u32 mask = ~0U >> (32 - 8 * size);
    const auto lanes = static_cast<std::uint8_t>(((1U << size) - 1) << address % 4);
    const u32 stored = write ? (value & mask) << shift : 0;
    if (kRecords && guard_ != nullptr && (*guard_)({address & ~3U, lanes, write, stored})) {
      abandoned_ = true;
      return false;
    }
    const Window& window = core_.windows_[address >> kWindowShift];
    if (address - window.base < (write ? window.writable : window.readable)) [[likely]] {
      std::uint8_t* bytes = window.bytes + (address - window.base);
      std::memcpy(write ? static_cast<void*>(bytes) : &value,
                  write ? static_cast<void*>(&value) : bytes, size);
    } else {
      Access access{address & ~3U, lanes, write, stored};
      fail_if(!core_.bus_.transfer(access, core_.cycle_), Exception::kDataBus);
      if (failed()) return false;
      value = access.data >> shift & mask;
    }
    retirement.address = address & ~3U;
    retirement.stored = stored;
    (write ? retirement.write_lanes : retirement.read_lanes) = lanes;
    return true;
  }

  bool aligned(u32 size, Exception exception) {
    fail_if(address_ % size != 0, exception);
    return !failed();
  }
  template <typename T>
  [[gnu::always_inline]] bool load() {
    u32 value = 0;
    if (!aligned(sizeof(T), Exception::kLoadAddress)) return false;
    if (!transfer(address_, sizeof(T), false, value)) return false;
    set_late(rt(), static_cast<T>(value));
    return true;
  }
  [[gnu::always_inline]] bool store(u32 size, u32 value) {
    return aligned(size, Exception::kStoreAddress) && transfer(address_, size, true, value);
  }
  /// The bytes from `first` on are those of rt from byte `position` up.
  void move_part(u32 first, u32 size, u32 position, bool write) {
    const u32 old = r_.gpr[rt()];
    u32 value = write ? old >> 8 * position : 0;
    if (transfer(first, size, write, value) && !write) {
      set_late(rt(), insert(old, value, 8 * position, 8 * (position + size) - 1));
    }
  }
  void store_conditional(u32 value) {
    const bool linked = core_.linked_;
    if (!(linked ? store(4, value) : aligned(4, Exception::kStoreAddress))) return;
    core_.linked_ = false;
    set_late(rt(), linked ? 1 : 0);
  }
  void use_npu(u32 number, bool write, u32 value) {
    if (transfer(isa::address_of(isa::NpuRegister{number}), 4, write, value)) {
      if (!write) set_late(rt(), value);
    } else if (failed()) {
      retirement.exception = Exception::kCoprocessor2;
    }
  }

  static u32 low_bits(u32 value, u32 count) { return value & ((std::uint64_t{1} << count) - 1); }
  static u32 insert(u32 into, u32 value, u32 first, u32 last) {
    const u32 mask = low_bits(~0U << first, last + 1);
    return (into & ~mask) | (value << first & mask);
  }
  void set_interrupts(u32 enable) {
    set(rt(), r_.status);
    core_.write_cp0(static_cast<u32>(isa::Cp0Register::kStatus),
                    (r_.status & ~isa::kInterruptEnable) | enable);
  }
  void return_from_exception() {
    r_.status &= ~isa::kExceptionLevel;
    core_.next_pc_ = r_.epc;
    after_ = r_.epc + 4;
    core_.linked_ = false;
    core_.horizon_ = 0;
    core_.cycle_ += kReturnCycles;
  }

  [[gnu::always_inline]] void execute() {
    using enum isa::Op;
    const u32 word = retirement.word;
    const u32 s = r_.gpr[rs()];
    const u32 t = r_.gpr[rt()];
    const u32 imm = immediate();
    const std::int64_t signed_s = static_cast<i32>(s);
    const std::int64_t signed_t = static_cast<i32>(t);
    const std::int64_t signed_imm = static_cast<i32>(imm);
    address_ = s + imm;
    const u32 offset = address_ % 4;

    // clang-format off
    switch (isa::decode(word)) {
      case kAdd:   return set_checked(rd(), signed_s + signed_t);
      case kAddi:  return set_checked(rt(), signed_s + signed_imm);
      case kSub:   return set_checked(rd(), signed_s - signed_t);
      case kAddu:  return set(rd(), s + t);
      case kAddiu: return set(rt(), s + imm);
      case kSubu:  return set(rd(), s - t);
      case kAnd:   return set(rd(), s & t);
      case kAndi:  return set(rt(), s & imm & 0xFFFF);
      case kOr:    return set(rd(), s | t);
      case kOri:   return set(rt(), s | (imm & 0xFFFF));
      case kXor:   return set(rd(), s ^ t);
      case kXori:  return set(rt(), s ^ (imm & 0xFFFF));
      case kNor:   return set(rd(), ~(s | t));
      case kLui:   return set(rt(), imm << 16);
      case kSlt:   return set(rd(), signed_s < signed_t);
      case kSlti:  return set(rt(), signed_s < signed_imm);
      case kSltu:  return set(rd(), s < t);
      case kSltiu: return set(rt(), s < imm);
      case kMovz:  return set(t == 0 ? rd() : 0, s);
      case kMovn:  return set(t != 0 ? rd() : 0, s);

      case kSll:   return set(rd(), t << field(6));
      case kSllv:  return set(rd(), t << s % 32);
      case kSrl:   return set(rd(), t >> field(6));
      case kSrlv:  return set(rd(), t >> s % 32);
      case kSra:   return set(rd(), signed_t >> field(6));
      case kSrav:  return set(rd(), signed_t >> s % 32);
      case kRotr:  return set(rd(), std::rotr(t, field(6)));
      case kRotrv: return set(rd(), std::rotr(t, s % 32));
      case kClz:   return set(rd(), std::countl_zero(s));
      case kClo:   return set(rd(), std::countl_one(s));
      case kExt:   return set(rt(), low_bits(s >> field(6), rd() + 1));
      case kIns:   return set(rt(), insert(t, s, field(6), rd()));
      case kWsbh:  return set(rd(), std::rotr(__builtin_bswap32(t), 16));
      case kSeb:   return set(rd(), static_cast<std::int8_t>(t));
      case kSeh:   return set(rd(), static_cast<std::int16_t>(t));

      case kMul:   set_hi_lo(signed_s * signed_t); return set_late(rd(), r_.lo);
      case kMult:  return set_hi_lo(signed_s * signed_t);
      case kMultu: return set_hi_lo(std::uint64_t{s} * t);
      case kMadd:  return set_hi_lo(hi_lo() + signed_s * signed_t);
      case kMaddu: return set_hi_lo(hi_lo() + std::uint64_t{s} * t);
      case kMsub:  return set_hi_lo(hi_lo() - signed_s * signed_t);
      case kMsubu: return set_hi_lo(hi_lo() - std::uint64_t{s} * t);
      case kDiv:   return divide(signed_s, signed_t);
      case kDivu:  return divide(s, t);
      case kMfhi:  return set_late(rd(), r_.hi);
      case kMflo:  return set_late(rd(), r_.lo);
      case kMthi:  r_.hi = s; return;
      case kMtlo:  r_.lo = s; return;

      case kJal:     link(); [[fallthrough]];
      case kJ:       return jump(insert(r_.pc + 4, word << 2, 0, 27));
      case kJalr:    link(rd()); [[fallthrough]];
      case kJr:      return jump(s);
      case kBeq:     return branch(s == t);
      case kBeql:    return branch_likely(s == t);
      case kBne:     return branch(s != t);
      case kBnel:    return branch_likely(s != t);
      case kBlez:    return branch(signed_s <= 0);
      case kBlezl:   return branch_likely(signed_s <= 0);
      case kBgtz:    return branch(signed_s > 0);
      case kBgtzl:   return branch_likely(signed_s > 0);
      case kBltzal:  link(); [[fallthrough]];
      case kBltz:    return branch(signed_s < 0);
      case kBltzall: link(); [[fallthrough]];
      case kBltzl:   return branch_likely(signed_s < 0);
      case kBgezal:  link(); [[fallthrough]];
      case kBgez:    return branch(signed_s >= 0);
      case kBgezall: link(); [[fallthrough]];
      case kBgezl:   return branch_likely(signed_s >= 0);

      case kLb:  load<std::int8_t>(); return;
      case kLbu: load<std::uint8_t>(); return;
      case kLh:  load<std::int16_t>(); return;
      case kLhu: load<std::uint16_t>(); return;
      case kLw:  load<u32>(); return;
      case kLl:  if (load<u32>()) core_.linked_ = true; return;
      case kSb:  store(1, t); return;
      case kSh:  store(2, t); return;
      case kSw:  store(4, t); return;
      case kSc:  return store_conditional(t);
      case kLwl: return move_part(address_ - offset, offset + 1, 3 - offset, false);
      case kSwl: return move_part(address_ - offset, offset + 1, 3 - offset, true);
      case kLwr: return move_part(address_, 4 - offset, 0, false);
      case kSwr: return move_part(address_, 4 - offset, 0, true);
      case kPref:
      case kSync:
      case kSynci: return;

      case kTeq:      return fail_if(s == t, Exception::kTrap);
      case kTeqi:     return fail_if(s == imm, Exception::kTrap);
      case kTne:      return fail_if(s != t, Exception::kTrap);
      case kTnei:     return fail_if(s != imm, Exception::kTrap);
      case kTlt:      return fail_if(signed_s < signed_t, Exception::kTrap);
      case kTlti:     return fail_if(signed_s < signed_imm, Exception::kTrap);
      case kTltu:     return fail_if(s < t, Exception::kTrap);
      case kTltiu:    return fail_if(s < imm, Exception::kTrap);
      case kTge:      return fail_if(signed_s >= signed_t, Exception::kTrap);
      case kTgei:     return fail_if(signed_s >= signed_imm, Exception::kTrap);
      case kTgeu:     return fail_if(s >= t, Exception::kTrap);
      case kTgeiu:    return fail_if(s >= imm, Exception::kTrap);
      case kSyscall:  return fail_if(true, Exception::kSyscall);
      case kBreak:    return fail_if(true, Exception::kBreak);
      case kReserved: return fail_if(true, Exception::kReserved);

      case kMfc0:  return set(rt(), word % 8 == 0 ? core_.read_cp0(rd()) : 0);
      case kMtc0:  if (word % 8 == 0) core_.write_cp0(rd(), t); return;
      case kDi:    return set_interrupts(0);
      case kEi:    return set_interrupts(isa::kInterruptEnable);
      case kEret:  return return_from_exception();
      case kWait:  core_.sleeping_ = true; core_.horizon_ = 0; return;
      case kRdhwr: return set(rt(), rd() == 2 ? core_.count() : rd() == 3);

      case kMfc2: return use_npu(rd(), false, 0);
      case kMtc2: return use_npu(rd(), true, t);
      case kCop2: return use_npu(static_cast<u32>(isa::NpuRegister::kCommand), true, low_bits(word, 25));
    }
    // clang-format on
  }

  Core& core_;
  isa::Registers& r_;
  const Guard* guard_;
  u32 after_;        ///< the pc that follows next_pc_
  u32 address_ = 0;  ///< of the fetch, then of the access
  bool branched_ = false;
  bool abandoned_ = false;
};

}  // namespace synapsex::cpu
