#include "sw/jobs/detector.hpp"

#include <algorithm>
#include <array>

#include "models/base/error.hpp"
#include "models/compile/lower.hpp"
#include "sw/jobs/host.hpp"
#include "sw/jobs/machine.hpp"
#include "sw/report/set_files.hpp"
#include "sw/vision/head.hpp"
#include "sw/vision/letterbox.hpp"
#include "sw/vision/network.hpp"
#include "sw/vision/suppress.hpp"

namespace synapsex::jobs {
namespace {

/// Above what the largest detector takes on the smallest NPU.
constexpr std::uint64_t kMaxCycles = 4'000'000'000;

nn::Model load(const Settings& settings, const DetectorOptions& options) {
  const report::SetLocation location = report::SetLocation::of(settings.model, options.prefix);
  if (!location.stem.starts_with(vision::kDetectorPrefix)) {
    throw InputError("a detector's prefix begins with '{}', and '{}' does not; rename its file",
                     vision::kDetectorPrefix, location.stem);
  }
  return vision::load_detector(vision::detector_file(location.folder, location.stem));
}

}  // namespace

std::vector<std::string> detector_classes(const Settings& settings,
                                          const DetectorOptions& options) {
  return vision::class_names_of(load(settings, options));
}

struct Detector::State {
  State(const Settings& settings, const DetectorOptions& options, Observer given_observer,
        const nn::Model& model)
      : observer(std::move(given_observer)),
        class_names(vision::class_names_of(model)),
        input(model.specification.input),
        grid(model.network.graph.layers.back().shape),
        decoding{static_cast<float>(options.min_score), static_cast<float>(options.max_overlap),
                 options.max_boxes},
        source(options.program.empty() ? shipped_file("asm/detection.asm") : options.program),
        program(load_program({source})),
        machine(settings),
        session(settings, {.load_prefix = options.prefix}, observer, machine.engine().memory()) {
    const compile::Format format =
        compile::lower(model.network, isa::configuration(settings.configuration),
                       isa::kNetworkArea.base, compile::Head::kTensor)
            .output;
    for (std::size_t byte = 0; byte < meanings.size(); ++byte) meanings[byte] = format.decode(byte);
    machine.engine().set_host(session.handler());
  }

  /// The network's output, wherever the program says that it is.
  std::vector<float> run(std::vector<std::uint8_t> pixels) {
    session.set_input(std::move(pixels));
    machine.load(program);
    session.host().begin();
    const Outcome outcome = machine.run(observer, kMaxCycles);
    outcome.require_success();
    statistics = outcome.statistics;
    const std::uint8_t* bytes = machine.engine().memory().readable(outcome.result(), grid.size());
    if (bytes == nullptr || session.host().models().empty()) {
      throw InputError("{}: it must run the detector, and leave its output's address in $t9",
                       source.string());
    }
    std::vector<float> values(grid.size());
    std::transform(bytes, bytes + values.size(), values.begin(),
                   [this](std::uint8_t byte) { return meanings[byte]; });
    return values;
  }

  std::vector<vision::Detection> find(const data::Picture& picture, const vision::Decoding& how) {
    std::vector<vision::Detection> found =
        vision::decode(grid, run(vision::letterbox(picture, input).pixels),
                       vision::fit_within(picture.shape, input), how);
    for (vision::Detection& detection : found) {
      detection.box = detection.box.scaled(picture.shape.width, picture.shape.height);
    }
    return found;
  }

  Observer observer;
  std::vector<std::string> class_names;
  nn::Shape input;
  nn::Shape grid;
  vision::Decoding decoding;
  std::array<float, 256> meanings{};  ///< of each byte of the output
  std::filesystem::path source;
  Image program;
  Machine machine;
  HostSession session;
  sim::Statistics statistics;
};

Detector::Detector(const Settings& settings, const DetectorOptions& options, Observer observer)
    : state_(std::make_unique<State>(settings, options, std::move(observer),
                                     load(settings, options))) {}

Detector::~Detector() = default;

const std::vector<std::string>& Detector::class_names() const { return state_->class_names; }

const sim::Statistics& Detector::statistics() const { return state_->statistics; }

std::vector<vision::Detection> Detector::operator()(const data::Picture& picture) {
  return vision::first_guesses(state_->find(picture, state_->decoding), state_->decoding.min_score);
}

std::vector<vision::Detection> Detector::all_guesses(const data::Picture& picture) {
  vision::Decoding decoding = state_->decoding;
  decoding.min_score = std::min(decoding.min_score, vision::Decoding().min_score);
  return state_->find(picture, decoding);
}

}  // namespace synapsex::jobs
