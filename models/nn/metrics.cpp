#include "models/nn/metrics.hpp"

#include <numeric>
#include <utility>

#include "models/base/error.hpp"

namespace synapsex::nn {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

int sum(const std::vector<int>& row) { return std::accumulate(row.begin(), row.end(), 0); }

int column_sum(const std::vector<std::vector<int>>& rows, int column) {
  int total = 0;
  for (const auto& row : rows) total += row[column];
  return total;
}

}  // namespace

ConfusionMatrix::ConfusionMatrix(std::vector<std::vector<int>> rows) : rows_(std::move(rows)) {
  for (const auto& row : rows_) {
    if (row.size() != rows_.size()) throw InputError("the confusion matrix is not square");
  }
}

Scores ConfusionMatrix::class_scores(int label) const {
  const int actual = sum(rows_.at(label));
  const int predicted = column_sum(rows_, label);
  const int right = rows_[label][label];
  return {.count = actual,
          .accuracy = ratio(right, actual),
          .precision = ratio(right, predicted),
          .recall = ratio(right, actual),
          .f1 = ratio(2.0 * right, actual + predicted)};
}

Scores ConfusionMatrix::scores() const {
  Scores total;
  int present = 0;
  for (int label = 0; label < classes(); ++label) {
    const Scores one = class_scores(label);
    if (one.count == 0 && column_sum(rows_, label) == 0) continue;
    ++present;
    total.count += one.count;
    total.accuracy += rows_[label][label];
    total.precision += one.precision;
    total.recall += one.recall;
    total.f1 += one.f1;
  }
  return {.count = total.count,
          .accuracy = ratio(total.accuracy, total.count),
          .precision = ratio(total.precision, present),
          .recall = ratio(total.recall, present),
          .f1 = ratio(total.f1, present)};
}

}  // namespace synapsex::nn
