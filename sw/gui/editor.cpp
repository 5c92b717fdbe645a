#include "sw/gui/editor.hpp"

#include <QMimeData>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>
#include <algorithm>

#include "sw/assembler/lexer.hpp"
#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

constexpr int kTabColumns = 8;
constexpr int kMarkerWidth = 20;
/// The time that Qt takes to lay out a line grows with the square of its colours.
constexpr int kColouredColumns = 1000;

/// Of an invalid colour for a token that keeps the text's own.
QColor token_colour(const Theme& theme, const std::vector<assembler::Token>& line,
                    std::size_t index) {
  using enum assembler::TokenKind;
  const assembler::Token& token = line[index];
  switch (token.kind) {
    case kNumber:
      return theme.number;
    case kRegister:
      return theme.reg;
    case kString:
    case kCharacter:
      return theme.string;
    case kComment:
      return theme.dim;
    case kParameter:
      return theme.directive;
    case kInvalid:
      return theme.error;
    case kName:
      if (index + 1 < line.size() && line[index + 1].is(":")) return theme.label;
      if (index > 0 && !line[index - 1].is(":")) return {};  // an operand, even if it is `b`
      if (token.text[0] == '.') return theme.directive;
      return assembler::is_mnemonic(token.text) ? theme.mnemonic : QColor();
    default:
      return {};
  }
}

QString indentation(const QString& line) {
  qsizetype end = 0;
  while (end < line.size() && line[end].isSpace()) ++end;
  return line.left(end);
}

}  // namespace

Editor::Editor(const Theme& theme) : theme_(theme) {
  setObjectName("editor");
  setFrameShape(QFrame::NoFrame);
  setFont(fixed_font());
  setLineWrapMode(NoWrap);
  setTabStopDistance(kTabColumns * QFontMetricsF(font()).horizontalAdvance(' '));
  gutter_->setObjectName("gutter");
  gutter_->setToolTip("Click to set or clear a breakpoint");
  gutter_->setCursor(Qt::PointingHandCursor);
  gutter_->installEventFilter(this);
  connect(this, &QPlainTextEdit::blockCountChanged, this, [this] { place_gutter(); });
  connect(this, &QPlainTextEdit::updateRequest, this, [this] { gutter_->update(); });
  connect(this, &QPlainTextEdit::cursorPositionChanged, this, [this] { update_selections(); });
}

QString Editor::source() const {
  return document()->toRawText().replace(QChar::ParagraphSeparator, '\n');
}

void Editor::set_source(const QString& source) {
  breakpoints_.clear();
  marks_.clear();
  position_ = {};
  setPlainText(source);
  update_selections();
}

void Editor::toggle_breakpoint(const QTextBlock& line) {
  if (std::erase_if(breakpoints_, [&](const QTextCursor& at) { return at.block() == line; }) == 0) {
    breakpoints_.emplace_back(line).setPosition(line.position() + indentation(line.text()).size());
  }
  gutter_->update();
  on_breakpoints();
}

std::vector<std::uint32_t> Editor::breakpoints() const {
  std::vector<std::uint32_t> lines;
  lines.reserve(breakpoints_.size());
  for (const QTextCursor& at : breakpoints_) lines.push_back(at.blockNumber() + 1);
  return lines;
}

QTextCursor Editor::token_at(const jobs::Problem& problem) const {
  const QTextBlock line = document()->findBlockByNumber(static_cast<int>(problem.line) - 1);
  if (!line.isValid()) return {};
  const std::string bytes = line.text().toStdString();
  std::string_view found = std::string_view(bytes).substr(0, 0);
  for (const assembler::Token& token : assembler::lex(bytes)) {
    if (token.kind == assembler::TokenKind::kComment) break;
    found = token.text;
    if (token.place.column + token.text.size() > problem.column) break;
  }
  const auto start = line.position() + to_qt({bytes.data(), found.data()}).size();
  QTextCursor cursor(line);
  cursor.setPosition(start + to_qt(found).size());
  cursor.setPosition(start, QTextCursor::KeepAnchor);
  return cursor;
}

