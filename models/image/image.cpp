#include "models/image/image.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace synapsex {

std::optional<std::uint32_t> Image::address_of(std::string_view symbol) const {
  const auto found = std::ranges::find(symbols, symbol, &Symbol::name);
  if (found == symbols.end()) return std::nullopt;
  return found->address;
}

std::optional<std::uint32_t> Image::word_at(std::uint32_t address) const {
  for (const Segment& segment : segments) {
    const std::uint64_t offset = address - segment.address;
    if (offset + 4 > segment.bytes.size()) continue;
    std::uint32_t word = 0;
    std::memcpy(&word, &segment.bytes[offset], sizeof word);
    return word;
  }
  return std::nullopt;
}

const LineSpan* Image::line_at(std::uint32_t address) const {
  const auto after = std::ranges::upper_bound(lines, address, {}, &LineSpan::address);
  return after != lines.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

std::string Image::symbolic(std::uint32_t address) const {
  if (!word_at(address & ~3U)) return {};
  const auto after = std::ranges::upper_bound(symbols, address, {}, &Symbol::address);
  const auto label =
      std::ranges::find(std::reverse_iterator(after), symbols.rend(), true, &Symbol::code);
  if (label == symbols.rend()) return {};
  if (label->address == address) return label->name;
  return fmt::format("{}+{}", label->name, address - label->address);
}

std::string Image::location(std::uint32_t address) const {
  const LineSpan* span = line_at(address);
  return span != nullptr ? fmt::format("{}:{}", files[span->file].path, span->line) : "";
}

std::string_view Image::source(std::uint32_t address) const {
  const LineSpan* span = line_at(address);
  if (span == nullptr || span->line - 1 >= files[span->file].lines.size()) return {};
  const std::string_view text = files[span->file].lines[span->line - 1];
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

}  // namespace synapsex
