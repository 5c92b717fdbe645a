// A genetic search over any kind of genome.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "models/base/random.hpp"

namespace synapsex::search {

/// What is being searched for. Every random choice must come from the `Random` given.
template <typename Genome>
class Species {
 public:
  virtual ~Species() = default;
  virtual Genome generate(Random& random) const = 0;
  virtual void mutate(Genome& genome, Random& random) const = 0;
  /// From one parent or more.
  virtual Genome reproduce(std::span<const Genome* const> parents, Random& random) const = 0;
  /// Each genome's fitness; higher is better. A whole generation comes at once, so that it can be
  /// spread over threads or workers.
  virtual std::vector<double> evaluate(std::span<const Genome> genomes) = 0;
  /// False for a genome that is not worth evaluating beside `siblings`; it is mutated further.
  virtual bool admits(const Genome& /*genome*/, std::span<const Genome> /*siblings*/) const {
    return true;
  }
};

template <typename Genome>
struct Individual {
  Genome genome;
  double fitness = 0;

  bool operator==(const Individual&) const = default;
  void fields(auto& archive) { archive(genome, fitness); }
};

/// The whole state of a search: a copy of it goes on exactly as the original would.
template <typename Genome>
struct Population {
  std::uint64_t seed = 1;
  std::uint32_t generation = 0;
  std::vector<Individual<Genome>> members;  ///< best first; every fitness is above zero

  bool operator==(const Population&) const = default;
  void fields(auto& archive) { archive(seed, generation, members); }
};

struct Breeding {
  int size = 8;
  int elite = 2;       ///< the best, who live on unchanged and are not evaluated again
  int immigrants = 1;  ///< generated afresh each generation, besides one for each that died
  int max_parents = 2;
  int tournament = 3;  ///< a parent is the best of this many, drawn at random
  int breeders = std::numeric_limits<int>::max();  ///< only this many of the best are drawn
};

namespace detail {

template <typename Genome>
Genome breed(const Population<Genome>& population, const Species<Genome>& species,
             const Breeding& breeding, Random& random) {
  std::vector<const Genome*> parents(random.between(1, breeding.max_parents));
  const std::size_t breeders = std::min<std::size_t>(population.members.size(), breeding.breeders);
  for (const Genome*& parent : parents) {
    std::size_t rank = breeders - 1;
    for (int round = 0; round < breeding.tournament; ++round) {
      rank = std::min<std::size_t>(rank, random.below(breeders));
    }
    parent = &population.members[rank].genome;
  }
  Genome child = species.reproduce(parents, random);
  species.mutate(child, random);
  return child;
}

}  // namespace detail

/// Runs one generation. `newcomers` take its first places, as a known starting point might.
/// Genomes whose fitness is not above zero die.
template <typename Genome>
void advance(Population<Genome>& population, Species<Genome>& species, const Breeding& breeding,
             std::vector<Genome> newcomers = {}) {
  constexpr int kAttempts = 50;
  auto& members = population.members;
  const int alive = std::min<int>(members.size(), breeding.size);
  const int elite = std::min({breeding.elite, alive, breeding.size - 1});
  // A small population still breeds one child, rather than only drawing strangers.
  const int children = alive == 0 ? 0 : std::max(1, alive - elite - breeding.immigrants);

  for (int place = newcomers.size(); place < breeding.size - elite; ++place) {
    Random random(population.seed, std::uint64_t{population.generation} << 32 | place);
    Genome genome = place < children ? detail::breed(population, species, breeding, random)
                                     : species.generate(random);
    for (int attempt = 0; attempt < kAttempts && !species.admits(genome, newcomers); ++attempt) {
      species.mutate(genome, random);
    }
    newcomers.push_back(std::move(genome));
  }

  const std::vector<double> fitness = species.evaluate(newcomers);
  members.erase(members.begin() + elite, members.end());
  for (std::size_t at = 0; at < newcomers.size(); ++at) {
    if (fitness.at(at) > 0) members.push_back({std::move(newcomers[at]), fitness[at]});
  }
  std::ranges::stable_sort(members, std::greater(), &Individual<Genome>::fitness);
  ++population.generation;
}

}  // namespace synapsex::search
