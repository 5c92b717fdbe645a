#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "sw/vision/detections_file.hpp"
#include "sw/vision/tracks_file.hpp"
#include "tests/support/property.hpp"
#include "tests/support/shell.hpp"

namespace synapsex::vision {
namespace {

using testing::check_property;
using Sightings = std::vector<Sighting>;

constexpr TrackOptions kOnline{.online = true};

/// An object that is at `where(frame)` from `first` to `last`.
void add(Sightings& to, int first, int last, const std::function<Box(float)>& where,
         float score = 1, int label = 0) {
  for (int frame = first; frame <= last; ++frame) {
    to.push_back({frame, {where(static_cast<float>(frame)), score, label}});
  }
}

auto walking(float x, float y, float speed_x, float speed_y = 0) {
  return [=](float frame) { return Box::around(x + speed_x * frame, y + speed_y * frame, 20, 40); };
}

/// The ids of the boxes that lie on an object.
std::set<int> ids_on(const Tracks& tracks, const std::function<Box(float)>& where) {
  std::set<int> ids;
  for (const TrackedBox& each : tracks.boxes) {
    if (iou(each.box, where(static_cast<float>(each.frame))) > 0.99F) ids.insert(each.id);
  }
  return ids;
}

/// Walkers in lanes, seen by a detector that jitters, misses them and raises false alarms.
Sightings street(std::uint64_t seed, int walkers = 6, int frames = 120) {
  Random random(seed);
  Sightings seen;
  for (int frame = 0; frame < frames; ++frame) {
    for (int lane = 0; lane < walkers; ++lane) {
      const Box box = walking(100, 60.0F * lane, lane % 2 == 0 ? 2 : -1)(frame);
      const auto jittered = [&](float value) { return value + 1.5F * random.normal(); };
      if (random.chance(0.1F)) continue;
      seen.push_back({frame,
                      {{jittered(box.x1), jittered(box.y1), jittered(box.x2), jittered(box.y2)},
                       random.uniform(0.7F, 1)}});
    }
    const Box alarm = Box::around(random.uniform(0, 2000), random.uniform(0, 1000), 20, 40);
    if (random.chance(0.5F)) seen.push_back({frame, {alarm, random.uniform(0.3F, 0.8F)}});
  }
  return seen;
}

std::vector<std::pair<int, int>> frames_and_ids(const Tracks& tracks) {
  std::vector<std::pair<int, int>> pairs;
  pairs.reserve(tracks.boxes.size());
  for (const TrackedBox& each : tracks.boxes) pairs.emplace_back(each.frame, each.id);
  return pairs;
}

using Gains = std::vector<std::vector<int>>;

int best_by_trying_all(const Gains& gains, std::size_t row = 0, unsigned taken = 0) {
  if (row == gains.size()) return 0;
  int best = best_by_trying_all(gains, row + 1, taken);
  for (std::size_t column = 0; column < gains[row].size(); ++column) {
    if ((taken >> column & 1) != 0 || gains[row][column] <= 0) continue;
    best = std::max(best,
                    gains[row][column] + best_by_trying_all(gains, row + 1, taken | 1U << column));
  }
  return best;
}

TEST_CASE("the assignment has the largest gain that trying every pairing finds") {
  Assignment assignment;
  check_property(
      [&](std::uint64_t seed) {
        Random random(seed);
        const int columns = random.between(0, 6);
        Gains gains(random.between(0, 6), std::vector<int>(columns));
        assignment.start(columns);
        for (std::vector<int>& row : gains) {
          for (int column = 0; column < columns; ++column) {
            assignment.offer(column, row[column] = random.between(-5, 12));
          }
          assignment.add_row();
        }
        int total = 0;
        for (int row = 0; row < std::ssize(gains); ++row) {
          const int column = assignment.column_of(row);
          if (column == Assignment::kNone) continue;
          RC_ASSERT(assignment.row_of(column) == row);
          total += gains[row][column];
        }
        RC_ASSERT(total == best_by_trying_all(gains));
      },
      1000);
}

TEST_CASE("a file of up to three frames keeps every box as it is") {
  const Sightings seen = {{1, {{10, 10, 30, 50}, 0.9F}}, {1, {{100, 10, 120, 50}, 0.2F}},
                          {2, {{13, 11, 33, 51}, 0.9F}}, {2, {{98, 10, 119, 50}, 0.2F}},
                          {3, {{14, 10, 35, 50}, 0.9F}}, {3, {{300, 300, 320, 340}, 0.1F}}};
  const std::string expected =
      "1 1 10 10 30 50\n1 2 100 10 120 50\n2 1 13 11 33 51\n2 2 98 10 119 50\n"
      "3 1 14 10 35 50\n3 3 300 300 320 340\n";
  CHECK(format_tracks(track(seen).boxes, TrackFormat::kPlain) == expected);
  CHECK(format_tracks(track(seen, kOnline).boxes, TrackFormat::kPlain) == expected);
  CHECK(track({seen[0]}).ids == 1);
  CHECK(track({}).boxes.empty());
}

TEST_CASE("objects that cross keep their ids, even if they are hidden as they meet") {
  const auto right = walking(0, 0, 4);
  const auto left = walking(242, 3, -4);
  for (const int hidden : {0, 20}) {
    Sightings seen;
    add(seen, 0, 60, right);
    add(seen, 0, 30 - hidden / 2, left);
    add(seen, 31 + hidden / 2, 60, left);
    for (const TrackOptions& options : {TrackOptions{}, kOnline}) {
      const Tracks tracks = track(seen, options);
      CHECK(ids_on(tracks, right) == std::set{1});
      CHECK(ids_on(tracks, left) == std::set{2});
      CHECK(tracks.boxes.size() == (options.online ? 122 - hidden : 122));
    }
  }
}

TEST_CASE("frames with no detections age a track, and a short gap is filled on its line") {
  const auto walker = walking(0, 0, 2, 1);
  for (const int first : {0, 1000}) {
    for (const int gap : {1, 10, 11, 50, 51, 100'000}) {
      CAPTURE(gap);
      Sightings seen;
      add(seen, first, first + 14, walker);
      add(seen, first + 15 + gap, first + 29 + gap, walker);
      const Tracks tracks = track(seen);
      CHECK(tracks.ids == (gap <= 50 ? 1 : 2));
      CHECK(track(seen, kOnline).ids == tracks.ids);
      CHECK(tracks.filled == (gap <= 50 ? gap : 0));
      CHECK(tracks.boxes.front().frame == first);
      CHECK(std::ranges::all_of(tracks.boxes, [&](const TrackedBox& each) {
        return iou(each.box, walker(each.frame)) > 0.999F;
      }));
      CHECK(track(seen, {.max_gap = 0}).ids == 2);
    }
  }
}

TEST_CASE("a track survives a bounce, and a speed above its own size") {
  for (const float speed : {2.0F, 10.0F, 25.0F}) {
    CAPTURE(speed);
    const auto bouncing = [=](float frame) {
      return Box::around(speed * std::abs(std::fmod(frame, 60.0F) - 30), 0, 20, 20);
    };
    Sightings seen;
    add(seen, 0, 200, bouncing);
    add(seen, 0, 200, walking(0, 300, 0));
    for (const TrackOptions& options : {TrackOptions{}, kOnline}) {
      const Tracks tracks = track(seen, options);
      CHECK(tracks.ids == 2);
      CHECK(tracks.boxes.size() == seen.size());
      CHECK(std::ranges::count_if(tracks.boxes, [&](const TrackedBox& each) {
              return each.box == bouncing(each.frame);
            }) == 201);
    }
  }
}

TEST_CASE("boxes on every tenth frame make one track") {
  Sightings seen;
  add(seen, 0, 200, walking(0, 0, 1));
  std::erase_if(seen, [](const Sighting& each) { return each.frame % 10 != 0; });
  CHECK(track(seen).boxes.size() == 201);
  CHECK(track(seen, kOnline).ids == 1);
}

TEST_CASE("a weak but steady object is kept, and a lone box or a brief duplicate is not") {
  Sightings seen;
  add(seen, 1, 20, walking(0, 0, 2), 0.95F);
  add(seen, 1, 20, walking(0, 100, 2), 0.2F);
  add(seen, 9, 9, walking(500, 500, 0), 0.99F);
  add(seen, 12, 15, walking(3, 5, 2), 0.4F);
  for (const bool online : {false, true}) {
    const Tracks tracks = track(seen, {online});
    CHECK(tracks.boxes.size() == 40);
    CHECK(tracks.dropped == 5);
    CHECK(track(seen, {.online = online, .min_length = 1}).ids == 4);
  }
}

TEST_CASE("without scores, a box is half the evidence of a good one") {
  for (const int boxes : {8, 15, 16}) {
    CAPTURE(boxes);
    Sightings seen;
    add(seen, 1, 100, walking(0, 0, 2));
    for (int frame = 1; frame <= 10; ++frame) add(seen, frame, frame, walking(0, 500, 900));
    add(seen, 51, 50 + boxes, walking(0, 200, 2));
    CHECK(track(seen).ids == (boxes < 16 ? 1 : 2));
    seen[0].detection.score = 0.9F;
    CHECK(track(seen).ids == 2);
  }
}

TEST_CASE(
    "classes tell apart objects that turn back as they meet, and a track takes its commonest") {
  const auto from = [](float side) {
    return [=](float frame) { return Box::around(side * (1 + std::abs(frame - 10)), 0, 20, 20); };
  };
  Sightings seen;
  add(seen, 0, 20, from(-1), 1, 3);
  add(seen, 0, 20, from(1), 1, 5);
  seen[2].detection.label = 4;
  const Tracks tracks = track(seen);
  CHECK(ids_on(tracks, from(-1)) == std::set{1});
  CHECK(ids_on(tracks, from(1)) == std::set{2});
  for (const TrackedBox& each : tracks.boxes) CHECK(each.label == (each.id == 1 ? 3 : 5));
}

TEST_CASE("under a poor detector each walker has one id, and boxes nearer the truth") {
  const auto mean_overlap = [](const Tracks& tracks) {
    float total = 0;
    std::map<int, int> lanes;
    for (const TrackedBox& each : tracks.boxes) {
      const int lane =
          lanes.try_emplace(each.id, std::lround(each.box.centre_y() / 60)).first->second;
      total += iou(each.box, walking(100, 60.0F * lane, lane % 2 == 0 ? 2 : -1)(each.frame));
    }
    return total / tracks.boxes.size();
  };
  for (const int walkers : {6, 20, 300}) {
    const Sightings seen = street(walkers, walkers);
    const Tracks tracks = track(seen);
    CHECK(tracks.ids == walkers);
    CHECK(tracks.boxes.size() > 118 * walkers);
    CHECK(mean_overlap(tracks) > mean_overlap(track(seen, {.smooth = false})) + 0.05F);
  }
}

TEST_CASE(
    "the order of the lines, the first frame and the scales of scores and pixels do not matter") {
  check_property(
      [](std::uint64_t seed, bool online) {
        Sightings seen = street(seed);
        const Tracks tracks = track(seen, {online});
        Random(seed).shuffle(seen);
        RC_ASSERT(track(seen, {online}).boxes == tracks.boxes);

        for (Sighting& each : seen) {
          each.frame += 1000;
          each.detection.score *= 128;
          each.detection.box = each.detection.box.scaled(1.0F / 2048, 1.0F / 2048);
        }
        Tracks scaled = track(seen, {online});
        for (TrackedBox& each : scaled.boxes) each.frame -= 1000;
        RC_ASSERT(frames_and_ids(scaled) == frames_and_ids(tracks));
      },
      20);
}

TEST_CASE("online tracks do not depend on later frames") {
  check_property(
      [](std::uint64_t seed) {
        Sightings seen = street(seed);
        std::vector<TrackedBox> whole = track(seen, kOnline).boxes;
        const auto is_later = [end = Random(seed).between(0, 60)](const auto& each) {
          return each.frame > end;
        };
        std::erase_if(seen, is_later);
        std::erase_if(whole, is_later);
        RC_ASSERT(track(seen, kOnline).boxes == whole);
      },
      30);
}

TEST_CASE("an id is in a frame once, whatever the boxes") {
  check_property([](std::uint64_t seed, bool online) {
    Random random(seed);
    const auto any = [&] { return random.pick(std::array{0.0F, 1e-5F, 1.0F, 2.0F, 30.0F, 1e7F}); };
    Sightings seen(300);
    for (Sighting& each : seen) {
      const int frame = random.between(0, 40);
      each = {random.chance(0.9F) ? frame : std::numeric_limits<int>::max() - frame,
              {{-any(), -any(), any(), any()}, any() - any()}};
    }
    const Tracks tracks = track(seen, {online});
    const auto pairs = frames_and_ids(tracks);
    RC_ASSERT(std::ranges::adjacent_find(pairs, std::greater_equal{}) == pairs.end());
    RC_ASSERT(tracks.boxes.size() - tracks.filled + tracks.dropped + tracks.empty == seen.size());
    for (const TrackedBox& each : tracks.boxes) RC_ASSERT(std::isfinite(each.box.area()));
  });
}

TEST_CASE("a frame may have as many boxes as the limit, and no more") {
  CHECK(track(Sightings(kMaxBoxesInFrame, {7, {{0, 0, 1, 1}}})).ids == kMaxBoxesInFrame);
  CHECK_THROWS_WITH_AS(track(Sightings(kMaxBoxesInFrame + 1, {7, {{0, 0, 1, 1}}})),
                       doctest::Contains("frame 7 has 5001 boxes"), InputError);
}

TEST_CASE("a detections file reads the same however it was saved") {
  const Sightings expected = {{1, {{10, 20.5F, 40, 80}, 0.5F}}, {2, {{11, 21, 41, 81}, 0.75F}}};
  for (const std::string text : {
           "1 10 20.5 40 80 0.5\n2 11 21 41 81 0.75\n",
           "\uFEFF1 10 20.5 40 80 .5\r\n\r\n  2\t11  21\t\t41 81 +0.75 ",
           "# a comment, with 1 2 3\r1, 10, 20.5, 40, 80, 0.5,\r,,,\r2,11,21,41,81,0.75 # note",
           "sep=;\n1;10;20,5;40;80;0,5\n2;11;21;41;81;0,75\n",
           "\"1\",\"10\",\"20,5\",\"40\",\"80\",\"0,5\"\n2,11,21,41,81,\"0,75\"\n",
           "1.0e+00 1e1 2.05e1 4e1 8e1 5e-1\n2.0 11 21 41 81 0.75\n",
           "1,-1,10,20.5,30,59.5,0.5,-1,-1,-1\n2,-1,11,21,30,60,0.75,-1,-1,-1\n",
           "1,-1,10,20.5,30,59.5,0.5\n2,-1,11,21,30,60,0.75\n",
           "1,4,10,20.5,30,59.5,0.5,1,1\n2,4,11,21,30,60,0.75,1,1\n",
           "Camera 2\n\nFrame,X1,Y1,X2,Y2,Score\n1,10,20.5,40,80,0.5\n2,11,21,41,81,0.75\n",
           "# frame x y w h conf\n1 10 20.5 30 59.5 0.5\n2 11 21 30 60 0.75\n",
           ("class\tconf\tcx\tcy\tw\th\tframe id\nfire hydrant\t0.5\t25\t50.25\t30\t59.5\t1\n"
            "\t0.75\t26\t51\t30\t60\t2\n"),
           ",frame,xmin,ymin,xmax,ymax,confidence\n0,1,10,20.5,40,80,0.5\n1,2,11,21,41,81,0.75\n",
       }) {
    CAPTURE(text);
    CHECK(parse_detections(text, "d.txt") == expected);
  }
  CHECK(parse_detections("1 10 20.5 30 59.5 0.5\n2 11 21 30 60 0.75", "d.txt",
                         "frame,x,y,w,h,score") == expected);
  CHECK(parse_detections("0 -1 2 3 4", "d.txt") == Sightings{{0, {{-1, 2, 3, 4}, 1}}});
  CHECK(parse_detections("0 -1 2 3 4 0.5", "d.txt") == Sightings{{0, {{-1, 2, 3, 4}, 0.5F}}});
  CHECK(parse_detections("0 1 2 3 4\n1 1 2 3 4 70", "d.txt")[0].detection.score == 70);
  CHECK(parse_detections("# nothing\n", "d.txt").empty());
}

TEST_CASE("a malformed line is reported with its file, its number and the cause") {
  const std::pair<std::string, const char*> cases[] = {
      {"1 0 0 9 9\r\n\r\n2 0 0 9\r\n", "d.txt:3: it has 4 columns, and should have at least 5"},
      {"1 0 0 9 9\n2 0 0 9 9 1 1\n", "d.txt:2: it has 7 columns, and should have at most 6"},
      {"1 0 0 9 9\n2 0 O 9 9\n", "d.txt:2: column 3 is 'O', which is not a number"},
      {"one 0 0 9 9\n", "d.txt:1: column 1 is 'one'"},
      {"1,0,,9,9\n", "d.txt:1: column 3 is ''"},
      {"1\t\t5\t9\t9\t0.5\n", "or fill the empty cell between two of its tabs"},
      {"1,0,0,9,9,#N/A\n", "d.txt:1: column 6 is '#N/A'"},
      {"1 0 0 nan 9\n", "d.txt:1: column 4 is 'nan'"},
      {"1 0 0 9 9\nthe end\n", "d.txt:2: column 1 is 'the'"},
      {"hello\n1 0 0 9 9\n", "d.txt:1: expected 'frame x1 y1 x2 y2'"},
      {"1.5 0 0 9 9\n", "d.txt:1: the frame is 1.5"},
      {"-1 0 0 9 9\n", "d.txt:1: the frame is -1"},
      {"1 0 0 1e9 9\n", "d.txt:1: the coordinate 1000000000 is past the limit"},
      {"1 5 5 9 9\n2 50 5 9 9\n",
       "d.txt:2: x2 is less than x1; if the file holds width and height"},
      {"1 1 10 20 30 40\n", "d.txt:1: these 6 columns can be read in more than one way"},
      {"1 10 20 30 40 0.9 2\n", "d.txt:1: these 7 columns can be read in more than one way"},
      {"1,-1,0,0,9,9,1,-1,-1,-1\n2,-1,0,0,9,9\n", "d.txt:2: it has 6 columns"},
      {"1;0.5;0;1,234;9\n", "d.txt:1: the file has both '.' and ','"},
      {std::string("\xFF\xFE"
                   "1\0 \0",
                   6),
       "UTF-16"}};
  for (const auto& each : cases) {
    CHECK_THROWS_WITH_AS(parse_detections(each.first, "d.txt"), doctest::Contains(each.second),
                         InputError);
  }
}

TEST_CASE("tracks are written with the decimals that they need") {
  const std::vector<TrackedBox> boxes = {{7, 2, {-0.25F, 1.005F, 1920.125F, 100}},
                                         {8, 2, {0.000125F, -0.0000001F, 0.5F, 1}}};
  CHECK(format_tracks(boxes, TrackFormat::kPlain) ==
        "7 2 -0.25 1.005 1920.125 100\n8 2 0.000125 0 0.5 1\n");
  CHECK(format_tracks(boxes, TrackFormat::kMot) ==
        "7,2,-0.25,1.005,1920.375,98.995,1,-1,-1,-1\n8,2,0.000125,0,0.499875,1,1,-1,-1,-1\n");
}

TEST_CASE("the track command prints or saves tracks, and counts boxes with no area") {
  const testing::Shell shell;
  shell.write("d.txt", "3 14 10 34 50 0.9\n1 10 10 30 50 0.9\n1 5 5 5 9 0.9\n4 16 10 36 50 0.2\n");
  const testing::Ran ran = shell.run("synapsex track d.txt");
  CHECK(ran.status == 0);
  CHECK(ran.out == "1 1 10 10 30 50\n2 1 12 10 32 50\n3 1 14 10 34 50\n4 1 16 10 36 50\n");
  CHECK_CONTAINS(ran.err, "no area: 1");

  shell.output("synapsex track d.txt --online --min-score 0.5 --format mot --out t.txt");
  CHECK(shell.read("t.txt") == "1,1,10,10,20,40,1,-1,-1,-1\n3,1,14,10,20,40,1,-1,-1,-1\n");
  CHECK_CONTAINS(shell.output("synapsex track d.txt --json"), "\"filled\": 1");

  shell.write("signed.txt", "1 0 0 9 9 -0.5\n1 20 0 29 9 -0.1\n1 40 0 49 9 0.5\n");
  CHECK(shell.output("synapsex track signed.txt --min-score 0") == "1 1 40 0 49 9\n");
  CHECK(shell.output("synapsex track signed.txt --min-score -0.2") ==
        "1 1 20 0 29 9\n1 2 40 0 49 9\n");

  const std::string before = shell.read("d.txt");
  for (const std::string bad :
       {"d.txt --out ./d.txt", "d.txt --show", "none.txt", "d.txt --columns x"}) {
    CHECK(shell.run("synapsex track " + bad).status == 2);
  }
  CHECK(shell.read("d.txt") == before);
}

}  // namespace
}  // namespace synapsex::vision
