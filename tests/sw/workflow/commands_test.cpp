// train, classify, test, export and import, as a user types them.
#include <cmath>

#include "project.hpp"

using namespace synapsex;
using namespace synapsex::testing;
using report::Json;
using Array = Json::Array;
using Count = std::uint64_t;

namespace {

double item(const Json& object, std::string_view key, int index) {
  return std::get<double>(get<Array>(object, key).at(index).value());
}

void check_refused(const Shell& shell, const std::string& command, std::string_view cause) {
  CAPTURE(command);
  const Ran ran = shell.run(command);
  CHECK(ran.status == 2);
  CHECK_CONTAINS(ran.err, cause);
}

}  // namespace

TEST_CASE("from a folder of images to a classification on the RTL") {
  const Project project;
  project.write("tiny.asm", kTinyProgram);
  const Json trained = project.json("synapsex train data --program tiny.asm --epochs 4 --model m");
  CHECK(get<Array>(trained, "classes").size() == 3);
  const Json& first = get<Array>(trained, "networks").at(0);
  CHECK(get<Count>(first, "parameters") == 64 * 32 + 32 + 32 * 3 + 3);
  CHECK(get<Count>(first, "epochs") == 4);
  CHECK(get<Count>(first, "best_epoch") >= 1);
  CHECK(get<double>(first, "val_f1") == 1);
  CHECK(get<double>(first, "samples_per_second") > 0);
  const Json metrics = Json::read(project.path("m/weights_metrics.json"));
  const Json& epoch = get<Array>(get<Array>(metrics, "networks").at(1), "epochs").at(3);
  CHECK(get<Count>(get<Json::Object>(epoch, "validation"), "count") == 3);
  CHECK(get<double>(get<Json::Object>(epoch, "training"), "loss") < std::log(3));

  const Json classified =
      project.json("synapsex classify data/c/0.pgm --model m --vcd w.vcd --plot p.svg");
  const Json& result = get<Array>(classified, "results").at(0);
  CHECK(get<std::string>(result, "label") == "c");
  CHECK(get<Count>(result, "class") == 2);
  CHECK(get<Count>(result, "cycles") > 500);
  CHECK(!get<bool>(result, "unsure"));
  CHECK(Json(get<Array>(result, "votes")).text() == Json(std::vector{0, 0, 2}).text());
  const Array& networks = get<Array>(result, "networks");
  REQUIRE(networks.size() == 2);
  CHECK(get<Count>(networks[1], "id") == 5);
  CHECK(item(result, "probabilities", 2) ==
        doctest::Approx(
            (item(networks[0], "probabilities", 2) + item(networks[1], "probabilities", 2)) / 2));
  CHECK_CONTAINS(project.read("w.vcd"), "$enddefinitions");
  CHECK_CONTAINS(project.read("p.svg"), "0.pgm: c");

  const Json tested = project.json("synapsex test data --model m --limit 6 --plot c.svg");
  CHECK(get<Count>(tested, "count") == 6);
  for (const char* key : {"accuracy", "float_accuracy", "precision", "recall", "f1"}) {
    CHECK(get<double>(tested, key) == 1);
  }
  const std::vector<std::vector<int>> diagonal{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}};
  CHECK(Json(get<Array>(tested, "confusion")).text() == Json(diagonal).text());
  CHECK(get<Count>(get<Json::Object>(tested, "lockstep"), "npu_jobs_compared") >= 2 * 3);
  CHECK_CONTAINS(project.read("c.svg"), "Accuracy 100.0% on 6 images");
}

TEST_CASE("the answer is the program's $t9, whatever the networks say") {
  Project project;
  project.train();
  project.write("p.asm",
                "OP_NEUR LOAD_ALL\nOP_NEUR INFER_ANN 5\nADDI $t9, $t9, 1\n"
                "li $a0, 77\nli $v0, 1\nsyscall\n");
  CHECK_CONTAINS(project.output("synapsex classify data/a/0.pgm --program p.asm"),
                 "77\ndata/a/0.pgm: b (unsure)");
  const Ran ran = project.run("synapsex classify data/c/0.pgm --program p.asm");
  CHECK(ran.status == 1);
  CHECK_CONTAINS(ran.err, "leaves 3 in $t9");
}

