// YOLO and COCO data, from a line of text to a folder of splits.
#include <fmt/core.h>

#include "models/base/error.hpp"
#include "sw/vision/annotated.hpp"
#include "sw/vision/examples.hpp"
#include "tests/support/property.hpp"
#include "tests/support/shell.hpp"

namespace synapsex::vision {
namespace {

using Names = std::vector<std::string>;
using Objects = std::vector<Object>;
using testing::Shell;

/// Its content is never read.
constexpr std::string_view kImage = "P1 1 1 0";
constexpr std::string_view kLine = "1 0.5 0.25 0.5 0.25\n";
constexpr Object kObject{{0.25F, 0.125F, 0.75F, 0.375F}, 1};

Objects yolo(std::string_view text) {
  Repairs repairs;
  return parse_yolo_labels(text, "a.txt", 2, repairs);
}

std::string coco_text(std::string_view annotations, std::string_view file = "a.png") {
  return fmt::format(R"({{"info": {{"images": [{{"id": 1}}]}}, "annotations": [
{}],
"images": [{{"id": 70, "file_name": "{}", "width": 128, "height": 64}}],
"categories": [{{"id": 9, "name": "dog", "supercategory": "pets"}}, {{"id": 0, "name": "pets"}},
               {{"id": 4, "name": "cat", "supercategory": "pets"}}]}})",
                     annotations, file);
}

std::string annotation(std::string_view bbox = "32, 8, 64, 16", std::string_view more = "") {
  return fmt::format(R"({{"image_id": 70, "category_id": 9, "bbox": [{}]{}}})", bbox, more);
}

Coco coco(std::string_view text) {
  Repairs repairs;
  return parse_coco(text, "c.json", repairs);
}

std::string refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

AnnotatedSet load(const Shell& shell, const std::string& place) {
  return load_annotated(find_layout(shell.path(place)).whole.value());
}

}  // namespace

TEST_CASE("a YOLO line means the same however it is saved") {
  for (const char* text :
       {"1 0.5 0.25 0.5 0.25", "\xEF\xBB\xBF\r\n1\t0.5\t0.25\t0.5\t0.25 \r\n\r\n",
        "1,0.5,0.25,0.5,0.25", "1, 0.5, 0.25, 0.5, 0.25", "1;0,5;0,25;0,5;0,25",
        "1 0,5 0,25 0,5 0,25", "# boxes\n1.0 5e-1 .25 +0.5 0.25 # a dog",
        "1 0.25 0.2 0.5 0.125 0.75 0.375 0.3 0.3"}) {
    CAPTURE(text);
    CHECK(yolo(text) == Objects{kObject});
  }
  CHECK(yolo("").empty());
}

TEST_CASE("boxes are clipped to the image, and those with no area are skipped and counted") {
  Repairs repairs;
  const Objects objects = parse_yolo_labels(
      "0 0.5 0.5 1.0025 1\n0 0.5 0.5 0 0.1\n0 1.25 0.5 0.1 0.1\n", "a.txt", 1, repairs);
  CHECK(objects == Objects{{{0, 0, 1, 1}}});
  CHECK(repairs.clipped() == 1);
  CHECK(repairs.skipped() == 2);
}

TEST_CASE("a malformed YOLO line is reported with its file, its line and the cause") {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"0 0.5 0.5 0.1", "4 numbers"},
           {"0 0.5 0.5 0.1 0.1 0.9", "remove the score"},
           {"0,5 0,5 0,1", "3 numbers"},
           {"dog 0.5 0.5 0.1 0.1", "'dog' is not a number"},
           {"0 nan 0.5 0.1 0.1", "'nan' is not a number"},
           {"2 0.5 0.5 0.1 0.1", "from 0 to 1"},
           {"0.5 0.5 0.1 0.1 1", "the class is 0.5"},
           {"0 0.5 0.5 -0.1 0.1", "negative"},
           {"0 320 240 50 50", "pixels"}}) {
    const std::string message =
        refusal([&, text = line] { yolo(std::string(kLine) + "\n" + text); });
    CHECK_CONTAINS(message, "a.txt:3: ");
    CHECK_CONTAINS(message, cause);
  }
  CHECK_CONTAINS(refusal([] { yolo({"\xFF\xFE\x30\0", 4}); }), "UTF-8");
  std::string many;
  for (std::size_t line = 0; line <= kMaxObjectsPerImage; ++line) many += kLine;
  CHECK_CONTAINS(refusal([&] { yolo(many); }), "a.txt:10001: the limit is 10000");
}

