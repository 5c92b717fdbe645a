#include "models/base/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>

#include "models/base/error.hpp"

namespace synapsex {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::uintmax_t max_bytes) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw InputError("{}: cannot read it: {}", path.string(), error.message());
  if (size > max_bytes) {
    throw InputError("{}: it has {} bytes, and the limit is {}", path.string(), size, max_bytes);
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw InputError("{}: cannot read it: {}", path.string(), std::strerror(errno));
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) { write_pieces(path, {&bytes, 1}); }

void write_pieces(const fs::path& path, std::span<const std::string_view> pieces) {
  // A device or a pipe is written in place: renaming over it would destroy it.
  const bool in_place = fs::is_other(path);
  const fs::path target = in_place ? path : fs::weakly_canonical(path);
  const fs::path draft =
      in_place ? path : fs::path(fmt::format("{}.{}~", target.c_str(), getpid()));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(draft.c_str(), "wb"),
                                                             std::fclose);
  const auto put = [&](std::string_view bytes) {
    return bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1;
  };
  const bool written = file && std::ranges::all_of(pieces, put) && std::fflush(file.get()) == 0 &&
                       (in_place || (fsync(fileno(file.get())) == 0 &&
                                     std::rename(draft.c_str(), target.c_str()) == 0));
  if (written) return;
  const std::string cause = std::strerror(errno);
  if (!in_place) std::remove(draft.c_str());
  throw InputError("{}: cannot write it: {}", path.string(), cause);
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "synapsex-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw InputError("{}: cannot create it: {}", name, std::strerror(errno));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace synapsex
