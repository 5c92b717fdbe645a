#include <bit>
#include <cmath>

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/checkpoint.hpp"
#include "sw/search/tuner.hpp"
#include "tests/support/images.hpp"
#include "tests/support/property.hpp"

using namespace synapsex;
using namespace synapsex::search;
using enum isa::LayerKeyword;

namespace {

/// Fitness is the number of ones above 28, so some genomes die; a word that ends in 000 gives NaN.
struct Ones : Species<std::uint64_t> {
  std::uint64_t generate(Random& random) const override { return random.bits(); }
  void mutate(std::uint64_t& word, Random& random) const override {
    word ^= std::uint64_t{1} << random.below(64);
  }
  std::uint64_t reproduce(std::span<const std::uint64_t* const> parents,
                          Random& random) const override {
    const std::uint64_t mask = random.bits();
    return (*parents.front() & mask) | (*parents.back() & ~mask);
  }
  std::vector<double> evaluate(std::span<const std::uint64_t> words) override {
    std::vector<double> fitness;
    for (const std::uint64_t word : words) {
      fitness.push_back(word % 8 == 0 ? NAN : std::popcount(word) - 28.0);
    }
    return fitness;
  }
};

Population<std::uint64_t> evolve(Population<std::uint64_t> population, int generations, int size) {
  Ones species;
  while (generations-- > 0) advance(population, species, {.size = size});
  return population;
}

tlm::TuneRequest poor_request(const nn::ImageSet& images) {
  return {.start = {images.shape,
                    {{4, kLeakyRelu}},
                    4,
                    int(images.class_names.size()),
                    {.dropout = 0.5F, .learning_rate = 0.0001F, .min_steps = 60}},
          .images = &images,
          .generations = 5,
          .population = 8};
}

const nn::ImageSet kImages = testing::pattern_images(std::vector(6, 60));

}  // namespace

TEST_CASE("evolution finds the word of all ones") {
  CHECK(evolve({}, 100, 30).members.front().genome == ~std::uint64_t{0});
}

TEST_CASE("the best never gets worse, the unfit die, and a resumed search equals a straight one") {
  testing::check_property([](std::uint64_t seed, std::uint8_t small) {
    const int size = 2 + small % 12;
    const auto stopped = evolve({seed}, 3, size);
    const auto resumed = evolve(stopped, 4, size);
    RC_ASSERT(bool{resumed == evolve({seed}, 7, size)});
    RC_ASSERT(std::ssize(resumed.members) <= size);
    for (const auto& member : resumed.members) RC_ASSERT(member.fitness > 0);
    if (!stopped.members.empty()) {
      RC_ASSERT(resumed.members.at(0).fitness >= stopped.members[0].fitness);
    }
  });
}

TEST_CASE("the space holds the starting network, and varies depth and heads or else width") {
  const nn::Specification ann0 = nn::standard_network("ann0", 3);
  const Space transformers(ann0, false);
  CHECK(transformers.express(transformers.start()) == ann0);
  const nn::Specification least = transformers.express({});
  CHECK(least.layers == std::vector<nn::LayerSpecification>{{7, kPatch}, {64, kTransformer}});
  CHECK(least.heads == 1);

  nn::Specification dense{.layers = {{8, kConv}, {2, kPool}, {10, kRelu}}};
  dense.hyper.learning_rate = 0.0037F;
  const nn::Specification narrow = Space(dense, true).express({});
  CHECK(narrow.layers == std::vector<nn::LayerSpecification>{{2, kConv}, {2, kPool}, {3, kRelu}});
  CHECK(narrow.hyper.learning_rate == 0.0037F);
}

TEST_CASE("tuning raises F1 from a poor start, drops weak trials and repeats none") {
  const tlm::TuneRequest request = poor_request(kImages);
  Tuning tuning(request);
  tuning.search();
  const std::vector<Trial>& trials = tuning.trials();
  CHECK(trials.front().specification == request.start);
  CHECK(trials.front().fitness < 0.5);
  CHECK(tuning.best().history.best().scores.f1 > 0.9);
  CHECK(tuning.best().specification == std::ranges::max(trials, {}, &Trial::fitness).specification);
  CHECK(nn::build_graph(tuning.best().specification).layers == tuning.best().network.graph.layers);
  CHECK(std::ranges::count(trials, true, &Trial::dropped) > 0);
  for (const Trial& trial : trials) {
    CHECK(std::ranges::count(trials, trial.specification, &Trial::specification) == 1);
  }
  const std::size_t before = trials.size();
  const Space::Genome start = Space(request.start, false).start();
  CHECK(tuning.evaluate(std::array{start, start}) == std::vector(2, trials.front().fitness));
  CHECK(trials.size() == before);
}

TEST_CASE("one thread and eight tune to the same bytes") {
  tlm::TuneRequest request = poor_request(kImages);
  const std::string alone = nn::encode_checkpoint(tune(request));
  request.threads = 8;
  CHECK(bool{nn::encode_checkpoint(tune(request)) == alone});
}

TEST_CASE("tuning tries only what fits the NPU, and ends when the choices run out") {
  tlm::TuneRequest request = poor_request(kImages);
  request.keep_learning_rate = true;
  request.fits = [](const nn::Graph& graph) { return graph.layers[2].shape.channels == 4; };
  Tuning tuning(request);
  tuning.search();
  CHECK(tuning.trials().size() == 6);  // one for each dropout
  request.fits = [](const nn::Graph&) { return false; };
  CHECK_THROWS_AS(tune(request), InputError);
}

TEST_CASE("cancelled tuning gives the best so far") {
  std::atomic<bool> cancel = true;
  tlm::TuneRequest request = poor_request(kImages);
  request.cancel = &cancel;
  CHECK(tune(request).history.best_epoch == 0);
  cancel = false;
  int generations = 0;
  request.reporter.note = [&](std::string_view) { cancel = ++generations == 2; };
  CHECK(tune(request).history.best_epoch > 0);
  CHECK(generations == 2);
}

TEST_CASE("a search of no generations or no members is refused") {
  tlm::TuneRequest request = poor_request(kImages);
  request.population = 0;
  CHECK_THROWS_AS(tune(request), InputError);
  request.population = 1;
  request.generations = -1;
  CHECK_THROWS_AS(tune(request), InputError);
}
