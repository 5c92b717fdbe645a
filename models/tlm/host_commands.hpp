// The OP_NEUR commands that the NPU forwards to the host: configuring, tuning, training and files.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "models/isa/npu_commands.hpp"
#include "models/tlm/host_placement.hpp"
#include "models/tlm/host_services.hpp"

namespace synapsex::tlm {

/// What the user asks of every TRAIN_ANN, over the program's head.
struct TrainingOverrides {
  int epochs = 0;       ///< 0: as the program says
  int generations = 0;  ///< above 0: first tune each network that the program does not
  int population = 0;
};

struct HostOptions {
  isa::Configuration configuration = isa::configuration();
  std::uint64_t seed = 1;
  int threads = 1;
  TrainingOverrides overrides;
  const std::atomic<bool>* interrupt = nullptr;
};

struct HostServices {
  Storage* storage = nullptr;
  DataSet* data = nullptr;  ///< null if there is none
  InputImage input;         ///< empty if there is none
  Tuner tuner;              ///< empty if there is none
  Reporter reporter;
  Trainer trainer = nn::train;
};

class Host {
 public:
  Host(const HostOptions& options, HostServices services, Memory& memory);

  /// Replaces the reporter's listener for learning curves.
  void watch(std::function<void(const Reading&)> reading) {
    services_.reporter.reading = std::move(reading);
  }

  /// Before each run of a program, once memory has been reset.
  void begin();
  /// False for a command that is not the host's. Throws InputError if it cannot be carried out,
  /// and std::runtime_error after an interrupt, once the unsaved networks are safe.
  bool execute(isa::Command command, const isa::Operands& operands);
  /// For a run that ends early: saves the trained networks, if unsaved, as interrupted work.
  void save_unfinished_work();

  /// The networks that have weights.
  [[nodiscard]] ModelSet models() const;
  [[nodiscard]] bool has_unsaved_work() const { return unsaved_; }
  void save_all(const std::string& prefix);
  /// Of the last SAVE_ALL or LOAD_ALL; empty for the default.
  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  /// Of its last TRAIN_ANN in this run, or 0.
  [[nodiscard]] double samples_per_second(std::uint32_t id) const;
  [[nodiscard]] std::optional<Inference> inference(std::uint32_t id) const {
    return placement_.inference(id);
  }

 private:
  struct Slot {
    nn::Specification specification;
    bool shaped = false;  ///< its input shape is settled
    bool finalized = false;
    bool tuned = false;
    bool resumable = false;  ///< TRAIN_ANN goes on from `model`
    std::shared_ptr<const nn::Model> model;
    double samples_per_second = 0;
  };

  void set_shape(std::uint32_t id, nn::Shape shape);
  void add_layer(std::uint32_t id, std::optional<int> inputs, nn::LayerSpecification layer);
  void finalize(std::uint32_t id, float dropout, const std::string& prefix);
  void tune(std::uint32_t id, int generations, int population, bool keep_learning_rate);
  void train(std::uint32_t id, int epochs, float learning_rate, int batch);
  void load_all(const std::string& prefix);
  void save_project(const std::string& file, const std::string& prefix);

  void stop_if_interrupted();
  Slot& slot(std::uint32_t id);
  /// The slot with its structure open to change. A finalised network is begun again.
  Slot& draft(std::uint32_t id);
  /// The slot, once it is known to be finalised for the classes of the data.
  Slot& trainable(std::uint32_t id, std::string_view command);
  void adopt_classes(const std::vector<std::string>& names);
  void keep_trained(std::uint32_t id, nn::Model model, const TrainingImages& images);
  void hand_over(std::uint32_t id, std::shared_ptr<const nn::Model> model);
  [[nodiscard]] std::uint64_t seed_of(std::uint32_t id) const;
  [[nodiscard]] std::string text_at(std::uint32_t address) const;

  HostOptions options_;
  HostServices services_;
  Memory& memory_;
  Placement placement_;
  std::map<std::uint32_t, Slot> slots_;
  std::vector<std::string> class_names_;  ///< of every finalised network
  std::string prefix_;
  bool unsaved_ = false;
};

}  // namespace synapsex::tlm
