#include "sw/jobs/host.hpp"

#include <list>

#include "models/base/error.hpp"
#include "sw/data/images.hpp"
#include "sw/jobs/host_files.hpp"
#include "sw/jobs/onnx.hpp"
#include "sw/jobs/resume.hpp"
#include "sw/jobs/training_keeper.hpp"
#include "sw/search/tuner.hpp"
#include "sw/vision/letterbox.hpp"

namespace synapsex::jobs {
namespace {

/// Weights count by content: an interrupt, or the program itself, changes the model folder.
void add_training(RunIdentity& identity, const nn::Specification& specification,
                  const nn::ImageSet& images, const nn::TrainOptions& options) {
  identity.add(search::TrialTask::Request{specification}, options.seed);
  for (const nn::ImageSet* set : {&images, options.validation}) {
    if (set != nullptr)
      identity.add_contents(set->pixels, set->labels, workers::pack(set->class_names));
  }
  if (options.start == nullptr) return;
  identity.add(options.start->graph.input_zero, options.start->graph.input_scale);
  for (const nn::FrozenLayer& layer : options.start->layers) {
    identity.add_contents(layer.weights, layer.bias);
  }
}

}  // namespace

struct HostSession::State {
  FolderStorage storage;
  TrainingKeeper keeper;
  RunIdentity training;  ///< the program, and each TRAIN_ANN so far
  bool resumes_training = false;
  std::optional<FolderData> data;
  std::optional<tlm::Host> host;
  std::filesystem::path image;
  /// The image in the shape last asked for, which is nearly always the next one too.
  data::Picture picture{.shape = nn::Specification().input};
  onnx::Tensor tensor;  ///< in its place, from a .npy or .pb file
  std::string unsuitable_tensor;
  std::vector<std::uint8_t> input;  ///< used while there is no image
  /// Kept until the program ends, so that a kill in one search does not cost those before it.
  std::list<workers::Journal> searches;
};

HostSession::HostSession(const Settings& settings, const HostFiles& files, const Observer& observer,
                         Memory& memory, const tlm::TrainingOverrides& overrides)
    : state_(new State{FolderStorage(settings.model, files, observer),
                       {settings, observer},
                       {"train", settings}}) {
  for (const std::filesystem::path& waves : {settings.vcd, settings.fst}) {
    if (data::is_image(waves) || waves.extension() == ".safetensors")
      refuse_to_replace(waves, {waves});
  }
  if (!files.data.empty()) state_->data.emplace(settings, files.data, observer);
  if (!files.image.empty()) set_image(files.image);
  const auto progress = [show = observer.progress](std::string_view stage, double fraction,
                                                   std::string_view detail) {
    show({std::string(stage), fraction, std::string(detail)});
  };
  const auto tune = [this, settings, observer](const tlm::TuneRequest& request) {
    state_->keeper.wait();
    return search::tune(request, [&](const std::string& search) {
      RunIdentity identity("tune", settings);
      identity.add(search);
      return &state_->searches.emplace_back(identity.journal(observer));
    });
  };
  const auto train = [this](const nn::Specification& specification, const nn::ImageSet& images,
                            nn::TrainOptions options) {
    if (state_->resumes_training) {
      add_training(state_->training, specification, images, options);
      state_->keeper.begin(state_->training);
      options.keeper = &state_->keeper;
    }
    return nn::train(specification, images, options);
  };
  state_->host.emplace(
      tlm::HostOptions{isa::configuration(settings.configuration), settings.seed, settings.jobs,
                       overrides, observer.interrupt},
      tlm::HostServices{&state_->storage,
                        data(),
                        [this](const nn::Model& model) { return input_for(model); },
                        tune,
                        {progress, observer.note},
                        train},
      memory);
}

HostSession::~HostSession() = default;

tlm::Host& HostSession::host() { return *state_->host; }

npu::HostHandler HostSession::handler() {
  return [this](isa::Command command, const isa::Operands& operands) {
    return host().execute(command, operands);
  };
}

tlm::DataSet* HostSession::data() { return state_->data ? &*state_->data : nullptr; }

void HostSession::resume_training(const Image& program) {
  state_->training.add_code(program);
  state_->resumes_training = true;
}

void HostSession::set_image(const std::filesystem::path& image) {
  state_->unsuitable_tensor.clear();
  if (onnx::is_tensor_file(image)) {
    state_->tensor = onnx::read_tensor(image);
  } else {
    state_->picture = data::read_image(image, state_->picture.shape);
  }
  state_->image = image;
}

void HostSession::set_input(std::vector<std::uint8_t> bytes) {
  state_->image.clear();
  state_->input = std::move(bytes);
}

std::vector<std::uint8_t> HostSession::input_for(const nn::Model& model) {
  if (state_->image.empty()) return state_->input;
  try {
    if (onnx::is_tensor_file(state_->image)) {
      return tensor_input(state_->tensor, state_->image, model);
    }
  } catch (const InputError& error) {
    state_->unsuitable_tensor = error.what();
    throw;
  }
  const nn::Shape shape = model.network.graph.layers.front().shape;
  if (model.preprocessing == vision::kPreprocessing) {
    return vision::letterbox(data::read_image(state_->image), shape).pixels;
  }
  if (model.preprocessing != data::kPreprocessing) {
    throw InputError(
        "the network needs the preprocessing '{}', and this SynapseX has '{}'; "
        "upgrade, or train again",
        model.preprocessing, data::kPreprocessing);
  }
  require_picture_input(shape, state_->image);
  if (state_->picture.shape != shape) state_->picture = data::read_image(state_->image, shape);
  return state_->picture.pixels;
}

const std::string& HostSession::unsuitable_tensor() const { return state_->unsuitable_tensor; }

npu::HostHandler make_host(const Settings& settings, const HostFiles& files,
                           const Observer& observer, Memory& memory, const Image* program) {
  const auto session = std::make_shared<HostSession>(settings, files, observer, memory);
  if (program != nullptr && !files.data.empty()) session->resume_training(*program);
  session->host().begin();
  return [session](isa::Command command, const isa::Operands& operands) {
    return session->host().execute(command, operands);
  };
}

}  // namespace synapsex::jobs
