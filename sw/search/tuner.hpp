// TUNE_GA: a genetic search over dropout, learning rate and structure.
#pragma once

#include <mutex>

#include "models/tlm/host_services.hpp"
#include "sw/search/genetic.hpp"
#include "sw/search/space.hpp"

namespace synapsex::search {

/// A tlm::Tuner. The result does not depend on `request.threads`.
nn::Model tune(const tlm::TuneRequest& request);

struct Trial {
  nn::Specification specification;
  double fitness = 0;    ///< validation F1, and a trifle for a lower loss; 0 if it diverged
  double first_f1 = 0;   ///< after one epoch
  bool dropped = false;  ///< stopped after that epoch
};

/// Scores each network by a short training run on a sample of the images.
class Tuning final : public Species<Space::Genome> {
 public:
  using Genome = Space::Genome;

  /// `request` must outlive it.
  explicit Tuning(const tlm::TuneRequest& request);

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
  void run_trial(std::size_t index, double bar, const std::function<void()>& on_step);

  const tlm::TuneRequest& request_;
  Space space_;
  nn::ImageSet training_;
  nn::ImageSet validation_;
  std::int64_t max_macs_;
  int generation_ = 0;
  std::vector<Trial> trials_;
  std::mutex best_mutex_;
  std::pair<double, std::ptrdiff_t> best_rank_;  ///< fitness, then the earlier trial
  nn::Model best_;
};

}  // namespace synapsex::search
