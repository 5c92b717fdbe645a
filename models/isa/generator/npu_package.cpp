#include "models/isa/npu_commands.hpp"
#include "package.hpp"

namespace synapsex::isa {

Package npu_package() {
#define SYNAPSEX_MEMBER(name, value, ...) {#name, value},
  return {.name = "npu_pkg",
          .enumerations = {{"npu_register", "Reg", 5, {SYNAPSEX_NPU_REGISTERS(SYNAPSEX_MEMBER)}},
                           {"npu_error", "Err", 4, {SYNAPSEX_NPU_ERRORS(SYNAPSEX_MEMBER)}},
                           {"npu_command", "Cmd", 6, {SYNAPSEX_NPU_COMMANDS(SYNAPSEX_MEMBER)}}}};
#undef SYNAPSEX_MEMBER
}

}  // namespace synapsex::isa
