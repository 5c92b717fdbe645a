// Verilator's run-time library, in one piece.
#include <cstdarg>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

namespace synapsex::sim {
namespace {

// Verilator prints through one hook, which is not told the model.
thread_local std::string assertion_text;

/// A failed assertion becomes part of the mismatch. Standard output is for results, so what
/// $display says goes to standard error.
void print(const char* format, ...) {
  char buffer[4096];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(buffer, sizeof buffer, format, arguments);
  va_end(arguments);
  const std::string_view text = buffer;
  constexpr std::string_view kError = "%Error: ";
  if (const std::size_t at = text.find(kError); at != std::string_view::npos) {
    const std::size_t start = at + kError.size();
    if (assertion_text.empty()) assertion_text = text.substr(start, text.find('\n') - start);
  } else if (!text.starts_with("-Info: ")) {
    std::fputs(buffer, stderr);
  }
}

}  // namespace

std::string take_assertion_text() { return std::exchange(assertion_text, {}); }

}  // namespace synapsex::sim

#define VL_PRINTF synapsex::sim::print

// NOLINTBEGIN(bugprone-suspicious-include)
#include <verilated.cpp>
#include <verilated_cov.cpp>
#include <verilated_dpi.cpp>
#include <verilated_threads.cpp>
#include <verilated_vcd_c.cpp>
// NOLINTEND(bugprone-suspicious-include)
