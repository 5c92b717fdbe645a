#include "models/tlm/neural_ip.hpp"

#include <cstring>

namespace synapsex::tlm {

using namespace ::tlm;
using isa::NpuRegister;
using sc_core::sc_time;

namespace {

tlm_response_status check(const tlm_generic_payload& payload) {
  if (payload.get_address() >= isa::kNpuRegisters.size || payload.get_address() % 4 != 0) {
    return TLM_ADDRESS_ERROR_RESPONSE;
  }
  return payload.get_data_length() == 4 ? TLM_OK_RESPONSE : TLM_BURST_ERROR_RESPONSE;
}

NpuRegister register_of(const tlm_generic_payload& payload) {
  return static_cast<NpuRegister>(payload.get_address() / 4);
}

}  // namespace

NeuralIp::NeuralIp(const sc_core::sc_module_name& name, const isa::Configuration& configuration,
                   npu::HostHandler host, const sc_time& clock_period, std::uint32_t memory_latency)
    : sc_module(name),
      device_(configuration, *this, std::move(host), memory_latency),
      clock_period_(clock_period) {
  registers.register_b_transport(this, &NeuralIp::b_transport);
  registers.register_transport_dbg(this, &NeuralIp::transport_dbg);
  memory.register_invalidate_direct_mem_ptr(this, &NeuralIp::invalidate_direct_mem_ptr);
}

void NeuralIp::reset() {
  device_.reset();
  idle_time_ = sc_core::SC_ZERO_TIME;
}

bool NeuralIp::interrupts() const {
  return (device_.read(NpuRegister::kStatus) & isa::kStatusDone) != 0;
}

std::uint32_t NeuralIp::read(NpuRegister reg, const sc_time& now) const {
  return reg == NpuRegister::kStatus && now < idle_time_ ? isa::kStatusBusy : device_.read(reg);
}

void NeuralIp::b_transport(tlm_generic_payload& payload, sc_time& delay) {
  payload.set_response_status(check(payload));
  if (payload.get_streaming_width() < 4) payload.set_response_status(TLM_BURST_ERROR_RESPONSE);
  if (payload.get_byte_enable_ptr() != nullptr) {
    payload.set_response_status(TLM_BYTE_ENABLE_ERROR_RESPONSE);
  }
  if (payload.is_response_error()) return;

  const sc_time& now = sc_core::sc_time_stamp();
  std::uint32_t word = 0;
  if (payload.is_read()) {
    word = read(register_of(payload), now + delay);
    std::memcpy(payload.get_data_ptr(), &word, 4);
  } else if (payload.is_write()) {
    std::memcpy(&word, payload.get_data_ptr(), 4);
    if (now + delay < idle_time_) delay = idle_time_ - now;
    const npu::Device::Outcome outcome = device_.write(register_of(payload), word);
    if (!outcome.acknowledged) payload.set_response_status(TLM_GENERIC_ERROR_RESPONSE);
    if (register_of(payload) == NpuRegister::kCommand) {
      idle_time_ = now + delay + clock_period_ * static_cast<double>(outcome.cycles);
      if (!isa::CommandWord::decode(word).no_wait) delay = idle_time_ - now;
    }
  }
  delay += clock_period_;
}

unsigned NeuralIp::transport_dbg(tlm_generic_payload& payload) {
  if (!payload.is_read() || check(payload) != TLM_OK_RESPONSE) return 0;
  const std::uint32_t word = read(register_of(payload), sc_core::sc_time_stamp());
  std::memcpy(payload.get_data_ptr(), &word, 4);
  return 4;
}

void NeuralIp::invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) {
  for (tlm_dmi& grant : grants_) grant.init();
}

const std::uint8_t* NeuralIp::readable(std::uint32_t address, std::uint32_t size) {
  return direct(TLM_READ_COMMAND, address, size);
}

std::uint8_t* NeuralIp::writable(std::uint32_t address, std::uint32_t size) {
  std::uint8_t* bytes = direct(TLM_WRITE_COMMAND, address, size);
  if (bytes != nullptr && on_write) on_write({address, size});
  return bytes;
}

std::uint8_t* NeuralIp::direct(tlm_command command, std::uint32_t address, std::uint32_t size) {
  const bool writes = command == TLM_WRITE_COMMAND;
  tlm_dmi& grant = grants_[writes ? 1 : 0];
  const auto covered = [&] {
    return (writes ? grant.is_write_allowed() : grant.is_read_allowed()) &&
           grant.get_start_address() <= address &&
           sc_dt::uint64{address} + std::max(size, 1U) - 1 <= grant.get_end_address();
  };
  if (!covered()) {
    tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_length(size);
    grant.init();
    if (!memory->get_direct_mem_ptr(payload, grant)) grant.init();
  }
  return covered() ? grant.get_dmi_ptr() + (address - grant.get_start_address()) : nullptr;
}

}  // namespace synapsex::tlm
