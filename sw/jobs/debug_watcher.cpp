#include "sw/jobs/debug_watcher.hpp"

#include <algorithm>
#include <map>

#include "models/base/error.hpp"
#include "models/image/boot_block.hpp"
#include "models/isa/instructions.hpp"
#include "sim/trace/listing.hpp"
#include "sw/assembler/lexer.hpp"
#include "sw/jobs/diagnosis.hpp"
#include "sw/jobs/run.hpp"

namespace synapsex::jobs {

DebugWatcher::DebugWatcher(sim::Engine& engine, const Image& image)
    : engine_(engine),
      image_(image),
      probe_(dynamic_cast<const sim::PipelineProbe*>(&engine)),
      page_{boot::kDataStart} {}

bool DebugWatcher::program_begun() const {
  if (probe_ == nullptr) return !isa::kBootRom.contains(engine_.registers().pc);
  return std::ranges::any_of(probe_->pipeline().stages, [](sim::Stage stage) {
    return stage.occupied() && !isa::kBootRom.contains(stage.pc);
  });
}

void DebugWatcher::sample(isa::Stall lost) {
  if (probe_ == nullptr) return;
  const sim::Pipeline now = probe_->pipeline();
  history_.add(now, ++cycle_);
  if (booted_) ++lost_cycles_[static_cast<std::size_t>(lost)];
  booted_ |= now.stages[sim::kMemory].pc == image_.entry;

  if (lost == isa::Stall::kNone) unretired_store_.reset();
  if (executing_store_ && executing_store_->pc == now.stages[sim::kMemory].pc) {
    unretired_store_ = executing_store_;
  }
  executing_store_.reset();
  if (const std::optional old =
          now.storing_word ? peek(engine_, *now.storing_word) : std::nullopt) {
    executing_store_ = {now.stages[sim::kExecute].pc, *now.storing_word, *old};
  }
}

void DebugWatcher::rewind() {
  history_ = {};
  cycle_ = 0;
  booted_ = false;
  lost_cycles_ = {};
  executing_store_ = unretired_store_ = std::nullopt;
}

void DebugWatcher::mark(const isa::Registers& registers) {
  marked_ = registers;
  page_.words = read_page();
}

void DebugWatcher::show_memory(const std::string& place) {
  page_.error.clear();
  follows_pc_ = place == "pc";
  if (follows_pc_) return;
  try {
    std::optional<int> number = assembler::register_number(place);
    for (const RegisterAlias& alias : image_.aliases) {
      if (alias.name == place) number = static_cast<int>(alias.number);
    }
    const std::uint32_t address = number && *number < assembler::kFirstExtraRegister
                                      ? engine_.registers().gpr[*number]
                                      : parse_address(image_, place, "Memory");
    if (!peek(engine_, address & ~3U)) throw InputError("There is no memory at {:#010x}", address);
    turn_to(address);
  } catch (const InputError& error) {
    page_.error = error.what();
  }
}

void DebugWatcher::turn_to(std::uint32_t address) {
  const std::uint32_t before = page_.base();
  page_.focus = address;
  if (page_.base() != before) page_.words = read_page();
}

void DebugWatcher::describe(const isa::Registers& registers, DebugState& state) {
  for (std::uint32_t i = 0; i < registers.gpr.size(); ++i) {
    state.registers.push_back(
        {std::string(isa::register_name(i)), registers.gpr[i], registers.gpr[i] != marked_.gpr[i]});
  }
  for (const RegisterAlias& alias : image_.aliases) {
    if (assembler::register_number(alias.name)) state.registers[alias.number].name = alias.name;
  }
  state.registers.push_back({"pc", registers.pc});
  state.registers.push_back({"hi", registers.hi, registers.hi != marked_.hi});
  state.registers.push_back({"lo", registers.lo, registers.lo != marked_.lo});

  if (follows_pc_ && peek(engine_, registers.pc)) turn_to(registers.pc);
  state.memory = {page_.focus, read_page(), {}, page_.error};
  for (std::size_t i = 0; i < state.memory.words.size(); ++i) {
    state.memory.changed.push_back(state.memory.words[i] != page_.words[i] ? 1 : 0);
  }
  if (probe_ != nullptr) state.pipeline = describe_pipeline(state.status == DebugState::kExited);
}

std::string DebugWatcher::instruction_at(std::uint32_t pc) const {
  const std::optional word = peek(engine_, pc);
  return word ? sim::explain_instruction(image_, *word, pc) : fmt::format("no code at {:#x}", pc);
}

std::uint32_t DebugWatcher::line_at(std::uint32_t pc) const {
  const LineSpan* span = image_.line_at(pc);
  return span != nullptr && span->file == 0 ? span->line : 0;
}

std::vector<std::uint32_t> DebugWatcher::addresses_of(
    const std::vector<std::uint32_t>& lines) const {
  std::map<std::uint32_t, std::uint32_t> starts;
  for (const LineSpan& span : image_.lines) {
    if (span.file == 0) starts.try_emplace(span.line, span.address);
  }
  std::vector<std::uint32_t> addresses;
  for (const std::uint32_t line : lines) {
    const auto found = starts.lower_bound(line);
    if (found != starts.end()) addresses.push_back(found->second);
  }
  std::ranges::sort(addresses);
  return addresses;
}

std::vector<std::uint32_t> DebugWatcher::read_page() const {
  std::vector<std::uint32_t> words;
  for (std::uint32_t offset = 0; offset < MemoryPage::kBytes; offset += 4) {
    const std::uint32_t address = page_.base() + offset;
    const bool early = unretired_store_ && unretired_store_->address == address;
    words.push_back(early ? unretired_store_->old_word : peek(engine_, address).value_or(0));
  }
  return words;
}

PipelineState DebugWatcher::describe_pipeline(bool exited) const {
  PipelineState state{
      .now = probe_->pipeline(), .diagram = history_.diagram(), .lost_cycles = lost_cycles_};
  if (exited) {  // what was fetched after the end means nothing
    std::vector<sim::PipelineRow>& rows = state.diagram.rows;
    while (!rows.empty() && rows.back().cells.back().stage != sim::kWriteBack) rows.pop_back();
    state.now.stages[sim::kFetch] = {};
  }
  for (const sim::Stage& stage : state.now.stages) {
    state.stage_texts.push_back(stage.occupied() ? instruction_at(stage.pc) : "");
  }
  for (const sim::PipelineRow& row : state.diagram.rows) {
    state.row_texts.push_back(instruction_at(row.pc));
  }
  return state;
}

}  // namespace synapsex::jobs
