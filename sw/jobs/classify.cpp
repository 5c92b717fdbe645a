#include "sw/jobs/classify.hpp"

#include <algorithm>
#include <map>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/data/images.hpp"
#include "sw/jobs/dataset.hpp"
#include "sw/jobs/resume.hpp"
#include "sw/report/figures.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxPlottedImages = 60;

/// Before the work, so that none is wasted. The extension also keeps a plot off any input.
void require_plot_file(const fs::path& plot) {
  if (plot.empty()) return;
  if (plot.extension() != ".svg")
    throw InputError("{}: plots are SVG; end the name in .svg", plot.string());
  if (plot.has_parent_path()) fs::create_directories(plot.parent_path());
}

void plot_predictions(const fs::path& plot, const Classified& classified,
                      const Observer& observer) {
  std::vector<report::PlottedPrediction> predictions;
  for (const Verdict& verdict : classified.verdicts) {
    if (!verdict.error.empty()) continue;
    if (predictions.size() == kMaxPlottedImages) {
      observer.note(fmt::format("{} shows the first {} images", plot.string(), kMaxPlottedImages));
      break;
    }
    predictions.push_back({fmt::format("{}: {}", verdict.image.filename().string(),
                                       classified.class_names[verdict.label]),
                           verdict.mean(), verdict.variance()});
  }
  if (!predictions.empty())
    write_file(plot, report::prediction_figure(predictions, classified.class_names));
}

data::ClassFolders find_test_images(const TestRequest& request, const Observer& observer) {
  const data::Splits splits = data::find_splits(request.data);
  const fs::path folder = !splits.test.empty() ? splits.test : splits.validation;
  if (folder.empty()) {
    throw InputError("{}: it has no test/ or val/; to test on the training images, give {}",
                     request.data.string(), splits.training.string());
  }
  if (splits.test.empty()) {
    observer.note(
        fmt::format("there is no test/, so {} is used; if it steered the training, the "
                    "scores are optimistic",
                    folder.string()));
  }
  data::ClassFolders found = survey_classes(folder, observer);
  if (request.limit > 0) {
    const std::vector<fs::path> files = std::exchange(found.files, {});
    const std::vector<int> labels = std::exchange(found.labels, {});
    for (const std::size_t index : data::spread(files.size(), request.limit)) {
      found.files.push_back(files[index]);
      found.labels.push_back(labels[index]);
    }
  }
  return found;
}

TestResult score(const Classified& classified, const std::vector<int>& labels) {
  TestResult result{classified.class_names,
                    nn::ConfusionMatrix(static_cast<int>(classified.class_names.size()))};
  struct Answer {
    double uncertainty;
    bool wrong;
  };
  std::vector<Answer> answers;
  std::map<std::uint32_t, std::pair<int, int>> right_and_asked;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Verdict& verdict = classified.verdicts[i];
    if (!verdict.error.empty()) {
      result.errors.push_back(verdict.error);
      continue;
    }
    result.confusion.add(labels[i], verdict.label);
    result.images.push_back({verdict.image, labels[i], verdict.label, verdict.uncertainty()});
    result.float_accuracy += verdict.float_label == labels[i] ? 1 : 0;
    answers.push_back({verdict.uncertainty(), verdict.label != labels[i]});
    for (const Member& member : verdict.members) {
      right_and_asked[member.id].first += member.label == labels[i] ? 1 : 0;
      ++right_and_asked[member.id].second;
    }
  }
  if (answers.empty()) throw InputError("no image can be read; the first is {}", result.errors[0]);
  result.float_accuracy /= static_cast<double>(answers.size());
  for (const auto& [id, counts] : right_and_asked) {
    result.networks.push_back({id, 1.0 * counts.first / counts.second});
  }
  std::ranges::stable_sort(answers, std::greater{}, &Answer::uncertainty);
  answers.resize(result.least_sure_count = (answers.size() + 9) / 10);
  result.least_sure_error_rate =
      1.0 * std::ranges::count(answers, true, &Answer::wrong) / answers.size();
  return result;
}

/// Runs a few images again on the RTL, and holds them to what the tlm engine alone said.
Compared check_in_lockstep(Settings settings, const TestRequest& request,
                           std::vector<Verdict> verdicts, const Observer& observer,
                           workers::Journal& journal) {
  std::erase_if(verdicts, [](const Verdict& verdict) { return !verdict.error.empty(); });
  const std::vector<std::size_t> chosen = data::spread(verdicts.size(), request.checked);
  if (chosen.empty()) return {};
  std::vector<fs::path> images(chosen.size());
  std::ranges::transform(chosen, images.begin(), [&](std::size_t i) { return verdicts[i].image; });
  settings.engine = "lockstep";
  const std::vector<Verdict> again =
      run_classifier(
          settings, request.options, images, observer, [](const auto&) {}, &journal)
          .verdicts;
  for (std::size_t i = 0; i < again.size(); ++i) {
    const Verdict& first = verdicts[chosen[i]];
    if (again[i].label != first.label || again[i].members != first.members) {
      throw std::runtime_error(fmt::format("{}: the RTL and the tlm engine give different results",
                                           first.image.string()));
    }
  }
  return count_compared(again);
}

}  // namespace

Classified classify(const Settings& settings, const ClassifyRequest& request,
                    const Observer& observer) {
  require_plot_file(request.plot);
  Classified classified =
      run_classifier(settings, request.options, expand_folders(request.images, observer), observer);
  if (!request.plot.empty()) plot_predictions(request.plot, classified, observer);
  return classified;
}

TestResult test(const Settings& settings, const TestRequest& request, const Observer& observer) {
  require_plot_file(request.plot);
  data::ClassFolders found = find_test_images(request, observer);
  const bool on_model = settings.engine == "tlm";
  Settings main_run = settings;
  if (on_model && request.checked > 0) main_run.vcd = main_run.fst = fs::path();
  ClassifierOptions options = request.options;
  options.with_float = true;
  RunIdentity identity = identify_classifier(settings, options, found.files);
  identity.add(request.checked);
  workers::Journal journal(identity.journal(observer));
  Classified classified = run_classifier(
      main_run, options, found.files, observer,
      [&](const std::vector<std::string>& names) { data::match_classes(found, names); }, &journal);
  if (observer.cancelled()) throw std::runtime_error("interrupted");

  TestResult result = score(classified, found.labels);
  result.compared = on_model ? check_in_lockstep(settings, request, std::move(classified.verdicts),
                                                 observer, journal)
                             : count_compared(classified.verdicts);
  if (!request.plot.empty()) {
    const nn::Scores scores = result.confusion.scores();
    write_file(request.plot,
               report::confusion_figure(result.confusion, result.class_names,
                                        fmt::format("Accuracy {:.1f}% on {} images",
                                                    100 * scores.accuracy, scores.count)));
  }
  return result;
}

}  // namespace synapsex::jobs
