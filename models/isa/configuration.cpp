#include "models/isa/configuration.hpp"

#include <string>

#include "models/base/error.hpp"

namespace synapsex::isa {

std::span<const Configuration> configurations() {
  static constexpr Configuration kAll[] = {
#include "configurations.inc"
  };
  return kAll;
}

const Configuration& configuration(std::string_view name) {
  std::string names;
  for (const Configuration& candidate : configurations()) {
    if (candidate.name == name) return candidate;
    names += fmt::format(" {}", candidate.name);
  }
  throw InputError("there is no configuration '{}'; choose one of:{}", name, names);
}

}  // namespace synapsex::isa