TEST_CASE("one unreadable image is named, the rest finish, and the exit status is 2") {
  Project project;
  project.train();
  project.write("data/a/broken.png", "not an image");
  const Ran classified = project.run("synapsex classify data/a/broken.png gone.png data/b/0.pgm");
  CHECK(classified.status == 2);
  CHECK_CONTAINS(classified.err, "broken.png: cannot read the image");
  CHECK_CONTAINS(classified.err, "gone.png: cannot read it");
  CHECK_CONTAINS(classified.out, "data/b/0.pgm: b\n");
  const Ran tested = project.run("synapsex test data --check 0");
  CHECK(tested.status == 2);
  CHECK_CONTAINS(tested.err, "broken.png");
  CHECK_CONTAINS(tested.out, "Accuracy on 15 images: 100.00%");
}

TEST_CASE("bad input is exit status 2 with its cause, and the weights stay whole") {
  Project project;
  project.train();
  const std::string weights = project.output("cat weights_* | cksum");
  project.output(
      "mkdir empty one pt && cp -r data/a one && touch pt/weights_0.pt && cp -r data torn && "
      "echo > torn/b/x.jpg && cp -r data lone && rm lone/c/[1-4].pgm && echo ADDD > typo.asm && "
      "mkdir cut gap && cp weights_?.safetensors cut && truncate -s -9 cut/weights_5.safetensors "
      "&& "
      "cp weights_0.safetensors gap");
  const std::string train = "synapsex train --program train.asm ";
  check_refused(project, train + "nowhere", "nowhere: cannot open the folder");
  check_refused(project, train + "empty", "empty: no class folders");
  check_refused(project, train + "one", "one class, 'a'");
  check_refused(project, train + "data --generations 4", "add --tune");
  check_refused(project, train + "data --population 6", "add --tune");
  check_refused(project, train + "data --prefix detector", "is for a detector");
  check_refused(project, train + "torn", "torn/b/x.jpg");
  check_refused(project, train + "lone", "'c'");
  check_refused(project, train + "data --model train.asm/m", "cannot be saved there");
  check_refused(project, "synapsex train data --program typo.asm", "typo.asm:1");
  const std::string classify = "synapsex classify data/a/0.pgm ";
  check_refused(project, classify + "--model empty", "empty/weights_0.safetensors: no such");
  check_refused(project, classify + "--model gap", "gap/weights_5.safetensors: no such");
  check_refused(project, classify + "--model cut", "cut/weights_5.safetensors");
  check_refused(project, classify + "--model pt", "retrain with: synapsex train DIR");
  check_refused(project, classify + "--passes 5000", "from 1 to 4096");
  check_refused(project, classify + "--vcd data/a/0.pgm", "it is an input");
  check_refused(project, classify + "--fst weights_0.safetensors", "it is an input");
  check_refused(project, classify + "--plot data/a/0.pgm", ".svg");
  check_refused(project, classify + "--engine fast", "rtl");
  CHECK(project.output("cat weights_* | cksum") == weights);
}

TEST_CASE("Ctrl-C keeps the best weights so far, apart from the finished set") {
  Project project;
  project.train();
  const std::string weights = project.read("weights_0.safetensors");
  project.write("long.asm",
                std::string(kTinyProgram.substr(0, kTinyProgram.find("OP_NEUR TRAIN_ANN 5"))) +
                    "OP_NEUR CONFIG_ANN 5 PATIENCE 0\nOP_NEUR TRAIN_ANN 5 100000 0.001 1\n"
                    "OP_NEUR SAVE_ALL\n");
  const Ran ran = project.run(
      "synapsex train data --program long.asm --seed 2 2> log & "
      "until grep -qs 'network 0' log || ! kill -0 $!; do sleep 0.02; done; kill -INT $!; "
      "kill -INT $!; wait $!");
  CHECK(ran.status == 130);
  CHECK_CONTAINS(project.read("log"), "--prefix interrupted");
  CHECK(project.read("weights_0.safetensors") == weights);
  CHECK_CONTAINS(project.read("latest_set.json"), R"("weights")");
  CHECK_CONTAINS(project.output("synapsex classify data/b/0.pgm --prefix interrupted"), "0.pgm: b");
}

