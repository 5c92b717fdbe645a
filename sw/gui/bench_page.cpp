// Measure the NPU, and see each workload against the roofline.
#include <QHeaderView>
#include <QLineEdit>

#include "sw/gui/page.hpp"
#include "sw/gui/text.hpp"
#include "sw/jobs/bench_report.hpp"

namespace synapsex::gui {
namespace {

constexpr const char* kBenchHeadings[] = {"Workload", "Cycles", "MACs", "Of roofline"};

class BenchPage final : public Page {
 public:
  explicit BenchPage(Workspace& workspace) : workspace_(workspace) {
    shapes_->setObjectName("shapes");
    shapes_->setPlaceholderText("The standard ones, or yours: ann1 64x64x64");
    shapes_->setToolTip("Names of standard workloads, and matrix products as MxKxN");
    shapes_->setMinimumWidth(360);
    connect(shapes_, &QLineEdit::returnPressed, start_, &QPushButton::click);
    figure_->hint =
        "The roofline is the most that the array and the bus allow. Each workload is a point under "
        "it.";
    figure_->draw = [this](report::Point size) {
      return results_.empty() ? "" : jobs::draw_roofline(results_, measured_, size);
    };
    table_->hint = "Cycles of each workload.";
    table_->setAlternatingRowColors(true);
    table_->setFocusPolicy(Qt::NoFocus);
    table_->verticalHeader()->hide();
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table_->horizontalHeader()->setMinimumSectionSize(
        fontMetrics().horizontalAdvance("000,000,000") + 2 * kGap);
    table_->cell = [this](int row, int column, int role) {
      return role == Qt::DisplayRole ? figure_of(results_[row].whole, column)
                                     : aligned(column, role);
    };
    table_->heading = [](int column, Qt::Orientation way, int role) {
      const bool named = way == Qt::Horizontal && role == Qt::DisplayRole;
      return named ? kBenchHeadings[column] : aligned(column, role);
    };
    arrange(row({start_, label("Workloads"), shapes_, nullptr}), activity_,
            splitter("bench", Qt::Horizontal,
                     {{new Pane("Roofline", figure_), 66}, {new Pane("Results", table_), 34}}));
    activity_->on_busy = [this](bool busy) { start_->setEnabled(!busy); };
  }

 private:
  static QVariant aligned(int column, int role) {
    if (role != Qt::TextAlignmentRole) return {};
    return static_cast<int>((column == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
  }

  static QVariant figure_of(const sim::Figures& figures, int column) {
    if (column == 0) return to_qt(figures.name);
    if (column == 3) return text("{:.1f}%", 100 * figures.roofline_share());
    return to_qt(grouped(column == 1 ? figures.counters.cycles : figures.demand.macs));
  }

  void measure() {
    service::Bench call{workspace_.settings};
    for (const QString& word : shapes_->text().replace(',', ' ').split(' ', Qt::SkipEmptyParts)) {
      (word[0].isDigit() ? call.request.gemms : call.request.only).push_back(word.toStdString());
    }
    table_->refresh(0, 0);
    results_.clear();
    figure_->update();
    activity_->run("Measuring", call, [this, call](std::vector<sim::Measurement> results) {
      results_ = std::move(results);
      measured_ = call.settings;
      table_->refresh(static_cast<int>(results_.size()), std::size(kBenchHeadings));
      if (!results_.empty())
        table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
      figure_->update();
      if (!activity_->job.cancelled()) report_outcome();
    });
  }

  void report_outcome() {
    for (const sim::Measurement& result : results_) {
      if (result.mismatch.empty()) continue;
      return activity_->message->say(text("{}: {}", result.whole.name, result.mismatch),
                                     Banner::kError);
    }
    activity_->message->say(
        measured_.engine == "tlm"
            ? "Done. The tlm engine's cycles are estimates; rtl counts them."
            : "Done. The RTL counted the cycles, and its results match the model's.",
        Banner::kGood);
  }

  Workspace& workspace_;
  Activity* activity_ = new Activity(
      workspace_, "Runs networks and matrix products on the NPU, and counts their cycles.");
  QPushButton* start_ = button(
      "Run benchmark", "start_bench", [this] { measure(); }, "primary");
  QLineEdit* shapes_ = new QLineEdit;
  Figure* figure_ = new Figure(workspace_.theme, "roofline", 36);
  Table* table_ = new Table("workloads");
  std::vector<sim::Measurement> results_;
  jobs::Settings measured_;
};

}  // namespace

Page* make_bench_page(Workspace& workspace) { return new BenchPage(workspace); }

}  // namespace synapsex::gui
