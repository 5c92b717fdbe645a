// Preprocessed images, kept in the user's cache folder. Losing it costs time and nothing else, so
// no failure here is an error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "models/nn/graph.hpp"

namespace synapsex::data {

/// Stands for one state of one file.
using Stamp = std::uint64_t;
inline constexpr Stamp kNoStamp = 0;

/// kNoStamp if the file is missing, or so fresh that another change might not show in its times.
Stamp stamp(const std::filesystem::path& file);

/// The same, but it waits out a fresh file, which takes two seconds at most.
Stamp settled_stamp(const std::filesystem::path& file);

/// Empty if the user has none.
std::filesystem::path cache_folder();
/// Those that have not been touched for 30 days.
void remove_unused_cache_files();

class Cache {
 public:
  /// An empty key gives a cache that holds nothing.
  Cache(const std::filesystem::path& key, nn::Shape shape);

  /// Copies the images that it has into their places, and returns the indices of the others.
  [[nodiscard]] std::vector<std::size_t> fill(std::span<const Stamp> stamps,
                                              std::span<std::uint8_t> pixels) const;
  void store(std::span<const Stamp> stamps, std::span<const std::uint8_t> pixels) const;

 private:
  std::filesystem::path file_;
  std::size_t image_bytes_;
};

}  // namespace synapsex::data
