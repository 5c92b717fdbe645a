#include "sw/assembler/assembler.hpp"

#include <algorithm>
#include <map>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "models/isa/instructions.hpp"
#include "models/isa/npu_commands.hpp"
#include "sw/assembler/elf.hpp"
#include "sw/assembler/lexer.hpp"
#include "tests/support/property.hpp"
#include "tests/support/shell.hpp"

using namespace synapsex;
using namespace synapsex::assembler;
using Words = std::vector<std::uint32_t>;

namespace {

Assembly assemble_text(const std::string& text) {
  const Source source{"test.asm", text};
  return assemble({&source, 1});
}

Image image_of(const std::string& text) {
  Assembly assembly = assemble_text(text);
  if (!assembly.errors.empty()) throw std::runtime_error(describe(assembly.errors));
  return std::move(assembly.image);
}

Words words_at(const Image& image, std::uint32_t address, std::size_t count) {
  Words words;
  for (std::size_t i = 0; i < count; ++i)
    words.push_back(image.word_at(address + 4 * i).value_or(0));
  return words;
}

/// The disassembly, without the final halt.
std::string listing(const std::string& text) {
  const Image image = image_of(text);
  std::string lines;
  for (std::uint32_t pc = image.code[0].base; image.code[0].contains(pc + 4); pc += 4) {
    lines += (lines.empty() ? "" : "; ") + isa::disassemble(image.word_at(pc).value_or(0), pc);
  }
  return lines;
}

std::string data_of(const std::string& text) {
  const std::vector bytes = image_of("nop\n.data\n" + text).segments.back().bytes;
  return {bytes.begin(), bytes.end()};
}

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

/// One line that both assemblers read, with operands at random and at the ends of their ranges.
std::string random_line(const isa::Instruction& row, Random& random) {
  const auto within = [&random](int low, int high) {
    return random.chance(0.3F) ? (random.chance(0.5F) ? low : high) : random.between(low, high);
  };
  std::string line(row.mnemonic);
  std::vector<int> registers;
  int position = 0;
  bool first = true;
  if (row.mnemonic == "div" || row.mnemonic == "divu") line += " $zero,";
  for (const char letter : row.operands) {
    if (std::isupper(letter) != 0 && random.chance(0.3F)) break;
    std::string text;
    if (std::string_view("dstwTb").find(letter) != std::string_view::npos) {
      // GNU as refuses a link register that is also a source.
      const bool links = row.mnemonic.find("al") != std::string_view::npos;
      int number = 0;
      do {
        number = within(0, links ? 30 : 31);
      } while (links && std::ranges::count(registers, number) > 0);
      registers.push_back(number);
      text = random.chance(0.5F) ? std::string(isa::register_name(number))
                                 : fmt::format("${}", number);
    } else if (letter == 'p' || letter == 'j') {
      text = random.chance(0.5F) ? "first" : "last";
    } else if (letter == 'r') {
      text = fmt::format("${}", within(0, 31));
    } else {
      const std::map<char, std::pair<int, int>> ranges{
          {'i', {-32768, 32767}},    {'o', {-32768, 32767}},    {'u', {0, 65535}},
          {'x', {1, 32 - position}}, {'n', {1, 32 - position}}, {'S', {0, 7}},
          {'C', {0, 0xFFFFF}},       {'B', {0, 1023}},          {'Q', {0, 1023}},
          {'f', {0, 0x1FFFFFF}}};
      const auto [low, high] = ranges.contains(letter) ? ranges.at(letter) : std::pair(0, 31);
      text = std::to_string(position = within(low, high));
    }
    line += letter == 'b' ? "(" + text + ")" : (std::exchange(first, false) ? " " : ", ") + text;
  }
  return line + '\n';
}

}  // namespace

