#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace synapsex::data {

/// How a long read or write of files is carried out.
struct Effort {
  int threads = 1;
  std::function<void(double fraction)> progress = [](double) {};  ///< on the calling thread
  const std::atomic<bool>* interrupt = nullptr;  ///< once set, std::runtime_error is thrown
};

/// Calls `work` for 0 to `count` - 1, in any order. The first exception stops it and comes out.
void for_each_index(std::size_t count, const Effort& effort,
                    const std::function<void(std::size_t)>& work);

}  // namespace synapsex::data
