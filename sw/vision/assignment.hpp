#pragma once

#include <span>
#include <utility>
#include <vector>

namespace synapsex::vision {

/// Pairs rows with columns, each at most once, for the largest total gain. It follows shortest
/// augmenting paths over the offered pairs only, so the time depends on how tangled they are and
/// not on rows times columns. Reuse one to reuse its memory.
class Assignment {
 public:
  static constexpr int kNone = -1;
  static constexpr std::size_t kMaxOffers = 16;

  void start(int columns);
  /// Lets the row being added take this column. A gain that is not above 0 is ignored.
  void offer(int column, float gain) {
    if (gain > 0) offers_.push_back({column, gain});
  }
  /// Ends the row's offers and keeps the best kMaxOffers. It may take an earlier row's column.
  void add_row();

  [[nodiscard]] int column_of(int row) const { return rows_[row].column; }
  [[nodiscard]] int row_of(int column) const { return columns_[column].row; }

 private:
  struct Offer {
    int column;
    float gain;
  };
  struct Row {
    std::size_t first_offer;
    std::size_t end_offer;
    int column = kNone;
    double profit = 0;  ///< its column's gain less that column's price
  };
  struct Column {
    int row = kNone;
    double price = 0;
    double loss = 0;  ///< of the best path to it in the search of `reached_by`
    int reached_by = kNone;
    int reached_from = kNone;
    bool settled = false;
  };

  void reach_from(int row, double loss);
  void shift_along_path(int column);

  std::vector<Offer> offers_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  std::vector<std::pair<double, int>> frontier_;  ///< a heap of losses and columns
  std::vector<int> settled_;
};

}  // namespace synapsex::vision
