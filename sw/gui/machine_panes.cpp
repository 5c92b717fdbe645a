#include "sw/gui/machine_panes.hpp"

#include <QHeaderView>
#include <QScrollBar>
#include <QToolButton>
#include <cstdlib>
#include <utility>

#include "models/image/boot_block.hpp"
#include "models/isa/instructions.hpp"
#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

constexpr int kRegisterRows = 9;
constexpr int kRegisterColumns = 4;
constexpr int kWordsInRow = 4;

enum WordFormat { kAutomatic, kHexadecimal, kSigned, kUnsigned, kCharacters, kCode };

QComboBox* format_box(const char* name, Table* table) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->addItems({"Auto", "Hex", "Signed", "Unsigned", "Text"});
  box->setToolTip("Auto shows small numbers in decimal, and the rest in hexadecimal");
  QObject::connect(box, &QComboBox::currentIndexChanged, table,
                   [table] { table->viewport()->update(); });
  return box;
}

QString word_text(std::uint32_t word, int format) {
  constexpr std::int64_t kLowestAddress = isa::kText.base;
  const std::int64_t number = static_cast<std::int32_t>(word);
  if (format == kAutomatic) format = std::abs(number) < kLowestAddress / 2 ? kSigned : kHexadecimal;
  if (format == kHexadecimal) return text("{:#010x}", word);
  if (format != kCharacters) return QString::number(format == kSigned ? number : word);
  QString characters;
  for (int shift = 0; shift < 32; shift += 8) {
    const int byte = static_cast<int>(word >> shift & 0xFF);
    characters += byte >= ' ' && byte <= '~' ? QChar(byte) : QChar(u'·');
  }
  return characters;
}

QVariant word_cell(const Theme& theme, std::uint32_t word, bool changed, int format, int role) {
  switch (role) {
    case Qt::DisplayRole:
      return word_text(word, format);
    case Qt::ToolTipRole:
      return plain_tip(word_text(word, kHexadecimal) + " = " + word_text(word, kSigned) +
                       (changed ? "\nchanged since the last pause" : ""));
    case Qt::TextAlignmentRole:
      return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::BackgroundRole:
      return changed ? theme.tint(theme.good, 0.35) : QVariant();
    case Qt::ForegroundRole:
      return word == 0 && !changed ? theme.dim : theme.text;
    default:
      return {};
  }
}

void make_compact(Table& table) {
  table.setFont(fixed_font(8.5));
  table.setFocusPolicy(Qt::NoFocus);
  table.setAlternatingRowColors(true);
  table.horizontalHeader()->hide();
  table.verticalHeader()->hide();
  table.horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 4);
}

}  // namespace

RegisterPane::RegisterPane(const Theme& theme)
    : Pane("Registers"), theme_(theme), format_(format_box("register_format", table_)) {
  header->addStretch(1);
  header->addWidget(format_);
  body->addWidget(table_);
  make_compact(*table_);
  table_->hint = "Run or step the program to see its registers. Those that change are marked.";
  table_->verticalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  const int digit = table_->fontMetrics().horizontalAdvance('0');
  table_->setMinimumSize(kRegisterColumns * (15 * digit + 16),
                         kRegisterRows * table_->verticalHeader()->minimumSectionSize());
  table_->cell = std::bind_front(&RegisterPane::cell, this);
}

void RegisterPane::show_registers(std::vector<jobs::RegisterValue> registers) {
  const bool first = registers_.empty();
  registers_ = std::move(registers);
  table_->refresh(registers_.empty() ? 0 : kRegisterRows, 2 * kRegisterColumns);
  for (int column = 0; first && column < table_->model()->columnCount(); column += 2) {
    table_->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Fixed);
    table_->setColumnWidth(column, table_->fontMetrics().horizontalAdvance("$zero") + 8);
  }
}

QVariant RegisterPane::cell(int row, int column, int role) const {
  const std::size_t index = column / 2 * kRegisterRows + row;
  if (index >= registers_.size()) return {};
  const auto& [name, value, changed] = registers_[index];
  if (role == Qt::TextAlignmentRole) return {};  // to the left, next to its name
  if (column % 2 == 1 || role == Qt::BackgroundRole) {
    return word_cell(theme_, value, changed, format_->currentIndex(), role);
  }
  if (role == Qt::DisplayRole) return to_qt(name);
  return role == Qt::ForegroundRole ? theme_.reg : QVariant();
}

