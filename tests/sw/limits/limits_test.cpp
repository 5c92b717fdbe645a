// The rows of docs/limits.md as a user meets them. Those that need a crafted file are tested beside
// their parsers.
#include <doctest/doctest.h>

#include <initializer_list>

#include "tests/support/shell.hpp"

using synapsex::testing::Ran;
using synapsex::testing::Shell;

namespace {

struct Refusal {
  std::string input;
  std::string message;
};

void check_refused(const Shell& shell, const std::string& command, const std::string& message) {
  CAPTURE(command);
  const Ran ran = shell.run(command);
  CHECK(ran.status == 2);
  CHECK_CONTAINS(ran.err, message);
}

void check_commands(std::initializer_list<Refusal> refusals) {
  const Shell shell;
  shell.output("echo nop >p.asm; cp -r \"$ROOT/tests/sw/stored/version_1\" m");
  for (const auto& [command, message] : refusals) check_refused(shell, command, message);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

}  // namespace

TEST_CASE("a file past its size is refused") {
  // These files are holes, and take no room.
  const auto file = [](const char* size, const std::string& name) {
    return std::string("truncate -s ") + size + " " + name + " && synapsex ";
  };
  check_commands(
      {{file("67108865", "a.asm") + "run a.asm", "at most 64 MiB"},
       {file("2G", "a.elf") + "run a.elf", "the limit is 1073741824"},
       {file("513M", "a.bin") + "run p.asm --load a.bin@0x40000000", "the limit is 536870912"},
       {file("2M", "shapes.txt") + "bench --shapes shapes.txt", "the limit is 1048576"},
       {file("2G", "a.png") + "classify a.png --model m", "the limit is 1073741824"},
       {file("2G", "a.npy") + "classify a.npy --model m", "the limit is 1073741824"},
       {file("2M", "a.json") + "import a.json", "the limit is 1048576"},
       {R"(printf '\1\341\365\5\0\0\0\0' >weights_0.safetensors; )" +
            file("200M", "weights_0.safetensors") + "classify m/b.png",
        "not a safetensors file"}});
}

TEST_CASE("an option past its range is refused") {
  check_commands(
      {{"synapsex run p.asm --mem-latency 1001", "1000"},
       {"synapsex run p.asm --dump 0x10000000:1048577", "at most 1048576 bytes"},
       {"synapsex run p.asm --vcd a.vcd --memory 0x10000000:4100", "at most 4096 bytes"},
       {"synapsex classify m/b.png --model m --passes 4097", "4096"},
       {"yes dense 1 1 1 | head -1001 >s.txt; synapsex bench --shapes s.txt", "1000 layers"},
       {"synapsex bench --gemm 1x1x65536", "from 1 to 65535"}});
}

TEST_CASE("a program past a limit is refused") {
  check_commands(
      {{R"(echo '.include "self.asm"' >self.asm; synapsex run self.asm)", "more than 64 deep"},
       {"echo '.space 0x200001' >a.asm; synapsex run a.asm", "does not fit in the 2048 KiB"},
       {"(echo .eqv a 1; yes .eqv a a a | head -30) >a.asm; synapsex run a.asm", "16000000 tokens"},
       {"echo '.align 17' >a.asm; synapsex run a.asm", "takes 0 to 16"},
       {"yes '1' | head -2000 >a.asm; synapsex run a.asm", "stopping after 1000 errors"}});
}

TEST_CASE("a network past a limit is refused before it trains") {
  const Shell shell;
  shell.output("synapsex dataset letters data --per-class 3");
  const std::string config = "OP_NEUR CONFIG_ANN 0 ";
  const std::string finalize = config + "FINALIZE\n";
  const auto layer = [&](const char* text) { return config + "ADD_LAYER " + text + "\n"; };
  const std::string small = layer("4 RELU") + finalize;
  const std::string two_large = repeated(layer("12000 RELU"), 2) + finalize +
                                repeated("OP_NEUR CONFIG_ANN 1 ADD_LAYER 12000 RELU\n", 2) +
                                "OP_NEUR CONFIG_ANN 1 FINALIZE";
  const Refusal refusals[] = {
      {"OP_NEUR CONFIG_ANN 16 FINALIZE", "0 to 15"},
      {two_large, "external memory has room for"},
      {repeated(layer("17000 RELU"), 2) + finalize, "268,435,456 weights"},
      {repeated(layer("1 RELU"), 1025) + finalize, "1024"},
      {config + "SET_SHAPE 4097 4097 1\n" + small, "16,777,216 values"},
      {layer("65536 RELU") + finalize, "the NPU's limit is 65535"},
      {layer("8000 CONV") + layer("1 CONV") + finalize, "terms in each sum"},
      {config + "SET_SHAPE 65 65 1\n" + layer("1 PATCH") + layer("4 TRANSFORMER") + finalize,
       "too many tokens"},
      {layer("1 PATCH") + layer("1024 TRANSFORMER") + finalize, "scratchpad"},
      {small + "OP_NEUR TRAIN_ANN 0 100001", "from 1 to 100000"},
      {small + "OP_NEUR TRAIN_ANN 0 1 11", "learning rate"},
      {small + "OP_NEUR TRAIN_ANN 0 1 0.1 65537", "from 1 to 65536"},
      {small + "OP_NEUR TUNE_GA 0 1001 4", "1000"},
      {small + "OP_NEUR TUNE_GA 0 1 1001", "1000"},
      {"OP_NEUR LOAD_ALL " + std::string(201, 'a'), "up to 200 bytes"}};
  for (const auto& [program, message] : refusals) {
    shell.write("p.asm", program + "\n");
    check_refused(shell, "synapsex run p.asm --data data --engine tlm", message);
  }
}
