// What the build made of the code that runs on the SoC.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace synapsex::runtime {

/// The bytes from isa::kBootRom.base.
std::span<const std::uint8_t> boot_rom();

inline constexpr std::string_view kIncludeName = "synapsex.inc";
/// The text of that file, which names registers, commands and descriptor fields.
std::string_view include_text();

}  // namespace synapsex::runtime
