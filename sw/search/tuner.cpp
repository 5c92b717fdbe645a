#include "sw/search/tuner.hpp"

#include <algorithm>
#include <numeric>

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/checkpoint.hpp"
#include "models/nn/trainer.hpp"

namespace synapsex::search {
namespace {

constexpr int kTrialTrainingImages = 3200;
constexpr int kTrialValidationImages = 2000;
constexpr int kMaxGenerations = 1000;
constexpr int kMaxPopulation = 1000;
/// A candidate may cost twice the starting network, or this much if that is more.
constexpr std::int64_t kAlwaysAffordableMacs = 4'000'000;

/// About `wanted` of these images, with an equal allowance for each class.
nn::ImageSet sample(const nn::ImageSet& images, std::vector<int> indices, int wanted,
                    Random random) {
  constexpr int kLeastAllowance = 4;
  const int classes = images.class_names.size();
  std::vector allowance(classes, std::ssize(indices) <= wanted
                                     ? wanted
                                     : std::max(kLeastAllowance, wanted / classes));
  nn::ImageSet chosen{.shape = images.shape, .class_names = images.class_names};
  random.shuffle(indices);
  for (const int index : indices) {
    if (allowance[images.labels[index]]-- <= 0) continue;
    chosen.labels.push_back(images.labels[index]);
    std::ranges::copy(images.image(index), std::back_inserter(chosen.pixels));
  }
  return chosen;
}

workers::Crew<TrialTask> make_crew(const tlm::TuneRequest& request, const JournalSource& journal) {
  const nn::ImageSet& images = *request.images;
  nn::check_images(request.start, images);
  if (request.validation != nullptr) nn::check_images(request.start, *request.validation);
  // The split that training with this seed makes, so that tuning never learns its held-out images.
  const nn::Split split = nn::split_images(images, request.validation,
                                           request.start.hyper.validation_share, request.seed);
  const TrialTask::Setup setup{
      sample(images, split.training, kTrialTrainingImages, Random(request.seed)),
      sample(request.validation != nullptr ? *request.validation : images, split.validation,
             kTrialValidationImages, Random(request.seed)),
      request.seed};
  workers::Pool pool{request.threads, request.cancel};
  if (journal) {
    const std::size_t hash = std::hash<std::string>{}(
        workers::pack(setup) + workers::pack(TrialTask::Request{request.start}));
    pool.journal = journal(fmt::format("{:x} {} {} {}", hash, request.generations,
                                       request.population, request.keep_learning_rate));
  }
  return {pool, setup};
}

}  // namespace

Tuning::Tuning(const tlm::TuneRequest& request, const JournalSource& journal)
    : request_(request),
      space_(request.start, request.keep_learning_rate),
      crew_(make_crew(request, journal)),
      max_macs_(std::max(2 * nn::mac_count(nn::build_graph(request.start)), kAlwaysAffordableMacs)),
      best_{.specification = request.start} {}

Tuning::Genome Tuning::reproduce(std::span<const Genome* const> parents, Random& random) const {
  Genome child;
  for (std::size_t gene = 0; gene < child.size(); ++gene)
    child[gene] = (*random.pick(parents))[gene];
  return child;
}

const Trial* Tuning::find(const nn::Specification& specification) const {
  const auto found = std::ranges::find(trials_, specification, &Trial::specification);
  return found == trials_.end() ? nullptr : &*found;
}

bool Tuning::affordable(const nn::Specification& specification) const {
  try {
    const nn::Graph graph = nn::build_graph(specification);
    return nn::mac_count(graph) <= max_macs_ && request_.fits(graph);
  } catch (const InputError&) {
    return false;  // past the limits on a network's size
  }
}

bool Tuning::admits(const Genome& genome, std::span<const Genome> siblings) const {
  const nn::Specification specification = space_.express(genome);
  return std::ranges::count(siblings, genome) == 0 && find(specification) == nullptr &&
         affordable(specification);
}

double Tuning::median_first_f1() const {
  std::vector<double> scores;
  for (const Trial& trial : trials_) scores.push_back(trial.first_f1);
  std::ranges::sort(scores);
  return scores.empty() ? 0 : scores[scores.size() / 2];
}

void Tuning::run_trials(std::size_t first, double bar) {
  // The largest first, so that the workers end the generation together.
  std::vector<std::size_t> order(trials_.size() - first);
  std::iota(order.begin(), order.end(), first);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
    return nn::mac_count(nn::build_graph(trials_[index].specification));
  });
  const auto report = [&](std::size_t finished) {
    request_.reporter.progress(
        "tuning", (generation_ + double(finished) / order.size()) / request_.generations,
        fmt::format("generation {} of {}", generation_ + 1, request_.generations));
  };
  const auto next = [&](std::size_t place) -> std::optional<TrialTask::Request> {
    if (place == order.size()) return {};
    return {{trials_[order[place]].specification, bar}};
  };
  const auto done = [&](std::size_t place, const TrialTask::Result& result) {
    Trial& trial = trials_[order[place]];
    trial.fitness = result.fitness;
    trial.first_f1 = result.first_f1;
    trial.dropped = result.fitness > 0 && result.first_f1 < bar;
    const std::pair rank(trial.fitness, -static_cast<std::ptrdiff_t>(order[place]));
    if (trial.fitness > 0 && rank > best_rank_) {
      best_rank_ = rank;
      best_ = nn::decode_checkpoint(result.checkpoint);
      best_.specification = trial.specification;
    }
    report(place + 1);
    return true;
  };
  if (!order.empty()) report(0);
  crew_.stream(next, done);
}

