#include <cctype>

#include "models/isa/cpu_state.hpp"
#include "models/isa/instructions.hpp"
#include "package.hpp"

namespace synapsex::isa {
namespace {

std::string snake_case(const std::string& name) {
  std::string result;
  for (const char letter : name) {
    if (std::isupper(letter) != 0 && !result.empty()) result += '_';
    result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

/// One for each group, holding the codes of its instructions and of the groups within it.
std::vector<Enumeration> instruction_groups() {
#define GROUP(name, shift, width, ...) {snake_case(#name), #name, width, {}},
  std::vector<Enumeration> groups{SYNAPSEX_INSTRUCTION_GROUPS(GROUP)};
  const auto add = [&](Group group, const std::string& name, std::uint32_t code) {
    if (name != "Opcode") groups[static_cast<std::size_t>(group)].members.push_back({name, code});
  };
#define ADD_GROUP(name, shift, width, parent, code) add(Group::k##parent, #name, code);
#define ADD_INSTRUCTION(name, mnemonic, group, code, ...) add(Group::k##group, #name, code);
  SYNAPSEX_INSTRUCTION_GROUPS(ADD_GROUP)
  SYNAPSEX_INSTRUCTIONS(ADD_INSTRUCTION)
  return groups;
}

}  // namespace

Package isa_package() {
  Package package{.name = "isa_pkg", .enumerations = instruction_groups()};
  const auto add_region = [&](const std::string& name, Region region) {
    package.constants.push_back({name + "Base", region.base});
    package.constants.push_back({name + "Bytes", region.size});
    for (std::size_t window = 0; window < kRamRegions.size(); ++window) {
      if (kRamRegions[window].base != region.base) continue;
      package.constants.push_back({name + "InRam", ram_offset(window)});
    }
  };
#define REGION(name) add_region(#name, k##name)
#define CONSTANT(name) package.constants.push_back({#name, k##name})
#define MEMBER(name, value, ...) {#name, value},
  REGION(Text);
  REGION(Data);
  REGION(External);
  REGION(Stack);
  REGION(KernelText);
  REGION(KernelData);
  REGION(BootRom);
  REGION(BootRam);
  REGION(Console);
  REGION(ConsoleMirror);
  REGION(NpuRegisters);
  REGION(HostPort);
  CONSTANT(RamBytes);
  CONSTANT(ResetVector);
  CONSTANT(ExceptionVector);

  package.enumerations.insert(
      package.enumerations.end(),
      {{"cp0_register", "Cp0", 5, {SYNAPSEX_CP0_REGISTERS(MEMBER)}},
       {"exception", "Exc", 5, {SYNAPSEX_EXCEPTIONS(MEMBER)}},
       {"stall", "Stall", 4, {SYNAPSEX_STALLS(MEMBER)}},
       {"console_register", "Console", 4, {SYNAPSEX_CONSOLE_REGISTERS(MEMBER)}}});
#define FIELD(name) {#name, sizeof(Retirement::name)}
  package.records = {
      {"retirement",
       {FIELD(pc), FIELD(word), FIELD(value), FIELD(address), FIELD(stored), FIELD(destination),
        FIELD(read_lanes), FIELD(write_lanes), FIELD(exception)}}};
  return package;
}

}  // namespace synapsex::isa
