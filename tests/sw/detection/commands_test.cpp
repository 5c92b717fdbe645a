// train-detector and detect, as a user types them.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sw/data/images.hpp"
#include "sw/jobs/detector.hpp"
#include "sw/jobs/train_detector.hpp"
#include "tests/support/shell.hpp"
#include "tests/support/training.hpp"

namespace synapsex {
namespace {

namespace fs = std::filesystem;
using report::Json;
using testing::Shell;
using vision::Box;
using Count = std::uint64_t;

constexpr int kWidth = 128;
constexpr int kHeight = 80;
constexpr const char* kTiny = " --size 64 --channels 16 --jobs 1";

/// A PPM file: class 0 is red and class 1 is blue, on grey.
std::string draw(const std::vector<vision::Object>& objects) {
  std::string pixels(std::size_t{3} * kWidth * kHeight, '\xB4');
  for (const auto& [box, label, crowd] : objects) {
    for (int at = 0; at < kWidth * kHeight; ++at) {
      const int x = at % kWidth;
      const int y = at / kWidth;
      if (x < box.x1 || x >= box.x2 || y < box.y1 || y >= box.y2) continue;
      pixels.replace(std::size_t{3} * at, 3, label == 0 ? "\xDC\x28\x28" : "\x28\x28\xDC");
    }
  }
  return fmt::format("P6 {} {} 255\n{}", kWidth, kHeight, pixels);
}

/// An object in each half of each image; as YOLO, and as COCO in `folder`.json.
void write_set(const Shell& shell, const std::string& folder, int count) {
  Random random(count);
  std::string images;
  std::string annotations;
  for (int index = 0; index < count; ++index) {
    std::vector<vision::Object> objects;
    std::string lines;
    for (const int left : {0, kWidth / 2}) {
      const float x = left + random.between(0, 20);
      const float y = random.between(0, 36);
      const Box box{x, y, x + random.between(24, 42), y + random.between(24, 42)};
      const int label = objects.emplace_back(vision::Object{box, random.between(0, 1)}).label;
      const Box share = box.scaled(1.0F / kWidth, 1.0F / kHeight);
      lines += fmt::format("{} {} {} {} {}\n", label, share.centre_x(), share.centre_y(),
                           share.width(), share.height());
      annotations += fmt::format(R"(,{{"image_id": {}, "category_id": {}, "bbox": [{},{},{},{}]}})",
                                 100 + index, 7 - 2 * label, x, y, box.width(), box.height());
    }
    shell.write(fmt::format("{}/images/{:02}.ppm", folder, index), draw(objects));
    shell.write(fmt::format("{}/labels/{:02}.txt", folder, index), lines);
    images += fmt::format(R"(,{{"id": {}, "file_name": "{:02}.ppm", "width": {}, "height": {}}})",
                          100 + index, index, kWidth, kHeight);
  }
  shell.write(folder + "/classes.txt", "red\n\"<b>\n");
  shell.write(folder + ".json",
              fmt::format(R"({{"images": [{}], "annotations": [{}], "categories": )"
                          R"([{{"id": 5, "name": "\"<b>"}}, {{"id": 7, "name": "red"}}]}})",
                          images.substr(1), annotations.substr(1)));
}

Json json(const Shell& shell, const std::string& command) {
  shell.output(command + " --json > result");
  return Json::read(shell.path("result"));
}

template <typename T>
const T& get(const Json& object, std::string_view key) {
  const T* value = object.find<T>(key);
  if (value == nullptr) throw std::runtime_error(fmt::format("there is no '{}'", key));
  return *value;
}

void check_refused(const Shell& shell, const std::string& command, std::string_view cause) {
  CAPTURE(command);
  const testing::Ran ran = shell.run(command);
  CHECK(ran.status == 2);
  CHECK_CONTAINS(ran.err, cause);
}

void install_fixture(const Shell& shell) {
  shell.output(
      "cp \"$ROOT/tests/sw/detection/fixtures/version_1.safetensors\" detector.safetensors");
}

}  // namespace

