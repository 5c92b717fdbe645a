// Writes the shared definitions into the given folder, one file for each language that needs them.
#include <filesystem>

#include "models/base/files.hpp"
#include "package.hpp"

int main(int argc, char** argv) {
  using namespace synapsex;
  if (argc != 2) return 2;
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder / "pkg");
  for (const isa::Package& package : {isa::isa_package(), isa::npu_package()}) {
    write_file(folder / "pkg" / (package.name + ".sv"), isa::to_systemverilog(package));
  }
}
