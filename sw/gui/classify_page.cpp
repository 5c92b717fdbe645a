// Classify one image, and look at how the networks came to their answer.
#include <QFileInfo>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "sw/gui/page.hpp"
#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

constexpr int kPreviewSide = 900;
/// The mean and the variance, as a point.
constexpr int kBeliefRole = Qt::UserRole;

/// A bar for the mean and a whisker for the standard deviation, under the cell's text.
class BeliefDelegate final : public QStyledItemDelegate {
 public:
  BeliefDelegate(const Theme& theme, QObject* parent)
      : QStyledItemDelegate(parent), theme_(theme) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const QPointF belief = index.data(kBeliefRole).toPointF();
    const QRectF area = option.rect.adjusted(8, 2, -14, -4);
    const QRectF track(area.left(), area.bottom() - 7, area.width(), 7);
    const auto across = [&](double value) {
      return track.left() + track.width() * std::clamp(value, 0.0, 1.0);
    };
    painter->save();
    painter->fillRect(track, theme_.tint(theme_.dim, 0.18));
    painter->fillRect(QRectF(track.topLeft(), QPointF(across(belief.x()), track.bottom())),
                      index.column() == 0 ? theme_.good : theme_.accent);
    const double low = across(belief.x() - std::sqrt(belief.y()));
    const double high = across(belief.x() + std::sqrt(belief.y()));
    painter->setPen(theme_.text);
    if (high - low >= 2) {
      painter->drawLine(QLineF(low, track.center().y(), high, track.center().y()));
      for (const double x : {low, high})
        painter->drawLine(QLineF(x, track.top(), x, track.bottom()));
    }
    const QRectF words = area.adjusted(0, 0, 0, -8);
    const QStringList figures = index.data().toString().split(", ");
    painter->drawText(words, Qt::AlignBottom, figures.front());
    painter->setPen(theme_.dim);
    painter->drawText(words, Qt::AlignBottom | Qt::AlignRight, figures.back());
    painter->restore();
  }

 private:
  const Theme& theme_;
};

/// One figure in large type, with a line that explains it.
class Tile final : public Pane {
 public:
  Tile(const QString& heading, const char* name, const QString& tip)
      : Pane(heading), figure_(new Caption(name)) {
    QFont large = font();
    large.setPointSizeF(1.8 * large.pointSizeF());
    figure_->setFont(large);
    figure_->setProperty("role", "");
    auto* lines = new QVBoxLayout;
    lines->setContentsMargins(kGap, 0, kGap, kGap);
    lines->addWidget(figure_);
    lines->addWidget(detail_);
    body->addLayout(lines);
    setToolTip(tip);
    show_figure("–", {});
  }

  void show_figure(const QString& figure, const QString& detail) {
    figure_->setText(figure);
    detail_->setText(detail);
  }

 private:
  Caption* figure_;
  Caption* detail_ = new Caption;
};

class ClassifyPage final : public Page {
 public:
  explicit ClassifyPage(Workspace& workspace) : workspace_(workspace) {
    picture_->hint = "Drop an image here, or choose Open image.";
    seen_->hint = "The image, shrunk to the networks' input.";
    image_pane_->header->addWidget(file_name_, 1);
    seen_pane_->header->addWidget(shapes_, 1);
    set_up_table();

    auto* beliefs = new Pane("Mean and variance of each class", table_);
    auto* legend = new Caption;
    legend->setText("over the passes; a whisker is one standard deviation");
    beliefs->header->addWidget(legend, 1);
    auto* answer = new QWidget;
    auto* layout = new QVBoxLayout(answer);
    layout->setContentsMargins({});
    layout->addLayout(row({vote_, uncertainty_, cycles_, utilisation_}));
    layout->addWidget(beliefs, 1);
    for (Tile* tile : tiles()) tile->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    QPushButton* choose = button(
        "Open image…", "open_image", [this] { open(choose_image(this)); }, "primary");
    arrange(row({choose, label("Passes"), passes_, again_, nullptr, waves_}), activity_,
            splitter("classify", Qt::Horizontal,
                     {{splitter("images", Qt::Vertical, {{image_pane_, 58}, {seen_pane_, 42}}), 27},
                      {answer, 73}}));
    activity_->on_busy = [this](bool busy) {
      again_->setEnabled(!busy && !file_.isEmpty());
      waves_->setEnabled(!busy && !order_.empty());
    };
    activity_->on_busy(false);
  }

  void open(const QString& file) override {
    if (file.isEmpty()) return;
    file_ = file;
    file_name_->setText(QFileInfo(file).fileName());
    picture_->show_pictures({});
    previewer_.start(
        service::Previews{{to_path(file)}, kPreviewSide}, {},
        [this](const jobs::Preview& preview) { picture_->show_pictures({to_image(preview)}); });
    classify();
  }

  void settings_changed() override { networks_changed(); }

  void networks_changed() override {
    outdated_ = !file_.isEmpty();
    if (outdated_ && isVisible()) classify();
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    if (outdated_) classify();
  }

 private:
  [[nodiscard]] std::array<Tile*, 4> tiles() const {
    return {vote_, uncertainty_, cycles_, utilisation_};
  }

