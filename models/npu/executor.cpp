#include "models/npu/executor.hpp"

#include <bit>
#include <cstring>

#include "models/npu/descriptors.hpp"
#include "models/npu/list.hpp"
#include "models/npu/rows.hpp"

namespace synapsex::npu {

using isa::NpuError;
using isa::Operation;

const std::uint8_t* Executor::readable(std::uint32_t address, std::uint64_t bytes) {
  const std::uint8_t* data = bytes >> 32 == 0 ? memory_.readable(address, bytes) : nullptr;
  if (data == nullptr) throw Failure{NpuError::kBusError};
  return data;
}

void Executor::read(std::uint32_t address, void* to, std::uint32_t bytes) {
  std::memcpy(to, readable(address, bytes), bytes);
}

void Executor::move(const isa::Descriptor& d, Batch batch) {
  for (std::uint32_t row = 0; row < item_count(d, batch); ++row) {
    const std::uint32_t from = d.source + row * d.source_item_stride;
    const std::uint32_t to = d.destination + row * d.destination_item_stride;
    if (d.operation == Operation::kLoad) {
      scratchpad_.write(to, readable(from, d.bytes), d.bytes);
    } else if (std::uint8_t* bytes = memory_.writable(to, d.bytes)) {
      scratchpad_.read(from, bytes, d.bytes);
    } else {
      throw Failure{NpuError::kBusError};
    }
  }
}

void Executor::execute(const isa::Descriptor& d, Batch batch, const Context& context,
                       bool fetched) {
  if (!is_sound(d, batch, configuration_)) throw Failure{NpuError::kBadDescriptor};
  context.timeline.dispatch(d, batch, fetched);
  if (moves(d)) return move(d, batch);
  if (d.operation == Operation::kEnsemble) return ensemble_.run(d, batch, scratchpad_);
  if (!computes(d)) return;
  const std::uint32_t lanes = configuration_.array_size;
  const std::uint8_t* stream =
      streams_weights(d) ? readable(d.second, StreamLayout(d, lanes).bytes()) : nullptr;
  Rows rows(d, batch, context.seed, scratchpad_);
  (d.operation == Operation::kMatrix ? run_matrix : run_vector)(rows, stream, lanes);
}

void Executor::run_list(std::uint32_t address, std::uint32_t passes, const Context& context) {
  ListCursor cursor(passes);
  isa::Descriptor d;
  do {
    read(address - address % isa::kRecordBytes + cursor.index() * sizeof d, &d, sizeof d);
    if (d.has(isa::flag::kFromInput) && moves(d)) {
      (d.operation == Operation::kLoad ? d.source : d.destination) += context.input;
    }
    execute(d, cursor.batch(), context, true);
    cursor.advance(d);
  } while (d.operation != Operation::kEnd);
}

void Executor::copy(std::uint32_t to, std::uint32_t from, std::uint32_t bytes,
                    const Context& context) {
  for (const isa::Descriptor& d : {transfer(Operation::kLoad, 0, from, bytes),
                                   transfer(Operation::kStore, to, 0, bytes), isa::Descriptor{}}) {
    execute(d, {}, context, false);
  }
}

void Executor::matmul(std::uint32_t c, std::uint32_t a, std::uint32_t b, std::uint32_t m,
                      std::uint32_t k, std::uint32_t n, const Context& context) {
  const auto overlaps_result = [&](std::uint32_t start, std::uint32_t bytes) {
    return start - c < 4 * m * n || c - start < bytes;
  };
  if (std::min({m, k, n}) == 0 || std::max({m, k, n}) > isa::kMaxMatmulSide ||
      overlaps_result(a, m * k) || overlaps_result(b, k * n)) {
    throw Failure{NpuError::kBadOperand};
  }
  const auto move_block = [&](Operation operation, std::uint32_t local, std::uint32_t address,
                              std::uint32_t pitch, std::uint32_t rows, std::uint32_t bytes) {
    const bool loads = operation == Operation::kLoad;
    isa::Descriptor d =
        transfer(operation, loads ? local : address, loads ? address : local, bytes);
    d.items = rows;
    d.source_item_stride = loads ? pitch : bytes;
    d.destination_item_stride = loads ? bytes : pitch;
    execute(d, {}, context, false);
  };
  // The blocks are the hardware's, so that the estimate holds.
  const std::uint32_t quarter = configuration_.scratchpad_bytes / 4;
  const std::uint32_t side = std::min(64U, std::bit_floor(quarter / k));
  for (std::uint32_t row = 0; row < m; row += side) {
    const std::uint32_t rows = std::min(side, m - row);
    move_block(Operation::kLoad, 0, a + row * k, k, rows, k);
    for (std::uint32_t column = 0; column < n; column += side) {
      const std::uint32_t columns = std::min(side, n - column);
      move_block(Operation::kLoad, quarter, b + column, n, k, columns);
      isa::Descriptor product = over_rows(Operation::kMatrix, rows, k, columns);
      product.flags = isa::flag::kLocalWeights | isa::flag::kWideOutput;
      product.second = quarter;
      product.second_stride = columns;
      product.destination = 2 * quarter;
      product.destination_stride = 4 * columns;
      product.scale = 1;
      execute(product, {}, context, false);
      move_block(Operation::kStore, 2 * quarter, c + 4 * (row * n + column), 4 * n, rows,
                 4 * columns);
    }
  }
  execute({}, {}, context, false);
}

}  // namespace synapsex::npu
