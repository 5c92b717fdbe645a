#include "sw/search/tuner.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/team.hpp"
#include "models/nn/trainer.hpp"

namespace synapsex::search {
namespace {

constexpr int kTrialEpochs = 4;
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

}  // namespace

Tuning::Tuning(const tlm::TuneRequest& request)
    : request_(request),
      space_(request.start, request.keep_learning_rate),
      max_macs_(std::max(2 * nn::mac_count(nn::build_graph(request.start)), kAlwaysAffordableMacs)),
      best_{.specification = request.start} {
  const nn::ImageSet& images = *request.images;
  nn::check_images(request.start, images);
  if (request.validation != nullptr) nn::check_images(request.start, *request.validation);
  // The split that training with this seed makes, so that tuning never learns its held-out images.
  const nn::Split split = nn::split_images(images, request.validation,
                                           request.start.hyper.validation_share, request.seed);
  training_ = sample(images, split.training, kTrialTrainingImages, Random(request.seed));
  validation_ = sample(request.validation != nullptr ? *request.validation : images,
                       split.validation, kTrialValidationImages, Random(request.seed));
}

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

void Tuning::run_trial(std::size_t index, double bar, const std::function<void()>& on_step) {
  Trial& trial = trials_[index];
  nn::Specification brief = trial.specification;
  brief.hyper.epochs = kTrialEpochs;
  std::atomic<bool> stop = false;
  int epochs = 0;
  const auto watch_step = [&](const nn::Progress&) {
    if (cancelled()) stop = true;
    on_step();
  };
  const auto watch_epoch = [&](const nn::Epoch& epoch) {
    if (++epochs > 1) return;
    trial.first_f1 = epoch.validation.scores.f1;
    trial.dropped = trial.first_f1 < bar;
    if (trial.dropped) stop = true;
  };
  nn::Model model;
  try {
    model = nn::train(brief, training_,
                      {request_.seed, 1, &validation_, nullptr, &stop, watch_step, watch_epoch})
                .model;
  } catch (const nn::Diverged&) {
    return;
  }
  const nn::Evaluation& score = model.history.best();
  trial.fitness = score.scores.f1 + 1e-6 / (1 + score.loss);

  const std::scoped_lock lock(best_mutex_);
  const std::pair rank(trial.fitness, -static_cast<std::ptrdiff_t>(index));
  if (rank < best_rank_) return;
  best_rank_ = rank;
  best_ = std::move(model);
  best_.specification = trial.specification;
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

  const int count = trials_.size() - first;
  std::atomic<std::size_t> next = first;
  std::atomic<int> finished = 0;
  const std::function<void()> report = [&, caller = std::this_thread::get_id()] {
    if (std::this_thread::get_id() != caller) return;
    request_.reporter.progress(
        "tuning", (generation_ + double(finished) / count) / request_.generations,
        fmt::format("generation {} of {}", generation_ + 1, request_.generations));
  };
  const int threads = std::min(request_.threads, count);
  nn::Team(threads).each(threads, [&](int) {
    for (std::size_t index = next++; index < trials_.size() && !cancelled(); index = next++) {
      run_trial(index, bar, report);
      ++finished;
    }
  });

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

nn::Model tune(const tlm::TuneRequest& request) {
  if (request.generations < 1 || request.generations > kMaxGenerations || request.population < 1 ||
      request.population > kMaxPopulation) {
    throw InputError("tuning needs 1 to {} generations and a population of 1 to {}, not {} and {}",
                     kMaxGenerations, kMaxPopulation, request.generations, request.population);
  }
  Tuning tuning(request);
  tuning.search();
  const bool cancelled = request.cancel != nullptr && *request.cancel;
  if (tuning.best().history.best_epoch == 0 && !cancelled) {
    throw InputError("no network that tuning tried fits the NPU and trains; start from another");
  }
  return tuning.best();
}

}  // namespace synapsex::search
