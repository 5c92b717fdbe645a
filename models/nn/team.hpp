#pragma once

#include <memory>
#include <vector>

namespace synapsex::nn {

/// Threads that share out a loop. A thread with nothing to do sleeps after some microseconds, and
/// the caller takes over the share of one that has not started, so a busy machine costs little.
class Team {
 public:
  explicit Team(int threads);
  ~Team();

  /// Calls `work(begin, end)` on runs that cover 0 to `count`, and waits for them. What `work`
  /// computes must not depend on where the runs are cut. Denormal floats are zero inside it.
  template <typename Work>
  void split(int count, const Work& work) {
    run({count, &work, [](const void* erased, int begin, int end) {
           (*static_cast<const Work*>(erased))(begin, end);
         }});
  }

  /// Calls `work(index)` for each index below `count`.
  template <typename Work>
  void each(int count, const Work& work) {
    split(count, [&work](int begin, int end) {
      for (int index = begin; index < end; ++index) work(index);
    });
  }

 private:
  struct Loop {
    int count;
    const void* work;
    void (*call)(const void*, int, int);
  };
  class Worker;

  void run(const Loop& loop);

  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace synapsex::nn
