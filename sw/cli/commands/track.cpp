#include "sw/jobs/track.hpp"

#include <cmath>

#include "models/base/stopwatch.hpp"
#include "sw/cli/command.hpp"
#include "sw/video/video.hpp"

namespace synapsex::cli {
namespace {

using report::Json;

/// Each id's class and span of frames.
Json::Array describe_tracks(const jobs::Tracked& tracked) {
  std::vector<std::pair<vision::TrackedBox, vision::TrackedBox>> ends(tracked.tracks.ids);
  for (const vision::TrackedBox& box : tracked.tracks.boxes) {
    auto& [first, last] = ends[box.id - 1];
    if (first.id == 0) first = box;
    last = box;
  }
  Json::Array tracks;
  for (const auto& [first, last] : ends) {
    tracks.push_back({{"id", first.id}, {"first_frame", first.frame}, {"last_frame", last.frame}});
    if (!tracked.class_names.empty()) tracks.back().add("label", tracked.class_names[last.label]);
  }
  return tracks;
}

Json to_json(const jobs::Tracked& tracked, double seconds) {
  const vision::Tracks& tracks = tracked.tracks;
  Json json{{"frames", tracks.frames},           {"boxes", tracks.boxes.size()},
            {"filled", tracks.filled},           {"dropped", tracks.dropped},
            {"skipped", tracks.empty},           {"seconds", seconds},
            {"tracks", describe_tracks(tracked)}};
  if (tracked.video_file.empty()) {
    json.add("tracking_seconds", tracked.tracking_seconds);
  } else {
    json.add("video", tracked.video_file);
  }
  if (!tracked.tracks_file.empty()) return json.add("out", tracked.tracks_file);
  Json::Array results;
  for (const auto& [frame, id, box, label] : tracks.boxes) {
    results.push_back(
        {{"frame", frame}, {"id", id}, {"box", Json::Array{box.x1, box.y1, box.x2, box.y2}}});
  }
  return json.add("results", std::move(results));
}

void note_what_was_left_out(const vision::Tracks& tracks, Terminal& terminal) {
  if (tracks.empty > 0)
    terminal.note(fmt::format("Boxes skipped for having no area: {}", tracks.empty));
  if (tracks.dropped > 0) {
    terminal.note(fmt::format(
        "Boxes left out as likely false alarms: {} (--min-length 1 keeps all)", tracks.dropped));
  }
}

class Track final : public Command {
 public:
  Description describe() override {
    settings.engine = "tlm";
    return {
        "track",
        "Follow objects through a detections file or a video",
        "synapsex track detections.txt --format mot --out tracks.txt",
        kEngine | kHardware | kModel,
        {{"FILE", &request_.input,
          "Lines of 'frame x1 y1 x2 y2 [score]', MOTChallenge, or a video"},
         {"--out", &request_.out,
          "Write the tracks here (default: standard output, or NAME_tracked.txt for a video)",
          "FILE"},
         {"--format", &format_, "Of the tracks", "", {"plain", "mot"}},
         {"--online", &request_.options.online, "Use no future frames"},
         {.name = "--max-gap",
          .value = &request_.options.max_gap,
          .help = "Frames for which an object may be hidden and keep its id",
          .most = 1000},
         {.name = "--min-length",
          .value = &request_.options.min_length,
          .help = "Boxes that a track needs (default: judged from the data)",
          .least = 1},
         {.name = "--min-score",
          .value = &min_score_,
          .help = "Ignore weaker boxes (default: none, or 0.3 for a video)",
          .placeholder = "X",
          .least = std::numeric_limits<float>::lowest()},
         {"--no-smooth", &no_smooth_, "Keep each detected box exactly"},
         {"--columns", &request_.columns, "What a file's columns hold, such as frame,x,y,w,h",
          "NAMES"},
         {"--video", &request_.video, "The annotated video (default: NAME_tracked.mp4)", "FILE"},
         {"--prefix", &request_.prefix, "The saved detector for a video", "P"},
         {"--show", &request_.show, "Watch the video in a window, which q closes"}}};
  }

  int run(Terminal& terminal) override {
    request_.format = format_ == "mot" ? vision::TrackFormat::kMot : vision::TrackFormat::kPlain;
    request_.options.smooth = !no_smooth_;
    if (!std::isnan(min_score_)) request_.min_score = min_score_;
    const Stopwatch stopwatch;
    const jobs::Tracked tracked = video::is_video(request_.input)
                                      ? jobs::track_video(settings, request_, terminal.observer())
                                      : jobs::track_file(request_, terminal.observer());
    const double seconds = stopwatch.seconds();
    note_what_was_left_out(tracked.tracks, terminal);
    if (terminal.json()) {
      terminal.result(to_json(tracked, seconds));
    } else if (tracked.tracks_file.empty()) {
      terminal.write(vision::format_tracks(tracked.tracks.boxes, request_.format));
    } else {
      terminal.print(
          "Wrote {} tracks over {} frames to {}{}{} ({:.0f} frames a second)\n", tracked.tracks.ids,
          tracked.tracks.frames, printable(tracked.tracks_file.string()),
          tracked.video_file.empty() ? "" : " and ", printable(tracked.video_file.string()),
          static_cast<double>(tracked.tracks.frames) / seconds);
    }
    return kSuccess;
  }

 private:
  jobs::TrackRequest request_;
  std::string format_ = "plain";
  double min_score_ = NAN;
  bool no_smooth_ = false;
};

}  // namespace

std::unique_ptr<Command> track_command() { return std::make_unique<Track>(); }

}  // namespace synapsex::cli
