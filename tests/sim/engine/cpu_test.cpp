// Expected values are worked out by hand from the MIPS32 manual. Lockstep holds the RTL and the
// instruction-set simulator to each of them at once.
#include "rig.hpp"

namespace synapsex::sim {
namespace {

using isa::Exception;
using isa::Stall;
constexpr u32 kData = isa::kData.base;

TEST_CASE("computations give the manual's results") {
  struct Case {
    isa::Op op;
    std::vector<std::int64_t> operands;
    u32 t1, t2, expected;
  };
  const std::vector<std::int64_t> three{kT0, kT1, kT2};
  // $t0 starts as 0xAAAAAAAA.
  const Case cases[] = {
      {kAddu, three, 0x7FFFFFFF, 1, 0x80000000},
      {kSub, three, 0xFFFFFFFF, 0x7FFFFFFF, 0x80000000},
      {kNor, three, 0x0F0F0000, 0x000000FF, 0xF0F0FF00},
      {kSlt, three, 0xFFFFFFFF, 0, 1},
      {kSltu, three, 0xFFFFFFFF, 0, 0},
      {kSltiu, {kT0, kT1, -1}, 0xFFFF0000, 0, 1},
      {kAndi, {kT0, kT1, 0x8001}, 0xFFFFFFFF, 0, 0x8001},
      {kSra, {kT0, kT1, 4}, 0x80000010, 0, 0xF8000001},
      {kSllv, three, 3, 33, 6},
      {kRotr, {kT0, kT1, 8}, 0x12345678, 0, 0x78123456},
      {kRotrv, three, 0x12345678, 32, 0x12345678},
      {kClz, {kT0, kT1}, 0, 0, 32},
      {kClz, {kT0, kT1}, 0x00012345, 0, 15},
      {kClo, {kT0, kT1}, 0xFFE00000, 0, 11},
      {kExt, {kT0, kT1, 4, 12}, 0x12345678, 0, 0x567},
      {kExt, {kT0, kT1, 0, 32}, 0x87654321, 0, 0x87654321},
      {kIns, {kT0, kT1, 8, 12}, 0x12345678, 0, 0xAAA678AA},
      {kWsbh, {kT0, kT1}, 0x12345678, 0, 0x34127856},
      {kSeb, {kT0, kT1}, 0x180, 0, 0xFFFFFF80},
      {kSeh, {kT0, kT1}, 0x17FFF, 0, 0x7FFF},
      {kMovz, three, 5, 1, 0xAAAAAAAA},
      {kMovn, three, 5, 1, 5},
      {kMul, three, 0xFFFFFFFD, 7, 0xFFFFFFEB},
  };
  Rig rig;
  for (const Case& c : cases) {
    CAPTURE(isa::instruction(c.op).mnemonic);
    rig.code.load_constant(kT0, 0xAAAAAAAA);
    rig.code.load_constant(kT1, c.t1);
    rig.code.load_constant(kT2, c.t2);
    rig.code.words.push_back(isa::encode(c.op, c.operands));
    CHECK(rig.run().reason == StopReason::kExit);
    CHECK(rig.reg(kT0) == c.expected);
  }
}

TEST_CASE("HI and LO take products, sums and quotients") {
  struct Case {
    isa::Op op;
    u32 a, b, hi, lo;
  };
  // They start as 0 and 0xFFFFFFFF.
  const Case cases[] = {
      {kMult, 0xFFFFFFFF, 2, 0xFFFFFFFF, 0xFFFFFFFE},
      {kMultu, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFE, 1},
      {kMadd, 0xFFFFFFFF, 0xFFFFFFFF, 1, 0},
      {kMaddu, 0x80000000, 2, 1, 0xFFFFFFFF},
      {kMsub, 0x80000000, 2, 1, 0xFFFFFFFF},
      {kMsubu, 0x80000000, 2, 0xFFFFFFFF, 0xFFFFFFFF},
      {kDiv, 0xFFFFFFF9, 2, 0xFFFFFFFF, 0xFFFFFFFD},
      {kDiv, 0x80000000, 0xFFFFFFFF, 0, 0x80000000},
      {kDivu, 0xFFFFFFFF, 0x80000001, 0x7FFFFFFE, 1},
      {kDiv, 5, 0, 0, 0xFFFFFFFF},
  };
  Rig rig;
  for (const Case& c : cases) {
    CAPTURE(isa::instruction(c.op).mnemonic);
    rig.code.emit(kNor, {kT0, 0, 0});
    rig.code.emit(kMtlo, {kT0});
    rig.code.load_constant(kT1, c.a);
    rig.code.load_constant(kT2, c.b);
    rig.code.emit(c.op, {kT1, kT2});
    CHECK(rig.run().reason == StopReason::kExit);
    CHECK(rig.engine->registers().hi == c.hi);
    CHECK(rig.engine->registers().lo == c.lo);
  }
}

TEST_CASE("loads and stores select only their bytes, in RAM and in external memory") {
  struct Case {
    isa::Op op;
    int offset;
    int lanes;
    u32 t0, memory;
  };
  // Memory starts as 0x84838281 and $t0 as 0xDDCCBBAA.
  const Case cases[] = {
      {kLb, 2, 0b0100, 0xFFFFFF83, 0x84838281},  {kLbu, 1, 0b0010, 0x82, 0x84838281},
      {kLh, 2, 0b1100, 0xFFFF8483, 0x84838281},  {kLhu, 0, 0b0011, 0x8281, 0x84838281},
      {kLwl, 1, 0b0011, 0x8281BBAA, 0x84838281}, {kLwr, 1, 0b1110, 0xDD848382, 0x84838281},
      {kSb, 3, 0b1000, 0xDDCCBBAA, 0xAA838281},  {kSh, 2, 0b1100, 0xDDCCBBAA, 0xBBAA8281},
      {kSwl, 1, 0b0011, 0xDDCCBBAA, 0x8483DDCC}, {kSwr, 1, 0b1110, 0xDDCCBBAA, 0xCCBBAA81},
      {kSc, 0, 0b0000, 0, 0x84838281},
  };
  Rig rig;
  for (const u32 address : {kData, isa::kExternal.base + 20}) {
    for (const Case& c : cases) {
      CAPTURE(isa::instruction(c.op).mnemonic);
      rig.code.load_constant(kT0, 0xDDCCBBAA);
      rig.code.load_constant(kT1, address);
      rig.code.emit(c.op, {kT0, c.offset, kT1});
      rig.code.emit(kLw, {kT2, 0, kT1});
      rig.load();
      rig.engine->write_words(address, std::array{0x84838281U});
      REQUIRE(rig.go().reason == StopReason::kExit);
      CHECK((rig.trace[4].read_lanes | rig.trace[4].write_lanes) == c.lanes);
      CHECK(rig.reg(kT0) == c.t0);
      CHECK(rig.reg(kT2) == c.memory);
    }
  }
}

TEST_CASE("an exception is precise, and records its cause, pc and address") {
  struct Case {
    u32 word;
    u32 t1;
    Exception exception;
    u32 bad_address;
  };
  const Case cases[] = {
      {isa::encode(kLw, {kT0, 2, kT1}), kData, Exception::kLoadAddress, kData + 2},
      {isa::encode(kSh, {kT0, 1, kT1}), kData, Exception::kStoreAddress, kData + 1},
      {isa::encode(kLw, {kT0, 4, kT1}), 0, Exception::kDataBus, 4},
      {isa::encode(kSb, {kT0, 1, kT1}), isa::kBootRom.base, Exception::kDataBus, 0xBFC00001},
      {isa::encode(kAdd, {kT0, kT1, kT1}), 0x40000000, Exception::kOverflow, 0},
      {isa::encode(kTeq, {0, 0}), 0, Exception::kTrap, 0},
      {isa::encode(kBreak), 0, Exception::kBreak, 0},
      {isa::encode(kCop2, {0}), 0, Exception::kCoprocessor2, 0},
      {0x46020800, 0, Exception::kReserved, 0},
  };
  Rig rig;
  for (const Case& c : cases) {
    for (const bool in_slot : {false, true}) {
      CAPTURE(c.word);
      rig.code.load_constant(kT1, c.t1);
      rig.code.load_constant(kT2, kData);
      const u32 pc = rig.code.here();
      if (in_slot) rig.code.emit(kJ, {pc + 8});
      rig.code.words.push_back(c.word);
      rig.code.emit(kSw, {kT2, 0, kT2});
      REQUIRE(rig.run().reason == StopReason::kFault);
      const isa::Registers registers = rig.engine->registers();
      CHECK(isa::exception_of(registers.cause) == c.exception);
      CHECK(((registers.cause & isa::kInDelaySlot) != 0) == in_slot);
      CHECK(registers.epc == pc);
      CHECK(registers.bad_address == c.bad_address);
      CHECK(registers.gpr[kT0] == 0);
      CHECK(rig.engine->read(kData, 4) == std::vector<std::uint8_t>(4));
    }
  }
}

TEST_CASE("a jump to nowhere faults at its target") {
  Rig rig;
  for (const auto& [target, exception] : {std::pair{0x1000U, Exception::kFetchBus},
                                          {isa::kConsole.base, Exception::kFetchBus},
                                          {isa::kText.base + 2, Exception::kLoadAddress}}) {
    rig.code.load_constant(kT0, target);
    rig.code.emit(kJr, {kT0});
    rig.code.nop();
    REQUIRE(rig.run().reason == StopReason::kFault);
    CHECK(isa::exception_of(rig.engine->registers().cause) == exception);
    CHECK(rig.engine->registers().epc == target);
  }
}

TEST_CASE("the pipeline loses the cycles that the manual says, and no others") {
  Rig rig({.kind = EngineKind::kLockstep, .memory_latency = 7});
  const auto lost = [&] {
    REQUIRE(rig.run().reason == StopReason::kExit);
    const Statistics statistics = rig.engine->statistics();
    return statistics.cycles - statistics.instructions;
  };
  const std::uint64_t overhead = lost();

  rig.code.emit(kOri, {kT0, 0, 50});
  rig.code.emit(kAddiu, {kT0, kT0, -1});
  rig.code.emit(kBne, {kT0, 0, rig.code.here() - 4});
  rig.code.nop();
  CHECK(lost() == overhead);

  rig.code.emit(kLui, {kT0, kData >> 16});
  rig.code.emit(kLw, {kT1, 0, kT0});
  rig.code.emit(kMul, {kT2, kT1, kT1});
  rig.code.emit(kAddu, {kT2, kT2, kT2});
  CHECK(lost() == overhead + 2);
  CHECK(rig.stalled_on(Stall::kLoadUse) == 2);

  rig.code.emit(kDiv, {kT0, kT0});
  rig.code.emit(kBnel, {0, 0, rig.code.here()});
  rig.code.emit(kBreak);
  CHECK(lost() == overhead + 33);
  CHECK(rig.stalled_on(Stall::kDivide) == 32);
  CHECK(rig.stalled_on(Stall::kBranch) == 1);

  rig.code.emit(kLui, {kT0, isa::kExternal.base >> 16});
  rig.code.emit(kLw, {kT1, 0, kT0});
  CHECK(lost() == overhead + 7 + 2);

  rig.code.emit(kMtc2, {0, 0});
  CHECK(lost() == overhead + 3);
  rig.code.access(kSw, 0, isa::ConsoleRegister::kOutput);
  CHECK(lost() == overhead + 1);
  rig.write_cp0(isa::Cp0Register::kEpc, rig.code.here() + 16);
  rig.code.emit(kEret);
  CHECK(lost() == overhead + 1 + 3);
}

TEST_CASE("the cycles in which the CPU waits for the NPU are counted") {
  Rig rig;
  rig.code.emit(kMfc0, {kT0, static_cast<u32>(isa::Cp0Register::kCount)});
  rig.command({isa::Command::kMatmul}, {kData, kData + 0x10000, kData + 0x20000, 32, 32, 32});
  rig.code.emit(kMfc0, {kT1, static_cast<u32>(isa::Cp0Register::kCount)});
  rig.code.access(kLw, kT2, isa::ConsoleRegister::kCyclesLow);
  rig.code.emit(kMfc2, {kT3, static_cast<u32>(isa::NpuRegister::kCycles)});
  REQUIRE(rig.run().reason == StopReason::kExit);
  const u32 npu_cycles = rig.reg(kT3);
  CHECK(npu_cycles >= 32 * 32 * 32 / 256);
  CHECK(rig.reg(kT1) - rig.reg(kT0) > npu_cycles);
  CHECK(rig.reg(kT2) - rig.reg(kT1) == 1);
  CHECK(rig.stalled_on(Stall::kNpu) >= npu_cycles);
}

TEST_CASE("the timer and the NPU wake a waiting CPU and interrupt it") {
  for (const EngineKind kind : kEngines) {
    Rig rig({kind});
    rig.write_cp0(isa::Cp0Register::kCompare, 5000);
    rig.write_cp0(isa::Cp0Register::kStatus, isa::kTimerInterrupt | isa::kInterruptEnable);
    rig.code.emit(kWait);
    const u32 next = rig.code.here();
    REQUIRE(rig.run().reason == StopReason::kFault);
    CHECK(rig.engine->registers().cause == isa::kTimerInterrupt);
    CHECK(rig.engine->registers().epc == next);
    CHECK(rig.engine->statistics().cycles - 5000 < 16);

    rig.write_cp0(isa::Cp0Register::kStatus, isa::kNpuInterrupt | isa::kInterruptEnable);
    rig.command({isa::Command::kMatmul, 0, true}, {kData, kData + 64, kData + 128, 1, 1, 1});
    rig.code.emit(kOri, {kT0, 0, 1});
    rig.code.emit(kWait);
    rig.load();
    rig.engine->write_words(kData + 64, std::array{6U});
    rig.engine->write_words(kData + 128, std::array{7U});
    REQUIRE(rig.go().reason == StopReason::kFault);
    CHECK(rig.engine->registers().cause == isa::kNpuInterrupt);
    CHECK(rig.reg(kT0) == 1);
    CHECK(rig.engine->read(kData, 1)[0] == 42);
  }
}

}  // namespace
}  // namespace synapsex::sim
