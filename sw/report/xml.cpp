#include "sw/report/xml.hpp"

#include <fmt/core.h>

#include "sw/report/json.hpp"

namespace synapsex::report {

std::string xml_text(std::string_view text, bool keeps_lines) {
  std::string escaped;
  for (const char c : valid_utf8(text)) {
    if (c == '&' || c == '<' || c == '>' || c == '"') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += static_cast<unsigned char>(c) >= ' ' || (keeps_lines && c == '\n') ? c : ' ';
    }
  }
  return escaped;
}

std::string junit_xml(std::string_view suite, std::span<const TestCase> cases) {
  std::string body;
  int failures = 0;
  double seconds = 0;
  for (const TestCase& test : cases) {
    seconds += test.seconds;
    body += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n",
                        xml_text(test.group), xml_text(test.name), test.seconds);
    if (!test.failure.empty()) {
      ++failures;
      body += fmt::format("      <failure type=\"mismatch\" message=\"{}\">{}</failure>\n",
                          xml_text(test.failure.substr(0, test.failure.find('\n'))),
                          xml_text(test.failure, true));
    }
    if (!test.output.empty()) {
      body += fmt::format("      <system-out>{}</system-out>\n", xml_text(test.output, true));
    }
    body += "    </testcase>\n";
  }
  const std::string counts =
      fmt::format(R"(name="{}" tests="{}" failures="{}" errors="0" time="{:.3f}")", xml_text(suite),
                  cases.size(), failures, seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}"
      "  </testsuite>\n</testsuites>\n",
      counts, body);
}

}  // namespace synapsex::report
