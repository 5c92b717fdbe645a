#include <atomic>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/nn/graph.hpp"
#include "sw/evolution/checkpoint.hpp"
#include "sw/evolution/npu.hpp"
#include "tests/support/property.hpp"

namespace synapsex::evolution {
namespace {

using testing::check_property;
using Floats = std::vector<float>;

struct Direct final : Input, Output {
  int size;

  explicit Direct(int width) : size(width) {}
  [[nodiscard]] int width() const override { return size; }
  void convert(std::span<const float> observation, std::vector<Feature>& features) const override {
    for (int at = 0; at < size; ++at) features.push_back({at, observation[at]});
  }
  void convert(Values /*values*/) const override {}
};

/// A problem with nothing to convert.
struct Plain final : Fitness {
  Direct input;
  Direct output;
  std::function<void(Trial&)> judgement;

  Plain(int inputs, int outputs, std::function<void(Trial&)> function = {})
      : input(inputs), output(outputs), judgement(std::move(function)) {}
  void judge(Trial& trial) const override { judgement(trial); }
  [[nodiscard]] Problem problem() const { return {input, output, *this}; }
};

void judge_xor(Trial& trial) {
  double error = 0;
  for (const Floats& row : {Floats{0, 0, 0}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}}) {
    const double miss = std::abs(trial.evaluate(row)[0] - row[2]);
    trial.score.fitness += miss < 0.25 ? 0.25 : 0;
    error += miss * miss;
  }
  trial.score.guide = 1 / (1 + error);
}

/// Random ends and limits, and networks within them.
struct Family {
  Random random;
  int inputs = random.between(1, 24);
  int outputs = random.between(1, std::min(inputs, 4));
  Limits limits{random.between(2, 6), random.between(outputs, 20), random.uniform(0.1F, 2)};

