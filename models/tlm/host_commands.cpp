// Decoding, CONFIG_ANN and the file commands. host_training.cpp has TUNE_GA and TRAIN_ANN.
#include "models/tlm/host_commands.hpp"

#include <algorithm>
#include <bit>

#include "models/base/error.hpp"
#include "models/compile/lower.hpp"
#include "models/nn/builder.hpp"

namespace synapsex::tlm {
namespace {

constexpr std::size_t kMaxNameBytes = 200;
constexpr float kDropoutNotGiven = -1;
constexpr nn::Shape kGreyInput{28, 28, 1};
constexpr nn::Shape kColourInput{28, 28, 3};

}  // namespace

Host::Host(const HostOptions& options, HostServices services, Memory& memory)
    : options_(options),
      services_(std::move(services)),
      memory_(memory),
      placement_(options.configuration, memory) {}

void Host::begin() {
  slots_.clear();
  placement_.forget();
  class_names_.clear();
  prefix_.clear();
  unsaved_ = false;
  if (services_.data != nullptr) placement_.set_class_count(services_.data->class_names().size());
}

bool Host::execute(isa::Command command, const isa::Operands& operands) {
  using enum isa::Command;
  const std::uint32_t id = operands[0];
  const auto integer = [&](int i) { return static_cast<int>(operands[i]); };
  const auto real = [&](int i) { return std::bit_cast<float>(operands[i]); };
  const auto layer = [&](int i) {
    return nn::LayerSpecification{integer(i), isa::LayerKeyword{operands[i + 1]}};
  };
  const auto hyper = [&]() -> nn::Hyperparameters& { return slot(id).specification.hyper; };
  stop_if_interrupted();
  // clang-format off
  switch (command) {
    case kSetShape:    set_shape(id, {integer(1), integer(2), integer(3)}); break;
    case kAddLayer:    add_layer(id, {}, layer(1)); break;
    case kCreateLayer: add_layer(id, integer(1), layer(2)); break;
    case kSetAugment:  hyper().augmentation = {operands[1] != 0, integer(2), integer(3)}; break;
    case kSetPatience: hyper().patience = integer(1); break;
    case kSetRate:     hyper().learning_rate = real(1); break;
    case kFinalize:    finalize(id, real(1), text_at(operands[2])); break;
    case kTuneGa:      tune(id, integer(1), integer(2), false); break;
    case kTrain:       train(id, integer(1), real(2), integer(3)); break;
    case kSaveAll:     save_all(text_at(operands[0])); break;
    case kLoadAll:     load_all(text_at(operands[0])); break;
    case kSaveProject: save_project(text_at(operands[0]), text_at(operands[1])); break;
    default:           return false;
  }
  // clang-format on
  return true;
}

void Host::save_unfinished_work() {
  const ModelSet set = models();
  if (std::exchange(unsaved_, false) && !set.empty()) services_.storage->save_interrupted(set);
}

void Host::stop_if_interrupted() {
  if (options_.interrupt == nullptr || !*options_.interrupt) return;
  save_unfinished_work();
  throw std::runtime_error("interrupted");
}

ModelSet Host::models() const {
  ModelSet set;
  for (const auto& [id, each] : slots_) {
    if (each.model) set[id] = each.model;
  }
  return set;
}

double Host::samples_per_second(std::uint32_t id) const { return slots_.at(id).samples_per_second; }

void Host::set_shape(std::uint32_t id, nn::Shape shape) {
  const nn::GraphBuilder checks_the_shape(shape);
  Slot& target = draft(id);
  target.specification.input = shape;
  target.shaped = true;
}

void Host::add_layer(std::uint32_t id, std::optional<int> inputs, nn::LayerSpecification layer) {
  Slot& target = draft(id);
  nn::Specification& specification = target.specification;
  if (std::ssize(specification.layers) >= nn::kMaxLayers) {
    throw InputError("network {} has more than {} layers", id, nn::kMaxLayers);
  }
  if (inputs) {
    if (!target.shaped) {
      // Without data, as when classifying, the declared width is the only sign of colour.
      const bool colour = services_.data != nullptr
                              ? services_.data->is_colour()
                              : specification.layers.empty() && (inputs == kColourInput.size() ||
                                                                 inputs == kColourInput.channels);
      specification.input = colour ? kColourInput : kGreyInput;
      target.shaped = true;
    }
    nn::check_input_width(specification, *inputs);
  }
  specification.layers.push_back(layer);
}

void Host::finalize(std::uint32_t id, float dropout, const std::string& prefix) {
  Slot& target = slot(id);
  target = {.specification = target.specification, .shaped = target.shaped};
  placement_.remove(id);
  nn::Specification& specification = target.specification;
  if (prefix.empty() && services_.data != nullptr) {
    adopt_classes(services_.data->class_names());
    if (!target.shaped && services_.data->is_colour()) specification.input = kColourInput;
  } else {
    try {
      const nn::Model& saved = services_.storage->describe(prefix, id);
      adopt_classes(saved.class_names);
      if (!target.shaped) specification.input = saved.specification.input;
    } catch (const InputError& error) {
      if (!prefix.empty()) throw;
      throw InputError("FINALIZE needs the classes: give --data DIR, or name a saved set ({})",
                       error.what());
    }
  }
  specification.classes = static_cast<int>(class_names_.size());
  if (dropout != kDropoutNotGiven) specification.hyper.dropout = dropout;
  compile::check_fits(nn::build_graph(specification), options_.configuration);
  target.shaped = target.finalized = true;

  std::int64_t weights = 0;
  for (const auto& [other_id, other] : slots_) {
    if (!other.finalized) continue;
    weights += nn::parameter_count(other.model ? other.model->network.graph
                                               : nn::build_graph(other.specification));
  }
  if (weights > isa::kNetworkArea.size) {
    throw InputError(
        "the networks have {} weights together, and external memory has room for {}; "
        "make them smaller or fewer",
        weights, isa::kNetworkArea.size);
  }
}

void Host::save_all(const std::string& prefix) {
  const ModelSet set = models();
  if (set.empty()) throw InputError("there is no trained network to save; use TRAIN_ANN first");
  for (const auto& [id, each] : slots_) {
    if (!each.model)
      services_.reporter.note(fmt::format("network {} is untrained, so it is not saved", id));
  }
  services_.storage->save(prefix, set);
  prefix_ = prefix;
  unsaved_ = false;
}

void Host::load_all(const std::string& prefix) {
  const ModelSet set = services_.storage->load(prefix);
  const std::vector<std::string>& names = set.begin()->second->class_names;
  // No network of another set may stay to vote or be saved with these.
  std::erase_if(slots_, [&](const auto& entry) {
    placement_.remove(entry.first);
    return entry.second.model || (entry.second.finalized && names != class_names_);
  });
  adopt_classes(names);
  for (const auto& [id, model] : set) {
    slot(id) = {.specification = model->specification,
                .shaped = true,
                .finalized = true,
                .resumable = true};
    hand_over(id, model);
  }
  prefix_ = prefix;
  unsaved_ = false;
}

void Host::save_project(const std::string& file, const std::string& prefix) {
  const std::string chosen = prefix.empty() ? prefix_ : prefix;
  if (!models().empty() && (unsaved_ || chosen != prefix_)) save_all(chosen);
  services_.storage->save_project(file, chosen);
}

Host::Slot& Host::slot(std::uint32_t id) {
  if (id >= isa::kMaxNetworks) {
    throw InputError("a network's id is from 0 to {}, not {}", isa::kMaxNetworks - 1,
                     static_cast<int>(id));
  }
  return slots_[id];
}

Host::Slot& Host::draft(std::uint32_t id) {
  Slot& target = slot(id);
  if (target.finalized) {
    target = {};
    placement_.remove(id);
  }
  return target;
}

void Host::adopt_classes(const std::vector<std::string>& names) {
  if (names.size() > isa::kMaxClasses) {
    throw InputError("there are {} classes, and the NPU takes {} at most", names.size(),
                     isa::kMaxClasses);
  }
  for (const auto& [id, other] : slots_) {
    if (other.finalized && names != class_names_) {
      throw InputError("network {} has other classes; the networks of a program share theirs", id);
    }
  }
  class_names_ = names;
  placement_.set_class_count(names.size());
}

void Host::hand_over(std::uint32_t id, std::shared_ptr<const nn::Model> model) {
  Slot& target = slot(id);
  target.model = std::move(model);
  placement_.place(id, target.model,
                   services_.input ? services_.input(*target.model) : std::vector<std::uint8_t>());
}

std::string Host::text_at(std::uint32_t address) const {
  std::string text;
  if (address == 0) return text;
  while (text.size() <= kMaxNameBytes) {
    const std::uint8_t* byte = memory_.readable(address + text.size(), 1);
    if (byte == nullptr) break;
    if (*byte == 0) return text;
    text += static_cast<char>(*byte);
  }
  throw InputError("there is no file name of up to {} bytes at 0x{:08x}", kMaxNameBytes, address);
}

}  // namespace synapsex::tlm
