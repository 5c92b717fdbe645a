#include "tests/sw/onnx/checker.hpp"

#include <onnx/checker.h>
#include <onnx/shape_inference/implementation.h>

namespace synapsex::testing {

void check_with_onnx(const std::string& bytes) {
  ::onnx::ModelProto model;
  if (!model.ParseFromString(bytes)) throw std::runtime_error("it is not an ONNX model");
  ::onnx::checker::check_model(model);
  ::onnx::shape_inference::InferShapes(model, ::onnx::OpSchemaRegistry::Instance(), {true, 1});
}

}  // namespace synapsex::testing
