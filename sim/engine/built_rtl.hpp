#pragma once

#include <span>
#include <string_view>

namespace synapsex::sim {

struct BuiltFile {
  std::string_view path;  ///< from the root of the checkout
  std::string_view text;
};

/// The sources that this program's verilated models were made from.
std::span<const BuiltFile> built_rtl();

}  // namespace synapsex::sim
