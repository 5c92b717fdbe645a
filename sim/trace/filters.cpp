#include "sim/trace/filters.hpp"

#include <algorithm>
#include <charconv>

#include "models/base/error.hpp"
#include "models/base/text.hpp"
#include "models/isa/instructions.hpp"
#include "sim/trace/listing.hpp"

namespace synapsex::sim {
namespace {

constexpr std::uint32_t kCommandCodes = 64;
/// Fetch runs this far past the end of the code before a halt takes effect.
constexpr std::uint32_t kFetchedAhead = 32;
constexpr std::string_view kEmpty = "?gray20?-";

std::string by_pc(const Image& image, const auto& describe) {
  std::string text = fmt::format("000000000 {}\n", kEmpty);
  for (const isa::Region& code : image.code) {
    for (std::uint32_t pc = code.base; pc - code.base < code.size + kFetchedAhead; pc += 4) {
      text += fmt::format("0{0:08X} {1}\n1{0:08X} {2}\n", pc, kEmpty, describe(pc));
    }
  }
  return text;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\n") + 1);
}

/// From 12 or a sized literal such as 4'd12 or 8'h0c.
std::uint32_t literal(std::string_view text) {
  int base = 10;
  if (const std::size_t tick = text.find('\''); tick != std::string_view::npos) {
    base = text[tick + 1] == 'h' ? 16 : text[tick + 1] == 'b' ? 2 : 10;
    text.remove_prefix(tick + 2);
  }
  std::uint32_t value = 0;
  std::from_chars(text.begin(), text.end(), value, base);
  return value;
}

}  // namespace

std::string plain_text(std::string_view text) {
  std::string plain;
  for (const unsigned char c : text) {
    const bool is_space = c <= ' ' || c == '{' || c == '}';
    if (!is_space) plain += static_cast<char>(c == '?' && plain.empty() ? '_' : c);
    if (is_space && !plain.empty() && plain.back() != ' ') plain += ' ';
  }
  return plain;
}

std::string register_label(const Image& image, std::uint32_t number) {
  const auto alias = std::ranges::find(image.aliases, number, &RegisterAlias::number);
  if (alias != image.aliases.end() && alias->name.starts_with('$')) return plain_text(alias->name);
  return std::string(isa::register_name(number));
}

std::string instruction_filter(const Image& image) {
  return by_pc(image, [&image](std::uint32_t pc) {
    const std::uint32_t word = image.word_at(pc).value_or(0);
    const isa::Op op = isa::decode(word);
    const bool is_load = op != isa::Op::kReserved && isa::instruction(op).operands == "tob" &&
                         isa::instruction(op).mnemonic[0] == 'l';
    const std::string_view colour = op == isa::Op::kCop2 ? "?DarkMagenta?"
                                    : is_load            ? "?DarkGreen?"
                                                         : "";
    return fmt::format("{}{}", colour, plain_text(explain_instruction(image, word, pc)));
  });
}

std::string source_filter(const Image& image) {
  return by_pc(image, [&image](std::uint32_t pc) {
    const LineSpan* span = image.line_at(pc);
    if (isa::kBootRom.contains(pc)) return std::string("boot ROM");
    if (span == nullptr) return plain_text(fmt::format("{:#x} {}", pc, image.symbolic(pc)));
    return plain_text(fmt::format("{}: {}", span->line, image.source(pc)));
  });
}

std::string address_filter(const Image& image) {
  std::string text;
  for (const Symbol& symbol : image.symbols) {
    text += fmt::format("{:08X} {}\n", symbol.address, plain_text(symbol.name));
  }
  return text;
}

std::string register_filter(const Image& image) {
  std::string text = fmt::format("0 {}\n", kEmpty);
  for (std::uint32_t number = 1; number < 32; ++number) {
    text += fmt::format("{} {}\n", number, register_label(image, number));
  }
  return text;
}

std::string command_filter() {
  std::string text;
  for (std::uint32_t code = 0; code < kCommandCodes; ++code) {
    const std::string name = command_name(isa::Command{code});
    text += fmt::format("{} {}\n", code, kEmpty);
    if (!name.empty()) text += fmt::format("{} ?DarkMagenta?{}\n", kCommandCodes + code, name);
  }
  return text;
}

std::string enumeration_filter(std::string_view text, std::string_view type) {
  const std::size_t end = text.find(fmt::format("}} {};", type));
  if (end == std::string_view::npos) throw InputError("the RTL has no enumeration {}", type);
  const std::size_t start = text.rfind('{', end) + 1;
  std::string members;
  for (const std::string& line : split_lines(text.substr(start, end - start))) {
    members += line.substr(0, line.find("//")) + ' ';
  }
  std::string filter;
  std::uint32_t value = 0;
  for (std::string_view rest = members; !rest.empty(); ++value) {
    const std::string_view member = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(rest.size(), member.size() + 1));
    const std::size_t equals = member.find('=');
    if (equals != std::string_view::npos) value = literal(trimmed(member.substr(equals + 1)));
    const std::string_view name = trimmed(member.substr(0, equals));
    const bool quiet = name == "Idle" || name.ends_with("None");
    const std::string_view colour = name == "StallLoadUse" ? "?DarkRed?" : "";
    filter += fmt::format("{} {}{}\n", value, colour, quiet ? kEmpty : name);
  }
  return filter;
}

}  // namespace synapsex::sim
