#pragma once

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cstdlib>

#include "sw/jobs/classify.hpp"
#include "sw/jobs/train.hpp"
#include "sw/report/json.hpp"
#include "tests/support/shell.hpp"

namespace synapsex::testing {

/// Two tiny networks with a gap in their ids and different input shapes.
inline constexpr std::string_view kTinyProgram = R"(
  OP_NEUR CONFIG_ANN 0 SET_SHAPE 8 8 1
  OP_NEUR CONFIG_ANN 0 CREATE_LAYER 64 32 LEAKYRELU
  OP_NEUR CONFIG_ANN 0 FINALIZE 0.1
  OP_NEUR TRAIN_ANN 0 3 0.01 8
  OP_NEUR CONFIG_ANN 5 SET_SHAPE 4 4 1
  OP_NEUR CONFIG_ANN 5 ADD_LAYER 32 RELU
  OP_NEUR CONFIG_ANN 5 FINALIZE
  OP_NEUR TRAIN_ANN 5 3 0.01 8
  OP_NEUR SAVE_ALL
)";

/// A folder with data/ in it: 8x8 pictures of noise, in which class k has its kth quarter lit.
class Project : public Shell {
 public:
  jobs::Settings settings{.engine = "tlm", .model = path(), .jobs = 1};
  std::string notes;
  jobs::Observer observer{.note = [this](std::string_view line) { notes += line; }};

  explicit Project(const std::vector<std::pair<std::string, int>>& classes = {
                       {"a", 5}, {"b", 5}, {"c", 5}});

  /// In this process, which is quicker than the command.
  jobs::TrainResult train(std::string_view program = kTinyProgram, jobs::TrainRequest request = {});
  jobs::TestResult test();
  /// The standard output of a command that must succeed.
  [[nodiscard]] report::Json json(const std::string& command) const;
};

template <typename T>
const T& get(const report::Json& object, std::string_view key) {
  const T* value = object.find<T>(key);
  if (value == nullptr)
    throw std::runtime_error(fmt::format("no such '{}' in {}", key, object.text()));
  return *value;
}

}  // namespace synapsex::testing
