#include "sw/jobs/assemble.hpp"

#include <algorithm>
#include <utility>

#include "models/base/files.hpp"
#include "models/isa/instructions.hpp"
#include "sim/trace/listing.hpp"
#include "sw/assembler/elf.hpp"
#include "sw/jobs/machine.hpp"
#include "sw/runtime/runtime.hpp"

namespace synapsex::jobs {

assembler::Options program_options() {
  return {.library = {{std::string(runtime::kIncludeName), std::string(runtime::include_text())}}};
}

Image assemble(const std::vector<std::filesystem::path>& sources,
               const std::filesystem::path& output) {
  Image image = load_program(sources);
  for (const std::filesystem::path& source : sources) refuse_to_replace(output, {source});
  for (const SourceFile& file : image.files) refuse_to_replace(output, {file.path});
  write_file(output, assembler::write_elf(image));
  return image;
}

std::vector<ListedInstruction> disassemble(const Image& image) {
  std::vector<ListedInstruction> listing;
  std::string last_place;
  for (const isa::Region& code : image.code) {
    for (std::uint32_t pc = code.base; code.contains(pc, 4); pc += 4) {
      const std::optional word = image.word_at(pc);
      if (!word) break;
      ListedInstruction& line =
          listing.emplace_back(ListedInstruction{pc, *word, isa::disassemble(*word, pc)});
      for (auto symbol = std::ranges::lower_bound(image.symbols, pc, {}, &Symbol::address);
           symbol != image.symbols.end() && symbol->address == pc; ++symbol) {
        line.labels.push_back(symbol->name);
      }
      line.meaning = sim::explain_instruction(image, *word, pc);
      if (line.meaning == line.text) line.meaning.clear();
      const std::string place = image.location(pc);
      if (std::exchange(last_place, place) == place) continue;
      line.place = place;
      line.source = image.source(pc);
    }
  }
  return listing;
}

}  // namespace synapsex::jobs
