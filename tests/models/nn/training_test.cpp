#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/nn/augment.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/checkpoint.hpp"
#include "models/nn/inference.hpp"
#include "models/nn/trainer.hpp"
#include "tests/support/images.hpp"
#include "tests/support/property.hpp"

using namespace synapsex;
using namespace synapsex::nn;
using doctest::Approx;
using testing::pattern_images;
using enum isa::LayerKeyword;

namespace {

Specification small(const ImageSet& images) {
  return {images.shape,
          {{48, kLeakyRelu}},
          4,
          int(images.class_names.size()),
          {.learning_rate = 0.01F}};
}

Specification mixed(const ImageSet& images) {
  Specification specification = small(images);
  specification.layers = {{9, kConv}, {2, kPool}, {8, kTransformer}, {20, kCombinedStep}};
  specification.hyper.augmentation = {true, 1, 10};
  specification.hyper.epochs = 3;
  specification.hyper.min_steps = 30;
  return specification;
}

ConfusionMatrix confusion_on(const Model& model, const ImageSet& images) {
  ConfusionMatrix matrix(model.specification.classes);
  const auto predictions = FloatNetwork(model.network).predict(images.pixels, {.dropout = false});
  for (int at = 0; at < images.count(); ++at) matrix.add(images.labels[at], predictions[at].label);
  return matrix;
}

/// Gives each epoch a prepared merit, and remembers the weights that it saw.
struct Scripted : Task {
  explicit Scripted(std::vector<Merit> script) : merits(std::move(script)) {}
  void prepare(std::span<const int> samples, Random&, std::span<std::uint8_t> inputs) override {
    seen.insert(seen.end(), samples.begin(), samples.end());
    std::ranges::fill(inputs, 255);
  }
  double loss(std::span<const int>, std::span<const float>, std::span<float> gradient) override {
    std::ranges::fill(gradient, 1);
    return 1;
  }
  Merit validate(const FrozenNetwork& network) override {
    weights.push_back(network.layers[1].weights[0]);
    return merits.at(weights.size() - 1);
  }
  Fit run(const Hyperparameters& hyper, const Control& control = {}, int count = 4) {
    GraphBuilder net({1, 1, 1});
    net.dense(0, 1);
    Learner learner(net.graph(), initial_parameters(net.graph(), 1), 2);
    std::vector<int> samples(count);
    std::iota(samples.begin(), samples.end(), 0);
    return fit(learner, *this, samples, hyper, control);
  }

  std::vector<Merit> merits;
  std::vector<float> weights;
  std::vector<int> seen;
};

/// Takes every offer, and gives back the one chosen.
struct Recorder : Keeper {
  bool restore(const State& state) override {
    if (chosen.empty()) return false;
    std::size_t at = 0;
    state({[&](void* data, std::size_t size) {
      at += chosen.copy(static_cast<char*>(data), size, at);
    }});
    CHECK(at == chosen.size());
    return true;
  }
  void offer(const State& state, Moment) override {
    std::string& bytes = offers.emplace_back();
    state({[&](void* data, std::size_t size) { bytes.append(static_cast<char*>(data), size); }});
  }

  std::string chosen;
  std::vector<std::string> offers;
};

std::vector<std::uint8_t> warped(const Warp& warp, Shape shape, std::vector<std::uint8_t> image) {
  std::vector<std::uint8_t> out(image.size());
  apply_warp(warp, shape, image, out);
  return out;
}

/// A checkpoint taken apart as the safetensors specification describes it.
struct File {
  explicit File(const std::string& bytes) {
    std::uint64_t length = 0;
    std::memcpy(&length, bytes.data(), 8);
    header = nlohmann::json::parse(bytes.substr(8, length));
    data = bytes.substr(8 + length);
  }
  [[nodiscard]] std::string bytes() const {
    const std::string text = header.dump();
    const std::uint64_t length = text.size();
    return std::string(reinterpret_cast<const char*>(&length), 8) + text + data;
  }

