// Times the desktop application, or photographs it. Run it under xvfb-run; docs/gui.md has the
// lines.
#include <fmt/format.h>

#include <QLineEdit>
#include <QListWidget>
#include <QProcess>
#include <algorithm>
#include <array>
#include <map>
#include <random>

#include "models/base/stopwatch.hpp"
#include "sw/gui/editor.hpp"
#include "sw/gui/widgets.hpp"
#include "tests/sw/gui/benchmark/inputs.hpp"
#include "tests/sw/gui/benchmark/meter.hpp"
#include "tests/sw/gui/benchmark/screenshots.hpp"

namespace synapsex::testing {
namespace {

/// One pass through a part of the table, with inputs `scale` times as large as the rows say.
struct Round {
  const Driver& user;
  Meter& meter;
  Random random;
  int scale;

  /// Clicks, and waits for the message.
  [[nodiscard]] std::function<void()> clicking(const char* name, const char* message) const {
    return [=, this] {
      user.click(name);
      user.wait_for_message(message);
    };
  }

  void wait_for_problems() const {
    user.wait_until([this] { return user.find<QWidget>("problems").isVisible(); });
  }

  void edit(std::string_view program, const char* name) const {
    user.edit(program, name);
    Driver::wait(300);  // its check starts
  }
};

void time_start_up() {
  const Driver user;
  std::vector<double> seconds;
  for (int i = 0; i < 5; ++i) {
    QProcess application;
    const Stopwatch clock;
    application.start(user.worker.c_str(), {"gui"});
    const std::string look = fmt::format(
        "xdotool search --all --onlyvisible --pid {} --name SynapseX", application.processId());
    user.wait_until([&] { return user.run(look).status == 0; });
    seconds.push_back(clock.seconds());
    application.kill();
    application.waitForFinished();
  }
  std::ranges::sort(seconds);
  fmt::print("`synapsex gui` to its window: median {:.3f} s, slowest {:.3f} s\n\n", seconds[2],
             seconds[4]);
}

void time_editor(Round& round) {
  const Driver& user = round.user;
  const std::string lines = "10,000 lines";
  user.write("long.asm", long_program(round.random, 10'000 * round.scale));
  round.meter.measure("open", lines, [&] { user.drop("long.asm"); });
  user.find<gui::Editor>("editor").go_to({5000U * round.scale});
  Driver::wait(1000);
  round.meter.measure(
      "type an error, and see it", lines,
      [&] {
        user.type("editor", "x");
        round.wait_for_problems();
      },
      "synapsex asm long.asm -o long.elf");
  round.meter.measure("turn 50 pages", lines, [&] {
    for (int i = 0; i < 50; ++i, Driver::wait(2)) user.press("editor", Qt::Key_PageDown);
  });
  user.click("find");
  round.meter.measure("find what is not there", lines, [&] { user.type("find_text", "?"); });
  round.meter.measure("change the theme", lines, [&] { user.click("theme"); });
  round.meter.measure("save", lines, [&] { user.click("save"); });

  user.write("wide.asm", long_line(round.random, 10'000 * round.scale) + ", wrong\n");
  round.meter.measure("open, and see an error", "a line of 10 kB", [&] {
    user.drop("wide.asm");
    round.wait_for_problems();
  });
}

void time_loops(Round& round, const char* engine, int millions) {
  const Driver& user = round.user;
  const int cycles = millions * 1'000'000 * round.scale;
  const std::string input = fmt::format("{} million cycles, `{}`", millions, engine);
  const std::string command =
      fmt::format("synapsex run {0}.asm --max-cycles 0 --engine {0}", engine);
  round.edit(loop_program(round.random, cycles), fmt::format("{}.asm", engine).c_str());
  user.choose("engine", engine);
  round.meter.measure("Run", input, round.clicking("run", "Finished"), command);
  if (engine == std::string("lockstep")) return;
  user.click_line_number(9);
  round.meter.measure("Run to a breakpoint", input, round.clicking("run", "Breakpoint"), command);
  round.clicking("run", "Breakpoint")();
  round.clicking("run", "Finished")();
  round.meter.measure("Back", input, round.clicking("back", "Paused at line 9"), command);
  if (engine == std::string("tlm")) return;
  round.clicking("run", "Breakpoint")();
  round.meter.measure("GTKWave", input, round.clicking("waves", "GTKWave is opening"),
                      fmt::format("synapsex waves rtl.asm --no-open --from {}", cycles - 10'000));
}

void time_running(Round& round) {
  const Driver& user = round.user;
  user.mock_gtkwave();
  round.edit(long_program(round.random, 10'000 * round.scale), "long.asm");
  round.meter.measure("Run", "10,000 lines", round.clicking("run", "Finished"),
                      "synapsex run long.asm");
  round.clicking("step", "Paused")();
  round.meter.measure("Step 50 times", "10,000 lines", [&] {
    for (int i = 0; i < 50; ++i) {
      const std::string before = user.text("counts");
      user.click("step");
      user.wait_until([&] { return user.text("counts") != before; });
    }
  });
  round.edit(printing_program(2000 * round.scale), "print.asm");
  round.meter.measure("Run", "2,000 lines of output", round.clicking("run", "Finished"),
                      "synapsex run print.asm");
  time_loops(round, "rtl", 1);
  time_loops(round, "lockstep", 1);
  time_loops(round, "tlm", 10);
}

/// The command's networks go to other/.
void time_training(Round& round, const char* job, const char* input, const std::string& folder,
                   int epochs, const std::string& options = {}) {
  round.user.drop(folder);
  round.user.fill("epochs", QString::number(epochs));
  round.meter.measure(job, input, round.clicking("start_training", "Accuracy"),
                      fmt::format("synapsex train {0} --model other --epochs {1} {2} && "
                                  "synapsex test {0} --model other",
                                  folder, epochs, options));
}

void time_classifying(Round& round, const char* input, const std::string& image) {
  const Driver& user = round.user;
  round.meter.measure(
      "Classify", input,
      [&] {
        user.drop(image);
        user.wait_for_message("with probability");
        user.wait_until([&] { return !user.find<gui::PictureView>("picture").pictures().empty(); });
      },
      "synapsex classify --model other " + image);
}

/// Clicks the fullest cell of the first row.
void time_cell(Round& round, const char* input) {
  const Driver& user = round.user;
  const auto count = [&](int column) { return user.cell("confusion", 0, column).toInt(); };
  const int column = std::ranges::max(std::array{0, 1, 2}, {}, count);
  round.meter.measure("show a cell's images", input, [&] {
    user.click_cell("confusion", 0, column);
    user.wait_until([&] { return user.find<QListWidget>("cell_images").count() == count(column); });
  });
}

void time_ensemble(Round& round) {
  const Driver& user = round.user;
  user.mock_gtkwave();
  user.output(fmt::format("synapsex dataset letters letters --per-class {} --seed {}",
                          30 * round.scale, round.random.word()));
  time_training(round, "Train, with its test", "90 images", "letters", 1);
  round.meter.measure("Test", "90 images", round.clicking("test", "Accuracy"),
                      "synapsex test letters --model other");
  time_cell(round, "up to 30 images");

  write_photo(round.random, user, "photo.jpg", 1'200'000);
  user.output(
      fmt::format("mkdir -p photos/test/{{A,B,C}} && cp -r letters/train photos && "
                  "for i in $(seq {}); do cp photo.jpg photos/test/A/$i.jpg; done && "
                  "for class in B C; do cp photo.jpg photos/test/$class; done",
                  10 * round.scale));
  user.drop("photos");
  round.clicking("test", "Accuracy")();
  time_cell(round, "10 photographs");

  write_photo(round.random, user, "photo.jpg", 1'200'000 * round.scale);
  time_classifying(round, "1.2 megapixels", "photo.jpg");
  round.meter.measure("Classify's GTKWave", "1.2 megapixels",
                      round.clicking("classify_waves", "GTKWave is opening"));
  user.fill("passes", QString::number(10 * round.scale));
  round.meter.measure(
      "Classify again", "10 passes", round.clicking("classify_again", "with probability"),
      fmt::format("synapsex classify --model other photo.jpg --passes {}", 10 * round.scale));
}

void time_own_networks(Round& round) {
  const Driver& user = round.user;
  const std::string program = "--program dense.asm";
  write_classes(round.random, user.path("few"), 3);
  write_classes(round.random, user.path("many"), 10 * round.scale);
  user.click("train");
  user.write("dense.asm", dense_program(64));
  user.choose_program("dense.asm");
  time_training(round, "Train, with its test", "300 epochs", "few", 300 * round.scale, program);
  time_training(round, "Train, with its test", "10 classes", "many", 5, program);
  user.click("tune");
  time_training(round, "Tune first", "10 classes", "many", 5, program + " --tune");
  user.click("tune");
  user.output("cp \"$(find many/test -name 0.pgm | sort | sed -n 1p)\" one.pgm");
  time_classifying(round, "10 classes", "one.pgm");

  user.write("dense.asm", dense_program(640 * round.scale));
  time_training(round, "Train, with its test", "0.5 million weights", "few", 1, program);
  user.output("mkdir shared");
  round.meter.measure(
      "Export", "0.5 million weights",
      [&] {
        user.answer(user.path("shared/project.json").c_str(), [&] { user.click("export"); });
        user.wait_for_message("Exported");
      },
      "synapsex export other/shared/project.json --model other");
  round.meter.measure("Samples", "300 a class, both times",
                      round.clicking("letters", "The images are ready"),
                      "synapsex dataset letters letters --per-class 300");
}

void time_bench(Round& round) {
  const QString shapes = matrix_shapes(round.random, 4 * round.scale).c_str();
  round.user.click("bench");
  round.user.find<QLineEdit>("shapes").setText(shapes);
  round.meter.measure("Benchmark", "4 matrix products", round.clicking("start_bench", "Done"),
                      "synapsex bench" + QString(shapes).replace(" ", " --gemm ").toStdString());
}

void time_evolve(Round& round) {
  const Driver& user = round.user;
  const int size = round.scale == 1 ? 64 : 202;
  write_photo(round.random, user, "target.png", 65'536);
  user.click("evolve");
  user.drop("target.png");
  user.fill("size", QString::number(size));
  user.fill("seconds", "2");
  // The window has a limit in seconds, so the command is given as many generations as it reached.
  round.meter.measure(
      "Evolve", "4,096 pixels", round.clicking("start_evolving", "a time-lapse"), [&] {
        const int generations = std::stoi(user.output(
            "synapsex evolve target.png --out evolved-target-1 --resume --generations 1 --json | "
            "sed -n 's/.*\"generations\"://p'"));
        return fmt::format("synapsex evolve target.png --size {} --generations {}", size,
                           generations);
      });
}

void time_parts(const std::vector<std::string>& names, std::uint64_t seed) {
  const std::map<std::string, void (*)(Round&)> parts{
      {"editor", time_editor},         {"run", time_running}, {"ensemble", time_ensemble},
      {"networks", time_own_networks}, {"bench", time_bench}, {"evolve", time_evolve}};
  for (const std::string& name : names) {
    if (name == "start" || parts.contains(name)) continue;
    throw std::runtime_error(
        "usage: gui_benchmark [start] [editor] [run] [ensemble] [networks] [bench] [evolve]\n"
        "       gui_benchmark screenshots DIR [TARGET_IMAGE] | crowded DIR");
  }
  fmt::print("SEED={}\n\n", seed);
  if (std::ranges::count(names, "start") > 0) time_start_up();
  fmt::print("{}", Meter::kHeading);
  for (const std::string& name : names) {
    if (name == "start") continue;
    std::vector<std::string> rows;
    for (const int scale : {1, 10}) {
      Driver user;
      user.settings.jobs = jobs::Settings::available_cores();
      Meter meter(user, rows);
      Round round{user, meter, Random(seed), scale};
      parts.at(name)(round);
    }
    fmt::print("{}\n", fmt::join(rows, "\n"));
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace synapsex::testing

int main(int argc, char** argv) try {
  using namespace synapsex::testing;
  std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty()) words = {"start", "editor", "run", "ensemble", "networks", "bench", "evolve"};
  const char* given = std::getenv("SEED");
  const std::uint64_t seed = given != nullptr ? std::stoull(given) : std::random_device()() % 32768;
  if (argc > 2 && words[0] == "screenshots") {
    Driver user;
    photograph_views(user, words[1], argv[3]);
  } else if (argc > 2 && words[0] == "crowded") {
    Driver user;
    synapsex::Random random(seed);
    photograph_crowded_views(user, random, words[1]);
  } else {
    time_parts(words, seed);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
