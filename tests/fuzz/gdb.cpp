// The bytes of a GDB session, from memory, against a program on the tlm engine.
#include <algorithm>

#include "models/image/boot_block.hpp"
#include "sim/debug/gdb_server.hpp"
#include "tests/fuzz/programs.hpp"
#include "tests/sim/debug/script.hpp"

namespace synapsex::fuzz {
namespace {

constexpr const char* kProgram = R"(
  li $t0, 3
loop: sw $t0, count
  lw $a0, count
  li $v0, 1
  syscall
  addi $t0, $t0, -1
  bnez $t0, loop
  beqz $s0, done
  lw $t0, 1($s0)
done: halt
.data
count: .word 0)";

void check_answer(std::string_view bytes) {
  // A client may ask for the last answer again before there is one.
  if (bytes == "+" || bytes == "-" || bytes.empty()) return;
  const std::string_view payload = bytes.substr(1, bytes.size() - 4);
  require(bytes == testing::packet(payload) && payload.find_first_of("$#") == payload.npos &&
              payload.size() <= sim::kMaxPacketBytes,
          "each answer is one sound packet");
}

void repair_checksums(std::string& stream) {
  for (std::size_t start = 0; (start = stream.find('$', start)) != std::string::npos;) {
    const std::size_t end = stream.find('#', ++start);
    if (end == std::string::npos) return;
    stream.replace(end + 1, 2, testing::checksum(stream.substr(start, end - start)));
    start = end;
  }
}

std::string session(std::initializer_list<std::string> packets) {
  std::string stream;
  for (const std::string& packet : packets) stream += "+" + testing::packet(packet);
  return stream;
}

}  // namespace

std::vector<std::string> seeds() {
  return {session({"qSupported:swbreak+", "QStartNoAckMode", "Hg0", "qAttached", "?", "g", "p25",
                   "qXfer:exec-file:read::0,fff", "m400000,40", "D"}),
          session({"Z0,400008,4", "c", "s", "z0,400008,4", "Z2,10010000,4", "c", "z2,10010000,4",
                   "Z3,10010000,4", "Z4,10010000,1", "C05", "S05", "k"}),
          session({"P10=00000110", "M10010000,4:01020304", "Mffffffff80000000,2:aabb", "c", "g",
                   "P2=01000000", "c"}),
          session({"G" + std::string(37 * 8, '0') + "00004000", "M400004,4:ffff0010", "c"}) +
              "-\x03" + session({"c", "vCont?"}),
          session({"c"})};
}

void test(std::string_view input) {
  static const Image kImage = image_of(kProgram);
  static const std::unique_ptr<sim::Engine> engine = sim::make_engine({sim::EngineKind::kTlm});
  engine->reset();
  engine->write(isa::kBootRom.base, runtime::boot_rom());
  for (const Segment& segment : kImage.segments) engine->write(segment.address, segment.bytes);
  engine->write_words(boot::address_of(boot::Variable::kEntry), {&kImage.entry, 1});
  engine->write_words(boot::address_of(boot::Variable::kStackPointer), {&boot::kStackPointer, 1});
  const auto explain = [](const sim::Stop& /*stop*/) {
    return sim::Crash{engine->registers(), "a fault at $pc # * }"};
  };
  testing::Script script(input);
  sim::serve_gdb(*engine,
                 {.entry = kImage.entry,
                  .executable = "/a #*$} path",
                  .explain = explain,
                  .run = {.max_cycles = 300}},
                 script);
  std::ranges::for_each(script.answers, check_answer);
}

void mutate(std::string& input, Random& random) {
  if (random.chance(0.3F)) {
    change_piece(input, "+", random);
  } else if (random.chance(0.5F)) {
    change_bytes(input);
  } else {
    const isa::Region region =
        random.pick(std::array{isa::Region{}, isa::kText, isa::kData, isa::kExternal, isa::kStack,
                               isa::kBootRom, isa::kBootRam, isa::kConsole, isa::kNpuRegisters});
    const std::uint64_t address =
        std::uint64_t{region.base} + random.below(2) * region.size + edge_number(random);
    const std::size_t start = input.find_last_of(",:=mMpP", random.below(input.size())) + 1;
    input.replace(start, input.find_first_of(",:=#", start) - start, fmt::format("{:x}", address));
  }
  repair_checksums(input);
}

}  // namespace synapsex::fuzz
