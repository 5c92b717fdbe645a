// Says where in an NPU command's work a byte of its output comes from.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "models/base/memory.hpp"
#include "models/isa/npu_commands.hpp"
#include "models/isa/npu_descriptor.hpp"

namespace synapsex::sim {

std::string_view name_of(isa::Command command);
std::string_view name_of(isa::Operation operation);

/// A command, and the registers as it found them.
struct IssuedCommand {
  Memory& memory;
  std::uint32_t word;
  isa::Operands operands;
  std::uint32_t passes;
  std::uint32_t scratchpad_bytes;
};

/// Such as "row 3, column 5 of the product". Empty if the command should not write that byte.
std::string origin_of(std::uint32_t address, IssuedCommand command);

}  // namespace synapsex::sim
