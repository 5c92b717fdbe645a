#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "models/base/error.hpp"
#include "models/nn/calibration.hpp"
#include "sw/report/chart.hpp"
#include "sw/report/figures.hpp"
#include "sw/report/manifest.hpp"
#include "tests/support/property.hpp"
#include "tests/support/shell.hpp"

using namespace synapsex;
using doctest::Contains;
using testing::contains;
using testing::Shell;
namespace fs = std::filesystem;

namespace {

/// Each network's dropout tells which set it is from.
report::ModelSet make_set(std::uint32_t count, float dropout) {
  report::ModelSet set;
  for (std::uint32_t id = 0; id < count; ++id) {
    nn::Model model{.specification = {.input = {2, 2, 1},
                                      .layers = {{3, isa::LayerKeyword::kRelu}},
                                      .classes = 2,
                                      .hyper = {.dropout = dropout}},
                    .class_names = {"a", "b"}};
    model.network = nn::untrained_network(nn::build_graph(model.specification),
                                          id + static_cast<int>(100 * dropout));
    set[id] = std::make_shared<const nn::Model>(model);
  }
  return set;
}

std::string summary(const report::SetLocation& location) {
  std::string text;
  for (const auto& [id, model] : report::load_set(location)) {
    text += fmt::format("{} ", model->specification.hyper.dropout);
  }
  return text;
}

/// Runs `work` in a child that is killed at its `limit`th system call. False if it finished first.
bool killed_at(int limit, const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0) _exit(1);
    std::raise(SIGSTOP);
    work();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  REQUIRE(WIFSTOPPED(status));
  ptrace(PTRACE_SETOPTIONS, child, nullptr, PTRACE_O_TRACESYSGOOD);
  for (int calls = 0; calls < limit && WIFSTOPPED(status);) {
    ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
    waitpid(child, &status, 0);
    __ptrace_syscall_info call{};
    ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof call, &call);
    // How often an allocator calls the system differs from one child to the next.
    constexpr std::uint64_t kOfMemory[] = {SYS_brk, SYS_mmap, SYS_munmap, SYS_madvise};
    if (call.op == PTRACE_SYSCALL_INFO_ENTRY && std::ranges::count(kOfMemory, call.entry.nr) == 0) {
      ++calls;
    }
  }
  if (!WIFSTOPPED(status)) return false;
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  return true;
}

}  // namespace

TEST_CASE("a save that is killed at any system call leaves one whole set, and the next one works") {
  const report::ModelSet older = make_set(1, 0.1F);
  const report::ModelSet old = make_set(3, 0.2F);
  const report::ModelSet fresh = make_set(2, 0.3F);
  const Shell shell;
  report::save_set({shell.path("start"), "w"}, older);
  report::save_set({shell.path("start"), "w"}, old);
  const report::SetLocation location{shell.path("m"), "w"};
  int kept_old = 0;
  int kept_fresh = 0;
  for (int calls = 1;; ++calls) {
    CAPTURE(calls);
    fs::remove_all(location.folder);
    fs::copy(shell.path("start"), location.folder, fs::copy_options::recursive);
    if (!killed_at(calls, [&] { report::save_set(location, fresh); })) break;
    const std::string survivor = summary(location);
    const bool committed = survivor == "0.3 0.3 ";
    REQUIRE((committed || (survivor == "0.2 0.2 0.2 " && kept_fresh == 0)));
    ++(committed ? kept_fresh : kept_old);
    if (!committed && calls % 16 != 0) continue;
    { const report::SetWriter next_save(location); }
    CHECK(summary(location) == survivor);
    CHECK(summary({location.backup_folder(), "w"}) == (committed ? "0.2 0.2 0.2 " : "0.1 "));
  }
  CHECK(kept_old > 10);
  CHECK(kept_fresh > 10);
}

TEST_CASE("a save that runs out of room is an error, and changes nothing") {
  const Shell shell;
  const report::SetLocation location{shell.path("m"), "w"};
  report::save_set(location, make_set(2, 0.2F));
  const std::string before = shell.output("ls -A m; cat m/* | cksum");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  std::string error;
  try {
    report::save_set(location, make_set(2, 0.3F));
  } catch (const InputError& thrown) {
    error = thrown.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK_CONTAINS(error, "cannot write it");
  CHECK(shell.output("ls -A m; cat m/* | cksum") == before);
}

TEST_CASE("a set loads without its meta file, but not with a member missing or foreign") {
  const Shell shell;
  const report::SetLocation location{shell.path(), "w"};
  report::save_set(location, make_set(3, 0.2F));
  report::save_set({shell.path(), "w_1"}, make_set(3, 0.3F));  // a prefix that extends the other
  shell.output("rm w_meta.json");
  CHECK(summary(location) == "0.2 0.2 0.2 ");
  shell.output("rm w_2.safetensors");
  CHECK_THROWS_WITH_AS(summary(location), Contains("w_2.safetensors: no such weight file"),
                       InputError);
  shell.output("cp w_1_2.safetensors w_2.safetensors");
  CHECK_THROWS_WITH_AS(summary(location), Contains("not saved together"), InputError);
}

TEST_CASE("a name cannot leave its folder") {
  const Shell shell;
  shell.output("mkdir m m/sub outside && ln -s ../outside m/link");
  for (const char* name : {"../x", "sub/../../x", "/tmp/x", "link/x", "none/../link/x"}) {
    CAPTURE(name);
    CHECK_THROWS_AS(report::path_inside(shell.path("m"), name), InputError);
    CHECK_THROWS_AS(report::SetLocation::of(shell.path("m"), name), InputError);
  }
  CHECK(report::path_inside(shell.path("m"), "sub/../..x") == shell.path("m/..x"));
  CHECK(report::path_inside(shell.path("new"), "a/b") == shell.path("new/a/b"));
}

TEST_CASE(
    "a version 1 manifest opens, also as Windows saves it, and a faulty one names its cause") {
  const Shell shell;
  report::save_set({shell.path("nets"), "w"}, make_set(1, 0.2F));
  const auto read = [&](const std::string& head, const std::string& weights) {
    shell.write("p.json", head + R"(, "prefix": "w", "networks": [{"id": 0, "weights": ")" +
                              weights + "\"}]}");
    return report::read_manifest(shell.path("p.json")).set.size();
  };
  const std::string head = R"({"format": "synapsex-project", "version": )";
  CHECK(read(head + "1", "nets/w_0.safetensors") == 1);
  CHECK(read("\xEF\xBB\xBF" + head + "1\r\n", R"(nets\\w_0.safetensors)") == 1);
  CHECK_THROWS_WITH_AS(read(head + "2", ""), Contains("newer"), InputError);
  CHECK_THROWS_WITH_AS(read(head + "\n", ""), Contains("line 2"), InputError);
  CHECK_THROWS_WITH_AS(read(head + "1", "../w_0.safetensors"), Contains("outside"), InputError);
  CHECK_THROWS_WITH_AS(read(head + "1", "gone"), Contains("gone"), InputError);
  CHECK_THROWS_WITH_AS(read(std::string(9999, '['), ""), Contains("nested"), InputError);
  shell.write("p.json", head + R"(1, "prefix": "", "networks": [{}]})");
  CHECK_THROWS_WITH_AS(report::read_manifest(shell.path("p.json")),
                       Contains(R"(p.json: a manifest needs a "prefix")"), InputError);
}

