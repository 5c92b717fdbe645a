#include "sw/jobs/classifier.hpp"

#include <algorithm>
#include <map>

#include "models/base/error.hpp"
#include "models/nn/inference.hpp"
#include "sw/jobs/host.hpp"
#include "sw/jobs/resume.hpp"
#include "sw/report/saved_set.hpp"
#include "sw/vision/letterbox.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

/// Images in one request on the tlm engine: enough for float inference to share its weight reads.
constexpr std::size_t kModelChunk = 32;

/// The NPU settles equal means by their logits, which it does not write out. Its vote shows which.
int best_class(const std::vector<float>& mean, int voted) {
  const auto best = std::ranges::max_element(mean);
  return mean[voted] == *best ? voted : static_cast<int>(best - mean.begin());
}

/// The same networks in float, on a whole chunk of images at once.
class FloatEnsemble {
 public:
  void add(const std::shared_ptr<const nn::Model>& model, std::span<const std::uint8_t> input,
           std::size_t verdict, std::uint32_t id) {
    Queue& queue = queues_.try_emplace(model, model->network).first->second;
    queue.inputs.insert(queue.inputs.end(), input.begin(), input.end());
    queue.askers.emplace_back(verdict, id);
  }

  void vote(std::vector<Verdict>& verdicts, nn::Sampling sampling) {
    std::vector<std::vector<Member>> members(verdicts.size());
    for (auto& [model, queue] : queues_) {
      if (queue.inputs.empty()) continue;
      std::vector<nn::Prediction> predictions = queue.network.predict(queue.inputs, sampling);
      for (std::size_t i = 0; i < predictions.size(); ++i) {
        const auto [verdict, id] = queue.askers[i];
        members[verdict].push_back({id, predictions[i].label, std::move(predictions[i].mean)});
      }
      queue.inputs.clear();
      queue.askers.clear();
    }
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
      std::ranges::sort(members[i], {}, &Member::id);
      if (!members[i].empty()) verdicts[i].float_label = majority_vote(members[i]);
    }
  }

 private:
  struct Queue {
    explicit Queue(const nn::FrozenNetwork& frozen) : network(frozen) {}

    nn::FloatNetwork network;
    std::vector<std::uint8_t> inputs;
    std::vector<std::pair<std::size_t, std::uint32_t>> askers;  ///< verdict and id, for each input
  };

  std::map<std::shared_ptr<const nn::Model>, Queue> queues_;
};

class Classifier {
 public:
  static constexpr std::string_view kName = "classify";
  struct Setup {
    Settings settings;
    ClassifierOptions options;
    std::string default_prefix;

    void fields(auto& archive) { archive(settings, options, default_prefix); }
  };
  using Request = std::vector<fs::path>;
  using Result = Classified;

  explicit Classifier(const Setup& setup, Observer observer = {})
      : setup_(setup),
        observer_(std::move(observer)),
        program_(load_program({setup.options.program})),
        machine_(setup.settings),
        session_(setup.settings,
                 {.default_prefix = setup.default_prefix, .load_prefix = setup.options.prefix},
                 observer_, machine_.engine().memory()) {
    machine_.engine().set_host(session_.handler());
  }

  Classified operator()(const Request& images) {
    Classified result;
    for (const fs::path& image : images) {
      Verdict& verdict = result.verdicts.emplace_back(Verdict{image});
      try {
        session_.set_image(image);
      } catch (const InputError& error) {
        verdict.error = error.what();
        continue;
      }
      try {
        run_program(verdict);
      } catch (const InputError&) {
        verdict.error = session_.unsuitable_tensor();
        if (verdict.error.empty()) throw;
        continue;
      }
      gather_members(result);
    }
    floats_.vote(result.verdicts, {.passes = static_cast<int>(setup_.options.passes),
                                   .seed = setup_.settings.mask_seed()});
    return result;
  }

