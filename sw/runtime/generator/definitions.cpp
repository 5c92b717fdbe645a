#include "definitions.hpp"

#include <fmt/core.h>

#include <cctype>

#include "models/image/boot_block.hpp"
#include "models/isa/cpu_state.hpp"
#include "models/isa/generator/package.hpp"
#include "models/isa/npu_descriptor.hpp"

namespace synapsex::runtime {
namespace {

using isa::Constant;

/// From CamelCase or snake_case.
std::string upper_snake(std::string_view name) {
  std::string text;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool starts_word = i > 0 && std::isupper(name[i]) != 0 && std::isupper(name[i - 1]) == 0;
    if (starts_word && name[i - 1] != '_') text += '_';
    text += static_cast<char>(std::toupper(name[i]));
  }
  return text;
}

std::vector<Constant> soc_constants() {
  using namespace isa;
#define REGION(name) \
  {#name "Base", k##name.base}, { #name "Size", k##name.size }
#define CONSOLE(name, index, ...) {"Console" #name, kConsoleMirror.base + 4 * (index)},
#define CP0(name, index, ...) {"Cp0" #name, index},
#define EXCEPTION(name, code, ...) {"Exception" #name, code},
#define VARIABLE(name, ...) {"Boot" #name, boot::address_of(boot::Variable::k##name)},
#define FAULT(name, code, ...) {"Fault" #name, code},
  return {REGION(Text),
          REGION(Data),
          REGION(Stack),
          REGION(External),
          {"UserExternalBase", kNetworkArea.base + kNetworkArea.size},
          {"NpuRegistersBase", kNpuRegisters.base},
          {"ClockHertz", kClockHertz},
          {"StatusInterruptEnable", kInterruptEnable},
          {"StatusExceptionLevel", kExceptionLevel},
          {"InterruptNpu", kNpuInterrupt},
          {"InterruptTimer", kTimerInterrupt},
          {"CauseCodeMask", 31 << 2},
          {"CauseInDelaySlot", kInDelaySlot},
          {"RomMainReturn", boot::kMainReturn},
          {"RomHandlerCall", boot::kHandlerCall},
          {"RomExceptionVector", kExceptionVector},
          SYNAPSEX_CONSOLE_REGISTERS(CONSOLE) SYNAPSEX_CP0_REGISTERS(CP0)
              SYNAPSEX_EXCEPTIONS(EXCEPTION) SYNAPSEX_BOOT_VARIABLES(VARIABLE)
                  SYNAPSEX_BOOT_FAULTS(FAULT)};
}

std::vector<Constant> all_constants(const isa::Package& npu) {
  std::vector<Constant> constants = soc_constants();
  const auto add = [&](const std::string& name, std::uint32_t value) {
    constants.push_back({name.starts_with("Npu") ? name : "Npu" + name, value});
  };
  for (const Constant& constant : npu.constants) add(constant.name, constant.value);
  for (const isa::Enumeration& enumeration : npu.enumerations) {
    for (const Constant& member : enumeration.members) {
      add(enumeration.prefix + member.name, member.value);
    }
  }
  for (Constant& constant : constants) constant.name = upper_snake(constant.name);
  return constants;
}

std::string number(std::uint32_t value) {
  return value < 1024 ? fmt::format("{}", value) : fmt::format("{:#x}", value);
}

}  // namespace

std::string assembly_definitions() {
  const isa::Package npu = isa::npu_package();
  std::string text = "# Generated from models/isa.\n";
  for (const Constant& constant : all_constants(npu)) {
    text += fmt::format("{} = {}\n", constant.name, number(constant.value));
  }
  for (const isa::Record& record : npu.records) {
    text += fmt::format(
        "\n# Offsets in a {0}. In .data, {0}_FIELD(label, value) sets a field of "
        "the one at\n# label, and end_{0}(label) moves past it.\n",
        record.name);
    int offset = 0;
    for (const isa::Field& field : record.fields) {
      const std::string name = fmt::format("{}_{}", record.name, field.name);
      text += fmt::format("{} = {}\n", upper_snake(name), offset);
      if (field.bytes <= 4) {
        text += fmt::format(".macro {}(%at, %value)\n.org %at + {}\n{} %value\n.end_macro\n", name,
                            offset,
                            field.bytes == 1   ? ".byte"
                            : field.bytes == 2 ? ".half"
                                               : ".word");
      }
      offset += field.bytes;
    }
    offset += -offset & (isa::kRecordBytes - 1);
    text += fmt::format("SIZEOF_{0} = {1}\n.macro end_{2}(%at)\n.org %at + {1}\n.end_macro\n",
                        upper_snake(record.name), offset, record.name);
  }
  return text;
}

std::string c_definitions() {
  const isa::Package npu = isa::npu_package();
  std::string text = "/* Generated from models/isa. */\n#pragma once\n\n";
  for (const Constant& constant : all_constants(npu)) {
    text += fmt::format("#define {} {}\n", constant.name, number(constant.value));
  }
  text += "\n#ifndef __ASSEMBLER__\n#include <stdint.h>\n";
  for (const isa::Record& record : npu.records) {
    text += "\ntypedef struct __attribute__((aligned(NPU_RECORD_BYTES))) {\n";
    for (const isa::Field& field : record.fields) {
      text += fmt::format("  uint{}_t {};\n", 8 * field.bytes, field.name);
    }
    text += fmt::format("}} npu_{}_t;\n", record.name);
  }
  return text + "#endif\n";
}

}  // namespace synapsex::runtime