  nlohmann::json header;
  std::string data;
};

/// The error's message, or nothing if the bytes load.
std::string refusal(const std::string& bytes) {
  const TemporaryFolder folder;
  write_file(folder.path() / "net", bytes);
  try {
    load_checkpoint(folder.path() / "net");
  } catch (const InputError& error) {
    CHECK(std::string(error.what()).starts_with((folder.path() / "net").string()));
    return error.what();
  }
  return "";
}

bool mentions(const std::string& message, const char* words) {
  return message.find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("the metrics agree with a hand calculation") {
  // The third class is never predicted, and the fourth takes no part.
  const ConfusionMatrix matrix({{3, 1, 0, 0}, {2, 2, 0, 0}, {0, 2, 0, 0}, {0, 0, 0, 0}});
  const Scores scores = matrix.scores();
  CHECK(scores.count == 10);
  CHECK(scores.accuracy == Approx(0.5));
  CHECK(scores.precision == Approx((0.6 + 0.4) / 3));
  CHECK(scores.recall == Approx((0.75 + 0.5) / 3));
  CHECK(scores.f1 == Approx((6.0 / 9 + 4.0 / 9) / 3));
  CHECK(ConfusionMatrix(2).scores() == Scores{});
}

TEST_CASE("a split holds out the same share of each class, and no image twice") {
  testing::check_property([](std::uint64_t seed, std::uint8_t first, std::uint8_t second) {
    const std::vector counts{first + 2, second + 2};
    const ImageSet images = pattern_images(counts, 0, {1, 1, 1});
    const Split split = stratified_split(images, 0.2F, seed);
    std::set all(split.training.begin(), split.training.end());
    all.insert(split.validation.begin(), split.validation.end());
    RC_ASSERT(all.size() == images.labels.size());
    RC_ASSERT(split.training.size() + split.validation.size() == all.size());
    const auto held =
        std::ranges::count_if(split.validation, [&](int at) { return at < counts[0]; });
    RC_ASSERT(held == std::max(1, (counts[0] + 2) / 5));
  });
}

TEST_CASE("warps move pixels where a drawing says") {
  using Bytes = std::vector<std::uint8_t>;
  CHECK(warped({.flip = true}, {1, 2, 2}, {1, 2, 3, 4}) == Bytes{3, 4, 1, 2});
  CHECK(warped({.right = 1}, {2, 3, 1}, {1, 2, 3, 4, 5, 6}) == Bytes{1, 1, 2, 4, 4, 5});
  CHECK(warped({.down = -1}, {2, 3, 1}, {1, 2, 3, 4, 5, 6}) == Bytes{4, 5, 6, 4, 5, 6});
  CHECK(warped({.degrees = 90}, {2, 2, 1}, {1, 2, 3, 4}) == Bytes{3, 1, 4, 2});
  // The right-hand pixel looks back to cos 60 = half a pixel right of the centre.
  CHECK(warped({.degrees = 60}, {1, 3, 1}, {0, 100, 200}) == Bytes{50, 100, 150});
}

TEST_CASE("the loop keeps a true copy of the best epoch, and winds down when patience runs out") {
  Scripted task({{0.5, 1}, {0.9, 1}, {0.9, 0.5}, {0.9, 0.7}, {0.8, 0.1}, {}, {}, {1, 0}});
  const Fit result = task.run({.min_steps = 0});
  CHECK(task.weights.size() == 5 + 2);
  CHECK(result.best_epoch == 3);
  CHECK(result.best.layers[1].weights[0] == task.weights[2]);
  CHECK(task.weights[2] != task.weights[4]);
  CHECK(std::set(task.seen.begin(), task.seen.begin() + 4).size() == 4);
}

TEST_CASE("winding down takes the rate to zero in two epochs") {
  // Under a steady gradient Adam moves by the rate, so the last two epochs cover 3/4 and 1/4 of the
  // way that the one before them did.
  Scripted task(std::vector<Merit>(7));
  task.run({.epochs = 200, .min_steps = 0, .weight_decay = 0}, {}, 400);
  const auto moved = [&](int epoch) {
    return task.weights.at(epoch - 2) - task.weights.at(epoch - 1);
  };
  CHECK(moved(6) / moved(5) == Approx(0.75).epsilon(0.01));
  CHECK(moved(7) / moved(5) == Approx(0.25).epsilon(0.01));
}

TEST_CASE("the loop takes its least number of epochs and of steps") {
  Scripted epochs(std::vector<Merit>(10));
  epochs.run({.patience = 1, .min_steps = 0});
  CHECK(epochs.weights.size() == 5 + 2);
  Scripted steps(std::vector<Merit>(10));
  steps.run({});
  CHECK(steps.seen.size() == 2 * 200);
  Scripted patient(std::vector<Merit>(10));
  patient.run({.patience = 0, .min_steps = 0});
  CHECK(patient.weights.size() == 10);
}

TEST_CASE("cancelling keeps the best epoch, or what there is of the first") {
  for (const int epoch : {1, 3}) {
    std::atomic<bool> cancel = false;
    Scripted task({{0.9, 0}, {0.5, 0}});
    const Fit result = task.run(
        {}, {1, &cancel, [&](const Progress& at) { cancel = at.epoch == epoch && at.step == 4; }});
    CHECK(result.interrupted);
    CHECK(std::ssize(task.seen) == 2 * (20 * (epoch - 1) + 4));
    CHECK(result.best.layers[1].weights[0] == task.weights[0]);
  }
}

TEST_CASE("divergence keeps the best epoch, and is an error if there is none") {
  CHECK(Scripted({{0.1, 1}, {0.9, NAN}}).run({}).best_epoch == 1);
  CHECK_THROWS_AS(Scripted({{0.9, NAN}}).run({}), Diverged);
}

TEST_CASE("2, 3 or 100 classes are learned, even from five images each") {
  for (const int classes : {2, 3, 100}) {
    const ImageSet images = pattern_images(std::vector(classes, 5), 15);
    const Model model = train(small(images), images).model;
    CHECK(model.history.confusion.classes() == classes);
    CHECK(model.history.best().scores.count == classes);
    const ImageSet unseen = pattern_images(std::vector(classes, 5), 15, images.shape, 2);
    CHECK(confusion_on(model, unseen).scores().f1 > 0.95);
  }
}

TEST_CASE("a class fifty times smaller than the rest is not ignored") {
  const ImageSet images = pattern_images({1000, 1000, 20}, 90);
  const Model model = train(small(images), images).model;
  const ImageSet unseen = pattern_images({100, 100, 100}, 90, images.shape, 2);
  CHECK(confusion_on(model, unseen).class_scores(2).recall > 0.5);
}

TEST_CASE("the reported scores are the kept weights', on images never trained on") {
  // The labels mean nothing, so only a leak could lift validation above chance.
  ImageSet images = pattern_images({400}, 100, {8, 8, 1});
  images.class_names.emplace_back("other");
  std::fill_n(images.labels.begin(), 200, 1);
  Specification specification = small(images);
  specification.hyper = {.dropout = 0, .learning_rate = 0.01F, .epochs = 30, .patience = 0};
  specification.hyper.augmentation.flip = true;
  const Model model = train(specification, images).model;
  CHECK(model.history.epochs.back().training.scores.accuracy > 0.95);
  CHECK(model.history.best().scores.accuracy < 0.7);
  CHECK(model.history.best_epoch < 30);

  ImageSet held_out{.shape = images.shape, .class_names = images.class_names};
  for (const int at : stratified_split(images, 0.2F, 1).validation) {
    held_out.labels.push_back(images.labels[at]);
    std::ranges::copy(images.image(at), std::back_inserter(held_out.pixels));
  }
  CHECK(confusion_on(model, held_out) == model.history.confusion);
  CHECK(model.history.confusion.scores() == model.history.best().scores);
}

TEST_CASE("training depends on the seed, and not on the number of threads") {
  const ImageSet images = pattern_images({30, 30, 30}, 60, {9, 7, 3});
  Specification specification = mixed(images);
  specification.hyper.batch = 37;
  const auto bytes = [&](std::uint64_t seed, int threads) {
    return encode_checkpoint(train(specification, images, {seed, threads}).model);
  };
  const std::string alone = bytes(1, 1);
  for (const int threads : {2, 3, 7}) CHECK(bool{bytes(1, threads) == alone});
  CHECK(bool{bytes(2, 1) != alone});
}

TEST_CASE("a run goes on from any step to the bytes of a straight one") {
  const ImageSet images = pattern_images({12, 12, 5}, 60, {6, 4, 3});
  Specification specification = mixed(images);
  Hyperparameters& hyper = specification.hyper;
  hyper.batch = 9;
  const Model first = train(specification, images).model;
  hyper.epochs = 30;
  hyper.min_epochs = hyper.patience = 2;
  hyper.min_steps = 0;
  TrainOptions options;
  SUBCASE("from new weights") {}
  SUBCASE("from trained ones") { options.start = &first.network; }
  const Model straight = train(specification, images, options).model;
  REQUIRE(straight.history.epochs.size() < 30);  // so it has wound down

  Recorder recorder;
  options.keeper = &recorder;
  train(specification, images, options);
  const std::vector<std::string> states = std::move(recorder.offers);
  REQUIRE(states.size() == 4 * straight.history.epochs.size() + 1);  // 28 samples an epoch
  for (std::size_t step = 0; step < states.size(); ++step) {
    CAPTURE(step);
    recorder.chosen = states[step];
    recorder.offers.clear();
    CHECK(bool{encode_checkpoint(train(specification, images, options).model) ==
               encode_checkpoint(straight)});
    CHECK(recorder.offers.size() == std::max<std::size_t>(1, states.size() - step - 1));
  }
  CHECK(states.end()[-2].size() - states.end()[-6].size() == sizeof(Epoch));
}

TEST_CASE("training goes on from earlier weights, and validates on a given set") {
  const ImageSet images = pattern_images({40, 40, 40}, 30);
  const ImageSet validation = pattern_images({7, 7, 7}, 30, images.shape, 2);
  Specification specification = small(images);
  specification.layers = {{8, kConv}};
  const Model first = train(specification, images).model;
  specification.hyper.learning_rate = 1e-9F;
  const Model second =
      train(specification, images, {.validation = &validation, .start = &first.network}).model;
  CHECK(second.history.best().scores == Scores{21, 1, 1, 1, 1});
  CHECK(train(specification, images).model.history.best().scores.f1 < 0.9);
  CHECK_THROWS_AS(train(small(images), images, {.start = &first.network}), InputError);
}

TEST_CASE("images or settings that cannot be trained on are named") {
  const ImageSet lonely = pattern_images({5, 1});
  CHECK_THROWS_WITH_AS(train(small(lonely), lonely), doctest::Contains("'class 1'"), InputError);
  const ImageSet one_class = pattern_images({5});
  CHECK_THROWS_WITH_AS(train(small(one_class), one_class), doctest::Contains("classes"),
                       InputError);
  const ImageSet images = pattern_images({5, 5});
  CHECK_THROWS_WITH_AS(train({.classes = 2}, images), doctest::Contains("4x4x1"), InputError);
  Specification specification = small(images);
  specification.hyper.dropout = 1;
  CHECK_THROWS_WITH_AS(train(specification, images), doctest::Contains("dropout"), InputError);
}

TEST_CASE("a checkpoint is valid safetensors, and gives the model back") {
  const ImageSet images = pattern_images({10, 10});
  Model model = train(mixed(images), images).model;
  model.class_names = {"\"<b>\" \xC3\xA9", "=1+1"};
  model.preprocessing = "stretch";
  model.notes["set"] = "7";
  const std::string bytes = encode_checkpoint(model);

  const File file(bytes);
  for (const auto& value : file.header["__metadata__"]) CHECK(value.is_string());
  const nlohmann::json& conv = file.header["layers.1.weight"];
  CHECK(conv == R"({"dtype": "F32", "shape": [9, 3, 3, 1], "data_offsets": [0, 324]})"_json);
  std::vector<float> stored(81);
  std::memcpy(stored.data(), file.data.data(), 324);
  CHECK(stored == model.network.layers[1].weights);
  CHECK(std::ssize(file.data) == 4 * parameter_count(model.network.graph));

  const TemporaryFolder folder;
  write_file(folder.path() / "net", bytes);
  const Model loaded = load_checkpoint(folder.path() / "net");
  CHECK(loaded.specification == model.specification);
  CHECK(loaded.network.graph == model.network.graph);
  CHECK(loaded.history == model.history);
  CHECK(loaded.class_names == model.class_names);
  CHECK(bool{encode_checkpoint(loaded) == bytes});
  const Model header = load_checkpoint_header(folder.path() / "net");
  CHECK(header.notes == model.notes);
  CHECK(header.preprocessing == "stretch");
  CHECK(header.network.layers[1].output.high == model.network.layers[1].output.high);
  CHECK_THROWS_WITH_AS(load_checkpoint(folder.path() / "absent"), doctest::Contains("absent"),
                       InputError);
}

TEST_CASE("a checkpoint of format version 1 still classifies") {
  const Model model = load_checkpoint(FIXTURES "/version_1.safetensors");
  CHECK(confusion_on(model, pattern_images({20, 20, 20}, 30, {4, 4, 1}, 2)).scores().f1 > 0.98);
}

TEST_CASE("a truncated or inconsistent checkpoint is refused, with the cause") {
  const std::string bytes = read_file(FIXTURES "/version_1.safetensors");
  for (const std::size_t size : {0UL, 7UL, 8UL, 100UL, bytes.size() - 1}) {
    CHECK(mentions(refusal(bytes.substr(0, size)), "truncated"));
  }
  CHECK(mentions(refusal(bytes + "x"), "too long"));
  const auto edited = [&](const char* pointer, const nlohmann::json& value) {
    File file(bytes);
    file.header[nlohmann::json::json_pointer(pointer)] = value;
    return refusal(file.bytes());
  };
  CHECK(edited("/__metadata__/comment", "other tools may add keys").empty());
  CHECK(mentions(edited("/__metadata__/version", "2"), "newer"));
  CHECK(mentions(edited("/__metadata__/format", "pt"), "another program"));
  CHECK(mentions(edited("/__metadata__/classes", "[\"a\"]"), "class names"));
  CHECK(mentions(edited("/__metadata__/ranges", "[]"), "ranges"));
  CHECK(mentions(edited("/__metadata__/graph", "{"), "damaged"));
  CHECK(mentions(edited("/layers.1.weight/dtype", "F16"), "layers.1.weight"));
  CHECK(mentions(edited("/layers.1.weight/shape/0", 1), "layers.1.weight"));
  CHECK(mentions(edited("/layers.1.bias/data_offsets/0", 4), "layers.1.bias"));
  CHECK(mentions(refusal(bytes.substr(0, bytes.size() - 4) + "\xFF\xFF\xFF\xFF"), "NaN"));
}
