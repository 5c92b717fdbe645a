// The text files of the detector and the tracker. The first letter chooses the parser.
#include "sw/vision/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sw/vision/detections_file.hpp"
#include "sw/vision/tracks_file.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace synapsex::fuzz {
namespace {

enum Kind : char {
  kYoloLabels = 'L',
  kYoloSettings = 'S',
  kClassList = 'N',
  kCoco = 'C',
  kDetections = 'D',
  kOnlineDetections = 'O',
};

constexpr const char* kCocoFile = R"({"info": {"year": 2020, "list": [null, true]},
"categories": [{"id": 0, "name": "all", "supercategory": "none"},
{"id": 3, "name": "cat", "supercategory": "all"}, {"id": "7", "name": "d\u00f6g"}],
"images": [{"id": 1, "file_name": "a.png", "width": 64, "height": 48},
{"id": 9.0, "file_name": "b/c.jpg", "width": "10", "height": 10}],
"annotations": [{"id": 1, "image_id": 1, "category_id": 3, "bbox": [4, 5.5, 20, 30]},
{"image_id": 9, "category_id": 7, "bbox": [-1, 2, 9, 9], "iscrowd": 1, "segmentation": [[1, 2]]},
{"image_id": 1, "category_id": 7, "bbox": [30, 30, 60, 40]},
{"image_id": 1, "category_id": 3, "bbox": [8, 8, 0, 4]}]})";

/// Two objects that cross, one of which is missed for a while. `row` takes the frame, x, y, the far
/// x and the far y.
std::string crossing(std::string text, std::string_view row) {
  for (int frame = 1; frame <= 24; frame += frame == 8 ? 12 : 1) {
    for (const int x : {5 * frame, 120 - 5 * frame}) {
      if (frame != 4 || x > 60) text += fmt::format(fmt::runtime(row), frame, x, 9, x + 30, 70);
    }
  }
  return text;
}

void check_objects(const std::vector<vision::Object>& objects, std::size_t classes) {
  for (const auto& [box, label, crowd] : objects) {
    require(0 <= box.x1 && box.x1 < box.x2 && box.x2 <= 1 && 0 <= box.y1 && box.y1 < box.y2 &&
                box.y2 <= 1,
            "a box lies in the picture, and has an area");
    require(label >= 0 && static_cast<std::size_t>(label) < classes, "a label is a class");
  }
}

void check_names(const std::vector<std::string>& names) {
  require(names.size() <= vision::kMaxClasses, "the classes are within their limit");
}

void test_detections(std::string_view text, bool online) {
  constexpr std::size_t kMostBoxes = 300;
  std::vector<vision::Sighting> sightings = vision::parse_detections(text, "detections.txt");
  sightings.resize(std::min(sightings.size(), kMostBoxes));
  const vision::Tracks tracks = vision::track(std::move(sightings), {.online = online});
  for (const auto& [frame, id, box, label] : tracks.boxes) {
    require(std::isfinite(box.width() + box.height()) && box.x1 <= box.x2 && box.y1 <= box.y2,
            "a tracked box is finite and in order");
    require(id >= 1 && id <= tracks.ids, "an id is counted");
  }
  vision::format_tracks(tracks.boxes,
                        online ? vision::TrackFormat::kMot : vision::TrackFormat::kPlain);
}

}  // namespace

std::vector<std::string> seeds() {
  return {"L0 0.5 0.5 0.2 0.3\n2 0.1 0.9 0.2 0.2025 # edge\r\n1 0.1 0.1 0.9 0.1 0.5 0.8\n",
          "L\uFEFF1;0,5;0,5;0,25;0,25\n\n0,0.3,0.3,0.1,0.1\n",
          "Spath: ../x\ntrain: images/train\nval: [a, b]\nnc: 2\nnames: [cat, 'a dog']\n",
          "Snames:\n  0: &a cat\n  2: *a\ntest: \"t\" # last\n",
          "Ncat\r\n a dog \n\n",
          std::string("C") + kCocoFile,
          crossing("D", "{} {} {} {} {}\n"),
          crossing("O# frame x1 y1 x2 y2 score\n", "{} {}.5 {} {} {} 0.9\n"),
          crossing("D", "{},-1,{},{},30,60,0.75,-1,-1,-1\r\n"),
          crossing("OA title\n\"Frame\";cx;cy;w;h;conf\n", "{};{},5;{};30;60;12\n"),
          crossing("Dx\ty\tframe no\twidth\theight\n", "{1}\t{2}\t{0}\t30\t60\n")};
}

void test(std::string_view input) {
  if (input.empty()) return;
  const std::string_view text = input.substr(1);
  vision::Repairs repairs;
  switch (input[0]) {
    case kYoloLabels:
      check_objects(vision::parse_yolo_labels(text, "a.txt", 3, repairs), 3);
      break;
    case kYoloSettings:
      check_names(vision::parse_yolo_settings(text, "data.yaml").class_names);
      break;
    case kClassList:
      check_names(vision::parse_class_list(text, "classes.txt"));
      break;
    case kCoco: {
      const vision::Coco coco = vision::parse_coco(text, "a.json", repairs);
      check_names(coco.class_names);
      for (const vision::CocoImage& image : coco.images) {
        check_objects(image.objects, coco.class_names.size());
      }
      break;
    }
    case kDetections:
    case kOnlineDetections:
      test_detections(text, input[0] == kOnlineDetections);
      break;
    default:
      break;
  }
  repairs.require_sizes("labels");
}

void mutate(std::string& input, Random& random) {
  if (random.chance(0.6F)) return change_number(input, random);
  change_piece(input, random.chance(0.5F) ? "\n" : " ,;\t", random);
}

}  // namespace synapsex::fuzz
