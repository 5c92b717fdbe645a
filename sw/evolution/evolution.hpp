// Evolves the weights and the shape of networks, with no gradients. See docs/evolution.md.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "sw/evolution/islands.hpp"

namespace synapsex::evolution {

/// The fittest of the islands' leaders in some generation.
struct Champion {
  std::uint32_t generation = 0;
  double fitness = 0;
  Network network;

  bool operator==(const Champion&) const = default;
};

/// All of a search: a copy goes on exactly as the original would.
struct State {
  Options options;
  std::vector<Island> islands;    ///< none before the search starts
  std::vector<Champion> history;  ///< from generations about a tenth apart

  [[nodiscard]] std::uint32_t generation() const {
    return islands.empty() ? 0 : islands[0].population.generation;
  }
  /// Nothing while no network has a fitness above zero.
  [[nodiscard]] std::optional<Champion> champion() const;
  bool operator==(const State&) const = default;
};

/// A run ends at whichever comes first.
struct Goal {
  std::uint32_t generations = 10'000;  ///< in all, those of earlier runs included
  double seconds = std::numeric_limits<double>::infinity();
  /// Looked for at each migration, and each generation that the history keeps.
  double fitness = std::numeric_limits<double>::infinity();
};

class Evolution {
 public:
  /// Called between legs, which take a fraction of a second. False ends the run.
  using Watcher = std::function<bool(const State&)>;
  /// Carries out the legs as Breeder::advance does, and may reorder them. False if it was stopped
  /// first.
  using Carrier = std::function<bool(std::vector<Leg>&)>;

  /// Starts from `State{options}`, or goes on from an earlier state. Throws InputError.
  Evolution(const Problem& problem, State state, Threads threads = {});

  /// Has other processes do the breeding.
  void delegate(Carrier carrier) { carrier_ = std::move(carrier); }
  void run(const Goal& goal, const Watcher& watcher = {});

  [[nodiscard]] const State& state() const { return state_; }
  /// Put through a network since this object was made.
  [[nodiscard]] std::uint64_t samples() const { return samples_; }

 private:
  bool advance(std::uint32_t until);
  [[nodiscard]] std::uint64_t next_stop(std::uint32_t after) const;

  State state_;
  Breeder breeder_;
  Carrier carrier_;
  std::uint64_t samples_ = 0;
};

}  // namespace synapsex::evolution
