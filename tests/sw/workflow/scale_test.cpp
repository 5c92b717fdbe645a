// The long jobs under mpirun, and stopped and resumed.
#include "project.hpp"
#include "sw/jobs/bench.hpp"
#include "sw/jobs/regress.hpp"
#include "tests/support/mpirun.hpp"
#include "tests/support/training.hpp"

using namespace synapsex;
using namespace synapsex::testing;

namespace {

constexpr std::string_view kTuning = R"(
  OP_NEUR CONFIG_ANN 0 SET_SHAPE 8 8 1
  OP_NEUR CONFIG_ANN 0 ADD_LAYER 16 RELU
  OP_NEUR CONFIG_ANN 0 FINALIZE
  OP_NEUR TUNE_GA 0 2 4
  OP_NEUR CONFIG_ANN 1 SET_SHAPE 8 8 1
  OP_NEUR CONFIG_ANN 1 ADD_LAYER 8 RELU
  OP_NEUR CONFIG_ANN 1 FINALIZE
  OP_NEUR TUNE_GA 1 2 4
  OP_NEUR SAVE_ALL
)";

constexpr const char* kUntimed = " --json | grep -v seconds";

/// More images than one request holds.
class Stoppable : public Project {
 public:
  Stoppable() : Project({{"a", 40}, {"b", 40}, {"c", 40}}) { observer.interrupt = &interrupt_; }

  /// Runs `job` until it has reported progress so many times.
  void stop_after(int reports, const std::function<void()>& job) {
    observer.progress = [&](const jobs::Progress& progress) {
      if (progress.stage != "reading images" && --reports == 0) interrupt_ = true;
    };
    try {
      job();
    } catch (const std::runtime_error&) {
      if (!interrupt_) throw;
    }
    REQUIRE(interrupt_);
    interrupt_ = false;
    observer.progress = [](const jobs::Progress&) {};
    notes.clear();
  }

  bool resumed() { return contains(std::exchange(notes, ""), "resuming"); }

 private:
  std::atomic<bool> interrupt_ = false;
};

}  // namespace

TEST_CASE("one rank and four give the same results" * doctest::skip(!has_mpi())) {
  const Stoppable project;
  project.write("tune.asm", kTuning);
  for (const std::string& command :
       {std::string("train data --program tune.asm --engine tlm && cksum weights_*.safetensors"),
        std::string("test data --check 2 --json"), std::string("regress --programs 64") + kUntimed,
        std::string("bench --sweep --gemm 20x30x40") + kUntimed}) {
    CAPTURE(command);
    const std::string alone = project.output(mpirun(1) + "synapsex " + command);
    CHECK(alone.size() > 100);
    CHECK(project.output(mpirun(4) + "synapsex " + command) == alone);
  }
}

TEST_CASE("under mpirun a command speaks once, and its status is mpirun's" *
          doctest::skip(!has_mpi())) {
  const Shell shell;
  CHECK(shell.output(mpirun(3) + "synapsex run $ROOT/asm/hello.asm") ==
        shell.output("synapsex run $ROOT/asm/hello.asm"));
  const Ran refused = shell.run(mpirun(2) + "synapsex bench --only nothing");
  CHECK(refused.status == 2);
  CHECK_CONTAINS(refused.err, "there is no workload");
  CHECK(refused.err.find("no workload") == refused.err.rfind("no workload"));
}

TEST_CASE("a regression that is killed goes on to a straight run's counts") {
  const Project project;
  const std::string regress = "synapsex regress --programs 160";
  const Ran killed = project.run(regress + R"( --jobs 1 &
    until find .cache -name '*.journal' -size +200c | grep -q .; do
      kill -0 $! || exit 1
      sleep 0.01
    done
    kill -KILL $!; wait $!)");
  REQUIRE(killed.status == 137);
  const Ran resumed = project.run(regress + kUntimed);
  CHECK_CONTAINS(resumed.err, "resuming");
  const Ran straight = project.run(regress + kUntimed);
  CHECK(straight.err.empty());
  CHECK(resumed.out == straight.out);
  CHECK_CONTAINS(straight.out, "\"programs\": 160");
}

TEST_CASE("a stopped regression is resumed only with the same program and its input") {
  Stoppable project;
  project.write("part.inc", "ADDI $t9, $zero, 1\n");
  project.write("whole.asm", ".include \"part.inc\"\n");
  const auto regress = [&] {
    jobs::regress(project.settings,
                  {.files = {project.path("whole.asm")}, .configuration = "small"},
                  project.observer);
  };
  project.stop_after(1, regress);
  bool same = false;
  SUBCASE("unchanged") { same = true; }
  SUBCASE("an included file") { project.write("part.inc", "ADDI $t9, $zero, 2\n"); }
  SUBCASE("its input") { project.write("whole.in", "7\n"); }
  SUBCASE("--restart") { project.settings.restart = true; }
  regress();
  CHECK(project.resumed() == same);
}

