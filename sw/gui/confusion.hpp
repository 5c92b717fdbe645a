// A confusion matrix, and beside it the images of the cell that was clicked.
#pragma once

#include <QListWidget>

#include "sw/gui/page.hpp"

namespace synapsex::gui {

class Confusion : public QObject {
 public:
  Pane* const matrix_pane = new Pane("Confusion matrix");
  Pane* const images_pane = new Pane("Images");

  /// The caller puts the two panes into a layout, which then owns them.
  explicit Confusion(Workspace& workspace);
  void show_review(jobs::Review review);

 private:
  [[nodiscard]] QVariant cell(int actual, int predicted, int role) const;
  [[nodiscard]] QVariant heading(int section, Qt::Orientation way, int role) const;
  void show_images(int actual, int predicted);

  Workspace& workspace_;
  Job previewer_{workspace_.worker};
  Table* table_ = new Table("confusion");
  QListWidget* images_ = new QListWidget;
  Caption* chosen_ = new Caption("chosen_cell");
  jobs::Review review_;
  std::vector<int> totals_;  ///< of each row
};

}  // namespace synapsex::gui
