// Watch evolution find a network that paints a picture.
#include <QFileInfo>

#include "sw/gui/page.hpp"
#include "sw/gui/text.hpp"
#include "sw/jobs/curves.hpp"
#include "sw/jobs/evolve.hpp"
#include "sw/report/chart.hpp"

namespace synapsex::gui {
namespace {

constexpr int kTargetSide = 900;

/// A new one for each run, so that none replaces another's results.
std::filesystem::path unused_folder(const std::filesystem::path& parent, const std::string& stem) {
  for (int number = 1;; ++number) {
    std::filesystem::path folder = parent / fmt::format("evolved-{}-{}", stem, number);
    if (std::error_code unreadable; !std::filesystem::exists(folder, unreadable)) return folder;
  }
}

class EvolvePage final : public Page {
 public:
  explicit EvolvePage(Workspace& workspace) : workspace_(workspace) {
    target_->hint = "Drop a picture here, or choose Open target.";
    painting_->hint = "The best network's picture. It is told only where each pixel is.";
    figure_->hint = "The share of pixels whose colour is close to the target's.";
    figure_->draw = [this](report::Point size) -> std::string {
      if (fitness_.empty()) return {};
      const report::Chart chart{.x = {.label = "Generation", .whole_numbers = true, .low = 0},
                                .y = {.high = 1},
                                .series = {{.points = jobs::thinned(fitness_)}}};
      return report::draw({&chart, 1}, {.panel = size});
    };
    auto* target = new Pane("Target", target_);
    auto* best = new Pane("Best network", painting_);
    target->header->addWidget(file_name_, 1);
    best->header->addWidget(standing_, 1);
    resume_->setToolTip("Go on from where the last run ended");
    arrange(
        row({choose_, label("Size"), size_, label("Seconds"), seconds_, start_, resume_, nullptr}),
        activity_,
        splitter("evolve", Qt::Vertical,
                 {{splitter("pictures", Qt::Horizontal, {{target, 50}, {best, 50}}), 65},
                  {new Pane("Fitness", figure_), 35}}));
    activity_->on_busy = [this](bool busy) {
      choose_->setEnabled(!busy);
      start_->setEnabled(!busy && !call_.target.empty());
      resume_->setEnabled(!busy && !fitness_.empty());
    };
    activity_->on_busy(false);
  }

  void open(const QString& file) override {
    if (file.isEmpty() || activity_->job.running()) return;
    call_.target = to_path(file);
    file_name_->setText(QFileInfo(file).fileName());
    target_->show_pictures({});
    previewer_.start(
        service::Previews{{call_.target}, kTargetSide}, {},
        [this](const jobs::Preview& preview) { target_->show_pictures({to_image(preview)}); });
    clear();
    activity_->on_busy(false);
    activity_->message->say("Press Evolve.");
  }

  bool may_close() override {
    return !activity_->job.running() ||
           ask_to_stop("Evolution is still under way. Stop it and quit?");
  }

 private:
  void clear() {
    fitness_.clear();
    painting_->show_pictures({});
    standing_->clear();
    figure_->update();
  }

  void evolve(bool resume) {
    if (!resume) {
      clear();
      call_.settings = workspace_.settings;
      call_.size = size_->value();
      call_.out = unused_folder(call_.settings.model, call_.target.stem());
    }
    call_.resume = resume;
    call_.seconds = seconds_->value();
    activity_->run(
        "Evolving", call_,
        [this](service::Nothing) {
          activity_->message->say(
              text("The picture, a time-lapse and the network are in {}", call_.out.string()),
              Banner::kGood);
        },
        [this](const service::Painting& best) { show_best(best); });
  }

  void show_best(const service::Painting& best) {
    fitness_.push_back({static_cast<double>(best.generation), best.fitness});
    figure_->update_soon();
    painting_->show_pictures({to_image(best.picture)});
    QStringList widths;
    for (const int width : best.widths) widths << QString::number(width);
    standing_->setText(text("fitness {:.3f} in generation {}; layers of {}", best.fitness,
                            grouped(best.generation), widths.join(", ").toStdString()));
  }

  Workspace& workspace_;
  Job previewer_{workspace_.worker};
  Activity* activity_ = new Activity(
      workspace_, "Open or drop a picture. Networks then evolve, with no gradients, to paint it.");
  QPushButton* choose_ =
      button("Open target…", "open_target", [this] { open(choose_image(this)); });
  QSpinBox* size_ =
      spin_box("size", 8, 512, jobs::EvolveRequest().size, "Pixels across the painting");
  QSpinBox* seconds_ =
      spin_box("seconds", 1, 86'400, jobs::kDefaultEvolveSeconds, "How long to evolve");
  QPushButton* start_ = button(
      "Evolve", "start_evolving", [this] { evolve(false); }, "primary");
  QPushButton* resume_ = button("Continue", "resume", [this] { evolve(true); });
  PictureView* target_ = new PictureView("target");
  PictureView* painting_ = new PictureView("painting");
  Caption* file_name_ = new Caption;
  Caption* standing_ = new Caption("standing");
  Figure* figure_ = new Figure(workspace_.theme, "fitness", 4);
  service::Evolve call_;
  std::vector<report::Point> fitness_;
};

}  // namespace

Page* make_evolve_page(Workspace& workspace) { return new EvolvePage(workspace); }

}  // namespace synapsex::gui