  Network grown() {
    Network network = generate(inputs, outputs, limits, random);
    for (int left = random.between(0, 30); left > 0; --left) {
      mutate(network, limits, {0.5F, 0.2F, 0.9F}, random);
    }
    return network;
  }
  Floats observations(int count) {
    Floats values(count * inputs);
    for (float& value : values) value = random.chance(0.5F) ? 0 : random.uniform(-1, 1);
    return values;
  }
  /// The rules, written apart from obeys().
  void check(const Network& network) const {
    const std::vector<int> widths = network.widths();
    RC_ASSERT(std::ranges::is_sorted(widths, std::greater()));
    RC_ASSERT(widths.front() == inputs && widths.back() == outputs);
    RC_ASSERT(widths.size() >= 2U && std::ssize(widths) <= limits.max_layers);
    RC_ASSERT(widths[1] <= limits.max_nodes);
    bool is_within = true;
    for (std::size_t at = 1; at < widths.size(); ++at) {
      RC_ASSERT(std::ssize(network.layers[at].axioms) == widths[at - 1] * widths[at]);
      for (const Axiom& axiom : network.layers[at].axioms) {
        is_within &= std::abs(axiom.weight) <= limits.max_weight;
      }
      for (const Node& node : network.layers[at].nodes) {
        is_within &= std::abs(node.bias) <= limits.max_weight &&
                     std::ranges::count(limits.operations, node.operation) == 1;
      }
    }
    RC_ASSERT(is_within && obeys(network, limits));
  }
};

Floats copy(std::span<const float> values) { return {values.begin(), values.end()}; }

Network single(Operation operation, float bias, float even, float odd) {
  return {{{std::vector<Node>(2)}, {{{operation, bias}}, {{even}, {odd}}}}};
}

TEST_CASE("each operation gives the value worked out by hand, alone and in a batch") {
  // The left side is 0.5 + 2 * 1.25 = 3, and the right is -1 * 4.5.
  const Floats expected{-1.5F, 7.5F, -13.5F, -2 / 3.0F, -1, -0.6F, 4 / 13.0F, -0.75F, 0, -0.1875F};
  const Floats input{1.25F, 4.5F};
  const Batch batch(Direct(2), input, 2);
  Batch::Workspace workspace;
  for (const Operation operation : all_operations()) {
    const Network network = single(operation, 0.5F, 2, -1);
    const doctest::Approx value(expected.at(static_cast<int>(operation)));
    CHECK(Stream(network).evaluate(input)[0] == value);
    CHECK(batch.evaluate(network, 0, workspace)[0][0] == value);
  }
  const Network quotient = single(Operation::kQuotient, 0, 1, 1);
  CHECK(Stream(quotient).evaluate(Floats{5, 0})[0] == 0);
}

TEST_CASE("the shape rules hold under any mutation and any number of parents") {
  check_property([](std::uint64_t seed) {
    Family family{Random(seed)};
    family.random.shuffle(family.limits.operations);
    family.limits.operations.resize(family.random.between(1, kOperationNames.size()));
    std::vector<Network> networks(family.random.between(1, 9));
    std::vector<const Network*> parents;
    for (Network& network : networks) {
      family.check(network = family.grown());
      parents.push_back(&network);
    }
    for (int round = 0; round < 10; ++round) {
      Network child = reproduce(parents, family.random);
      family.check(child);
      mutate(child, family.limits, {1, 1, 1}, family.random);
      family.check(child);
      networks[round % networks.size()] = child;
    }
  });
}

TEST_CASE("a mutation changes a weight, less often adds a node, and still less often a layer") {
  Random random(1);
  const Network parent{{{std::vector<Node>(4)},
                        {std::vector<Node>(2), std::vector<Axiom>(8)},
                        {std::vector<Node>(1), std::vector<Axiom>(2)}}};
  int weights = 0;
  int nodes = 0;
  int layers = 0;
  for (int round = 0; round < 10'000; ++round) {
    Network child = parent;
    mutate(child, {}, {}, random);
    ++(child.depth() > 3 ? layers : child.layers[1].width() > 2 ? nodes : weights);
    REQUIRE(child != parent);
  }
  CHECK(weights > 10 * nodes);
  CHECK(nodes > 2 * layers);
  CHECK(layers > 0);
}

TEST_CASE("parents mix in random shares, and are alike in their chances") {
  const std::array networks{single(Operation::kSum, 1, 0, 0), single(Operation::kSum, 0, 1, 0),
                            single(Operation::kSum, 0, 0, 1)};
  const std::array parents{&networks[0], &networks[1], &networks[2]};
  Random random(1);
  CHECK(reproduce(std::span(parents).first(1), random) == networks[0]);
  int above_half = 0;
  for (int round = 0; round < 2000; ++round) {
    const auto [nodes, axioms] = reproduce(parents, random).layers[1];
    REQUIRE(nodes[0].bias + axioms[0].weight + axioms[1].weight == doctest::Approx(1));
    above_half += nodes[0].bias > 0.5F ? 1 : 0;
  }
  CHECK(std::abs(above_half - 500) < 70);  // a quarter of the triangle of shares
}

TEST_CASE("a stream gives the direct result of the input as many cycles ago as it has layers") {
  check_property([](std::uint64_t seed) {
    Family family{Random(seed)};
    const Network network = family.grown();
    Stream stream(network);
    std::vector<Floats> direct;
    for (int cycle = 1; cycle <= 12; ++cycle) {
      const Floats input = family.observations(1);
      direct.push_back(copy(Stream(network).evaluate(input)));
      const Floats stepped = copy(stream.step(input));
      if (cycle >= network.depth()) RC_ASSERT(stepped == direct[cycle - network.depth()]);
    }
  });
  const Network adder = single(Operation::kSum, 0, 1, 1);
  Stream stream(adder);
  CHECK(stream.step(Floats{1, 2})[0] == 0);
  CHECK(stream.step(Floats{7, 7})[0] == 3);
}

TEST_CASE("a batch gives what a stream does, and splitting layers over threads changes nothing") {
  nn::Team team(3);
  check_property(
      [&](std::uint64_t seed) {
        Family family{Random(seed)};
        // These two magnify the difference that a fused multiply-add makes.
        std::erase(family.limits.operations, Operation::kQuotient);
        std::erase(family.limits.operations, Operation::kProduct);
        const Network network = family.grown();
        const std::size_t count = family.random.between(1, 300);
        const Floats inputs = family.observations(count);
        const Batch batch(Direct(family.inputs), inputs, family.inputs);
        const std::size_t sample = family.random.below(count);
        const auto input = std::span(inputs).subspan(sample * family.inputs, family.inputs);
        const Floats expected = copy(Stream(network).evaluate(input));
        RC_ASSERT(copy(Stream(network, {&team, 0}).evaluate(input)) == expected);

        std::array<Batch::Workspace, 2> room;
        const std::size_t part = sample / Batch::kPartSamples;
        const Values whole = batch.evaluate(network, part, room[0]);
        const Values split = batch.evaluate(network, part, room[1], {&team, 0});
        for (int node = 0; node < family.outputs; ++node) {
          const float value = whole[node][sample % Batch::kPartSamples];
          RC_ASSERT(value == doctest::Approx(expected[node]).epsilon(1e-3));
          RC_ASSERT(copy(whole[node]) == copy(split[node]));
        }
      },
      200);
}

TEST_CASE("only a layer above the set size is split") {
  nn::Team team(2);
  const auto runs = [&](std::size_t above) {
    std::atomic<int> count = 0;
    Splitter{&team, above}(passing_layer(4), 4, [&](int, int) { ++count; });
    return count.load();
  };
  CHECK(runs(15) == 2);
  CHECK(runs(16) == 1);
}

TEST_CASE("no overflow, division by zero or bad input gives a NaN") {
  const Floats extremes{0, 1e-42F, 1, -1, 3e38F, -3e38F, INFINITY, -INFINITY, NAN};
  check_property([&](std::uint64_t seed) {
    Family family{Random(seed)};
    family.limits.max_layers = 12;
    Network network = family.grown();
    for (AbstractionLayer& layer : network.layers) {
      for (Node& node : layer.nodes) node = {family.random.pick(family.limits.operations), 0};
      for (Axiom& axiom : layer.axioms) axiom.weight = kMaxWeight * family.random.between(-1, 1);
    }
    Floats input(family.inputs);
    for (float& value : input) value = family.random.pick(extremes);
    Batch::Workspace workspace;
    const Values batched =
        Batch(Direct(family.inputs), input, family.inputs).evaluate(network, 0, workspace);
    const Floats streamed = copy(Stream(network).evaluate(input));
    for (int node = 0; node < family.outputs; ++node) {
      RC_ASSERT(std::abs(batched[node][0]) <= kMaxValue && std::abs(streamed[node]) <= kMaxValue);
    }
  });
  const Plain careless(2, 1, [](Trial& trial) { trial.score = {NAN, INFINITY}; });
  const Network network = single(Operation::kSum, 0, 1, 1);
  const Score score = Trial(network, careless.problem()).run();
  CHECK(score.fitness == 0);
  CHECK(score.rank() == 0);
}

TEST_CASE("a network that runs out of work is stopped, and ranked by its score so far") {
  const Plain endless(2, 1, [](Trial& trial) {
    for (;; ++trial.score.fitness) trial.step(Floats{1, 1});
  });
  Evolution search(endless.problem(), {{.work_limit = 101}});
  search.run({.generations = 3});
  CHECK(search.state().history.back().fitness == 50);  // the least network has two axioms
}

TEST_CASE("networks with no fitness are deleted, and new ones take their places") {
  const Plain picky(2, 1, [](Trial& trial) { trial.score = {trial.evaluate(Floats{1, 1})[0], 1}; });
  Evolution search(picky.problem(), {{.population = 40, .islands = 1}});
  search.run({.generations = 1});
  const auto& members = search.state().islands[0].population.members;
  CHECK(search.state().islands[0].alive < 35);
  for (const auto& member : members) CHECK(Stream(member.genome).evaluate(Floats{1, 1})[0] > 0);
  search.run({.generations = 2});
  CHECK(search.samples() == 40 + 30);  // the best quarter lives on untested

  const Plain hopeless(2, 1, [](Trial&) {});
  Evolution barren(hopeless.problem(), {});
  barren.run({.generations = 600, .fitness = 1});
  CHECK_FALSE(barren.state().champion());
}

TEST_CASE("a search solves XOR, and stops at its target") {
  const Plain xor_problem(2, 1, judge_xor);
  Evolution search(xor_problem.problem(), {});
  search.run({.generations = 5000, .fitness = 1});
  CHECK(search.state().history.back().fitness == 1);
  CHECK(search.state().generation() < 5000);
}

TEST_CASE("a search resumed at any generation, on any threads, equals a straight one") {
  const Plain xor_problem(2, 1, judge_xor);
  check_property(
      [&](std::uint64_t seed) {
        Random random(seed);
        const State start{{.seed = seed,
                           .rates = {0.2F, 0.1F},
                           .population = random.between(2, 20),
                           .islands = random.between(1, 5),
                           .migration_interval = 1 + random.below(8)}};
        Evolution straight(xor_problem.problem(), start);
        straight.run({.generations = 30});
        const auto threads = [&] { return Threads{random.between(1, 8), random.below(5)}; };
        Evolution first(xor_problem.problem(), start, threads());
        first.run({.generations = random.below(31)});
        const Checkpoint saved = parse_checkpoint(encode_checkpoint(first.state()), "saved");
        Evolution second(xor_problem.problem(), saved.state, threads());
        second.run({.generations = 30});
        RC_ASSERT(second.state() == straight.state());
        RC_ASSERT(first.samples() + second.samples() == straight.samples());
      },
      25);
}

TEST_CASE("limits that allow no network, and a search for other inputs, are refused") {
  const Plain widening(1, 2);
  CHECK_THROWS_AS(Evolution(widening.problem(), {}), InputError);
  const Plain plain(8, 3, [](Trial& trial) { trial.score.fitness = 1; });
  for (const Limits& limits : {Limits{1}, {3, 2}, {3, 8, 0}, {3, 8, NAN}, {3, 8, 1, {}}}) {
    CHECK_THROWS_AS(Evolution(plain.problem(), {{.limits = limits}}), InputError);
  }
  Evolution search(plain.problem(), {});
  search.run({.generations = 1});
  CHECK_THROWS_AS(Evolution(Plain(9, 3).problem(), search.state()), InputError);
}

TEST_CASE("a frozen network has the evolved one's values") {
  check_property([](std::uint64_t seed) {
    Family family{Random(seed)};
    family.limits.operations = npu_operations();
    const Network network = family.grown();
    Floats values = family.observations(1);
    const Floats expected = copy(Stream(network).evaluate(values));
    const nn::FrozenNetwork frozen = freeze(network, 1);
    for (std::size_t index = 1; index < frozen.layers.size(); ++index) {
      Floats sums = frozen.layers[index].bias;
      const Floats& weights = frozen.layers[index].weights;
      for (std::size_t at = 0; at < weights.size(); ++at) {
        sums[at / values.size()] += weights[at] * values[at % values.size()];
      }
      if (frozen.graph.layers[index].activation == nn::Activation::kRelu) {
        for (float& sum : sums) sum = std::max(sum, 0.0F);
      }
      values = sums;
    }
    RC_ASSERT(values.size() == expected.size());
    for (int node = 0; node < family.outputs; ++node) {
      RC_ASSERT(values[node] == doctest::Approx(expected[node]).epsilon(1e-3));
    }
  });
  CHECK_THROWS_AS(freeze(single(Operation::kWave, 0, 1, 1), 1), InputError);
}

TEST_CASE("a checkpoint of version 1 opens, and any damage to it is refused") {
  const std::string bytes = read_file(FIXTURES "/version_1.evolution");
  const auto [state, notes] = parse_checkpoint(bytes, "fixture");
  CHECK(state.options.seed == 7);
  CHECK(state.options.population == 4);
  CHECK(state.generation() == 5);
  CHECK(state.history.back().network.layers[0].width() == 4 + 9);
  CHECK(notes.at("size") == 4);
  CHECK(encode_checkpoint(state, notes) == bytes);

  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 0x40;
    REQUIRE_THROWS_AS(parse_checkpoint(changed, "changed"), InputError);
    REQUIRE_THROWS_AS(parse_checkpoint(bytes.substr(0, at), "cut"), InputError);
  }
  CHECK_THROWS_WITH(parse_checkpoint(std::string("SynapseX evolution\n\2\0\0\0", 23), "new"),
                    doctest::Contains("new: it has format version 2"));
}

}  // namespace
}  // namespace synapsex::evolution
