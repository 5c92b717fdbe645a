#include <doctest/doctest.h>

#include <QClipboard>
#include <QGuiApplication>
#include <QListWidget>
#include <QScrollBar>
#include <QSplitter>
#include <QTextBlock>
#include <csignal>

#include "sw/gui/editor.hpp"
#include "sw/gui/pipeline_view.hpp"
#include "sw/gui/text.hpp"
#include "sw/report/json.hpp"
#include "tests/sw/gui/driver/driver.hpp"

namespace synapsex::testing {
namespace {

constexpr std::string_view kCountdown = R"(      li   $t0, 3
loop: add  $t9, $t9, $t0
      sw   $t9, total
      lw   $t1, total
      addi $t2, $t1, 100
      addi $t0, $t0, -1
      bgt  $t0, $zero, loop
      halt
      .data
total: .word 0
)";

constexpr std::string_view kEndless = "loop: li $v0, 1\n addi $a0, $a0, 1\n syscall\n j loop\n";

constexpr std::string_view kTinyNetworks = R"(
  OP_NEUR CONFIG_ANN 0 SET_SHAPE 8 8 1
  OP_NEUR CONFIG_ANN 0 ADD_LAYER 32 LEAKYRELU
  OP_NEUR CONFIG_ANN 0 FINALIZE 0.1
  OP_NEUR CONFIG_ANN 0 PATIENCE 0
  OP_NEUR TRAIN_ANN 0 3 0.01 8
  OP_NEUR SAVE_ALL
)";

/// Class "a" is lit at the top and class "<b>" at the bottom. One test image is in the wrong
/// folder.
void write_images(const Driver& user) {
  const auto picture = [](bool top, int level) {
    const std::string lit(32, static_cast<char>(200 + level));
    const std::string dark(32, static_cast<char>(20 + level));
    return "P5 8 8 255\n" + (top ? lit + dark : dark + lit);
  };
  for (const auto& [split, count] : {std::pair("train", 6), std::pair("test", 3)}) {
    for (const std::string name : {"a", "<b>"}) {
      const std::string folder = fmt::format("data/{}/{}", split, name);
      std::filesystem::create_directories(user.path(folder));
      for (int i = 0; i < count; ++i)
        user.write(fmt::format("{}/{}.pgm", folder, i), picture(name == "a", i));
    }
  }
  user.write("data/test/a/stray.pgm", picture(false, 9));
}

report::Json json_of(const Driver& user, const std::string& command) {
  user.output(command + " --json > .result");
  return report::Json::read(user.path(".result"));
}

TEST_CASE("an error is marked as it is typed, and the program runs once it is fixed") {
  Driver user;
  auto& editor = user.find<gui::Editor>("editor");
  const auto& problems = user.find<QListWidget>("problems");
  user.click("new");
  user.type("editor", "li $t0, 20\nadid $t9, $t0, 22");
  user.wait_until([&] { return problems.isVisible(); });
  CHECK_CONTAINS(problems.item(0)->text().toStdString(), "Line 2: ");
  CHECK(editor.extraSelections().back().cursor.selectedText() == "adid");
  user.click("run");
  user.wait_for_message("adid");

  user.click_at(*problems.viewport(), {30, 5});
  user.type("editor", "addi");
  user.wait_until([&] { return !problems.isVisible(); });
  user.click("run");
  user.wait_for_message("Finished: $t9 = 42");
  CHECK(user.register_cell("$t9") == "42");

  user.press("editor", Qt::Key_Z, Qt::ControlModifier);
  CHECK(!contains(user.text("editor"), "addi"));
  user.click("redo");
  CHECK_CONTAINS(user.text("editor"), "addi");
  user.click("find");
  user.type("find_text", "$T0");
  CHECK(editor.textCursor().blockNumber() == 1);
  user.type("find_text", "\n");
  CHECK(editor.textCursor().blockNumber() == 0);
  CHECK(editor.textCursor().selectedText() == "$t0");
}

