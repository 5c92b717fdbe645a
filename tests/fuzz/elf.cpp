// An ELF file to an image, and what the debugging tools then ask of it.
#include "sw/assembler/elf.hpp"

#include <algorithm>
#include <cstring>

#include "models/isa/instructions.hpp"
#include "tests/fuzz/programs.hpp"

namespace synapsex::fuzz {

std::vector<std::string> seeds() {
  std::vector<std::string> files;
  for (const std::string& text : read_samples("asm", ".asm")) {
    files.push_back(assembler::write_elf(image_of(text)));
  }
  return files;
}

void test(std::string_view input) {
  const Image image = assembler::read_elf(input, "program.elf");
  require(std::ranges::is_sorted(image.symbols, {}, &Symbol::address), "symbols are in order");
  const auto explain = [&](std::uint32_t address) {
    return isa::disassemble(image.word_at(address).value_or(0), address) + image.symbolic(address) +
           image.location(address) + std::string(image.source(address));
  };
  explain(image.entry);
  for (const isa::Region& code : image.code) explain(code.base + code.size - 4);
  for (const Segment& segment : image.segments) explain(segment.address + segment.bytes.size() - 2);
  if (!image.lines.empty()) explain(image.lines.back().address);
}

/// Changes a field in place, away from the padding, so that every offset stays right.
void mutate(std::string& input, Random& random) {
  constexpr std::size_t kHeaders = 160;
  const std::size_t from = random.below(random.chance(0.15F) ? kHeaders : input.size());
  const std::size_t width = 1U << random.below(3);
  const std::size_t at = input.find_first_not_of('\0', from) / width * width;
  if (at >= input.size() || input.size() - at < width) return;
  std::uint32_t field = 0;
  std::memcpy(&field, &input[at], width);
  field =
      static_cast<std::uint32_t>(edge_number(random)) +
      random.pick(std::array<std::uint32_t, 3>{0, field, static_cast<std::uint32_t>(input.size())});
  std::memcpy(&input[at], &field, width);
}

}  // namespace synapsex::fuzz
