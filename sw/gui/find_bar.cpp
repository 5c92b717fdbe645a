#include "sw/gui/find_bar.hpp"

#include <QKeyEvent>

#include "sw/gui/widgets.hpp"

namespace synapsex::gui {

FindBar::FindBar(QPlainTextEdit& editor) : editor_(editor), verdict_(label("", "dim", "found")) {
  field_->setObjectName("find_text");
  field_->setPlaceholderText("Find");
  setLayout(row({field_, button("Next", "find_next", [this] { find_next(false); }),
                 button("Previous", "find_previous", [this] { find_next(true); }), verdict_,
                 nullptr, button("Close", "find_close", [this] { end(); })}));
  layout()->setContentsMargins(kGap, 2, kGap, 2);
  connect(field_, &QLineEdit::textEdited, this, [this] {
    QTextCursor start = editor_.textCursor();
    start.setPosition(start.selectionStart());
    search(start, false);
  });
  hide();
}

void FindBar::begin() {
  const QString selected = editor_.textCursor().selectedText();
  if (!selected.isEmpty() && !selected.contains(QChar::ParagraphSeparator))
    field_->setText(selected);
  show();
  field_->selectAll();
  field_->setFocus();
}

void FindBar::find_next(bool backwards) {
  if (field_->text().isEmpty()) return begin();
  search(editor_.textCursor(), backwards);
}

void FindBar::search(const QTextCursor& from, bool backwards) {
  const QTextDocument& document = *editor_.document();
  const auto flags = backwards ? QTextDocument::FindBackward : QTextDocument::FindFlags();
  QTextCursor found = document.find(field_->text(), from, flags);
  if (found.isNull()) {
    found = document.find(field_->text(), backwards ? document.characterCount() - 1 : 0, flags);
  }
  editor_.setTextCursor(found.isNull() ? from : found);
  verdict_->setText(found.isNull() && !field_->text().isEmpty() ? "Not found" : "");
}

void FindBar::end() {
  hide();
  editor_.setFocus();
}

void FindBar::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) return end();
  if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) return event->ignore();
  find_next(event->modifiers().testFlag(Qt::ShiftModifier));
}

}  // namespace synapsex::gui
