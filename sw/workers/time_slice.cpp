// The kernel's header clashes with <sched.h>, which much of the standard library includes.
#include "sw/workers/time_slice.hpp"

#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace synapsex::workers {

void ask_for_long_time_slices() {
  constexpr int kNanoseconds = 20'000'000;
  sched_attr attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  attributes.sched_runtime = kNanoseconds;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace synapsex::workers
