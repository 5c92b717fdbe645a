#include "sw/jobs/inspect.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "sim/bench/roofline.hpp"
#include "sw/data/folders.hpp"
#include "sw/data/images.hpp"
#include "sw/jobs/waves.hpp"
#include "sw/report/saved_set.hpp"

namespace synapsex::jobs {

namespace fs = std::filesystem;

Preview preview(const fs::path& image, int side) {
  data::Picture picture = data::read_image(image);
  nn::Shape shape = picture.shape;
  const std::int64_t longer = std::max(shape.height, shape.width);
  if (longer <= side) return {std::move(picture)};
  for (int* length : {&shape.height, &shape.width}) {
    *length = std::max<int>(1, std::int64_t{*length} * side / longer);
  }
  return {data::imaging().resize(picture, shape)};
}

Inspection inspect(const Settings& settings, const fs::path& image, std::uint32_t passes,
                   const Observer& observer) {
  const std::string prefix = report::latest_prefix(settings.model);
  const auto location = report::SetLocation::of(settings.model, prefix);
  if (report::SetReader(location).weights().empty()) {
    throw InputError(
        "{}: there are no networks in this model folder; train some first, or choose the folder "
        "that has them",
        settings.model.string());
  }
  const report::ModelSet models = report::load_set(location, report::Reading::kHeadersOnly);
  Classified classified =
      run_classifier(settings, {.prefix = prefix, .passes = passes}, {&image, 1}, observer);
  if (classified.verdicts.empty()) throw std::runtime_error("interrupted");
  Inspection result{std::move(classified.class_names), std::move(classified.verdicts[0])};
  if (!result.verdict.error.empty()) throw InputError("{}", result.verdict.error);

  const isa::Configuration& configuration = isa::configuration(settings.configuration);
  std::uint64_t roofline_cycles = 0;
  for (const auto& [id, model] : models) {
    const nn::Graph& graph = model->network.graph;
    const sim::Demand demand = sim::demand_of({.graph = graph}, passes);
    result.macs += demand.macs;
    roofline_cycles += demand.roofline_cycles(configuration);
    const nn::Shape shape = graph.layers.front().shape;
    if (std::ranges::count(result.inputs, shape, &Preview::shape) == 0) {
      result.inputs.push_back({data::read_image(image, shape)});
    }
  }
  const auto cycles = static_cast<double>(result.verdict.statistics.cycles);
  result.utilisation = result.macs / cycles / configuration.array_size / configuration.array_size;
  result.roofline_share = roofline_cycles / cycles;
  return result;
}

std::string inspect_waves(Settings settings, const fs::path& image, const fs::path& folder,
                          const Observer& observer) {
  constexpr std::uint64_t kCycles = 10'000;
  settings.engine = "rtl";
  const WavesResult result =
      waves(settings,
            {.program = {shipped_file("asm/classification.asm")},
             .host = {.image = image, .default_prefix = report::latest_prefix(settings.model)},
             .max_cycles = kCycles},
            folder, observer);
  if (result.views.empty()) throw std::runtime_error(result.run.outcome.message);
  return show_waves(result.dump, result.views.back());
}

Review review(Settings settings, const fs::path& folder, const Observer& observer) {
  settings.engine = "tlm";
  const data::Splits splits = data::find_splits(folder);
  const bool held_out =
      !splits.validation.empty() || (!splits.test.empty() && splits.test != splits.training);
  TestResult result = test(settings, {.data = held_out ? folder : splits.training}, observer);
  for (const std::string& error : result.errors) observer.note(error);
  return {std::move(result.class_names), result.confusion.rows(), result.confusion.scores(),
          std::move(result.images), held_out};
}

}  // namespace synapsex::jobs