TEST_CASE("class names come as a list, a map or lines") {
  CHECK(parse_yolo_settings("names: [cat, 'a: dog']\ntrain: x", "d").class_names ==
        Names{"cat", "a: dog"});
  CHECK(parse_yolo_settings("\xEF\xBB\xBFnames:\r\n  2: dog\r\n  0: no\r\n", "d").class_names ==
        Names{"no", "1", "dog"});
  CHECK(parse_class_list("cat \r\nhot dog\r\n\r\n", "c") == Names{"cat", "hot dog"});
  CHECK_CONTAINS(refusal([] { parse_yolo_settings("nc: 1\nnames: [a\nb: [", "d"); }), "d:3: ");
  CHECK_CONTAINS(refusal([] { parse_yolo_settings("names: {5000: a}", "d"); }), "0 to 999");
  CHECK_CONTAINS(refusal([] { parse_yolo_settings("names: [a]\nkpt_shape: [17, 2]", "d"); }),
                 "key points");
}

TEST_CASE("class names that would be misread are refused, with the cause") {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"nc: 3\nnames: [cat dog, owl]", "d: 'nc' is 3, but 'names' has 2"},
           {"names:\n  0: cat\n  0: dog", "d:3: two classes have the number 0"},
           {"names: [caf\xE9]", "d: the class 'caf\uFFFD' is not UTF-8"},
           {"names:\n\t0: cat", "no tabs"}}) {
    CHECK_CONTAINS(refusal([&, yaml = text] { parse_yolo_settings(yaml, "d"); }), cause);
  }
  CHECK_CONTAINS(refusal([] { parse_class_list("caf\xE9\n", "c"); }), "not UTF-8");
}

TEST_CASE("COCO is mapped by id, and a parent category with no boxes is no class") {
  const Coco read = coco(coco_text(
      annotation("32, 8, 64, 16", R"(, "segmentation": [[1, 2]], "attributes": {"bbox": [5]})") +
      "," + annotation(R"("0", 0.0, 128, 64)", R"(, "iscrowd": 1)")));
  CHECK(read.class_names == Names{"cat", "dog"});
  CHECK(read.category_ids == std::vector<std::int64_t>{4, 9});
  REQUIRE(read.images.size() == 1);
  CHECK(read.images[0].id == 70);
  CHECK(read.images[0].objects == Objects{kObject, {{0, 0, 1, 1}, 1, true}});
}

TEST_CASE("a wrong COCO entry is reported with its line") {
  for (const auto& [entry, cause] : std::vector<std::pair<std::string, std::string>>{
           {annotation("1, 2, 3"), "four numbers"},
           {annotation("1, 2, null, 4"), "four numbers"},
           {annotation("50, 2, -30, 4"), "negative"},
           {annotation("0.1, 0.2, 0.3, 0.4"), "in pixels"},
           {R"({"image_id": 7, "category_id": 9, "bbox": [1, 2, 3, 4]})", "no image has the id 7"},
           {R"({"image_id": 70, "category_id": 5, "bbox": [1, 2, 3, 4]})", "no category has"}}) {
    const std::string message = refusal([text = coco_text(entry)] { coco(text); });
    CHECK_CONTAINS(message, "c.json:2:1: ");
    CHECK_CONTAINS(message, cause);
  }
  CHECK_CONTAINS(refusal([] { coco(coco_text("{,}")); }), "line 2");
  CHECK_CONTAINS(refusal([] { coco("[" + annotation() + "]"); }), "not a COCO annotation file");
  CHECK_CONTAINS(refusal([] { coco(std::string(100, '[')); }), "nested deeper");
}

TEST_CASE("corners in place of a width and a height are recognised") {
  const Shell shell;
  shell.write("y/images/a.png", kImage);
  shell.write("y/labels/a.txt", "0 .1 .1 .5 .6\n0 .6 .2 .9 .4\n0 .5 .5 .6 .6\n0 .7 .7 1 1\n");
  CHECK_CONTAINS(refusal([&] { load(shell, "y"); }), "must be its width and height");
  shell.write("y/labels/a.txt", "0 .5 .5 .9 .9\n0 .5 .5 1 1\n0 .5 .5 .6 .6\n0 .4 .4 .8 .8\n");
  CHECK(load(shell, "y").images.at(0).objects.size() == 4);

  const std::string corners = annotation("80, 30, 100, 50");
  shell.write("c/a.png", kImage);
  shell.write("c/annotations.json", coco_text(fmt::format("{0}, {0}, {0}, {0}", corners)));
  CHECK_CONTAINS(refusal([&] { load(shell, "c"); }), "must be its width and height");
}

