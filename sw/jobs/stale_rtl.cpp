#include "sw/jobs/stale_rtl.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "models/base/files.hpp"
#include "sim/engine/built_rtl.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

fs::path checkout_around(fs::path folder) {
  for (std::error_code unreadable; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / "rtl/files.f", unreadable) &&
        fs::exists(folder / "models/isa/configurations.txt", unreadable)) {
      return folder;
    }
  }
  return {};
}

bool same_folder(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

}  // namespace

std::optional<StaleRtl> find_stale_rtl() {
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  const bool in_build = fs::exists(prefix / "CMakeCache.txt");
  fs::path checkout = checkout_around(fs::current_path());
  if (checkout.empty() && in_build) checkout = checkout_around(SYNAPSEX_SOURCE_DIR);
  if (checkout.empty()) return std::nullopt;
  // A new file is hardware only once a list names it, and the lists are among these.
  for (const sim::BuiltFile& built : sim::built_rtl()) {
    const fs::path file = checkout / built.path;
    if (fs::exists(file) && read_file(file) == built.text) continue;
    return StaleRtl{checkout, file,
                    in_build && same_folder(checkout, SYNAPSEX_SOURCE_DIR) ? prefix : ""};
  }
  return std::nullopt;
}

bool rebuild(const StaleRtl& stale) {
  const fs::path target = fs::read_symlink("/proc/self/exe").filename();
  const std::string cores = std::to_string(sysconf(_SC_NPROCESSORS_ONLN));
  const char* arguments[] = {"cmake",       "--build",  stale.build.c_str(), "--parallel",
                             cores.c_str(), "--target", target.c_str(),      nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, const_cast<char**>(arguments), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 1;
  while (error == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

}  // namespace synapsex::jobs
