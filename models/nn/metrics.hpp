#pragma once

#include <vector>

namespace synapsex::nn {

/// Fractions from 0 to 1. A ratio with nothing to divide by is 0.
struct Scores {
  int count = 0;  ///< of the samples behind them
  double accuracy = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;

  bool operator==(const Scores&) const = default;
};

class ConfusionMatrix {
 public:
  ConfusionMatrix() = default;
  explicit ConfusionMatrix(int classes) : rows_(classes, std::vector<int>(classes)) {}
  explicit ConfusionMatrix(std::vector<std::vector<int>> rows);

  void add(int actual, int predicted) { ++rows_.at(actual).at(predicted); }
  [[nodiscard]] int classes() const { return static_cast<int>(rows_.size()); }
  /// [actual][predicted]
  [[nodiscard]] const std::vector<std::vector<int>>& rows() const { return rows_; }
  /// One class against the rest; `count` is the number of its samples.
  [[nodiscard]] Scores class_scores(int label) const;
  /// Macro averages, over the classes that occur or are predicted.
  [[nodiscard]] Scores scores() const;

  void fields(auto& archive) { archive(rows_); }
  bool operator==(const ConfusionMatrix&) const = default;

 private:
  std::vector<std::vector<int>> rows_;
};

}  // namespace synapsex::nn
