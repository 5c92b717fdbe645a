// The populations of a search, and their breeding between two migrations.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sw/evolution/trial.hpp"
#include "sw/evolution/variation.hpp"
#include "sw/search/genetic.hpp"

namespace synapsex::evolution {

/// With the problem, these decide the whole course of a search.
struct Options {
  std::uint64_t seed = 1;
  Limits limits;
  Rates rates;
  int population = 32;                     ///< on all the islands
  int islands = 4;                         ///< fewer if they would have less than two networks each
  std::uint32_t migration_interval = 500;  ///< generations
  std::uint64_t work_limit = 1'000'000'000;  ///< multiply-adds in one Trial

  [[nodiscard]] int island_count() const { return std::min(islands, population / 2); }
  [[nodiscard]] int island_size(int island) const { return (population + island) / island_count(); }
  bool operator==(const Options&) const = default;
  void fields(auto& archive) {
    archive(seed, limits, rates, population, islands, migration_interval, work_limit);
  }
};

inline constexpr int kMaxPopulation = 100'000;
/// More than the history of any search holds.
inline constexpr int kMaxMilestones = 256;
/// Of all the networks that a search may hold.
inline constexpr std::uint64_t kMaxAxioms = 200'000'000;

/// Throws InputError unless a search can run with these.
void validate(const Options& options, int inputs, int outputs);

struct Island {
  int index = 0;
  /// Only those that will live on and breed. A member's `fitness` is its Score's rank.
  search::Population<Network> population;
  int alive = 0;              ///< those, and the others that were not deleted
  double leader_fitness = 0;  ///< of the first member

  bool operator==(const Island&) const = default;
  void fields(auto& archive) { archive(index, population, alive, leader_fitness); }
};

/// An island on its way to a generation. It needs nothing from the others, so any process can
/// carry it out.
struct Leg {
  Island island;
  std::uint32_t until = 0;
  std::uint64_t samples = 0;  ///< evaluated on the way

  void fields(auto& archive) { archive(island, until, samples); }
};

/// Results do not depend on this.
struct Threads {
  int count = 1;
  std::size_t split_above = 1 << 16;  ///< a layer with more axioms is split over threads
};

/// Carries out legs. Threads go to islands first, and those to spare go to an island's networks,
/// or to the nodes of a large layer.
class Breeder {
 public:
  Breeder(const Problem& problem, Options options, Threads threads = {});
  void advance(std::span<Leg> legs);

 private:
  /// Breeds this many generations at most, and is true once the leg is done.
  bool advance(Leg& leg, std::uint32_t generations) const;

  Problem problem_;
  Options options_;
  std::size_t split_above_;
  int island_threads_;
  nn::Team across_islands_;
  std::vector<std::unique_ptr<nn::Team>> within_island_;
};

/// Gives every island the leaders of the others.
void migrate(std::span<Island> islands, const Options& options);

}  // namespace synapsex::evolution
