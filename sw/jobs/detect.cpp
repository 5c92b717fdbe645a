#include "sw/jobs/detect.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/text.hpp"
#include "sw/data/drawing.hpp"
#include "sw/jobs/dataset.hpp"
#include "sw/jobs/detection_report.hpp"
#include "sw/vision/annotated.hpp"
#include "sw/vision/suppress.hpp"
#include "sw/workers/workers.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;
using vision::kAnnotatedEnding;

class Finder {
 public:
  static constexpr std::string_view kName = "detect";
  struct Setup {
    Settings settings;
    DetectorOptions options;

    void fields(auto& archive) { archive(settings, options); }
  };
  using Request = Finding;
  using Result = Finding;

  explicit Finder(const Setup& setup, Observer observer = {})
      : min_score_(setup.options.min_score),
        detector_(setup.settings, setup.options, std::move(observer)) {}

  Finding operator()(Finding finding) {
    data::Picture picture;
    try {
      picture = vision::read_annotated(finding.image, finding.aspect);
    } catch (const InputError& error) {
      finding.error = error.what();
      return finding;
    }
    try {
      finding.boxes = detector_.all_guesses(picture);
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}: {}", finding.image.string(), error.what()));
    }
    finding.shape = picture.shape;
    finding.statistics = detector_.statistics();
    if (!finding.annotated.empty()) write_annotated(finding, picture);
    return finding;
  }

 private:
  void write_annotated(const Finding& finding, data::Picture& picture) const {
    std::vector<data::Annotation> annotations;
    for (const auto& [box, score, label] : vision::first_guesses(finding.boxes, min_score_)) {
      annotations.push_back({box.x1, box.y1, box.x2, box.y2,
                             fmt::format("{} {:.2f}", detector_.class_names()[label], score),
                             static_cast<std::size_t>(label)});
    }
    std::ranges::reverse(annotations);  // the best on top
    data::annotate(picture, annotations);
    write_file(finding.annotated, data::imaging().encode(picture, ".jpg"));
  }

  double min_score_;
  Detector detector_;
};

std::optional<vision::Source> labelled_source(const std::vector<fs::path>& inputs,
                                              const Observer& observer) {
  if (inputs.size() != 1) return {};
  const vision::Layout layout = vision::find_layout(inputs[0]);
  for (const std::string& note : layout.notes) observer.note(note);
  for (const auto& split : {layout.test, layout.validation, layout.training}) {
    if (!split) continue;
    observer.note(
        fmt::format("{} has splits, and {} is used", inputs[0].string(), split->labels.string()));
    return split;
  }
  return layout.whole;
}

/// Without the annotated images of earlier runs.
vision::AnnotatedSet list_unlabelled(const std::vector<fs::path>& inputs, std::size_t classes,
                                     const Observer& observer) {
  vision::AnnotatedSet set;
  set.category_ids.resize(classes);
  std::iota(set.category_ids.begin(), set.category_ids.end(), 1);
  for (fs::path& file : expand_folders(inputs, observer)) {
    if (file.native().ends_with(kAnnotatedEnding) && std::ranges::count(inputs, file) == 0)
      continue;
    set.images.push_back({std::move(file), std::ssize(set.images) + 1});
  }
  return set;
}

/// Each image gets a name of its own, which is not that of any input.
std::vector<Finding> plan(const vision::AnnotatedSet& set, const DetectRequest& request) {
  std::set<std::string> taken;
  std::map<std::string, int> copies;
  for (const vision::AnnotatedImage& image : set.images) {
    taken.insert(lower_case(image.file.filename().native()));
  }
  std::vector<Finding> findings;
  for (const vision::AnnotatedImage& image : set.images) {
    const std::string stem = image.file.stem();
    std::string name = fmt::format("{}{}", stem, kAnnotatedEnding);
    while (!taken.insert(lower_case(name)).second) {
      name = fmt::format("{}-{}{}", stem, 1 + ++copies[stem], kAnnotatedEnding);
    }
    findings.push_back(
        {image.file, request.no_images ? fs::path() : request.out / name, image.aspect});
  }
  return findings;
}

void find_all(const Settings& settings, const DetectorOptions& options,
              std::vector<Finding>& findings, const Observer& observer) {
  Finder::Setup setup{settings, options};
  std::size_t done = 0;
  const auto accept = [&](std::size_t /*index*/, Finding finding) {
    findings[done++] = std::move(finding);
    observer.progress({fmt::format("detecting on {}", settings.engine),
                       1.0 * done / findings.size(), fmt::format("{}/{}", done, findings.size())});
    return true;
  };
  // In this process, Ctrl-C can name the pc and close the wave file.
  if (!settings.vcd.empty() || !settings.fst.empty() || findings.size() == 1) {
    Finder finder(setup, observer);
    do {
      accept(0, finder(findings[done]));
    } while (done < findings.size() && !findings[done - 1].error.empty());
    setup.settings.vcd = setup.settings.fst = fs::path();
  }
  setup.settings.jobs = 1;
  workers::stream<Finder>(
      {settings.jobs, observer.interrupt}, setup,
      [&findings, first = done](std::size_t index) -> std::optional<Finding> {
        if (first + index == findings.size()) return {};
        return findings[first + index];
      },
      accept);
  if (observer.cancelled()) throw std::runtime_error("interrupted");
}

vision::Precision score(const vision::AnnotatedSet& set, const std::vector<Finding>& findings) {
  vision::PrecisionTally tally(set.class_names.size());
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (!findings[i].error.empty()) continue;
    std::vector<vision::Object> objects = set.images[i].objects;
    for (vision::Object& object : objects) {
      object.box = object.box.scaled(findings[i].shape.width, findings[i].shape.height);
    }
    tally.add(findings[i].boxes, objects);
  }
  return tally.result();
}

}  // namespace

Detected detect(const Settings& settings, const DetectRequest& request, const Observer& observer) {
  Detected detected{.class_names = detector_classes(settings, request.options),
                    .results_file = request.out / "detections.json"};
  const std::optional<vision::Source> source = labelled_source(request.inputs, observer);
  vision::AnnotatedSet set =
      source ? vision::load_annotated(*source)
             : list_unlabelled(request.inputs, detected.class_names.size(), observer);
  if (source) {
    vision::adopt_classes(set, detected.class_names);
    detected.class_names = set.class_names;
  }
  for (const std::string& note : set.notes) observer.note(note);
  for (const fs::path& output : {detected.results_file, settings.vcd, settings.fst}) {
    if (!output.empty()) refuse_to_replace(output, {set.source.labels, request.options.program});
  }
  if (set.images.empty()) {
    throw InputError("{}: its images all end in {}, as annotated ones do; name them one by one",
                     request.inputs.at(0).string(), kAnnotatedEnding);
  }
  require_writable_folder(request.out, "--out");

  detected.findings = plan(set, request);
  find_all(settings, request.options, detected.findings, observer);
  if (std::ranges::count(detected.findings, "", &Finding::error) == 0) {
    detected.results_file.clear();  // a mistyped name must not empty the earlier results
    return detected;
  }
  write_file(detected.results_file, coco_results(set, detected.class_names, detected.findings));
  if (source) detected.precision = score(set, detected.findings);
  if (detected.precision && detected.precision->objects == 0) detected.precision.reset();
  if (detected.precision) {
    write_file(request.out / "precision.svg",
               precision_figure(*detected.precision, detected.class_names));
  }
  for (Finding& finding : detected.findings) {
    finding.boxes = vision::first_guesses(finding.boxes, request.options.min_score);
  }
  return detected;
}

}  // namespace synapsex::jobs
