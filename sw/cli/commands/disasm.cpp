#include "models/isa/instructions.hpp"
#include "sw/cli/command.hpp"
#include "sw/jobs/assemble.hpp"
#include "sw/jobs/machine.hpp"

namespace synapsex::cli {
namespace {

std::string line_text(const jobs::ListedInstruction& line) {
  std::string text;
  for (const std::string& label : line.labels) text += label + ":\n";
  text += fmt::format("  {:08x}  {:08x}  ", line.address, line.word);
  std::string remark = line.meaning;
  if (!line.place.empty()) remark = fmt::format("{}  {}", line.place, line.source);
  return text + (remark.empty() ? line.text : fmt::format("{:<30} # {}", line.text, remark)) + '\n';
}

class Disassemble : public Command {
 public:
  Description describe() override {
    return {"disasm",
            "List a program's machine instructions, with their source lines",
            "synapsex disasm sum.elf",
            0,
            {{"FILE", &files_, "An ELF file, or one or more assembly files"}}};
  }

  int run(Terminal& terminal) override {
    const Image image = jobs::load_program(files_);
    std::string text;
    report::Json::Array instructions;
    for (const RegisterAlias& alias : image.aliases) {
      text += fmt::format("# {} is {}\n", alias.name, isa::register_name(alias.number));
    }
    for (const jobs::ListedInstruction& line : jobs::disassemble(image)) {
      if (!terminal.json()) {
        text += line_text(line);
        continue;
      }
      instructions.push_back({{"address", line.address},
                              {"word", line.word},
                              {"text", line.text},
                              {"labels", line.labels},
                              {"line", image.location(line.address)}});
    }
    terminal.write(printable(text));
    terminal.result({{"entry", image.entry}, {"instructions", instructions}});
    return kSuccess;
  }

 private:
  std::vector<std::filesystem::path> files_;
};

}  // namespace

std::unique_ptr<Command> disasm_command() { return std::make_unique<Disassemble>(); }

}  // namespace synapsex::cli
