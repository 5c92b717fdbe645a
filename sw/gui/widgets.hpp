// The parts that pages are made of.
#pragma once

#include <QBoxLayout>
#include <QFrame>
#include <QImage>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <QSplitter>
#include <QTableView>
#include <QTimer>
#include <functional>
#include <initializer_list>
#include <string>

#include "sw/data/imaging.hpp"
#include "sw/gui/theme.hpp"
#include "sw/report/svg.hpp"

namespace synapsex::gui {

inline constexpr int kGap = 6;

/// Of plain text. `role` picks a style of the theme's.
QLabel* label(const QString& text, const char* role = "", const char* name = "");
QPushButton* button(const QString& text, const char* name, const std::function<void()>& on_click,
                    const char* role = "");
QSpinBox* spin_box(const char* name, int least, int most, int value, const QString& tip);
/// Null stands for a stretch.
QHBoxLayout* row(std::initializer_list<QWidget*> widgets);
/// Each part with its share of the room. The window remembers the sizes under `name`.
QSplitter* splitter(const char* name, Qt::Orientation orientation,
                    std::initializer_list<std::pair<QWidget*, int>> parts);
/// Empty if the user picks none.
QString choose_image(QWidget* parent);
QImage to_image(const data::Picture& picture);
/// What a view says while it has nothing to show.
void draw_hint(QWidget* surface, const QString& hint);

/// A card with a title, and room for controls beside that.
class Pane : public QFrame {
 public:
  QLabel* const title;
  QHBoxLayout* const header;
  QVBoxLayout* const body;

  explicit Pane(const QString& name, QWidget* content = nullptr);
};

/// One line that is cut short with an ellipsis, rather than widen its window. Its tool tip
/// then has the whole.
class Caption : public QLabel {
 public:
  explicit Caption(const char* name = "");

 protected:
  void paintEvent(QPaintEvent* event) override;
};

class Banner : public QLabel {
 public:
  enum Tone { kPlain, kGood, kWarning, kError };

  explicit Banner(const char* name);
  void say(const QString& text, Tone tone = kPlain);
};

/// Asks for each cell as it is drawn.
class Table : public QTableView {
 public:
  std::function<QVariant(int row, int column, int role)> cell;
  std::function<QVariant(int section, Qt::Orientation, int role)> heading;
  QString hint;

  explicit Table(const char* name);
  /// Call it whenever the cells have changed.
  void refresh(int rows, int columns);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  class Model;
  Model* model_;
};

/// One of sw/report's figures, laid out for the room that it has and in the theme's colours.
class Figure : public QWidget {
 public:
  /// SVG with panels of this size, or nothing.
  std::function<std::string(report::Point size)> draw;
  QString hint;

  /// `heading` is the height of the figure's title and legend, in its own points.
  Figure(const Theme& theme, const char* name, double heading);
  /// For figures that arrive all the time: drawing each would take a core from the job.
  void update_soon();

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  const Theme& theme_;
  double heading_;
  QTimer next_paint_;
};

/// As large as fits. Enlarged pixels stay sharp, since they are what a network works with.
class PictureView : public QWidget {
 public:
  QString hint;

  explicit PictureView(const char* name);
  /// Side by side.
  void show_pictures(QList<QImage> pictures);
  [[nodiscard]] const QList<QImage>& pictures() const { return pictures_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QList<QImage> pictures_;
};

}  // namespace synapsex::gui
