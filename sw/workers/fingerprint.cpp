#include "sw/workers/fingerprint.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <span>
#include <string>
#include <vector>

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

/// Where dlopen looks, in order.
std::vector<fs::path> library_folders() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> list(size.dls_size / sizeof size + 1, size);
  if (dlinfo(program, RTLD_DI_SERINFO, list.data()) != 0) return {};
  std::vector<fs::path> folders;
  for (const Dl_serpath& folder : std::span(&list[0].dls_serpath[0], size.dls_cnt)) {
    folders.emplace_back(folder.dls_name);
  }
  return folders;
}

std::uint64_t hash_build() {
  std::uint64_t hash = hash_file("/proc/self/exe");
  std::set<std::string> modules;
  for (const fs::path& folder : library_folders()) {
    std::error_code none;
    for (const fs::path& file : fs::directory_iterator(folder, none)) {
      const std::string name = file.filename();
      if (name.starts_with("libsynapsex_") && name.ends_with(".so") &&
          modules.insert(name).second) {
        hash += hash_file(file);
      }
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
