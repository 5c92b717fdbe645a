// The detector's arithmetic: its network, its output, its loss, its scenes and its score.
#include "sw/vision/network.hpp"

#include <algorithm>
#include <cmath>

#include "models/compile/lower.hpp"
#include "models/nn/calibration.hpp"
#include "models/nn/inference.hpp"
#include "sw/vision/head.hpp"
#include "sw/vision/letterbox.hpp"
#include "sw/vision/precision.hpp"
#include "sw/vision/scenes.hpp"
#include "sw/vision/suppress.hpp"
#include "tests/support/property.hpp"

namespace synapsex::vision {
namespace {

using doctest::Approx;
using Detections = std::vector<Detection>;
using Objects = std::vector<Object>;

constexpr Box kLeft{0, 0, 10, 10};
constexpr Box kRight{20, 0, 30, 10};
constexpr Box kElsewhere{50, 50, 60, 60};

Precision score(const Detections& detections, const Objects& objects) {
  PrecisionTally tally(3);
  tally.add(detections, objects);
  return tally.result();
}

}  // namespace

TEST_CASE("average precision equals a calculation by hand") {
  // Right, wrong, right: precision 1 at the 51 recalls up to a half, and 2/3 at the other 50.
  constexpr double kTwoOfThree = (51 + 50 * 2.0 / 3) / 101;
  const Objects two{{kLeft}, {kRight}};
  CHECK(score({{kRight, 0.7F}, {kLeft, 0.9F}, {kElsewhere, 0.8F}}, two).map50 ==
        Approx(kTwoOfThree));
  // A second box on one object is wrong too.
  CHECK(score({{kLeft, 0.9F}, {kLeft, 0.8F}, {kRight, 0.7F}}, two).map50 == Approx(kTwoOfThree));
  // Wrong, right, right: the later, higher precision counts at every recall.
  CHECK(score({{kElsewhere, 0.9F}, {kLeft, 0.8F}, {kRight, 0.7F}}, two).map50 == Approx(2.0 / 3));
  CHECK(score({{kLeft, 0.9F}}, two).map50 == Approx(51.0 / 101));
  CHECK(score({}, two).map50 == 0);

  // An IoU of 0.72 passes five of the ten thresholds.
  const Precision loose = score({{{0, 0, 10, 7.2F}}}, {{kLeft}});
  CHECK(loose.map50 == Approx(1));
  CHECK(loose.map == Approx(0.5));

  // Class 0 is found, class 1 is missed, and class 2 has no objects and so no say.
  CHECK(score({{kLeft, 1, 0}, {kRight, 1, 2}}, {{kLeft, 0}, {kRight, 1}}).map50 == Approx(0.5));
}

TEST_CASE("boxes inside a crowd are neither right nor wrong") {
  const Precision result = score({{kElsewhere, 0.9F}, {kElsewhere, 0.8F}, {kLeft, 0.7F}},
                                 {{{0, 0, 100, 100}, 0, true}, {kLeft}});
  CHECK(result.objects == 1);
  CHECK(result.map == Approx(1));
}

TEST_CASE("suppression keeps the better of two boxes of one class") {
  const Box shifted{2, 0, 12, 10};  // an IoU of 2/3
  const Detections all{{shifted, 0.5F}, {kLeft, 0.9F}, {shifted, 0.4F, 1}, {kRight, 0.6F}};
  CHECK(suppress_overlaps(all, 0.5F, 10) == Detections{all[1], all[3], all[2]});
  CHECK(suppress_overlaps(all, 0.7F, 3) == Detections{all[1], all[3], all[0]});
}

TEST_CASE("one box is shown under its best class only") {
  const Detections all{
      {kLeft, 0.9F, 1}, {kLeft, 0.8F, 0}, {{2, 0, 12, 10}, 0.5F, 0}, {kRight, 0.2F}};
  CHECK(first_guesses(all, 0.3F) == Detections{all[0], all[2]});
}

TEST_CASE("a cell decodes as the manual says") {
  const nn::Shape grid{8, 16, kBoxValues + 2};
  std::vector<float> values(grid.size(), -8);
  const float half = 2.5F * std::log(0.5F);
  std::ranges::copy(std::vector<float>{0, half, half, 0, -8, std::log(3.0F)},
                    &values[(2 * grid.width + 5) * grid.channels]);
  // The centre is at 44, 20; the box reaches 28 left, 14 up, 14 right and 28 down, to the padding.
  const Detections found = decode(grid, values, {40, 128, 3}, {});
  REQUIRE(found.size() == 1);
  CHECK(found[0].label == 1);
  CHECK(found[0].score == Approx(0.75));
  CHECK(iou(found[0].box.scaled(128, 40), {16, 6, 58, 40}) == Approx(1));
}

TEST_CASE("the loss's gradient agrees with differences") {
  const nn::Shape grid{6, 6, kBoxValues + 2};
  const Objects objects{{{0.1F, 0.2F, 0.8F, 0.9F}, 1},
                        {{0.42F, 0.51F, 0.47F, 0.56F}, 0},
                        {{0.6F, 0, 1, 0.2F}, 0, true}};
  Random random(1);
  std::vector<float> values(grid.size());
  for (float& value : values) value = random.uniform(-4, 1);
  const std::vector<Target> targets = assign(grid, values, objects);
  // The speck holds no cell's centre, and shares its nearest cell with the large object.
  CHECK(targets[3 * 6 + 2].object == 1);
  CHECK(std::ranges::count(targets, 0, &Target::object) > 3);

  std::vector<float> gradient(values.size());
  std::vector<float> unused(values.size());
  CHECK(measure_loss(grid, values, objects, targets, gradient).objects == 2);
  CHECK(gradient[5 * grid.channels + kBoxValues] == 0);  // in the crowd
  CHECK(gradient[5 * grid.channels + kBoxValues + 1] > 0);
  constexpr float kStep = 0.002F;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const auto moved = [&](float by) {
      std::vector<float> changed = values;
      changed[at] += by;
      return measure_loss(grid, changed, objects, targets, unused).total();
    };
    CHECK(std::abs((moved(kStep) - moved(-kStep)) / (2 * kStep) - gradient[at]) < 0.002);
  }
}

