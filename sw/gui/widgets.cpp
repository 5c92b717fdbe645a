#include "sw/gui/widgets.hpp"

#include <QApplication>
#include <QFileDialog>
#include <QHeaderView>
#include <QPainter>
#include <QRegularExpression>
#include <QStyle>
#include <QSvgRenderer>

#include "sw/gui/text.hpp"

namespace synapsex::gui {

QLabel* label(const QString& text, const char* role, const char* name) {
  auto* made = new QLabel(text);
  made->setTextFormat(Qt::PlainText);
  made->setProperty("role", role);
  made->setObjectName(name);
  return made;
}

QPushButton* button(const QString& text, const char* name, const std::function<void()>& on_click,
                    const char* role) {
  auto* made = new QPushButton(text);
  made->setObjectName(name);
  made->setProperty("role", role);
  QObject::connect(made, &QPushButton::clicked, made, on_click);
  return made;
}

QSpinBox* spin_box(const char* name, int least, int most, int value, const QString& tip) {
  auto* made = new QSpinBox;
  made->setObjectName(name);
  made->setRange(least, most);
  made->setValue(value);
  made->setToolTip(tip);
  return made;
}

QHBoxLayout* row(std::initializer_list<QWidget*> widgets) {
  auto* layout = new QHBoxLayout;
  layout->setSpacing(kGap);
  layout->setContentsMargins({});
  for (QWidget* widget : widgets) {
    if (widget == nullptr) {
      layout->addStretch(1);
    } else {
      layout->addWidget(widget);
    }
  }
  return layout;
}

QSplitter* splitter(const char* name, Qt::Orientation orientation,
                    std::initializer_list<std::pair<QWidget*, int>> parts) {
  auto* made = new QSplitter(orientation);
  made->setObjectName(name);
  made->setHandleWidth(kGap);
  made->setChildrenCollapsible(false);
  QList<int> sizes;
  for (const auto& [part, share] : parts) {
    made->addWidget(part);
    sizes << 100 * share;  // more than there is, so that they shrink in proportion
  }
  made->setSizes(sizes);
  return made;
}

QString choose_image(QWidget* parent) {
  return QFileDialog::getOpenFileName(
      parent, "Choose an image", {},
      "Images (*.png *.jpg *.jpeg *.bmp *.webp *.tif *.tiff *.pgm *.ppm);;All files (*)");
}

QImage to_image(const data::Picture& picture) {
  const auto [height, width, channels] = picture.shape;
  if (picture.pixels.empty()) return {};
  return QImage(picture.pixels.data(), width, height, qsizetype{width} * channels,
                channels == 1 ? QImage::Format_Grayscale8 : QImage::Format_RGB888)
      .convertToFormat(QImage::Format_RGB32);
}

void draw_hint(QWidget* surface, const QString& hint) {
  QPainter painter(surface);
  painter.setFont(QApplication::font());
  painter.setPen(QApplication::palette().placeholderText().color());
  painter.drawText(surface->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap,
                   hint);
}

Pane::Pane(const QString& name, QWidget* content)
    : title(label(name, "title")), header(row({title})), body(new QVBoxLayout(this)) {
  setProperty("role", "pane");
  title->setMinimumHeight(fontMetrics().height() + 6);
  title->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
  header->setContentsMargins(kGap, 0, 2, 0);
  header->setAlignment(Qt::AlignLeft);
  body->setContentsMargins(3, 3, 3, 3);
  body->setSpacing(2);
  body->addLayout(header);
  if (content != nullptr) body->addWidget(content, 1);
}

Caption::Caption(const char* name) {
  setObjectName(name);
  setTextFormat(Qt::PlainText);
  setProperty("role", "dim");
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void Caption::paintEvent(QPaintEvent* /*event*/) {
  const QString shown = fontMetrics().elidedText(text(), Qt::ElideRight, width());
  QPainter(this).drawText(rect(), static_cast<int>(alignment() | Qt::AlignVCenter), shown);
  setToolTip(shown == text() ? "" : plain_tip(text()));
}

Banner::Banner(const char* name) {
  setObjectName(name);
  setTextFormat(Qt::PlainText);
  setProperty("role", "message");
  setWordWrap(true);
  setMinimumWidth(200);
  setTextInteractionFlags(Qt::TextSelectableByMouse);
}

void Banner::say(const QString& text, Tone tone) {
  constexpr int kMostLines = 4;
  constexpr int kMostCharacters = 600;
  constexpr const char* kTones[] = {"plain", "good", "warning", "error"};
  // A label breaks lines at spaces and slashes, and cuts off a word that is wider than itself.
  static const QRegularExpression long_word(R"(([^\s/]{40})[^\s/]{20,}([^\s/]{40}))");
  const QString lines = text.section('\n', 0, kMostLines - 1).trimmed();
  setText(shortened(lines, kMostCharacters).replace(long_word, "\\1…\\2"));
  if (property("tone") == kTones[tone]) return;
  setProperty("tone", kTones[tone]);
  style()->unpolish(this);
  style()->polish(this);
}

class Table::Model final : public QAbstractTableModel {
 public:
  explicit Model(Table& table) : QAbstractTableModel(&table), table_(table) {}

  void refresh(QSize size) {
    if (size == size_) {
      Q_EMIT headerDataChanged(Qt::Horizontal, 0, size.width() - 1);
      Q_EMIT headerDataChanged(Qt::Vertical, 0, size.height() - 1);
      return table_.viewport()->update();
    }
    beginResetModel();
    size_ = size;
    endResetModel();
  }

  [[nodiscard]] int rowCount(const QModelIndex&) const override { return size_.height(); }
  [[nodiscard]] int columnCount(const QModelIndex&) const override { return size_.width(); }
  [[nodiscard]] QVariant data(const QModelIndex& at, int role) const override {
    return table_.cell(at.row(), at.column(), role);
  }
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation way, int role) const override {
    const bool exists = section < (way == Qt::Vertical ? size_.height() : size_.width());
    return table_.heading && exists ? table_.heading(section, way, role) : QVariant();
  }

 private:
  Table& table_;
  QSize size_{0, 0};
};

Table::Table(const char* name) : model_(new Model(*this)) {
  setObjectName(name);
  setModel(model_);
  setFrameShape(QFrame::NoFrame);
  setShowGrid(false);
  setWordWrap(false);
  setSelectionMode(NoSelection);
  setCornerButtonEnabled(false);
  setTabKeyNavigation(false);
  setHorizontalScrollMode(ScrollPerPixel);
  for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
    header->setMinimumSectionSize(fontMetrics().height() + 2);
    header->setHighlightSections(false);
    header->setSectionsClickable(false);
    header->setSectionResizeMode(QHeaderView::Fixed);
  }
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
}

