#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>

#include "models/npu/descriptors.hpp"
#include "sim/engine/npu_counts.hpp"
#include "sim/engine/npu_origin.hpp"
#include "sim/regress/case_file.hpp"
#include "sim/regress/monitor.hpp"
#include "sim/regress/random_program.hpp"
#include "sim/regress/shrink.hpp"
#include "sw/jobs/machine.hpp"
#include "tests/support/shell.hpp"

namespace synapsex::sim {
namespace {

using enum isa::Op;
using isa::Descriptor;
using isa::Operation;
using testing::Shell;

/// Stands in for a fault: it stops at the first retirement that `is_wrong` picks.
struct Fault : Observer {
  std::function<bool(const isa::Retirement&)> is_wrong;
  Trace trace;

  bool retired(const isa::Retirement& retirement, std::uint64_t /*cycle*/) override {
    trace.push_back(retirement);
    return !is_wrong(retirement);
  }
};

TEST_CASE("a program shrinks to the few instructions that provoke a fault") {
  const auto engine = make_engine({EngineKind::kTlm});
  const std::function<bool(const isa::Retirement&)> faults[] = {
      [](const auto& r) { return isa::decode(r.word) == kLb && r.value >> 31 != 0; },
      [](const auto& r) { return isa::decode(r.word) == kMfhi && r.value > 1000; },
      [](const auto& r) { return r.exception == isa::Exception::kOverflow; },
      [](const auto& r) { return isa::decode(r.word) == kEret; }};
  for (const auto& is_wrong : faults) {
    const auto failure = [&](const Program& program) -> std::optional<Trace> {
      Fault fault;
      fault.is_wrong = is_wrong;
      engine->reset();
      program.load_into(*engine);
      if (engine->run({.max_cycles = 5000, .observer = &fault}).reason != StopReason::kPaused)
        return {};
      return fault.trace;
    };
    std::uint64_t seed = 0;
    while (!failure(random_program(seed))) ++seed;
    const Program small = shrink_program(random_program(seed), failure);
    CHECK(failure(small).has_value());
    CHECK(small.instructions() <= 5);
    CHECK(small.data.size() <= 2);
  }
}

TEST_CASE("a job shrinks to one computation of the least size that provokes a fault") {
  const isa::Configuration configuration = isa::configuration("small");
  const auto provokes = [](const Descriptor& d) {
    return d.operation == Operation::kDepthwise && d.out_channels > 8 && d.kernel_width > 1;
  };
  const auto fails = [&](const NpuJob& job) {
    return !job.calls.empty() && job.calls.back().command == isa::Command::kRun &&
           std::ranges::any_of(job.list, provokes);
  };
  std::uint64_t seed = 0;
  while (!fails(random_npu_job(seed, configuration))) ++seed;
  RandomCase small{
      {"small"}, {}, shrink_job(random_npu_job(seed, configuration), configuration, fails)};
  CHECK_CONTAINS(describe(*small.job), "Depthwise 1x1x9 to 1x1x9 by 1x2, Store");
  CHECK(small.job->calls.size() == 1);
  // It loads all that it reads, so sound hardware passes it whatever the scratchpad holds.
  small.set_up.power_up = 1;
  CHECK(!run_case(*small.set_up.make_engine(), small.set_up, small.job->program()).failed());
}

TEST_CASE("a saved case assembles to the same bytes and set-up") {
  const Shell shell;
  const auto engine = make_engine({EngineKind::kTlm});
  for (std::uint32_t index = 0; index < 24; ++index) {
    const RandomCase drawn = random_case({.number = index / 2}, index);
    if (drawn.program.data.size() > 12) continue;
    const std::string text = case_text(drawn);
    CHECK(set_up_of_case("\xEF\xBB\xBF" + text, "") == drawn.set_up);
    shell.write("case.asm", text);
    const Image image = jobs::load_program({shell.path("case.asm")});
    CHECK(image.entry == drawn.program.code.base);
    engine->reset();
    for (const Segment& segment : image.segments) engine->write(segment.address, segment.bytes);
    std::vector<Bytes> pieces = drawn.program.data;
    for (const MachineCode& code : {drawn.program.code, drawn.program.handler}) {
      pieces.push_back(Bytes::of(code.base, code.words));
    }
    std::vector<std::vector<std::uint8_t>> assembled;
    assembled.reserve(pieces.size());
    for (const Bytes& piece : pieces)
      assembled.push_back(engine->read(piece.address, piece.data.size()));
    drawn.program.load_into(*engine);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      CHECK((assembled[i] == engine->read(pieces[i].address, pieces[i].data.size())));
    }
  }
}

TEST_CASE("a byte of output is traced to its descriptor, layer, row and column") {
  constexpr std::uint32_t kList = isa::kExternal.base;
  constexpr std::uint32_t kOut = kList + 0x1000;
  Descriptor pool = npu::over_rows(Operation::kMaxPool, 4, 5, 5);
  pool.out_height = 3;
  pool.destination = 100;
  pool.layer = 7;
  const auto engine = make_engine({EngineKind::kTlm});
  engine->write(kList, Bytes::of(0, std::vector{npu::transfer(Operation::kLoad, 90, kOut, 99), pool,
                                                npu::transfer(Operation::kStore, kOut, 98, 70)})
                           .data);
  const auto origin = [&](isa::Command command, const isa::Operands& operands,
                          std::uint32_t address) {
    return origin_of(address,
                     {engine->memory(), isa::CommandWord{command}.encode(), operands, 1, 1 << 17});
  };
  CHECK(origin(isa::Command::kRun, {kList}, kOut + 2 + 5 * (2 * 4 + 1) + 3) ==
        "item 0, row 2, column 1, channel 3 of descriptor 1 (MaxPool), layer 7, stored by "
        "descriptor 2");
  CHECK_CONTAINS(origin(isa::Command::kRun, {kList}, kOut + 1), "byte 9 of descriptor 0 (Load)");
  CHECK(origin(isa::Command::kRun, {kList}, kOut + 70).empty());
  CHECK(origin(isa::Command::kMatmul, {kOut, 0, 0, 3, 9, 5}, kOut + 4 * 13) ==
        "row 2, column 3 of the product");
}

TEST_CASE("counters that are wrong, or do not add up, are mismatches") {
  using enum isa::NpuRegister;
  NpuCounts counts{.cycles = 20, .vectors = 5, .macs = 1ULL << 32};
  CHECK(counts.check(kMacsHigh, 1).empty());
  CHECK(counts.check(kCycles, 19) == "Cycles reads 19, not 20");
  for (const auto reg :
       {kStallWeights, kStallDma, kStallControl, kStallPipeline, kEnsembleCycles}) {
    CHECK(counts.check(reg, 3).empty());
  }
  CHECK_CONTAINS(counts.check(kStallDma, 4), "do not add up");

  const auto engine = make_engine({EngineKind::kTlm});
  Monitor monitor(*engine, "", nullptr);
  const auto reads_count = [&](std::uint32_t value, std::uint64_t cycle) {
    return monitor.retired({.word = isa::encode(kMfc0, {8, 9}), .value = value, .destination = 8},
                           cycle);
  };
  CHECK(reads_count(9, 10));
  CHECK(!reads_count(9, 11));
  CHECK(monitor.conclude({StopReason::kPaused}).reason == StopReason::kMismatch);
}

TEST_CASE("regress passes, with the same counts and coverage for any number of workers") {
  const Shell shell;
  const std::string command = "synapsex regress --programs 140 --json --coverage report.md --jobs ";
  const std::string counts = " > out && grep -v seconds out && cat report.md";
  const std::string one = shell.output(command + "1" + counts);
  CHECK_CONTAINS(one, "\"npu_jobs_compared\": 140");
  CHECK_CONTAINS(one, "\"mismatches\": 0");
  CHECK_CONTAINS(one, "| stall cause | 13 of 13 (100.0%) |");
  CHECK_CONTAINS(one, "### Holes\n\n- ");
  CHECK(one == shell.output(command + "3" + counts));
}

TEST_CASE(
    "a user's programs run in every configuration, and fail by a fault, an exit code or a hang") {
  const Shell shell;
  shell.output(
      "synapsex regress $ROOT/asm/matmul.asm $ROOT/asm/textbook/caesar.asm --junit good.xml");
  CHECK_CONTAINS(shell.read("good.xml"), "tests=\"12\" failures=\"0\"");

  shell.write("a <b>.asm", "nop\nlw $t0, 2($sp)\n");
  shell.write("code.asm", "li $a0, 3\nli $v0, 17\nsyscall\n");
  shell.write("hang.asm", "nop\nagain: j again\n");
  const testing::Ran ran = shell.run(
      "synapsex regress *.asm --config small --failures 9 --max-cycles 500 --junit bad.xml");
  CHECK(ran.status == 1);
  CHECK_CONTAINS(ran.out, "a <b>.asm:2: unaligned load");
  CHECK_CONTAINS(ran.out, "Replay: synapsex regress 'a <b>.asm' --seed 1 --config small");
  CHECK_CONTAINS(ran.out, "exit code 3");
  CHECK_CONTAINS(ran.out, "hang.asm:2: still running");
  CHECK_CONTAINS(shell.read("bad.xml"), "tests=\"6\" failures=\"6\"");
  CHECK_CONTAINS(shell.read("bad.xml"), "classname=\"a &#60;b&#62;.asm\"");
  CHECK_CONTAINS(shell.read("regress.out/code/waves.vcd"), "x_pc_q");
  CHECK_CONTAINS(shell.read("regress.out/code-2/pipeline.gtkw"), "mismatch");
  CHECK(shell.run("synapsex regress code.asm --junit code.asm").status == 2);
}

TEST_CASE("a saved case of the first version replays, and one that sleeps for ever is a hang") {
  const Shell shell;
  const std::string opening =
      "# SynapseX regression case version=1 config=large latency=2 stalls=5 power-up=0 halts=0\r\n";
  shell.write("ends.asm", opening + "syscall\r\n.ktext 0x80000180\r\nhalt\r\n");
  shell.output("synapsex regress ends.asm --vcd ends.vcd && grep -q x_pc_q ends.vcd");
  shell.write("sleeps.asm", opening + "wait\r\n");
  const testing::Ran ran = shell.run("synapsex regress sleeps.asm --no-shrink");
  CHECK(ran.status == 1);
  CHECK_CONTAINS(ran.out, "sleeps.asm:2: it does not end");
  shell.write("later.asm", "# SynapseX regression case version=2\nnop\n");
  CHECK(shell.run("synapsex regress later.asm").status == 2);
}

TEST_CASE("the saved cases pass") {
  CHECK(Shell().run("synapsex regress $ROOT/tests/sw/regress/cases/*.asm").status == 0);
}

TEST_CASE("in a checkout whose RTL is not what was built, regress refuses") {
  const Shell shell;
  shell.output(
      "cp -r $ROOT/rtl . && mkdir -p models/isa && cp $ROOT/models/isa/configurations.txt "
      "models/isa");
  shell.output("synapsex regress --programs 1");
  const testing::Ran ran =
      shell.run("echo >> rtl/cpu/cpu.sv && cd rtl && synapsex regress --programs 1");
  CHECK(ran.status == 2);
  CHECK_CONTAINS(ran.err, "rtl/cpu/cpu.sv is not what this program was built from");
}

}  // namespace
}  // namespace synapsex::sim
