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
  shell.output(R"(echo nop >p.asm; cp -r "$ROOT/tests/sw/stored/version_1" m
      cp "$ROOT/tests/sw/detection/fixtures/version_1.safetensors" m/detector.safetensors
      mkdir -p y/images y/labels; echo P1 1 1 0 >y/images/a.pbm)");
  for (const auto& [command, message] : refusals) check_refused(shell, command, message);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

/// The start of a command that reads this file, which is a hole and takes no room.
std::string file(const char* size, const std::string& name) {
  return std::string("truncate -s ") + size + " " + name + " && synapsex ";
}

}  // namespace

TEST_CASE("a file past its size is refused") {
  check_commands(
      {{file("67108865", "a.asm") + "run a.asm", "at most 64 MiB"},
       {file("2G", "a.elf") + "run a.elf", "the limit is 1073741824"},
       {file("513M", "a.bin") + "run p.asm --load a.bin@0x40000000", "the limit is 536870912"},
       {file("2M", "shapes.txt") + "bench --shapes shapes.txt", "the limit is 1048576"},
       {file("2G", "a.png") + "classify a.png --model m", "the limit is 1073741824"},
       {file("2G", "a.npy") + "classify a.npy --model m", "the limit is 1073741824"},
       {file("2M", "a.json") + "import a.json", "the limit is 1048576"},
       {file("4294967297", "a.txt") + "track a.txt", "the limit is 4294967296"},
       {file("2147483649", "m/checkpoint.evolution") + "evolve m/b.png --out m --resume",
        "the limit is 2147483648"},
       {R"(printf '\1\341\365\5\0\0\0\0' >weights_0.safetensors; )" +
            file("200M", "weights_0.safetensors") + "classify m/b.png",
        "not a safetensors file"}});
}

TEST_CASE("detection data past a limit is refused") {
  const std::string train = "train-detector y";
  check_commands(
      {{file("1073741825", "a.json") + "train-detector a.json", "the limit is 1073741824"},
       {R"(seq -f '{"id": %g, "name": "a"}' -s , 1001 | sed 's/^/{"categories": [/' >a.json
           synapsex train-detector a.json)",
        "the limit is 1000 categories"},
       {file("16777217", "y/labels/a.txt") + train, "the limit is 16777216"},
       {file("1048577", "y/classes.txt") + train, "classes.txt: it has 1048577 bytes"},
       {"seq 1001 >y/classes.txt; synapsex " + train, "1001 classes, and the limit is 1000"},
       {file("1048577", "y/data.yaml") + train, "data.yaml: it has 1048577 bytes"},
       {"echo '{names: [a], train: list.txt}' >y/data.yaml; " + file("257M", "y/list.txt") + train,
        "the limit is 268435456"},
       {"yes a.png | head -2000001 >y/list.txt; synapsex " + train, "more than 2000000 images"},
       // 8 GiB holds 2,730 of these.
       {R"(rm y/*.* y/*/a.*; for i in {1..3200}; do
             echo P1 1 1 0 >y/images/$i.pbm; echo 0 .5 .5 .5 .5 >y/labels/$i.txt
           done; synapsex train-detector y --size 1024)",
        "of 1024x1024 exceed the limit of 8 GiB"},
       {"synapsex train-detector y --size 1025", "from 32 to 1024"},
       {"synapsex train-detector y --channels 257", "from 16 to 256"}});
}

TEST_CASE("more than 2,000,000 images in class folders are refused") {
  check_commands({{R"(mkdir -p d/0; (cd d/0; seq -f %g.png 20001 | xargs touch)
                      for i in {1..99}; do ln -s 0 d/$i; done; synapsex train d)",
                   "more than 2000000 images"}});
}

TEST_CASE("detections past a limit are refused") {
  check_commands(
      {{"seq -s ' ' 10001 >d.txt; synapsex track d.txt", "more than 10000 columns"},
       {"echo 2147483648 0 0 9 9 >d.txt; synapsex track d.txt", "from 0 to 2147483647"},
       {"synapsex track d.txt --max-gap 1001", "from 0 to 1000"},
       {"seq -f '%.0f 0 0 9 9' 0 1000 200000000 >d.txt; synapsex track d.txt --max-gap 1000",
        "200000001 boxes, and the limit is 200000000"}});
}

TEST_CASE("a search past a limit is refused") {
  const std::string evolve = "synapsex evolve y/images/a.pbm --out e ";
  check_commands({{evolve + "--size 1025", "from 1 to 1024"},
                  {evolve + "--render 8193", "from 1 to 8192"},
                  {evolve + "--detail 129", "from 1 to 128"},
                  {evolve + "--max-layers 65", "from 2 to 64"},
                  {evolve + "--max-nodes 65537", "to 65536"},
                  {evolve + "--max-weight 1001", "to 1000"},
                  {evolve + "--population 100001", "from 2 to 100000"},
                  {evolve + "--population 100000", "axioms, and the limit is 200000000"},
                  {evolve + "--jobs 513", "from 1 to 512"}});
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
       {"(echo nop; echo .data 0x50000000; echo .space 0x10000001) >a.asm; synapsex run a.asm",
        "does not fit"},
       {R"((echo nop; echo .data 0x50000000; yes $'.word 1\n.space 4100' | head -64000) >a.asm
           synapsex asm a.asm -o a.elf)",
        "32001 separate pieces"},
       {"yes '1' | head -2000 >a.asm; synapsex run a.asm", "stopping after 1000 errors"}});
}

TEST_CASE("a network past a limit is refused before it trains") {
  const Shell shell;
  shell.output("synapsex dataset letters data --per-class 3");
  const std::string config = "OP_NEUR CONFIG_ANN 0 ";
  const std::string finalize = config + "FINALIZE\n";
  const auto layer = [&](const char* text) { return config + "ADD_LAYER " + text + "\n"; };
  const std::string small = layer("4 RELU") + finalize;
  const std::string train = "OP_NEUR TRAIN_ANN 0 1";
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
      {config + "SET_SHAPE 512 512 1\n" + layer("256 POOL") + finalize, "stride or padding"},
      {layer("1 PATCH") + layer("4100 TRANSFORMER") + finalize, "the NPU's limit is 4096"},
      {config + "SET_SHAPE 8 8 2\n" + small + train, "1 or 3 channels"},
      {layer("4 RELU") + config + "FINALIZE 0.96", "from 0 to 0.95"},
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

TEST_CASE("more than 8 GiB of training images, or of a batch's activations, is refused") {
  const Shell shell;
  shell.output("mkdir -p d/a; for i in {1..400}; do echo P1 1 1 0 >d/a/$i.pbm; done; ln -s a d/b");
  const auto check = [&](const char* shape, const char* first_layer, const std::string& message) {
    const std::string config = "\nOP_NEUR CONFIG_ANN 0 ";
    shell.write("p.asm", config + "SET_SHAPE " + shape + config + "ADD_LAYER " + first_layer +
                             repeated(config + "ADD_LAYER 2 POOL", 4) + config +
                             "FINALIZE\nOP_NEUR TRAIN_ANN 0 1 0.01 800");
    check_refused(shell, "synapsex run p.asm --data d --engine tlm", message);
  };
  check("2048 2048 3", "2 POOL", "800 images of 2048x2048x3 exceed the limit of 8 GiB");
  check("128 128 1", "256 CONV", "GiB, and the limit is 8");
}
