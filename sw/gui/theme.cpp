#include "sw/gui/theme.hpp"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <cmath>

namespace synapsex::gui {
namespace {

constexpr const char* kStyleSheet = R"(
QToolBar { border: none; spacing: 2px; padding: 0; }
QToolBar#navigation { background: @pane; border-bottom: 1px solid @border; }
QToolBar::separator { background: @border; width: 1px; margin: 5px 6px; }
QToolButton { border: none; border-radius: 4px; padding: 4px 5px; }
QToolButton:hover, QPushButton:hover { background: @hover; }
QToolButton:pressed, QPushButton:pressed { background: @chosen; }
QToolButton::menu-indicator { image: none; }
QToolButton[role=tab] { border-radius: 0; border-bottom: 2px solid transparent; padding: 8px 10px 6px; }
QToolButton[role=tab]:checked { border-bottom-color: @accent; background: @hover; }
QPushButton { background: @pane; border: 1px solid @border; border-radius: 4px; padding: 4px 12px; }
QPushButton::menu-indicator { subcontrol-position: right center; right: 4px; }
QPushButton:focus, QLineEdit:focus { border-color: @accent; }
QPushButton[role=primary]:enabled { background: #1f6fd6; border-color: #1f6fd6; color: white; }
QPushButton[role=primary]:hover, QPushButton[role=primary]:focus { background: #185bb3; }
QLineEdit { border: 1px solid @border; border-radius: 4px; padding: 3px 4px; }
QAbstractSpinBox QLineEdit { border: none; padding: 0; }
QCheckBox::indicator { width: 12px; height: 12px; border: 1px solid @dim; border-radius: 3px; }
QCheckBox::indicator:checked { background: @accent; border-color: @accent; }
QFrame[role=pane] { background: @pane; border: 1px solid @border; border-radius: 6px; }
QLabel[role=title] { font-weight: bold; }
QLabel[role=dim] { color: @dim; }
QLabel[role=message] { border-radius: 4px; padding: 4px 8px; background: @hover; }
QLabel[tone=good] { background: @good; }
QLabel[tone=warning] { background: @warning; }
QLabel[tone=error] { background: @error; }
QHeaderView { background: @pane; }
QHeaderView::section, QTableCornerButton::section { background: @pane; color: @dim; border: none; padding: 2px 5px; }
QSplitter::handle { background: transparent; }
QProgressBar { background: @border; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: @accent; border-radius: 3px; }
QScrollBar { background: @pane; border: none; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: @handle; border-radius: 3px; margin: 2px; min-width: 7px; min-height: 7px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QAbstractScrollArea::corner { background: @pane; }
QMenu { background: @pane; border: 1px solid @handle; padding: 4px; }
QMenu::item { padding: 4px 18px 4px 8px; }
QMenu::item:selected { background: @chosen; }
QMenu::separator { background: @border; height: 1px; margin: 4px 0; }
QToolTip { background: @pane; color: @text; border: 1px solid @border; padding: 3px; }
)";

}  // namespace

Theme Theme::of(bool dark) {
  const auto pick = [dark](QRgb on_dark, QRgb on_light) {
    return QColor(dark ? on_dark : on_light);
  };
  return {.dark = dark,
          .window = pick(0x15171c, 0xeef0f4),
          .pane = pick(0x1f222a, 0xffffff),
          .border = pick(0x363b48, 0xd0d5de),
          .text = pick(0xe2e6ee, 0x1d2129),
          .dim = pick(0x949cad, 0x626b7b),
          .accent = pick(0x58a6ff, 0x1f6fd6),
          .good = pick(0x4cc38a, 0x1a8a4f),
          .warning = pick(0xf0a83c, 0xd98a00),
          .error = pick(0xff7069, 0xc9251c),
          .number = pick(0xff66ff, 0xd40000),
          .reg = pick(0xffee44, 0xcc6600),
          .mnemonic = pick(0x6cb6ff, 0x0b57c2),
          .directive = pick(0xb49cff, 0x7239c4),
          .label = pick(0x56d4c8, 0x00787a),
          .string = pick(0x8ddb8c, 0x1a7f37),
          .stages = {0x8a94a8, 0x4c9aff, 0x2fbf9b, 0xa983f5, 0x5fb94a}};
}

QColor Theme::tint(const QColor& colour, double share) const {
  const auto mix = [share](int from, int to) {
    return static_cast<int>(std::lerp(from, to, share));
  };
  return {mix(pane.red(), colour.red()), mix(pane.green(), colour.green()),
          mix(pane.blue(), colour.blue())};
}

void Theme::apply() const {
  QPalette palette(tint(dim, 0.1), window);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                          QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, tint(dim, 0.6));
  }
  palette.setColor(QPalette::Base, pane);
  palette.setColor(QPalette::AlternateBase, tint(dim, 0.07));
  palette.setColor(QPalette::PlaceholderText, dim);
  palette.setColor(QPalette::Highlight, tint(accent, 0.35));
  palette.setColor(QPalette::Link, accent);
  QApplication::setPalette(palette);

  const std::pair<const char*, QColor> colours[] = {{"@pane", pane},
                                                    {"@border", border},
                                                    {"@text", text},
                                                    {"@dim", dim},
                                                    {"@accent", accent},
                                                    {"@hover", tint(dim, dark ? 0.1 : 0.2)},
                                                    {"@handle", tint(dim, 0.45)},
                                                    {"@chosen", tint(accent, 0.3)},
                                                    {"@good", tint(good, 0.22)},
                                                    {"@warning", tint(warning, 0.25)},
                                                    {"@error", tint(error, 0.22)}};
  QString sheet = kStyleSheet;
  for (const auto& [name, colour] : colours) sheet.replace(name, colour.name());
  qApp->setStyleSheet(sheet);
}

QFont fixed_font(double points) {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(points);
  return font;
}

}  // namespace synapsex::gui
