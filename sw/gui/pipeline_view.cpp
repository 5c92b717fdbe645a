#include "sw/gui/pipeline_view.hpp"

#include <QPainter>
#include <QScrollBar>
#include <algorithm>

#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

constexpr const char* kStageNames[] = {"Fetch", "Decode", "Execute", "Memory", "Write-back"};
constexpr const char* kStageLetters[] = {"IF", "ID", "EX", "MEM", "WB"};

const char* stall_name(isa::Stall stall) {
  switch (stall) {
    case isa::Stall::kNone:
      return "";
    case isa::Stall::kFetch:
      return "fetch";
    case isa::Stall::kLoadUse:
      return "load-use";
    case isa::Stall::kBranch:
      return "branch";
    case isa::Stall::kDivide:
      return "divide";
    case isa::Stall::kMemory:
      return "memory";
    case isa::Stall::kNpu:
      return "NPU";
    case isa::Stall::kFlush:
      return "flush";
    case isa::Stall::kSleep:
      return "sleep";
  }
  return "";
}

/// A cycle's last three digits are enough to count by.
QString column_heading(const sim::PipelineColumn& column) {
  if (column.in_rom) return "ROM ×" + to_qt(grouped(column.cycles));
  if (column.cycles > 1) return "×" + to_qt(grouped(column.cycles));
  return column.cycle < 1000 ? text("{}", column.cycle) : text("·{:03}", column.cycle % 1000);
}

void draw_box(QPainter& painter, const QRect& area, const QColor& fill) {
  const QPen pen = painter.pen();
  painter.setPen(Qt::NoPen);
  painter.setBrush(fill);
  painter.drawRoundedRect(area, 3, 3);
  painter.setPen(pen);
}

void draw_elided(QPainter& painter, const QRect& area, const QString& words) {
  painter.drawText(area, Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(words, Qt::ElideRight, area.width()));
}

}  // namespace

PipelineView::PipelineView(const Theme& theme) : theme_(theme) {
  setObjectName("pipeline");
  setFrameShape(QFrame::NoFrame);
  setFont(fixed_font(8.5));
  setMinimumHeight(rows_top() + 3 * line());
}

int PipelineView::line() const { return fontMetrics().height() + 3; }
int PipelineView::names_width() const { return 36 * fontMetrics().horizontalAdvance('0'); }
int PipelineView::rows_top() const { return 3 * line() + kGap; }

QRect PipelineView::cell_area(std::size_t column, int y) const {
  return {names_width() + edges_[column] - left_, y, edges_[column + 1] - edges_[column] - 2,
          line() - 2};
}

void PipelineView::show_pipeline(std::optional<jobs::PipelineState> state, const QString& hint) {
  state_ = std::move(state);
  hint_ = hint;
  edges_ = {0};
  if (state_) {
    const int digit = fontMetrics().horizontalAdvance('0');
    for (const sim::PipelineColumn& column : state_->diagram.columns) {
      edges_.push_back(edges_.back() + digit * std::max<int>(5, column_heading(column).size() + 1) +
                       4);
    }
  }
  scroll_to_end();
}

QString PipelineView::summary() const {
  if (!state_) return {};
  QStringList causes;
  for (std::size_t cause = 1; cause < state_->lost_cycles.size(); ++cause) {
    if (state_->lost_cycles[cause] == 0) continue;
    causes << text("{} {}", stall_name(static_cast<isa::Stall>(cause)),
                   grouped(state_->lost_cycles[cause]));
  }
  return causes.isEmpty() ? "" : "Lost cycles: " + causes.join(", ");
}

int PipelineView::rows_shown() const {
  return std::max(1, (viewport()->height() - rows_top()) / line());
}

int PipelineView::latest_left() const {
  const int room = std::max(0, viewport()->width() - names_width());
  return *std::ranges::lower_bound(edges_, edges_.back() - room);
}

/// The diagram runs down a diagonal, so one scroll bar moves it both ways. Its value is the row in
/// the top left corner, except at its end, where the latest cycle shows.
void PipelineView::scroll_to_end() {
  int last = 0;
  if (state_) {
    const std::vector<sim::PipelineRow>& rows = state_->diagram.rows;
    const int left = latest_left();
    const auto cut_off = [&](const sim::PipelineRow& each) {
      return edges_[each.first_column] < left;
    };
    last = std::max<int>(std::ssize(rows) - rows_shown(), std::ranges::count_if(rows, cut_off));
  }
  verticalScrollBar()->setPageStep(rows_shown());
  verticalScrollBar()->setRange(0, last);
  verticalScrollBar()->setValue(last);
  viewport()->update();
}

