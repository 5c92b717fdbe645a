// The five stages as they are now, over a diagram of the latest cycles.
#pragma once

#include <QAbstractScrollArea>
#include <optional>
#include <vector>

#include "sw/gui/widgets.hpp"
#include "sw/jobs/debugger.hpp"

namespace synapsex::gui {

class PipelineView : public QAbstractScrollArea {
 public:
  explicit PipelineView(const Theme& theme);

  /// With nothing, it shows `hint`.
  void show_pipeline(std::optional<jobs::PipelineState> state, const QString& hint);
  [[nodiscard]] const std::optional<jobs::PipelineState>& state() const { return state_; }
  /// The lost cycles by cause.
  [[nodiscard]] QString summary() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  [[nodiscard]] int line() const;
  [[nodiscard]] int names_width() const;
  [[nodiscard]] int rows_top() const;
  [[nodiscard]] int rows_shown() const;
  /// The first edge from which the remaining columns fit.
  [[nodiscard]] int latest_left() const;
  [[nodiscard]] QRect cell_area(std::size_t column, int y) const;
  void scroll_to_end();

  void paint_stages(QPainter& painter);
  void paint_columns(QPainter& painter);
  void paint_row(QPainter& painter, std::size_t index, int y);

  const Theme& theme_;
  std::optional<jobs::PipelineState> state_;
  QString hint_;
  std::vector<int> edges_{0};  ///< of the columns, from the first
  int left_ = 0;               ///< the edge at which painting begins
};

}  // namespace synapsex::gui
