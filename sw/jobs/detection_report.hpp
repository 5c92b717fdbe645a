// The reports on a detector: figures as SVG, a table as text, and numbers as JSON.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sw/jobs/detect.hpp"
#include "sw/report/json.hpp"
#include "sw/vision/annotated.hpp"
#include "sw/vision/training.hpp"

namespace synapsex::jobs {

/// COCO's results format, a box on each line, with the ids of `set`.
std::string coco_results(const vision::AnnotatedSet& set,
                         const std::vector<std::string>& class_names,
                         std::span<const Finding> findings);

/// Each class that has objects, and then the means.
std::string precision_table(const vision::Precision& precision,
                            const std::vector<std::string>& class_names);
report::Json class_precisions(const vision::Precision& precision,
                              const std::vector<std::string>& class_names);
/// Precision against recall, for the commonest classes.
std::string precision_figure(const vision::Precision& precision,
                             const std::vector<std::string>& class_names);

/// The losses and mAP by epoch.
std::string detector_curves(std::span<const vision::DetectorEpoch> epochs, int best_epoch,
                            std::size_t held_out);
report::Json to_json(const vision::DetectorEpoch& epoch);

}  // namespace synapsex::jobs