void Editor::show_problems(const std::vector<jobs::Problem>& problems) {
  marks_.clear();
  for (const jobs::Problem& problem : problems) {
    const QTextCursor token = token_at(problem);
    if (!token.isNull()) marks_.push_back({token, to_qt(problem.message)});
  }
  update_selections();
  viewport()->update();
  gutter_->update();
}

void Editor::go_to(const jobs::Problem& problem) {
  if (const QTextCursor token = token_at(problem); !token.isNull()) setTextCursor(token);
  setFocus();
}

void Editor::show_position(std::uint32_t line, bool failed) {
  const QTextBlock block = document()->findBlockByNumber(static_cast<int>(line) - 1);
  const QTextCursor position = block.isValid() ? QTextCursor(block) : QTextCursor();
  if (position == position_ && failed == failed_) return;
  position_ = position;
  failed_ = failed;
  update_selections();
  gutter_->update();
  QScrollBar* bar = verticalScrollBar();
  const int from_top = block.blockNumber() - bar->value();
  if (block.isValid() && (from_top < 0 || from_top >= bar->pageStep() - 1)) {
    bar->setValue(block.blockNumber() - bar->pageStep() / 3);
  }
}

const Editor::Mark* Editor::mark_on(const QTextBlock& line) const {
  const auto found = std::ranges::find_if(
      marks_, [&](const Mark& mark) { return line.contains(mark.token.position()); });
  return found == marks_.end() ? nullptr : &*found;
}

void Editor::update_selections() {
  QList<QTextEdit::ExtraSelection> selections;
  const auto shade_line = [&](QTextCursor cursor, const QColor& colour) {
    cursor.clearSelection();
    selections.append({cursor});
    selections.back().format.setBackground(colour);
    selections.back().format.setProperty(QTextFormat::FullWidthSelection, true);
  };
  shade_line(textCursor(), theme_.tint(theme_.dim, 0.08));
  if (!position_.isNull()) {
    shade_line(position_, theme_.tint(failed_ ? theme_.error : theme_.good, 0.24));
  }
  for (const Mark& mark : marks_) {
    selections.append({mark.token});
    selections.back().format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    selections.back().format.setUnderlineColor(theme_.error);
  }
  setExtraSelections(selections);
}

void Editor::for_visible_lines(const std::function<void(QTextBlock&, const QRectF&)>& visit) {
  for (QTextBlock line = firstVisibleBlock(); line.isValid(); line = line.next()) {
    const QRectF area = blockBoundingGeometry(line).translated(contentOffset());
    if (area.top() > viewport()->height()) return;
    visit(line, area);
  }
}

/// Lines are coloured as they come into view. QSyntaxHighlighter would go through the whole text
/// when it is opened and when the theme changes.
void Editor::colour(QTextBlock& line) {
  const QString source = line.text().left(kColouredColumns);
  const int fingerprint = static_cast<int>(qHash(source, theme_.dark ? 1 : 2) & 0x7FFFFFFF);
  if (line.userState() == fingerprint && !line.layout()->formats().isEmpty()) return;
  line.setUserState(fingerprint);
  const std::string bytes = source.toStdString();
  const std::vector<assembler::Token> tokens = assembler::lex(bytes);
  QList<QTextLayout::FormatRange> ranges;
  const char* counted = bytes.data();
  int start = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i].text;
    start += static_cast<int>(to_qt({counted, token.data()}).size());
    counted = token.data();
    const QColor ink = token_colour(theme_, tokens, i);
    if (!ink.isValid()) continue;
    ranges.append({start, static_cast<int>(to_qt(token).size())});
    ranges.back().format.setForeground(ink);
  }
  if (ranges == line.layout()->formats()) return;
  line.layout()->setFormats(ranges);
  document()->markContentsDirty(line.position(), line.length());
}

