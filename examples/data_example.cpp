// Reads a folder of classes as 8x8 grey pictures, and prints each class's mean brightness.
#include <cstdio>
#include <exception>
#include <numeric>

#include "sw/data/folders.hpp"
#include "sw/data/images.hpp"

int main(int argc, char** argv) try {
  namespace data = synapsex::data;
  if (argc != 2) {
    std::fputs("usage: data_example FOLDER\n", stderr);
    return 2;
  }
  const data::ClassFolders found = data::list_classes(argv[1]);
  std::vector<double> sums(found.class_names.size());
  std::vector<double> counts(sums.size());
  for (std::size_t i = 0; i < found.files.size(); ++i) {
    const data::Picture picture = data::read_image(found.files[i], {{8, 8, 1}});
    sums[found.labels[i]] += std::accumulate(picture.pixels.begin(), picture.pixels.end(), 0);
    counts[found.labels[i]] += picture.shape.size();
  }
  for (std::size_t label = 0; label < sums.size(); ++label) {
    std::printf("%s: %.0f\n", found.class_names[label].c_str(), sums[label] / counts[label]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
