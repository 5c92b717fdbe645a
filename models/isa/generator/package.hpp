// Definitions that hardware and software share, in a form that can be written in any language.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace synapsex::isa {

/// Names are in CamelCase.
struct Constant {
  std::string name;
  std::uint32_t value;
};

struct Enumeration {
  std::string name;    ///< in snake_case
  std::string prefix;  ///< put before each member's name
  int bits;
  std::vector<Constant> members;
};

struct Field {
  std::string name;  ///< in snake_case
  int bytes;
};

/// A structure in memory: little-endian, fields in address order, no padding.
struct Record {
  std::string name;
  std::vector<Field> fields;
};

struct Table {
  std::string name;
  int bits;
  std::vector<std::uint32_t> values;
};

struct Package {
  std::string name;
  std::vector<Constant> constants;
  std::vector<Enumeration> enumerations;
  std::vector<Record> records;
  std::vector<Table> tables;
};

Package isa_package();
Package npu_package();

std::string to_systemverilog(const Package& package);

}  // namespace synapsex::isa
