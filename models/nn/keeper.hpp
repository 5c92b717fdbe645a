// How a training run goes on in another process of the same build.
#pragma once

#include <cstddef>
#include <functional>

#include "models/base/field_walker.hpp"

namespace synapsex::nn {

/// Visits the memory that a run carries from one step to the next, to save it or to overwrite it.
using StateVisitor = FieldWalker<std::function<void(void* data, std::size_t bytes)>>;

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
