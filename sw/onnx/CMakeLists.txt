synapsex_library(onnx_models PUBLIC base nn PRIVATE isa report)

option(SYNAPSEX_ONNX "Build ONNX import and export, if ONNX and protobuf are installed" ON)
# Debian's CMake package for ONNX needs protoc and the retired ONNXIFI libraries.
find_path(ONNX_INCLUDE_DIR onnx/onnx_pb.h)
find_library(ONNX_PROTO_LIBRARY onnx_proto)
find_package(Protobuf QUIET)
if(SYNAPSEX_ONNX AND ONNX_INCLUDE_DIR AND ONNX_PROTO_LIBRARY AND Protobuf_FOUND)
  add_subdirectory(protobuf)
else()
  message(STATUS "Building without ONNX import and export")
endif()
