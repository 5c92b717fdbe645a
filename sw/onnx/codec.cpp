#include "sw/onnx/codec.hpp"

#include "models/base/error.hpp"
#include "models/base/module.hpp"

namespace synapsex::onnx {

const Codec& codec() {
#ifdef SYNAPSEX_ONNX_MODULE
  static const Codec& module = *reinterpret_cast<decltype(&synapsex_onnx_codec)>(
      load_symbol(SYNAPSEX_ONNX_MODULE, "synapsex_onnx_codec"))();
  return module;
#else
  throw InputError(
      "this SynapseX was built without ONNX; install libonnx-dev and libprotobuf-dev, and build "
      "again with -DSYNAPSEX_ONNX=ON");
#endif
}

}  // namespace synapsex::onnx
