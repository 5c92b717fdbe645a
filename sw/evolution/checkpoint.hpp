// A search as a file. docs/evolution.md gives the format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "sw/evolution/evolution.hpp"

namespace synapsex::evolution {

inline constexpr std::uint32_t kCheckpointVersion = 1;

/// The caller's own record of the problem, kept as it is.
using Notes = std::map<std::string, std::int64_t>;

struct Checkpoint {
  State state;
  Notes notes;
};

/// The file's bytes, for write_file. The same search always gives the same bytes.
std::string encode_checkpoint(const State& state, const Notes& notes = {});

/// Throws InputError, which starts with `name`, if the bytes are damaged, too new or something
/// else.
Checkpoint parse_checkpoint(std::string_view bytes, std::string_view name);

}  // namespace synapsex::evolution
