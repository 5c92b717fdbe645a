// A run, with its waveform and the GTKWave views of it.
#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

#include "sim/trace/view.hpp"
#include "sw/jobs/run.hpp"

namespace synapsex::jobs {

inline constexpr std::array<std::string_view, 3> kViewNames{"pipeline", "bus", "npu"};

struct WavesResult {
  RunResult run;
  std::filesystem::path dump;
  std::vector<sim::View> views;  ///< in the order of kViewNames; none if nothing was recorded
};

/// The dump is `folder`/waves.vcd, unless the settings name a file.
WavesResult waves(Settings settings, const RunRequest& request, const std::filesystem::path& folder,
                  const Observer& observer);

/// Writes a save file for each view into `folder`. `other_rom` ran in place of the boot ROM.
std::vector<sim::View> write_views(const Image& image, const sim::Recording& recording,
                                   const std::filesystem::path& dump,
                                   const std::filesystem::path& folder,
                                   std::span<const std::uint8_t> other_rom = {});

/// Starts GTKWave and does not wait for it. False if it is not installed or there is no display.
bool open_in_gtkwave(const std::filesystem::path& dump, const std::filesystem::path& view);
/// The same, and says what happened.
std::string show_waves(const std::filesystem::path& dump, const sim::View& view);

}  // namespace synapsex::jobs
