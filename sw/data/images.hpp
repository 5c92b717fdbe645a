// Image files as network inputs. docs/data.md describes the preprocessing and the cache.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sw/data/imaging.hpp"
#include "sw/data/parallel.hpp"

namespace synapsex::data {

/// Checkpoints store this name. A change to what `read_image` gives needs a new one.
inline constexpr std::string_view kPreprocessing = "stretch-1";
inline constexpr std::uintmax_t kMaxImageFileBytes = 1U << 30;
inline constexpr std::uint64_t kMaxLoadedBytes = std::uint64_t{8} << 30;

/// As a viewer shows it, stretched to `shape` if one is given. Throws InputError.
Picture read_image(const std::filesystem::path& file, std::optional<nn::Shape> shape = {});

struct LoadedImages {
  std::vector<std::uint8_t> pixels;             ///< every file's, end to end; zeros if unreadable
  std::map<std::size_t, std::string> failures;  ///< messages, by the index of the file
  std::size_t from_cache = 0;
};

/// With a `cache_key`, such as the folder they came from, unchanged files are decoded only once.
LoadedImages read_images(std::span<const std::filesystem::path> files, nn::Shape shape,
                         const Effort& effort, const std::filesystem::path& cache_key = {});

/// Throws InputError, listing the first of these messages, unless there are none.
void require_readable(std::span<const std::string> failures);

/// Judges by the pixels of a sample, since grey pictures are often stored as RGB.
bool are_colour(std::span<const std::filesystem::path> files, const Effort& effort,
                const std::filesystem::path& cache_key = {});

/// `wanted` indices below `count`, evenly spaced; all of them if there are no more.
std::vector<std::size_t> spread(std::size_t count, std::size_t wanted);

}  // namespace synapsex::data
