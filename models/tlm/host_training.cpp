#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "models/compile/lower.hpp"
#include "models/nn/trainer.hpp"
#include "models/tlm/host_commands.hpp"

namespace synapsex::tlm {
namespace {

std::string summarise(std::uint32_t id, const nn::History& history) {
  const nn::Scores& scores = history.best().scores;
  return fmt::format("network {}: validation F1 {:.3f} on {} images, at epoch {} of {}", id,
                     scores.f1, scores.count, history.best_epoch, history.epochs.size());
}

}  // namespace

void Host::tune(std::uint32_t id, int generations, int population, bool keep_learning_rate) {
  Slot& target = trainable(id, "TUNE_GA");
  if (!services_.tuner) throw InputError("TUNE_GA needs a tuner, and this platform has none");
  const TrainingImages& images = services_.data->images(target.specification.input);
  const Reporter& outer = services_.reporter;
  const auto fits = [this](const nn::Graph& graph) {
    try {
      compile::check_fits(graph, options_.configuration);
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  nn::Model winner = services_.tuner(
      {.start = target.specification,
       .images = &images.training,
       .validation = images.own_validation(),
       .generations = generations,
       .population = population,
       .keep_learning_rate = keep_learning_rate,
       .seed = seed_of(id),
       .threads = options_.threads,
       .fits = fits,
       .cancel = options_.interrupt,
       .reporter = {
           [&](std::string_view, double fraction, std::string_view detail) {
             outer.progress(fmt::format("tuning network {}", id), fraction, detail);
           },
           [&](std::string_view line) { outer.note(fmt::format("network {}: {}", id, line)); },
           [&](const Reading& best) {
             outer.reading({best.curve, id, best.position, best.value});
           }}});
  target.specification = winner.specification;
  target.tuned = true;
  target.resumable = false;  // the search's short run is a poor start for a whole schedule
  keep_trained(id, std::move(winner), images);
}

void Host::train(std::uint32_t id, int epochs, float learning_rate, int batch) {
  Slot& target = trainable(id, "TRAIN_ANN");
  const Reporter& reporter = services_.reporter;
  const TrainingOverrides& overrides = options_.overrides;
  nn::Hyperparameters& hyper = target.specification.hyper;
  const auto apply_operands = [&] {
    hyper.epochs = overrides.epochs > 0 ? overrides.epochs : epochs;
    if (learning_rate != 0) hyper.learning_rate = learning_rate;
    if (batch != 0) hyper.batch = batch;
    nn::validate(hyper);
  };
  if (target.tuned && learning_rate != 0 && learning_rate != hyper.learning_rate) {
    reporter.note(fmt::format("network {}: TRAIN_ANN's learning rate {} wins over the tuned {:.3g}",
                              id, learning_rate, hyper.learning_rate));
  }
  apply_operands();
  if (overrides.generations > 0 && !target.tuned) {
    if (learning_rate != 0) {
      reporter.note(fmt::format("network {}: TRAIN_ANN's learning rate {} wins, so it is not tuned",
                                id, learning_rate));
    }
    tune(id, overrides.generations, overrides.population, learning_rate != 0);
    apply_operands();
  }

  const TrainingImages& images = services_.data->images(target.specification.input);
  const std::string stage = fmt::format("training network {}", id);
  std::string last_score;
  double epochs_done = 0;
  nn::Trained trained = services_.trainer(
      target.specification, images.training,
      {.seed = seed_of(id),
       .threads = options_.threads,
       .validation = images.own_validation(),
       .start = target.resumable ? &target.model->network : nullptr,
       .cancel = options_.interrupt,
       .on_step =
           [&](const nn::Progress& at) {
             epochs_done = at.epoch - 1 + 1.0 * at.step / at.steps;
             reporter.reading({Reading::kTrainingLoss, id, epochs_done, at.loss});
             reporter.progress(stage, epochs_done / at.epochs,
                               fmt::format("epoch {}/{}  loss {:.3f}{}", at.epoch, at.epochs,
                                           at.loss, last_score));
           },
       .on_epoch =
           [&](const nn::Epoch& epoch) {
             last_score = fmt::format("  F1 {:.3f}", epoch.validation.scores.f1);
             reporter.reading({Reading::kValidationLoss, id, epochs_done, epoch.validation.loss});
             reporter.reading(
                 {Reading::kValidationF1, id, epochs_done, epoch.validation.scores.f1});
           }});
  if (trained.model.history.best_epoch > 0) reporter.note(summarise(id, trained.model.history));
  target.samples_per_second = trained.samples_per_second;
  target.resumable = true;
  keep_trained(id, std::move(trained.model), images);
}

Host::Slot& Host::trainable(std::uint32_t id, std::string_view command) {
  Slot& target = slot(id);
  if (!target.finalized) {
    throw InputError("network {0} is not built; put CONFIG_ANN {0} FINALIZE before {1}", id,
                     command);
  }
  if (target.model && target.model->notes.contains(nn::kImportedNote)) {
    throw InputError("network {} was imported, and {} needs one that CONFIG_ANN built", id,
                     command);
  }
  if (services_.data == nullptr) throw InputError("{} needs images; give --data DIR", command);
  if (services_.data->class_names() != class_names_) {
    throw InputError(
        "network {} has the classes of a saved set, and the data has others; build it "
        "with a FINALIZE that names no set",
        id);
  }
  services_.storage->require_writable();
  return target;
}

void Host::keep_trained(std::uint32_t id, nn::Model model, const TrainingImages& images) {
  if (model.history.best_epoch > 0) {
    model.preprocessing = images.preprocessing;
    slot(id).model = std::make_shared<const nn::Model>(std::move(model));
    unsaved_ = true;
  }
  stop_if_interrupted();
  hand_over(id, slot(id).model);
}

std::uint64_t Host::seed_of(std::uint32_t id) const { return Random(options_.seed, id).bits(); }

}  // namespace synapsex::tlm
