#include "models/isa/cpu_state.hpp"

namespace synapsex::isa {

std::string_view describe(Exception exception) {
  switch (exception) {
#define SYNAPSEX_CASE(name, value, text) \
  case Exception::k##name:               \
    return text;
    SYNAPSEX_EXCEPTIONS(SYNAPSEX_CASE)
#undef SYNAPSEX_CASE
  }
  return "unknown exception";
}

}  // namespace synapsex::isa
