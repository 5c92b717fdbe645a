// .include, .eqv and .macro.
#pragma once

#include <vector>

#include "sw/assembler/statement.hpp"

namespace synapsex::assembler {

inline constexpr std::size_t kMaxSourceBytes = 64U << 20;

/// Appends the statements of one source file, and of those that it includes.
void preprocess(const Source& source, std::uint32_t unit, const Options& options, Context& context,
                std::vector<Statement>& statements);

}  // namespace synapsex::assembler
