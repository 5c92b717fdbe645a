#pragma once

#include <filesystem>
#include <optional>

namespace synapsex::jobs {

struct StaleRtl {
  std::filesystem::path checkout;
  std::filesystem::path file;  ///< the first that is not what this program was built from
  /// The build tree of that checkout that holds this program; empty if none does.
  std::filesystem::path build;
};

/// Compares by content. The checkout is the one around the working directory, or else the one whose
/// build tree holds this program. Nothing if there is neither, or if its RTL is what was built.
std::optional<StaleRtl> find_stale_rtl();

/// Builds this program again, with the build's output on standard error. False if that fails.
bool rebuild(const StaleRtl& stale);

}  // namespace synapsex::jobs
