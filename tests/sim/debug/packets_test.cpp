// What a real GDB never sends. tests/sw/programs has sessions with one.
#include <doctest/doctest.h>

#include <algorithm>

#include "models/isa/memory_map.hpp"
#include "sim/debug/gdb_server.hpp"
#include "tests/sim/debug/script.hpp"

using namespace synapsex;
using testing::packet;
using Answers = std::vector<std::string>;

namespace {

/// The ROM is empty, so the CPU runs nops up to the entry.
Answers answers_to(const std::string& bytes) {
  const auto engine = sim::make_engine({sim::EngineKind::kTlm});
  testing::Script script(bytes);
  sim::serve_gdb(*engine, {.entry = isa::kBootRom.base + 8}, script);
  return script.answers;
}

}  // namespace

TEST_CASE("a wrong checksum is refused, and a refused answer is sent again") {
  CHECK(answers_to("$?#00noise$?#3f-") == Answers{"-", "+", "$S05#b8", "$S05#b8"});
}

TEST_CASE("a write with a byte that is not hexadecimal changes nothing") {
  CHECK(answers_to(packet("M10010000,2:ab1z") + packet("m10010000,2")) ==
        Answers{"+", packet("E01"), "+", packet("0000")});
}

TEST_CASE("a client gets 4,096 breakpoints, and is dropped if a packet never ends") {
  std::string many;
  for (int i = 0; i <= 4096; ++i) many += packet(fmt::format("Z0,{:x},4", 4 * i));
  const Answers answers = answers_to(many);
  CHECK(std::ranges::count(answers, packet("OK")) == 4096);
  CHECK(answers.back() == packet("E01"));
  CHECK(answers_to(packet("q" + std::string(16'000, 'x'))).size() == 2);
  CHECK(answers_to(packet("q" + std::string(70'000, 'x')) + packet("?")).empty());
}
