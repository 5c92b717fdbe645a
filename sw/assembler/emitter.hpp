// Lays out code and data, fills delay slots, and encodes once every label has an address.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "models/isa/instructions.hpp"
#include "sw/assembler/statement.hpp"
#include "sw/assembler/symbols.hpp"

namespace synapsex::assembler {

enum class Section { kText, kKernelText, kData, kKernelData, kExtern, kCommands };
constexpr bool holds_code(Section section) { return section <= Section::kKernelText; }

/// A part of expression + constant. Without an expression it is known already.
struct Value {
  enum class Part : std::uint8_t { kWhole, kHigh, kLow, kLowUnsigned };

  std::int64_t constant = 0;
  Tokens expression;
  Part part = Part::kWhole;

  Value(std::int64_t number = 0, Tokens tokens = {}, Part wanted = Part::kWhole)
      : constant(number), expression(tokens), part(wanted) {}
  [[nodiscard]] Value as(Part wanted) const { return {constant, expression, wanted}; }
  [[nodiscard]] Value plus(std::int64_t offset) const { return {constant + offset, expression}; }
};

class Emitter {
 public:
  /// The last `command_bytes` of the text region are Section::kCommands.
  Emitter(Context& context, Symbols& symbols, isa::Region text, std::uint32_t command_bytes);

  bool reorder = true;
  /// A handler skips an instruction by adding 4 to EPC, which is wrong in a delay slot.
  bool has_handler = false;

  /// Its labels wait for the next thing emitted, so that they name it after any alignment.
  void begin(const Statement& statement, bool with_labels);
  void place_labels();
  void select(Section section);
  void move_to(std::uint32_t address);
  [[nodiscard]] Section section() const { return section_; }
  [[nodiscard]] std::uint32_t address() const { return cursor().address; }
  [[nodiscard]] std::optional<std::int64_t> known(const Value& value);

  void align(std::uint32_t bytes);
  void bytes(std::string_view data);
  void zeros(std::uint64_t count);
  /// `count` copies of the value, which is at least one.
  void datum(const Value& value, std::uint32_t size, std::uint32_t count = 1);
  /// Runs `emit` in Section::kCommands, on a multiple of `alignment`, and returns that address.
  std::uint32_t out_of_line(std::uint32_t alignment, const auto& emit) {
    const Section home = std::exchange(section_, Section::kCommands);
    align(alignment);
    const std::uint32_t start = address();
    emit();
    section_ = home;
    return start;
  }

  /// Under `reorder`, a branch gets its delay slot too. `bits` are set in the word.
  void instruction(isa::Op op, std::span<const Value> operands, std::uint32_t bits = 0);
  void instruction(isa::Op op, std::initializer_list<Value> operands = {}) {
    instruction(op, std::span(operands));
  }
  void halt();
  /// The halt that a program meets when it runs off its end. It belongs to no line.
  void fence();

  /// Segments and lines. `calls` receives the targets of the calls.
  Image finish(std::vector<std::uint32_t>& calls);

 private:
  struct Cursor {
    isa::Region region;
    std::uint32_t address;
    std::size_t segment = SIZE_MAX;
  };
  /// Bytes that are filled in at the end.
  struct Hole {
    const Statement* statement;
    std::uint32_t segment;
    std::uint32_t address;
  };
  struct Word {
    Hole hole;
    isa::Op op;
    std::uint32_t bits;
    std::vector<Value> operands;
    bool implicit = false;
  };
  struct Datum {
    Hole hole;
    Value value;
    std::uint32_t size;
    std::uint32_t count;
  };

  Cursor& cursor() { return cursors_[static_cast<std::size_t>(section_)]; }
  [[nodiscard]] const Cursor& cursor() const {
    return cursors_[static_cast<std::size_t>(section_)];
  }
  Segment& advance(std::uint64_t count, bool zero);
  Hole reserve(std::uint64_t size);
  static LineSpan line_of(const Hole& hole, std::uint32_t size);
  bool fill_delay_slot();
  std::optional<std::int64_t> evaluate(const Value& value, std::uint32_t unit);
  void store(const Hole& hole, std::int64_t value, std::uint32_t size);
  void store(const Datum& datum, std::int64_t number);
  void encode(const Word& word, std::vector<std::uint32_t>& calls);
  void check_overlaps();

  Context& context_;
  Symbols& symbols_;
  std::array<Cursor, 6> cursors_;
  Section section_ = Section::kText;
  const Statement* statement_ = nullptr;
  std::vector<Definition*> waiting_;
  std::vector<Segment> segments_;
  std::vector<Place> segment_places_;
  std::vector<Word> words_;
  std::vector<Datum> data_;
  std::vector<LineSpan> lines_;
  std::uint64_t stored_bytes_ = 0;
  std::size_t first_word_ = 0;     ///< of the current statement
  std::size_t first_movable_ = 0;  ///< earlier words may not move into a delay slot
  bool in_delay_slot_ = false;     ///< the next word is
  bool starts_in_delay_slot_ = false;
};

}  // namespace synapsex::assembler
