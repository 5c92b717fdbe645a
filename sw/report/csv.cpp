#include "sw/report/csv.hpp"

namespace synapsex::report {
namespace {

std::string cell(const Json& value) {
  if (std::holds_alternative<std::nullptr_t>(value.value())) return "";
  const auto* text = std::get_if<std::string>(&value.value());
  if (text == nullptr) {
    const std::string line = value.text();
    return line.substr(0, line.size() - 1);
  }
  std::string quoted = text->find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : *text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string to_csv(const std::vector<Json::Object>& records) {
  std::string header;
  std::string rows;
  for (const Json::Object& record : records) {
    for (const Json::Member& member : record) {
      const char* end = &member == &record.back() ? "\r\n" : ",";
      if (&record == &records.front()) header += member.first + end;
      rows += cell(member.second) + end;
    }
  }
  return header + rows;
}

}  // namespace synapsex::report
