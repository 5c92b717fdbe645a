// The IP in a platform that is not ours, under the running SystemC kernel.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include "models/tlm/neural_ip.hpp"

#include <doctest/doctest.h>

#include <cstring>

#include "models/tlm/storage.hpp"

extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace synapsex {
namespace {

using isa::NpuRegister;
using sc_core::SC_NS;
using sc_core::sc_time;

constexpr std::uint32_t kBase = isa::kExternal.base;

struct Board : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<Board> cpu{"cpu"};
  tlm_utils::simple_target_socket<Board> dram{"dram"};
  tlm::NeuralIp npu{"npu", isa::configuration(), {}, sc_time(2, SC_NS)};
  std::array<std::int32_t, 64> words{};

  explicit Board(const sc_core::sc_module_name& name) : sc_module(name) {
    dram.register_get_direct_mem_ptr(this, &Board::grant);
    cpu.bind(npu.registers);
    npu.memory.bind(dram);
  }

  bool grant(::tlm::tlm_generic_payload& /*payload*/, ::tlm::tlm_dmi& dmi) {
    dmi.set_dmi_ptr(reinterpret_cast<std::uint8_t*>(words.data()));
    dmi.set_start_address(kBase);
    dmi.set_end_address(kBase + sizeof words - 1);
    dmi.allow_read_write();
    return true;
  }

  ::tlm::tlm_response_status access(bool write, std::uint64_t address, std::uint32_t& word,
                                    unsigned length = 4) {
    ::tlm::tlm_generic_payload payload;
    payload.set_command(write ? ::tlm::TLM_WRITE_COMMAND : ::tlm::TLM_READ_COMMAND);
    payload.set_address(address);
    payload.set_data_ptr(reinterpret_cast<std::uint8_t*>(&word));
    payload.set_data_length(length);
    payload.set_streaming_width(length);
    sc_time delay;
    cpu->b_transport(payload, delay);
    sc_core::wait(delay);
    return payload.get_response_status();
  }
  bool write(NpuRegister reg, std::uint32_t word) {
    return access(true, 4 * static_cast<std::uint64_t>(reg), word) == ::tlm::TLM_OK_RESPONSE;
  }
  std::uint32_t read(NpuRegister reg) {
    std::uint32_t word = 0;
    access(false, 4 * static_cast<std::uint64_t>(reg), word);
    return word;
  }
};

void exercise(Board& board) {
  // [2 -3] times [4 5]' is -7.
  board.words[8] = 0xFD02;
  board.words[16] = 0x0504;
  std::uint32_t index = 0;
  for (const std::uint32_t operand : {kBase, kBase + 32, kBase + 64, 1U, 2U, 1U}) {
    board.write(NpuRegister{index++}, operand);
  }
  const auto start = sc_core::sc_time_stamp().value();
  CHECK(board.write(NpuRegister::kCommand, isa::CommandWord{isa::Command::kMatmul}.encode()));
  const sc_time taken = sc_core::sc_time_stamp() - sc_time::from_value(start);
  CHECK(board.words[0] == -7);
  CHECK(taken > sc_time(2 * 20, SC_NS));

  board.write(NpuRegister::kCommand, isa::CommandWord{isa::Command::kMatmul, 0, true}.encode());
  CHECK(board.read(NpuRegister::kStatus) == isa::kStatusBusy);
  sc_core::wait(taken);
  CHECK(board.read(NpuRegister::kStatus) == isa::kStatusDone);

  board.write(NpuRegister::kOperand0, kBase + sizeof board.words);
  CHECK(!board.write(NpuRegister::kCommand, isa::CommandWord{isa::Command::kMatmul}.encode()));
  CHECK(isa::NpuError{board.read(NpuRegister::kError)} == isa::NpuError::kBusError);

  std::uint32_t word = 0;
  CHECK(board.access(false, isa::kNpuRegisters.size, word) == ::tlm::TLM_ADDRESS_ERROR_RESPONSE);
  CHECK(board.access(false, 0, word, 2) == ::tlm::TLM_BURST_ERROR_RESPONSE);
}

TEST_CASE("the neural IP works in another platform, takes time, and refuses bad transactions") {
  Board board("board");
  bool finished = false;
  sc_core::sc_spawn([&] {
    exercise(board);
    finished = true;
  });
  sc_core::sc_start();
  CHECK(finished);
}

TEST_CASE("storage keeps only the installed pages that nothing has written") {
  constexpr std::uint32_t kPage = tlm::Storage::kPageBytes;
  tlm::Storage storage;
  const auto byte = [&](std::uint32_t address) { return *storage.readable(address, 1); };
  const auto bytes = std::make_shared<const std::vector<std::uint8_t>>(3 * kPage + 1, 7);
  REQUIRE(storage.install(kBase, bytes));
  *storage.writable(kBase + kPage, 1) = 9;
  *storage.writable(isa::kData.base, 1) = 9;

  storage.clear(true);
  CHECK(byte(kBase) == 7);
  CHECK(byte(kBase + kPage) == 0);
  CHECK(byte(isa::kData.base) == 0);
  storage.install(kBase, bytes);
  CHECK(std::memcmp(storage.readable(kBase, bytes->size()), bytes->data(), bytes->size()) == 0);

  storage.install(kBase, std::make_shared<const std::vector<std::uint8_t>>(kPage, 8));
  storage.install(kBase, bytes);
  CHECK(byte(kBase) == 7);
  storage.clear(false);
  CHECK(byte(kBase) == 0);
  CHECK(storage.readable(isa::kStack.base + isa::kStack.size - 1, 2) == nullptr);
}

}  // namespace
}  // namespace synapsex
