#include "sw/painting/painting.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <zlib.h>

#include "sw/data/images.hpp"
#include "sw/evolution/variation.hpp"
#include "sw/painting/animation.hpp"
#include "sw/report/json.hpp"
#include "tests/support/mpirun.hpp"
#include "tests/support/shell.hpp"

namespace synapsex::painting {
namespace {

using testing::Shell;

bool is_similar(const Pixels& one, const Pixels& other, const Similarity& similarity) {
  return Painting({1, 1, similarity, one}).fitness(other) == 1;
}

/// An orange disc on a blue slope.
Pixels scene(int side) {
  Pixels pixels;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const auto slope = static_cast<std::uint8_t>(80 + 160 * y / side);
      const Pixels colour = std::hypot(3 * x - side, 2 * y - side) < 0.7 * side
                                ? Pixels{240, 140, 20}
                                : Pixels{20, 60, slope};
      pixels.insert(pixels.end(), colour.begin(), colour.end());
    }
  }
  return pixels;
}

struct Studio : Shell {
  explicit Studio(int side) {
    const Pixels pixels = scene(side);
    write("scene.ppm",
          fmt::format("P6 {0} {0} 255\n", side) + std::string(pixels.begin(), pixels.end()));
    command = fmt::format("synapsex evolve scene.ppm --size {} ", side);
  }
  [[nodiscard]] report::Json evolve(const std::string& options) const {
    write("result.json", output(command + options + " --json"));
    return report::Json::read(path("result.json"));
  }
  void check_refused(const std::string& options, std::string_view cause) const {
    const testing::Ran ran = run(command + options);
    CHECK(ran.status == 2);
    CHECK_CONTAINS(ran.err, cause);
  }
  /// Worked out from the file alone.
  [[nodiscard]] double share_within(const std::string& file, int tolerance) const {
    const data::Picture picture = data::read_image(path(file));
    const Pixels target = scene(picture.shape.width);
    double similar = 0;
    for (std::size_t at = 0; at < target.size(); at += 3) {
      int worst = 0;
      for (std::size_t byte = at; byte < at + 3; ++byte) {
        worst = std::max(worst, std::abs(target[byte] - picture.pixels.at(byte)));
      }
      similar += worst <= tolerance ? 1 : 0;
    }
    return similar / picture.shape.positions();
  }

  std::string command;
};

TEST_CASE("each RGB channel has its own tolerance, which is included") {
  for (int tolerance = 0; tolerance < 255; ++tolerance) {
    const auto edge = static_cast<std::uint8_t>(tolerance);
    const Similarity similarity{ColourSpace::kRgb, {0, tolerance, 255}};
    CHECK(is_similar({9, 0, 0}, {9, edge, 255}, similarity));
    CHECK_FALSE(is_similar({9, 0, 0}, {9, static_cast<std::uint8_t>(edge + 1), 0}, similarity));
    CHECK_FALSE(is_similar({9, 0, 0}, {10, 0, 0}, similarity));
  }
}

TEST_CASE("HLS colours differ as worked out by hand, and hue wraps") {
  const auto check_apart = [](const Pixels& one, const Pixels& other, std::array<int, 3> apart) {
    CHECK(is_similar(one, other, {ColourSpace::kHls, apart}));
    for (int& channel : apart) {
      if (channel == 0) continue;
      --channel;
      CHECK_FALSE(is_similar(one, other, {ColourSpace::kHls, apart}));
      ++channel;
    }
  };
  check_apart({240, 40, 0}, {240, 0, 40}, {20, 0, 0});  // 10 and 350 degrees
  check_apart({0, 255, 0}, {0, 0, 255}, {120, 0, 0});
  check_apart({255, 0, 0}, {0, 255, 255}, {180, 0, 0});
  check_apart({0, 0, 0}, {255, 255, 255}, {0, 255, 0});  // greys have no hue or saturation
  check_apart({200, 0, 0}, {60, 40, 40}, {0, 50, 204});  // saturations of 1 and 0.2
}

