// usage: generate_runtime BOOT.asm SHARE_FOLDER EMBEDDED.inc
// Assembles the boot ROM, and writes the definitions that programs include.
#include <cstdio>
#include <stdexcept>

#include "definitions.hpp"
#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/assembler/assembler.hpp"
#include "sw/assembler/elf.hpp"

namespace {

using namespace synapsex;
namespace fs = std::filesystem;

void generate(const fs::path& source, const fs::path& share, const fs::path& embedded) {
  const std::string definitions = runtime::assembly_definitions();
  const Image rom = assembler::load_image(
      {&source, 1}, {.library = {{"synapsex.inc", definitions}}, .text_region = isa::kBootRom});
  if (!rom.aliases.empty()) {
    throw InputError("{}: a line uses the assembler's temporary, which belongs to the program",
                     source.string());
  }
  std::string text = fmt::format(
      "constexpr std::string_view kDefinitions = R\"({})\";\n"
      "constexpr std::uint8_t kBootRom[] = {{",
      definitions);
  for (const std::uint8_t byte : rom.segments.at(0).bytes) text += fmt::format("{},", byte);
  write_file(embedded, text + "};\n");

  fs::create_directories(share / "c/include");
  write_file(share / "synapsex.inc", definitions);
  write_file(share / "boot_rom.elf", assembler::write_elf(rom));
  write_file(share / "c/include/synapsex_definitions.h", runtime::c_definitions());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  try {
    generate(argv[1], argv[2], argv[3]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
