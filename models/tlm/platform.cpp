#include "models/tlm/platform.hpp"

#include <bit>
#include <cstring>

#include "models/tlm/neural_ip.hpp"

// The SystemC library refers to this. A program that starts the kernel brings its own.
extern "C" [[gnu::weak]] int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace synapsex::tlm {

using namespace ::tlm;
using sc_core::sc_module;
using sc_core::sc_module_name;
using sc_core::sc_time;

namespace {

/// What a wb_slice adds to an access, and the NPU's waking.
constexpr int kSliceCycles = 2;
constexpr int kWakeCycles = 1;

sc_time clock_period() { return {1.0 / isa::kClockHertz, sc_core::SC_SEC}; }

/// Sends each address to the storage, the console or the NPU's registers.
class Interconnect : public sc_module {
 public:
  tlm_utils::simple_target_socket<Interconnect> from_cpu{"from_cpu"};
  tlm_utils::simple_target_socket<Interconnect> from_npu{"from_npu"};
  tlm_utils::simple_initiator_socket<Interconnect> to_npu{"to_npu"};

  Interconnect(const sc_module_name& name, std::uint32_t memory_latency, Storage& storage,
               const Connections& connections)
      : sc_module(name),
        external_delay_(period_ * (memory_latency + kSliceCycles)),
        storage_(storage),
        connections_(connections) {
    from_cpu.register_b_transport(this, &Interconnect::b_transport);
    from_cpu.register_get_direct_mem_ptr(this, &Interconnect::get_direct_mem_ptr);
    from_npu.register_get_direct_mem_ptr(this, &Interconnect::get_direct_mem_ptr);
  }

 private:
  void b_transport(tlm_generic_payload& payload, sc_time& delay) {
    const auto address = static_cast<std::uint32_t>(payload.get_address());
    payload.set_response_status(TLM_OK_RESPONSE);
    if (isa::kNpuRegisters.contains(address)) {
      payload.set_address(address - isa::kNpuRegisters.base);
      to_npu->b_transport(payload, delay);
      // The storage may be cleared before the next command, and must then hear of each write anew.
      from_npu->invalidate_direct_mem_ptr(0, ~sc_dt::uint64{0});
      delay += period_ * (kSliceCycles + kWakeCycles - 1);
    } else if (isa::kConsole.contains(address) || isa::kConsoleMirror.contains(address)) {
      use_console(isa::ConsoleRegister{address % isa::kConsole.size / 4}, payload, delay);
    } else if (!use_memory(address, payload)) {
      payload.set_response_status(TLM_ADDRESS_ERROR_RESPONSE);
    } else if (isa::kExternal.contains(address)) {
      delay += external_delay_;
    }
  }

  bool use_memory(std::uint32_t address, tlm_generic_payload& payload) {
    const std::uint32_t size = payload.get_data_length();
    if (storage_.readable(address, size) == nullptr) return false;
    if (payload.is_read()) {
      std::memcpy(payload.get_data_ptr(), storage_.readable(address, size), size);
    } else if (isa::kBootRom.contains(address)) {
      return false;
    } else {
      std::memcpy(storage_.writable(address, size), payload.get_data_ptr(), size);
    }
    return true;
  }

  void use_console(isa::ConsoleRegister reg, tlm_generic_payload& payload, sc_time& now) {
    using enum isa::ConsoleRegister;
    std::uint32_t word = 0;
    if (payload.is_write()) {
      std::memcpy(&word, payload.get_data_ptr(), 4);
      now += period_;
      return connections_.console_write(reg, word);
    }
    const std::uint64_t cycle = now.value() / period_.value();
    if (reg == kInputReady || reg == kOutputReady) word = 1;
    if (reg == kInput) word = connections_.console_read();
    if (reg == kCyclesLow) word = cycle;
    if (reg == kCyclesHigh) word = cycle >> 32;
    std::memcpy(payload.get_data_ptr(), &word, 4);
  }

  bool get_direct_mem_ptr(tlm_generic_payload& payload, tlm_dmi& grant) {
    const auto address = static_cast<std::uint32_t>(payload.get_address());
    const std::uint32_t size = std::max(payload.get_data_length(), 1U);
    isa::Region region = Storage::region_of(address);
    const bool writes = payload.is_write();
    if (!region.contains(address, size) || (writes && isa::kBootRom.contains(address)))
      return false;
    if (writes && isa::kExternal.contains(address)) {
      // Only the pages asked for, so that the storage knows which ones to clear.
      constexpr std::uint32_t kPageMask = Storage::kPageBytes - 1;
      region.base = address & ~kPageMask;
      region.size = ((address + size + kPageMask) & ~kPageMask) - region.base;
    }
    grant.set_dmi_ptr(writes ? storage_.writable(region.base, region.size)
                             : const_cast<std::uint8_t*>(storage_.readable(region.base, 1)));
    grant.set_granted_access(writes ? tlm_dmi::DMI_ACCESS_READ_WRITE : tlm_dmi::DMI_ACCESS_READ);
    grant.set_start_address(region.base);
    grant.set_end_address(region.base + region.size - 1);
    return true;
  }

  const sc_time period_ = clock_period();
  const sc_time external_delay_;
  Storage& storage_;
  const Connections& connections_;
};

}  // namespace

class Platform::Modules : public sc_module {
 public:
  Connections connections;
  const std::uint64_t ticks_per_cycle = clock_period().value();
  tlm_utils::simple_initiator_socket<Modules> cpu{"cpu"};
  Interconnect interconnect;
  NeuralIp npu;
  tlm_generic_payload payload;

  Modules(const sc_module_name& name, const isa::Configuration& configuration,
          std::uint32_t memory_latency, Storage& storage, Connections outside)
      : sc_module(name),
        connections(std::move(outside)),
        interconnect("interconnect", memory_latency, storage, connections),
        npu("npu", configuration, connections.host, clock_period(), memory_latency) {
    cpu.bind(interconnect.from_cpu);
    interconnect.to_npu.bind(npu.registers);
    npu.memory.bind(interconnect.from_npu);
    npu.on_write = connections.npu_wrote;
  }
};

Platform::Platform(const isa::Configuration& configuration, std::uint32_t memory_latency,
                   Storage& storage, Connections connections)
    : modules_(std::make_unique<Modules>(sc_core::sc_gen_unique_name("soc"), configuration,
                                         memory_latency, storage, std::move(connections))) {}

Platform::~Platform() = default;

void Platform::reset() { modules_->npu.reset(); }

void Platform::map_into(cpu::Core& core) {
  const auto map = [&](isa::Region region, tlm_command command) {
    tlm_generic_payload request;
    tlm_dmi grant;
    request.set_command(command);
    request.set_address(region.base);
    if (modules_->cpu->get_direct_mem_ptr(request, grant)) {
      core.map(region, grant.get_dmi_ptr(), grant.is_write_allowed());
    }
  };
  for (const isa::Region& region : isa::kRamRegions) map(region, TLM_WRITE_COMMAND);
  map(isa::kBootRom, TLM_READ_COMMAND);
}

bool Platform::transfer(cpu::Access& access, std::uint64_t& cycle) {
  // Devices take whole words, whatever the lanes. In memory the lanes are always one run.
  const bool is_memory = isa::kExternal.contains(access.address);
  const int first = is_memory ? std::countr_zero(access.lanes) : 0;
  const int size = is_memory ? std::popcount(access.lanes) : 4;
  tlm_generic_payload& payload = modules_->payload;
  payload.set_command(access.write ? TLM_WRITE_COMMAND : TLM_READ_COMMAND);
  payload.set_address(access.address + first);
  payload.set_data_ptr(reinterpret_cast<std::uint8_t*>(&access.data) + first);
  payload.set_data_length(size);
  payload.set_streaming_width(size);
  payload.set_response_status(TLM_INCOMPLETE_RESPONSE);

  sc_time time = sc_time::from_value(cycle * modules_->ticks_per_cycle);
  modules_->cpu->b_transport(payload, time);
  cycle = time.value() / modules_->ticks_per_cycle;
  if (isa::kNpuRegisters.contains(access.address)) {
    modules_->connections.npu_interrupt(modules_->npu.interrupts() ? npu_idle_cycle()
                                                                   : cpu::kNever);
  }
  return payload.is_response_ok();
}

std::uint64_t Platform::npu_idle_cycle() const {
  return modules_->npu.idle_time().value() / modules_->ticks_per_cycle;
}

}  // namespace synapsex::tlm
