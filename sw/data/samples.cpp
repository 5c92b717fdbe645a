#include "sw/data/samples.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>
#include <set>

#include "models/base/error.hpp"
#include "models/base/random.hpp"
#include "sw/data/folders.hpp"
#include "sw/data/imaging.hpp"

namespace synapsex::data {
namespace {

namespace fs = std::filesystem;

constexpr int kDefaultLetters = 200;
constexpr nn::Shape kFashionShape{28, 28, 1};
constexpr std::size_t kMaxIdxBytes = 256U << 20;

struct Samples {
  std::vector<std::string> class_names;
  std::vector<int> labels;
  std::function<Picture(std::size_t)> picture;
};

Samples letters(const SampleRequest& request, bool test) {
  Samples samples{.class_names = {"A", "B", "C"}};
  const int count = 3 * (request.per_class > 0 ? request.per_class : kDefaultLetters);
  for (int i = 0; i < count; ++i) samples.labels.push_back(i % 3);
  samples.picture = [seed = request.seed, test](std::size_t index) {
    return imaging().draw_letter("ABC"[index % 3], Random(seed, 2 * index + (test ? 1 : 0)).bits());
  };
  return samples;
}

/// The bytes after the header of a compressed IDX file of unsigned bytes.
std::string read_idx(const fs::path& path, int dimensions) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) {
    throw InputError("{}: cannot read it; install the package dataset-fashion-mnist",
                     path.string());
  }
  std::string bytes;
  char block[1 << 16];
  int count = 0;
  while (bytes.size() < kMaxIdxBytes && (count = gzread(file.get(), block, sizeof block)) > 0) {
    bytes.append(block, count);
  }
  const std::size_t header = 4 + 4 * dimensions;
  if (count != 0 || bytes.size() < header ||
      !bytes.starts_with(std::string{0, 0, 8, static_cast<char>(dimensions)})) {
    throw InputError("{}: not a whole IDX file; install it again", path.string());
  }
  return bytes.erase(0, header);
}

Samples fashion_mnist(const SampleRequest& request, bool test) {
  const std::string stem = request.source / (test ? "t10k" : "train");
  const std::string labels = read_idx(stem + "-labels-idx1-ubyte.gz", 1);
  const auto pixels = std::make_shared<std::string>(read_idx(stem + "-images-idx3-ubyte.gz", 3));
  const std::size_t size = kFashionShape.size();
  if (pixels->size() != labels.size() * size ||
      std::ranges::any_of(labels, [](unsigned char label) { return label > 9; })) {
    throw InputError("{}: its images and labels do not agree; install it again", stem);
  }
  return {.class_names = {"t-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt",
                          "sneaker", "bag", "ankle-boot"},
          .labels = {labels.begin(), labels.end()},
          .picture = [pixels, size](std::size_t index) {
            const char* first = pixels->data() + index * size;
            return Picture{kFashionShape, {first, first + size}};
          }};
}

constexpr std::pair<std::string_view, Samples (*)(const SampleRequest&, bool)> kSets[] = {
    {"letters", letters}, {"fashion-mnist", fashion_mnist}};

/// Removes the files that write_split names, and the folders which that leaves empty.
void remove_earlier(const fs::path& split) {
  std::set<fs::path> folders;
  for (const fs::path& file : list_images(split).files) {
    const std::string stem = file.stem();
    const std::string set = stem.substr(0, stem.find_last_not_of("0123456789"));
    if (file.extension() == ".png" && std::ranges::count(sample_names(), set) > 0) {
      fs::remove(file);
      folders.insert(file.parent_path());
    }
  }
  std::error_code not_empty;
  for (const fs::path& folder : folders) fs::remove(folder, not_empty);
}

std::size_t write_split(const SampleRequest& request, const Samples& samples, const fs::path& split,
                        const Effort& effort) {
  if (fs::exists(split)) remove_earlier(split);
  for (const std::string& name : samples.class_names) fs::create_directories(split / name);
  std::vector<std::size_t> chosen;
  std::vector<int> taken(samples.class_names.size());
  for (std::size_t i = 0; i < samples.labels.size(); ++i) {
    if (request.per_class == 0 || taken[samples.labels[i]]++ < request.per_class)
      chosen.push_back(i);
  }
  const Imaging& codecs = imaging();
  for_each_index(chosen.size(), effort, [&](std::size_t i) {
    const std::size_t index = chosen[i];
    const fs::path file = split / samples.class_names[samples.labels[index]] /
                          fmt::format("{}-{:05}.png", request.name, index);
    // Not write_file: a flush to disk for each of 70,000 files would take minutes.
    std::ofstream stream(file, std::ios::binary);
    if (!(stream << codecs.encode(samples.picture(index), ".png") << std::flush)) {
      throw InputError("{}: cannot write it: {}", file.string(), std::strerror(errno));
    }
  });
  return chosen.size();
}

}  // namespace

std::vector<std::string> sample_names() {
  std::vector<std::string> names;
  for (const auto& [name, make] : kSets) names.emplace_back(name);
  return names;
}

SampleSummary write_samples(const SampleRequest& request, const Effort& effort) {
  const auto* set =
      std::ranges::find(kSets, request.name, [](const auto& row) { return row.first; });
  if (set == std::end(kSets)) throw InputError("there is no data set '{}'", request.name);
  const fs::path training_folder = request.folder / "train";
  const fs::path test_folder = request.folder / "test";
  for (const fs::path& split : {training_folder, test_folder}) {
    if (!request.force && fs::exists(split) && !fs::is_empty(split)) {
      throw InputError("{}: it is not empty; choose another folder, or add --force",
                       split.string());
    }
  }
  const Samples training = set->second(request, false);
  const Samples test = set->second(request, true);
  return {training.class_names, write_split(request, training, training_folder, effort),
          write_split(request, test, test_folder, effort)};
}

}  // namespace synapsex::data