TEST_CASE("the list of errors does not cover the line that is being typed") {
  Driver user;
  const auto& editor = user.find<gui::Editor>("editor");
  user.click("new");
  user.type("editor", QString("\n").repeated(40) + "wrong");
  user.wait_until([&] { return user.find<QWidget>("problems").isVisible(); });
  Driver::wait(10);  // for the layout
  CHECK(editor.viewport()->rect().contains(editor.cursorRect()));
}

TEST_CASE("breakpoints and steps work on each engine, and mark what changed") {
  Driver user;
  user.edit(kCountdown);
  user.click_line_number(3);
  for (const char* engine : {"rtl", "tlm", "lockstep"}) {
    CAPTURE(engine);
    user.choose("engine", engine);
    user.click("run");
    user.wait_for_message("Breakpoint at line 3");
    CHECK(user.register_cell("$t9") == "3");
    user.click("run");
    user.wait_until([&] { return user.register_cell("$t9") == "5"; });
    CHECK(user.register_cell("$t9", Qt::BackgroundRole).isValid());
    CHECK(!user.register_cell("$t3", Qt::BackgroundRole).isValid());
    CHECK(user.cell("memory", 0, 1) == "3");

    for (int i = 0; i < 2; ++i) user.click("step");  // the sw is two instructions
    user.wait_for_message("Paused at line 4");
    CHECK(user.cell("memory", 0, 1) == "5");
    CHECK(user.cell("memory", 0, 1, Qt::BackgroundRole).isValid());
    CHECK(!user.register_cell("$t9", Qt::BackgroundRole).isValid());
    user.click("back");
    user.wait_for_message("Paused at line 3");
    CHECK(user.cell("memory", 0, 1) == "3");

    user.click_line_number(3);
    user.click("run");
    user.wait_for_message("Finished: $t9 = 6");
    user.click_line_number(3);
    user.click("reset");
    CHECK(!user.register_cell("$t9").isValid());
  }
}

TEST_CASE("cycle steps fill the pipeline, and the run opens in GTKWave") {
  Driver user;
  user.mock_gtkwave();
  user.click("pipeline.asm");
  const auto& view = user.find<gui::PipelineView>("pipeline");
  for (const int stage : {sim::kDecode, sim::kExecute, sim::kMemory, sim::kWriteBack}) {
    user.click("cycle");
    user.wait_until([&] { return view.state() && view.state()->now.stages[stage].pc == 0x400000; });
    CHECK(view.state()->stage_texts[stage] == "lui $t0, 0x1001");
  }
  user.choose("memory_format", "Code");
  user.wait_until([&] { return user.cell("memory", 1, 2) == "lw $t1, 0($t0)"; });
  CHECK(user.cell("memory", 1, 1) == "0x8d090000");
  CHECK(user.cell("memory", 1, 2, Qt::BackgroundRole).isValid());
  user.choose("memory_format", "Hex");
  user.fill("memory_place", "dott");
  user.wait_until([&] { return contains(user.text("memory_error"), "did you mean 'dot'"); });

  user.click("run");
  user.wait_for_message("Finished: $t9 = 70");
  CHECK_CONTAINS(user.text("lost_cycles"), "load-use 1,");
  CHECK(view.verticalScrollBar()->maximum() > 0);  // its rows fit, but its columns do not

  user.click("waves");
  user.wait_until([&] { return exists(user.path("gtkwave.log")); });
  CHECK_CONTAINS(user.read("gtkwave.log"), "pipeline.gtkw");
  CHECK_CONTAINS(user.read(".cache/synapsex/waves/waves.vcd"), "x_pc_q");
}

