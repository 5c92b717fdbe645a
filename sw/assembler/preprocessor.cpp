#include "sw/assembler/preprocessor.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/text.hpp"

namespace synapsex::assembler {
namespace {

constexpr int kMaxDepth = 64;
constexpr std::size_t kMaxLines = 1'000'000;
constexpr std::size_t kMaxTokens = 16'000'000;
constexpr std::size_t kMaxLineBytes = 16U << 20;
/// Of all the text that is read or substituted, so that long tokens cannot multiply without end.
constexpr std::size_t kMaxExpandedBytes = 256U << 20;

using Line = std::vector<Token>;

struct Macro {
  Place place;
  std::map<std::string_view, std::size_t> parameters;  ///< the position of each
  std::set<std::string_view> labels;
  std::vector<Line> body;
};

/// Of the commoner kind, before the lines are split and each takes memory.
std::size_t count_line_ends(std::string_view text) {
  return std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
}

void check_valid(const Token& token) {
  if (token.kind != TokenKind::kInvalid) return;
  const char first = token.text[0];
  if (first == '"' || first == '\'') fail(token.place, "this quotation has no closing {}", first);
  if (first == '/') fail(token.place, "a comment starts with # or ;");
  if (token.text.size() > 1) {
    fail(token.place, "'{}' comes from a word processor; retype it as a plain \", ' or -",
         token.text);
  }
  fail(token.place, "'{}' cannot stand outside a string or a comment", token.text);
}

/// Whether the tokens are one expression with a binary operator outside any brackets.
bool is_arithmetic(Tokens tokens) {
  if (tokens.size() < 3 || has_base(tokens) || split_operands(tokens).size() > 1) return false;
  int depth = 0;
  for (const Token& token : tokens) {
    if (token.is("(") || token.is(")")) {
      depth += token.is("(") ? 1 : -1;
    } else if (depth == 0 && token.kind == TokenKind::kPunctuation) {
      if (&token != tokens.data()) return !token.is(":");
    }
  }
  return false;
}

/// Appends `replacement` in the place of `use`. Arithmetic gets brackets, so that N*2 is right when
/// N is 1+2.
void substitute(Line& line, const Token& use, Tokens replacement, bool keep_places) {
  const bool arithmetic = is_arithmetic(replacement);
  const std::size_t start = line.size();
  if (arithmetic) line.push_back({TokenKind::kPunctuation, false, "(", use.place});
  for (Token token : replacement) {
    if (!keep_places) token.place = use.place;
    line.push_back(token);
  }
  if (arithmetic) line.push_back({TokenKind::kPunctuation, false, ")", use.place});
  if (line.size() > start) line[start].spaced = use.spaced;
}

/// The arguments of a call or the parameters of a definition, with or without brackets.
std::vector<Tokens> split_arguments(Tokens tokens) {
  int depth = 0;
  const auto closing = std::ranges::find_if(tokens, [&depth](const Token& token) {
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    return depth == 0;
  });
  const bool bracketed = tokens.size() > 1 && tokens[0].is("(") && closing == tokens.end() - 1;
  return split_operands(bracketed ? tokens.subspan(1, tokens.size() - 2) : tokens, true);
}

class Preprocessor {
 public:
  Preprocessor(std::uint32_t unit, const Options& options, Context& context,
               std::vector<Statement>& statements)
      : unit_(unit), options_(options), context_(context), statements_(statements) {}

  void read(const Source& source, int depth) {
    const auto known = std::ranges::find(context_.files, source.path, &SourceFile::path);
    const auto file = static_cast<std::uint32_t>(known - context_.files.begin());
    const bool too_long = count_line_ends(source.text) > kMaxLines;
    if (known == context_.files.end()) {
      context_.files.push_back({source.path, split_lines(too_long ? "" : source.text)});
    }
    if (too_long) context_.abandon({{file}, fmt::format("it has more than {} lines", kMaxLines)});
    spend(0, source.text.size(), {file});
    if (source.text.find('\0') != std::string::npos) {
      context_.abandon({{file}, "this is not UTF-8 or ASCII text; save it as UTF-8, not UTF-16"});
    }
    const std::vector<std::string>& lines = context_.files[file].lines;
    for (std::uint32_t number = 1; number <= lines.size(); ++number) {
      if (lines[number - 1].size() > kMaxLineBytes) {
        context_.abandon({{file, number, 1},
                          fmt::format("a line has at most {} MiB; split it", kMaxLineBytes >> 20)});
      }
      Line line = lex(lines[number - 1], {file, number});
      if (!line.empty() && line.back().kind == TokenKind::kComment) line.pop_back();
      const Place site = line.empty() ? Place{file, number, 1} : line[0].place;
      process(std::move(line), site, depth);
    }
    if (open_ != nullptr) {
      context_.report({open_->place, "this macro has no .end_macro"}, open_->place);
      open_ = nullptr;
    }
  }

