#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>
#include <algorithm>

#include "sw/gui/text.hpp"
#include "sw/gui/theme.hpp"

namespace synapsex::gui {
namespace {

struct Drawing {
  std::string_view name;
  std::string_view path;  ///< SVG, stroked, on a square of 24
  const char* colour = nullptr;
};

constexpr Drawing kDrawings[] = {
    {"program", "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14"},
    {"classify", "M3 4h18v16H3zM3 17l6-6 5 5 3-3 4 4M16 8v1"},
    {"train", "M3 3v18h18M7 17c2-8 6-10 13-11"},
    {"bench", "M3 3v18h18M6 17l7-10h8M12 15v.5M17 11v.5"},
    {"evolve", "M7 3c0 9 10 9 10 18M17 3c0 9-10 9-10 18M8 5h8M8 19h8"},
    {"open", "M3 5h7l2 3h9v11H3z"},
    {"save", "M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-6h8v6"},
    {"examples", "M12 6c-3-2-6-2-9-1v14c3-1 6-1 9 1 3-2 6-2 9-1V5c-3-1-6-1-9 1v14"},
    {"run", "M7 4l13 8-13 8z", "#2fa866"},
    {"stop", "M6 6h12v12H6z", "#e5534b"},
    {"step", "M5 5l10 7-10 7zM19 5v14"},
    {"back", "M19 5L9 12l10 7zM5 5v14"},
    {"cycle", "M2 17h5V7h10v10h5"},
    {"reset", "M4 4v6h6M4 10c2-7 13-8 16 0 2 9-10 14-15 6"},
    {"inputs", "M3 12h12M11 8l4 4-4 4M13 4h8v16h-8"},
    {"waves", "M2 10h4V4h6v6h5V4h5M2 20h8v-6h8v6h4"},
    {"theme", "M20 15C12 17 7 12 9 4 1 8 3 21 13 21c3 0 6-3 7-6z"},
    {"up", "M6 15l6-6 6 6"},
    {"down", "M6 9l6 6 6-6"},
    {"problem", "M12 4l9 16H3z", "#e5534b"},
    {"chip", "M6 6h12v12H6zM10 2v4M14 2v4M10 18v4M14 18v4M2 10h4M2 14h4M18 10h4M18 14h4",
     "#3b8eea"},
};

class Engine final : public QIconEngine {
 public:
  explicit Engine(const Drawing& drawing) : drawing_(drawing) {}

  [[nodiscard]] QIconEngine* clone() const override { return new Engine(drawing_); }

  void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State) override {
    const bool enabled = mode != QIcon::Disabled;
    const QColor ink = enabled && drawing_.colour != nullptr
                           ? QColor(drawing_.colour)
                           : QApplication::palette().color(
                                 enabled ? QPalette::Active : QPalette::Disabled, QPalette::Text);
    QSvgRenderer(text(R"(<svg viewBox="0 0 24 24"><path d="{0}" stroke="{1}" fill="{2}" )"
                      R"(stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/></svg>)",
                      drawing_.path, ink.name().toStdString(),
                      drawing_.colour != nullptr ? ink.name().toStdString() : "none")
                     .toUtf8())
        .render(painter, QRect(area.topLeft(), QSize(area.height(), area.height())));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paint(&painter, picture.rect(), mode, state);
    return picture;
  }

 private:
  const Drawing& drawing_;
};

}  // namespace

QIcon icon(std::string_view name) {
  const Drawing* found = std::ranges::find(kDrawings, name, &Drawing::name);
  return found == std::end(kDrawings) ? QIcon() : QIcon(new Engine(*found));
}

}  // namespace synapsex::gui
