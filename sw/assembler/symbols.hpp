// Labels, constants, and the expressions that use them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sw/assembler/context.hpp"

namespace synapsex::assembler {

struct Definition {
  Token name;
  std::uint32_t unit = 0;
  Tokens expression;                  ///< of a constant; empty for a label
  std::optional<std::int64_t> value;  ///< of a label, once it is placed
  bool code = false;
  bool evaluating = false;
};

/// Names that start with this are the assembler's own, and stay out of the image.
inline constexpr char kHiddenMark = '~';

/// A symbol belongs to its source file, unless .globl shares it.
class Symbols {
 public:
  Symbols(Context& context, std::size_t units) : context_(context), local_(units) {}

  void define(const Token& name, std::uint32_t unit, Tokens expression = {});
  /// After every definition.
  void share(const Token& name, std::uint32_t unit);
  Definition* find(std::string_view name, std::uint32_t unit);
  /// In the first file that defines it, shared or not.
  Definition* find_anywhere(std::string_view name);

  /// Empty while a label in it has no address yet. Fails unless the value fits 32 bits.
  std::optional<std::int64_t> evaluate(Tokens expression, std::uint32_t unit);
  /// For a size or an address, which cannot wait.
  std::int64_t evaluate_now(Tokens expression, std::uint32_t unit);

  /// The placed labels, in address order.
  [[nodiscard]] std::vector<Symbol> labels() const;

 private:
  class Evaluator;
  Definition& require(const Token& name, std::uint32_t unit);

  Context& context_;
  std::deque<Definition> definitions_;
  std::vector<std::unordered_map<std::string_view, Definition*>> local_;
  std::unordered_map<std::string_view, Definition*> shared_;
  std::size_t names_compared_ = 0;
  std::size_t tokens_evaluated_ = 0;
};

/// The upper half that goes with a sign-extended lower half.
constexpr std::int64_t high_half(std::int64_t value) { return (value + 0x8000) >> 16 & 0xFFFF; }
constexpr std::int64_t low_half(std::int64_t value) { return static_cast<std::int16_t>(value); }

/// Fails if `name` is a register that this CPU lacks, or is like one that it has.
void check_not_a_register(const Token& name);

}  // namespace synapsex::assembler
