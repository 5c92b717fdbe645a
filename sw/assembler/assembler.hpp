// Assembly source in, image out. docs/assembly.md describes the dialect.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "models/image/image.hpp"
#include "models/isa/memory_map.hpp"

namespace synapsex::assembler {

struct Source {
  std::string path;  ///< names the file in messages; `.include` looks beside it
  std::string text;
};

struct Diagnostic {
  std::string path;
  std::uint32_t line = 0;    ///< from 1; 0 if it concerns the whole program
  std::uint32_t column = 0;  ///< from 1, in bytes
  std::string message;       ///< the cause and, where there is one, the likely correction
  std::string source;        ///< the line itself
};

struct Options {
  /// Files that `.include` finds by name when no such file lies beside the source.
  std::vector<Source> library;
  isa::Region text_region = isa::kText;
};

struct Assembly {
  Image image;  ///< usable only if there are no errors
  std::vector<Diagnostic> errors;
};

/// Assembles and links the files as one program, and reports every error in them.
Assembly assemble(std::span<const Source> sources, const Options& options = {});

/// The errors as a compiler prints them: place, message, the line and a caret.
std::string describe(std::span<const Diagnostic> errors);

/// Reads one ELF file, or assembles source files. Throws InputError, with every error in it.
Image load_image(std::span<const std::filesystem::path> files, const Options& options = {});

}  // namespace synapsex::assembler