TEST_CASE("every machine instruction assembles as in GNU as, and disassembles back") {
  Random random(1);
  std::string source = ".set noreorder\n.set noat\n.globl __start\n__start:\nfirst:\n";
  std::size_t count = 0;
  for (const isa::Instruction& row : isa::instructions()) {
    for (int i = 0; i < 40; ++i, ++count) source += random_line(row, random);
  }
  for (const char* alias :
       {"nop", "ssnop", "ehb", "jr.hb $4", "jalr.hb $4", "jalr $4", "last: nop"}) {
    source += std::string(alias) + '\n';
    ++count;
  }
  const testing::Shell shell;
  shell.write("all.s", source);
  shell.output(
      "mipsel-linux-gnu-as -mips32r2 -mno-fix-loongson3-llsc -non_shared -W all.s -o all.o && "
      "mipsel-linux-gnu-objcopy -R .reginfo -R .MIPS.abiflags all.o && "
      "mipsel-linux-gnu-ld -Ttext=0x400000 all.o -o all.elf");
  const Words theirs = words_at(read_elf(shell.read("all.elf"), "all.elf"), isa::kText.base, count);
  const Words ours = words_at(image_of(source), isa::kText.base, count);

  std::string back = ".set noreorder\n";
  for (std::size_t i = 0; i < count; ++i) {
    const std::string text = isa::disassemble(theirs[i], isa::kText.base + 4 * i);
    INFO(text);
    REQUIRE(ours[i] == theirs[i]);
    if (i < 40 * isa::instructions().size() && theirs[i] != 0) {
      REQUIRE(text.substr(0, text.find(' ')) == isa::instructions()[i / 40].mnemonic);
    }
    back += text + '\n';
  }
  CHECK(words_at(image_of(back), isa::kText.base, count) == theirs);
}