MemoryPane::MemoryPane(const Theme& theme, Sender send)
    : Pane("Memory"),
      theme_(theme),
      send_(std::move(send)),
      format_(format_box("memory_format", table_)) {
  place_->setObjectName("memory_place");
  place_->setPlaceholderText("Go to a label, an address or $sp");
  connect(place_, &QLineEdit::returnPressed, this, [this] { ask_again(); });
  format_->addItem("Code");
  connect(format_, &QComboBox::currentIndexChanged, this, [this](int format) {
    lay_out_cells();
    if (format == kCode) ask_for("pc");
    if (format != kCode && place_->text() == "pc")
      ask_for(word_text(boot::kDataStart, kHexadecimal));
  });
  header->addSpacing(kGap);
  header->addWidget(place_, 1);
  for (const int step : {-1, 1}) {
    auto* turn = new QToolButton;
    turn->setIcon(icon(step < 0 ? "up" : "down"));
    turn->setToolTip(step < 0 ? "The 4 KiB before these" : "The 4 KiB after these");
    connect(turn, &QToolButton::clicked, this, [this, step] {
      if (page_.words.empty()) return;
      ask_for(text("{:#x}", page_.base() + step * jobs::MemoryPage::kBytes));
    });
    header->addWidget(turn);
  }
  header->addWidget(format_);
  body->addWidget(error_);
  body->addWidget(table_);
  error_->hide();
  make_compact(*table_);
  table_->hint = "Run or step the program to see its data.";
  table_->cell = std::bind_front(&MemoryPane::cell, this);
}

void MemoryPane::ask_for(const QString& place) {
  place_->setText(place);
  ask_again();
}

void MemoryPane::ask_again() {
  const QString place = place_->text().trimmed();
  if (!place.isEmpty()) send_({jobs::DebugCommand::kShowMemory, place.toStdString()});
}

void MemoryPane::show_page(jobs::MemoryPage page) {
  const bool moved = page.focus != page_.focus;
  page_ = std::move(page);
  error_->setVisible(!page_.error.empty());
  error_->say(to_qt(page_.error), Banner::kError);
  lay_out_cells();
  if (!moved) return;
  const int row = static_cast<int>(page_.focus - page_.base()) / (4 * words_in_row());
  table_->scrollTo(table_->model()->index(row, 0), format_->currentIndex() == kCode
                                                       ? QAbstractItemView::PositionAtCenter
                                                       : QAbstractItemView::PositionAtTop);
}

int MemoryPane::words_in_row() const { return format_->currentIndex() == kCode ? 1 : kWordsInRow; }

void MemoryPane::lay_out_cells() {
  const bool code = format_->currentIndex() == kCode;
  table_->refresh(static_cast<int>(page_.words.size()) / words_in_row(),
                  code ? 3 : 1 + kWordsInRow);
  QHeaderView& columns = *table_->horizontalHeader();
  columns.setSectionResizeMode(code ? QHeaderView::Fixed : QHeaderView::Stretch);
  columns.setStretchLastSection(code);
}

QVariant MemoryPane::code_cell(int row, int column, int role) const {
  const std::uint32_t address = page_.base() + 4 * row;
  const std::uint32_t word = page_.words[row];
  if (role == Qt::BackgroundRole && address == page_.focus) return theme_.tint(theme_.good, 0.24);
  if (role == Qt::ForegroundRole && column < 2) return column == 0 ? theme_.label : theme_.dim;
  if (role != Qt::DisplayRole) return {};
  return column == 2 ? to_qt(isa::disassemble(word, address))
                     : word_text(column == 0 ? address : word, kHexadecimal);
}

QVariant MemoryPane::cell(int row, int column, int role) const {
  if (format_->currentIndex() == kCode) return code_cell(row, column, role);
  const int first = row * kWordsInRow;
  if (column > 0) {
    const int index = first + column - 1;
    return word_cell(theme_, page_.words[index], page_.changed[index] != 0, format_->currentIndex(),
                     role);
  }
  if (role == Qt::DisplayRole) return word_text(page_.base() + 4 * first, kHexadecimal);
  return role == Qt::ForegroundRole ? theme_.label : QVariant();
}

ConsolePane::ConsolePane(const Sender& send)
    : Pane("Console"),
      end_(button("End input", "end_input", [send] { send({jobs::DebugCommand::kEndInput}); })) {
  output_->setObjectName("console");
  output_->setReadOnly(true);
  output_->setUndoRedoEnabled(false);
  output_->setFrameShape(QFrame::NoFrame);
  output_->setFont(fixed_font(9));
  output_->setWordWrapMode(QTextOption::WrapAnywhere);
  output_->setPlaceholderText("What the program prints appears here.");
  output_->setMinimumHeight(2 * fontMetrics().height());
  input_->setObjectName("console_input");
  end_->setToolTip("Tell the program that there is no more input, as Ctrl-D does in a terminal");
  connect(input_, &QLineEdit::returnPressed, this, [this, send] {
    send({jobs::DebugCommand::kInput, input_->text().toStdString() + '\n'});
    input_->clear();
  });
  QHBoxLayout* bottom = row({input_, end_});
  bottom->setContentsMargins(2, 0, 2, 2);
  body->addWidget(output_, 1);
  body->addLayout(bottom);
}

void ConsolePane::show_text(const QString& text) {
  output_->setPlainText(text);
  output_->moveCursor(QTextCursor::End);
  output_->ensureCursorVisible();
}

void ConsolePane::accept_input(bool alive, bool wanted) {
  input_->setEnabled(alive);
  end_->setEnabled(alive);
  input_->setPlaceholderText(wanted ? "Type a line and press Enter" : "Input for the program");
  if (!std::exchange(wanted_, wanted) && wanted) input_->setFocus();
}

}  // namespace synapsex::gui
