#include "sw/evolution/evolution.hpp"

#include "models/base/error.hpp"
#include "models/base/stopwatch.hpp"

namespace synapsex::evolution {
namespace {

/// Long beside the cost of gathering the islands, and short to someone who waits.
constexpr double kLegSeconds = 0.1;
constexpr double kDelegatedLegSeconds = 0.5;

std::uint64_t next_milestone(std::uint32_t after) {
  std::uint64_t milestone = 1;
  while (milestone <= after) milestone += 1 + milestone / 10;
  return milestone;
}

State started(State state, const Problem& problem) {
  const int inputs = problem.input.width();
  const int outputs = problem.output.width();
  validate(state.options, inputs, outputs);
  for (int index = std::ssize(state.islands); index < state.options.island_count(); ++index) {
    state.islands.push_back({index, {.seed = Random(state.options.seed, index).bits()}});
  }
  const auto require_fit = [&](const Network& network) {
    if (network.layers[0].width() == inputs && network.layers.back().width() == outputs) return;
    throw InputError("the search to be continued was for other inputs or outputs");
  };
  for (const Champion& champion : state.history) require_fit(champion.network);
  for (const Island& island : state.islands) {
    for (const auto& member : island.population.members) require_fit(member.genome);
  }
  return state;
}

}  // namespace

std::optional<Champion> State::champion() const {
  const auto best = std::ranges::max_element(islands, {}, &Island::leader_fitness);
  if (best == islands.end() || best->population.members.empty()) return {};
  return Champion{generation(), best->leader_fitness, best->population.members[0].genome};
}

Evolution::Evolution(const Problem& problem, State state, Threads threads)
    : state_(started(std::move(state), problem)), breeder_(problem, state_.options, threads) {}

void Evolution::run(const Goal& goal, const Watcher& watcher) {
  const Stopwatch clock;
  const auto has_arrived = [&] {
    const std::uint32_t now = state_.generation();
    if (now == 0 || next_stop(now - 1) != now) return false;
    return std::ranges::max_element(state_.islands, {}, &Island::leader_fitness)->leader_fitness >=
           goal.fitness;
  };

  // The clock only chooses where to pause between the stops, which changes no result.
  const double leg_seconds = carrier_ ? kDelegatedLegSeconds : kLegSeconds;
  double pace = 0;  // generations a second
  while (state_.generation() < goal.generations && !has_arrived()) {
    const std::uint32_t from = state_.generation();
    const double began = clock.seconds();
    if (from > 0 && began >= goal.seconds) return;
    const double reach = std::min<std::uint64_t>(next_stop(from), goal.generations) - from;
    const double stride = std::max(1.0, pace * std::min(leg_seconds, goal.seconds - began));
    const auto length = static_cast<std::uint32_t>(std::ceil(reach / std::ceil(reach / stride)));
    if (!advance(from + length)) return;
    pace = length / (clock.seconds() - began);
    if (watcher && !watcher(state_)) return;
  }
}

bool Evolution::advance(std::uint32_t until) {
  std::vector<Island> islands = state_.islands;
  if (state_.generation() % state_.options.migration_interval == 0) {
    migrate(islands, state_.options);
  }
  std::vector<Leg> legs;
  legs.reserve(islands.size());
  for (Island& island : islands) legs.push_back({std::move(island), until});
  if (!carrier_) {
    breeder_.advance(legs);
  } else if (!carrier_(legs)) {
    return false;
  }
  for (Leg& leg : legs) {
    samples_ += leg.samples;
    state_.islands.at(leg.island.index) = std::move(leg.island);
  }
  if (until == next_milestone(until - 1)) {
    if (auto champion = state_.champion()) state_.history.push_back(std::move(*champion));
  }
  return true;
}

std::uint64_t Evolution::next_stop(std::uint32_t after) const {
  const std::uint64_t interval = state_.options.migration_interval;
  return std::min(next_milestone(after), (after / interval + 1) * interval);
}

}  // namespace synapsex::evolution