TEST_CASE("a picture of any size holds the network's value at each pixel's centre") {
  const Painting painting({6, 5, {}, scene(6)});
  Random random(3);
  evolution::Network network = evolution::generate(painting.bumps().width(), 3,
                                                   {2, 3, 1, {evolution::Operation::kSum}}, random);
  for (evolution::Axiom& axiom : network.layers[1].axioms) axiom.weight = random.uniform(-1, 1);
  evolution::Trial trial(network, painting.problem());
  for (const auto& [width, height] : {std::pair{1, 1}, {6, 6}, {131, 7}}) {
    const Pixels picture = painting.paint(network, width, height, 2);
    REQUIRE(std::ssize(picture) == 3 * width * height);
    for (int at = 0; at < std::ssize(picture); ++at) {
      const std::array point{(at / 3 % width + 0.5F) / width,
                             (int{at / 3 / width} + 0.5F) / height};
      REQUIRE(std::abs(picture[at] - trial.evaluate(point)[at % 3]) <= 1);
    }
  }
  CHECK(painting.paint(network) == painting.paint(network, 6, 6));
}

TEST_CASE("an animation holds each frame, and a still viewer sees the last") {
  const auto frame = [](int at) { return Pixels(2 * 2 * 3, 10 * at + 10); };
  const std::string file = animated_png(2, 3, frame, 2);
  CHECK(data::imaging().decode(file, {}).pixels == frame(2));
  std::size_t at = 0;
  for (int index = 0; index < 3; ++index) {
    at = file.find("fdAT", at + 1);
    REQUIRE(at != std::string::npos);
    CHECK(file[at + 7] == 2 * index + 1);  // the sequence number
    Pixels rows(2 * (1 + 2 * 3));
    uLongf size = rows.size();
    REQUIRE(uncompress(rows.data(), &size, reinterpret_cast<const Bytef*>(&file[at + 8]),
                       file.size() - at - 8) == Z_OK);
    CHECK(rows[1] == frame(index)[0]);
  }
}

TEST_CASE("evolve reaches its target, and reports the fitness of the picture that it writes") {
  const Studio studio(18);
  const report::Json result = studio.evolve(
      "--generations 20000 --target-fitness 0.9 --tolerance 24 --render 30x20 --seed 2");
  const double fitness = *result.find<double>("fitness");
  CHECK(fitness >= 0.9);
  CHECK(fitness == doctest::Approx(studio.share_within("evolved/best.png", 24)));
  const std::uint64_t generations = *result.find<std::uint64_t>("generations");
  CHECK(generations < 20000);
  // Each later generation spares at most its best quarter.
  const std::uint64_t pixels = *result.find<std::uint64_t>("pixel_evaluations");
  CHECK(pixels == doctest::Approx((8 + 24 * generations) * 18 * 18).epsilon(0.02));
  CHECK(data::read_image(studio.path("evolved/best_30x20.png")).shape.width == 30);
  CHECK(data::read_image(studio.path("evolved/timelapse.png")).shape.width == 128);
  CHECK_CONTAINS(studio.read("evolved/network.svg"), "12 of 138 nodes");
  CHECK_CONTAINS(studio.read("evolved/fitness.svg"), "generation");
  CHECK_CONTAINS(studio.read("evolved/fitness.csv"), fmt::format("\n{},", generations));
}

