#include "sw/vision/assignment.hpp"

#include <algorithm>
#include <functional>

namespace synapsex::vision {

void Assignment::start(int columns) {
  offers_.clear();
  rows_.clear();
  columns_.assign(columns, {});
}

// Dijkstra's search for the cheapest way to make room. A path ends at a free column, or at a row
// that gives up its profit and stays unpaired. Prices keep every step's loss from being negative.
void Assignment::add_row() {
  const int added = static_cast<int>(rows_.size());
  const std::size_t first_offer = rows_.empty() ? 0 : rows_.back().end_offer;
  if (offers_.size() - first_offer > kMaxOffers) {
    const auto first = offers_.begin() + static_cast<std::ptrdiff_t>(first_offer);
    std::ranges::nth_element(first, first + kMaxOffers, offers_.end(), std::greater{},
                             &Offer::gain);
    offers_.resize(first_offer + kMaxOffers);
  }
  rows_.push_back({first_offer, offers_.size()});
  frontier_.clear();
  settled_.clear();
  reach_from(added, 0);

  double least_loss = 0;
  int last_column = kNone;
  while (!frontier_.empty() && frontier_.front().first < least_loss) {
    std::ranges::pop_heap(frontier_, std::greater{});
    const auto [loss, at] = frontier_.back();
    frontier_.pop_back();
    if (std::exchange(columns_[at].settled, true)) continue;
    settled_.push_back(at);
    const int holder = columns_[at].row;
    const double loss_to_end = loss + (holder == kNone ? 0 : rows_[holder].profit);
    if (loss_to_end < least_loss) {
      least_loss = loss_to_end;
      last_column = at;
    }
    if (holder != kNone) reach_from(holder, loss_to_end);
  }

  for (const int at : settled_) {
    Column& column = columns_[at];
    column.price += least_loss - column.loss;
    if (column.row != kNone) rows_[column.row].profit -= least_loss - column.loss;
  }
  rows_[added].profit = -least_loss;
  if (last_column == kNone) return;
  if (const int holder = columns_[last_column].row; holder != kNone) rows_[holder].column = kNone;
  shift_along_path(last_column);
}

void Assignment::reach_from(int row, double loss) {
  const int search = static_cast<int>(rows_.size());
  for (std::size_t at = rows_[row].first_offer; at < rows_[row].end_offer; ++at) {
    Column& column = columns_[offers_[at].column];
    const double through = loss + column.price - offers_[at].gain;
    if (through >= 0) continue;  // worse than leaving the new row unpaired
    if (column.reached_by == search && (column.settled || column.loss <= through)) continue;
    column.loss = through;
    column.reached_by = search;
    column.reached_from = row;
    column.settled = false;
    frontier_.emplace_back(through, offers_[at].column);
    std::ranges::push_heap(frontier_, std::greater{});
  }
}

void Assignment::shift_along_path(int column) {
  while (column != kNone) {
    const int row = columns_[column].reached_from;
    columns_[column].row = row;
    column = std::exchange(rows_[row].column, column);
  }
}

}  // namespace synapsex::vision
