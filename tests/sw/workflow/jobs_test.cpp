// The host commands and the jobs over them, in this process.
#include "models/base/error.hpp"
#include "project.hpp"
#include "sw/jobs/host.hpp"
#include "sw/report/manifest.hpp"

using namespace synapsex;
using namespace synapsex::testing;
using doctest::Approx;
using doctest::Contains;

namespace {

/// Lines without their OP_NEUR, separated by '|'.
std::string program(std::string_view commands) {
  std::string text = "OP_NEUR ";
  for (const char c : commands) text += c == '|' ? "\nOP_NEUR " : std::string(1, c);
  return text + '\n';
}

constexpr std::string_view kBuilt =
    "CONFIG_ANN 0 SET_SHAPE 4 4 1|CONFIG_ANN 0 ADD_LAYER 16 RELU|CONFIG_ANN 0 FINALIZE|";

std::string after_building(std::string_view commands) {
  return program(fmt::format("{}{}", kBuilt, commands));
}

std::vector<jobs::Verdict> classify(Project& project, const jobs::ClassifierOptions& options = {}) {
  return jobs::classify(project.settings, {{project.path("data/a")}, options}, project.observer)
      .verdicts;
}

}  // namespace

TEST_CASE("the ensemble's figures follow their definitions") {
  const jobs::Verdict verdict{
      .label = 1, .members = {{0, 0, {0.6, 0.4}, {0.01, 0.01}}, {1, 1, {0.2, 0.8}, {0.03, 0.03}}}};
  CHECK(verdict.mean()[1] == Approx(0.6));
  CHECK(verdict.variance()[1] == Approx(0.02 + 0.2 * 0.2));
  CHECK(verdict.uncertainty() == Approx(0.4));
  CHECK(jobs::majority_vote(verdict.members) == 1);  // a tie, settled by the mean
  const jobs::Member lukewarm{0, 0, {0.51, 0.49}};
  CHECK(jobs::majority_vote(std::vector{lukewarm, lukewarm, jobs::Member{1, 1, {0, 1}}}) == 0);
}

TEST_CASE("engines, configurations and worker counts agree, and the seed and passes matter") {
  Project project;
  project.train(after_building("TRAIN_ANN 0 1 0.0005"));  // still unsure, so dropout shows
  const std::vector<jobs::Verdict> expected = classify(project);
  REQUIRE(expected.size() == 5);
  CHECK(expected[0].variance()[0] > 0);
  for (const auto& [engine, configuration, workers] :
       {std::tuple{"rtl", "default", 1}, {"rtl", "small", 3}, {"lockstep", "large", 2}}) {
    project.settings = {engine, configuration, project.path(), 1, workers};
    const std::vector<jobs::Verdict> verdicts = classify(project);
    for (int i = 0; i < 5; ++i) CHECK(verdicts.at(i).members == expected[i].members);
  }
  project.settings = {"tlm", "default", project.path(), 2};
  CHECK(classify(project)[0].members != expected[0].members);
  CHECK(classify(project, {.passes = 1})[0].variance()[0] < 1e-4);
  CHECK(classify(project, {.passes = 1000})[0].statistics.cycles >
        10 * expected[0].statistics.cycles);
}

TEST_CASE("a program that damages the weights does not affect the next image") {
  Project project;
  project.train();
  const std::vector<jobs::Verdict> expected = classify(project);
  project.write("p.asm", R"(.include "synapsex.inc"
    OP_NEUR LOAD_ALL
    OP_NEUR INFER_ANN 0
    LW $t0, NPU_NETWORK_TABLE + NETWORK_ENTRY_DROPOUT_LIST
    SW $zero, 0($t0))");
  const std::vector<jobs::Verdict> verdicts = classify(project, {project.path("p.asm")});
  CHECK(verdicts.at(4).members == std::vector{expected[4].members[0]});
}

TEST_CASE(
    "the same seed gives the same files with any number of threads, and a save keeps a backup") {
  Project project;
  project.train();
  project.settings.jobs = 2;
  project.train();
  CHECK(project.read("weights_5.safetensors") ==
        project.read("weights.backup/weights_5.safetensors"));
  project.train(after_building("TRAIN_ANN 0 1|SAVE_ALL"));
  CHECK(project.output("ls *.safetensors") == "weights_0.safetensors\n");
}

