#include "sw/data/images.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/data/cache.hpp"

namespace synapsex::data {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kColourSample = 64;
constexpr nn::Shape kColourProbe{16, 16, 3};
/// Above the tint that JPEG or a scanner gives to a grey picture.
constexpr int kColourSpread = 20;

void require_image_shape(nn::Shape shape) {
  if (shape.channels != 1 && shape.channels != 3) {
    throw InputError("an image has 1 or 3 channels, but the network takes {}; change SET_SHAPE",
                     shape.channels);
  }
}

bool has_colour(std::span<const std::uint8_t> rgb) {
  for (std::size_t i = 0; i < rgb.size(); i += 3) {
    const auto [low, high] = std::minmax({rgb[i], rgb[i + 1], rgb[i + 2]});
    if (high - low > kColourSpread) return true;
  }
  return false;
}

}  // namespace

Picture read_image(const fs::path& file, std::optional<nn::Shape> shape) {
  if (shape) require_image_shape(*shape);
  const std::string bytes = read_file(file, kMaxImageFileBytes);
  const Imaging& codecs = imaging();
  try {
    return codecs.decode(bytes, shape);
  } catch (const std::exception& error) {
    throw InputError("{}: cannot read the image: {}", file.string(), error.what());
  }
}

LoadedImages read_images(std::span<const fs::path> files, nn::Shape shape, const Effort& effort,
                         const fs::path& cache_key) {
  require_image_shape(shape);
  const std::size_t size = shape.size();
  if (files.size() * size > kMaxLoadedBytes) {
    throw InputError("{} images of {}x{}x{} exceed the limit of {} GiB; use a smaller SET_SHAPE",
                     files.size(), shape.height, shape.width, shape.channels,
                     kMaxLoadedBytes >> 30);
  }
  LoadedImages loaded{.pixels = std::vector<std::uint8_t>(files.size() * size)};
  const Cache cache(cache_key, shape);
  std::vector<Stamp> stamps(files.size());
  for_each_index(files.size(), {effort.threads},
                 [&](std::size_t i) { stamps[i] = stamp(files[i]); });
  const std::vector<std::size_t> missing = cache.fill(stamps, loaded.pixels);
  loaded.from_cache = files.size() - missing.size();
  if (missing.empty()) return loaded;

  imaging();
  std::vector<std::string> errors(missing.size());
  for_each_index(missing.size(), effort, [&](std::size_t i) {
    try {
      std::ranges::copy(read_image(files[missing[i]], shape).pixels,
                        &loaded.pixels[missing[i] * size]);
    } catch (const InputError& error) {
      errors[i] = error.what();
      stamps[missing[i]] = kNoStamp;
    }
  });
  for (std::size_t i = 0; i < missing.size(); ++i) {
    if (!errors[i].empty()) loaded.failures[missing[i]] = std::move(errors[i]);
  }
  if (loaded.failures.size() < missing.size()) cache.store(stamps, loaded.pixels);
  return loaded;
}

void require_readable(std::span<const std::string> failures) {
  constexpr std::size_t kMaxListed = 20;
  if (failures.empty()) return;
  std::string listed;
  for (const std::string& failure : failures.first(std::min(failures.size(), kMaxListed))) {
    listed += "\n  " + failure;
  }
  throw InputError("{} image(s) cannot be read; repair or remove them:{}", failures.size(), listed);
}

bool are_colour(std::span<const fs::path> files, const Effort& effort, const fs::path& cache_key) {
  std::vector<fs::path> sample;
  for (const std::size_t index : spread(files.size(), kColourSample))
    sample.push_back(files[index]);
  const std::vector<std::uint8_t> pixels =
      read_images(sample, kColourProbe, effort, cache_key).pixels;
  const std::size_t size = kColourProbe.size();
  std::size_t colourful = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    colourful += has_colour(std::span(pixels).subspan(i * size, size)) ? 1 : 0;
  }
  return 10 * colourful > sample.size();
}

std::vector<std::size_t> spread(std::size_t count, std::size_t wanted) {
  std::vector<std::size_t> indices(std::min(count, wanted));
  for (std::size_t i = 0; i < indices.size(); ++i) {
    indices[i] = (2 * i + 1) * count / (2 * indices.size());
  }
  return indices;
}

}  // namespace synapsex::data
