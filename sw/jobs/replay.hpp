// Lets a program run a second time, exactly as before, without its effects happening twice.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/engine/engine.hpp"

namespace synapsex::jobs {

/// Stands between an engine and the outside. After rewind() it repeats the input and the host's
/// answers of the first run, and drops the output that was already shown; then it goes on live.
class Replay : public Memory {
 public:
  Replay(sim::Engine& engine, sim::Console console);

  /// Takes the real handler, which must reach the engine's memory through this object.
  void connect(npu::HostHandler host);
  /// Starts again, on an engine that has the same program newly loaded.
  void rewind(sim::Engine& engine);

  const std::uint8_t* readable(std::uint32_t address, std::uint32_t size) override;
  std::uint8_t* writable(std::uint32_t address, std::uint32_t size) override;

 private:
  struct Answer {
    bool succeeded = true;
    std::vector<std::pair<std::uint32_t, std::vector<std::uint8_t>>> writes;
  };
  void remember(bool succeeded);
  bool repeat();
  void attach();

  sim::Engine* engine_;
  sim::Console console_;
  npu::HostHandler host_;
  std::vector<isa::Region> written_;
  std::vector<Answer> answers_;  ///< the first holds what the host wrote before any command
  std::vector<int> input_;
  std::size_t next_answer_ = 0;
  std::size_t next_input_ = 0;
  std::uint64_t output_shown_ = 0;
  std::uint64_t output_made_ = 0;
};

}  // namespace synapsex::jobs
