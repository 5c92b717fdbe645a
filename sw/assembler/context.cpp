#include "sw/assembler/context.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "models/base/text.hpp"

namespace synapsex::assembler {
namespace {

constexpr std::size_t kMaxErrors = 1000;
/// Of a message or a line that is kept for each error.
constexpr std::size_t kLongestKept = 2000;
constexpr std::size_t kLongestCompared = 63;

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::array<std::array<std::size_t, kLongestCompared + 1>, 3> rows;
  for (std::size_t i = 0; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i + 2) % 3];
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = i == 0 ? j
                      : std::min({above[j] + 1, row[j - 1] + 1,
                                  above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], rows[(i + 1) % 3][j - 2] + 1);
      }
    }
  }
  return rows[a.size() % 3][b.size()];
}

/// Reads the escape that follows a backslash.
char take_escape(std::string_view& rest) {
  constexpr std::string_view kLetters = "abefnrtv";
  constexpr std::string_view kMeanings = "\a\b\x1B\f\n\r\t\v";
  const bool hexadecimal = rest[0] == 'x';
  const std::string_view digits = hexadecimal ? rest.substr(1, 2) : rest.substr(0, 3);
  unsigned value = 0;
  const auto [end, error] =
      std::from_chars(digits.begin(), digits.end(), value, hexadecimal ? 16 : 8);
  if (error == std::errc{}) {
    rest.remove_prefix(end - rest.begin());
    return static_cast<char>(value);
  }
  const char letter = rest[0];
  rest.remove_prefix(1);
  const std::size_t known = kLetters.find(letter);
  return known == std::string_view::npos ? letter : kMeanings[known];
}

}  // namespace

void Context::report(const Error& error, Place site) {
  errors_.push_back({error.place, error.message.substr(0, kLongestKept)});
  if (error.place.file != site.file || error.place.line != site.line) {
    errors_.back().message += fmt::format(" (as used at {})", location(site));
  }
  if (errors_.size() == kMaxErrors) {
    abandon({site, fmt::format("stopping after {} errors", kMaxErrors)});
  }
}

void Context::abandon(const Error& error) {
  errors_.push_back(error);
  throw Abandoned{};
}

std::vector<Diagnostic> Context::diagnostics() const {
  std::vector<Error> sorted = errors_;
  std::ranges::stable_sort(sorted, {}, [](const Error& error) {
    return std::array{error.place.file, error.place.line, error.place.column};
  });
  std::vector<Diagnostic> list;
  const Error* previous = nullptr;
  for (const Error& error : sorted) {
    // The words of one pseudo-instruction fail alike.
    if (previous != nullptr && previous->place == error.place &&
        previous->message == error.message) {
      continue;
    }
    previous = &error;
    const SourceFile& file = files[error.place.file];
    list.push_back(
        {file.path, error.place.line, error.place.column, error.message,
         error.place.line == 0 ? "" : file.lines[error.place.line - 1].substr(0, kLongestKept)});
  }
  return list;
}

std::string Context::location(Place place) const {
  return fmt::format("{}:{}", files[place.file].path, place.line);
}

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
  if (word.size() > kLongestCompared) return {};
  const std::string lower = lower_case(word);
  std::string_view best;
  std::size_t limit = word.size() <= 4 ? 2 : 3;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > kLongestCompared || candidate.size() >= word.size() + limit ||
        word.size() >= candidate.size() + limit) {
      continue;
    }
    const std::size_t distance = edit_distance(lower, lower_case(candidate));
    if (distance < limit && distance < word.size()) {
      limit = distance;
      best = candidate;
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean '{}'?", best);
}

std::string spelling(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.spaced && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

std::string unquote(const Token& token) {
  std::string bytes;
  for (std::string_view rest = token.text.substr(1, token.text.size() - 2); !rest.empty();) {
    const char c = rest[0];
    rest.remove_prefix(1);
    bytes += c == '\\' ? take_escape(rest) : c;
  }
  return bytes;
}

std::string describe(std::span<const Diagnostic> errors) {
  constexpr std::size_t kLongestShown = 200;
  std::string text;
  for (const Diagnostic& error : errors) {
    if (!text.empty()) text += '\n';
    if (error.line == 0) {
      text += fmt::format("{}: error: {}", error.path, error.message);
      continue;
    }
    text += fmt::format("{}:{}:{}: error: {}", error.path, error.line, error.column, error.message);
    if (error.source.size() > kLongestShown) continue;
    text += fmt::format("\n  {}\n  ", error.source);
    for (const char c : std::string_view(error.source).substr(0, error.column - 1)) {
      const bool continues_character = (c & 0xC0) == 0x80;
      if (!continues_character) text += c == '\t' ? '\t' : ' ';
    }
    text += '^';
  }
  return text;
}

}  // namespace synapsex::assembler