TEST_CASE("classify uses the last set that finished, and a failed program keeps its work apart") {
  Project project;
  project.train();
  project.train(after_building("TRAIN_ANN 0 1|SAVE_ALL \"sub/small\""));
  CHECK(classify(project)[0].members.size() == 1);
  CHECK(classify(project, {.prefix = "weights"})[0].members.size() == 2);
  CHECK_THROWS_AS(project.train(after_building("TRAIN_ANN 0 1|TRAIN_ANN 1 1")), InputError);
  CHECK(report::latest_prefix(project.path()) == "sub/small");
  CHECK(report::load_set({project.path(), "interrupted"}).size() == 1);
}

TEST_CASE("CONFIG_ANN and TRAIN_ANN reach the saved network") {
  Project project;
  project.train(program(
      "CONFIG_ANN 3 SET_SHAPE 8 8 3|CONFIG_ANN 3 ADD_LAYER 4 CONV|CONFIG_ANN 3 ADD_LAYER 2 POOL|"
      "CONFIG_ANN 3 CREATE_LAYER 64 8 NONE|CONFIG_ANN 3 AUGMENT true 1 5|CONFIG_ANN 3 PATIENCE 7|"
      "CONFIG_ANN 3 FINALIZE 0.25|TRAIN_ANN 3 2 0.02 4"));
  CHECK_CONTAINS(project.notes, "without SAVE_ALL");
  using enum isa::LayerKeyword;
  const nn::Specification expected{.input = {8, 8, 3},
                                   .layers = {{4, kConv}, {2, kPool}, {8, kNone}},
                                   .classes = 3,
                                   .hyper = {.dropout = 0.25F,
                                             .learning_rate = 0.02F,
                                             .batch = 4,
                                             .epochs = 2,
                                             .patience = 7,
                                             .augmentation = {true, 1, 5}}};
  CHECK(report::load_set({project.path(), "weights"}).at(3)->specification == expected);
  CHECK(project.test().confusion.scores().accuracy == 1);
}

TEST_CASE("TRAIN_ANN after LOAD_ALL goes on from the saved weights") {
  Project project;
  project.train(after_building("TRAIN_ANN 0 3 0.02|SAVE_ALL"));
  const jobs::TrainResult resumed =
      project.train(program("LOAD_ALL|CONFIG_ANN 0 LEARNING_RATE 1e-7|TRAIN_ANN 0 1|SAVE_ALL"),
                    {.prefix = "more"});
  CHECK(resumed.networks[0].model->specification.hyper.learning_rate == 1e-7F);
  CHECK(report::latest_prefix(project.path()) == "more");
  CHECK(resumed.networks[0].model->history.best().loss < 0.3);  // an untrained one has ln 3
}

TEST_CASE("a mistaken host command is an InputError at its line") {
  Project project;
  for (const auto& [commands, cause] :
       {std::pair{"TRAIN_ANN 1 1", "train.asm:4: network 1 is not built"},
        {"SAVE_ALL", "no trained network"},
        {"CONFIG_ANN 1 CREATE_LAYER 100 8 RELU", "is fed 784"},
        {"CONFIG_ANN 1 SET_SHAPE 0 4 1", "train.asm:4"},
        {"CONFIG_ANN 1 FINALIZE 0.2 absent", "absent_0.safetensors"},
        {"CONFIG_ANN 1 SET_SHAPE 900 900 3|CONFIG_ANN 1 ADD_LAYER 4 CONV|CONFIG_ANN 1 FINALIZE",
         "train.asm:6"},
        {"TRAIN_ANN 0 1|SAVE_ALL \"../x\"", "outside"},
        {"TRAIN_ANN 0 1|SAVE_PROJECT \"/tmp/x.json\"", "outside"},
        {"LOAD_ALL \"../x\"", "outside"}}) {
    CHECK_THROWS_WITH_AS(project.train(after_building(commands)), Contains(cause), InputError);
  }
  CHECK_THROWS_WITH_AS(project.train("ADDI $t0, $zero, 16\nOP_NEUR CONFIG_ANN $t0 FINALIZE"),
                       Contains("from 0 to 15"), InputError);
}