TEST_CASE("JSON is read whole up to its limits, and the last of two equal keys counts") {
  const Shell shell;
  const auto read = [&](const std::string& text) {
    shell.write("f.json", text);
    return report::Json::read(shell.path("f.json"));
  };
  const report::Json json = read(R"({"a": 1, "b": [{"c": -2}, null, [true]], /* ! */ "a": "x"})");
  CHECK(*json.find<std::string>("a") == "x");
  CHECK(*json.find<report::Json::Array>("b")->at(0).find<double>("c") == -2);
  CHECK(json.find<report::Json::Array>("b")->at(2).text() == "[\n  true\n]\n");
  std::string objects;
  for (int i = 0; i < 100'000; ++i) objects += "{},";
  CHECK(read(R"({"a": [)" + objects + "0]}").find<report::Json::Array>("a")->size() == 100'001);
  CHECK_NOTHROW(read(std::string(32, '[') + std::string(32, ']')));
  CHECK_THROWS_WITH_AS(read(std::string(33, '[')), Contains("deeper than 32"), InputError);
  CHECK_THROWS_WITH_AS(read(std::string((1 << 20) + 1, ' ')), Contains("the limit is"), InputError);
}

TEST_CASE("a manifest replaces neither another file nor another set, and notices new weights") {
  const Shell shell;
  const report::SetLocation location{shell.path("m"), "w"};
  report::save_set(location, make_set(1, 0.2F));
  report::save_set({shell.path("other"), "w"}, make_set(1, 0.3F));
  CHECK_THROWS_AS(report::write_manifest(shell.path("m/w_meta.json"), location), InputError);
  CHECK_THROWS_AS(report::write_manifest(shell.path("other/p.json"), location), InputError);
  CHECK(summary({shell.path("other"), "w"}) == "0.3 ");

  report::write_manifest(shell.path("m/p.json"), location);
  report::save_set(location, make_set(1, 0.4F));
  CHECK_THROWS_WITH_AS(report::read_manifest(shell.path("m/p.json")), Contains("export again"),
                       InputError);
}

TEST_CASE("class names stay text in figures") {
  const std::vector<std::string> names{"<b>", "a&b\x01", "\xFF"};
  const report::PlottedPrediction prediction{"</svg>", {0.5, 0.3, 0.2}, {0.01, 0, 0}};
  for (const std::string& svg : {report::confusion_figure(nn::ConfusionMatrix(3), names, "</svg>"),
                                 report::prediction_figure({&prediction, 1}, names)}) {
    CHECK_CONTAINS(svg, ">&#60;b&#62;<");
    CHECK_CONTAINS(svg, ">a&#38;b <");
    CHECK_CONTAINS(svg, ">\uFFFD<");
    CHECK(svg.find("</svg>") == svg.rfind("</svg>"));
  }
}

TEST_CASE("the printed matrix has actual classes as rows") {
  CHECK(report::confusion_table(nn::ConfusionMatrix({{3, 1}, {0, 12}}), {"été", "b"}) ==
        "actual \\ predicted   0   1  images  precision  recall     F1\n"
        "0 été                3   1       4      1.000   0.750  0.857\n"
        "1 b                  0  12      12      0.923   1.000  0.960\n");
}

TEST_CASE("a chart of any values has finite coordinates and ticks") {
  testing::check_property([](const std::vector<std::pair<float, float>>& values, bool logarithmic) {
    report::Chart chart{.x = {.logarithmic = logarithmic}, .series = {{}}};
    for (const auto& [x, y] : values) chart.series[0].points.push_back({x, y});
    chart.series[0].points.push_back({NAN, INFINITY});
    const std::string svg = report::draw({&chart, 1});
    RC_ASSERT(!contains(svg, "nan"));
    RC_ASSERT(!contains(svg, "inf"));
    RC_ASSERT(contains(svg, "<text"));
  });
}
