#include "sw/evolution/islands.hpp"

#include <atomic>

#include "models/base/error.hpp"

namespace synapsex::evolution {
namespace {

class Networks final : public search::Species<Network> {
 public:
  Networks(const Problem& problem, const Options& options, Splitter splitter)
      : problem_(problem), options_(options), splitter_(splitter) {}

  Network generate(Random& random) const override {
    return evolution::generate(problem_.input.width(), problem_.output.width(), options_.limits,
                               random);
  }
  void mutate(Network& network, Random& random) const override {
    evolution::mutate(network, options_.limits, options_.rates, random);
  }
  Network reproduce(std::span<const Network* const> parents, Random& random) const override {
    return evolution::reproduce(parents, random);
  }

  std::vector<double> evaluate(std::span<const Network> networks) override {
    std::vector<double> ranks(networks.size());
    const auto judge = [&](std::size_t at, Splitter splitter) {
      Trial trial(networks[at], problem_, options_.work_limit, splitter);
      ranks[at] = trial.run().rank();
      samples_ += trial.samples();
    };
    // No layer has more axioms than the first that has any.
    const auto is_large = [&](std::size_t at) {
      return splitter_.is_large(networks[at].layers[1]);
    };
    splitter_.team->each(static_cast<int>(networks.size()), [&](int at) {
      if (!is_large(at)) judge(at, {});
    });
    for (std::size_t at = 0; at < networks.size(); ++at) {
      if (is_large(at)) judge(at, splitter_);
    }
    return ranks;
  }

  [[nodiscard]] std::uint64_t samples() const { return samples_; }

 private:
  const Problem& problem_;
  const Options& options_;
  Splitter splitter_;
  std::atomic<std::uint64_t> samples_ = 0;
};

}  // namespace

void validate(const Options& options, int inputs, int outputs) {
  const Limits& limits = options.limits;
  validate(limits, inputs, outputs);
  require_within("the population", options.population, 2, kMaxPopulation);
  require_within("the number of islands", options.islands, 1, kMaxPopulation);
  require_within("the migration interval", options.migration_interval, 1, 1e9);
  const std::uint64_t width = limits.max_layers > 2 ? std::min(limits.max_nodes, inputs) : outputs;
  const std::uint64_t largest = width * (inputs + width * (limits.max_layers - 2));
  const std::uint64_t axioms = largest * (options.population + kMaxMilestones);
  if (axioms > kMaxAxioms) {
    throw InputError(
        "the population and its history could hold {} axioms, and the limit is {}; lower the "
        "population, or the limit on nodes",
        axioms, kMaxAxioms);
  }
}

Breeder::Breeder(const Problem& problem, Options options, Threads threads)
    : problem_(problem),
      options_(std::move(options)),
      split_above_(threads.split_above),
      across_islands_(std::min(threads.count, options_.island_count())) {
  const int islands = options_.island_count();
  for (int island = 0; island < islands; ++island) {
    within_island_.push_back(std::make_unique<nn::Team>(threads.count / islands));
  }
}

void Breeder::advance(std::span<Leg> legs) {
  across_islands_.each(static_cast<int>(legs.size()), [&](int at) {
    advance(legs[at], *within_island_.at(legs[at].island.index));
  });
}

void Breeder::advance(Leg& leg, nn::Team& team) const {
  const Splitter splitter{&team, split_above_};
  Networks species(problem_, options_, splitter);
  search::Population<Network>& population = leg.island.population;
  const int size = options_.island_size(leg.island.index);
  const int best = std::max(2, size / 4);
  const search::Breeding usual{
      .size = size, .elite = best, .immigrants = 0, .max_parents = 2, .breeders = best};
  // The leaders that have just met are mixed on equal terms.
  const int leaders = options_.island_count();
  const search::Breeding mixing{.size = size,
                                .elite = best,
                                .immigrants = 0,
                                .max_parents = 4 * leaders,
                                .tournament = 1,
                                .breeders = leaders};
  while (population.generation < leg.until) {
    const bool has_guests = population.generation % options_.migration_interval == 0;
    search::advance(population, species, has_guests ? mixing : usual);
  }
  leg.samples = species.samples();
  leg.island.leader_fitness =
      population.members.empty()
          ? 0
          : Trial(population.members[0].genome, problem_, options_.work_limit, splitter)
                .run()
                .fitness;
}

void migrate(std::span<Island> islands, const Options& options) {
  using Member = search::Individual<Network>;
  std::vector<Member> leaders;
  for (const Island& island : islands) {
    if (!island.population.members.empty()) leaders.push_back(island.population.members[0]);
  }
  std::ranges::stable_sort(leaders, std::greater(), &Member::fitness);
  for (Island& island : islands) {
    std::vector<Member>& members = island.population.members;
    const std::size_t guests =
        std::min<std::size_t>(leaders.size(), options.island_size(island.index));
    members.resize(std::max(members.size(), guests));
    std::copy_n(leaders.begin(), guests, members.begin());
  }
}

}  // namespace synapsex::evolution
