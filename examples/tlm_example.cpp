// The neural IP in a platform of its own: a processor, the IP and a memory. It multiplies two
// matrices and prints the product and the simulated time.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#include "models/tlm/neural_ip.hpp"

namespace isa = synapsex::isa;

namespace {

constexpr std::uint32_t kMemoryBase = 0x40000000;

/// The IP reaches memory through DMI alone.
struct Ram : sc_core::sc_module {
  tlm_utils::simple_target_socket<Ram> socket{"socket"};
  std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(4096);

  explicit Ram(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_get_direct_mem_ptr(this, &Ram::grant);
  }

  bool grant(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
    if (payload.get_address() - kMemoryBase >= bytes.size()) return false;
    dmi.set_dmi_ptr(bytes.data());
    dmi.set_start_address(kMemoryBase);
    dmi.set_end_address(kMemoryBase + bytes.size() - 1);
    dmi.allow_read_write();
    return true;
  }
};

struct Processor : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<Processor> socket{"socket"};
  bool succeeded = false;

  SC_HAS_PROCESS(Processor);
  explicit Processor(const sc_core::sc_module_name& name) : sc_module(name) { SC_THREAD(run); }

  bool write(isa::NpuRegister reg, std::uint32_t word) {
    tlm::tlm_generic_payload payload;
    payload.set_write();
    payload.set_address(4 * static_cast<std::uint32_t>(reg));
    payload.set_data_ptr(reinterpret_cast<std::uint8_t*>(&word));
    payload.set_data_length(sizeof word);
    payload.set_streaming_width(sizeof word);
    sc_core::sc_time delay;
    socket->b_transport(payload, delay);
    wait(delay);
    return payload.is_response_ok();
  }

  /// MATMUL dst a b M K N
  void run() {
    std::uint32_t index = 0;
    for (const std::uint32_t operand :
         {kMemoryBase + 64, kMemoryBase, kMemoryBase + 4, 2U, 2U, 2U}) {
      write(isa::NpuRegister{index++}, operand);
    }
    succeeded = write(isa::NpuRegister::kCommand, isa::CommandWord{isa::Command::kMatmul}.encode());
  }
};

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  Processor processor("processor");
  // With no host, the commands that train or use files fail.
  synapsex::tlm::NeuralIp npu("npu", isa::configuration("default"), {},
                              sc_core::sc_time(10, sc_core::SC_NS));
  Ram ram("ram");
  processor.socket.bind(npu.registers);
  npu.memory.bind(ram.socket);

  const std::array<std::int8_t, 8> operands{1, 2, 3, 4, 5, 6, 7, -8};
  std::memcpy(ram.bytes.data(), operands.data(), operands.size());
  sc_core::sc_start();

  std::array<std::int32_t, 4> product{};
  std::memcpy(product.data(), &ram.bytes[64], sizeof product);
  std::printf("[1 2; 3 4] x [5 6; 7 -8] = [%d %d; %d %d] after %s\n", product[0], product[1],
              product[2], product[3], sc_core::sc_time_stamp().to_string().c_str());
  return processor.succeeded ? 0 : 1;
}
