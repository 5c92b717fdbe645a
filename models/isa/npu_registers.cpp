#include "models/isa/npu_registers.hpp"

namespace synapsex::isa {

std::string_view describe(NpuError error) {
  switch (error) {
#define SYNAPSEX_CASE(name, value, text) \
  case NpuError::k##name:                \
    return text;
    SYNAPSEX_NPU_ERRORS(SYNAPSEX_CASE)
#undef SYNAPSEX_CASE
  }
  return "unknown NPU error";
}

}  // namespace synapsex::isa
