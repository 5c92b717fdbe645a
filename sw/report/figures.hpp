// The reports on a classifier: figures as SVG, tables as text, and numbers as JSON.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/nn/model.hpp"
#include "sw/report/json.hpp"

namespace synapsex::report {

/// Loss, accuracy, precision, recall and F1 by epoch, for training and validation.
std::string training_figure(const nn::History& history, std::string_view title);

/// Cells are shaded by their share of the row, so that a small class shows as clearly as a large.
std::string confusion_figure(const nn::ConfusionMatrix& matrix,
                             const std::vector<std::string>& class_names, std::string_view title);

/// The matrix with each class's scores. For many classes, the scores and the commonest mistake.
std::string confusion_table(const nn::ConfusionMatrix& matrix,
                            const std::vector<std::string>& class_names);

struct PlottedPrediction {
  std::string title;
  std::vector<float> mean;
  std::vector<float> variance;
};

/// A panel for each prediction, with its likeliest classes.
std::string prediction_figure(std::span<const PlottedPrediction> predictions,
                              const std::vector<std::string>& class_names);

Json to_json(const nn::Scores& scores);
Json to_json(const nn::Evaluation& evaluation);
Json to_json(const nn::History& history);

}  // namespace synapsex::report