TEST_CASE("a stopped test is resumed only with the same weights, images and seed") {
  Stoppable project;
  project.train(kTinyProgram, {.prefix = "sub/set"});
  const auto test = [&] {
    return jobs::test(project.settings, {.data = project.path("data"), .checked = 0},
                      project.observer);
  };
  project.stop_after(2, test);
  bool same = false;
  SUBCASE("more workers") {
    same = true;
    project.settings.jobs = 2;
  }
  SUBCASE("weights") { project.train(kTinyProgram, {.prefix = "sub/set", .epochs = 1}); }
  SUBCASE("an image") { project.output("cp -p data/b/0.pgm data/a/0.pgm"); }
  SUBCASE("the seed") { project.settings.seed = 2; }
  const jobs::TestResult result = test();
  CHECK(project.resumed() == same);
  const jobs::TestResult straight = test();
  CHECK(!project.resumed());
  CHECK(result.confusion == straight.confusion);
  CHECK(result.confusion.scores().count == 120);
}

TEST_CASE("a stopped sweep goes on to a straight run's cycles") {
  Stoppable project;
  project.settings.engine = "rtl";
  const auto sweep = [&] {
    std::vector<std::uint64_t> cycles;
    for (const jobs::SweepRow& row :
         jobs::sweep(project.settings, {.gemms = {"20x30x40"}}, project.observer)) {
      cycles.push_back(row.cycles.value_or(0));
    }
    return cycles;
  };
  const std::vector<std::uint64_t> straight = sweep();
  project.stop_after(3, sweep);
  project.settings.jobs = 2;
  CHECK(sweep() == straight);
  CHECK(project.resumed());
}

TEST_CASE("a program that is stopped in its second search resumes both, to the same weights") {
  Stoppable project;
  const auto weights = [&] {
    project.train(kTuning);
    return project.read("weights_0.safetensors") + project.read("weights_1.safetensors");
  };
  const std::string straight = weights();
  project.stop_after(12, weights);  // a search reports 9 times
  project.settings.jobs = 3;
  CHECK(bool{weights() == straight});
  CHECK(project.notes.find("resuming") != project.notes.rfind("resuming"));
  CHECK(project.output("find .cache -name '*.journal'").empty());
}

TEST_CASE("a training program that is killed goes on to a straight run's files") {
  const Project project;
  project.write("tiny.asm", kTinyProgram);
  check_resumes_after_kill(project, "synapsex train data --program tiny.asm --epochs 300", 2);
}

TEST_CASE("interrupted training takes only the steps that were left, unless something changes") {
  Stoppable project;
  project.train(kTinyProgram, {.prefix = "start"});
  std::string program = R"(
    OP_NEUR LOAD_ALL "start"
    OP_NEUR TRAIN_ANN 0 4
    OP_NEUR TRAIN_ANN 5 4
    OP_NEUR SAVE_ALL
  )";
  jobs::TrainRequest request;
  std::vector<double> positions;
  request.watch = [&](const tlm::Reading& reading) {
    if (reading.curve == tlm::Reading::kTrainingLoss) positions.push_back(reading.position);
  };
  const auto weights = [&] {
    positions.clear();
    project.train(program, request);
    return project.read("weights_0.safetensors") + project.read("weights_5.safetensors");
  };
  project.stop_after(200 + 75, weights);  // an epoch has 50 steps
  const std::string interrupted = project.read("interrupted_5.safetensors");
  bool same = false;
  SUBCASE("unchanged") { same = true; }
  SUBCASE("--restart") { project.settings.restart = true; }
  SUBCASE("the seed") { project.settings.seed = 2; }
  SUBCASE("--epochs") { request.epochs = 5; }
  SUBCASE("the program") { program += "NOP\n"; }
  SUBCASE("an image") { project.output("cp -p data/b/0.pgm data/a/0.pgm"); }
  SUBCASE("a label") { project.output("mv data/a/9.pgm data/b/+.pgm"); }
  SUBCASE("the first weights") { project.train(kTinyProgram, {.prefix = "start", .epochs = 1}); }
  SUBCASE("a damaged state") { project.output("truncate -s -1 .cache/synapsex/*.training"); }
  SUBCASE("another build") {
    project.output(
        "for file in .cache/synapsex/*.training; do "
        "dd if=/dev/zero of=$file bs=1 seek=20 count=8 conv=notrunc; done");
  }
  const std::string again = weights();
  CHECK(project.resumed() == same);
  if (!same) {
    CHECK(positions.size() == 2 * 200);
    return;
  }
  REQUIRE(positions.size() == 4 + 1 + 125);  // the curves get each earlier epoch
  CHECK(std::vector(positions.begin(), positions.begin() + 6) ==
        std::vector<double>{1, 2, 3, 4, 1, 1 + 26.0 / 50});
  CHECK(project.output("find .cache -name '*.training*'").empty());
  CHECK(bool{project.read("interrupted_5.safetensors") == interrupted});
  CHECK(bool{weights() == again});
  CHECK(!project.resumed());
}

TEST_CASE("training whose state cannot be saved says so once, and goes on") {
  Project project;
  project.train();
  const std::string straight = project.read("weights_5.safetensors");
  project.output("rm -r weights* .cache; touch .cache");
  project.settings.save_every = 1e-9;
  project.train();
  CHECK_CONTAINS(project.notes, "cannot be resumed");
  CHECK(project.notes.find("cannot be resumed") == project.notes.rfind("cannot be resumed"));
  CHECK(bool{project.read("weights_5.safetensors") == straight});
}
