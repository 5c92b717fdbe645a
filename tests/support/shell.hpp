// Runs commands as a user would.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "models/base/files.hpp"

namespace synapsex::testing {

struct Ran {
  int status = 0;
  std::string out;
  std::string err;
};

/// A shell in a folder of its own. The built programs are on its PATH, and $ROOT is the checkout.
class Shell {
 public:
  [[nodiscard]] Ran run(const std::string& command) const;
  /// Standard output. Throws, with standard error, unless the status is 0.
  std::string output(const std::string& command) const;

  void write(const std::filesystem::path& name, std::string_view text) const;
  [[nodiscard]] std::string read(const std::filesystem::path& name) const;
  [[nodiscard]] std::filesystem::path path(const std::filesystem::path& name = {}) const {
    return folder_.path() / name;
  }

 private:
  TemporaryFolder folder_;
};

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace synapsex::testing

/// Shows both texts when it fails.
#define CHECK_CONTAINS(text, part) \
  CHECK(doctest::String(std::string(text).c_str()) == doctest::Contains(std::string(part).c_str()))