std::vector<double> Tuning::evaluate(std::span<const Genome> genomes) {
  // The bar comes from earlier generations alone, so no trial depends on another's timing.
  const double bar = median_first_f1();
  const std::size_t first = trials_.size();
  for (const Genome& genome : genomes) {
    nn::Specification specification = space_.express(genome);
    if (find(specification) == nullptr && affordable(specification)) {
      trials_.push_back({std::move(specification)});
    }
  }
  run_trials(first, bar);

  std::vector<double> fitness;
  for (const Genome& genome : genomes) {
    const Trial* trial = find(space_.express(genome));
    fitness.push_back(trial != nullptr ? trial->fitness : 0);
  }
  return fitness;
}

void Tuning::search() {
  Population<Genome> population{request_.seed};
  const int size = request_.population;
  const Breeding breeding{.size = size, .elite = std::max(1, size / 4), .immigrants = size / 8};
  for (generation_ = 0; generation_ < request_.generations; ++generation_) {
    advance(population, *this, breeding,
            generation_ == 0 ? std::vector{space_.start()} : std::vector<Genome>{});
    if (cancelled()) return;
    if (best_.history.best_epoch == 0) continue;
    request_.reporter.reading({tlm::Reading::kTunedF1, 0, generation_ + 1.0, best_rank_.first});
    request_.reporter.note(
        fmt::format("generation {}: best validation F1 {:.3f} (from {:.3f}); {} networks tried, {} "
                    "dropped early",
                    generation_ + 1, best_rank_.first, trials_.front().fitness, trials_.size(),
                    std::ranges::count(trials_, true, &Trial::dropped)));
  }
}

nn::Model tune(const tlm::TuneRequest& request, const JournalSource& journal) {
  if (request.generations < 1 || request.generations > kMaxGenerations || request.population < 1 ||
      request.population > kMaxPopulation) {
    throw InputError("tuning needs 1 to {} generations and a population of 1 to {}, not {} and {}",
                     kMaxGenerations, kMaxPopulation, request.generations, request.population);
  }
  Tuning tuning(request, journal);
  tuning.search();
  const bool cancelled = request.cancel != nullptr && *request.cancel;
  if (tuning.best().history.best_epoch == 0 && !cancelled) {
    throw InputError("no network that tuning tried fits the NPU and trains; start from another");
  }
  return tuning.best();
}

}  // namespace synapsex::search
