// Instructions as text, with the program's own names.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "models/image/image.hpp"
#include "sim/engine/engine.hpp"

namespace synapsex::sim {

/// As isa::disassemble, with a label for a target and OP_NEUR's name for a command.
std::string explain_instruction(const Image& image, std::uint32_t word, std::uint32_t pc);

/// The keywords of a command, such as "INFER_ANN" or "CONFIG_ANN ADD_LAYER"; empty if unknown.
std::string command_name(isa::Command command);

/// One line for each instruction that retires outside the boot ROM.
class InstructionTrace : public Observer {
 public:
  InstructionTrace(const Image& image, std::uint64_t max_lines,
                   std::function<void(std::string_view)> write);
  bool retired(const isa::Retirement& retirement, std::uint64_t cycle) override;

 private:
  /// The parts of a line that are the same each time that an instruction runs.
  struct Text {
    std::uint32_t word = 0;
    std::string instruction;
    std::string source;
  };
  const Text& text_of(const isa::Retirement& retirement);

  const Image& image_;
  std::uint64_t max_lines_;
  std::uint64_t lines_ = 0;
  std::function<void(std::string_view)> write_;
  std::unordered_map<std::uint32_t, Text> texts_;  ///< by pc
};

}  // namespace synapsex::sim
