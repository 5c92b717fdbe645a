// Compares TUNE_GA 5 8, from poor starting values, with random search over the same choices for the
// same processor time. Prints one line of JSON for each seed.
#include <sys/times.h>
#include <unistd.h>

#include "models/base/error.hpp"
#include "sw/data/folders.hpp"
#include "sw/data/images.hpp"
#include "sw/search/tuner.hpp"

namespace {

using namespace synapsex;

constexpr int kSeeds = 5;

/// A worker counts once it has ended.
double cpu_seconds() {
  tms used{};
  times(&used);
  return double(used.tms_utime + used.tms_stime + used.tms_cutime + used.tms_cstime) /
         double(sysconf(_SC_CLK_TCK));
}

nn::Specification poor_start(int classes) {
  using enum isa::LayerKeyword;
  return {.layers = {{7, kPatch}, {16, kTransformer}},
          .heads = 1,
          .classes = classes,
          .hyper = {.dropout = 0.5F, .learning_rate = 0.0001F}};
}

struct Outcome {
  double f1 = 0;
  int trials = 0;
};

/// Trains each draw in full. The last may run past the time, and still counts.
Outcome random_search(const tlm::TuneRequest& request, double seconds) {
  const double deadline = cpu_seconds() + seconds;
  Random random(request.seed);
  std::vector<search::Space::Genome> tried;
  Outcome outcome;
  for (int draws = 0; cpu_seconds() < deadline && draws < 100'000; ++draws) {
    search::Tuning tuning(request);
    const search::Space::Genome genome = tuning.generate(random);
    if (!tuning.admits(genome, tried)) continue;
    tried.push_back(genome);
    outcome = {std::max(outcome.f1, tuning.evaluate({&genome, 1})[0]), outcome.trials + 1};
  }
  return outcome;
}

void compare(const nn::ImageSet& images, std::uint64_t seed) {
  const tlm::TuneRequest request{.start = poor_start(images.class_names.size()),
                                 .images = &images,
                                 .generations = 5,
                                 .population = 8,
                                 .seed = seed};
  const double start = cpu_seconds();
  double start_f1 = 0;
  Outcome genetic;
  {
    search::Tuning tuning(request);
    tuning.search();
    start_f1 = tuning.trials().front().fitness;
    genetic = {tuning.best().history.best().scores.f1, int(tuning.trials().size())};
  }
  const double seconds = cpu_seconds() - start;
  const Outcome random = random_search(request, seconds);
  fmt::print(R"({{"seed": {}, "cpu_seconds": {:.1f}, "start_f1": {:.4f}, "genetic_f1": {:.4f}, )"
             R"("genetic_trials": {}, "random_f1": {:.4f}, "random_trials": {}}})"
             "\n",
             seed, seconds, start_f1, genetic.f1, genetic.trials, random.f1, random.trials);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw InputError("usage: tuning_benchmark FOLDER_OF_CLASSES");
  const data::ClassFolders found = data::list_classes(argv[1]);
  const nn::Shape shape = nn::Specification{}.input;
  data::LoadedImages loaded = data::read_images(found.files, shape, {}, found.folder);
  if (!loaded.failures.empty()) throw InputError("{}", loaded.failures.begin()->second);
  const nn::ImageSet images{shape, std::move(loaded.pixels), found.labels, found.class_names};
  for (int seed = 1; seed <= kSeeds; ++seed) compare(images, seed);
} catch (const InputError& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