TEST_CASE("an exported folder works when moved, and import restores it") {
  Project project;
  project.train(kTinyProgram, {.prefix = "mine"});
  const std::string classify = "synapsex classify data/b/0.pgm --json";
  const std::string expected = project.output(classify);
  project.output("synapsex export out/p.json && mv out moved && rm mine_*");
  const Json manifest = Json::read(project.path("moved/p.json"));
  const Json& network = get<Array>(manifest, "networks").at(1);
  CHECK(get<std::string>(network, "weights") == "mine_5.safetensors");
  REQUIRE(get<Array>(network, "figures").size() == 2);
  for (const Json& figure : get<Array>(network, "figures")) {
    CHECK_CONTAINS(project.read("moved/" + std::get<std::string>(figure.value())), "<svg");
  }
  CHECK(project.output(classify + " --model moved") == expected);
  project.output("synapsex import moved/p.json --model new");
  CHECK(project.output(classify + " --model new") == expected);
}

TEST_CASE("programs in the established style train, and count their votes in assembly") {
  const Project project;
  project.write("old_train.asm", R"(; train
    OP_NEUR CONFIG_ANN 0 FINALIZE 0.2
    OP_NEUR CONFIG_ANN 1 FINALIZE 0.2
    OP_NEUR CONFIG_ANN 2 FINALIZE 0.2
    OP_NEUR GET_NUM_CLASSES
    ADD $s0, $t9, $zero
    OP_NEUR TUNE_GA 0 1 2
    OP_NEUR TRAIN_ANN 0 1
    OP_NEUR TRAIN_ANN 1 1 0.001 8
    OP_NEUR TRAIN_ANN 2 1 0.001 8
    OP_NEUR SAVE_ALL trained_weights
    HALT)");
  project.write("old_classify.asm", R"(; classify
    OP_NEUR CONFIG_ANN 0 FINALIZE 0.2 trained_weights
    OP_NEUR CONFIG_ANN 1 FINALIZE 0.2 trained_weights
    OP_NEUR CONFIG_ANN 2 FINALIZE 0.2 trained_weights
    OP_NEUR GET_NUM_CLASSES
    SLL $t10, $t9, 2
    OP_NEUR LOAD_ALL trained_weights
    ADDI $t11, $zero, 3
infer:
    ADDI $t11, $t11, -1
    OP_NEUR INFER_ANN $t11 true 4
    OP_NEUR GET_ARGMAX $t11
    SLL $at, $t9, 2
    LW $t12, votes($at)
    ADDI $t12, $t12, 1
    SW $t12, votes($at)
    BGT $t11, $zero, infer
    ADDI $t2, $zero, -1
count:
    LW $t3, votes($t0)
    BGT $t2, $t3, next
    ADD $t2, $t3, $zero
    ADD $t9, $t1, $zero
next:
    ADDI $t0, $t0, 4
    ADDI $t1, $t1, 1
    BGT $t10, $t0, count
    HALT
.data
votes: .space 12)");
  const Json trained = project.json("synapsex run old_train.asm --data data");
  CHECK(get<Count>(get<Json::Object>(trained, "registers"), "$s0") == 3);
  project.output("rm trained_weights_meta.json");
  const Json ran =
      project.json("synapsex run old_classify.asm --image data/b/1.pgm --engine lockstep");
  CHECK(get<Count>(get<Json::Object>(ran, "registers"), "$t9") == 1);
  CHECK(get<Count>(get<Json::Object>(ran, "registers"), "$t2") == 3);
  CHECK_CONTAINS(project.output("synapsex classify data/c/1.pgm --engine tlm"), "1.pgm: c");
}

TEST_CASE("each command's help has an example, and the manual has each of its options") {
  const Shell shell;
  const std::string missing = shell.output(R"sh(
    commands=$(synapsex --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z-]\+\) .*/\1/p')
    echo $commands | grep -qw classify || echo no commands
    for command in $commands; do
      synapsex $command --help > help
      grep -q "^  synapsex $command" help || echo $command example
      for option in $(grep -oE '^  (-.,)?--[a-z-]+' help | grep -oE -e '--.*'); do
        grep -rqE -e "$option([^a-z-]|$)" "$ROOT"/{docs,waves} || echo $command $option
      done
    done)sh");
  CHECK_MESSAGE(missing.empty(), missing);
}