TEST_CASE("from labelled images to boxes from the RTL") {
  const Shell shell;
  write_set(shell, "train", 40);
  write_set(shell, "val", 6);
  const Json trained =
      json(shell, std::string("synapsex train-detector train --model m --epochs 30") + kTiny);
  CHECK(get<Count>(trained, "val_images") == 4);
  CHECK(get<Count>(trained, "training_images") == 36);
  CHECK(get<double>(trained, "val_map50") > 0.9);
  CHECK(get<Json::Array>(Json::read(shell.path("m/detector_metrics.json")), "history").size() ==
        get<Count>(trained, "epochs"));
  CHECK_CONTAINS(shell.read("m/detector_training.svg"), "validation (4 images)");

  const Json on_model = json(shell, "synapsex detect val --model m --engine tlm --out yolo");
  CHECK(get<double>(on_model, "map50") > 0.9);
  CHECK(data::read_image(shell.path("yolo/05.boxes.jpg")).shape == nn::Shape{kHeight, kWidth, 3});
  CHECK_CONTAINS(shell.read("yolo/precision.svg"), "&#60;b&#62;");

  for (const char* hardware : {"rtl --jobs 1", "lockstep --config small"}) {
    const Json again =
        json(shell, std::string("synapsex detect val --model m --engine ") + hardware);
    CHECK(shell.read("detections/detections.json") == shell.read("yolo/detections.json"));
    CHECK(get<Count>(get<Json::Object>(again, "lockstep"), "images") == (*hardware == 'l' ? 6 : 0));
  }

  // The COCO form numbers its images and its classes differently.
  const Json coco =
      json(shell, "synapsex detect val.json --model m --engine tlm --no-images --out coco");
  CHECK(get<double>(coco, "map") == doctest::Approx(get<double>(on_model, "map")));
  CHECK(!fs::exists(shell.path("coco/00.boxes.jpg")));
  const Json results = Json::read(shell.path("coco/detections.json"));
  const auto& boxes = std::get<Json::Array>(results.value());
  CHECK(get<Count>(boxes.at(0), "image_id") == 100);
  for (const Json& box : boxes) {
    CHECK(get<Count>(box, "category_id") == (get<std::string>(box, "label") == "red" ? 7 : 5));
  }
}

TEST_CASE("a detector of version 1 finds what it always did") {
  const Shell shell;
  install_fixture(shell);
  const std::vector<vision::Object> objects{{{10, 30, 44, 66}, 0}, {{76, 8, 116, 38}, 1}};
  shell.write("a.ppm", draw(objects));
  jobs::Detector detector({.engine = "tlm", .model = shell.path()});
  CHECK(detector.class_names() == std::vector<std::string>{"red", "blue"});
  for (const int times : {1, 5}) {
    const std::vector<vision::Detection> found = detector(
        data::read_image(shell.path("a.ppm"), nn::Shape{times * kHeight, times * kWidth, 3}));
    REQUIRE(found.size() == 2);
    CHECK(found[0].label != found[1].label);
    for (const auto& [box, score, label] : found) {
      CHECK(vision::iou(box, objects.at(label).box.scaled(times, times)) > 0.75);
    }
  }
  CHECK_CONTAINS(shell.output("synapsex run \"$ROOT/asm/detection.asm\" --image a.ppm"), "$t9 = ");
}

TEST_CASE("detect finishes past a bad image, and overwrites no input") {
  const Shell shell;
  install_fixture(shell);
  const std::string image = draw({{{10, 30, 44, 66}, 0}});
  for (const char* name : {"in/a.ppm", "in/more/a.ppm", "in/z.ppm"}) shell.write(name, image);
  shell.write("in/broken.png", "no picture");
  for (int run = 0; run < 2; ++run) {
    const testing::Ran ran = shell.run("synapsex detect in --out in --engine tlm");
    CHECK(ran.status == 2);
    CHECK_CONTAINS(ran.err, "in/broken.png");
    CHECK_CONTAINS(ran.out, "in/z.ppm: 1 object(s)");
    CHECK(shell.output("cd in && echo *.jpg") == "a-2.boxes.jpg a.boxes.jpg z.boxes.jpg\n");
  }
  shell.write("in/z.boxes.jpg", image);
  shell.output("synapsex detect in/z.ppm in/z.boxes.jpg --out in --engine tlm");
  CHECK(shell.read("in/z.boxes.jpg") == image);

  const std::string results = shell.read("in/detections.json");
  check_refused(shell, "synapsex detect mistyped.png --out in --engine tlm", "mistyped.png");
  shell.write("drawn/a.boxes.jpg", image);
  check_refused(shell, "synapsex detect drawn --out in --engine tlm", "as annotated ones do");
  CHECK(shell.read("in/detections.json") == results);

  shell.output("synapsex detect in/a.ppm --vcd w.vcd");
  CHECK_CONTAINS(shell.read("w.vcd"), "$enddefinitions");
}

TEST_CASE("training is repeatable, and keeps the detector before it") {
  const Shell shell;
  write_set(shell, "train", 5);
  const std::string train = "synapsex train-detector train --size 64 --channels 16 --epochs 1";
  shell.output(train + " --jobs 1");
  const std::string first = shell.read("detector.safetensors");
  shell.output(train + " --jobs 3");
  CHECK(shell.read("detector.safetensors") == first);
  shell.output(train + " --seed 2");
  const std::string second = shell.read("detector.safetensors");
  CHECK(second != first);
  CHECK(shell.read("detector-backup.safetensors") == first);

  setenv("XDG_CACHE_HOME", shell.path(".cache").c_str(), 1);
  std::atomic<bool> interrupt = false;
  const jobs::Observer observer{
      .progress = [&](const jobs::Progress& at) { interrupt = at.detail.starts_with("epoch 2"); },
      .interrupt = &interrupt};
  CHECK_THROWS_WITH(
      jobs::train_detector({.model = shell.path(), .jobs = 1},
                           {.data = shell.path("train"), .size = 64, .channels = 16}, observer),
      "interrupted");
  CHECK(shell.read("detector.safetensors") == second);
  shell.output("synapsex detect train --engine tlm --prefix detector-interrupted");
  check_refused(shell, "synapsex train train --prefix detector-backup", "is for a detector");
  check_refused(shell, "synapsex classify train/images/00.ppm --prefix detector", "with detect");
}

