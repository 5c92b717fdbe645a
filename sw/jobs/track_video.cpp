#include <algorithm>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/data/drawing.hpp"
#include "sw/jobs/detector.hpp"
#include "sw/jobs/track.hpp"
#include "sw/video/video.hpp"
#include "sw/video/window.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

/// An output that the user did not name goes beside the one that they did.
void name_outputs(const TrackRequest& request, Tracked& tracked) {
  const bool out_is_video = video::is_video(request.out);
  if (out_is_video && !request.video.empty()) {
    throw InputError("--out and --video both name a video; give --out a text file for the tracks");
  }
  tracked.video_file = out_is_video ? request.out : request.video;
  if (!out_is_video) tracked.tracks_file = request.out;
  const fs::path folder = (request.out.empty() ? request.video : request.out).parent_path();
  const std::string usual = (folder / request.input.stem()).string() + "_tracked";
  if (tracked.video_file.empty()) tracked.video_file = usual + ".mp4";
  if (tracked.tracks_file.empty()) tracked.tracks_file = usual + ".txt";
  // Both are written last, so a bad name must show before the work.
  for (const fs::path& file : {tracked.video_file, tracked.tracks_file}) {
    refuse_to_replace(file, {request.input});
    if (fs::is_directory(file)) {
      throw InputError("{}: it is a folder; name a file in it", file.string());
    }
    if (const fs::path parent = fs::absolute(file).parent_path(); !fs::is_directory(parent)) {
      throw InputError("{}: there is no such folder", parent.string());
    }
  }
}

/// Calls `visit` with each frame and its number, from 1. Returns whether the file is damaged.
bool for_each_frame(video::Reader& reader, const std::string& stage, const Observer& observer,
                    const std::function<void(int, data::Picture&)>& visit) {
  data::Picture picture;
  const auto expected = static_cast<double>(reader.expected_frames());
  for (int frame = 1; reader.read(picture); ++frame) {
    if (observer.cancelled()) throw std::runtime_error("interrupted");
    visit(frame, picture);
    observer.progress({stage, expected > 0 ? frame / expected : 0, fmt::format("frame {}", frame)});
  }
  return reader.damaged();
}

/// Where annotated frames go: to the file, and to the window while it is open.
class Screening {
 public:
  Screening(const TrackRequest& request, const fs::path& file, double frames_per_second,
            const std::vector<std::string>& class_names)
      : class_names_(class_names),
        frame_seconds_(1 / frames_per_second),
        writer_(video::create(file, frames_per_second)),
        window_(request.show ? video::open_window(request.input.filename().string()) : nullptr) {}

  /// Only for the window, and at once.
  void preview(data::Picture& picture, std::span<const vision::Detection> detections) {
    if (!window_) return;
    std::vector<data::Annotation> annotations;
    for (const auto& [box, score, label] : detections) {
      annotations.push_back(
          {box.x1, box.y1, box.x2, box.y2, class_names_[label], static_cast<std::size_t>(label)});
    }
    data::annotate(picture, annotations);
    show(picture, 0);
  }

  void add(data::Picture& picture, std::span<const vision::TrackedBox> boxes) {
    std::vector<data::Annotation> annotations;
    for (const auto& [frame, id, box, label] : boxes) {
      annotations.push_back({box.x1, box.y1, box.x2, box.y2,
                             fmt::format("{} {}", class_names_[label], id),
                             static_cast<std::size_t>(id)});
    }
    data::annotate(picture, annotations);
    writer_->write(picture);
    show(picture, frame_seconds_);
  }

  void finish() { writer_->finish(); }

 private:
  void show(const data::Picture& picture, double seconds) {
    if (window_ && !window_->show(picture, seconds)) window_.reset();
  }

  const std::vector<std::string>& class_names_;
  double frame_seconds_;
  std::unique_ptr<video::Writer> writer_;
  std::unique_ptr<video::Window> window_;
};

}  // namespace

Tracked track_video(const Settings& settings, const TrackRequest& request,
                    const Observer& observer) {
  const std::string name = request.input.string();
  if (!request.columns.empty()) throw InputError("{}: a video has no --columns", name);
  Tracked tracked;
  name_outputs(request, tracked);
  std::unique_ptr<video::Reader> reader = video::open(request.input);
  Screening screening(request, tracked.video_file, reader->frames_per_second(),
                      tracked.class_names);
  DetectorOptions options{.prefix = request.prefix};
  options.min_score = request.min_score.value_or(options.min_score);
  if (options.min_score < 0 || options.min_score > 1) {
    throw InputError("the detector's scores run from 0 to 1, and so does --min-score for a video");
  }
  Detector detector(settings, options, observer);
  tracked.class_names = detector.class_names();

  vision::TrackBuilder builder(request.options);
  const bool damaged =
      for_each_frame(*reader, "Detecting", observer, [&](int frame, data::Picture& picture) {
        const std::vector<vision::Detection> detections = detector(picture);
        const std::span<const vision::TrackedBox> boxes = builder.add(frame, detections);
        request.options.online ? screening.add(picture, boxes)
                               : screening.preview(picture, detections);
      });
  tracked.tracks = builder.finish();
  if (tracked.tracks.frames == 0) throw InputError("{}: no frame of it can be read", name);
  if (damaged) {
    observer.note(fmt::format("{}: it is damaged or cut short; {} frames could be read", name,
                              tracked.tracks.frames));
  }

  if (tracked.tracks.ids == 0 && tracked.tracks.dropped == 0) {
    observer.note(fmt::format("{}: nothing in it has a score of {} or more; see --min-score", name,
                              options.min_score));
  }

  if (!request.options.online) {
    reader = video::open(request.input);
    for_each_frame(*reader, "Drawing", observer, [&](int frame, data::Picture& picture) {
      const auto [first, last] = std::equal_range(
          tracked.tracks.boxes.begin(), tracked.tracks.boxes.end(), vision::TrackedBox{frame},
          [](const auto& a, const auto& b) { return a.frame < b.frame; });
      screening.add(picture, {first, last});
    });
  }
  write_file(tracked.tracks_file, vision::format_tracks(tracked.tracks.boxes, request.format));
  screening.finish();
  return tracked;
}

}  // namespace synapsex::jobs
