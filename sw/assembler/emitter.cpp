#include "sw/assembler/emitter.hpp"

#include <algorithm>
#include <cstring>

#include "models/base/error.hpp"
#include "models/image/boot_block.hpp"

namespace synapsex::assembler {
namespace {

using isa::Op;

/// Longer runs of zeros end a segment, so that they cost nothing to store or to load.
constexpr std::uint32_t kLongestStoredZeros = 4096;
/// Only pieces that overlap can pass this, and they are found too late to spare the memory.
constexpr std::uint64_t kMaxStoredBytes = isa::kExternal.size + isa::kRamBytes;
constexpr int kLinkRegister = 31;

bool links(Op op) {
  return isa::has_delay_slot(op) &&
         isa::instruction(op).mnemonic.find("al") != std::string_view::npos;
}

/// One bit for each register.
struct Registers {
  std::uint32_t used = 0;
  std::uint32_t written = 0;
};

Registers registers_of(Op op, std::span<const Value> operands) {
  const isa::Instruction& row = isa::instruction(op);
  Registers registers;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (std::string_view("dstwb").find(row.operands[i]) == std::string_view::npos) continue;
    registers.used |= 1U << operands[i].constant;
    const bool is_store = row.operands == "tob" && row.mnemonic[0] == 's';
    if (i == 0 && row.operands[0] != 's' && !is_store) registers.written = registers.used;
  }
  if (links(op) && op != Op::kJalr) registers.written = 1U << kLinkRegister;
  return {(registers.used | registers.written) & ~1U, registers.written & ~1U};
}

bool may_move(Op op, bool has_handler) {
  const std::string_view letters = isa::instruction(op).operands;
  const bool may_fault = letters == "tob" || op == Op::kAdd || op == Op::kAddi || op == Op::kSub;
  if (may_fault) return !has_handler && op != Op::kLl && op != Op::kSc;
  return !letters.empty() && letters.find_first_not_of("dstwiuaxn") == std::string_view::npos &&
         letters != "si" && !isa::has_delay_slot(op);
}

void check_fits(std::int64_t number, const Value& value, std::uint32_t size) {
  const std::int64_t count = std::int64_t{1} << (8 * size);
  if (number >= -count / 2 && number < count) return;
  fail(value.expression[0].place, "{} does not fit in {} bits; use .word", number, 8 * size);
}

std::vector<Segment> join_neighbours(std::vector<Segment> pieces) {
  std::ranges::sort(pieces, {}, &Segment::address);
  std::vector<Segment> segments;
  for (Segment& piece : pieces) {
    if (piece.end() == piece.address) continue;
    Segment* last = segments.empty() ? nullptr : &segments.back();
    if (last == nullptr || last->executable != piece.executable ||
        piece.address - last->address - last->bytes.size() > kLongestStoredZeros) {
      segments.push_back(std::move(piece));
      continue;
    }
    last->bytes.resize(piece.address - last->address);
    last->bytes.insert(last->bytes.end(), piece.bytes.begin(), piece.bytes.end());
    last->zero_bytes = piece.zero_bytes;
  }
  return segments;
}

}  // namespace

Emitter::Emitter(Context& context, Symbols& symbols, isa::Region text, std::uint32_t command_bytes)
    : context_(context),
      symbols_(symbols),
      cursors_{{{text, text.base},
                {isa::kKernelText, isa::kKernelText.base},
                {isa::kData, boot::kDataStart},
                {isa::kKernelData, isa::kKernelData.base},
                {isa::kData, isa::kData.base},
                {text, text.base + text.size - std::min(command_bytes, text.size)}}} {}

void Emitter::begin(const Statement& statement, bool with_labels) {
  statement_ = &statement;
  first_word_ = words_.size();
  starts_in_delay_slot_ = in_delay_slot_;
  if (!with_labels) return;
  for (const Token& label : statement.labels) {
    Definition* definition = symbols_.find(label.text, statement.unit);
    if (definition != nullptr && definition->expression.empty()) waiting_.push_back(definition);
  }
}

void Emitter::place_labels() {
  for (Definition* label : waiting_) {
    label->value = address();
    label->code = holds_code(section_);
    first_movable_ = words_.size() + 1;
  }
  waiting_.clear();
}

void Emitter::select(Section section) {
  place_labels();
  section_ = section;
  first_movable_ = std::max(first_movable_, words_.size());
}