TEST_CASE("the YOLO and COCO forms of a box load alike") {
  testing::check_property([] {
    const int x = *rc::gen::inRange(2, 100);
    const int y = *rc::gen::inRange(0, 50);
    const int width = *rc::gen::inRange(1, 120);
    const int height = *rc::gen::inRange(1, 60);
    const Objects first = yolo(fmt::format("1 {} {} {} {}", (x + width / 2.0) / 128,
                                           (y + height / 2.0) / 64, width / 128.0, height / 64.0));
    const std::string bbox = fmt::format("{}, {}, {}, {}", x, y, width, height);
    RC_ASSERT(first == coco(coco_text(annotation(bbox))).images.at(0).objects);
  });
}

TEST_CASE("an empty or missing label file is background") {
  const Shell shell;
  for (const char* name : {"a.JPG", "b.png", "c.png", "deep/d.1.png", "._a.JPG", "a.boxes.jpg"}) {
    shell.write(std::string("set/images/") + name, kImage);
  }
  shell.write("set/labels/a.txt", kLine);
  shell.write("set/labels/b.txt", "");
  shell.write("set/labels/deep/d.1.txt", kLine);
  for (const char* place : {"set", "set/", "set/images"}) {
    const AnnotatedSet set = load(shell, place);
    REQUIRE(set.images.size() == 4);
    CHECK(set.class_names == Names{"0", "1"});
    CHECK(set.count_objects() == std::vector<std::size_t>{0, 2});
    CHECK(set.images[3].objects == Objects{kObject});
    CHECK_CONTAINS(set.notes.at(0), "1 image(s) have no label file");
  }
}

TEST_CASE("splits are found in each of the usual layouts") {
  struct Case {
    std::string training_image;
    std::string training_labels;
    std::string other_file;
    std::string other_text;
  };
  const std::string names = "names: [cat, dog]\n";
  for (const Case& layout : std::vector<Case>{
           {"train/images/a.png", "train/labels/a.txt", "data.yaml",
            names + "train: ../train/images\nval: ../val/images"},
           {"images/train/a.png", "labels/train/a.txt", "classes.txt", "cat\ndog"},
           {"images/train2/a.png", "labels/train2/a.txt", "data.yaml",
            names + "train: C:\\sets\\pets\\images\\train2\nval: /home/x/pets/images/val2/"},
           {"train/a.png", "train/a.txt", "obj.names", "cat\ndog"},
           {"train/a.png", "train/_annotations.coco.json"},
           {"train/images/a.png", "train/annotations.json"},
           {"train2017/a.png", "annotations/instances_train2017.json",
            "annotations/captions_train2017.json", "{}"}}) {
    CAPTURE(layout.training_labels);
    const Shell shell;
    const auto for_validation = [](std::string name) {
      return name.replace(name.find("train"), 5, "val");
    };
    const std::string labels =
        layout.training_labels.ends_with(".json") ? coco_text(annotation()) : std::string(kLine);
    shell.write("pets/" + layout.training_image, kImage);
    shell.write("pets/" + layout.training_labels, labels);
    shell.write("pets/" + for_validation(layout.training_image), kImage);
    shell.write("pets/" + for_validation(layout.training_labels), labels);
    if (!layout.other_file.empty()) shell.write("pets/" + layout.other_file, layout.other_text);

    const Layout found = find_layout(shell.path("pets"));
    CHECK(!found.whole);
    const AnnotatedSet training = load_annotated(found.training.value());
    CHECK(training.class_names == Names{"cat", "dog"});
    REQUIRE(training.images.size() == 1);
    CHECK(training.images[0].file == shell.path("pets/" + layout.training_image));
    CHECK(training.images[0].objects == Objects{kObject});
    CHECK(load_annotated(found.validation.value()).images.at(0).file ==
          shell.path("pets/" + for_validation(layout.training_image)));
  }
}

