#include "sw/gui/page.hpp"

#include <QMessageBox>
#include <QStandardPaths>

#include "sw/gui/text.hpp"

namespace synapsex::gui {

void Page::arrange(QLayout* controls, QWidget* message, QWidget* content) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(kGap + 2, kGap, kGap + 2, kGap + 2);
  layout->setSpacing(kGap);
  layout->addLayout(controls);
  layout->addWidget(message);
  layout->addWidget(content, 1);
}

bool Page::ask_to_stop(const QString& question) {
  return QMessageBox::question(this, "SynapseX", question, QMessageBox::Yes | QMessageBox::No,
                               QMessageBox::No) == QMessageBox::Yes;
}

Activity::Activity(const Workspace& workspace, const QString& hint)
    : job(workspace.worker), message(new Banner("message")), cancel_(button("", "cancel", [this] {
        job.cancel();
        cancel_->setText("Force stop");
      })) {
  constexpr int kSteps = 1000;
  QHBoxLayout* layout = row({message, bar_, cancel_});
  layout->setStretch(0, 1);
  setLayout(layout);
  bar_->setFixedWidth(220);
  bar_->setTextVisible(false);
  bar_->setRange(0, kSteps);
  message->say(hint);
  show_busy(false);

  job.on_progress = [this](const jobs::Progress& progress) {
    bar_->setValue(static_cast<int>(progress.fraction * kSteps));
    const QString line = text("{}: {}", progress.stage, progress.detail);
    message->say(line.left(1).toUpper() + line.mid(1));
  };
  job.on_end = [this](const QString& error) {
    show_busy(false);
    if (job.cancelled()) {
      message->say(error.isEmpty() || error == "interrupted" ? "Cancelled." : "Cancelled. " + error,
                   Banner::kWarning);
    } else if (!error.isEmpty()) {
      message->say(error, Banner::kError);
    }
  };
}

void Activity::show_busy(bool busy) {
  bar_->setValue(0);
  bar_->setVisible(busy);
  cancel_->setText("Cancel");
  cancel_->setVisible(busy);
  on_busy(busy);
}

std::filesystem::path waves_folder() {
  return to_path(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) /
         "synapsex/waves";
}

}  // namespace synapsex::gui