TEST_CASE("a waveform is the end of the run that had the input, whichever engine ran it") {
  Driver user;
  user.mock_gtkwave();
  user.edit(
      "li $v0, 5\nsyscall\nmove $t0, $v0\n"
      "again: OP_NEUR MATMUL 0x40002000 0x40001000 0x40000000 9 33 17\n"
      "addi $t0, $t0, -1\nbgtz $t0, again\nhalt\n");
  const std::uint64_t cycles =
      *json_of(user, "echo 60 | synapsex run program.asm").find<std::uint64_t>("cycles");
  for (const char* engine : {"rtl", "tlm"}) {
    CAPTURE(engine);
    user.choose("engine", engine);
    user.click("run");
    user.wait_for_message("waiting for input");
    user.type("console_input", "60\n");
    user.wait_for_message("Finished");
    user.click("waves");
    user.wait_until([&] { return !contains(user.text("message"), "Recording"); });
    REQUIRE(contains(user.text("message"), "GTKWave is opening"));
    const std::string vcd = user.read(".cache/synapsex/waves/waves.vcd");
    const std::uint64_t first = std::stoull(vcd.substr(vcd.find("\n#") + 2)) / 10;
    const std::uint64_t last = std::stoull(vcd.substr(vcd.rfind("\n#") + 2)) / 10;
    CHECK(last - first == 10'000);
    CHECK(cycles - last < 5);  // the halt takes some after the last instruction
  }
}

TEST_CASE("a run that was edited under way says so, and an error far along a line is marked") {
  Driver user;
  user.edit("li $v0, 5\nsyscall\nmove $t9, $v0\nhalt\n.data\n.byte 0" +
            QString(", 1").repeated(2000).toStdString() + ", wrong, 2");
  auto& editor = user.find<gui::Editor>("editor");
  user.wait_until([&] { return user.find<QWidget>("problems").isVisible(); });
  CHECK(editor.extraSelections().back().cursor.selectedText() == "wrong");

  user.click_at(*user.find<QListWidget>("problems").viewport(), {30, 5});
  user.type("editor", "3");
  user.click("run");
  user.wait_for_message("waiting for input");
  user.type("editor", "4");
  user.type("console_input", "7\n");
  user.wait_for_message("Finished: $t9 = 7");
  CHECK_CONTAINS(user.text("message"), "before your last change");
}

TEST_CASE("the console takes input, an endless loop stops, and a fault is a message") {
  Driver user;
  user.click("hello.asm");
  user.click("run");
  user.wait_for_message("waiting for input");
  user.type("console_input", "10\n");
  user.wait_for_message("Finished");
  CHECK(user.text("console") == "Hello from SynapseX. Which Fibonacci number? 10\nIt is 55.\n");

  user.find<QWidget>("console").setFocus();
  for (const Qt::Key key : {Qt::Key_A, Qt::Key_C}) user.press("console", key, Qt::ControlModifier);
  CHECK(QGuiApplication::clipboard()->text().startsWith("Hello"));

  user.edit(kEndless, "endless.asm");
  user.click("run");
  user.wait_until([&] { return !user.text("console").empty(); });
  user.click("stop");
  user.wait_for_message("Paused at line");

  user.edit("nop\nlw $t0, 1($zero)\n", "fault.asm");
  user.click("run");
  user.wait_for_message("fault.asm:2: unaligned load");
}

TEST_CASE("numbers are magenta and registers yellow, and then red and orange") {
  Driver user;
  user.edit("\nli $t4, 7777\n.data\n.asciiz \"x; # 5555\"\n");
  const auto hue = [&](const char* word) { return user.ink_of(word).hsvHue(); };
  const auto paper = [&] { return user.window->grab().toImage().pixelColor(400, 300).lightness(); };
  CHECK(paper() < 60);
  CHECK(std::abs(hue("7777") - 300) < 12);
  CHECK(std::abs(hue("$t4") - 58) < 8);
  CHECK(std::abs(hue("5555") - 120) < 25);  // a string's green, whatever is in it

  user.click("theme");
  CHECK(paper() > 230);
  CHECK(std::abs((hue("7777") + 180) % 360 - 180) < 8);
  CHECK(std::abs(hue("$t4") - 30) < 8);

  SUBCASE("the theme and the layout are remembered") {
    user.window->resize(1200, 700);
    user.wait_until([&] { return user.window->centralWidget()->width() == 1200; });
    user.find<QSplitter>("source").setSizes({200, 400});
    const QList<int> sizes = user.find<QSplitter>("source").sizes();
    CHECK(user.window->close());
    user.launch();
    CHECK(paper() > 230);
    CHECK(user.window->size() == QSize(1200, 700));
    CHECK(user.find<QSplitter>("source").sizes() == sizes);
  }
}

TEST_CASE("unsaved text is never lost without a question") {
  Driver user;
  user.edit("nop\xC2\xA0# caf\xC3\xA9\r\nhalt\r\n");
  user.type("editor", "x");
  const std::string typed = user.text("editor");
  user.answer("Cancel", [&] { user.click("new"); });
  user.answer("Cancel", [&] { user.click("sum.asm"); });
  user.answer("Cancel", [&] { user.drop("program.asm"); });
  user.answer("Cancel", [&] { CHECK(!user.window->close()); });
  CHECK(user.text("editor") == typed);

  SUBCASE("saving keeps the line ends and the characters") {
    user.click("save");
    CHECK(user.read("program.asm") == "xnop\xC2\xA0# caf\xC3\xA9\r\nhalt\r\n");
    user.type("editor", "y");
    user.output("echo theirs > program.asm; touch -d tomorrow program.asm");
    user.answer("No", [&] { user.click("save"); });
    CHECK(user.read("program.asm") == "theirs\n");
  }
  SUBCASE("a save that fails keeps the window open") {
    user.output("rm program.asm; mkdir program.asm");
    user.answer("Yes", [&] { user.click("save"); });
    CHECK_CONTAINS(user.text("message"), "cannot save");
    user.answer("Cancel", [&] { CHECK(!user.window->close()); });
  }
  SUBCASE("nor in a crash") {
    user.wait_until([&] { return user.find<QWidget>("problems").isVisible(); });
    user.launch();
    CHECK(user.text("editor") == typed);
    user.answer(user.path("rescued.asm").c_str(), [&] { user.click("save"); });
    CHECK_CONTAINS(user.read("rescued.asm"), "xnop");
    user.launch();
    CHECK_CONTAINS(user.text("editor"), "Welcome");
  }
}

TEST_CASE("a draft and settings of version 1 open") {
  Driver user;
  user.window.reset();
  user.output("mkdir -p .config/synapsex");
  user.write(".data/synapsex/drafts/old.draft", "synapsex draft 1\n/work.asm\nnop\nhalt");
  user.write(".config/synapsex/gui.conf", "[General]\npage=0\ntheme=light\nversion=1\n");
  user.launch();
  CHECK(user.text("editor") == "nop\nhalt");
  CHECK(user.window->windowTitle().startsWith("work.asm •"));
  CHECK(user.window->palette().base().color() == Qt::white);
}

TEST_CASE("a file as people save it runs as the clean one, or is refused by name") {
  Driver user;
  int count = 0;
  for (const char* program :
       {"\xEF\xBB\xBFli $t9, 7\r\nhalt\r\n", "nop\rli $t9, 7\r", "li $t9, 7 # caf\xE9"}) {
    user.edit(program, fmt::format("{}.ASM", ++count).c_str());
    user.click("run");
    user.wait_for_message("Finished: $t9 = 7");
  }
  // Saving must not replace the byte that is not UTF-8.
  user.answer(user.path("copy.asm").c_str(), [&] { user.click("save"); });
  CHECK(user.read("3.ASM").ends_with('\xE9'));
  user.write("wide.asm", std::string("\xFF\xFEn\0o\0p\0", 8));
  user.drop("wide.asm");
  CHECK_CONTAINS(user.text("message"), "wide.asm: it is not UTF-8");
}

TEST_CASE("evolve paints, is cancelled, and continues") {
  Driver user;
  write_images(user);
  user.click("evolve");
  user.drop("data/test/a/stray.pgm");
  user.fill("size", "8");
  user.click("start_evolving");
  user.wait_for_message("evolved-stray-1");
  CHECK_CONTAINS(user.text("standing"), "fitness 1.000");
  const QImage painted = user.find<gui::PictureView>("painting").pictures().at(0);
  CHECK(std::abs(qGray(painted.pixel(0, 0)) - 29) <= 32);
  CHECK(std::abs(qGray(painted.pixel(7, 7)) - 209) <= 32);

  user.output("convert -seed 1 -size 64x64 xc: +noise Random noise.png");
  user.drop("noise.png");
  user.fill("size", "64");
  for (const char* start : {"start_evolving", "resume"}) {
    const std::string before = user.text("standing");
    user.click(start);
    user.wait_until([&] { return user.text("standing") != before; });
    user.click("cancel");
    user.wait_for_job();
    CHECK_CONTAINS(user.text("message"), "evolved-noise-1");
  }
  CHECK(exists(user.path("evolved-noise-1/best.png")));
}

TEST_CASE("a job that crashes, hangs or cannot start leaves the window at work") {
  Driver user;
  const auto signal_worker = [&](int signal) { kill(std::stoi(user.read("worker.pid")), signal); };
  user.write("worker", fmt::format("#!/bin/sh\necho $$ > \"$0.pid\"\nexec '{}' \"$@\"\n",
                                   user.worker.string()));
  user.output("chmod +x worker");
  user.worker = user.path("worker");
  user.launch();
  user.edit(std::string(kEndless) + "bad");
  user.wait_until([&] { return user.find<QWidget>("problems").isVisible(); });
  user.click("bench");
  user.click("start_bench");
  user.wait_for_message("Measuring: ");
  signal_worker(SIGKILL);
  user.wait_for_message("ended unexpectedly");

  user.click("start_bench");
  user.wait_for_message("Measuring: ");
  signal_worker(SIGSTOP);
  user.click("cancel");
  user.click("cancel");
  user.wait_for_message("Cancelled");

  user.type("shapes", "32x32x32\n");
  user.wait_for_message("Done");
  const report::Json measured = json_of(user, "synapsex bench --gemm 32x32x32");
  const auto& workload = measured.find<report::Json::Array>("workloads")->at(0);
  CHECK(user.cell("workloads", 0, 1).toString().toStdString() ==
        gui::grouped(*workload.find<std::uint64_t>("cycles")));
  CHECK(user.cell("workloads", 0, 2) == "32,768");
  CHECK_CONTAINS(user.find<gui::Figure>("roofline").draw({400, 300}), "32x32x32");

  user.output("rm worker");
  user.click("start_bench");
  user.wait_for_message("cannot start");
}

TEST_CASE("train, cancel, train again, look at a cell, classify and export") {
  Driver user;
  write_images(user);
  user.write("tiny.asm", std::string(kTinyNetworks) + "li $a0, 4711\nli $v0, 1\nsyscall\n");
  user.drop("data/test/a/0.pgm");
  user.wait_for_message("train some first");

  user.drop("data");
  const auto& curves = user.find<gui::Figure>("curves");
  user.choose_program("tiny.asm");
  user.fill("epochs", "100000");
  user.click("start_training");
  user.wait_until([&] { return contains(curves.draw({900, 200}), "network 0"); });
  user.answer("No", [&] { CHECK(!user.window->close()); });
  user.click("cancel");
  user.wait_for_message("Cancelled");
  CHECK(!exists(user.path("weights_0.safetensors")));

  user.fill("epochs", "3");
  user.click("tune");
  user.click("start_training");
  user.wait_for_message("Accuracy 85.7%");
  CHECK_CONTAINS(curves.draw({900, 200}), "Best F1 of the search");
  CHECK_CONTAINS(user.text("message"), "7 test images from data, with the networks in");
  CHECK_CONTAINS(user.text("log"), "4711");
  CHECK(user.cell("confusion", 0, 0) == "3");
  CHECK(user.cell("confusion", 1, 0) == "1");
  CHECK(user.cell("confusion", 1, 1) == "3");

  user.answer(user.path("project.json").c_str(), [&] { user.click("export"); });
  user.wait_for_message("Exported 1 network");
  user.output("synapsex import project.json --model copy");

  const auto& images = user.find<QListWidget>("cell_images");
  user.click_cell("confusion", 1, 1);
  user.wait_until([&] { return images.count() == 3; });
  user.click_cell("confusion", 1, 0);
  user.wait_until([&] { return images.count() == 1; });
  CHECK(user.text("chosen_cell") == "1 of a taken for <b>");
  CHECK(images.item(0)->toolTip().contains("stray.pgm"));

  user.click("classify");
  user.wait_for_message("0.pgm is ");  // which had no networks then
  user.choose("engine", "tlm");
  user.wait_until([&] { return contains(user.text("cycles"), "about"); });
  user.choose("engine", "rtl");
  user.drop("data/test/a/stray.pgm");
  user.wait_for_message("stray.pgm is <b>");
  const report::Json answer = json_of(user, "synapsex classify data/test/a/stray.pgm");
  const auto cycles =
      *answer.find<report::Json::Array>("results")->at(0).find<std::uint64_t>("cycles");
  CHECK(user.text("vote") == "<b>");
  CHECK(user.text("cycles") == gui::grouped(cycles));
  CHECK(user.cell("beliefs", 0, 1).toString().contains("var 0.0"));
  const QImage seen = user.find<gui::PictureView>("seen").pictures().at(0);
  CHECK(seen.size() == QSize(8, 8));
  CHECK(qGray(seen.pixel(0, 0)) == 29);
  CHECK(qGray(seen.pixel(7, 7)) == 209);

  user.mock_gtkwave();
  user.click("classify_waves");
  user.wait_until([&] { return exists(user.path("gtkwave.log")); });
  CHECK_CONTAINS(user.read("gtkwave.log"), "npu.gtkw");

  user.write("broken.png", "no picture");
  user.drop("broken.png");
  user.wait_for_message("broken.png: cannot read");
}

TEST_CASE("the editor's program trains and classifies, and going back does not train again") {
  Driver user;
  write_images(user);
  user.mock_gtkwave();
  user.edit(std::string(kTinyNetworks) + "OP_NEUR INFER_ANN 0\n");
  user.click("run");
  user.wait_for_message("choose a data folder under Inputs");
  user.answer(user.path("data").c_str(), [&] { user.click("input_data"); });
  user.answer(user.path("data/test/a/0.pgm").c_str(), [&] { user.click("input_image"); });
  user.choose("engine", "tlm");
  user.click_line_number(8);
  user.click("run");
  user.wait_for_message("Breakpoint at line 8");
  user.click("run");
  user.wait_for_message("Finished: $t9 = 1");
  CHECK(remove(user.path("weights_0.safetensors")));

  user.click("back");
  user.wait_for_message("Paused at line 8");
  user.click("run");
  user.wait_for_message("Finished: $t9 = 1");
  user.click("waves");
  user.wait_for_message("GTKWave is opening");
  CHECK(!exists(user.path("weights_0.safetensors")));

  user.edit(QString::fromUtf8(kTinyNetworks).replace("0 3 0.01", "0 100000 0.01").toStdString(),
            "long.asm");
  user.click_line_number(6);
  user.click("run");
  user.wait_for_message("Breakpoint at line 6");
  while (!contains(user.text("message"), "Running")) {
    const std::string before = user.text("counts");
    user.click("step");
    user.wait_until(
        [&] { return user.text("counts") != before || contains(user.text("message"), "Running"); });
  }
  user.wait_for_message("training network 0");
  user.click("stop");
  user.wait_for_message("interrupted");
  CHECK(exists(user.path("interrupted_0.safetensors")));
}

TEST_CASE("with no display it says so, and the command line does not load Qt") {
  const Shell shell;
  const Ran ran = shell.run("env -u DISPLAY -u WAYLAND_DISPLAY -u QT_QPA_PLATFORM synapsex gui");
  CHECK(ran.status == 2);
  CHECK_CONTAINS(ran.err, "there is no display");
  const std::string loaded = shell.output("LD_DEBUG=files synapsex run $ROOT/asm/sum.asm 2>&1");
  CHECK_CONTAINS(loaded, "libc.so");
  CHECK(!contains(loaded, "libQt"));
}

}  // namespace
}  // namespace synapsex::testing