void PipelineView::resizeEvent(QResizeEvent* /*event*/) { scroll_to_end(); }

void PipelineView::paintEvent(QPaintEvent* /*event*/) {
  if (!state_) return draw_hint(viewport(), hint_);
  QPainter painter(viewport());
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(font());
  paint_stages(painter);
  const std::vector<sim::PipelineRow>& rows = state_->diagram.rows;
  const bool at_end = verticalScrollBar()->value() == verticalScrollBar()->maximum();
  const std::size_t top =
      at_end ? std::max<int>(0, std::ssize(rows) - rows_shown()) : verticalScrollBar()->value();
  left_ =
      std::max(top < rows.size() ? edges_[rows[top].first_column] : 0, at_end ? latest_left() : 0);
  paint_columns(painter);
  int y = rows_top();
  for (std::size_t index = top; index < std::min(rows.size(), top + rows_shown()); ++index) {
    const sim::PipelineRow& each = rows[index];
    if (cell_area(each.first_column + each.cells.size() - 1, y).left() < names_width()) continue;
    paint_row(painter, index, y);
    y += line();
  }
}

void PipelineView::paint_stages(QPainter& painter) {
  const int step = (viewport()->width() - kGap) / sim::kStageCount;
  for (int index = 0; index < sim::kStageCount; ++index) {
    const sim::Stage& stage = state_->now.stages[index];
    const QRect area(kGap + index * step, 0, step - 4, 2 * line());
    draw_box(painter, area, theme_.tint(theme_.stages[index], stage.occupied() ? 0.3 : 0.1));
    QString content = to_qt(state_->stage_texts[index]);
    if (!stage.occupied()) {
      content = index > sim::kDecode    ? text("bubble: {}", stall_name(stage.bubble))
                : index == sim::kDecode ? "empty"
                : state_->now.branching ? "set by the branch"
                                        : "waiting";
    }
    const QRect first(area.x() + 4, 2, area.width() - 6, line() - 2);
    painter.setPen(theme_.text);
    painter.setFont(window()->font());
    draw_elided(painter, first,
                text("{}{}", kStageNames[index], isa::kBootRom.contains(stage.pc) ? " (ROM)" : ""));
    painter.setFont(font());
    painter.setPen(stage.occupied() ? theme_.text : theme_.dim);
    draw_elided(painter, first.translated(0, line() - 1), content);
  }
}

void PipelineView::paint_columns(QPainter& painter) {
  const std::vector<sim::PipelineColumn>& columns = state_->diagram.columns;
  const int y = rows_top() - line();
  painter.setPen(theme_.dim);
  painter.drawText(QRect(0, y, names_width() - kGap, line() - 2), Qt::AlignRight | Qt::AlignVCenter,
                   "cycle");
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const QRect area = cell_area(index, y);
    if (area.left() < names_width() || area.right() > viewport()->width()) continue;
    const bool latest = index + 1 == columns.size();
    if (latest || columns[index].in_rom) {
      draw_box(painter, area.adjusted(-1, 0, 1, viewport()->height()),
               theme_.tint(theme_.dim, 0.12));
    }
    painter.setPen(latest ? theme_.text : theme_.dim);
    painter.drawText(area, Qt::AlignCenter, column_heading(columns[index]));
  }
}

void PipelineView::paint_row(QPainter& painter, std::size_t index, int y) {
  const sim::PipelineRow& instruction = state_->diagram.rows[index];
  const QString remark = instruction.squashed ? "flushed" : stall_name(instruction.cause);
  QRect name(kGap, y, names_width() - 2 * kGap, line() - 2);
  painter.setPen(instruction.squashed ? theme_.dim : theme_.dark ? theme_.warning : theme_.reg);
  painter.drawText(name, Qt::AlignRight | Qt::AlignVCenter, remark);
  name.setRight(name.right() - fontMetrics().horizontalAdvance(remark + ' '));
  painter.setPen(instruction.squashed ? theme_.dim : theme_.text);
  draw_elided(painter, name, to_qt(state_->row_texts[index]));

  std::size_t column = instruction.first_column;
  for (const sim::PipelineCell& cell : instruction.cells) {
    const QRect area = cell_area(column++, y);
    if (area.left() < names_width() || area.right() > viewport()->width()) continue;
    const bool stalls = cell.stall != isa::Stall::kNone;
    draw_box(painter, area,
             theme_.tint(stalls ? theme_.warning : theme_.stages[cell.stage],
                         instruction.squashed ? 0.14 : 0.42));
    painter.drawText(area, Qt::AlignCenter, stalls ? "stall" : kStageLetters[cell.stage]);
  }
}

}  // namespace synapsex::gui
