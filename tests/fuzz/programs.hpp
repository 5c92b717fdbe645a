// The example programs, for the fuzzers that start from them.
#pragma once

#include "models/base/error.hpp"
#include "sw/assembler/assembler.hpp"
#include "sw/runtime/runtime.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace synapsex::fuzz {

/// A form feed separates the files of one program.
inline assembler::Assembly assemble_text(std::string_view text) {
  static const std::string kPath =
      scratch_file("included.asm", ".eqv SIZE 4\nshared: nop\n").replace_filename("program.asm");
  static const assembler::Options kOptions{
      .library = {{std::string(runtime::kIncludeName), std::string(runtime::include_text())}}};
  const std::size_t split = text.find('\f');
  std::vector<assembler::Source> sources{{kPath, std::string(text.substr(0, split))}};
  if (split != text.npos) sources.push_back({kPath + "2", std::string(text.substr(split))});
  return assembler::assemble(sources, kOptions);
}

inline Image image_of(std::string_view text) {
  assembler::Assembly assembly = assemble_text(text);
  if (!assembly.errors.empty()) throw InputError("{}", describe(assembly.errors));
  return std::move(assembly.image);
}

}  // namespace synapsex::fuzz
