#include "project.hpp"

#include <fstream>

#include "models/base/random.hpp"

namespace synapsex::testing {

Project::Project(const std::vector<std::pair<std::string, int>>& classes) {
  setenv("XDG_CACHE_HOME", path(".cache").c_str(), 1);
  Random random(1);
  int label = 0;
  for (const auto& [name, count] : classes) {
    std::filesystem::create_directories(path("data") / name);
    for (int i = 0; i < count; ++i) {
      std::ofstream image(path(fmt::format("data/{}/{}.pgm", name, i)));
      image << "P5 8 8 255\n";
      for (int pixel = 0; pixel < 64; ++pixel) {
        image.put(static_cast<char>(random.below(50) + (pixel / 16 == label % 4 ? 200 : 0)));
      }
    }
    ++label;
  }
}

jobs::TrainResult Project::train(std::string_view program, jobs::TrainRequest request) {
  write("train.asm", program);
  request.data = path("data");
  request.program = path("train.asm");
  return jobs::train(settings, request, observer);
}

jobs::TestResult Project::test() {
  return jobs::test(settings, {.data = path("data"), .checked = 1}, observer);
}

report::Json Project::json(const std::string& command) const {
  output(command + " --json > .result");
  return report::Json::read(path(".result"));
}

}  // namespace synapsex::testing