void Table::refresh(int rows, int columns) { model_->refresh({rows == 0 ? 0 : columns, rows}); }

void Table::paintEvent(QPaintEvent* event) {
  if (model()->rowCount() == 0) return draw_hint(viewport(), hint);
  QTableView::paintEvent(event);
}

Figure::Figure(const Theme& theme, const char* name, double heading)
    : theme_(theme), heading_(heading) {
  constexpr int kMillisecondsBetweenPaints = 250;
  setObjectName(name);
  setMinimumSize(320, 150);
  next_paint_.setSingleShot(true);
  next_paint_.setInterval(kMillisecondsBetweenPaints);
  connect(&next_paint_, &QTimer::timeout, this, [this] { update(); });
}

void Figure::update_soon() {
  if (!next_paint_.isActive()) next_paint_.start();
}

void Figure::paintEvent(QPaintEvent* /*event*/) {
  const double scale = QFontInfo(font()).pixelSize() / 9.0;  // the size of a figure's text
  QString svg = to_qt(draw({width() / scale, height() / scale - heading_}));
  if (svg.isEmpty()) return draw_hint(this, hint);
  const std::pair<const char*, QString> colours[] = {{"white", "none"},
                                                     {"#222", theme_.text.name()},
                                                     {"#000000", theme_.text.name()},
                                                     {"#e4e4e4", theme_.border.name()},
                                                     {"#0072B2", theme_.accent.name()}};
  for (const auto& [on_paper, here] : colours) {
    for (const QString attribute : {" fill=\"%1\"", " stroke=\"%1\""}) {
      svg.replace(attribute.arg(on_paper), attribute.arg(here));
    }
  }
  svg.replace("\"Helvetica, Arial, sans-serif\"", '"' + font().family().toHtmlEscaped() + '"');
  QSvgRenderer renderer(svg.toUtf8());
  renderer.setAspectRatioMode(Qt::KeepAspectRatio);
  QPainter painter(this);
  renderer.render(&painter, rect());
}

PictureView::PictureView(const char* name) {
  setObjectName(name);
  setMinimumSize(160, 100);
}

void PictureView::show_pictures(QList<QImage> pictures) {
  pictures_ = std::move(pictures);
  pictures_.removeAll(QImage());
  update();
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
  if (pictures_.isEmpty()) return draw_hint(this, hint);
  QPainter painter(this);
  const int step = width() / static_cast<int>(pictures_.size());
  QRect room(kGap, kGap, step - 2 * kGap, height() - 2 * kGap);
  for (const QImage& picture : pictures_) {
    QRect area({}, picture.size().scaled(room.size(), Qt::KeepAspectRatio));
    area.moveCenter(room.center());
    painter.setRenderHint(QPainter::SmoothPixmapTransform, area.width() < 2 * picture.width());
    painter.drawImage(area, picture);
    painter.setPen(QColor(128, 128, 128, 110));
    painter.drawRect(area.adjusted(-1, -1, 0, 0));
    room.translate(step, 0);
  }
}

}  // namespace synapsex::gui
