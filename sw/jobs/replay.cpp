#include "sw/jobs/replay.hpp"

namespace synapsex::jobs {

Replay::Replay(sim::Engine& engine, sim::Console console)
    : engine_(&engine), console_(std::move(console)) {}

void Replay::connect(npu::HostHandler host) {
  host_ = std::move(host);
  remember(true);
  attach();
}

void Replay::attach() {
  engine_->set_host([this](isa::Command command, const isa::Operands& operands) {
    if (next_answer_ < answers_.size()) return repeat();
    remember(host_(command, operands));
    return answers_.back().succeeded;
  });
  engine_->set_console({[this] {
                          if (next_input_ == input_.size()) {
                            input_.push_back(console_.read ? console_.read() : -1);
                          }
                          return input_[next_input_++];
                        },
                        [this](char byte, bool is_error) {
                          if (++output_made_ <= output_shown_) return;
                          output_shown_ = output_made_;
                          if (console_.write) console_.write(byte, is_error);
                        }});
}

void Replay::rewind(sim::Engine& engine) {
  engine_ = &engine;
  attach();
  next_answer_ = next_input_ = output_made_ = 0;
  repeat();
}

void Replay::remember(bool succeeded) {
  Answer& answer = answers_.emplace_back(Answer{succeeded});
  for (const isa::Region& region : std::exchange(written_, {})) {
    answer.writes.emplace_back(region.base, engine_->read(region.base, region.size));
  }
  next_answer_ = answers_.size();
}

bool Replay::repeat() {
  const Answer& answer = answers_[next_answer_++];
  for (const auto& [address, bytes] : answer.writes) engine_->write(address, bytes);
  return answer.succeeded;
}

const std::uint8_t* Replay::readable(std::uint32_t address, std::uint32_t size) {
  return engine_->memory().readable(address, size);
}

std::uint8_t* Replay::writable(std::uint32_t address, std::uint32_t size) {
  std::uint8_t* bytes = engine_->memory().writable(address, size);
  if (bytes != nullptr) written_.push_back({address, size});
  return bytes;
}

}  // namespace synapsex::jobs
