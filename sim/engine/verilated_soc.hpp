// A verilated model of rtl/soc, with its generated types erased so that one testbench drives all.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>

#include "sim/engine/engine.hpp"

namespace synapsex::sim {

/// Verilator keeps a signal in the narrowest integer that holds it, and a wide one in words.
struct WidePort {
  const std::uint8_t* stb;
  const std::uint8_t* we;
  const std::uint32_t* adr;
  const void* sel;
  const std::uint8_t* stall;
};

struct Signals {
  // The SoC's pins.
  std::uint8_t* rst_n;
  WidePort external;
  const void* external_write_data;
  void* external_read_data;
  std::uint8_t* external_stall;
  std::uint8_t* external_ack;
  const std::uint32_t* host_request;
  std::uint64_t* host_response;
  const std::uint8_t* console_write_valid;
  const std::uint8_t* console_write_register;
  const std::uint32_t* console_write_data;
  const std::uint8_t* console_input_ready;
  std::uint8_t* console_input_valid;
  std::uint16_t* console_input_data;
  std::uint8_t* throttle;
  std::uint8_t* halt;
  const std::uint8_t* halted;
  const std::uint8_t* stall;
  const void* retirement;

  // State that is loaded, and that a debugger reads and writes.
  std::uint32_t* ram;
  std::uint32_t* rom;
  std::uint32_t* gpr;
  std::uint32_t* hi;
  std::uint32_t* lo;
  std::uint32_t* status;
  std::uint32_t* cause;
  std::uint32_t* epc;
  std::uint32_t* bad_address;
  std::uint32_t* fetch_pc;

  // What is only watched.
  const std::uint32_t* d_pc;
  const std::uint8_t* d_waiting;
  const std::uint8_t* d_stale;
  const std::uint8_t* d_held;
  const std::uint8_t* d_moves;
  const std::uint8_t* x_branches;
  const std::uint32_t* x_pc;
  const std::uint8_t* x_stall;
  const std::uint32_t* x_address;
  const std::uint8_t* x_lanes;
  const std::uint8_t* x_stores;
  const std::uint8_t* x_misaligned;
  const std::uint32_t* m_pc;
  const std::uint8_t* m_stall;
  const std::uint8_t* m_halts;
  WidePort npu;
  const std::uint8_t* npu_busy;
  const std::uint8_t* npu_error;
  const std::uint32_t* npu_result;
  const std::uint8_t* npu_takes_vector;

  [[nodiscard]] isa::Retirement retirement_now() const {
    isa::Retirement copy;
    std::memcpy(static_cast<void*>(&copy), retirement, sizeof copy);
    return copy;
  }
};

class VerilatedSoc {
 public:
  virtual ~VerilatedSoc() = default;
  virtual Signals signals() = 0;
  /// Ends this cycle with a rising edge. False if that broke an assertion.
  virtual bool tick(std::uint64_t cycle) = 0;
  virtual void start_waves(const WaveOptions& options, std::uint64_t cycle) = 0;
  virtual void stop_waves() = 0;
  virtual bool write_coverage(const std::filesystem::path& file) = 0;
};

/// What the first assertion that failed since the last call said.
std::string take_assertion_text();

/// The fast model, unless the options need a checked one.
std::unique_ptr<VerilatedSoc> make_verilated_soc(const EngineOptions& options);

}  // namespace synapsex::sim
