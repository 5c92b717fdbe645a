// Compiled once for each verilated model, whose class SYNAPSEX_MODEL names.
#include <verilated.h>
#include <verilated_vcd_c.h>

#include <stdexcept>

#include "model.h"
#include "sim/engine/verilated_soc.hpp"

#define SYNAPSEX_PASTE(a, b) a##b
#define SYNAPSEX_JOIN(a, b) SYNAPSEX_PASTE(a, b)

using Root = SYNAPSEX_JOIN(SYNAPSEX_MODEL, ___024root);

// The model's own eval() adds bookkeeping for threads, which is wasted here twice a cycle. The
// function under it is not public, and later releases do not have it.
#define SYNAPSEX_EVALUATE SYNAPSEX_JOIN(SYNAPSEX_MODEL, ___024root___eval)
void SYNAPSEX_EVALUATE(Root* root);

namespace synapsex::sim {
namespace {

class WaveSink final : public VerilatedVcdFile {
 public:
  explicit WaveSink(std::function<void(std::string_view)> write) : write_(std::move(write)) {}
  bool open(const std::string& /*name*/) override { return true; }
  void close() override {}
  ssize_t write(const char* text, ssize_t size) override {
    write_({text, static_cast<std::size_t>(size)});
    return size;
  }

 private:
  std::function<void(std::string_view)> write_;
};

class Model final : public VerilatedSoc {
 public:
  explicit Model(const EngineOptions& options) {
    context_.fatalOnError(false);
    context_.traceEverOn(kChecked);
    context_.randReset(options.random_power_up ? 2 : 0);
    context_.randSeed(static_cast<int>(options.seed % 0x7FFFFFFF) + 1);
    Verilated::threadContextp(&context_);
    top_ = std::make_unique<SYNAPSEX_MODEL>(&context_, "TOP");
    root_ = top_->rootp;
    top_->clk_i = 1;
    top_->rst_ni = top_->external_err_i = 0;
    top_->eval();
  }

  ~Model() override {
    close_waves();
    Verilated::threadContextp(&context_);
  }

  Signals signals() override {
    Root& r = *root_;
#define CPU(name) &r.soc__DOT__cpu__DOT__##name
#define NPU(name) &r.soc__DOT__npu__DOT__u_core__DOT__u_registers__DOT__##name
    return {
        .rst_n = &r.rst_ni,
        .external = {&r.external_stb_o, &r.external_we_o, &r.external_adr_o, &r.external_sel_o,
                     &r.external_stall_i},
        .external_write_data = &r.external_dat_o,
        .external_read_data = &r.external_dat_i,
        .external_stall = &r.external_stall_i,
        .external_ack = &r.external_ack_i,
        .host_request = r.host_req_o.data(),
        .host_response = &r.host_rsp_i,
        .console_write_valid = &r.console_write_valid_o,
        .console_write_register = &r.console_write_register_o,
        .console_write_data = &r.console_write_data_o,
        .console_input_ready = &r.console_input_ready_o,
        .console_input_valid = &r.console_input_valid_i,
        .console_input_data = &r.console_input_data_i,
        .throttle = &r.throttle_i,
        .halt = &r.halt_i,
        .halted = &r.halted_o,
        .stall = &r.stall_o,
        .retirement = &r.retirement_o,
        .ram = &r.soc__DOT__ram__DOT__words_q[0],
        .rom = &r.soc__DOT__rom__DOT__words_q[0],
        .gpr = CPU(registers_q[0]),
        .hi = CPU(multiply__DOT__hi_q),
        .lo = CPU(multiply__DOT__lo_q),
        .status = CPU(cp0__DOT__status_q),
        .cause = CPU(cp0__DOT__cause_q),
        .epc = CPU(cp0__DOT__epc_q),
        .bad_address = CPU(cp0__DOT__bad_address_q),
        .fetch_pc = CPU(fetch__DOT__next_pc_q),
        .d_pc = CPU(fetch__DOT__pc_q),
        .d_waiting = CPU(fetch__DOT__waiting_q),
        .d_stale = CPU(fetch__DOT__stale_q),
        .d_held = CPU(fetch__DOT__held_q),
        .d_moves = CPU(d_moves),
        .x_branches = CPU(x_branches),
        .x_pc = CPU(x_pc_q),
        .x_stall = CPU(x_stall_q),
        .x_address = CPU(x_address),
        .x_lanes = CPU(x_lanes),
        .x_stores = CPU(x_stores),
        .x_misaligned = CPU(x_misaligned),
        .m_pc = CPU(m_pc_q),
        .m_stall = CPU(m_stall_q),
        .m_halts = CPU(m_halts_q),
        .npu = {&r.soc__DOT__wide_stb, &r.soc__DOT__wide_we, &r.soc__DOT__wide_adr,
                &r.soc__DOT__wide_sel, &r.soc__DOT__wide_stall},
        .npu_busy = NPU(busy_o),
        .npu_error = NPU(error_q),
        .npu_result = NPU(result_i),
        .npu_takes_vector = &r.soc__DOT__npu__DOT__u_core__DOT__u_counters__DOT__issued_i,
    };
  }

