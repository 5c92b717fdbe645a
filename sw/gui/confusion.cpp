#include "sw/gui/confusion.hpp"

#include <QHeaderView>
#include <numeric>

#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

constexpr int kThumbnailSide = 56;
constexpr std::size_t kMostThumbnails = 300;
constexpr int kFileRole = Qt::UserRole;
/// With more classes, the columns go by the numbers that the rows have.
constexpr std::size_t kMostNamedColumns = 5;

}  // namespace

Confusion::Confusion(Workspace& workspace) : workspace_(workspace) {
  auto* legend = new Caption;
  legend->setText("rows: the true class; columns: the answer");
  matrix_pane->header->addWidget(legend, 1);
  matrix_pane->body->addWidget(table_);
  table_->hint = "After training, the networks are tested. Click a cell to see its images.";
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  table_->setStyleSheet("QTableView::item:selected { background: #1f6fd6; color: white; }");
  table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  table_->horizontalHeader()->setMinimumSectionSize(
      table_->fontMetrics().horizontalAdvance("00000"));
  table_->verticalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  table_->cell = std::bind_front(&Confusion::cell, this);
  table_->heading = std::bind_front(&Confusion::heading, this);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& now) {
            if (!now.isEmpty()) show_images(now[0].top(), now[0].left());
          });

  images_pane->header->addWidget(chosen_, 1);
  images_pane->body->addWidget(images_);
  images_->setObjectName("cell_images");
  images_->setFrameShape(QFrame::NoFrame);
  images_->setViewMode(QListView::IconMode);
  images_->setMovement(QListView::Static);
  images_->setResizeMode(QListView::Adjust);
  images_->setIconSize({kThumbnailSide, kThumbnailSide});
  images_->setGridSize({kThumbnailSide + kGap, kThumbnailSide + kGap});
  connect(images_, &QListWidget::itemActivated, this, [this](const QListWidgetItem* item) {
    workspace_.show(kClassifyPage, item->data(kFileRole).toString());
  });
}

void Confusion::show_review(jobs::Review review) {
  previewer_.abandon();
  images_->clear();
  chosen_->clear();
  table_->refresh(0, 0);
  review_ = std::move(review);
  totals_.clear();
  for (const std::vector<int>& counts : review_.confusion) {
    totals_.push_back(std::accumulate(counts.begin(), counts.end(), 0));
  }
  const int classes = static_cast<int>(totals_.size());
  table_->refresh(classes, classes);
  if (classes > 0) chosen_->setText("click a cell of the matrix");
}

QVariant Confusion::cell(int actual, int predicted, int role) const {
  const Theme& theme = workspace_.theme;
  const int count = review_.confusion[actual][predicted];
  const double share = count == 0 ? 0 : 0.12 + 0.43 * count / totals_[actual];
  switch (role) {
    case Qt::DisplayRole:
      return count == 0 ? "·" : QString::number(count);
    case Qt::ToolTipRole:
      return plain_tip(text("{} of {} images of {} were taken for {}", count, totals_[actual],
                            review_.class_names[actual], review_.class_names[predicted]));
    case Qt::BackgroundRole:
      return theme.tint(actual == predicted ? theme.good : theme.error, share);
    case Qt::TextAlignmentRole:
      return static_cast<int>(Qt::AlignCenter);
    default:
      return {};
  }
}

QVariant Confusion::heading(int section, Qt::Orientation way, int role) const {
  const std::string& name = review_.class_names[section];
  if (role == Qt::ToolTipRole) return plain_tip(to_qt(name));
  if (role != Qt::DisplayRole) return {};
  if (totals_.size() <= kMostNamedColumns) return to_qt(report::shorten(name, 11));
  return way == Qt::Horizontal ? text("{}", section)
                               : text("{}  {}", section, report::shorten(name, 16));
}

void Confusion::show_images(int actual, int predicted) {
  service::Previews call{.side = static_cast<int>(kThumbnailSide * images_->devicePixelRatio())};
  for (const jobs::TestedImage& image : review_.images) {
    const bool wanted = image.actual == actual && image.predicted == predicted;
    if (wanted && call.images.size() < kMostThumbnails) call.images.push_back(image.file);
  }
  const std::size_t count = review_.confusion[actual][predicted];
  chosen_->setText(
      text("{}{} of {} taken for {}",
           count > call.images.size() ? fmt::format("{} of the ", kMostThumbnails) : "", count,
           report::shorten(review_.class_names[actual], 16),
           report::shorten(review_.class_names[predicted], 16)));
  images_->clear();
  previewer_.start(call, {}, [this, call](const jobs::Preview& preview) {
    const QString file = to_qt(call.images[images_->count()].native());
    auto* item = new QListWidgetItem(images_);
    item->setData(kFileRole, file);
    item->setToolTip(plain_tip(file + "\nDouble-click to classify it"));
    if (preview.pixels.empty()) return item->setIcon(icon("problem"));
    item->setIcon(
        QPixmap::fromImage(to_image(preview).scaled(call.side, call.side, Qt::KeepAspectRatio)));
  });
}

}  // namespace synapsex::gui
