// TUNE_GA: a genetic search over dropout, learning rate and structure.
#pragma once

#include "models/tlm/host_services.hpp"
#include "sw/search/genetic.hpp"
#include "sw/search/space.hpp"
#include "sw/search/trial.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::search {

/// Gives the journal for a search, from a text that stands for its images and its size.
using JournalSource = std::function<workers::Journal*(const std::string& identity)>;

/// For a tlm::Tuner. `request.threads` is the number of workers, and never changes the result.
nn::Model tune(const tlm::TuneRequest& request, const JournalSource& journal = {});

struct Trial {
  nn::Specification specification;
  double fitness = 0;  ///< as in TrialTask::Result
  double first_f1 = 0;
  bool dropped = false;  ///< stopped after the first epoch
};

/// Scores each network by a short training run on a sample of the images.
class Tuning final : public Species<Space::Genome> {
 public:
  using Genome = Space::Genome;

  /// `request` must outlive it.
  explicit Tuning(const tlm::TuneRequest& request, const JournalSource& journal = {});

  Genome generate(Random& random) const override { return space_.draw(random); }
  void mutate(Genome& genome, Random& random) const override { space_.nudge(genome, random); }
  Genome reproduce(std::span<const Genome* const> parents, Random& random) const override;
  bool admits(const Genome& genome, std::span<const Genome> siblings) const override;
  std::vector<double> evaluate(std::span<const Genome> genomes) override;

  /// Runs the request's generations. The first trial is the starting point.
  void search();
  /// Every network trained, in order.
  [[nodiscard]] const std::vector<Trial>& trials() const { return trials_; }
  /// Without weights if nothing has been trained.
  [[nodiscard]] const nn::Model& best() const { return best_; }

 private:
  [[nodiscard]] bool cancelled() const { return request_.cancel != nullptr && *request_.cancel; }
  [[nodiscard]] const Trial* find(const nn::Specification& specification) const;
  [[nodiscard]] bool affordable(const nn::Specification& specification) const;
  [[nodiscard]] double median_first_f1() const;
  /// Runs the trials from `first` on.
  void run_trials(std::size_t first, double bar);

  const tlm::TuneRequest& request_;
  Space space_;
  workers::Crew<TrialTask> crew_;
  std::int64_t max_macs_;
  int generation_ = 0;
  std::vector<Trial> trials_;
  std::pair<double, std::ptrdiff_t> best_rank_;  ///< fitness, then the earlier trial
  nn::Model best_;
};

}  // namespace synapsex::search
