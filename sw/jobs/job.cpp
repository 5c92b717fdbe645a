#include "sw/jobs/job.hpp"

#include <sched.h>

#include "models/base/error.hpp"

namespace synapsex::jobs {

namespace fs = std::filesystem;

int Settings::available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

fs::path shipped_file(const fs::path& name) {
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  const fs::path installed = prefix / "share/synapsex" / name;
  for (const fs::path& candidate : {installed, SYNAPSEX_SOURCE_DIR / name}) {
    if (fs::exists(candidate)) return candidate;
  }
  throw InputError("{}: this file of SynapseX is missing; install it again", installed.string());
}

void refuse_to_replace(const fs::path& output, std::initializer_list<fs::path> inputs) {
  for (const fs::path& input : inputs) {
    std::error_code missing;
    if (fs::equivalent(output, input, missing)) {
      throw InputError("{}: it is an input too; choose another name for the output",
                       output.string());
    }
  }
}

}  // namespace synapsex::jobs
