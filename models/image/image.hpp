// A program ready to load, with what the debugging tools need to explain it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/isa/memory_map.hpp"

namespace synapsex {

struct Segment {
  std::uint32_t address = 0;
  std::vector<std::uint8_t> bytes;
  std::uint32_t zero_bytes = 0;  ///< that follow `bytes`
  bool executable = false;

  [[nodiscard]] std::uint64_t end() const { return address + bytes.size() + zero_bytes; }
};

struct Symbol {
  std::string name;
  std::uint32_t address = 0;
  bool code = false;
  bool function = false;  ///< the entry, a target of a call, or a function of a compiled program
};

struct SourceFile {
  std::string path;
  std::vector<std::string> lines;  ///< empty if the file is no longer there
};

/// The code from `address` up to `end` came from this line.
struct LineSpan {
  std::uint32_t address = 0;
  std::uint32_t end = 0;
  std::uint32_t file = 0;  ///< an index into Image::files
  std::uint32_t line = 0;  ///< from 1
};

/// A register that only the assembly dialect has, such as `$t10`, and the real one that it took.
struct RegisterAlias {
  std::string name;
  std::uint32_t number = 0;
};

struct Image {
  std::uint32_t entry = 0;
  std::vector<Segment> segments;
  std::vector<isa::Region> code;  ///< a linker puts headers and constants in a segment of code too
  std::vector<Symbol> symbols;    ///< in address order
  std::vector<SourceFile> files;
  std::vector<LineSpan> lines;  ///< in address order
  std::vector<RegisterAlias> aliases;
  /// By our assembler, so it expects the registers that MARS starts with, not those of the o32 ABI.
  bool assembled = false;

  [[nodiscard]] std::optional<std::uint32_t> address_of(std::string_view symbol) const;
  [[nodiscard]] std::optional<std::uint32_t> word_at(std::uint32_t address) const;
  [[nodiscard]] const LineSpan* line_at(std::uint32_t address) const;
  /// "loop+8", or empty.
  [[nodiscard]] std::string symbolic(std::uint32_t address) const;
  /// "sum.asm:12", or empty.
  [[nodiscard]] std::string location(std::uint32_t address) const;
  /// The source line without its indentation, or empty.
  [[nodiscard]] std::string_view source(std::uint32_t address) const;
};

}  // namespace synapsex