 private:
  void process(Line line, Place site, int depth) {
    spend(line, site);
    if (++lines_ > kMaxLines) {
      context_.abandon({site, fmt::format("the program grows past {} lines", kMaxLines)});
    }
    if (line.empty()) return;
    context_.attempt(site, [&] {
      const std::size_t head = label_tokens(line);
      const std::string name = head < line.size() ? lower_case(line[head].text) : "";
      if (open_ != nullptr) return record(std::move(line), head, name);
      if (name == ".end_macro" || name == ".endm") {
        fail(line[head].place, "there is no .macro for this to end");
      }
      if (name != ".macro" && name != ".eqv") line = replace_equivalents(line, site);
      dispatch(std::move(line), site, depth);
    });
  }

  void dispatch(Line line, Place site, int depth) {
    const std::size_t head = label_tokens(line);
    const Tokens rest = Tokens(line).subspan(std::min(head + 1, line.size()));
    const std::string name = head < line.size() ? lower_case(line[head].text) : "";
    const bool valid = std::ranges::find(line, TokenKind::kInvalid, &Token::kind) == line.end();
    const bool is_call = head < line.size() && macros_.contains(line[head].text);
    if (valid && !is_call && name != ".macro" && name != ".eqv" && name != ".include") {
      statements_.emplace_back(std::move(line), site, unit_);
      return;
    }
    if (head > 0) statements_.emplace_back(Line(line.begin(), line.begin() + head), site, unit_);
    std::ranges::for_each(line, check_valid);
    if (name == ".macro") return define_macro(line[head], rest);
    if (name == ".eqv") return define_equivalent(line[head], rest, site);
    if (depth == kMaxDepth) {
      context_.abandon({line[head].place,
                        fmt::format("macros and includes nest more than {} deep here; one of them "
                                    "probably uses itself",
                                    kMaxDepth)});
    }
    if (name == ".include") return read(included(line[head], rest), depth + 1);
    expand(line[head], rest, site, depth + 1);
  }

  void spend(std::size_t tokens, std::size_t bytes, Place site) {
    if ((tokens_ += tokens) > kMaxTokens) {
      context_.abandon({site, fmt::format("the program grows past {} tokens", kMaxTokens)});
    }
    if ((bytes_ += bytes) > kMaxExpandedBytes) {
      context_.abandon(
          {site, fmt::format("the program grows past {} MiB of text", kMaxExpandedBytes >> 20)});
    }
  }

  void spend(Tokens tokens, Place site) {
    std::size_t bytes = 0;
    for (const Token& token : tokens) bytes += token.text.size();
    spend(tokens.size(), bytes, site);
  }

  Line replace_equivalents(Tokens tokens, Place site) {
    Line line;
    line.reserve(tokens.size());
    for (const Token& token : tokens) {
      const auto found = equivalents_.find(token.text);
      if (found == equivalents_.end()) {
        line.push_back(token);
      } else {
        spend(found->second, site);
        substitute(line, token, found->second, false);
      }
    }
    return line;
  }

  void define_equivalent(const Token& head, Tokens rest, Place site) {
    const std::size_t first = rest.size() > 1 && rest[1].is(",") ? 2 : 1;
    if (rest.size() <= first || rest[0].kind != TokenKind::kName) {
      fail(head.place, ".eqv takes a name and what it stands for, as in .eqv SIZE 100");
    }
    equivalents_[rest[0].text] = replace_equivalents(rest.subspan(first), site);
  }

