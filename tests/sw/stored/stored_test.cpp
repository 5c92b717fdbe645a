// What users store must outlast new releases, kills and full disks. The files of version_1/ were
// written by release 0.1.0, and must never be written again.
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <sstream>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "models/compile/lower.hpp"
#include "models/nn/checkpoint.hpp"
#include "sw/report/manifest.hpp"
#include "tests/support/shell.hpp"

using namespace synapsex;
using doctest::Contains;
using testing::Shell;
namespace fs = std::filesystem;

namespace {

const fs::path kVersion1 = SYNAPSEX_SOURCE_DIR "/tests/sw/stored/version_1";

report::ModelSet released_set() { return report::load_set({kVersion1, "weights"}); }

/// Every weight differs from the released set's.
report::ModelSet other_set() {
  report::ModelSet set = released_set();
  for (auto& [id, member] : set) {
    nn::Model model = *member;
    for (nn::FrozenLayer& layer : model.network.layers) {
      for (float& weight : layer.weights) weight += 1;
    }
    member = std::make_shared<const nn::Model>(model);
  }
  return set;
}

std::vector<float> weights_of(const report::ModelSet& set) {
  std::vector<float> all;
  for (const auto& [id, model] : set) {
    for (const nn::FrozenLayer& layer : model->network.layers) {
      all.insert(all.end(), layer.weights.begin(), layer.weights.end());
    }
  }
  return all;
}

/// The first released checkpoint, with the first `from` in its header changed.
nn::Model edited(const std::string& from, const std::string& to) {
  std::string bytes = read_file(kVersion1 / "weights_0.safetensors");
  bytes.replace(bytes.find(from), from.size(), to);
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), sizeof length);
  length += to.size() - from.size();
  std::memcpy(bytes.data(), &length, sizeof length);
  return nn::decode_checkpoint(bytes);
}

}  // namespace

TEST_CASE("a set and a manifest of version 1 classify as they did in their release") {
  const Shell shell;
  shell.output(fmt::format("cp -r '{}' old", kVersion1.string()));
  shell.output("synapsex import old/project.json --model imported");
  for (const std::string folder : {"old", "imported"}) {
    shell.output("synapsex classify old/b.png --json >out.json --model " + folder);
    const report::Json all = report::Json::read(shell.path("out.json"));
    const report::Json& result = all.find<report::Json::Array>("results")->at(0);
    CHECK(*result.find<std::string>("label") == "B");
    const report::Json& probability = result.find<report::Json::Array>("probabilities")->at(1);
    CHECK(std::get<double>(probability.value()) == doctest::Approx(0.9894).epsilon(0.002));
  }
  CHECK(report::latest_prefix(kVersion1) == "weights");
  CHECK(released_set().at(1)->history.best_epoch == 2);
}

TEST_CASE("an ELF file of version 1 runs, and keeps its extra registers") {
  const std::string result =
      Shell().output(fmt::format("synapsex run --json '{}/product.elf'", kVersion1.string()));
  CHECK_CONTAINS(result, R"("$t9": 42)");
  CHECK_CONTAINS(result, R"("$t11": 7)");
}

TEST_CASE("a save that is killed at each of 50 random moments leaves one whole set") {
  const report::ModelSet sets[] = {released_set(), other_set()};
  const Shell shell;
  const report::SetLocation location{shell.path(), "w"};
  const auto start = std::chrono::steady_clock::now();
  report::save_set(location, sets[0]);
  const std::chrono::duration<float, std::micro> save = std::chrono::steady_clock::now() - start;
  Random random(1);
  int torn = 0;
  for (int kills = 0; kills < 50; ++kills) {
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
      alarm(60);
      for (int turn = kills;; ++turn) report::save_set(location, sets[turn % 2]);
    }
    usleep(random.uniform(0, 3 * save.count()));
    kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    REQUIRE(WTERMSIG(status) == SIGKILL);
    torn += exists(shell.path(".w.draft")) || exists(shell.path(".w.committed")) ? 1 : 0;
    const std::vector<float> left = weights_of(report::load_set(location));
    CHECK((left == weights_of(sets[0]) || left == weights_of(sets[1])));
  }
  CHECK(torn > 0);
}

