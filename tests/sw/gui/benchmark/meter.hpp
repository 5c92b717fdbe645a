// Times what is done in the window, on a small input and then on ten times as much.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/sw/gui/driver/driver.hpp"

namespace synapsex::testing {

class Meter {
 public:
  static constexpr const char* kHeading =
      "| job | small input | s | command, s | pause, ms | window, MiB | job, MiB "
      "| ten times: s | command, s | pause, ms | window, MiB | job, MiB |\n"
      "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n";

  /// Opens the user's window. Each measurement adds its figures to the next of `rows`.
  Meter(Driver& user, std::vector<std::string>& rows);

  /// `command` does the same job with a cache of its own, and is asked for afterwards.
  void measure(const std::string& job, const std::string& small_input,
               const std::function<void()>& work, const std::function<std::string()>& command);
  void measure(const std::string& job, const std::string& small_input,
               const std::function<void()>& work, const std::string& command = {});

 private:
  [[nodiscard]] std::string time_command(const std::string& command) const;
  [[nodiscard]] std::string largest_job() const;

  Driver& user_;
  std::vector<std::string>& rows_;
  std::size_t next_row_ = 0;
};

}  // namespace synapsex::testing
