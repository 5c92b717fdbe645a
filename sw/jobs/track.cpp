#include "sw/jobs/track.hpp"

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/stopwatch.hpp"
#include "sw/video/video.hpp"
#include "sw/vision/detections_file.hpp"

namespace synapsex::jobs {

Tracked track_file(const TrackRequest& request, const Observer& observer) {
  const std::string name = request.input.string();
  if (request.show || !request.video.empty() || video::is_video(request.out)) {
    throw InputError("{}: a detections file has no pictures to show or annotate; give a video",
                     name);
  }
  refuse_to_replace(request.out, {request.input});
  std::vector<vision::Sighting> sightings = vision::parse_detections(
      read_file(request.input, vision::kMaxDetectionsFileBytes), name, request.columns);
  if (request.min_score) {
    std::erase_if(sightings, [least = static_cast<float>(*request.min_score)](const auto& each) {
      return each.detection.score < least;
    });
  }
  if (sightings.empty()) observer.note(fmt::format("{}: it has no boxes to track", name));

  Tracked tracked{.tracks_file = request.out};
  const Stopwatch stopwatch;
  try {
    tracked.tracks = vision::track(std::move(sightings), request.options, observer.interrupt);
  } catch (const InputError& error) {
    throw InputError("{}: {}", name, error.what());
  }
  tracked.tracking_seconds = stopwatch.seconds();
  if (!request.out.empty()) {
    write_file(request.out, vision::format_tracks(tracked.tracks.boxes, request.format));
  }
  return tracked;
}

}  // namespace synapsex::jobs
