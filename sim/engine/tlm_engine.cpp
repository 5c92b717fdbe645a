#include <utility>

#include "models/base/error.hpp"
#include "models/tlm/platform.hpp"
#include "sim/engine/engine_base.hpp"

namespace synapsex::sim {
namespace {

class TlmEngine final : public EngineBase {
 public:
  explicit TlmEngine(const EngineOptions& options)
      : platform_(options.configuration, options.memory_latency, storage_, connections()) {
    platform_.map_into(core_);
  }

  Memory& memory() override { return storage_; }
  isa::Registers registers() override { return core_.registers(); }
  void set_registers(const isa::Registers& registers) override { core_.set_registers(registers); }
  void start_waves(const WaveOptions& /*options*/) override {
    throw InputError("the tlm engine has no waveforms; use --engine rtl or lockstep");
  }
  void stop_waves() override {}

 private:
  tlm::Connections connections() {
    return {.host = std::bind_front(&TlmEngine::call_host, this),
            .console_read = [this] { return read_console(); },
            .console_write =
                [this](isa::ConsoleRegister reg, std::uint32_t value) {
                  write_console(reg, value);
                  if (exit_) core_.stop();
                },
            .npu_interrupt = [this](std::uint64_t cycle) { core_.set_npu_interrupt(cycle); }};
  }

  void reset_machine(bool keep_installed) override {
    storage_.clear(keep_installed);
    platform_.reset();
    core_.reset();
  }

  [[nodiscard]] Statistics counts() const override {
    return {.cycles = core_.cycle(), .instructions = core_.instructions()};
  }

  std::optional<Stop> advance(std::uint64_t until, Observer* observer) override {
    const bool stepwise = observer != nullptr || halt_rules_.debugging != nullptr;
    while (!exit_ && core_.cycle() < until) {
      if (!stepwise) {
        core_.run(until);
      } else if (std::optional<Stop> stop = step(until, observer)) {
        return stop;
      }
    }
    return std::exchange(exit_, std::nullopt);
  }

  std::optional<Stop> step(std::uint64_t until, Observer* observer) {
    std::optional<Stop> halt;
    cpu::Core::Guard guard;
    if (halt_rules_.debugging != nullptr) {
      halt = halt_rules_.before(core_.registers().pc, core_.in_delay_slot(),
                                core_.instructions() - first_instruction_);
      guard = [&](const cpu::Access& access) {
        halt = halt_rules_.before(access);
        return halt.has_value();
      };
    }
    const std::uint64_t start = core_.cycle();
    const auto retirement = halt ? std::nullopt : core_.step(until, guard);
    if (halt) core_.leave_delay_slot();
    if (halt || observer == nullptr) return halt;

    if (!retirement) {
      observer->stalled(isa::Stall::kSleep, core_.cycle() - start);
      return std::nullopt;
    }
    if (isa::kNpuRegisters.contains(retirement->address)) {
      observer->stalled(isa::Stall::kNpu, core_.cycle() - start - 1);
    }
    if (observer->retired(*retirement, core_.cycle())) return std::nullopt;
    return Stop{StopReason::kPaused};
  }

  tlm::Storage storage_;
  tlm::Platform platform_;
  cpu::Core core_{platform_};
};

}  // namespace

std::unique_ptr<Engine> make_tlm_engine(const EngineOptions& options) {
  return std::make_unique<TlmEngine>(options);
}

}  // namespace synapsex::sim
