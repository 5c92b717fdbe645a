// A program is a loop around statements of one or a few instructions. Branches go forward to the
// start of a statement and the handler skips whatever faults, so every program ends.
#include "sim/regress/random_program.hpp"

#include <array>
#include <map>

#include "models/base/random.hpp"
#include "models/isa/npu_commands.hpp"

namespace synapsex::sim {
namespace {

using enum isa::Op;
using isa::Op;
using u32 = std::uint32_t;

// Random instructions may read these registers, but write only lower ones.
constexpr u32 kInnerCount = 24, kOuterCount = 25, kK0 = 26, kK1 = 27;
constexpr u32 kRamPointer = 28, kExternalPointer = 29, kSpare = 30, kRa = 31;

// Each data area: bytes that stores change, pointers to them, the NPU's operands, its output.
constexpr u32 kScratchBytes = 64, kPointers = 128, kOperands = 256, kProduct = 1024;
constexpr u32 kAreaBytes = 2048;
/// A branch at the very end of a memory, whose delay slot cannot be fetched.
constexpr u32 kLastWord = isa::kData.base + isa::kData.size - 4;
/// No data area lies this near the start of a memory that may hold code.
constexpr u32 kRoomForCode = 0x8000;

constexpr std::array<u32, 12> kEdgeValues{
    0, 1, 2, 31, 0x80, 0x7FFF, 0x8000, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFF8000, 0xFFFFFFFF};
constexpr std::array kLoads{kLb, kLbu, kLh, kLhu, kLw, kLw, kLwl, kLwr, kLl};
constexpr std::array kStores{kSb, kSh, kSw, kSw, kSwl, kSwr, kSc};

constexpr u32 number(auto enumerator) { return static_cast<u32>(enumerator); }
constexpr u32 kCount = number(isa::Cp0Register::kCount);
constexpr u32 kCompare = number(isa::Cp0Register::kCompare);
constexpr u32 kStatus = number(isa::Cp0Register::kStatus);
constexpr u32 kCause = number(isa::Cp0Register::kCause);
constexpr u32 kEpc = number(isa::Cp0Register::kEpc);

/// After an exception it goes on behind the instruction, or at $ra if the fetch failed. After an
/// interrupt it clears the cause and winds the timer up again.
MachineCode handler() {
  MachineCode code{kHandlerAddress};
  const auto branch_over = [&](Op op, u32 left, u32 right, u32 instructions) {
    code.emit(op, {left, right, code.here() + 8 + 4 * instructions});
  };
  code.emit(kMfc0, {kK0, kCause});
  code.emit(kAndi, {kK1, kK0, 31 << 2});
  branch_over(kBeq, kK1, 0, 9);
  code.emit(kMfc0, {kK1, kEpc});
  code.emit(kMfc0, {kSpare, number(isa::Cp0Register::kBadVAddr)});
  branch_over(kBeql, kK1, kSpare, 4);
  code.emit(kAddu, {kK1, kRa, 0});
  code.emit(kSrl, {kK0, kK0, 31});
  code.emit(kSll, {kK0, kK0, 2});
  code.emit(kAddu, {kK1, kK1, kK0});
  code.emit(kAddiu, {kK1, kK1, 4});
  code.emit(kMtc0, {kK1, kEpc});
  code.emit(kEret);

  code.emit(kAndi, {kK0, kK0, isa::kNpuInterrupt});
  branch_over(kBnel, kK0, 0, 0);
  code.emit(kMtc2, {0, number(isa::NpuRegister::kStatus)});
  code.emit(kMtc0, {0, kCause});
  // 5 x + 2 runs through every odd interval, so that the program is never starved for good.
  code.emit(kMfc0, {kK0, kCompare});
  code.emit(kSll, {kK1, kK0, 2});
  code.emit(kAddu, {kK0, kK0, kK1});
  code.emit(kAddiu, {kK0, kK0, 2});
  code.emit(kAndi, {kK0, kK0, 511});
  code.emit(kOri, {kK0, kK0, 1});
  code.emit(kMtc0, {kK0, kCompare});
  code.emit(kMtc0, {0, kCount});
  code.emit(kEret);
  code.exit();
  return code;
}

class Generator {
 public:
  Generator(std::uint64_t seed, const ProgramOptions& options)
      : random_(seed), timed_(options.depends_on_time) {
    for (int i = random_.between(2, 7); i > 0; --i) hot_.push_back(random_.between(1, 23));
    for (const isa::Instruction& row : isa::instructions()) classify(row);
    // A saved case could not have data in the boot ROM's variables, which come last.
    ram_area_ =
        area_in(random_.pick(std::span(isa::kRamRegions).first(isa::kRamRegions.size() - 1)));
    external_area_ = area_in(isa::kExternal);
    code_.base = (random_.chance(0.1F) ? isa::kExternal : isa::kText).base;
  }