  void set_up_table() {
    table_->hint = "Each network answers several times with dropout on. The spread is its doubt.";
    table_->setItemDelegate(new BeliefDelegate(workspace_.theme, table_));
    table_->setFocusPolicy(Qt::NoFocus);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    table_->horizontalHeader()->setMinimumSectionSize(
        fontMetrics().horizontalAdvance("0.000  var 0.0000") + 24);
    table_->verticalHeader()->setDefaultSectionSize(2 * fontMetrics().height() + 8);
    table_->cell = [this](int row, int column, int role) -> QVariant {
      const jobs::Member& member = columns_[column];
      const double mean = member.mean[order_[row]];
      const double variance = member.variance[order_[row]];
      if (role == kBeliefRole) return QPointF(mean, variance);
      return role == Qt::DisplayRole ? text("{:.3f}, var {:.4f}", mean, variance) : QVariant();
    };
    table_->heading = [this](int section, Qt::Orientation way, int role) -> QVariant {
      const std::string& name =
          names_[way == Qt::Vertical ? order_[section] : columns_[section].label];
      if (role == Qt::ToolTipRole) return plain_tip(to_qt(name));
      if (role != Qt::DisplayRole) return {};
      if (way == Qt::Vertical) return to_qt(report::shorten(name, 20));
      return text("{}\nsays {}",
                  section == 0 ? "Ensemble" : fmt::format("Network {}", columns_[section].id),
                  report::shorten(name, 11));
    };
  }

  void classify() {
    outdated_ = false;
    order_.clear();
    table_->refresh(0, 0);
    seen_->show_pictures({});
    shapes_->clear();
    for (Tile* tile : tiles()) tile->show_figure("–", {});
    const jobs::Settings settings = workspace_.settings;
    activity_->run(
        text("Classifying on {}", settings.engine),
        service::Inspect{settings, to_path(file_), static_cast<std::uint32_t>(passes_->value())},
        [this, settings](const jobs::Inspection& result) { show_answer(result, settings); });
  }

  void show_answer(const jobs::Inspection& result, const jobs::Settings& settings) {
    const jobs::Verdict& verdict = result.verdict;
    const bool unsure = verdict.uncertainty() > jobs::kUnsureAbove;
    const std::string_view about = settings.engine == "tlm" ? "about " : "";
    names_ = result.class_names;
    columns_ = verdict.members;
    columns_.insert(columns_.begin(), {0, verdict.label, verdict.mean(), verdict.variance()});
    const std::vector<float>& mean = columns_[0].mean;
    order_.resize(names_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, std::greater{}, [&](int label) { return mean[label]; });
    table_->refresh(static_cast<int>(order_.size()), static_cast<int>(columns_.size()));

    vote_->show_figure(
        to_qt(names_[verdict.label]),
        text("{} of {} votes", verdict.votes()[verdict.label], verdict.members.size()));
    uncertainty_->show_figure(
        text("{:.3f}", verdict.uncertainty()),
        text("{} {}", unsure ? "unsure: above" : "sure: not above", jobs::kUnsureAbove));
    cycles_->show_figure(
        text("{}{}", about, grouped(verdict.statistics.cycles)),
        text("on {}, memory latency {}", settings.engine, settings.memory_latency));
    utilisation_->show_figure(text("{}{:.1f}%", about, 100 * result.utilisation),
                              text("{:.1f}% of the roofline", 100 * result.roofline_share));
    QList<QImage> inputs;
    QStringList shapes;
    for (const jobs::Preview& input : result.inputs) {
      inputs << to_image(input);
      shapes << text("{}×{} {}", input.shape.width, input.shape.height,
                     input.shape.channels == 1 ? "grey" : "colour");
    }
    seen_->show_pictures(inputs);
    shapes_->setText(shapes.join(", "));
    activity_->on_busy(false);
    activity_->message->say(
        text("{} is {}{}, with probability {:.3f} ± {:.3f}.", file_name_->text().toStdString(),
             unsure ? "perhaps " : "", names_[verdict.label], mean[verdict.label],
             std::sqrt(columns_[0].variance[verdict.label])),
        unsure ? Banner::kWarning : Banner::kGood);
  }

  void open_waves() {
    activity_->run("Recording the waveform",
                   service::InspectWaves{workspace_.settings, to_path(file_), waves_folder()},
                   [this](const std::string& outcome) { activity_->message->say(to_qt(outcome)); });
  }

  Workspace& workspace_;
  Job previewer_{workspace_.worker};
  Activity* activity_ = new Activity(
      workspace_,
      "Open or drop an image. It goes to the networks last trained in the model folder.");
  QSpinBox* passes_ = spin_box("passes", 1, isa::kMaxPasses, isa::kDefaultPasses,
                               "How many times each network answers, with different dropout");
  QPushButton* again_ = button("Classify again", "classify_again", [this] { classify(); });
  QPushButton* waves_ = button("Open in GTKWave", "classify_waves", [this] { open_waves(); });
  PictureView* picture_ = new PictureView("picture");
  PictureView* seen_ = new PictureView("seen");
  Pane* image_pane_ = new Pane("Image", picture_);
  Pane* seen_pane_ = new Pane("What the network sees", seen_);
  Caption* file_name_ = new Caption;
  Caption* shapes_ = new Caption("shapes");
  Tile* vote_ = new Tile("Vote", "vote", "The class that most networks chose");
  Tile* uncertainty_ =
      new Tile("Uncertainty", "uncertainty", "One less the ensemble's mean probability for it");
  Tile* cycles_ = new Tile("Cycles", "cycles", "From reset to the end of the program");
  Tile* utilisation_ = new Tile("NPU utilisation", "utilisation",
                                "Useful multiply-adds, as a share of what the array could do in "
                                "those cycles.\nThe roofline also counts the limit of the bus.");
  Table* table_ = new Table("beliefs");

  QString file_;
  bool outdated_ = false;  ///< the answer is of other networks or settings
  std::vector<std::string> names_;
  std::vector<jobs::Member> columns_;  ///< the ensemble, and then each network
  std::vector<int> order_;             ///< the classes, likeliest first
};

}  // namespace

Page* make_classify_page(Workspace& workspace) { return new ClassifyPage(workspace); }

}  // namespace synapsex::gui
