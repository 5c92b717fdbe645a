#include <fmt/format.h>

#include "package.hpp"

namespace synapsex::isa {
namespace {

std::string declare(const Constant& constant) {
  return constant.value <= 65536
             ? fmt::format("  localparam int unsigned {} = {};\n", constant.name, constant.value)
             : fmt::format("  localparam logic [31:0] {} = 32'h{:08x};\n", constant.name,
                           constant.value);
}

std::string declare(const Enumeration& enumeration) {
  std::vector<std::string> members;
  members.reserve(enumeration.members.size());
  for (const Constant& member : enumeration.members) {
    members.push_back(fmt::format("    {}{} = {}'d{}", enumeration.prefix, member.name,
                                  enumeration.bits, member.value));
  }
  return fmt::format("\n  typedef enum logic [{}:0] {{\n{}\n  }} {}_e;\n", enumeration.bits - 1,
                     fmt::join(members, ",\n"), enumeration.name);
}

std::string declare(const Record& record) {
  std::string fields;
  // A packed struct lists its highest bits first.
  for (const Field& field : record.fields) {
    fields.insert(0, fmt::format("    logic [{}:0] {};\n", 8 * field.bytes - 1, field.name));
  }
  return fmt::format("\n  typedef struct packed {{\n{}  }} {}_t;\n", fields, record.name);
}

std::string declare(const Table& table) {
  constexpr std::size_t kPerLine = 12;
  std::string values;
  for (std::size_t i = 0; i < table.values.size(); ++i) {
    values += fmt::format("{}{}{}", i == 0 ? "" : ",", i % kPerLine == 0 ? "\n    " : " ",
                          table.values[i]);
  }
  return fmt::format("\n  localparam logic [{}:0] {}[{}] = '{{{}\n  }};\n", table.bits - 1,
                     table.name, table.values.size(), values);
}

}  // namespace

std::string to_systemverilog(const Package& package) {
  std::string text = fmt::format(
      "// Generated from models/isa. Edit that, then build the target update_packages.\n"
      "package {};\n",
      package.name);
  for (const Constant& constant : package.constants) text += declare(constant);
  for (const Enumeration& enumeration : package.enumerations) text += declare(enumeration);
  for (const Record& record : package.records) text += declare(record);
  for (const Table& table : package.tables) text += declare(table);
  return text + "endpackage\n";
}

}  // namespace synapsex::isa
