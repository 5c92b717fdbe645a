// Programs and pictures that are drawn from a seed.
#pragma once

#include <filesystem>
#include <string>

#include "models/base/random.hpp"
#include "tests/support/shell.hpp"

namespace synapsex::testing {

/// Sums and branches that run straight through.
std::string long_program(Random& random, int lines);
/// A table on one line, as a script would write it.
std::string long_line(Random& random, int bytes);
/// It ends at line 9, after about that many cycles.
std::string loop_program(Random& random, int cycles);
std::string printing_program(int lines);
/// Trains one small network for as many epochs as it is told.
std::string dense_program(int width);
/// As MxKxN.
std::string matrix_shapes(Random& random, int count);

/// train/ and test/, with a noisy pattern and a long name for each class.
void write_classes(Random& random, const std::filesystem::path& folder, int classes);
void write_photo(Random& random, const Shell& shell, const std::string& name, int pixels);

}  // namespace synapsex::testing
