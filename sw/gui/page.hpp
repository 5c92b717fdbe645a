// The window's pages, and what they share.
#pragma once

#include <QProgressBar>
#include <QWidget>
#include <filesystem>
#include <functional>

#include "sw/gui/job.hpp"
#include "sw/gui/widgets.hpp"

class QMenu;

namespace synapsex::gui {

enum PageIndex { kProgramPage, kClassifyPage, kTrainPage, kBenchPage, kEvolvePage };

struct Workspace {
  jobs::Settings settings;
  std::filesystem::path worker;  ///< the command line's executable
  Theme theme;
  /// Turns to a page, and has it open the file unless that is empty.
  std::function<void(PageIndex, const QString& file)> show;
  /// Tells every page that the model folder may hold other networks now.
  std::function<void()> networks_changed;
};

class Page : public QWidget {
 public:
  /// A file or folder that was dropped on the window, or named on the command line.
  virtual void open(const QString& /*file*/) {}
  /// The engine, the configuration or the model folder.
  virtual void settings_changed() {}
  virtual void networks_changed() {}
  /// Asks the user, if closing would lose something.
  virtual bool may_close() { return true; }

 protected:
  /// The page's controls and its message above its content.
  void arrange(QLayout* controls, QWidget* message, QWidget* content);
  /// True if the user wants to stop the job and close.
  bool ask_to_stop(const QString& question);
};

/// A page's job, with its progress, its outcome and a button that cancels it.
class Activity : public QWidget {
 public:
  /// Called when a job starts or ends.
  std::function<void(bool busy)> on_busy = [](bool) {};
  Job job;
  Banner* const message;

  Activity(const Workspace& workspace, const QString& hint);

  template <typename Call>
  void run(const QString& doing, const Call& call,
           std::function<void(typename Call::Result)> on_result,
           std::function<void(typename Call::Update)> on_update = {}) {
    job.start(call, std::move(on_result), std::move(on_update));
    show_busy(true);
    message->say(doing + "…");
  }

 private:
  void show_busy(bool busy);

  QProgressBar* bar_ = new QProgressBar;
  QPushButton* cancel_;
};

struct ProgramMenus {
  QMenu* file;
  QMenu* edit;
  QMenu* run;
};

Page* make_program_page(Workspace& workspace, const ProgramMenus& menus);
Page* make_classify_page(Workspace& workspace);
Page* make_train_page(Workspace& workspace);
Page* make_bench_page(Workspace& workspace);
Page* make_evolve_page(Workspace& workspace);

/// Where the waveform for GTKWave goes. Each replaces the one before.
std::filesystem::path waves_folder();

}  // namespace synapsex::gui
