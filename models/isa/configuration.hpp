#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace synapsex::isa {

/// The parameters of the NPU.
struct Configuration {
  std::string_view name;
  std::uint32_t array_size;
  std::uint32_t bus_bytes;
  std::uint32_t scratchpad_bytes;
};

/// The lines of configurations.txt.
std::span<const Configuration> configurations();

/// Throws InputError if there is none of this name.
const Configuration& configuration(std::string_view name = "default");

}  // namespace synapsex::isa
