#include "models/nn/team.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <thread>
#include <utility>

#ifdef __SSE3__
#include <pmmintrin.h>
#endif

namespace synapsex::nn {
namespace {

/// Longer than most gaps between a network's loops, and about the cost of waking a thread.
constexpr std::chrono::microseconds kSpin{40};

/// Adam's moments decay into denormals, which many processors compute a hundred times slower.
struct FlushDenormals {
#ifdef __SSE3__
  FlushDenormals() { _mm_setcsr(saved | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushDenormals() { _mm_setcsr(saved); }
  unsigned saved = _mm_getcsr();
#endif
};

}  // namespace

class Team::Worker {
 public:
  struct Share {
    Loop loop;
    int begin;
    int end;

    [[nodiscard]] std::exception_ptr perform() const noexcept {
      [[maybe_unused]] const FlushDenormals flush;
      try {
        if (begin < end) loop.call(loop.work, begin, end);
      } catch (...) {
        return std::current_exception();
      }
      return nullptr;
    }
  };

  ~Worker() {
    enter(kQuit);
    thread_.join();
  }

  void offer(const Share& share) {
    if (share.begin == share.end) return;
    share_ = share;
    enter(kOffered);
  }

  std::exception_ptr collect() {
    if (claim(kIdle)) return share_.perform();
    wait_while(kRunning);
    return std::exchange(error_, nullptr);
  }

 private:
  enum State : int { kIdle, kOffered, kRunning, kQuit };

  void serve() {
    while (state_ != kQuit) {
      wait_while(kIdle);
      if (!claim(kRunning)) continue;
      error_ = share_.perform();
      enter(kIdle);
    }
  }

  bool claim(int next) {
    int offered = kOffered;
    return state_.compare_exchange_strong(offered, next);
  }

  void enter(int state) {
    state_ = state;
    state_.notify_all();
  }

  void wait_while(int state) const {
    const auto deadline = std::chrono::steady_clock::now() + kSpin;
    while (state_ == state) {
      if (std::chrono::steady_clock::now() > deadline) state_.wait(state);
    }
  }

  std::atomic<int> state_ = kIdle;
  Share share_{};
  std::exception_ptr error_;
  std::thread thread_{[this] { serve(); }};
};

Team::Team(int threads) {
  for (int index = 1; index < threads; ++index) workers_.push_back(std::make_unique<Worker>());
}

Team::~Team() = default;

void Team::run(const Loop& loop) {
  const std::int64_t shares = std::ssize(workers_) + 1;
  const auto share = [&](std::int64_t index) {
    const auto cut = [&](std::int64_t at) { return int((at * loop.count + shares - 1) / shares); };
    return Worker::Share{loop, cut(index), cut(index + 1)};
  };
  for (std::int64_t index = 1; index < shares; ++index) workers_[index - 1]->offer(share(index));
  std::exception_ptr first = share(0).perform();
  for (const auto& worker : workers_) {
    const std::exception_ptr error = worker->collect();
    if (!first) first = error;
  }
  if (first) std::rethrow_exception(first);
}

}  // namespace synapsex::nn