TEST_CASE("a disk that fills at any point of a save keeps one whole set") {
  const Shell shell;
  if (shell.run("mkdir disk && unshare -rm mount -t tmpfs none disk").status != 0) {
    MESSAGE("skipped: this system lets no user mount a tmpfs");
    return;
  }
  report::save_set({shell.path("new"), "weights"}, other_set());
  report::write_manifest(shell.path("new/project.json"), {shell.path("new"), "weights"});
  // Leaves ever more pages, and then ever more files, until the save succeeds.
  shell.write("fill.sh", R"sh(
    for limit in size nr_inodes; do
      for spare in $(seq 0 60); do
        mount -t tmpfs none disk -o size=1m,nr_inodes=200
        cp -r "$ROOT/tests/sw/stored/version_1" disk/m
        used=$(($(df --output=iused disk | tail -1) + spare))
        [ $limit = size ] && used=$(($(df -B1 --output=used disk | tail -1) + 8192 * spare))
        mount -o "remount,$limit=$used" disk
        synapsex import new/project.json --model disk/m >/dev/null 2>"$limit$spare.err"
        status=$?
        cp -r disk/m "$limit$spare"
        umount disk
        echo "$limit$spare $status"
        [ $status = 0 ] && break
      done
    done; true)sh");
  std::istringstream trials(shell.output("unshare -rm sh fill.sh"));
  const std::vector<float> old_weights = weights_of(released_set());
  const std::vector<float> new_weights = weights_of(other_set());
  int refused = 0;
  int saved = 0;
  std::string name;
  for (int status = 0; trials >> name >> status;) {
    CAPTURE(name);
    const std::vector<float> left = weights_of(report::load_set({shell.path(name), "weights"}));
    CHECK((left == new_weights || (left == old_weights && status == 2)));
    if (status != 0) CHECK_CONTAINS(shell.read(name + ".err"), "No space left on device");
    ++(status == 0 ? saved : refused);
  }
  CHECK(refused > 15);
  CHECK(saved == 2);
}

TEST_CASE("a number that does not suit its place in a checkpoint is refused, not wrapped") {
  CHECK(edited(R"(\"input_zero\":202)", R"(\"input_zero\":7)").network.graph.input_zero == 7);
  for (const std::string number : {"4294967498", "1e30", "2.5"}) {
    CHECK_THROWS_WITH_AS(edited(R"(\"input_zero\":202)", R"(\"input_zero\":)" + number),
                         Contains("out of range"), InputError);
  }
  CHECK_THROWS_WITH_AS(edited(R"("data_offsets":[0,)", R"("data_offsets":[1e30,)"),
                       Contains("wrong type, shape or place"), InputError);
  CHECK_THROWS_WITH_AS(edited(R"(\"confusion\":[[)", R"(\"confusion\":[[2147483647,)"),
                       Contains("out of range"), InputError);
}

TEST_CASE("a checkpoint whose parts disagree is refused before anything reads past them") {
  CHECK_THROWS_WITH_AS(edited(R"([\"A\",\"B\",\"C\"])", "[]"), Contains("history"), InputError);
  nn::Model model = *released_set().at(0);
  model.network.graph.layers.back().window.height = 2;
  CHECK_THROWS_WITH_AS(nn::decode_checkpoint(nn::encode_checkpoint(model)),
                       Contains("has no window"), InputError);
}

TEST_CASE("a layer norm's gain that overflows the next layer's weights saturates them") {
  const auto compiled = [](float gain) {
    nn::FrozenNetwork network = released_set().at(1)->network;
    for (std::size_t i = 1; i < network.layers.size(); ++i) {
      if (network.graph.layers[i - 1].kind != nn::LayerKind::kLayerNorm) continue;
      network.layers[i - 1].weights[0] = gain;
      for (float& weight : network.layers[i].weights) weight = 4;
    }
    return compile::lower(network, isa::configuration(), isa::kNetworkArea.base).image;
  };
  CHECK((compiled(3e38F) == compiled(std::numeric_limits<float>::max() / 4)));
}
