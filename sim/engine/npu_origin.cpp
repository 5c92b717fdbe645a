#include "sim/engine/npu_origin.hpp"

#include <fmt/core.h>

#include <cstring>
#include <optional>
#include <vector>

#include "models/npu/list.hpp"

namespace synapsex::sim {
namespace {

using isa::Descriptor;
using isa::Operation;

struct Executed {
  Descriptor descriptor;
  std::uint32_t index;
  npu::Batch batch;
};

/// One of several equal pieces, and a byte's offset in it.
struct Place {
  std::uint32_t piece;
  std::uint32_t offset;
};

template <typename Record>
Record read(Memory& memory, std::uint32_t address) {
  Record record{};
  const std::uint8_t* bytes = memory.readable(address, sizeof record);
  if (bytes != nullptr) std::memcpy(&record, bytes, sizeof record);
  return record;
}

/// The last of `count` pieces of `size` bytes, `stride` apart, that holds this offset.
std::optional<Place> find(std::uint32_t offset, std::uint32_t count, std::uint32_t stride,
                          std::uint32_t size, std::uint32_t address_mask = ~0U) {
  while (count-- > 0) {
    const std::uint32_t inside = (offset - count * stride) & address_mask;
    if (inside < size) return Place{count, inside};
  }
  return std::nullopt;
}

std::vector<Executed> unroll(Memory& memory, std::uint32_t list, std::uint32_t passes) {
  std::vector<Executed> steps;
  for (npu::ListCursor cursor(passes);; cursor.advance(steps.back().descriptor)) {
    const auto d = read<Descriptor>(memory, list + cursor.index() * sizeof(Descriptor));
    if (d.operation == Operation::kEnd) return steps;
    steps.push_back({d, cursor.index(), cursor.batch()});
  }
}

/// Empty unless this step writes that byte of the scratchpad.
std::string describe_writer(const Executed& step, std::uint32_t address, std::uint32_t mask) {
  const Descriptor& d = step.descriptor;
  const std::string who = fmt::format("descriptor {} ({})", step.index, name_of(d.operation));
  const std::uint32_t offset = (address - d.destination) & mask;
  const std::uint32_t items = npu::item_count(d, step.batch);
  if (d.operation == Operation::kLoad) {
    const auto row = find(offset, items, d.destination_item_stride, d.bytes, mask);
    return row ? fmt::format("row {}, byte {} of {}", row->piece, row->offset, who) : "";
  }
  if (d.operation == Operation::kEnsemble) {
    if (!step.batch.last || offset >= 8U * d.out_channels) return {};
    return fmt::format("the {} of class {} of {}",
                       offset / 4 < d.out_channels ? "mean" : "variance",
                       offset / 4 % d.out_channels, who);
  }
  if (!npu::computes(d)) return {};
  const std::uint32_t width = d.has(isa::flag::kWideOutput) ? 4 : 1;
  for (std::uint32_t item = items; item-- > 0;) {
    const auto position = find(offset - item * d.destination_item_stride, npu::position_count(d),
                               d.destination_stride, width * d.out_channels, mask);
    if (!position) continue;
    const bool per_pass = d.has(isa::flag::kPerPass);
    return fmt::format("{} {}, row {}, column {}, channel {} of {}, layer {}",
                       per_pass ? "pass" : "item", item + (per_pass ? step.batch.first : 0),
                       position->piece / d.out_width, position->piece % d.out_width,
                       position->offset / width, who, d.layer);
  }
  return {};
}

std::string origin_in_list(std::uint32_t address, const IssuedCommand& command, std::uint32_t list,
                           std::uint32_t passes) {
  const std::vector<Executed> steps = unroll(command.memory, list, passes);
  for (auto store = steps.rbegin(); store != steps.rend(); ++store) {
    const Descriptor& d = store->descriptor;
    if (d.operation != Operation::kStore) continue;
    const auto row = find(address - d.destination, npu::item_count(d, store->batch),
                          d.destination_item_stride, d.bytes);
    if (!row) continue;
    const std::uint32_t local = d.source + row->piece * d.source_item_stride + row->offset;
    std::string writer;
    for (auto step = store; step != steps.rend() && writer.empty(); ++step) {
      writer = describe_writer(*step, local, command.scratchpad_bytes - 1);
    }
    return fmt::format("{}, stored by descriptor {}",
                       writer.empty() ? "what the scratchpad held before" : writer, store->index);
  }
  return {};
}

}  // namespace

#define SYNAPSEX_CASE(name, ...) \
  case k##name:                  \
    return #name;

std::string_view name_of(isa::Command command) {
  using enum isa::Command;
  switch (command) { SYNAPSEX_NPU_COMMANDS(SYNAPSEX_CASE) }
  return "unknown";
}

std::string_view name_of(Operation operation) {
  using enum Operation;
  switch (operation) { SYNAPSEX_NPU_OPERATIONS(SYNAPSEX_CASE) }
  return "unknown";
}

std::string origin_of(std::uint32_t address, IssuedCommand command) {
  const auto word = isa::CommandWord::decode(command.word);
  isa::Operands& operands = command.operands;
  if (word.block_address != 0) {
    const auto block = read<isa::CommandBlock>(command.memory, word.block_address);
    for (std::uint32_t i = 0; i < operands.size(); ++i) {
      if ((block.register_mask >> i & 1) == 0) operands[i] = block.operands[i];
    }
  }
  if (word.command == isa::Command::kMatmul) {
    const std::uint32_t element = (address - operands[0]) / 4;
    const std::uint32_t columns = operands[5];
    if (element >= operands[3] * columns) return {};
    return fmt::format("row {}, column {} of the product", element / columns, element % columns);
  }
  if (word.command == isa::Command::kRun) {
    return origin_in_list(address, command, operands[0], command.passes);
  }
  if (word.command != isa::Command::kInfer) return {};
  const auto entry = read<isa::NetworkEntry>(
      command.memory, isa::kNetworkTable + operands[0] * sizeof(isa::NetworkEntry));
  if (operands[1] == 0) return origin_in_list(address, command, entry.plain_list, 1);
  return origin_in_list(address, command, entry.dropout_list,
                        operands[2] != 0 ? operands[2] : command.passes);
}

}  // namespace synapsex::sim