TEST_CASE("tuning replaces the network, and a rate in TRAIN_ANN wins over it") {
  Project project;
  const auto tuned = project.train(after_building("TUNE_GA 0 2 3|TRAIN_ANN 0 1 0.0123|SAVE_ALL"));
  CHECK(tuned.networks[0].model->specification.hyper.learning_rate == 0.0123F);
  CHECK_CONTAINS(project.notes, "0.0123 wins over the tuned");

  const auto searched = project.train(after_building("TRAIN_ANN 0 2|SAVE_ALL"), {.tune = true});
  CHECK(searched.networks[0].model->specification.hyper.learning_rate != 0.001F);
  CHECK(project.test().confusion.scores().accuracy == 1);
}

TEST_CASE("KEEP gives TRAIN_ANN a batch, and leaves the rate to be tuned") {
  Project project;
  const std::string source = after_building("CONFIG_ANN 0 LEARNING_RATE 1e-7|TRAIN_ANN 0 1 keep 5");
  const nn::Hyperparameters kept = project.train(source).networks.at(0).model->specification.hyper;
  CHECK(kept.learning_rate == 1e-7F);
  CHECK(kept.batch == 5);
  const auto tuned = project.train(source, {.tune = true});
  CHECK(tuned.networks.at(0).model->specification.hyper.learning_rate > 1e-7F);
}

TEST_CASE("the shipped programs train what they say") {
  Project project;
  SUBCASE("tuning.asm writes a project") {
    project.train(read_file(jobs::shipped_file("asm/tuning.asm")));
    CHECK(report::read_manifest(project.path("tuned.json")).set.size() == 1);
  }
  SUBCASE("wide.asm") {
    const auto trained =
        project.train(read_file(jobs::shipped_file("asm/wide.asm")), {.epochs = 1});
    CHECK(trained.networks.at(0).model->specification.layers ==
          nn::standard_network("wide", 3).layers);
  }
  SUBCASE("convolutional.asm") {
    const auto trained =
        project.train(read_file(jobs::shipped_file("asm/convolutional.asm")), {.epochs = 1});
    CHECK(trained.networks.at(0).model->specification.layers.at(0).keyword ==
          isa::LayerKeyword::kConv);
  }
  SUBCASE("training.asm is chosen for grey images") {
    const auto trained =
        jobs::train(project.settings, {.data = project.path("data"), .epochs = 1}, {});
    for (const int id : {0, 1, 2}) {
      CHECK(trained.networks.at(id).model->specification.layers ==
            nn::standard_network(fmt::format("ann{}", id), 3).layers);
    }
  }
  SUBCASE("photos.asm is chosen for colour images") {
    project.output("cd data && mogrify -format png -fill red -tint 90 */*.pgm && rm */*.pgm");
    jobs::train(project.settings, {.data = project.path("data"), .epochs = 1}, project.observer);
    CHECK_CONTAINS(project.notes, "asm/photos.asm");
  }
  const jobs::TestResult result =
      jobs::test(project.settings, {.data = project.path("data"), .checked = 0}, {});
  CHECK(result.confusion.scores().accuracy > 0.6);
}

TEST_CASE("splits are used as such, and test matches classes by name") {
  Project project({{"<b>", 5}, {"=1+1", 40}, {"z é", 5}});
  project.output(
      "cd data && mkdir train val test && mv '<b>' =1+1 z* train && cp -r train/z* val && "
      "cp -r train/=1+1 val && cp -r train/z* test && touch train/README");
  const jobs::TrainResult trained = project.train();
  CHECK(trained.networks[0].model->history.best().scores.count == 45);
  CHECK_CONTAINS(project.notes, "skipped 1 ");
  CHECK(project.test().confusion.rows() ==
        std::vector<std::vector<int>>{{0, 0, 0}, {0, 0, 0}, {0, 0, 5}});
  project.output("mv data/test/z* data/test/other");
  CHECK_THROWS_WITH_AS(project.test(), Contains("'other' is not among"), InputError);
}

TEST_CASE("1,000 classes work, and more than the NPU takes are refused before training") {
  std::vector<std::pair<std::string, int>> classes(1000);
  for (int i = 0; i < 1000; ++i) classes[i] = {fmt::format("c{}", i), 2};
  Project project(classes);
  project.train(after_building("TRAIN_ANN 0 1|SAVE_ALL"));
  const jobs::TestResult result =
      jobs::test(project.settings, {.data = project.path("data"), .limit = 3}, {});
  CHECK(result.confusion.classes() == 1000);
  CHECK(result.compared.images == 2);
  project.output("for i in $(seq 25); do cp -r data/c0 data/d$i; done");
  CHECK_THROWS_WITH_AS(project.train(), Contains("1025 classes"), InputError);
}
