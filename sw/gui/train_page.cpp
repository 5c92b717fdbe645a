// Train or tune on a folder, test the result, and export it.
#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QStandardPaths>

#include "models/base/error.hpp"
#include "sw/gui/confusion.hpp"
#include "sw/gui/text.hpp"
#include "sw/jobs/curves.hpp"

namespace synapsex::gui {
namespace {

constexpr int kSampleImagesPerClass = 300;
constexpr int kMostEpochs = 100'000;
constexpr int kMostLogLines = 1000;
constexpr int kLongestName = 40;

/// Results stay while other folders are chosen, so they say which are theirs.
std::string origin(const jobs::Settings& settings, const std::filesystem::path& data) {
  const auto name = [](const std::filesystem::path& folder) {
    return report::shorten(
        QDir(QDir(to_qt(folder.native())).absolutePath()).dirName().toStdString(), kLongestName);
  };
  return fmt::format("from {}, with the networks in {}", name(data), name(settings.model));
}

class TrainPage final : public Page {
 public:
  explicit TrainPage(Workspace& workspace) : workspace_(workspace) {
    folder_->setObjectName("folder");
    folder_->setPlaceholderText("A folder with a sub-folder for each class");
    connect(folder_, &QLineEdit::textChanged, this, [this] { update_buttons(); });
    set_up_choices();
    figure_->hint = "The loss and the F1 of each network appear here as it learns.";
    figure_->draw = [this](report::Point size) {
      return curves_.empty() ? "" : curves_.draw(size);
    };
    log_->setObjectName("log");
    log_->setReadOnly(true);
    log_->setFrameShape(QFrame::NoFrame);
    log_->setMaximumBlockCount(kMostLogLines);

    QHBoxLayout* controls = row({folder_, browse_, samples_, label("Networks"), networks_,
                                 label("Epochs"), epochs_, tune_, train_, test_, export_});
    controls->setStretch(0, 1);
    auto* learning = new Pane("Learning curves", figure_);
    learning->header->addWidget(trained_, 1);
    arrange(controls, activity_,
            splitter("train", Qt::Vertical,
                     {{learning, 47},
                      {splitter("results", Qt::Horizontal,
                                {{confusion_.matrix_pane, 43},
                                 {confusion_.images_pane, 32},
                                 {new Pane("Log", log_), 25}}),
                       53}}));
    activity_->on_busy = [this](bool) { update_buttons(); };
    activity_->job.on_note = [this](const QString& note) { log_->appendPlainText(note); };
    update_buttons();
  }

  void open(const QString& folder) override {
    if (!folder.isEmpty()) folder_->setText(folder);
  }

  bool may_close() override {
    return !training_ || !activity_->job.running() ||
           ask_to_stop("Training is still under way. Stop it and quit?");
  }

 private:
  void set_up_choices() {
    auto* menu = new QMenu(this);
    menu->addAction("Letters: drawn A, B and C", this, [this] { write_sample("letters"); })
        ->setObjectName("letters");
    menu->addAction("Fashion-MNIST: ten kinds of clothes", this,
                    [this] { write_sample("fashion-mnist"); });
    samples_->setMenu(menu);

    networks_->setObjectName("networks");
    networks_->setToolTip("The assembly program that builds and trains the networks");
    networks_->addItem("Automatic");
    networks_->addItem("Convolutional", "asm/convolutional.asm");
    networks_->addItem("For photos", "asm/photos.asm");
    networks_->addItem("Wide", "asm/wide.asm");
    networks_->addItem("My program…");
    connect(networks_, &QComboBox::activated, this, [this] {
      if (!own_program_chosen()) return;
      own_program_ = QFileDialog::getOpenFileName(this, "Choose a training program", own_program_,
                                                  "Assembly (*.asm *.s);;All files (*)");
      if (own_program_.isEmpty()) networks_->setCurrentIndex(0);
    });
    epochs_->setSpecialValueText("Auto");
    tune_->setObjectName("tune");
    tune_->setToolTip("First run a genetic search for each network's structure and learning rate");
    test_->setToolTip("Test the networks last trained in the model folder on this folder");
    export_->setToolTip("Write a project: the weights, metrics and figures, with a manifest");
  }

  [[nodiscard]] bool own_program_chosen() const {
    return networks_->currentIndex() == networks_->count() - 1;
  }

