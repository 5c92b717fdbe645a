// What the host commands need from the software around the neural IP.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "models/nn/images.hpp"
#include "models/nn/model.hpp"
#include "models/nn/trainer.hpp"

namespace synapsex::tlm {

struct TrainingImages {
  nn::ImageSet training;
  nn::ImageSet validation;    ///< empty unless the data brings its own
  std::string preprocessing;  ///< for nn::Model

  [[nodiscard]] const nn::ImageSet* own_validation() const {
    return validation.count() > 0 ? &validation : nullptr;
  }
};

/// The labelled images to learn from.
class DataSet {
 public:
  virtual ~DataSet() = default;
  virtual const std::vector<std::string>& class_names() = 0;
  virtual bool is_colour() = 0;
  /// Valid until the next call.
  virtual const TrainingImages& images(nn::Shape shape) = 0;
};

/// The picture to classify, as the bytes that a model takes.
using InputImage = std::function<std::vector<std::uint8_t>(const nn::Model&)>;

/// One point of a network's learning curves.
struct Reading {
  enum Curve { kTrainingLoss, kValidationLoss, kValidationF1, kTunedF1 } curve = kTrainingLoss;
  std::uint32_t network = 0;
  /// Epochs done, with a fraction while one is under way; generations for kTunedF1.
  double position = 0;
  double value = 0;
};

/// How long work reports. Called on the thread that runs the command.
struct Reporter {
  std::function<void(std::string_view stage, double fraction, std::string_view detail)> progress =
      [](std::string_view, double, std::string_view) {};
  std::function<void(std::string_view line)> note = [](std::string_view) {};
  std::function<void(const Reading&)> reading = [](const Reading&) {};
};

struct TuneRequest {
  nn::Specification start;
  const nn::ImageSet* images = nullptr;
  const nn::ImageSet* validation = nullptr;  ///< null: split `images`
  int generations = 0;
  int population = 0;
  bool keep_learning_rate = false;
  std::uint64_t seed = 1;
  int threads = 1;
  /// False for a structure that the NPU cannot run. Any thread may call it.
  std::function<bool(const nn::Graph&)> fits = [](const nn::Graph&) { return true; };
  const std::atomic<bool>* cancel = nullptr;
  Reporter reporter;
};

/// Returns the winner: its specification, and the weights that the search gave it. After `cancel`
/// it returns the best so far, whose history.best_epoch is 0 if nothing was trained.
using Tuner = std::function<nn::Model(const TuneRequest&)>;

/// nn::train, or a function that wraps it.
using Trainer =
    std::function<nn::Trained(const nn::Specification&, const nn::ImageSet&, nn::TrainOptions)>;

/// Trained networks by id. All have the same classes.
using ModelSet = std::map<std::uint32_t, std::shared_ptr<const nn::Model>>;

/// Named sets of networks. An empty prefix means the default one. Failures are InputErrors.
class Storage {
 public:
  virtual ~Storage() = default;
  /// Gives the same pointers for as long as nothing is saved under this prefix.
  virtual ModelSet load(const std::string& prefix) = 0;
  /// Network `id`, which the set must hold, without its weights.
  virtual const nn::Model& describe(const std::string& prefix, std::uint32_t id) = 0;
  /// Asked before training, so that hours of it are not lost.
  virtual void require_writable() = 0;
  virtual void save(const std::string& prefix, const ModelSet& set) = 0;
  /// Keeps interrupted work apart from every finished set.
  virtual void save_interrupted(const ModelSet& set) = 0;
  virtual void save_project(const std::string& file, const std::string& prefix) = 0;
};

}  // namespace synapsex::tlm
