#pragma once

namespace synapsex {

/// A symbol of one of our loadable modules, whose file is found by its name on the program's
/// RUNPATH. The module stays loaded. Throws std::runtime_error if either is missing.
void* load_symbol(const char* file_name, const char* symbol);

}  // namespace synapsex