  Program generate() {
    code_.load_constant(kRamPointer, ram_area_);
    code_.load_constant(kExternalPointer, external_area_);
    code_.load_constant(kOuterCount, code_.base == isa::kText.base ? 8 : 2);
    for (const u32 reg : hot_) code_.load_constant(reg, value());
    if (timed_) start_timer(isa::kAllInterrupts | isa::kInterruptEnable);

    const u32 top = code_.here();
    choose_mix();
    for (int i = 0; i < kStatements; ++i) {
      land_branches(i);
      (this->*random_.pick(mix_))();
    }
    for (int i = kStatements; !landings_.empty(); ++i) land_branches(i);
    close_loop(kOuterCount, top);
    code_.exit(hot());
    code_.exit();
    const std::vector last_word{isa::encode(kBne, {0, 0, kLastWord}, kLastWord)};
    return {
        code_, handler(), {data(ram_area_), data(external_area_), Bytes::of(kLastWord, last_word)}};
  }

 private:
  using Statement = void (Generator::*)();
  static constexpr int kStatements = 400;

  /// By the table, so that a new instruction of a known shape is tested with no edit here.
  void classify(const isa::Instruction& row) {
    if (isa::has_delay_slot(row.op)) {
      if (row.op != kJr && row.op != kJalr) branches_.push_back(row.op);
    } else if (row.op == kSyscall || row.op == kBreak || row.mnemonic.starts_with('t')) {
      traps_.push_back(row.op);
    } else if (row.operands != "tob" && row.op != kEret && row.op != kWait &&
               row.operands.find_first_of("rTf") == std::string_view::npos) {
      computations_.push_back(row.op);
    }
  }

  /// Each program has its own proportions, so that rare neighbours meet in some.
  void choose_mix() {
    const std::pair<Statement, int> limits[] = {
        {&Generator::compute, 120},  {&Generator::constant, 20},
        {&Generator::access, 60},    {&Generator::indirect_access, 20},
        {&Generator::branch, 40},    {&Generator::jump_register, 8},
        {&Generator::inner_loop, 3}, {&Generator::fault, 8},
        {&Generator::system, 6},     {&Generator::npu_register, 4},
        {&Generator::npu_command, 1}};
    mix_.push_back(&Generator::compute);
    for (const auto& [statement, most] : limits) {
      mix_.insert(mix_.end(), random_.between(0, most), statement);
    }
  }

  /// Anywhere, so that every address bit counts.
  u32 area_in(isa::Region region) {
    return region.base + kRoomForCode +
           kAreaBytes * random_.below((region.size - kRoomForCode) / kAreaBytes);
  }

  Bytes data(u32 base) {
    MachineCode area{base};
    while (area.here() < base + kPointers) area.words.push_back(value());
    while (area.here() < base + kOperands) area.words.push_back(scratch_address());
    while (area.here() < base + kProduct) area.words.push_back(random_.word());
    return Bytes::of(base, area.words);
  }

  u32 value() {
    if (random_.chance(0.5F)) return random_.pick(kEdgeValues) + random_.between(-1, 1);
    return static_cast<std::int32_t>(random_.word()) >> random_.pick(std::array{0, 0, 16, 27});
  }
  u32 area() { return random_.chance(0.8F) ? ram_area_ : external_area_; }
  u32 area_pointer() { return area() == ram_area_ ? kRamPointer : kExternalPointer; }
  u32 scratch_address() { return area() + 4 * random_.below(kScratchBytes / 8); }
  u32 hot() { return random_.pick(hot_); }
  u32 target() { return random_.chance(0.04F) ? 0 : hot(); }
  u32 source() { return random_.chance(0.1F) ? random_.pick(std::array{0U, 0U, kRa}) : hot(); }

  /// Any instruction whose operands cannot lead it astray. Branches are aimed later.
  void emit_random(Op op) {
    using enum isa::Operand;
    std::vector<std::int64_t> operands;
    for (const char letter : isa::instruction(op).operands) {
      switch (static_cast<isa::Operand>(letter)) {
        case kRs:
        case kBase:
          operands.push_back(source());
          break;
        case kRd:
        case kRt:
        case kRdAndRt:
          operands.push_back(target());
          break;
        case kSigned:
        case kOffset:
          operands.push_back(static_cast<std::int16_t>(value()));
          break;
        case kUnsigned:
          operands.push_back(value() & 0xFFFF);
          break;
        case kExtractSize:
        case kInsertSize:
          operands.push_back(1 + random_.below(32 - operands.back()));
          break;
        case kBranchTarget:
        case kJumpTarget:
          operands.push_back(code_.here());
          break;
        case kTrapCode:
          operands.push_back(random_.below(1024));
          break;
        default:
          operands.push_back(random_.below(32));
      }
    }
    code_.words.push_back(isa::encode(op, operands, code_.here()));
  }

