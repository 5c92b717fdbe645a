// A cache file is a run of records, each a stamp and then an image. Its name carries the version.
#include "sw/data/cache.hpp"

#include <sys/stat.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <unordered_map>

#include "models/base/bytes.hpp"
#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/data/images.hpp"

namespace synapsex::data {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kCacheVersion = 2;
constexpr auto kCoarsestTick = 2000ms;  // of a file system's times
constexpr auto kKeptUnused = std::chrono::days(30);

}  // namespace

Stamp stamp(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return kNoStamp;
  // Unlike the modification time, the change time cannot be set back by `cp -p` or `touch`.
  const timespec changed = status.st_ctim;
  const auto age = std::chrono::system_clock::now().time_since_epoch() -
                   std::chrono::seconds(changed.tv_sec) - std::chrono::nanoseconds(changed.tv_nsec);
  if (std::chrono::abs(age) < (changed.tv_nsec == 0 ? kCoarsestTick : 20ms)) return kNoStamp;
  const std::int64_t state[] = {static_cast<std::int64_t>(status.st_ino),
                                status.st_size,
                                status.st_mtim.tv_sec,
                                status.st_mtim.tv_nsec,
                                changed.tv_sec,
                                changed.tv_nsec};
  return std::hash<std::string>{}(file.filename().string().append(chars_of(state)));
}

Stamp settled_stamp(const fs::path& file) {
  constexpr auto kStep = 20ms;
  for (auto waited = 0ms;; waited += kStep) {
    std::error_code missing;
    const Stamp found = stamp(file);
    if (found != kNoStamp || !fs::exists(file, missing) || waited > kCoarsestTick) return found;
    std::this_thread::sleep_for(kStep);
  }
}

fs::path cache_folder() {
  const char* xdg = std::getenv("XDG_CACHE_HOME");
  if (xdg != nullptr && xdg[0] == '/') return fs::path(xdg) / "synapsex";
  const char* home = std::getenv("HOME");
  return home != nullptr && home[0] == '/' ? fs::path(home) / ".cache/synapsex" : fs::path();
}

void remove_unused_cache_files() try {
  for (const fs::directory_entry& entry : fs::directory_iterator(cache_folder())) {
    if (fs::file_time_type::clock::now() - entry.last_write_time() > kKeptUnused) fs::remove(entry);
  }
} catch (const fs::filesystem_error&) {  // no cache folder, or a read-only one
}

Cache::Cache(const fs::path& key, nn::Shape shape) : image_bytes_(shape.size()) {
  const fs::path folder = cache_folder();
  if (key.empty() || folder.empty()) return;
  file_ = folder / fmt::format("{:016x}-{}x{}x{}-{}.v{}",
                               std::hash<std::string>{}(fs::weakly_canonical(key)), shape.height,
                               shape.width, shape.channels, kPreprocessing, kCacheVersion);
}

std::vector<std::size_t> Cache::fill(std::span<const Stamp> stamps,
                                     std::span<std::uint8_t> pixels) const {
  std::unordered_multimap<Stamp, std::size_t> wanted(stamps.size());
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    if (stamps[i] != kNoStamp) wanted.emplace(stamps[i], i);
  }
  std::vector<bool> found(stamps.size());
  std::ifstream records(file_, std::ios::binary);
  std::string image(image_bytes_, '\0');
  for (Stamp stored = 0; records.read(reinterpret_cast<char*>(&stored), sizeof stored) &&
                         records.read(image.data(), std::ssize(image));) {
    for (auto [match, end] = wanted.equal_range(stored); match != end; ++match) {
      image.copy(reinterpret_cast<char*>(&pixels[match->second * image_bytes_]), image_bytes_);
      found[match->second] = true;
    }
  }
  std::error_code ignored;
  fs::last_write_time(file_, fs::file_time_type::clock::now(), ignored);

  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    if (!found[i]) missing.push_back(i);
  }
  return missing;
}

void Cache::store(std::span<const Stamp> stamps, std::span<const std::uint8_t> pixels) const try {
  if (file_.empty()) return;
  fs::create_directories(file_.parent_path());
  remove_unused_cache_files();
  std::vector<std::string_view> pieces;
  pieces.reserve(2 * stamps.size());
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    pieces.push_back(chars_of(stamps.subspan(i, 1)));
    pieces.push_back(chars_of(pixels.subspan(i * image_bytes_, image_bytes_)));
  }
  write_pieces(file_, pieces);
} catch (const std::runtime_error&) {  // a read-only or full cache folder
}

}  // namespace synapsex::data
