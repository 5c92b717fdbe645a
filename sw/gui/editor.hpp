// The assembly editor: colours from the assembler's lexer, line numbers, errors and breakpoints.
#pragma once

#include <QPlainTextEdit>
#include <cstdint>
#include <functional>
#include <vector>

#include "sw/gui/theme.hpp"
#include "sw/jobs/debugger.hpp"

namespace synapsex::gui {

/// Lines count from 1.
class Editor : public QPlainTextEdit {
 public:
  std::function<void()> on_breakpoints = [] {};

  explicit Editor(const Theme& theme);

  /// Unlike toPlainText(), it leaves no-break spaces as they are.
  [[nodiscard]] QString source() const;
  /// Clears the breakpoints, the marks and the history of edits.
  void set_source(const QString& source);

  void toggle_breakpoint(const QTextBlock& line);
  [[nodiscard]] std::vector<std::uint32_t> breakpoints() const;
  void show_problems(const std::vector<jobs::Problem>& problems);
  /// Marks the line that runs next, or that `failed`, and scrolls to it. 0 marks none.
  void show_position(std::uint32_t line, bool failed = false);
  void go_to(const jobs::Problem& problem);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void changeEvent(QEvent* event) override;
  bool canInsertFromMimeData(const QMimeData* offered) const override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  /// Cursors stay with their text as it is edited.
  struct Mark {
    QTextCursor token;
    QString message;
  };

  void for_visible_lines(const std::function<void(QTextBlock&, const QRectF&)>& visit);
  void colour(QTextBlock& line);
  [[nodiscard]] QTextCursor token_at(const jobs::Problem& problem) const;
  [[nodiscard]] const Mark* mark_on(const QTextBlock& line) const;
  void update_selections();
  void place_gutter();
  void paint_gutter();

  const Theme& theme_;
  QWidget* gutter_ = new QWidget(this);
  std::vector<QTextCursor> breakpoints_;
  std::vector<Mark> marks_;
  QTextCursor position_;
  bool failed_ = false;
};

}  // namespace synapsex::gui