 private:
  void run_program(Verdict& verdict) {
    machine_.engine().set_console({.write = [&](char byte, bool) { verdict.console += byte; }});
    machine_.load(program_, setup_.options.passes);
    session_.host().begin();
    const Outcome outcome = machine_.run(observer_, setup_.options.max_cycles);
    const tlm::ModelSet models = session_.host().models();
    if (!models.empty() && models.begin()->second->class_names.empty()) {
      if (models.begin()->second->preprocessing == vision::kPreprocessing) {
        throw InputError("the network is a detector; run it with detect");
      }
      throw InputError(
          "the network gives a tensor and has no classes; run it from bench or assembly "
          "(docs/onnx.md), or import it with --head classes");
    }
    try {
      outcome.require_success();
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}: {}", verdict.image.string(), error.what()));
    }
    verdict.label = static_cast<int>(outcome.result());
    verdict.statistics = outcome.statistics;
  }

  /// Completes the last verdict from the results that the NPU left in memory.
  void gather_members(Classified& result) {
    Verdict& verdict = result.verdicts.back();
    const fs::path& program = setup_.options.program;
    for (const auto& [id, model] : session_.host().models()) {
      std::optional<tlm::Inference> inference = session_.host().inference(id);
      if (!inference) continue;
      if (verdict.label < 0 || verdict.label >= std::ssize(model->class_names)) {
        throw std::runtime_error(
            fmt::format("{}: it leaves {} in $t9, which is none of the {} classes",
                        program.string(), verdict.label, model->class_names.size()));
      }
      if (result.class_names.empty()) result.class_names = model->class_names;
      const int label = best_class(inference->mean, verdict.label);
      verdict.members.push_back(
          {id, label, std::move(inference->mean), std::move(inference->variance)});
      if (setup_.options.with_float) {
        floats_.add(model, session_.input_for(*model), result.verdicts.size() - 1, id);
      }
    }
    if (verdict.members.empty()) {
      throw InputError("{}: it classifies nothing; add LOAD_ALL and INFER_ANN", program.string());
    }
  }

  Setup setup_;
  Observer observer_;
  Image program_;
  Machine machine_;
  HostSession session_;
  FloatEnsemble floats_;
};

Classifier::Setup make_setup(const Settings& settings, const ClassifierOptions& options) {
  Classifier::Setup setup{settings, options};
  if (options.program.empty()) setup.options.program = shipped_file("asm/classification.asm");
  if (options.prefix.empty()) setup.default_prefix = report::latest_prefix(settings.model);
  return setup;
}

}  // namespace

Classified run_classifier(const Settings& settings, const ClassifierOptions& options,
                          std::span<const fs::path> images, const Observer& observer,
                          const std::function<void(const std::vector<std::string>&)>& on_classes,
                          workers::Journal* journal) {
  Classifier::Setup setup = make_setup(settings, options);
  const bool records = !settings.vcd.empty() || !settings.fst.empty();
  for (const fs::path& waves : {settings.vcd, settings.fst}) {
    if (waves.empty()) continue;
    for (const fs::path& image : images) refuse_to_replace(waves, {image, setup.options.program});
  }

  Classified all;
  const auto accept = [&](std::size_t /*index*/, Classified part) {
    if (all.class_names.empty() && !part.class_names.empty()) {
      on_classes(all.class_names = std::move(part.class_names));
    }
    std::ranges::move(part.verdicts, std::back_inserter(all.verdicts));
    const std::size_t done = all.verdicts.size();
    observer.progress({fmt::format("classifying on {}", settings.engine),
                       1.0 * done / images.size(), fmt::format("{}/{}", done, images.size())});
    return true;
  };
  const std::size_t chunk = settings.engine == "tlm" ? kModelChunk : 1;
  std::size_t issued = 0;
  const auto next = [&](std::size_t /*index*/) -> std::optional<Classifier::Request> {
    if (issued == images.size()) return {};
    const std::span part = images.subspan(issued, std::min(chunk, images.size() - issued));
    issued += part.size();
    return Classifier::Request(part.begin(), part.end());
  };

  // In this process, Ctrl-C can name the pc and close the wave file.
  if (records || images.size() <= chunk) {
    Classifier classifier(setup, observer);
    while (all.class_names.empty() && issued < images.size()) accept(0, classifier(*next(0)));
    setup.settings.vcd = setup.settings.fst = fs::path();
  }
  setup.settings.jobs = 1;
  workers::stream<Classifier>({settings.jobs, observer.interrupt, journal}, setup, next, accept);
  return all;
}

void Compared::add(const sim::Statistics& run) {
  images += run.instructions_compared > 0 ? 1 : 0;
  instructions += run.instructions_compared;
  npu_jobs += run.npu_jobs_compared;
}

RunIdentity identify_classifier(const Settings& settings, const ClassifierOptions& options,
                                std::span<const fs::path> images) {
  const Classifier::Setup setup = make_setup(settings, options);
  RunIdentity identity("classify", settings);
  identity.add(setup.options);
  identity.add_program(load_program({setup.options.program}),
                       options.prefix.empty() ? setup.default_prefix : options.prefix);
  for (const fs::path& image : images) identity.add_file(image);
  return identity;
}

Compared count_compared(std::span<const Verdict> verdicts) {
  Compared compared;
  for (const Verdict& verdict : verdicts) compared.add(verdict.statistics);
  return compared;
}

}  // namespace synapsex::jobs