TEST_CASE("data.yaml may list folders, name lists of images, and lie outside its data") {
  const Shell shell;
  for (const std::string name : {"one/a", "one/b", "two/a"}) {
    shell.write("pets/images/" + name + ".png", kImage);
    shell.write("pets/labels/" + name + ".txt", kLine);
  }
  shell.write("pets/flat/c.png", kImage);
  shell.write("pets/flat/c.txt", kLine);
  shell.write("pets/part.txt", "\xEF\xBB\xBF./images/two/a.png\r\n\r\nimages/one/a.png \r\n");
  shell.write("pets/lists/far.txt", "/home/x/pets/images/one/b.png\nD:\\pets\\flat\\c.png\n");
  // A folder of the same name beside the file is not the one that is meant.
  shell.write("settings/one/d.png", kImage);
  shell.write("settings/one/d.txt", kLine);
  const auto layout_of = [&](const std::string& file, const std::string& text) {
    shell.write(file, "names: [cat, dog]\n" + text);
    return find_layout(shell.path(file));
  };
  const auto files_of = [&](const std::optional<Source>& source) {
    std::string files;
    for (const AnnotatedImage& image : load_annotated(source.value()).images) {
      CHECK(image.objects == Objects{kObject});
      files += image.file.lexically_relative(shell.path("pets")).string() + ' ';
    }
    return files;
  };

  Layout found = layout_of("pets/a.yaml", "train: [images/one, flat]\nval:\n- images/two\ntest:");
  CHECK(files_of(found.training) == "flat/c.png images/one/a.png images/one/b.png ");
  CHECK(files_of(found.validation) == "images/two/a.png ");
  CHECK(!found.test);
  for (const char* file : {"pets/a.yaml", "settings/a.yaml"}) {
    found = layout_of(file, "path: ../pets\ntrain: part.txt\nval: [lists/far.txt]");
    CHECK(files_of(found.training) == "images/one/a.png images/two/a.png ");
    CHECK(files_of(found.validation) == "flat/c.png images/one/b.png ");
  }
  found = layout_of("settings/a.yaml", "train: ../pets/images/one\nval: gone.txt");
  CHECK(files_of(found.training) == "images/one/a.png images/one/b.png ");
  CHECK_CONTAINS(found.notes.at(0), "no labelled images were found for 'gone.txt'");
  CHECK_CONTAINS(refusal([&] { layout_of("pets/a.yaml", "train: [flat, gone]"); }),
                 "there is no 'gone'");
  CHECK_CONTAINS(refusal([&] { layout_of("settings/a.yaml", "train: gone"); }),
                 "a.yaml: it leads to no labelled images");
}

TEST_CASE("one split alone takes its names from above, and no other split") {
  const Shell shell;
  shell.write("pets/data.yaml", "names: [cat, dog]\ntrain: train/images\nval: val/images");
  for (const std::string split : {"pets/train", "pets/val"}) {
    shell.write(split + "/images/a.png", kImage);
    shell.write(split + "/labels/a.txt", kLine);
  }
  CHECK(!find_layout(shell.path("pets/train")).validation);
  CHECK(load(shell, "pets/train").class_names == Names{"cat", "dog"});

  shell.write("pets/val_coco.json", coco_text(annotation(), R"(D:\\photos\\a.png)"));
  CHECK(load(shell, "pets/val_coco.json").images.at(0).file == shell.path("pets/val/images/a.png"));
  shell.write("pets/other.json", coco_text(annotation()));
  CHECK_CONTAINS(refusal([&] { load(shell, "pets/other.json"); }), "such as 'a.png'");
}

TEST_CASE("COCO images of one name in two of another machine's folders stay two") {
  const Shell shell;
  shell.write("annotations.json", R"({"annotations": [], "categories": [], "images": [
      {"id": 1, "file_name": "/home/x/day/a.png", "width": 1, "height": 1},
      {"id": 2, "file_name": "/home/x/night/a.png", "width": 1, "height": 1}]})");
  shell.write("images/a.png", kImage);
  CHECK_CONTAINS(refusal([&] { load(shell, "."); }), "and '/home/x/night/a.png' lead to");
  shell.write("images/day/a.png", kImage);
  shell.write("images/night/a.png", kImage);
  const AnnotatedSet set = load(shell, ".");
  CHECK(set.images.at(0).file == shell.path("images/day/a.png"));
  CHECK(set.images.at(1).file == shell.path("images/night/a.png"));
}

TEST_CASE("classes are matched by name") {
  AnnotatedSet set{.class_names = {"bird", "Dog"},
                   .category_ids = {3, 8},
                   .images = {{.objects = {kObject, {kObject.box, 0}}}}};
  CHECK_CONTAINS(refusal([set]() mutable { adopt_classes(set, {"cell"}); }), "bird, Dog");
  adopt_classes(set, {"dog", "cat"});
  CHECK(set.class_names == Names{"dog", "cat", "bird"});
  CHECK(set.category_ids == std::vector<std::int64_t>{8, 10, 3});
  CHECK(set.count_objects() == std::vector<std::size_t>{1, 0, 1});
  CHECK_CONTAINS(set.notes.at(0), "score 0");
}

TEST_CASE("the held-out images cover the rare classes, and take none from training altogether") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    AnnotatedSet set{.class_names = {"common", "rare", "unique"}};
    for (int id = 0; id < 40; ++id) {
      set.images.push_back({.id = id, .objects = {{kObject.box, id == 0 ? 2 : id < 3 ? 1 : 0}}});
    }
    const AnnotatedSet held{.class_names = set.class_names, .images = hold_out(set, 0.1, seed)};
    CHECK(held.count_objects() == std::vector<std::size_t>{3, 1, 0});
    CHECK(set.count_objects() == std::vector<std::size_t>{34, 1, 1});
  }
}

}  // namespace synapsex::vision
