// The IP in a platform that is not ours, under the running SystemC kernel.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include "models/tlm/neural_ip.hpp"

#include <doctest/doctest.h>

#include <cstring>

#include "models/base/random.hpp"
#include "models/tlm/storage.hpp"
#include "protocol_checker.hpp"

extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace synapsex {
namespace {

using isa::NpuRegister;
using sc_core::SC_NS;
using sc_core::sc_time;

constexpr std::uint32_t kBase = isa::kExternal.base;

struct Board : sc_core::sc_module, ::tlm::tlm_mm_interface {
  tlm_utils::simple_initiator_socket<Board> cpu{"cpu"};
  tlm_utils::simple_target_socket<Board> dram{"dram"};
  tlm::NeuralIp npu{"npu", isa::configuration(), {}, sc_time(2, SC_NS)};
  testing::ProtocolChecker registers_hop{"registers_hop"};
  testing::ProtocolChecker memory_hop{"memory_hop"};
  std::array<std::int32_t, 64> words{};
  std::array<std::int32_t, 64>* mapped = &words;
  std::vector<::tlm::tlm_generic_payload*> responses;
  sc_core::sc_event backward_call;

  explicit Board(const sc_core::sc_module_name& name) : sc_module(name) {
    dram.register_get_direct_mem_ptr(this, &Board::grant);
    cpu.register_nb_transport_bw(this, &Board::nb_transport_bw);
    cpu.bind(registers_hop.from_initiator);
    registers_hop.to_target.bind(npu.registers);
    npu.memory.bind(memory_hop.from_initiator);
    memory_hop.to_target.bind(dram);
  }

  void free(::tlm::tlm_generic_payload* /*payload*/) override {}

  ::tlm::tlm_sync_enum nb_transport_bw(::tlm::tlm_generic_payload& payload, ::tlm::tlm_phase& phase,
                                       sc_time& delay) {
    if (phase == ::tlm::BEGIN_RESP) responses.push_back(&payload);
    backward_call.notify(delay);
    return ::tlm::TLM_ACCEPTED;
  }

  /// In four phases, with a pause before the last.
  void transport_without_blocking(::tlm::tlm_generic_payload& payload, sc_time delay) {
    payload.set_mm(this);
    payload.acquire();
    ::tlm::tlm_phase phase = ::tlm::BEGIN_REQ;
    if (cpu->nb_transport_fw(payload, phase, delay) != ::tlm::TLM_COMPLETED) {
      while (phase != ::tlm::BEGIN_RESP && responses.empty()) sc_core::wait(backward_call);
      responses.clear();
      sc_core::wait(delay + sc_time(1, SC_NS));
      phase = ::tlm::END_RESP;
      delay = sc_core::SC_ZERO_TIME;
      cpu->nb_transport_fw(payload, phase, delay);
    }
    sc_core::wait(delay + sc_time(1, SC_NS));
    payload.release();
    CHECK(payload.get_ref_count() == 0);
  }

  bool grant(::tlm::tlm_generic_payload& /*payload*/, ::tlm::tlm_dmi& dmi) {
    dmi.set_dmi_ptr(reinterpret_cast<std::uint8_t*>(mapped->data()));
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

void withdraw_dmi(Board& board) {
  std::array<std::int32_t, 64> moved = board.words;
  board.words[0] = moved[0] = 0;
  board.mapped = &moved;
  board.dram->invalidate_direct_mem_ptr(kBase, kBase + sizeof moved - 1);
  board.write(NpuRegister::kOperand0, kBase);
  CHECK(board.write(NpuRegister::kCommand, isa::CommandWord{isa::Command::kMatmul}.encode()));
  CHECK(moved[0] == -7);
  CHECK(board.words[0] == 0);
  board.mapped = &board.words;
  board.dram->invalidate_direct_mem_ptr(0, ~sc_dt::uint64{0});
}

/// Any command, address, length and byte enables, through each of the four interfaces.
void send_random_transactions(Board& board) {
  Random random(1);
  std::uint32_t seed = board.read(NpuRegister::kSeed);
  const std::uint64_t seed_address = 4 * static_cast<std::uint64_t>(NpuRegister::kSeed);
  for (int i = 0; i < 2000; ++i) {
    std::array<std::uint32_t, 4> data{random.word(), 1, 2, 3};
    std::array<std::uint8_t, 4> enables{TLM_BYTE_ENABLED, TLM_BYTE_DISABLED};
    ::tlm::tlm_generic_payload payload;
    payload.set_command(static_cast<::tlm::tlm_command>(random.below(3)));
    payload.set_address(random.pick(std::array<std::uint64_t, 4>{
        seed_address, 4 * random.below(40), random.below(128), random.bits()}));
    payload.set_data_ptr(reinterpret_cast<std::uint8_t*>(data.data()));
    payload.set_data_length(random.chance(0.8F) ? 4 : random.between(1, 16));
    payload.set_streaming_width(random.chance(0.8F) ? payload.get_data_length()
                                                    : random.between(1, 16));
    if (random.chance(0.1F)) {
      payload.set_byte_enable_ptr(enables.data());
      payload.set_byte_enable_length(enables.size());
    }
    sc_time delay(random.below(20), SC_NS);
    ::tlm::tlm_dmi dmi;
    const std::uint32_t kind = random.below(4);
    if (kind == 0) board.cpu->b_transport(payload, delay);
    if (kind == 1) board.transport_without_blocking(payload, delay);
    if (kind == 2 && (payload.is_read() || payload.is_write()))
      CHECK(!board.cpu->get_direct_mem_ptr(payload, dmi));
    const bool done = kind == 3 ? board.cpu->transport_dbg(payload) != 0 : payload.is_response_ok();
    // What is ignored or refused has no effect, and nothing past a register's word is touched.
    if (done && payload.get_address() == seed_address && payload.is_write()) seed = data[0];
    if (done && payload.get_address() == seed_address && payload.is_read()) CHECK(data[0] == seed);
    CHECK(data[1] == 1);
    CHECK(board.read(NpuRegister::kSeed) == seed);
  }
}

/// Breaks three rules.
struct RudeTarget : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<RudeTarget> out{"out"};
  tlm_utils::simple_target_socket<RudeTarget> in{"in"};
  testing::ProtocolChecker hop{"hop"};

  explicit RudeTarget(const sc_core::sc_module_name& name) : sc_module(name) {
    in.register_b_transport(this, &RudeTarget::b_transport);
    out.bind(hop.from_initiator);
    hop.to_target.bind(in);
  }
  void b_transport(::tlm::tlm_generic_payload& payload, sc_time& delay) {
    payload.set_data_length(1);
    delay = sc_core::SC_ZERO_TIME;
  }
  void provoke() {
    ::tlm::tlm_generic_payload payload;
    payload.set_streaming_width(4);
    sc_time delay(1, SC_NS);
    out->b_transport(payload, delay);
  }
};

// One test, because a process can elaborate only once.
TEST_CASE("the neural IP works in another platform, takes time, and keeps to the base protocol") {
  Board board("board");
  RudeTarget rude("rude");
  bool finished = false;
  sc_core::sc_spawn([&] {
    exercise(board);
    withdraw_dmi(board);
    send_random_transactions(board);
    rude.provoke();
    finished = true;
  });
  sc_core::sc_start();
  CHECK(finished);
  for (const testing::ProtocolChecker* hop : {&board.registers_hop, &board.memory_hop}) {
    CHECK(hop->calls > 3);
    for (const std::string& rule : hop->broken)
      FAIL_CHECK(std::string(hop->name()), " breaks: ", rule);
  }
  CHECK(rude.hop.broken.size() == 3);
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
