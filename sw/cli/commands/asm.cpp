#include "models/isa/instructions.hpp"
#include "sw/cli/command.hpp"
#include "sw/jobs/assemble.hpp"

namespace synapsex::cli {
namespace {

class Assemble : public Command {
 public:
  Description describe() override {
    return {"asm",
            "Assemble a program into an ELF file",
            "synapsex asm asm/sum.asm -o sum.elf",
            0,
            {{"SOURCE", &sources_, "One or more assembly files"},
             {.name = "-o,--output",
              .value = &output_,
              .help = "The ELF file to write",
              .placeholder = "ELF",
              .required = true}}};
  }

  int run(Terminal& terminal) override {
    const Image image = jobs::assemble(sources_, output_);
    report::Json::Object registers;
    for (const RegisterAlias& alias : image.aliases) {
      registers.emplace_back(alias.name, isa::register_name(alias.number));
    }
    report::Json::Object symbols;
    for (const Symbol& symbol : image.symbols) symbols.emplace_back(symbol.name, symbol.address);
    terminal.result({{"output", output_},
                     {"entry", image.entry},
                     {"registers", registers},
                     {"symbols", symbols}});
    return kSuccess;
  }

 private:
  std::vector<std::filesystem::path> sources_;
  std::filesystem::path output_;
};

}  // namespace

std::unique_ptr<Command> asm_command() { return std::make_unique<Assemble>(); }

}  // namespace synapsex::cli
