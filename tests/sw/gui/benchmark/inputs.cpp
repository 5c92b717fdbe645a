#include "tests/sw/gui/benchmark/inputs.hpp"

#include <fmt/core.h>

#include <fstream>

namespace synapsex::testing {

std::string long_program(Random& random, int lines) {
  std::string program;
  for (int i = 0; i < lines / 2; ++i) {
    program += fmt::format("at{0}: addi $t{1}, $t{2}, {3}  # pair {0}\n  beq $t{2}, $t9, at{4}\n",
                           i, random.below(8), random.below(8), random.between(-9999, 9999), i + 1);
  }
  return program + fmt::format("at{}: halt\n", lines / 2);
}

std::string long_line(Random& random, int bytes) {
  std::string program = "halt\n.data\ntable: .byte 0";
  while (std::ssize(program) < bytes) program += fmt::format(", {}", random.between(-128, 127));
  return program;
}

std::string loop_program(Random& random, int cycles) {
  return fmt::format(
      "li $t0, {}\nli $t2, {}\nturn: lw $t1, -4($sp)\nadd $t1, $t1, $t2\nxor $t2, $t1, $t0\n"
      "sw $t1, -4($sp)\naddi $t0, $t0, -1\nbgtz $t0, turn\nlw $t9, -4($sp)\nhalt\n",
      cycles / 8, random.below(30'000));
}

std::string printing_program(int lines) {
  return fmt::format(
      "li $t0, {}\nturn: li $v0, 1\nmove $a0, $t0\nsyscall\nli $v0, 11\nli $a0, 10\nsyscall\n"
      "addi $t0, $t0, -1\nbgtz $t0, turn\nhalt\n",
      lines);
}

std::string dense_program(int width) {
  return fmt::format(
      "OP_NEUR CONFIG_ANN 0 ADD_LAYER {} RELU\nOP_NEUR CONFIG_ANN 0 FINALIZE\n"
      "OP_NEUR CONFIG_ANN 0 PATIENCE 0\nOP_NEUR TRAIN_ANN 0 1\nOP_NEUR SAVE_ALL\n",
      width);
}

std::string matrix_shapes(Random& random, int count) {
  std::string shapes;
  for (int i = 0; i < count; ++i) {
    shapes += fmt::format(" {}x{}x{}", random.between(1, 256), random.between(16, 512),
                          random.between(16, 512));
  }
  return shapes;
}

void write_classes(Random& random, const std::filesystem::path& folder, int classes) {
  for (int label = 0; label < classes; ++label) {
    const std::string name = fmt::format("n{:08} <i>R&D sample, the spotted kind, number {}",
                                         random.below(1 << 26), label);
    const std::uint64_t pattern = random.bits();
    for (const auto& [split, count] : {std::pair("train", 6), std::pair("test", 3)}) {
      create_directories(folder / split / name);
      for (int image = 0; image < count; ++image) {
        std::ofstream file(folder / split / name / fmt::format("{}.pgm", image));
        file << "P5 8 8 255\n";
        for (int pixel = 0; pixel < 64; ++pixel) {
          file.put(static_cast<char>(75 * (pattern >> pixel & 1) + random.below(180)));
        }
      }
    }
  }
}

void write_photo(Random& random, const Shell& shell, const std::string& name, int pixels) {
  shell.output(fmt::format("convert -seed {} -size 64x48 plasma: -scale {}@ '{}'",
                           random.below(1 << 30), pixels, name));
}

}  // namespace synapsex::testing