void Emitter::move_to(std::uint32_t address) {
  place_labels();
  first_movable_ = std::max(first_movable_, words_.size());
  if (address == cursor().address) return;
  std::vector<isa::Region> regions{cursor().region, isa::kExternal};
  regions.insert(regions.end(), isa::kRamRegions.begin(), isa::kRamRegions.end());
  for (const isa::Region& region : regions) {
    if (!region.contains(address) || region.base == isa::kBootRam.base) continue;
    cursor() = {region, address};
    return;
  }
  const isa::Region home = cursor().region;
  fail(statement_->rest[0].place, "there is no memory at {:#010x}; choose {:#010x} to {:#010x}",
       address, home.base, home.base + home.size - 1);
}

Segment& Emitter::advance(std::uint64_t count, bool zero) {
  Cursor& at = cursor();
  if (at.address - at.region.base + count > at.region.size) {
    context_.abandon(
        {statement_->site, fmt::format("this does not fit in the {} KiB of memory at {:#010x}{}",
                                       at.region.size >> 10, at.region.base,
                                       at.region.base == isa::kData.base
                                           ? "; .data 0x50000000 puts data in external memory"
                                           : "")});
  }
  if (at.segment == SIZE_MAX || (!zero && segments_[at.segment].zero_bytes > kLongestStoredZeros)) {
    at.segment = segments_.size();
    segments_.push_back({.address = at.address, .executable = holds_code(section_)});
    segment_places_.push_back(statement_->site);
  }
  at.address += count;
  Segment& segment = segments_[at.segment];
  segment.zero_bytes += count;
  if (!zero && (stored_bytes_ += segment.zero_bytes) > kMaxStoredBytes) {
    context_.abandon(
        {statement_->site, "the program is larger than all the memories; pieces of it overlap"});
  }
  if (!zero) segment.bytes.resize(segment.bytes.size() + std::exchange(segment.zero_bytes, 0));
  if (holds_code(section_)) in_delay_slot_ = false;
  return segment;
}

Emitter::Hole Emitter::reserve(std::uint64_t size) {
  place_labels();
  advance(size, false);
  return {statement_, static_cast<std::uint32_t>(cursor().segment),
          static_cast<std::uint32_t>(address() - size)};
}

LineSpan Emitter::line_of(const Hole& hole, std::uint32_t size) {
  return {hole.address, hole.address + size, hole.statement->site.file, hole.statement->site.line};
}

void Emitter::align(std::uint32_t bytes) {
  if (const std::uint32_t gap = -address() & (bytes - 1); gap != 0) advance(gap, true);
}

void Emitter::bytes(std::string_view data) {
  place_labels();
  std::ranges::copy_backward(data, advance(data.size(), false).bytes.end());
}

void Emitter::zeros(std::uint64_t count) {
  place_labels();
  advance(count, true);
}

void Emitter::datum(const Value& value, std::uint32_t size, std::uint32_t count) {
  const Datum datum{reserve(std::uint64_t{size} * count), value, size, count};
  if (holds_code(section_)) lines_.push_back(line_of(datum.hole, size * count));
  const std::optional number = known(value);
  number ? store(datum, *number) : data_.push_back(datum);
}

void Emitter::instruction(Op op, std::span<const Value> operands, std::uint32_t bits) {
  if (starts_in_delay_slot_ && !reorder) {
    if (words_.size() > first_word_) {
      fail(statement_->head->place,
           "this takes several instructions, and a delay slot holds one; put a nop before it");
    }
    first_movable_ = words_.size() + 1;
  } else if (in_delay_slot_ && reorder) {
    words_.push_back({reserve(4), Op::kSll, 0, {0, 0, 0}});
  }
  words_.push_back({reserve(4), op, bits, {operands.begin(), operands.end()}});
  if (!reorder) {
    in_delay_slot_ = isa::has_delay_slot(op);
  } else if (!isa::has_delay_slot(op)) {
    return;
  } else if (!fill_delay_slot()) {
    words_.push_back({reserve(4), Op::kSll, 0, {0, 0, 0}});
  }
  first_movable_ = std::max(first_movable_, words_.size());
}

// The instruction before the branch's statement moves behind it, if neither can tell.
bool Emitter::fill_delay_slot() {
  if (first_word_ == 0 || first_word_ - 1 < first_movable_ ||
      isa::is_branch_likely(words_.back().op)) {
    return false;
  }
  const auto candidate = words_.begin() + static_cast<std::ptrdiff_t>(first_word_ - 1);
  if (!may_move(candidate->op, has_handler) ||
      candidate->hole.address + 4 != candidate[1].hole.address) {
    return false;
  }
  const Registers moved = registers_of(candidate->op, candidate->operands);
  for (auto word = candidate + 1; word != words_.end(); ++word) {
    const Registers passed = registers_of(word->op, word->operands);
    if ((moved.written & passed.used) != 0 || (passed.written & moved.used) != 0) return false;
  }
  for (auto word = candidate; word + 1 != words_.end(); ++word) {
    std::swap(word[0].hole.address, word[1].hole.address);
    std::swap(word[0], word[1]);
  }
  return true;
}