TEST_CASE("comment marks, colons and brackets in quotes are text") {
  std::string kinds;
  for (const Token& token : lex(R"(a: .ascii "f(x); # \"y" '#' ';' $t0 # b: c)")) {
    kinds += "nrp0scx#!"[static_cast<int>(token.kind)];
  }
  CHECK(kinds == "nxnsccr#");
  CHECK(data_of(R"(.ascii "f(x); # y" # not: a label)"
                "\n.byte '#', ';', '\\''") == "f(x); # y#;'");
  CHECK(data_of(R"(.asciiz "\n\t\\\x41\101\0", "é")") == std::string("\n\t\\AA\0\0é\0", 10));
}

TEST_CASE("a file as people save it gives the clean file's code") {
  const std::string clean = listing("loop: addi $t0, $t1, -1\nlw $t2, 4($t0)\nbeq $t0, -1, loop\n");
  for (const char* variant : {
           "\xEF\xBB\xBFloop: addi $t0, $t1, -1\r\nlw $t2, 4($t0)\r\nbeq $t0, -1, loop",
           "loop :\raddi\t$t0\t$t1\t-1 ; déjà: vu\rlw $t2 4 ( $t0 )\rbeq $t0 -1 loop\r\x1A",
           "loop:ADDI $T0,$9,-1#caf\xE9\n\n\xC2\xA0Lw $t2,0x4($8),\nBEQ $t0,0xffffffff,loop\nend:",
       }) {
    CHECK(listing(variant) == clean);
  }
}

TEST_CASE("a label may be named like a mnemonic, or end the file") {
  const Image image = image_of("add: b b\nb: j add\nj:");
  CHECK(image.address_of("b") == 0x400008);
  CHECK(image.address_of("j") == 0x400010);
}

TEST_CASE("data is aligned after its label is given, as in MARS") {
  const Image image = image_of(
      "nop\n.data\ns: .asciiz \"ab\"\nlength = . - s\nw:\n.word 1 -2 length\n 7 : 2, w\n"
      ".byte 1\nh: .half 2\n.align 0\n.byte 1\nu: .word 3\n.extern shared 8");
  CHECK(image.address_of("w") == 0x10010004);
  CHECK(words_at(image, 0x10010004, 6) == Words{1, 0xFFFFFFFE, 3, 7, 7, 0x10010004});
  CHECK(image.address_of("h") == 0x1001001E);
  CHECK(image.address_of("u") == 0x10010021);
  CHECK(image.address_of("shared") == 0x10000000);
}

TEST_CASE("expressions follow C, and a name stands for a whole value") {
  CHECK(data_of(".eqv A 1+2\nB = LATER*2\n.equ LATER, 5\n"
                ".byte A*2, B, 1+2*3, (1+2)*3, 1<<3|1, ~0&7, 7 % 4, -7/2, 0b101, 010, 'a'+1") ==
        "\x06\x0A\x07\x09\x09\x07\x03\xFD\x05\x08"
        "b");
  CHECK(
      listing("lui $t0, %hi(x)\nlw $t0, %lo(x)($t0)\nori $t1, $t0, %lo(x)\n.data 0x10018000\nx:") ==
      "lui $t0, 0x1002; lw $t0, -32768($t0); ori $t1, $t0, 0x8000");
}

TEST_CASE("macros take arguments, overload by their number and keep their labels apart") {
  CHECK(listing(".macro spin(%r)\nagain: bnez %r, again\n.end_macro\n"
                ".macro spin\nspin($t1)\n.end_macro\n"
                ".macro twice value\nli $t0, \\value*2\n.endm\nspin $t0\nspin\ntwice 1+2") ==
        "bne $t0, $zero, 0x00400000; nop; bne $t1, $zero, 0x00400008; nop; addiu $t0, $zero, 6");
}

TEST_CASE("a delay slot takes the instruction before, only where that cannot be seen") {
  const std::string end = "\nx:";
  CHECK(listing("li $t0, 1\nj x" + end) == "j 0x00400008; addiu $t0, $zero, 1");
  CHECK(listing("sw $t0, ($t1)\nblt $t0, $t1, x" + end) ==
        "slt $at, $t0, $t1; bne $at, $zero, 0x0040000c; sw $t0, 0($t1)");
  for (const char* kept :
       {"li $t0, 1\nbeqz $t0, x", "move $t0, $ra\njal x", "li $t0, 1\ny: j x", "y: li $t0, 1\nj x",
        "syscall\nj x", "halt\nj x", "li $t0, 1\nbeqzl $t1, x",
        "sw $t0, 0x10010000\nblt $t0, $t1, x", "li $ra, 1\njalr $t0",
        "lw $t0, ($t1)\nj x\n.ktext 0x80000180\neret\n.text"}) {
    INFO(kept);
    CHECK(listing(kept + end).ends_with("nop"));
  }
  CHECK(listing(".set noreorder\nadd $t0, $t0, $t0\nj x\naddi $t0, $t0, 1" + end) ==
        "add $t0, $t0, $t0; j 0x0040000c; addi $t0, $t0, 1");
}

TEST_CASE("the extra registers and the temporary avoid those that the program names") {
  CHECK(listing("add $at, $t10, $t8\nandi $t11, $t10, 0x10000") ==
        "addu $at, $t6, $t8; lui $t7, 0x1; and $t5, $t6, $t7");
  std::string all = "syscall\n";
  for (int number = 1; number < 32; ++number) all += fmt::format("li ${}, 1\n", number);
  CHECK(assemble_text(all).errors.empty());
  CHECK_CONTAINS(describe(assemble_text(all + "li $t12, 1").errors), "no register is free");
  CHECK_CONTAINS(describe(assemble_text(all + "x: blt $t0, $t1, x").errors), "no register is free");
}

TEST_CASE("OP_NEUR puts constants in a block and registers through mtc2") {
  const Image image = image_of(
      "op_neur config_ann $t0 finalize 0.25 out/my-set_2.b\nOP_NEUR INFER_ANN 3\n"
      "OP_NEUR NO_WAIT INFER_ANN $t0, $t1, $t2");
  const Words code = words_at(image, isa::kText.base, 8);
  CHECK(code[0] == 0x48880000);  // mtc2 $t0, $0
  const auto finalize = isa::CommandWord::decode(code[1]);
  CHECK(finalize.command == isa::Command::kFinalize);
  const Words block = words_at(image, finalize.block_address, 4);
  CHECK(block[0] == 1);
  CHECK(block[2] == 0x3E800000);
  const Words name = words_at(image, block[3], 4);
  CHECK(std::string(reinterpret_cast<const char*>(name.data())) == "out/my-set_2.b");
  CHECK(words_at(image, isa::CommandWord::decode(code[2]).block_address, 4) == Words{0, 3, 1, 0});
  CHECK(code[3] == 0x48195000);  // mfc2 $t9, $10
  CHECK(code[7] == 0x4B040000);  // no block and no wait, so no result follows
  CHECK(image.lines.back().end == isa::kText.base + 32);
}

TEST_CASE("each mistake is reported with its line, its column and a remedy") {
  const std::tuple<std::string, int, std::string> cases[] = {
      {"adi $t0, $t0, 1", 1, "did you mean 'add"},
      {"j lopo", 3, "did you mean 'loop'?"},
      {"j LOOP", 3, "did you mean 'loop'?"},
      {"add $t0, $t1, $t13", 15, "there is no register $t13"},
      {"add $t0, t1, $t2", 10, "did you mean '$t1'?"},
      {"lw $t0, 4(sp)", 11, "did you mean '$sp'?"},
      {"lw $t0, $t1", 9, "did you mean '($t1)'?"},
      {"addi $t0, $t0, $t1", 16, "did you mean 'add'?"},
      {"move $t0, 5", 11, "did you mean 'li'?"},
      {"add $t0", 1, "as in add $t0, $t1, $t2"},
      {"sll $t0, $t0, 32", 15, "range 0 to 31"},
      {"li $t0, 0x100000000", 9, "does not fit in 32 bits"},
      {"li $t0, 1.5", 9, "floating point"},
      {"add.s $f0, $f1, $f2", 1, "floating-point"},
      {".float 1.0", 1, "floating point"},
      {".asciz \"open", 8, "no closing"},
      {".asciiz “hi", 9, "word processor"},
      {"nop // why", 5, "a comment starts with"},
      {".wrod 1", 1, "did you mean '.word'?"},
      {".byte 256", 7, "does not fit in 8 bits"},
      {"loop: nop", 1, "already defined at test.asm:1"},
      {"finish li $t0, 1", 1, "write 'finish:'"},
      {"b 0x10000000", 3, "more than 128 KiB"},
      {"A = A + 1", 5, "defined by itself"},
      {".word 1/0", 8, "divides by zero"},
      {".data 0x20000000\n.text", 7, "no memory at 0x20000000"},
      {".include \"absent.asm\"", 10, "cannot read it"},
      {"OP_NEUR INFER 0", 9, "INFER_ANN"},
      {"OP_NEUR INFER_ANN", 1, "id is missing from OP_NEUR INFER_ANN id [true|false [passes]]"},
      {"OP_NEUR INFER_ANN 16", 19, "0 to 15"},
      {"OP_NEUR INFER_ANN 0 ture", 21, "did you mean 'true'?"},
      {"OP_NEUR GET_NUM_CLASSES 1", 25, "one operand too many"},
      {"OP_NEUR CONFIG_ANN 0 ADD_LAYER 8 LEAKY_RELU", 34, "did you mean 'LEAKYRELU'?"},
      {"OP_NEUR CONFIG_ANN 0 FINALISE", 22, "did you mean 'FINALIZE'?"},
      {"OP_NEUR CONFIG_ANN 0 FINALIZE 20", 31, "below 1"},
      {"OP_NEUR TRAIN_ANN 0 5 fast", 23, "lr must be a number"},
      {"OP_NEUR SAVE_ALL $t0", 18, "not a file name"}};
  std::string all = "loop: nop\n";
  for (const auto& [line, column, remedy] : cases) {
    const std::string source = "loop: nop\n" + line;
    INFO(source);
    const std::vector errors = assemble_text(source).errors;
    REQUIRE(errors.size() == 1);
    CHECK(errors[0].line == 2);
    CHECK(errors[0].column == column);
    CHECK_CONTAINS(errors[0].message, remedy);
    all += line + '\n';
  }
  CHECK(assemble_text(all).errors.size() == std::size(cases));
}

TEST_CASE("input past a limit is refused") {
  std::string doubling = ".macro m0\nnop\n.end_macro\n";
  for (int i = 1; i < 40; ++i)
    doubling += fmt::format(".macro m{0}\nm{1}\nm{1}\n.end_macro\n", i, i - 1);
  // A megabyte that is written once and used many times.
  const std::string long_name(1 << 20, 'x');
  const std::pair<std::string, std::string> cases[] = {
      {".eqv a " + long_name + "\n" + repeated("a\n", 300), "grows past 256 MiB"},
      {std::string(1'000'001, '\n'), "more than 1000000 lines"},
      {std::string((16 << 20) + 1, ','), "a line has at most 16 MiB"},
      {"nop\n.data 0x50000000\n.word 1 : 3000000\n.org 0x40000000\n.word 1 : 134000000",
       "larger than all the memories"},
      {".macro m(%a, %a)\n.end_macro", "two parameters are named"},
      {".macro m\nm\n.end_macro\nm", "more than 64 deep"},
      {doubling + "m39", "grows past"},
      {".macro m\nnop", "no .end_macro"},
      {"li $t0, " + std::string(1000, '(') + "1" + std::string(1000, ')'), "nests more than"},
      {"nop\n.data\n.space 0x400000", "does not fit"},
      {"nop\n.data\n.word 1 : 2000000000", "does not fit"},
      {std::string("\xFF\xFEn\0o\0p\0", 8), "UTF-16"},
      {"# nothing", "no instruction"}};
  for (const auto& [source, remedy] : cases) {
    CHECK_CONTAINS(describe(assemble_text(source).errors), remedy);
  }
}

TEST_CASE("a repeated datum fills its whole run, also with a label that comes later") {
  CHECK(data_of(".half 0x0201 : 3\n.byte 7 : 0, 9") == "\1\2\1\2\1\2\t");
  const Image image = image_of("nop\n.data 0x50000000\n.word end : 1000001\nend: .word 5");
  CHECK(words_at(image, 0x50000000 + 3'999'996, 3) == Words{0x503D0904, 0x503D0904, 5});
}

TEST_CASE("an error does not keep a copy of a huge line") {
  const Assembly assembly = assemble_text("li $t0, " + std::string(1 << 20, 'x'));
  REQUIRE(assembly.errors.size() == 1);
  CHECK(assembly.errors[0].source.size() + assembly.errors[0].message.size() <= 4000);
}

TEST_CASE("a program in more pieces than ELF can number is refused, not written wrongly") {
  Image image = image_of("nop");
  image.segments.resize(32'001, {0x50000000, {1}});
  CHECK_THROWS_WITH_AS(write_elf(image), doctest::Contains("32001 separate pieces"), InputError);
}

TEST_CASE("an ELF file that is damaged, or newer than we are, is refused") {
  const auto refusal = [](const std::string& bytes) {
    try {
      read_elf(bytes, "p.elf");
    } catch (const InputError& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  Image image = image_of("nop");
  std::string newer = write_elf(image);
  newer.replace(newer.find("version=1"), 9, "version=2");
  CHECK_CONTAINS(refusal(newer), "newer SynapseX");

  // Without the zeros between them, each name runs on through all those after it.
  image.symbols.assign(2000, {"name", image.entry});
  std::string run_together = write_elf(image);
  CHECK(refusal(run_together).empty());
  const auto names = run_together.begin() + run_together.find("name");
  std::replace(names, names + 5 * 1999, '\0', '_');
  CHECK_CONTAINS(refusal(run_together), "damaged");
}

TEST_CASE("labels belong to their file unless they are global") {
  std::vector<Source> files{{"a.asm", "loop: jal f\nmain: j loop"}, {"b.asm", "loop:\nf: j loop"}};
  CHECK_CONTAINS(describe(assemble(files).errors), "add .globl f at b.asm:2");
  files[1].text += "\n.globl f";
  const Assembly assembly = assemble(files);
  REQUIRE(assembly.errors.empty());
  CHECK(assembly.image.entry == 0x400008);
  CHECK(assembly.image.word_at(0x400008) == 0x08100000);
  CHECK(assembly.image.word_at(0x400014) == 0x08100005);
}

TEST_CASE("binutils read our ELF, and so do we") {
  const Image image = image_of(
      "main: li $t10, 1\n\nhelper: jal helper\n.data\ntable: .word 7\n.space 100000\nend: .word 8");
  const testing::Shell shell;
  const std::string elf = write_elf(image);
  shell.write("a.elf", elf);
  CHECK(shell.run("mipsel-linux-gnu-readelf -a -w a.elf").err.empty());
  CHECK(shell.output("mipsel-linux-gnu-addr2line -s -f -e a.elf 0x400004") ==
        "helper\ntest.asm:3\n");
  CHECK_CONTAINS(shell.output("mipsel-linux-gnu-nm a.elf"), "10010000 D table");

  const Image back = read_elf(elf, "a.elf");
  CHECK(back.word_at(0x10010000 + 100004) == 8);
  CHECK(back.location(0x400008) == "test.asm:3");
  CHECK(back.aliases.at(0).name == "$t10");
  CHECK(back.aliases[0].number == image.aliases[0].number);
  CHECK_THROWS_AS(read_elf(elf.substr(0, 4100), "a.elf"), InputError);
  CHECK_THROWS_WITH(read_elf(read_file("/proc/self/exe"), "x"), doctest::Contains("not MIPS"));
}

TEST_CASE("any sequence of tokens gives an image or errors with places") {
  static const std::vector<std::string> kPieces{
      "add",        "lw",       "li",    "j",         "blt",   "ulw",    "OP_NEUR",    "MATMUL",
      "CONFIG_ANN", "SAVE_ALL", ".data", ".text",     ".word", ".byte",  ".ascii",     ".space",
      ".align",     ".org",     ".set",  "noreorder", ".eqv",  ".macro", ".end_macro", ".extern",
      ".globl",     ".ktext",   "$t0",   "$t10",      "x",     "x:",     "1:",         "1b",
      ".",          "%x",       "%lo",   "4",         "-1",    "0.5",    "\"s\"",      "'c'",
      "(",          ")",        ",",     ":",         "+",     "=",      "\n",         "\n",
      "\n",         "\n"};
  testing::check_property(
      [](std::uint64_t seed) {
        Random random(seed);
        std::string text;
        for (int i = 0; i < 60; ++i) text += random.pick(kPieces) + ' ';
        for (const Diagnostic& error : assemble_text(text).errors) {
          RC_ASSERT(error.column <= error.source.size());
        }
      },
      1000);
}
