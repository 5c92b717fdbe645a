#include "sw/evolution/islands.hpp"

#include <atomic>
#include <deque>
#include <mutex>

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
      island_threads_(std::clamp(threads.count, 1, options_.island_count())),
      across_islands_(island_threads_) {
  const int islands = options_.island_count();
  for (int island = 0; island < islands; ++island) {
    within_island_.push_back(std::make_unique<nn::Team>(threads.count / islands));
  }
}

void Breeder::advance(std::span<Leg> legs) {
  // Islands differ in cost, so they take turns on the threads and all arrive at about one time.
  constexpr std::uint32_t kGenerationsInATurn = 16;
  std::mutex mutex;
  std::deque<Leg*> waiting;
  for (Leg& leg : legs) waiting.push_back(&leg);
  const auto next_after = [&](Leg* unfinished) -> Leg* {
    const std::lock_guard lock(mutex);
    if (unfinished != nullptr) waiting.push_back(unfinished);
    if (waiting.empty()) return nullptr;
    Leg* next = waiting.front();
    waiting.pop_front();
    return next;
  };
  across_islands_.each(island_threads_, [&](int) {
    for (Leg* leg = next_after(nullptr); leg != nullptr;) {
      leg = next_after(advance(*leg, kGenerationsInATurn) ? nullptr : leg);
    }
  });
}

bool Breeder::advance(Leg& leg, std::uint32_t generations) const {
  Island& island = leg.island;
  const Splitter splitter{within_island_.at(island.index).get(), split_above_};
  Networks species(problem_, options_, splitter);
  auto& [seed, generation, members] = island.population;
  const int size = options_.island_size(island.index);
  const int kept = std::max(2, size / 4);
  for (; generations > 0 && generation < leg.until; --generations) {
    const int present = static_cast<int>(members.size());
    search::Breeding breeding{
        .size = size, .elite = std::min(kept, present), .immigrants = 0, .breeders = present};
    if (generation % options_.migration_interval == 0) {
      // The leaders that have just met are mixed on equal terms.
      breeding.max_parents = 4 * options_.island_count();
      breeding.tournament = 1;
      breeding.breeders = std::min(present, options_.island_count());
    }
    // The engine only counts the rest, to tell the places for children from those of the deleted.
    if (present > 0) members.resize(std::max(present, island.alive));
    search::advance(island.population, species, breeding);
    island.alive = static_cast<int>(members.size());
    members.resize(std::min(island.alive, kept));
  }
  leg.samples += species.samples();
  if (generation < leg.until) return false;
  island.leader_fitness =
      members.empty()
          ? 0
          : Trial(members[0].genome, problem_, options_.work_limit, splitter).run().fitness;
  return true;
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
