#include "sw/video/video.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "sw/data/drawing.hpp"
#include "sw/vision/box.hpp"
#include "tests/support/shell.hpp"

namespace synapsex {
namespace {

using data::Picture;
using testing::Shell;
using vision::Box;
using Colour = std::array<int, 3>;

constexpr int kWidth = 192;
constexpr int kHeight = 128;
constexpr int kFrames = 90;
constexpr Colour kShapeColours[] = {{220, 50, 40}, {40, 90, 230}};  // a square and a disc

Colour colour_at(const Picture& picture, int x, int y) {
  const std::uint8_t* pixel = &picture.pixels[3 * (y * picture.shape.width + x)];
  return {pixel[0], pixel[1], pixel[2]};
}

/// As near as a lossy codec comes.
bool is_near(Colour a, Colour b) {
  return std::ranges::equal(a, b, [](int x, int y) { return std::abs(x - y) <= 12; });
}

Picture draw_shapes(const std::vector<vision::Detection>& shapes) {
  Picture picture{{kHeight, kWidth, 3}, std::vector<std::uint8_t>(kWidth * kHeight * 3, 200)};
  for (const auto& [box, score, label] : shapes) {
    for (int y = std::lround(box.y1); y < std::lround(box.y2); ++y) {
      for (int x = std::lround(box.x1); x < std::lround(box.x2); ++x) {
        const float radius = std::hypot(x + 0.5F - box.centre_x(), y + 0.5F - box.centre_y());
        if (label == 1 && radius > box.width() / 2) continue;
        std::ranges::copy(kShapeColours[label], &picture.pixels[3 * (y * kWidth + x)]);
      }
    }
  }
  return picture;
}

/// A disc crosses in front of a square, while another square bounces between the walls.
std::vector<vision::Detection> scene(int frame) {
  const auto time = static_cast<float>(frame);
  return {{Box::around(20 + 1.6F * time, 30 + 0.2F * time, 28, 28), 1, 0},
          {Box::around(172 - 1.6F * time, 50 - 0.2F * time, 30, 30), 1, 1},
          {Box::around(20 + std::abs(std::fmod(4 * time, 300.0F) - 150), 100, 24, 24), 1, 0}};
}

void write_scene(const std::filesystem::path& file, int frames = kFrames) {
  const auto writer = video::create(file, 30);
  for (int frame = 1; frame <= frames; ++frame) writer->write(draw_shapes(scene(frame)));
  writer->finish();
}

std::vector<Picture> read_all(const std::filesystem::path& file) {
  std::vector<Picture> frames;
  const auto reader = video::open(file);
  for (Picture frame; reader->read(frame);) frames.push_back(frame);
  return frames;
}

/// Holds shapes.mp4, and a detector that was trained on shapes in other places.
struct Trained : Shell {
  Trained() {
    std::filesystem::create_directories(path("shapes/images"));
    std::filesystem::create_directories(path("shapes/labels"));
    write("shapes/classes.txt", "square\ndisc\n");
    Random random(1);
    for (int image = 0; image < 80; ++image) {
      std::vector<vision::Detection> shapes;
      std::string labels;
      for (const float left : {0, kWidth / 2}) {
        const float side = random.uniform(22, 34);
        const Box box =
            Box::around(left + random.uniform(18, 78), random.uniform(18, 110), side, side);
        shapes.push_back({box, 1, random.between(0, 1)});
        labels += fmt::format("{} {} {} {} {}\n", shapes.back().label, box.centre_x() / kWidth,
                              box.centre_y() / kHeight, side / kWidth, side / kHeight);
      }
      write(fmt::format("shapes/images/{}.png", image),
            data::imaging().encode(draw_shapes(shapes), ".png"));
      write(fmt::format("shapes/labels/{}.txt", image), labels);
    }
    output("synapsex train-detector shapes --size 96 --channels 32 --epochs 15");
    write_scene(path("shapes.mp4"));
  }
};

const Shell& trained() {
  static const Trained shell;
  return shell;
}

TEST_CASE("an annotation has an outline and a label, and may reach past the picture") {
  Picture picture{{100, 100, 1}, std::vector<std::uint8_t>(10'000, 9)};
  const data::Annotation boxes[] = {{20, 40, 60, 80, "cat", 0}, {90, -1e9F, 1e9F, 10, "", 1}};
  data::annotate(picture, boxes);
  REQUIRE(picture.shape.channels == 3);
  const Colour background{9, 9, 9};
  const Colour outline = colour_at(picture, 20, 60);
  CHECK(outline != background);
  CHECK(colour_at(picture, 59, 79) == outline);
  CHECK(colour_at(picture, 20, 36) == outline);
  CHECK(colour_at(picture, 21, 60) == background);
  CHECK(colour_at(picture, 60, 80) == background);
  CHECK(colour_at(picture, 90, 5) != background);
  CHECK(colour_at(picture, 90, 5) != outline);
}

TEST_SUITE("video" * doctest::skip(!video::available())) {
  TEST_CASE("ffprobe finds every frame that was written, and the colours read back") {
    const Shell shell;
    for (const std::string name : {"a:b %d.mp4", "a.MOV", "a.mkv", "a.avi"}) {
      CAPTURE(name);
      write_scene(shell.path(name), 10);
      CHECK(shell.output("ffprobe -v error -count_frames -of csv -show_entries "
                         "stream=width,height,avg_frame_rate,nb_read_frames 'file:" +
                         name + "'") == "stream,192,128,30/1,10\n");
      const std::vector<Picture> frames = read_all(shell.path(name));
      REQUIRE(frames.size() == 10);
      CHECK(is_near(colour_at(frames[9], 36, 32), kShapeColours[0]));
      CHECK(is_near(colour_at(frames[9], 156, 48), kShapeColours[1]));
    }
  }

  TEST_CASE("a turned video reads as ffmpeg shows it") {
    const Shell shell;
    write_scene(shell.path("a.mp4"), 1);
    for (const int degrees : {90, 180, 270}) {
      // FFmpeg 6 replaced the first way to mark a turn with the second.
      shell.output(
          fmt::format("(ffmpeg -y -display_rotation {0} -i a.mp4 -c copy b.mp4 || "
                      "ffmpeg -y -i a.mp4 -c copy -metadata:s:v rotate={0} b.mp4) && "
                      "ffmpeg -y -i b.mp4 -f rawvideo -pix_fmt rgb24 b.rgb",
                      degrees));
      const Picture frame = read_all(shell.path("b.mp4")).at(0);
      CHECK(frame.shape.width == (degrees == 180 ? kWidth : kHeight));
      CHECK(std::ranges::equal(
          frame.pixels, shell.read("b.rgb"),
          [](int ours, std::uint8_t theirs) { return std::abs(ours - theirs) <= 4; }));
    }
  }

  TEST_CASE("a frame of more than 8,192 x 8,192 pixels is refused") {
    const Shell shell;
    shell.write("big.y4m", "YUV4MPEG2 W8194 H8192 F25:1 C420\nFRAME\n");
    CHECK_THROWS_WITH_AS(video::open(shell.path("big.y4m")),
                         doctest::Contains("more than 67108864 pixels"), InputError);
  }

  TEST_CASE("a video that is not finished leaves the earlier one, and no other file") {
    const Shell shell;
    shell.write("a.mp4", "earlier");
    video::create(shell.path("a.mp4"), 30)->write({{3, 5, 1}, std::vector<std::uint8_t>(15)});
    CHECK(shell.output("ls; cat a.mp4") == "a.mp4\nearlier");
    CHECK_THROWS_WITH_AS(video::open(shell.path("a.mp4")),
                         doctest::Contains("a.mp4: cannot read it as a video"), InputError);
    CHECK_THROWS_AS(video::create(shell.path("a.gif"), 30), InputError);
    CHECK_THROWS_AS(video::create(shell.path("none/a.mp4"), 30), InputError);
  }

  TEST_CASE("moving shapes go through training, detection and tracking, and each keeps its id") {
    const Shell& shell = trained();
    for (const std::string mode : {"--online", ""}) {
      CAPTURE(mode);
      // So brief a training leaves weak false boxes where the shapes overlap, as rounding has it.
      const std::string json =
          shell.output("synapsex track shapes.mp4 --min-score 0.5 --json " + mode);
      CHECK_CONTAINS(json, "\"label\": \"disc\"");
      std::map<int, std::map<int, Box>> tracks;
      std::istringstream lines(shell.read("shapes_tracked.txt"));
      Box box;
      for (int frame = 0, id = 0; lines >> frame >> id >> box.x1 >> box.y1 >> box.x2 >> box.y2;) {
        tracks[id][frame] = box;
      }
      CHECK(tracks.size() == 3);
      std::set<int> followed;
      for (const auto& [id, boxes] : tracks) {
        for (int shape = 0; shape < 3; ++shape) {
          const auto hits = std::ranges::count_if(boxes, [&](const auto& each) {
            return iou(each.second, scene(each.first)[shape].box) > 0.5F;
          });
          // Online, the hidden square has no box.
          if (hits >= kFrames * (mode.empty() ? 0.95 : 0.7)) followed.insert(shape);
        }
      }
      CHECK(followed == std::set{0, 1, 2});

      const std::vector<Picture> frames = read_all(shell.path("shapes_tracked.mp4"));
      REQUIRE(frames.size() == kFrames);
      const Box& drawn = tracks[1].at(10);
      const int x = std::lround(drawn.x1) + 1;
      const int y = std::lround(drawn.y1) - 2;  // in the label
      CHECK(is_near(colour_at(draw_shapes(scene(10)), x, y), {200, 200, 200}));
      CHECK(!is_near(colour_at(frames[9], x, y), {200, 200, 200}));
    }
  }

  TEST_CASE("tracking a video never replaces it, and says when it is cut short") {
    const Shell& shell = trained();
    const std::string before = shell.read("shapes.mp4");
    for (const std::string bad :
         {"--out shapes.mp4", "--video ./shapes.mp4", "--model none", "--out none/t.txt"}) {
      CHECK(shell.run("synapsex track shapes.mp4 " + bad).status == 2);
    }
    CHECK(shell.read("shapes.mp4") == before);
    CHECK_CONTAINS(shell.run("synapsex track shapes.mp4 --out shapes").err, "it is a folder");
    CHECK_CONTAINS(shell.run("synapsex track shapes.mp4 --min-score 30").err, "from 0 to 1");

    write_scene(shell.path("cut.avi"), 20);
    const std::string whole = shell.read("cut.avi");
    shell.write("cut.avi", whole.substr(0, whole.size() * 9 / 10));
    const testing::Ran ran = shell.run("mkdir o && synapsex track cut.avi --out o/t.txt && ls o");
    CHECK_CONTAINS(ran.err, "cut.avi: it is damaged or cut short");
    CHECK_CONTAINS(ran.out, "cut_tracked.mp4\nt.txt\n");
  }

  TEST_CASE("a video of odd size with no objects gives every frame, no tracks and a note") {
    const Shell& shell = trained();
    shell.output(
        "ffmpeg -f lavfi -i color=0xC8C8C8:d=0.2,format=yuv444p,scale=191:127 -c:v ffv1 bare.mkv");
    const testing::Ran ran = shell.run("synapsex track bare.mkv");
    CHECK_CONTAINS(ran.err, "bare.mkv: nothing in it has a score of 0.3");
    CHECK(shell.read("bare_tracked.txt").empty());
    CHECK(read_all(shell.path("bare_tracked.mp4")).size() == 5);
  }

#ifdef SYNAPSEX_HAS_WINDOW
  TEST_CASE("--show needs a display, and q closes its window while the files are finished") {
    const Shell& shell = trained();
    const std::string plain =
        "env -u DISPLAY -u WAYLAND_DISPLAY -u XDG_RUNTIME_DIR -u QT_QPA_PLATFORM ";
    const testing::Ran ran = shell.run(plain + "synapsex track shapes.mp4 --show");
    CHECK(ran.status == 2);
    CHECK_CONTAINS(ran.err, "there is no display");

    // It would play for ten minutes.
    const auto slow = video::create(shell.path("slow.mp4"), 0.01);
    for (int frame = 1; frame <= 6; ++frame) slow->write(draw_shapes(scene(frame)));
    slow->finish();
    shell.write("watch.sh",
                "timeout 60 synapsex track slow.mp4 --show --online &\n"
                "window=$(timeout 60 xdotool search --sync --onlyvisible --name slow.mp4)\n"
                "xdotool windowfocus --sync $window key q\n"
                "wait $!\n");
    CHECK_CONTAINS(
        shell.output(plain + "xvfb-run -a -s '-screen 0 640x480x24 -noreset' bash watch.sh"),
        "3 tracks over 6 frames");
  }
#endif
}

}  // namespace
}  // namespace synapsex
