#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace synapsex::gui {

/// Searches as you type, in any letter case, and wraps round.
class FindBar : public QWidget {
 public:
  explicit FindBar(QPlainTextEdit& editor);

  void begin();
  void find_next(bool backwards);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void search(const QTextCursor& from, bool backwards);
  void end();

  QPlainTextEdit& editor_;
  QLineEdit* field_ = new QLineEdit;
  QLabel* verdict_;
};

}  // namespace synapsex::gui