  void compute() { emit_random(random_.pick(computations_)); }
  void constant() { code_.load_constant(target(), value()); }

  void access_at(u32 base, u32 offset) {
    const Op op = random_.chance(0.6F) ? random_.pick(kLoads) : random_.pick(kStores);
    const bool is_word = op == kLw || op == kLl || op == kSw || op == kSc;
    const u32 size = is_word ? 4 : op == kLh || op == kLhu || op == kSh ? 2 : 1;
    code_.emit(op, {target(), random_.chance(0.97F) ? offset / size * size : offset, base});
  }
  void access() { access_at(area_pointer(), random_.below(kScratchBytes)); }

  /// Instructions that leave the hot registers alone, to vary the distance of a dependence.
  void gap() {
    for (int i = random_.between(-2, 3); i > 0; --i) code_.emit(kAddu, {0, source(), source()});
  }

  void indirect_access() {
    const u32 base = hot();
    if (random_.chance(0.5F)) {
      code_.emit(kLw, {base, kPointers + 4 * random_.below(32), area_pointer()});
    } else {
      code_.load_constant(base, scratch_address());
    }
    gap();
    access_at(base, random_.below(kScratchBytes / 2));
  }

  void single_instruction() {
    const u32 kind = random_.below(20);
    if (kind == 0) return emit_random(random_.pick(traps_));
    if (kind == 1) return code_.emit(random_.pick(kLoads), {target(), 0, timed_ ? source() : 0});
    if (kind == 2) return special_instruction();
    return kind < 8 ? access() : compute();
  }

  /// One for a coprocessor or the console that may stand anywhere, whatever its operands.
  void special_instruction() {
    using enum isa::ConsoleRegister;
    const u32 reg = random_.between(7, 15);
    const u32 select = random_.chance(0.1F) ? random_.below(8) : 0;
    const bool keeps_time = select == 0 && (reg == kCount || reg == kCause);
    const u32 npu = random_.below(32);
    switch (random_.below(timed_ ? 12 : 9)) {
      case 0:
        return code_.emit(kMfc0, {target(), timed_ || !keeps_time ? reg : kEpc, select});
      case 1:
        if (keeps_time || (select == 0 && reg == kStatus))
          return code_.emit(kMtc0, {source(), kEpc});
        return code_.emit(kMtc0, {source(), timed_ || reg != kCompare ? reg : kEpc, select});
      case 2:
        return code_.emit(random_.chance(0.8F) ? kEi : kDi, {target()});
      case 3:
        return code_.emit(kCop2, {isa::CommandWord{isa::Command{0}}.encode()});
      case 4:
        return code_.emit(kMfc2, {target(), timed_ ? npu : npu % 16});
      case 5:
        return code_.emit(kMtc2, {source(), npu == number(isa::NpuRegister::kCommand) ? 0 : npu});
      case 6:
        return code_.access(random_.pick(kStores), target(),
                            random_.pick(std::array{kOutput, kErrorOutput, kInput, kCyclesLow}));
      case 7:
        return code_.words.push_back(reserved_word());
      case 8:
        return code_.emit(kSync, {random_.below(32)});
      case 9:
        return code_.emit(kRdhwr, {target(), random_.below(5)});
      default:
        return code_.access(random_.pick(kLoads), target(),
                            isa::ConsoleRegister{random_.below(16)});
    }
  }

  /// A near miss, to find a decoder that is too lenient.
  u32 reserved_word() {
    u32 word = 0;
    while (isa::decode(word) != kReserved) {
      word = random_.pick(isa::instructions()).bits ^ 1U << random_.below(32);
    }
    return word;
  }

  void branch() {
    landings_.emplace(statement_ + random_.between(1, 4), code_.words.size());
    emit_random(random_.pick(branches_));
    single_instruction();
  }

  void land_branches(int statement) {
    statement_ = statement;
    for (auto [landing, end] = landings_.equal_range(statement); landing != end; ++landing) {
      u32& word = code_.words[landing->second];
      const Op op = isa::decode(word);
      const std::size_t count = isa::instruction(op).operands.size();
      auto operands = isa::decode_operands(op, word);
      operands[count - 1] = code_.here();
      word = isa::encode(op, std::span(operands).first(count), code_.base + 4 * landing->second);
    }
    landings_.erase(statement);
  }

  void jump_register() {
    const u32 reg = hot();
    const bool through_memory = random_.chance(0.3F);
    const u32 distance = random_.below(3);
    code_.load_constant(reg, code_.here() + 4 * (distance + (through_memory ? 7 : 5)));
    if (through_memory) {
      code_.emit(kSw, {reg, kScratchBytes, kRamPointer});
      code_.emit(kLw, {reg, kScratchBytes, kRamPointer});
    }
    code_.pad_to(code_.here() + 4 * distance);
    const u32 link = target();
    link == reg || link == 0 ? code_.emit(kJr, {reg}) : code_.emit(kJalr, {link, reg});
    single_instruction();
    single_instruction();
  }

