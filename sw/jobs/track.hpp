// Follows objects through a detections file or a video. docs/tracking.md describes it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sw/jobs/job.hpp"
#include "sw/vision/tracks_file.hpp"

namespace synapsex::jobs {

struct TrackRequest {
  std::filesystem::path input;
  std::filesystem::path out;  ///< the tracks; of a video, also the annotated one if so named
  vision::TrackFormat format = vision::TrackFormat::kPlain;
  vision::TrackOptions options;
  std::optional<double> min_score;  ///< else all of a file's boxes, or the detector's default
  std::string columns;              ///< of a detections file
  std::filesystem::path video;      ///< the annotated one
  std::string prefix = "detector";
  bool show = false;
};

struct Tracked {
  vision::Tracks tracks;
  std::vector<std::string> class_names;  ///< of a video
  std::filesystem::path tracks_file;     ///< empty if none was asked for
  std::filesystem::path video_file;
  double tracking_seconds = 0;  ///< of a file: without reading and writing it
};

Tracked track_file(const TrackRequest& request, const Observer& observer);
Tracked track_video(const Settings& settings, const TrackRequest& request,
                    const Observer& observer);

}  // namespace synapsex::jobs
