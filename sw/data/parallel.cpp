#include "sw/data/parallel.hpp"

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <thread>
#include <vector>

namespace synapsex::data {

void for_each_index(std::size_t count, const Effort& effort,
                    const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto drain = [&](bool reports) {
    try {
      for (std::size_t index = next++; index < count && !failed; index = next++) {
        if (effort.interrupt != nullptr && *effort.interrupt)
          throw std::runtime_error("interrupted");
        if (reports) effort.progress(static_cast<double>(index) / static_cast<double>(count));
        work(index);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(effort.threads, count)) {
      helpers.emplace_back(drain, false);
    }
    drain(true);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace synapsex::data