  [[nodiscard]] std::filesystem::path program() const {
    if (own_program_chosen()) return to_path(own_program_);
    const std::filesystem::path shipped = to_path(networks_->currentData().toString());
    return shipped.empty() ? shipped : jobs::shipped_file(shipped);
  }

  void update_buttons() {
    const bool idle = !activity_->job.running();
    if (idle) training_ = false;
    for (QWidget* widget : {samples_, export_}) widget->setEnabled(idle);
    for (QWidget* widget : {train_, test_}) widget->setEnabled(idle && !folder_->text().isEmpty());
  }

  void write_sample(const char* name) {
    const QString folder = QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) +
                           "/synapsex/samples/" + name;
    activity_->run(
        "Writing the images",
        service::Samples{workspace_.settings, name, to_path(folder), kSampleImagesPerClass},
        [this, folder](service::Nothing) {
          if (activity_->job.cancelled()) return;
          open(folder);
          activity_->message->say("The images are ready. Press Train.", Banner::kGood);
        });
  }

  void train() {
    service::Train call{
        workspace_.settings, to_path(folder_->text()), {}, epochs_->value(), tune_->isChecked()};
    try {
      call.program = program();
    } catch (const InputError& error) {
      return activity_->message->say(error.what(), Banner::kError);
    }
    curves_ = {};
    trained_->setText(to_qt(origin(call.settings, call.data)));
    figure_->update();
    log_->clear();
    confusion_.show_review({});
    activity_->run(
        "Reading the images", call,
        [this, call](const std::string& prefix) {
          log_->appendPlainText(text("saved as {}_*", (call.settings.model / prefix).string()));
          workspace_.networks_changed();
          if (!activity_->job.cancelled()) test({call.settings, call.data});
        },
        [this](const tlm::Reading& reading) {
          curves_.add(reading);
          figure_->update_soon();
        });
    training_ = true;
  }

  void test(const service::Review& call) {
    confusion_.show_review({});
    activity_->run("Testing", call, [this, call](jobs::Review review) {
      activity_->message->say(
          text("Accuracy {:.1f}% and F1 {:.3f} on {} {}images {}.{}", 100 * review.scores.accuracy,
               review.scores.f1, grouped(review.scores.count), review.held_out ? "test " : "",
               origin(call.settings, call.data),
               review.held_out ? ""
                               : " The folder has no test/, so these are the training images "
                                 "and the scores are optimistic."),
          review.held_out ? Banner::kGood : Banner::kWarning);
      confusion_.show_review(std::move(review));
    });
  }

  void export_project() {
    const QString file = QFileDialog::getSaveFileName(this, "Export the project", "project.json",
                                                      "Project manifest (*.json)");
    if (file.isEmpty()) return;
    activity_->run("Exporting", service::Export{workspace_.settings, to_path(file)},
                   [this, file](std::size_t networks) {
                     activity_->message->say(text("Exported {} network{} to {}", networks,
                                                  networks == 1 ? "" : "s", file.toStdString()),
                                             Banner::kGood);
                   });
  }

  Workspace& workspace_;
  Activity* activity_ = new Activity(
      workspace_, "Choose or drop a folder of images, or start with a sample. Then press Train.");
  QLineEdit* folder_ = new QLineEdit;
  QPushButton* browse_ = button("Choose…", "browse", [this] {
    open(QFileDialog::getExistingDirectory(this, "Choose a folder of classes", folder_->text()));
  });
  QPushButton* samples_ = button("Samples  ", "samples", [] {});
  QComboBox* networks_ = new QComboBox;
  QSpinBox* epochs_ = spin_box("epochs", 0, kMostEpochs, 0, "Auto leaves it to the program");
  QCheckBox* tune_ = new QCheckBox("Tune first");
  QPushButton* train_ = button(
      "Train", "start_training", [this] { train(); }, "primary");
  QPushButton* test_ = button("Test", "test", [this] {
    test({workspace_.settings, to_path(folder_->text())});
  });
  QPushButton* export_ = button("Export…", "export", [this] { export_project(); });
  Figure* figure_ = new Figure(workspace_.theme, "curves", 20);
  Caption* trained_ = new Caption("trained");
  QPlainTextEdit* log_ = new QPlainTextEdit;
  Confusion confusion_{workspace_};
  jobs::Curves curves_;
  QString own_program_;
  bool training_ = false;
};

}  // namespace

Page* make_train_page(Workspace& workspace) { return new TrainPage(workspace); }

}  // namespace synapsex::gui
