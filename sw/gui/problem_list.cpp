#include "sw/gui/problem_list.hpp"

#include <algorithm>

#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

constexpr std::size_t kMostProblems = 100;
constexpr int kVisibleProblems = 3;

}  // namespace

ProblemList::ProblemList(Editor& editor, const std::filesystem::path& worker)
    : editor_(editor), checker_(worker) {
  setObjectName("problems");
  setFrameShape(QFrame::NoFrame);
  setTextElideMode(Qt::ElideMiddle);
  setIconSize({18, 12});
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  for (const auto chosen : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
    connect(this, chosen, this,
            [this](QListWidgetItem* item) { editor_.go_to(problems_[row(item)]); });
  }
  checker_.on_end = [this](const QString& error) {
    if (!error.isEmpty()) show_problems({{.message = error.toStdString()}});
  };
}

void ProblemList::check(const jobs::ProgramText& program) {
  if (program.text.empty()) return show_problems({});
  checker_.start(service::Check{program}, std::bind_front(&ProblemList::show_problems, this));
}

void ProblemList::show_problems(std::vector<jobs::Problem> problems) {
  problems_ = std::move(problems);
  problems_.resize(std::min(problems_.size(), kMostProblems));
  editor_.show_problems(problems_);
  clear();
  for (const auto& [line, column, cause] : problems_) {
    auto* item = new QListWidgetItem(
        icon("problem"), line == 0 ? to_qt(cause) : text("Line {}: {}", line, cause), this);
    item->setToolTip(plain_tip(item->text()));
  }
  setVisible(count() > 0);
  if (count() > 0) setFixedHeight(std::min(count(), kVisibleProblems) * sizeHintForRow(0));
}

}  // namespace synapsex::gui