  bool tick(std::uint64_t cycle) override {
    if (kChecked) Verilated::threadContextp(&context_);
    edge(0, cycle * kPeriod + kPeriod / 2);
    edge(1, cycle * kPeriod + kPeriod);
#if VM_COVERAGE
    // What the power-up state sets off before the first reset takes hold does not count.
    if (root_->rst_ni == 0 && !counting_) context_.coveragep()->zero();
    counting_ |= root_->rst_ni != 0;
#endif
    if (!kChecked || !context_.gotError()) return true;
    context_.gotError(false);
    return false;
  }

#if VM_TRACE
  void start_waves(const WaveOptions& options, std::uint64_t cycle) override {
    close_waves();
    Verilated::threadContextp(&context_);
    sink_ = std::make_unique<WaveSink>(options.write);
    waves_ = std::make_unique<VerilatedVcdC>(sink_.get());
    waves_->set_time_unit("1ns");
    waves_->set_time_resolution("1ns");
    for (const std::string& scope : options.scopes) waves_->dumpvars(kAllLevels, "TOP." + scope);
    top_->trace(waves_.get(), kAllLevels);
    waves_->open("waves");
    waves_->dump(cycle * kPeriod);
  }
#else
  void start_waves(const WaveOptions& /*options*/, std::uint64_t /*cycle*/) override {
    throw std::logic_error("waves need an engine made with `checked`");
  }
#endif

  void stop_waves() override { close_waves(); }

  bool write_coverage([[maybe_unused]] const std::filesystem::path& file) override {
#if VM_COVERAGE
    context_.coveragep()->write(file.c_str());
    return true;
#else
    return false;
#endif
  }

 private:
  static constexpr bool kChecked = VM_TRACE != 0;
  static constexpr int kAllLevels = 99;
  static constexpr std::uint64_t kPeriod = 1'000'000'000 / isa::kClockHertz;

  void edge(std::uint8_t level, std::uint64_t time) {
    root_->clk_i = level;
#if VERILATOR_VERSION_INTEGER == 5006000
    SYNAPSEX_EVALUATE(root_);
#else
    top_->eval();
#endif
    if (kChecked && waves_) {
      top_->eval();  // tells the tracer that something may have changed
      waves_->dump(time);
    }
  }

  void close_waves() {
    waves_.reset();
    sink_.reset();
  }

  VerilatedContext context_;
  std::unique_ptr<SYNAPSEX_MODEL> top_;
  Root* root_;
  bool counting_ = false;
  std::unique_ptr<WaveSink> sink_;
  std::unique_ptr<VerilatedVcdC> waves_;
};

}  // namespace

std::unique_ptr<VerilatedSoc> SYNAPSEX_JOIN(make_, SYNAPSEX_MODEL)(const EngineOptions& options) {
  return std::make_unique<Model>(options);
}

}  // namespace synapsex::sim
