#include "sw/workers/fingerprint.hpp"

#include <filesystem>
#include <fstream>
#include <string>

namespace synapsex::workers {
namespace {

namespace fs = std::filesystem;

std::uint64_t hash_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 16, '\0');
  std::uint64_t hash = 0;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    hash = 31 * hash + std::hash<std::string_view>{}({block.data(), std::size_t(file.gcount())});
  }
  return hash;
}

std::uint64_t hash_build() {
  const fs::path program = "/proc/self/exe";
  std::uint64_t hash = hash_file(program);
  std::error_code none;
  for (const fs::path& module :
       fs::directory_iterator(fs::read_symlink(program).parent_path() / "../lib", none)) {
    if (module.extension() == ".so" && module.filename().string().starts_with("libsynapsex_")) {
      hash += hash_file(module);
    }
  }
  return hash;
}

}  // namespace

std::uint64_t build_fingerprint() {
  static const std::uint64_t kHash = hash_build();
  return kHash;
}

}  // namespace synapsex::workers
