#pragma once

#include <span>
#include <string>
#include <string_view>

namespace synapsex::report {

/// For an element or an attribute. XML has no control characters, so those become spaces, and so do
/// line ends unless they are to be kept.
std::string xml_text(std::string_view text, bool keeps_lines = false);

struct TestCase {
  std::string group;
  std::string name;
  double seconds = 0;
  std::string failure;  ///< empty if it passed; its first line is the summary
  std::string output;
};

/// One test suite in the JUnit XML that CI servers read.
std::string junit_xml(std::string_view suite, std::span<const TestCase> cases);

}  // namespace synapsex::report
