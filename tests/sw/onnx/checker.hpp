#pragma once

#include <string>

namespace synapsex::testing {

/// Throws unless ONNX's own checker and its strict inference of types and shapes accept the file.
void check_with_onnx(const std::string& bytes);

}  // namespace synapsex::testing
