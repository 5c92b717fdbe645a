// Works out how the bytes of a picture become the input of an ONNX graph.
#pragma once

#include "sw/onnx/importer.hpp"

namespace synapsex::onnx {

struct InputChoice {
  std::string name;
  std::int64_t batch = 1;
  std::vector<InputForm> forms;  ///< that the graph may want, the likeliest first
  bool range_is_open = false;    ///< neither the user nor the file has given it
};

InputChoice choose_input(const Document& document, const ImportOptions& options);

}  // namespace synapsex::onnx
