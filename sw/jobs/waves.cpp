#include "sw/jobs/waves.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <cstdlib>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/runtime/runtime.hpp"

namespace synapsex::jobs {

namespace fs = std::filesystem;

WavesResult waves(Settings settings, const RunRequest& request, const fs::path& folder,
                  const Observer& observer) {
  if (settings.vcd.empty() && settings.fst.empty()) settings.vcd = folder / "waves.vcd";
  WavesResult result{.dump = settings.fst.empty() ? settings.vcd : settings.fst};
  for (const fs::path& path : {fs::absolute(folder), fs::absolute(result.dump)}) {
    if (path.string().find_first_of("\r\n\"") == std::string::npos) continue;
    throw InputError("{}: GTKWave cannot read a name with a quote or a line end", path.string());
  }
  const bool created = fs::create_directories(folder);
  try {
    result.run = run(settings, request, observer);
  } catch (const InputError&) {
    if (created && fs::is_empty(folder)) fs::remove(folder);
    throw;
  }
  if (result.run.recording && result.run.recording->cycles > 0) {
    result.views = write_views(result.run.image, *result.run.recording, result.dump, folder);
  }
  return result;
}

std::vector<sim::View> write_views(const Image& image, const sim::Recording& recording,
                                   const fs::path& dump, const fs::path& folder,
                                   std::span<const std::uint8_t> other_rom) {
  const std::span code = other_rom.empty() ? runtime::boot_rom() : other_rom;
  const Image rom{.segments = {{isa::kBootRom.base, {code.begin(), code.end()}}},
                  .code = {{isa::kBootRom.base, static_cast<std::uint32_t>(code.size())}}};
  sim::ViewWriter writer(image, rom, recording, dump, folder,
                         [](const std::string& name) { return read_file(shipped_file(name)); });
  std::vector<sim::View> views;
  views.reserve(kViewNames.size());
  for (const std::string_view name : kViewNames) views.push_back(writer.write(std::string(name)));
  return views;
}

bool open_in_gtkwave(const fs::path& dump, const fs::path& view) {
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) return false;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  const fs::path files[] = {fs::absolute(dump), fs::absolute(view)};
  const char* arguments[] = {"gtkwave", files[0].c_str(), files[1].c_str(), nullptr};
  const int error = posix_spawnp(nullptr, arguments[0], &actions, nullptr,
                                 const_cast<char**>(arguments), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0;
}

std::string show_waves(const fs::path& dump, const sim::View& view) {
  return fmt::format(fmt::runtime(open_in_gtkwave(dump, view.file)
                                      ? "GTKWave is opening {}"
                                      : "GTKWave did not start; install it, and open {}"),
                     view.file.string());
}

}  // namespace synapsex::jobs
