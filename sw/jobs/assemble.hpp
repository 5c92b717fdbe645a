// From source to an ELF file, and back to text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "models/image/image.hpp"
#include "sw/assembler/assembler.hpp"

namespace synapsex::jobs {

/// What lets a program `.include "synapsex.inc"`.
assembler::Options program_options();

/// Writes the ELF file, and returns what is in it.
Image assemble(const std::vector<std::filesystem::path>& sources,
               const std::filesystem::path& output);

struct ListedInstruction {
  std::uint32_t address = 0;
  std::uint32_t word = 0;
  std::string text;  ///< assembles to `word` again, under .set noreorder
  std::vector<std::string> labels;
  std::string meaning;  ///< with labels and OP_NEUR's names, where that differs from `text`
  std::string place;    ///< file:line, where a source line begins
  std::string source;
};

std::vector<ListedInstruction> disassemble(const Image& image);

}  // namespace synapsex::jobs
