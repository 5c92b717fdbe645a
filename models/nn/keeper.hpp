// How a training run goes on in another process of the same build.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

namespace synapsex::nn {

/// Visits the memory that a run carries from one step to the next, to save it or to overwrite it.
struct StateVisitor {
  std::function<void(void* data, std::size_t bytes)> visit;

  /// Plain data, and vectors of what this takes.
  void operator()(auto&... values) const { (each(values), ...); }

 private:
  template <typename T>
  void each(T& value) const {
    static_assert(std::is_trivially_copyable_v<T>, "visit its members");
    visit(&value, sizeof value);
  }

  template <typename T>
  void each(std::vector<T>& items) const {
    std::size_t count = items.size();
    each(count);
    items.resize(count);
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (count > 0) visit(items.data(), count * sizeof(T));
    } else {
      for (T& item : items) each(item);
    }
  }
};

/// Keeps the state of one run. It must give back only what a run with the same inputs offered.
class Keeper {
 public:
  using State = std::function<void(const StateVisitor&)>;
  enum class Moment { kStep, kInterrupt, kEnd };

  virtual ~Keeper() = default;
  /// False, with the state untouched, if it has none.
  virtual bool restore(const State& state) = 0;
  /// It need not take every offer.
  virtual void offer(const State& state, Moment moment) = 0;
};

}  // namespace synapsex::nn
