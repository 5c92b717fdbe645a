#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace synapsex {

/// The whole file. Throws InputError if it cannot be read or is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::uintmax_t max_bytes = 1U << 30);

/// Replaces the file in one step: after a crash or a full disk it holds the old bytes or the new.
void write_file(const std::filesystem::path& path, std::string_view bytes);
/// The same, for bytes that are too many to copy into one place.
void write_pieces(const std::filesystem::path& path, std::span<const std::string_view> pieces);

/// A new, empty folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace synapsex