TEST_CASE("a detector's training that is killed goes on to a straight run's files") {
  const Shell shell;
  write_set(shell, "train", 5);
  testing::check_resumes_after_kill(
      shell, "synapsex train-detector train --size 32 --channels 16 --epochs 4", 1);
}

TEST_CASE("an interrupted detector goes on only with the same images, boxes and options") {
  const Shell shell;
  write_set(shell, "train", 5);
  setenv("XDG_CACHE_HOME", shell.path(".cache").c_str(), 1);
  jobs::TrainDetectorRequest request{
      .data = shell.path("train"), .epochs = 2, .size = 32, .channels = 16};
  std::atomic<bool> interrupt = false;
  int steps = 0;
  const auto train = [&](int last_step) {
    steps = 0;
    interrupt = false;
    const auto count = [&](const jobs::Progress& at) {
      if (at.detail.starts_with("epoch")) interrupt = ++steps == last_step;
    };
    const jobs::TrainDetectorResult result = jobs::train_detector(
        {.model = shell.path(), .jobs = 1}, request, {.progress = count, .interrupt = &interrupt});
    return result.metrics.text() + read_file(result.weights);
  };
  CHECK_THROWS_WITH(train(13), "interrupted");  // of 2 epochs of 10 steps
  int left = 20;
  SUBCASE("unchanged") { left = 7; }
  SUBCASE("an image") { shell.output("cp train/images/00.ppm train/images/01.ppm"); }
  SUBCASE("a box") { shell.output("sed -i '$d' train/labels/02.txt"); }
  SUBCASE("--rate") { request.learning_rate /= 2; }
  SUBCASE("--flip") { request.flips = vision::Flips::kBoth; }
  const std::string again = train(0);
  CHECK(steps == left);
  if (left < 20) CHECK(bool{train(0) == again});
}

TEST_CASE("no image both trains and validates") {
  const Shell shell;
  write_set(shell, "train", 6);
  shell.write("val.txt", "./train/images/00.ppm\n./train/images/01.ppm\n");
  shell.write("sets.yaml", "names: [red, blue]\ntrain: train/images\nval: val.txt");
  for (const auto& [data, held] : {std::pair{"sets.yaml", 2}, {"train --val train.json", 1}}) {
    const Json trained =
        json(shell, fmt::format("synapsex train-detector {} --epochs 1{}", data, kTiny));
    CHECK(get<Count>(trained, "val_images") == held);
    CHECK(get<Count>(trained, "training_images") == 6 - held);
  }
}

TEST_CASE("training stops early once validation stalls") {
  const Shell shell;
  write_set(shell, "train", 5);
  shell.write("blank/images/a.ppm", draw({}));
  shell.write("blank/labels/a.txt", "0 0.5 0.5 0.002 0.002");
  // Nothing can be found, so the first epoch is never beaten: 5 of patience, and 2 to wind down.
  const Json trained =
      json(shell, std::string("synapsex train-detector train --val blank --epochs 15") + kTiny);
  CHECK(get<Count>(trained, "epochs") == 1 + 5 + 2);
}

TEST_CASE("bad data for a detector is refused with its cause") {
  const Shell shell;
  write_set(shell, "train", 3);
  check_refused(shell, "synapsex detect train", "run train-detector");
  check_refused(shell, "synapsex train-detector nowhere", "no such folder");
  check_refused(shell, "synapsex train-detector train/labels", "neither YOLO");
  check_refused(shell, "synapsex train train", "use train-detector");
  shell.output("cp \"$ROOT/tests/models/nn/fixtures/version_1.safetensors\" detector.safetensors");
  check_refused(shell, "synapsex detect train", "it is not a detector");

  write_set(shell, "one", 1);
  check_refused(shell, "synapsex train-detector one", "can be spared");
  shell.write("one/labels/00.txt", "");
  check_refused(shell, "synapsex train-detector one", "gives no image a box");
  shell.output("sed -i 's/128, \"height\": 80/80, \"height\": 128/' one.json");
  check_refused(shell, "synapsex train-detector train --val one.json", "EXIF");
  shell.write("train/images/01.ppm", "P6");
  check_refused(shell, "synapsex train-detector train", "01.ppm");
  shell.write("train/labels/02.txt", "0 0.5 0.5 0.1 0.1\n0 0.5\n");
  check_refused(shell, "synapsex train-detector train", "train/labels/02.txt:2: ");
}

}  // namespace synapsex
