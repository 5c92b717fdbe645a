// What the stages of one assembly share: the files, the errors, and names that they make up.
#pragma once

#include <fmt/core.h>

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sw/assembler/assembler.hpp"
#include "sw/assembler/lexer.hpp"

namespace synapsex::assembler {

using Tokens = std::span<const Token>;

/// Ends the work on one statement.
struct Error {
  Place place;
  std::string message;
};

template <typename... Args>
[[noreturn]] void fail(Place place, fmt::format_string<Args...> format, Args&&... args) {
  throw Error{place, fmt::format(format, std::forward<Args>(args)...)};
}

/// Ends the whole assembly, after an error that says why.
struct Abandoned {};

class Context {
 public:
  /// Tokens point into these lines, and a deque never moves them.
  std::deque<SourceFile> files;

  /// Runs `work` and records its Error. `site` is the line that the user wrote, which for the body
  /// of a macro is the call.
  void attempt(Place site, const auto& work) {
    try {
      work();
    } catch (const Error& error) {
      report(error, site);
    }
  }
  void report(const Error& error, Place site);
  [[noreturn]] void abandon(const Error& error);
  /// In the order of the source.
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const;
  [[nodiscard]] std::string location(Place place) const;

  std::string_view keep(std::string text) { return names_.emplace_back(std::move(text)); }

 private:
  std::vector<Error> errors_;
  std::deque<std::string> names_;
};

/// "; did you mean 'x'?" for the nearest candidate, or nothing if none is near.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

/// The tokens as they were written.
std::string spelling(Tokens tokens);
/// The bytes that a string or character token stands for.
std::string unquote(const Token& token);

}  // namespace synapsex::assembler