TEST_CASE("a resumed or killed run writes the files of a straight one, for any --jobs") {
  const Studio studio(12);
  const std::string search = studio.command + "--colour-space hls --tolerance 2,1,1 --seed 5 ";
  studio.output(search + "--generations 1100 --jobs 1 --out straight");
  studio.output(search + "--generations 333 --jobs 3 --out resumed");
  studio.output("synapsex evolve scene.ppm --resume --generations 1100 --jobs 8 --out resumed");
  studio.output("diff -r straight resumed");

  // It starts from there, since a slow machine would save before any network matches a pixel.
  studio.output("cp -r resumed killed; " + search +
                "--resume --seconds 60 --out killed & "
                "until ! cmp -s resumed/checkpoint.evolution killed/checkpoint.evolution || "
                "! kill -0 $!; do sleep 0.05; done; kill -KILL $!; wait; rm -f killed/*~");
  const std::uint64_t reached =
      *studio.evolve("--resume --generations 1 --out killed").find<std::uint64_t>("generations");
  const std::string until = fmt::format("--generations {} ", reached + 10);
  studio.output(search + until + "--resume --out killed");
  studio.output(search + until + "--force --out straight");
  studio.output("diff -r straight killed");
}

TEST_CASE("four ranks write the files of one process" * doctest::skip(!testing::has_mpi())) {
  const Studio studio(12);
  const std::string search = studio.command + "--tolerance 4 --generations 1100 --out ";
  studio.output(search + "one");
  studio.output(testing::mpirun(4) + search + "four");
  studio.output("diff -r one four");
}

TEST_CASE("a checkpoint of version 1 resumes") {
  const Studio studio(4);
  studio.output("mkdir evolved; cp " FIXTURES "/version_1.evolution evolved/checkpoint.evolution");
  CHECK(*studio.evolve("--resume --generations 6").find<std::uint64_t>("generations") == 6);
}

TEST_CASE("evolve loses nothing of the user's, and names what is wrong") {
  const Studio studio(8);
  studio.output(studio.command + "--generations 50");
  const std::string saved = studio.read("evolved/checkpoint.evolution");
  studio.check_refused("--generations 5", "--force");
  studio.check_refused("--resume --population 6", "this search has --population 32");
  studio.check_refused("--resume --out elsewhere", "no checkpoint");
  studio.check_refused("--force --tolerance 1,2", "N or A,B,C");
  studio.check_refused("--force --tolerance 256", "from 0 to 255");
  studio.check_refused("--force --render 9000x1", "from 1 to 8192");
  studio.check_refused("--force --max-nodes 2", "from 3 to");
  studio.check_refused("--force --engine rtl", "add --npu");
  studio.check_refused("--resume --vcd w.vcd", "no waveform");
  CHECK_CONTAINS(studio.run("synapsex evolve evolved/best.png --resume").err, "not the picture");
  CHECK(studio.run("synapsex evolve evolved/best.png --force").status == 2);
  CHECK(studio.read("evolved/checkpoint.evolution") == saved);
}

TEST_CASE("a search that replaces another removes its pictures, and no other file") {
  const Studio studio(8);
  const std::string pictures = " >/dev/null && cd evolved && LC_ALL=C ls *.png";
  studio.output(studio.command + "--npu --generations 50 --render 16 --render 20x10");
  studio.write("evolved/best_16x16 copy.png", "mine");
  CHECK(studio.output(studio.command + "--resume --generations 1" + pictures) ==
        "best.png\nbest_16x16 copy.png\nbest_16x16.png\nbest_20x10.png\nnpu.png\ntimelapse.png\n");
  CHECK(studio.output("synapsex evolve evolved/best_20x10.png --size 8 --generations 50 --force" +
                      pictures) ==
        "best.png\nbest_16x16 copy.png\nbest_20x10.png\ntimelapse.png\n");
}

TEST_CASE("an evolved network paints its picture in lockstep") {
  const Studio studio(18);
  const report::Json result = studio.evolve("--npu --generations 3000 --target-fitness 0.9");
  CHECK(result.find<report::Json::Array>("layers")->size() > 2);
  const report::Json npu = *result.find<report::Json::Object>("npu");
  CHECK(*npu.find<std::string>("engine") == "lockstep");
  CHECK(*npu.find<std::uint64_t>("npu_jobs_compared") >= 18 * 18 / 32);
  CHECK(*npu.find<std::uint64_t>("largest_difference") <= 12);
  CHECK(studio.share_within("evolved/npu.png", 32) > 0.85);
}

}  // namespace
}  // namespace synapsex::painting
