// Static 32-bit little-endian MIPS executables.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "models/image/image.hpp"

namespace synapsex::assembler {

bool is_elf(std::string_view bytes);

/// With its symbols and DWARF lines, and the text of those source files that are still there.
/// Throws InputError, naming `path`, for a file that this SoC cannot run.
Image read_elf(std::string_view bytes, const std::filesystem::path& path);

/// With symbols, DWARF lines and the register aliases.
std::string write_elf(const Image& image);

/// Holds lines such as "$t10=24" after a first line with the format's version.
inline constexpr std::string_view kAliasSection = ".synapsex.registers";
inline constexpr std::string_view kAliasVersion = "version=1";

}  // namespace synapsex::assembler
