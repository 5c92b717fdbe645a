#pragma once

#include <fmt/core.h>

#include <chrono>
#include <string>
#include <string_view>
#include <utility>

#include "sw/jobs/job.hpp"
#include "sw/report/json.hpp"

namespace synapsex::cli {

/// A command's output: results on standard output, and everything else on standard error.
class Terminal {
 public:
  /// From here on the first Ctrl-C asks the job to stop, and a second ends the process.
  explicit Terminal(bool json);
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  [[nodiscard]] bool json() const { return json_; }
  [[nodiscard]] static bool interrupted();
  /// Draws the progress bar, prints notes, and reports Ctrl-C.
  [[nodiscard]] const jobs::Observer& observer() const { return observer_; }

  /// A result for people. Nothing is printed under --json.
  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...));
  }
  void write(std::string_view text);
  /// What a simulated program printed, as whole lines.
  void write_console(std::string_view text);
  /// The result for scripts. Printed under --json only; call it once.
  void result(const report::Json& object);

  /// One line on standard error.
  void note(std::string_view line);
  void error(std::string_view message);

 private:
  void draw(const jobs::Progress& progress);
  void erase_bar();

  bool json_;
  bool shows_bar_;
  bool bar_drawn_ = false;
  std::chrono::steady_clock::time_point last_drawn_;
  jobs::Observer observer_;
};

/// `text` with its control characters written as escapes, so that a file name cannot drive the
/// terminal.
std::string printable(std::string_view text);

}  // namespace synapsex::cli