void Emitter::halt() {
  instruction(Op::kSw, {0, low_half(boot::kHaltAddress), 0});
  first_movable_ = std::max(first_movable_, words_.size());
}

void Emitter::fence() {
  const bool setting = std::exchange(reorder, true);
  const std::size_t first = words_.size();
  align(4);
  halt();
  reorder = setting;
  for (std::size_t i = first; i < words_.size(); ++i) words_[i].implicit = true;
}

std::optional<std::int64_t> Emitter::known(const Value& value) {
  return evaluate(value, statement_->unit);
}

std::optional<std::int64_t> Emitter::evaluate(const Value& value, std::uint32_t unit) {
  std::int64_t whole = value.constant;
  if (!value.expression.empty()) {
    const std::optional number = symbols_.evaluate(value.expression, unit);
    if (!number) return std::nullopt;
    whole += *number;
  }
  if (value.part == Value::Part::kWhole) return whole;
  if (value.part == Value::Part::kHigh) return high_half(whole);
  return value.part == Value::Part::kLow ? low_half(whole) : whole & 0xFFFF;
}

void Emitter::store(const Hole& hole, std::int64_t value, std::uint32_t size) {
  Segment& segment = segments_[hole.segment];
  std::memcpy(&segment.bytes[hole.address - segment.address], &value, size);
}

void Emitter::store(const Datum& datum, std::int64_t number) {
  check_fits(number, datum.value, datum.size);
  store(datum.hole, number, datum.size);
  Segment& segment = segments_[datum.hole.segment];
  std::uint8_t* const first = &segment.bytes[datum.hole.address - segment.address];
  const std::size_t all = std::size_t{datum.size} * datum.count;
  for (std::size_t done = datum.size; done < all; done *= 2) {
    std::memcpy(first + done, first, std::min(done, all - done));
  }
}

void Emitter::encode(const Word& word, std::vector<std::uint32_t>& calls) {
  const Statement& statement = *word.hole.statement;
  Place place = statement.head != nullptr ? statement.head->place : statement.site;
  std::array<std::int64_t, 4> numbers{};
  for (std::size_t i = 0; i < word.operands.size(); ++i) {
    const std::optional number = evaluate(word.operands[i], statement.unit);
    if (!number) return;  // its label's own statement had an error
    numbers[i] = *number;
    if (!word.operands[i].expression.empty()) place = word.operands[i].expression[0].place;
  }
  const std::span operands = std::span(numbers).first(word.operands.size());
  if (links(word.op) && word.op != Op::kJalr) calls.push_back(operands.back());
  try {
    store(word.hole, isa::encode(word.op, operands, word.hole.address) | word.bits, 4);
  } catch (const InputError& error) {
    fail(place, "{}", error.what());
  }
}

void Emitter::check_overlaps() {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    if (segments_[i].end() > segments_[i].address) order.push_back(i);
  }
  std::ranges::sort(order, {}, [this](std::size_t i) { return segments_[i].address; });
  for (std::size_t i = 1; i < order.size(); ++i) {
    const Segment& upper = segments_[order[i]];
    if (segments_[order[i - 1]].end() <= upper.address) continue;
    const Place place = segment_places_[order[i]];
    context_.report(
        {place, fmt::format("{:#010x} is already taken by what starts at {}", upper.address,
                            context_.location(segment_places_[order[i - 1]]))},
        place);
  }
}

Image Emitter::finish(std::vector<std::uint32_t>& calls) {
  for (const Datum& datum : data_) {
    context_.attempt(datum.hole.statement->site, [&] {
      store(datum, evaluate(datum.value, datum.hole.statement->unit).value_or(0));
    });
  }
  Image image;
  for (const Word& word : words_) {
    context_.attempt(word.hole.statement->site, [&] { encode(word, calls); });
    if (!word.implicit) lines_.push_back(line_of(word.hole, 4));
  }
  std::ranges::sort(lines_, {}, &LineSpan::address);
  for (const LineSpan& span : lines_) {
    LineSpan* last = image.lines.empty() ? nullptr : &image.lines.back();
    if (last != nullptr && last->end == span.address && last->file == span.file &&
        last->line == span.line) {
      last->end = span.end;
    } else {
      image.lines.push_back(span);
    }
  }
  check_overlaps();
  image.segments = join_neighbours(std::move(segments_));
  for (const Segment& segment : image.segments) {
    if (!segment.executable) continue;
    image.code.push_back({segment.address, static_cast<std::uint32_t>(segment.bytes.size())});
  }
  return image;
}

}  // namespace synapsex::assembler