void Editor::paintEvent(QPaintEvent* event) {
  for_visible_lines([this](QTextBlock& line, const QRectF&) { colour(line); });
  QPlainTextEdit::paintEvent(event);
  if (marks_.empty()) return;
  QPainter painter(viewport());
  painter.setFont(window()->font());
  painter.setPen(theme_.error);
  for_visible_lines([&](QTextBlock& line, QRectF area) {
    const Mark* mark = mark_on(line);
    if (mark == nullptr) return;
    area.setLeft(area.left() + line.layout()->lineAt(0).naturalTextWidth() + 2 * kMarkerWidth);
    area.setRight(viewport()->width());
    painter.drawText(area, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(mark->message, Qt::ElideRight,
                                                      static_cast<int>(area.width())));
  });
}

void Editor::place_gutter() {
  const auto digits = std::max<int>(2, QString::number(blockCount()).size());
  const int width = kMarkerWidth + (digits + 2) * fontMetrics().horizontalAdvance('0');
  if (viewportMargins().left() != width) setViewportMargins(width, 0, 0, 0);
  gutter_->setGeometry(0, 0, width, viewport()->height());
}

void Editor::paint_gutter() {
  QPainter painter(gutter_);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(font());
  const double digit = fontMetrics().horizontalAdvance('0');
  for_visible_lines([&](QTextBlock& line, QRectF area) {
    area = {0, area.top(), gutter_->width() - 2 * digit,
            static_cast<double>(fontMetrics().height())};
    const double y = area.center().y() + 1;
    painter.setPen(mark_on(line) != nullptr       ? theme_.error
                   : line == textCursor().block() ? theme_.text
                                                  : theme_.dim);
    painter.drawText(area, Qt::AlignRight, QString::number(line.blockNumber() + 1));
    painter.setPen(Qt::NoPen);
    if (std::ranges::count(breakpoints_, line, &QTextCursor::block) > 0) {
      painter.setBrush(theme_.error);
      painter.drawEllipse(QPointF(kMarkerWidth / 2.0, y), 5, 5);
    }
    if (!position_.isNull() && position_.block() == line) {
      const double x = gutter_->width() - 11;
      painter.setBrush(failed_ ? theme_.error : theme_.good);
      painter.drawPolygon(QPolygonF({{x, y - 5}, {x + 8, y}, {x, y + 5}}));
    }
  });
}

bool Editor::eventFilter(QObject* watched, QEvent* event) {
  if (watched != gutter_) return QPlainTextEdit::eventFilter(watched, event);
  if (event->type() == QEvent::Paint) {
    paint_gutter();
  } else if (event->type() == QEvent::MouseButtonPress) {
    toggle_breakpoint(cursorForPosition({0, static_cast<QMouseEvent*>(event)->pos().y()}).block());
  } else {
    return false;
  }
  return true;
}

void Editor::resizeEvent(QResizeEvent* event) {
  const bool cursor_showed = QRect({}, event->oldSize()).contains(cursorRect().topLeft());
  QPlainTextEdit::resizeEvent(event);
  place_gutter();
  if (cursor_showed) ensureCursorVisible();  // the list of errors may have taken its place
}

void Editor::changeEvent(QEvent* event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() == QEvent::StyleChange) update_selections();
}

/// Enter keeps the indentation. With Shift, Qt would put in a separator that ends no line.
void Editor::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
    return QPlainTextEdit::keyPressEvent(event);
  }
  const QTextCursor cursor = textCursor();
  insertPlainText('\n' + indentation(cursor.block().text().left(cursor.positionInBlock())));
  ensureCursorVisible();
}

/// A dropped file is for the window to open.
bool Editor::canInsertFromMimeData(const QMimeData* offered) const {
  return !offered->hasUrls() && QPlainTextEdit::canInsertFromMimeData(offered);
}

}  // namespace synapsex::gui
