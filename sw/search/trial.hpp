// One short training run of the tuner, as a task for a worker.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "models/nn/images.hpp"
#include "models/nn/specification.hpp"

namespace synapsex::search {

class TrialTask {
 public:
  static constexpr std::string_view kName = "tune";

  struct Setup {
    nn::ImageSet training;
    nn::ImageSet validation;
    std::uint64_t seed = 1;

    void fields(auto& archive) {
      for (nn::ImageSet* set : {&training, &validation}) {
        archive(set->shape, set->pixels, set->labels, set->class_names);
      }
      archive(seed);
    }
  };

  struct Request {
    nn::Specification specification;
    double bar = 0;  ///< the run ends if its first epoch's F1 is below this

    /// The bindings stop compiling when a member is added and not listed.
    void fields(auto& archive) {
      auto& [input, layers, heads, classes, hyper] = specification;
      auto& [dropout, rate, batch, epochs, patience, min_epochs, min_steps, share, decay,
             augmentation] = hyper;
      auto& [flip, shift, degrees] = augmentation;
      std::uint64_t depth = layers.size();
      archive(input, depth, heads, classes, dropout, rate, batch, epochs, patience, min_epochs,
              min_steps, share, decay, flip, shift, degrees, bar);
      layers.resize(depth);
      for (auto& [size, keyword] : layers) archive(size, keyword);
    }
  };

  struct Result {
    double fitness = 0;   ///< validation F1, and a trifle for a lower loss; 0 if it diverged
    double first_f1 = 0;  ///< after one epoch
    /// Empty if this worker has sent better weights before. The winner's always come.
    std::string checkpoint;

    void fields(auto& archive) { archive(fitness, first_f1, checkpoint); }
  };

  explicit TrialTask(Setup setup) : setup_(std::move(setup)) {}
  Result operator()(const Request& request);

 private:
  Setup setup_;
  double best_sent_ = 0;
};

}  // namespace synapsex::search
