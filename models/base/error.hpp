#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace synapsex {

/// Bad usage or bad input, which ends a command with exit status 2. The message names the file,
/// the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace synapsex
