#include "sw/runtime/runtime.hpp"

namespace synapsex::runtime {
namespace {
#include "embedded.inc"
}

std::span<const std::uint8_t> boot_rom() { return kBootRom; }

std::string_view include_text() { return kDefinitions; }

}  // namespace synapsex::runtime
