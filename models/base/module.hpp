#pragma once

#include <filesystem>

namespace synapsex {

/// A symbol of one of our loadable modules, which is installed in ../lib from the executable, or
/// else is where it was `built`. The module stays loaded.
void* load_symbol(const std::filesystem::path& built, const char* symbol);

}  // namespace synapsex
