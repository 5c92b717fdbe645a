// Times the desktop application, or photographs it. Run it under xvfb-run; docs/gui.md has the
// lines.
#include <fmt/core.h>

#include <QElapsedTimer>
#include <QListWidget>
#include <QProcess>
#include <QScrollBar>
#include <QTimer>
#include <algorithm>

#include "sw/gui/editor.hpp"
#include "sw/gui/widgets.hpp"
#include "tests/sw/gui/driver/driver.hpp"

namespace {

using synapsex::testing::Driver;

double milliseconds_of(const std::function<void()>& work) {
  QElapsedTimer clock;
  clock.start();
  work();
  return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

/// The longest that a timer, due every millisecond, is kept waiting.
void report_gap(std::string_view activity, const std::function<void()>& work) {
  QElapsedTimer clock;
  QTimer beat;
  qint64 longest = 0;
  QObject::connect(&beat, &QTimer::timeout, [&] { longest = std::max(longest, clock.restart()); });
  beat.start(1);
  clock.start();
  work();
  Driver::wait(50);
  fmt::print("longest wait {:<44}{:6} ms\n", activity, longest);
}

void time_start_up(const Driver& user) {
  std::vector<double> times;
  for (int i = 0; i < 5; ++i) {
    QProcess application;
    times.push_back(milliseconds_of([&] {
      application.start(user.worker.c_str(), {"gui"});
      const std::string look = fmt::format(
          "xdotool search --all --onlyvisible --pid {} --name SynapseX", application.processId());
      user.wait_until([&] { return user.run(look).status == 0; });
    }));
    application.kill();
    application.waitForFinished();
  }
  std::ranges::sort(times);
  fmt::print("`synapsex gui` to its window: median {:.0f} ms, worst {:.0f} ms\n", times[2],
             times[4]);
}

void time_editing(const Driver& user) {
  std::string program;
  for (int line = 0; line < 10'000; ++line) {
    program += fmt::format("l{0}:  addi $t{1}, $t9, {0}   # line {0} of many\n", line, line % 8);
  }
  user.write("long.asm", program);
  report_gap("opening 10,000 lines", [&] { user.drop("long.asm"); });
  auto& editor = user.find<synapsex::gui::Editor>("editor");
  editor.go_to({5000});
  report_gap("typing in them, with errors marked", [&] {
    for (const QChar key : QString("addi $t1, $t2, 42\nlw $t3, 8($sp)\n")) {
      user.type("editor", key);
      Driver::wait(key == ' ' ? 400 : 40);
    }
  });
  report_gap("paging through them", [&] {
    for (int i = 0; i < 50; ++i, Driver::wait(10)) user.press("editor", Qt::Key_PageDown);
  });
  report_gap("changing the theme", [&] { user.click("theme"); });
  user.click("save");
}

void time_endless_loop(const Driver& user) {
  user.edit(
      "loop: li $v0, 1\n addi $a0, $t0, 0\n syscall\n li $v0, 11\n li $a0, 10\n syscall\n"
      " addi $t0, $t0, 1\n j loop\n");
  for (const char* engine : {"tlm", "rtl"}) {
    user.choose("engine", engine);
    report_gap(fmt::format("printing for ever on {}, and stopping", engine), [&] {
      user.click("run");
      Driver::wait(2000);
      const double stopping = milliseconds_of([&] {
        user.click("stop");
        user.wait_for_message("Paused");
      });
      fmt::print("  {}; stopped in {:.0f} ms\n", user.text("counts"), stopping);
    });
  }
}

void compare(const Driver& user, std::string_view job, const std::function<void()>& in_window,
             const std::string& command) {
  double window = 0;
  report_gap(fmt::format("in {}", job), [&] { window = milliseconds_of(in_window); });
  fmt::print("  {:.0f} ms in the window, {:.0f} ms for `{}`\n", window,
             milliseconds_of([&] { user.output(command); }), command);
}

void train(const Driver& user, const char* epochs) {
  user.drop("data");
  user.type("epochs", "\n");
  user.press("epochs", Qt::Key_A, Qt::ControlModifier);
  user.type("epochs", QString(epochs) + '\n');
  user.click("start_training");
}

void time_jobs(const Driver& user) {
  user.output("synapsex dataset fashion-mnist data --per-class 50");
  const std::string image = user.output("printf %s $(ls data/test/bag/* | head -1)");
  compare(
      user, "training and testing", [&] { train(user, "2"), user.wait_for_message("Accuracy"); },
      "synapsex train data --epochs 2 && synapsex test data");
  compare(
      user, "classifying", [&] { user.drop(image), user.wait_for_message("with probability"); },
      "synapsex classify " + image);
  user.click("bench");
  compare(
      user, "the benchmark", [&] { user.click("start_bench"), user.wait_for_message("Done"); },
      "synapsex bench");
}

void photograph(const Driver& user, const std::string& folder, const std::string& view) {
  for (const char* theme : {"dark", "light"}) {
    Driver::wait(50);
    user.window->grab().save(fmt::format("{}/{}-{}.png", folder, view, theme).c_str());
    user.click("theme");
  }
}

void tour_program(const Driver& user, const std::string& folder) {
  for (const char* page : {"classify", "train", "bench", "evolve", "program"}) {
    user.click(page);
    photograph(user, folder, std::string("empty-") + page);
  }
  user.click("help");
  Driver::wait(100);
  QWidget& manual = *user.window->findChild<QWidget*>("manual");
  manual.grab().save((folder + "/manual.png").c_str());
  manual.close();
  user.click_line_number(9);
  user.click("run");
  user.wait_for_message("Breakpoint");
  user.click("run");
  user.wait_until([&] { return user.register_cell("$t9") == "17"; });
  photograph(user, folder, "breakpoint");
  user.click("pipeline.asm");
  user.click("run");
  user.wait_for_message("Finished");
  user.find<QAbstractScrollArea>("pipeline").verticalScrollBar()->setValue(1);
  photograph(user, folder, "npu");
  user.click("hello.asm");
  user.choose("memory_format", "Code");
  user.click("run");
  user.wait_for_message("waiting for input");
  photograph(user, folder, "input");
  user.edit(
      "main:   adid $t0, $t0, 1\n        lw $t1, tabel\n        halt\n.data\ntable: .word 1\n");
  user.click("find");
  user.click("run");
  user.wait_until([&] { return user.find<QWidget>("problems").isVisible(); });
  photograph(user, folder, "errors");
}

void tour_networks(const Driver& user, const std::string& folder, const char* target) {
  user.output("synapsex dataset fashion-mnist data --per-class 30");
  train(user, "4");
  user.wait_for_message("Accuracy");
  user.click_cell("confusion", 0, 0);
  user.wait_until([&] { return user.find<QListWidget>("cell_images").count() > 5; });
  photograph(user, folder, "train");
  user.drop(user.output("printf %s $(ls data/test/coat/* | head -1)"));
  user.wait_for_message("with probability");
  photograph(user, folder, "classify");
  user.click("bench");
  user.click("start_bench");
  user.wait_for_message("Done");
  photograph(user, folder, "bench");
  user.click("evolve");
  user.drop(target);
  user.click("start_evolving");
  Driver::wait(4000);
  photograph(user, folder, "evolve");
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  Driver user;
  user.settings.jobs = synapsex::jobs::Settings::available_cores();
  if (mode == "screenshots") create_directory(user.settings.model /= "fashion");
  user.launch();
  if (mode == "window") {
    time_start_up(user);
    time_editing(user);
    time_endless_loop(user);
  } else if (mode == "jobs") {
    time_jobs(user);
  } else if (mode == "screenshots" && argc > 2) {
    tour_program(user, argv[2]);
    if (argc > 3) tour_networks(user, argv[2], argv[3]);
  } else {
    throw std::runtime_error("usage: gui_benchmark window | jobs | screenshots DIR [TARGET_IMAGE]");
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