  void define_macro(const Token& head, Tokens rest) {
    // The body of a faulty definition is skipped, not assembled.
    open_ = &(discarded_ = Macro{head.place});
    if (rest.empty() || rest[0].kind != TokenKind::kName) {
      fail(head.place, ".macro takes a name, as in .macro print(%value)");
    }
    Macro macro{head.place};
    for (const Tokens parameter : split_arguments(rest.subspan(1))) {
      const Token& name = parameter[0];
      if (parameter.size() > 1 || name.kind == TokenKind::kRegister ||
          name.kind == TokenKind::kNumber) {
        fail(name.place, "'{}' cannot name a parameter; write it like %value", spelling(parameter));
      }
      const bool plain = name.kind == TokenKind::kName && name.text[0] != '$';
      const std::string_view use =
          plain ? context_.keep(fmt::format("\\{}", name.text)) : name.text;
      if (!macro.parameters.try_emplace(use, macro.parameters.size()).second) {
        fail(name.place, "two parameters are named '{}'; rename one", name.text);
      }
    }
    const auto [slot, added] = macros_[rest[0].text].try_emplace(macro.parameters.size(), macro);
    if (added) {
      open_ = &slot->second;
    } else if (slot->second.place != head.place) {
      fail(rest[0].place, "the macro '{}' is already defined at {}", rest[0].text,
           context_.location(slot->second.place));
    }
  }

  void record(Line line, std::size_t head, std::string_view name) {
    if (name == ".macro") {
      fail(line[head].place, "the macro at {} is still open; end it with .end_macro",
           context_.location(open_->place));
    }
    for (std::size_t i = 0; i < head; i += 2) {
      if (line[i].kind == TokenKind::kName) open_->labels.insert(line[i].text);
    }
    const bool ends = name == ".end_macro" || name == ".endm";
    if (ends) line.resize(head);
    open_->body.push_back(std::move(line));
    if (ends) open_ = nullptr;
  }

  void expand(const Token& head, Tokens rest, Place site, int depth) {
    const std::vector<Tokens> arguments = split_arguments(rest);
    const auto& overloads = macros_.at(head.text);
    if (!overloads.contains(arguments.size())) {
      const Macro& first = overloads.begin()->second;
      fail(head.place, "the macro '{}' at {} takes {} arguments, not {}", head.text,
           context_.location(first.place), first.parameters.size(), arguments.size());
    }
    const Macro& macro = overloads.at(arguments.size());
    const std::size_t expansion = expansions_++;
    for (const Line& pattern : macro.body) {
      Line line;
      for (Token token : pattern) {
        const auto parameter = macro.parameters.find(token.text);
        if (parameter != macro.parameters.end()) {
          const Tokens argument = arguments[parameter->second];
          spend(argument, site);
          substitute(line, token, argument, true);
          continue;
        }
        if (macro.labels.contains(token.text)) {
          token.text = context_.keep(fmt::format("{}_M{}", token.text, expansion));
        }
        line.push_back(token);
      }
      process(std::move(line), site, depth);
    }
  }

  Source included(const Token& head, Tokens rest) const {
    if (rest.size() != 1 || rest[0].kind != TokenKind::kString) {
      fail(head.place, ".include takes a file name in quotes, as in .include \"macros.asm\"");
    }
    std::string name(rest[0].text.substr(1, rest[0].text.size() - 2));
    std::ranges::replace(name, '\\', '/');
    const std::filesystem::path path =
        std::filesystem::path(context_.files[head.place.file].path).parent_path() / name;
    const auto built_in = std::ranges::find(options_.library, name, &Source::path);
    std::error_code unreadable;
    if (built_in != options_.library.end() && !exists(path, unreadable)) return *built_in;
    try {
      return {path.string(), read_file(path, kMaxSourceBytes)};
    } catch (const InputError& error) {
      fail(rest[0].place, "{}", error.what());
    }
  }

  std::uint32_t unit_;
  const Options& options_;
  Context& context_;
  std::vector<Statement>& statements_;
  std::unordered_map<std::string_view, Line> equivalents_;
  /// By name, then by the number of parameters.
  std::map<std::string_view, std::map<std::size_t, Macro>> macros_;
  Macro* open_ = nullptr;
  Macro discarded_;
  std::size_t expansions_ = 0;
  std::size_t lines_ = 0;
  std::size_t tokens_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

void preprocess(const Source& source, std::uint32_t unit, const Options& options, Context& context,
                std::vector<Statement>& statements) {
  Preprocessor(unit, options, context, statements).read(source, 0);
}

}  // namespace synapsex::assembler
