// The two sets of colours, and the icons.
#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>
#include <array>
#include <string_view>

namespace synapsex::gui {

struct Theme {
  bool dark = true;
  QColor window, pane, border, text, dim, accent;
  QColor good, warning, error;
  QColor number, reg, mnemonic, directive, label, string;
  std::array<QColor, 5> stages;

  static Theme of(bool dark);
  /// Restyles the whole application.
  void apply() const;
  /// A background: `share` of the colour over the pane's.
  [[nodiscard]] QColor tint(const QColor& colour, double share) const;
};

QFont fixed_font(double points = 10);

/// One of those in icons.cpp. It takes the colour of the text at the time it is drawn.
QIcon icon(std::string_view name);

}  // namespace synapsex::gui