  void close_loop(u32 counter, u32 top) {
    code_.emit(kAddiu, {counter, counter, -1});
    code_.emit(random_.chance(0.5F) ? kBgtz : kBgtzl, {counter, top});
    single_instruction();
  }

  void inner_loop() {
    code_.emit(kOri, {kInnerCount, 0, random_.between(1, 5)});
    const u32 top = code_.here();
    for (int i = random_.between(0, 4); i > 0; --i) single_instruction();
    close_loop(kInnerCount, top);
  }

  /// Just outside a region, or in one that the CPU cannot use.
  u32 unmapped_address() {
    const isa::Region region =
        random_.pick(std::array{isa::kText, isa::kData, isa::kExternal, isa::kKernelData,
                                isa::kBootRom, isa::kConsole, isa::kNpuRegisters});
    return random_.pick(
        std::array{region.base - 4, region.base + region.size, isa::kHostPort.base, 0U});
  }

  void fault() {
    const u32 reg = hot();
    switch (random_.below(5)) {
      case 0:
        return code_.words.push_back(reserved_word());
      case 1:
        code_.load_constant(reg, random_.chance(0.8F) ? unmapped_address() : isa::kBootRom.base);
        access_at(reg, 0);
        return single_instruction();
      case 2:
        code_.load_constant(
            reg, random_.pick(std::array{unmapped_address(), isa::kConsole.base, kLastWord,
                                         code_.here() + random_.between(1, 3)}));
        code_.emit(kJalr, {kRa, reg});
        return single_instruction();
      default:
        return emit_random(random_.pick(traps_));
    }
  }

  void write_cp0(u32 cp0_register, u32 word) {
    const u32 reg = hot();
    code_.load_constant(reg, word);
    code_.emit(kMtc0, {reg, cp0_register});
  }

  void start_timer(u32 status) {
    write_cp0(kStatus, status);
    write_cp0(kCompare, random_.between(1, 100));
    code_.emit(kMtc0, {0, kCount});
  }

  void system() {
    switch (random_.below(timed_ ? 9 : 3)) {
      case 0:
      case 1:
        return special_instruction();
      case 2:
        // With the exception level set, an exception leaves EPC alone.
        write_cp0(kStatus, isa::kExceptionLevel | (timed_ ? isa::kAllInterrupts | 1 : 0));
        write_cp0(kEpc, code_.here() + 4 * 5);
        code_.emit(random_.chance(0.5F) ? kEret : kSyscall);
        for (int i = 0; i < 3; ++i) compute();
        return;
      case 3:
        return write_cp0(kCause, random_.word());
      case 4:
        return write_cp0(kStatus, random_.word() & ~isa::kExceptionLevel);
      case 5:
        start_timer(isa::kAllInterrupts | random_.below(2));
        code_.emit(kWait);
        return code_.emit(kEi);
      case 6:
        return code_.emit(kMtc0, {source(), kCount});
      default:
        return start_timer(isa::kAllInterrupts | isa::kInterruptEnable);
    }
  }

  void npu_register() {
    const u32 operand = random_.below(isa::kNpuOperands);
    code_.emit(kMtc2, {source(), operand});
    code_.emit(kMfc2, {target(), operand});
  }

  /// A small product, which contends with the instructions after it for the memories.
  void npu_command() {
    const u32 reg = hot();
    const auto side = [&] { return 1 + random_.below(12); };
    const auto matrix = [&] { return area() + kOperands + random_.below(512); };
    const u32 output = area() + kProduct;
    u32 index = 0;
    for (const u32 operand : {output, matrix(), matrix(), side(), side(), side()}) {
      code_.load_constant(reg, operand);
      code_.emit(kMtc2, {reg, index++});
    }
    const bool no_wait = timed_ && random_.chance(0.7F);
    code_.emit(kCop2, {isa::CommandWord{isa::Command::kMatmul, 0, no_wait}.encode()});
    code_.load_constant(reg, output);
    code_.emit(kLw, {reg, 0, reg});
  }

  Random random_;
  bool timed_;
  std::vector<u32> hot_;  ///< the few registers that everything uses, which makes the hazards
  std::vector<Op> computations_;
  std::vector<Op> branches_;
  std::vector<Op> traps_;
  std::vector<Statement> mix_;
  u32 ram_area_;
  u32 external_area_;
  MachineCode code_{};
  int statement_ = 0;
  std::multimap<int, std::size_t> landings_;  ///< statement -> index of a branch to it
};

}  // namespace

Program random_program(std::uint64_t seed, const ProgramOptions& options) {
  return Generator(seed, options).generate();
}

}  // namespace synapsex::sim
