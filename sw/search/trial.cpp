#include "sw/search/trial.hpp"

#include "models/nn/checkpoint.hpp"
#include "models/nn/trainer.hpp"

namespace synapsex::search {
namespace {

constexpr int kTrialEpochs = 4;

}  // namespace

TrialTask::Result TrialTask::operator()(const Request& request) {
  nn::Specification brief = request.specification;
  brief.hyper.epochs = kTrialEpochs;
  Result result;
  std::atomic<bool> stop = false;
  int epochs = 0;
  const auto watch_epoch = [&](const nn::Epoch& epoch) {
    if (++epochs > 1) return;
    result.first_f1 = epoch.validation.scores.f1;
    stop = result.first_f1 < request.bar;
  };
  nn::Model model;
  try {
    model = nn::train(brief, setup_.training,
                      {.seed = setup_.seed,
                       .validation = &setup_.validation,
                       .cancel = &stop,
                       .on_epoch = watch_epoch})
                .model;
  } catch (const nn::Diverged&) {
    return result;
  }
  const nn::Evaluation& score = model.history.best();
  result.fitness = score.scores.f1 + 1e-6 / (1 + score.loss);
  if (result.fitness >= best_sent_) {
    best_sent_ = result.fitness;
    result.checkpoint = nn::encode_checkpoint(model);
  }
  return result;
}

}  // namespace synapsex::search