TEST_CASE("a scene's boxes stay on their objects") {
  const nn::Shape shape{64, 96, 3};
  Example example{{{48, 96, 3}, std::vector<std::uint8_t>(48 * 96 * 3)},
                  {{{12 / 96.0F, 6 / 48.0F, 42 / 96.0F, 24 / 48.0F}}}};
  for (int y = 6; y < 24; ++y) std::fill_n(&example.picture.pixels[3 * (y * 96 + 12)], 3 * 30, 255);
  testing::check_property(
      [&](std::uint64_t seed) {
        Random random(seed);
        std::vector<std::uint8_t> pixels(shape.size());
        const Objects objects =
            compose_scene({&example, 1}, 0, shape, Flips::kBoth, random, pixels);
        for (int at = 0; at < shape.positions(); ++at) {
          const auto covered = [&, row = at / shape.width](float margin) {
            return std::ranges::any_of(objects, [&](const Object& object) {
              const Box box = object.box.scaled(shape.width, shape.height);
              const float x = at % shape.width + 0.5F;
              const float y = row + 0.5F;
              return std::max({box.x1 - x, x - box.x2, box.y1 - y, y - box.y2}) < margin;
            });
          };
          const bool white = pixels[3 * at] > 180;
          if (white ? !covered(1) : covered(-1)) RC_FAIL("a box is off its object");
        }
      },
      30);
}

TEST_CASE("a picture keeps its proportions in the input") {
  CHECK(fit_within({1080, 1920, 3}, {192, 256, 3}) == nn::Shape{144, 256, 3});
  CHECK(fit_within({5000, 1, 1}, {192, 256, 3}) == nn::Shape{192, 1, 3});
  const data::Picture grey{{4, 2, 1}, {0, 20, 40, 60, 200, 200, 200, 200}};
  CHECK(letterbox(grey, {2, 2, 3}).pixels ==
        std::vector<std::uint8_t>{30, 30, 30, 128, 128, 128, 200, 200, 200, 128, 128, 128});
}

TEST_CASE("the network's coarse levels are enlarged in place") {
  nn::Graph graph = detector_graph({64, 96, 3}, 1, 16);
  const auto sum = std::ranges::find(graph.layers, nn::LayerKind::kAdd, &nn::Layer::kind);
  const int enlarged = sum->inputs[1];
  int source = enlarged;
  while (graph.layers[source].kind != nn::LayerKind::kConv) source = graph.layers[source].inputs[0];
  const nn::FrozenNetwork whole = nn::untrained_network(graph, 1);
  Random random(1);
  std::vector<std::uint8_t> image(graph.layers[0].shape.size());
  for (std::uint8_t& byte : image) byte = random.below(256);
  const auto output_of = [&](int layer) {
    nn::FrozenNetwork part = whole;
    part.graph.layers.resize(layer + 1);
    return nn::FloatNetwork(part).outputs(image, {.dropout = false});
  };
  const std::vector<float> small = output_of(source);
  CHECK(std::ranges::max(small) > 0);
  std::vector<float> expected;
  for (int at = 0; at < 4 * 6; ++at) {
    const auto first = small.begin() + 16 * (at / 6 / 2 * 3 + at % 6 / 2);
    expected.insert(expected.end(), first, first + 16);
  }
  CHECK(output_of(enlarged) == expected);
}

TEST_CASE("the largest input that training chooses fits the smallest NPU") {
  CHECK_NOTHROW(compile::check_fits(detector_graph({384, 384, 3}, 80, 64),
                                    isa::configuration("small"), compile::Head::kTensor));
}

}  // namespace synapsex::vision
