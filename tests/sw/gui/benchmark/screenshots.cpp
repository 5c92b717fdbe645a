#include "tests/sw/gui/benchmark/screenshots.hpp"

#include <fmt/core.h>

#include <QListWidget>
#include <QScrollBar>

#include "tests/sw/gui/benchmark/inputs.hpp"

namespace synapsex::testing {
namespace {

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
  user.drop("data");
  user.fill("epochs", "4");
  user.click("start_training");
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

void photograph_views(Driver& user, const std::string& folder, const char* target) {
  create_directory(user.settings.model /= "fashion");
  user.launch();
  tour_program(user, folder);
  if (target != nullptr) tour_networks(user, folder, target);
}

void photograph_crowded_views(Driver& user, Random& random, const std::string& folder) {
  std::string name = "<b>R&D";
  while (name.size() < 200) name += "_a_long_name";
  create_directory(user.settings.model /= name + "_models");
  user.launch();
  user.edit(printing_program(20'000) + long_program(random, 100'000), (name + ".asm").c_str());
  user.click("run");
  user.wait_for_message("Finished");
  photograph(user, folder, "printing");
  user.edit(long_program(random, 100'000) + "lw $t0, 1($zero)\n" + long_line(random, 100'000) +
                ", " + name.substr(5) + '\n',
            (name + ".s").c_str());
  user.press("editor", Qt::Key_End, Qt::ControlModifier);
  user.click("run");
  user.wait_until([&] { return user.find<QWidget>("problems").isVisible(); });
  photograph(user, folder, "errors");

  write_classes(random, user.path(name), 100);
  std::string networks;
  for (int id = 0; id < 16; ++id) {
    networks += fmt::format(
        "OP_NEUR CONFIG_ANN {0} SET_SHAPE 8 8 1\nOP_NEUR CONFIG_ANN {0} ADD_LAYER {1} RELU\n"
        "OP_NEUR CONFIG_ANN {0} FINALIZE\nOP_NEUR TRAIN_ANN {0} 20\n",
        id, 16 + 4 * id);
  }
  user.write("networks.asm", networks);
  user.drop(name);
  user.choose_program("networks.asm");
  user.click("start_training");
  user.wait_for_job();
  user.click_cell("confusion", 0, 0);
  Driver::wait(500);
  photograph(user, folder, "train");
  write_photo(random, user, name + ".jpg", 12'000'000);
  user.drop(name + ".jpg");
  user.wait_for_job();
  Driver::wait(500);
  photograph(user, folder, "classify");

  user.click("bench");
  user.fill("shapes", matrix_shapes(random, 40).c_str());
  user.wait_for_job();
  photograph(user, folder, "bench");
  user.click("evolve");
  user.drop(name + ".jpg");
  user.fill("size", "200");
  user.fill("seconds", "2");
  user.click("start_evolving");
  user.wait_for_job();
  photograph(user, folder, "evolve");
}

}  // namespace synapsex::testing
