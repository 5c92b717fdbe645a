#include "sw/assembler/directives.hpp"

#include <algorithm>
#include <bit>

#include "models/base/text.hpp"

namespace synapsex::assembler {
namespace {

constexpr std::pair<std::string_view, Section> kSections[] = {
    {".text", Section::kText},        {".data", Section::kData},  {".ktext", Section::kKernelText},
    {".kdata", Section::kKernelData}, {".rdata", Section::kData}, {".rodata", Section::kData},
    {".sdata", Section::kData},       {".bss", Section::kData},   {".sbss", Section::kData}};
constexpr std::pair<std::string_view, std::uint32_t> kIntegerSizes[] = {
    {".byte", 1}, {".half", 2}, {".short", 2}, {".word", 4}, {".long", 4}, {".int", 4}};
constexpr std::string_view kStrings[] = {".ascii", ".asciiz", ".asciz", ".string"};
constexpr std::string_view kSpaces[] = {".space", ".skip", ".zero"};
/// These tell a debugger or a linker what the image has no need of.
constexpr std::string_view kWithoutEffect[] = {".globl", ".global", ".ent",   ".end",
                                               ".frame", ".mask",   ".fmask", ".type",
                                               ".size",  ".file",   ".loc",   ".ident"};
constexpr std::string_view kOthers[] = {".align",   ".balign", ".org",   ".set",      ".equ",
                                        ".extern",  ".comm",   ".lcomm", ".section",  ".eqv",
                                        ".include", ".macro",  ".endm",  ".end_macro"};
constexpr std::string_view kSettings[] = {"reorder", "noreorder", "push",     "pop",
                                          "at",      "noat",      "macro",    "nomacro",
                                          "mips32",  "mips32r2",  "nomips16", "nomicromips"};
constexpr std::uint32_t kMaxAlignmentBits = 16;

bool among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::uint32_t integer_size(std::string_view name) {
  for (const auto& [directive, size] : kIntegerSizes) {
    if (directive == name) return size;
  }
  return 0;
}

std::string likely_directive(std::string_view name) {
  std::vector<std::string_view> names;
  for (const auto& row : kSections) names.push_back(row.first);
  for (const auto& row : kIntegerSizes) names.push_back(row.first);
  for (const std::span<const std::string_view> group :
       {std::span<const std::string_view>(kStrings), {kSpaces}, {kOthers}, {kWithoutEffect}}) {
    names.insert(names.end(), group.begin(), group.end());
  }
  return suggestion(name, names);
}

}  // namespace

std::optional<Section> section_of(const Statement& statement) {
  const bool named = statement.name == ".section" && !statement.rest.empty();
  const std::string_view name = named ? statement.rest[0].text : statement.name;
  for (const auto& [directive, section] : kSections) {
    if (named ? name.starts_with(directive) : name == directive) return section;
  }
  return named ? std::optional(Section::kData) : std::nullopt;
}

std::optional<Constant> constant_of(const Statement& statement) {
  const Tokens rest = statement.rest;
  if (rest.size() < 2) return std::nullopt;
  if (statement.head->kind == TokenKind::kName && rest[0].is("=")) {
    return Constant{statement.head, rest.subspan(1)};
  }
  const std::size_t start = rest[1].is(",") ? 2 : 1;
  if ((statement.name == ".equ" || statement.name == ".set") && rest.size() > start &&
      rest[0].kind == TokenKind::kName && !rest[1].is("=")) {
    return Constant{rest.data(), rest.subspan(start)};
  }
  return std::nullopt;
}

bool emits_data(const Statement& statement) {
  const std::string& name = statement.name;
  return integer_size(name) != 0 || among(kStrings, name) || among(kSpaces, name);
}

bool Directives::apply(const Statement& statement) {
  statement_ = &statement;
  const std::string& name = statement.name;
  const Token& head = *statement.head;
  if (head.kind != TokenKind::kName || name[0] != '.') {
    if (holds_code(out_.section()) || is_mnemonic(name)) return false;
    if (open_list_.empty() ||
        (head.kind == TokenKind::kName && symbols_.find_anywhere(head.text) == nullptr)) {
      const bool lacks_colon = !statement.rest.empty() && statement.rest[0].text[0] == '.';
      fail(head.place, "data needs a directive such as .word, not '{}'{}", head.text,
           lacks_colon ? fmt::format("; if it is a label, write '{}:'", head.text)
                       : likely_directive("." + name));
    }
    list(open_list_, {&head, statement.rest.size() + 1});
    return true;
  }

  open_list_.clear();
  operands_ = split_operands(statement.rest, true);
  if (section_of(statement)) {
    aligns_data_ = true;
    if (name != ".section" && !operands_.empty()) out_.move_to(amount(0, UINT32_MAX));
  } else if (integer_size(name) != 0 || among(kStrings, name)) {
    list(open_list_ = name, statement.rest);
  } else if (among(kSpaces, name)) {
    out_.place_labels();
    out_.zeros(amount(0, INT32_MAX));
  } else if (name == ".align") {
    const std::uint32_t bits = amount(0, kMaxAlignmentBits);
    aligns_data_ = bits != 0;
    out_.align(1U << bits);
  } else if (name == ".balign") {
    const std::uint32_t bytes = amount(0, 1U << kMaxAlignmentBits);
    if (!std::has_single_bit(bytes)) fail(head.place, ".balign takes a power of two");
    out_.align(bytes);
  } else if (name == ".org") {
    out_.place_labels();
    out_.move_to(amount(0, UINT32_MAX));
  } else if (name == ".set") {
    set();
  } else if (name == ".extern" || name == ".comm" || name == ".lcomm") {
    reserve_named();
  } else if (name == ".float" || name == ".double") {
    fail(head.place, "{} needs floating point, which this CPU does not have", head.text);
  } else if (name == ".equ") {
    fail(head.place, ".equ takes a name and a value, as in .equ SIZE, 100");
  } else if (!among(kWithoutEffect, name)) {
    fail(head.place, "there is no directive '{}'{}", head.text, likely_directive(name));
  }
  return true;
}

std::uint32_t Directives::amount(std::size_t index, std::uint32_t most) {
  if (operands_.size() <= index || (index == 0 && operands_.size() > 1)) {
    fail(statement_->head->place, "{} takes one number", statement_->head->text);
  }
  const std::int64_t number = symbols_.evaluate_now(operands_[index], statement_->unit);
  if (number < 0 || number > most) {
    fail(operands_[index][0].place, "{} takes 0 to {}, not {}", statement_->head->text, most,
         number);
  }
  return number;
}

void Directives::list(std::string_view directive, Tokens items) {
  if (const std::uint32_t size = integer_size(directive); size != 0) return integers(items, size);
  strings(items, directive != ".ascii");
}

void Directives::integers(Tokens list, std::uint32_t size) {
  if (aligns_data_) out_.align(size);
  out_.place_labels();
  for (Tokens item : split_operands(list, true)) {
    std::int64_t count = 1;
    const auto colon = std::ranges::find(item, ":", &Token::text);
    if (colon != item.begin() && item.end() - colon > 1) {
      count = symbols_.evaluate_now({colon + 1, item.end()}, statement_->unit);
      if (count < 0) fail(colon[1].place, "a count cannot be negative");
      item = {item.begin(), colon};
    }
    const Value value(0, item);
    if (count > 1 && out_.known(value) == 0) {
      out_.zeros(count * size);
    } else if (count > 0) {
      out_.datum(value, size, count);
    }
  }
}

void Directives::strings(Tokens list, bool terminated) {
  for (const Tokens item : split_operands(list)) {
    if (item.size() > 1 || item[0].kind != TokenKind::kString) {
      fail(item[0].place, "a string in double quotes is expected here, not {}", spelling(item));
    }
    const std::string text = unquote(item[0]);
    out_.bytes({text.c_str(), text.size() + (terminated ? 1 : 0)});
  }
}

void Directives::set() {
  const std::string setting = lower_case(spelling(statement_->rest));
  if (!among(kSettings, setting)) {
    fail(statement_->head->place, "there is no setting '{}'{}", setting,
         suggestion(setting, kSettings));
  }
  if (setting == "push") pushed_reorder_.push_back(out_.reorder);
  if (setting.ends_with("reorder")) out_.reorder = setting == "reorder";
  if (setting != "pop") return;
  if (pushed_reorder_.empty()) fail(statement_->head->place, "there is no .set push to undo");
  out_.reorder = pushed_reorder_.back();
  pushed_reorder_.pop_back();
}

void Directives::reserve_named() {
  if (operands_.size() < 2) return;  // it only announces a label of another file
  const std::uint32_t size = amount(1, INT32_MAX);
  Definition* name = symbols_.find(operands_[0][0].text, statement_->unit);
  if (name == nullptr || name->value || name->name.place != operands_[0][0].place) return;
  const Section home = out_.section();
  out_.select(statement_->name == ".extern" ? Section::kExtern : Section::kData);
  out_.align(4);
  name->value = out_.address();
  out_.zeros(size);
  out_.select(home);
}

}  // namespace synapsex::assembler
