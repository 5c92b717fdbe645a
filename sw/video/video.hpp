// Video files. FFmpeg's libraries are slow to load, so they live in a module that is opened on
// first use. Everything here throws InputError, also in a build without them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "sw/data/imaging.hpp"

namespace synapsex::video {

inline constexpr std::int64_t kMaxFramePixels = std::int64_t{1} << 26;

/// Whether this build can read and write video.
bool available();

/// Judges by the extension.
bool is_video(const std::filesystem::path& file);

class Reader {
 public:
  virtual ~Reader() = default;
  [[nodiscard]] virtual double frames_per_second() const = 0;
  /// What the file's header promises, for a progress bar; 0 if it does not say.
  [[nodiscard]] virtual std::int64_t expected_frames() const = 0;
  /// Whether any of the file read so far was cut short or could not be decoded.
  [[nodiscard]] virtual bool damaged() const = 0;
  /// The next frame in RGB, upright and of the first frame's size. False at the end.
  virtual bool read(data::Picture& frame) = 0;
};

std::unique_ptr<Reader> open(const std::filesystem::path& file);

/// The file appears only when `finish` succeeds; until then an earlier one stays as it was.
class Writer {
 public:
  virtual ~Writer() = default;
  /// Grey or RGB, and stretched to the first frame's size. An odd side grows by one pixel.
  virtual void write(const data::Picture& frame) = 0;
  /// Call it once, after at least one frame.
  virtual void finish() = 0;
};

/// H.264 in the container that the extension names: .mp4, .mov, .mkv or .avi.
std::unique_ptr<Writer> create(const std::filesystem::path& file, double frames_per_second);

}  // namespace synapsex::video

extern "C" {
synapsex::video::Reader* synapsex_open_video(const std::filesystem::path& file);
synapsex::video::Writer* synapsex_create_video(const std::filesystem::path& file,
                                               double frames_per_second);
}
