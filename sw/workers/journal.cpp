#include "sw/workers/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <exception>
#include <utility>

#include "sw/workers/archive.hpp"

namespace synapsex::workers {
namespace {

/// The first record's request starts with this.
constexpr std::string_view kFormat = "SynapseX journal 1\n";

struct Head {
  std::uint64_t checksum = 0;  ///< CRC-32 of the rest of the record
  std::uint64_t request_bytes = 0;
  std::uint64_t result_bytes = 0;
  double seconds = 0;
};

std::uint64_t checksum(std::string_view record) {
  record.remove_prefix(sizeof Head::checksum);
  return crc32_z(0, reinterpret_cast<const Bytef*>(record.data()), record.size());
}

std::string heading(const JournalOptions& options) {
  return fmt::format("{}{:016x}\n{}", kFormat, options.build, options.identity);
}

}  // namespace

std::string cannot_resume_note(std::string_view cause) {
  return fmt::format("{}, so the work from here on cannot be resumed", cause);
}

bool is_stopping(const std::atomic<bool>* interrupt) {
  return std::uncaught_exceptions() > 0 || (interrupt != nullptr && *interrupt);
}

std::filesystem::path JournalOptions::file() const {
  return folder / fmt::format("{:016x}.journal", std::hash<std::string>{}(heading(*this)));
}

Journal::Journal(JournalOptions options) : options_(std::move(options)) {
  if (options_.folder.empty()) return;
  std::error_code shows_below;
  std::filesystem::create_directories(options_.folder, shows_below);
  file_ = open(options_.file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file_ < 0) {
    give_up(std::strerror(errno));
    return;
  }
  // Unlike flock's, this lock is not shared with workers that outlive a kill by a moment.
  if (lockf(file_, F_TLOCK, 0) != 0) {
    give_up(errno == EAGAIN || errno == EACCES ? "the same run is going on elsewhere"
                                               : std::strerror(errno));
    close(std::exchange(file_, -1));
    return;
  }
  if (!options_.restart) size_ = lseek(file_, 0, SEEK_END);
  read(heading(options_));
}

Journal::~Journal() {
  if (file_ < 0) return;
  const bool stopped = is_stopping(options_.interrupt);
  if (!stopped || !(has_results_ || position_ < size_)) unlink(options_.file().c_str());
  close(file_);
}

std::optional<std::string> Journal::recall(std::string_view request) {
  std::optional<std::string> result = read(request);
  if (result && !std::exchange(has_results_, true)) options_.note(kResumingNote);
  return result;
}

void Journal::record(std::string_view request, std::string_view result) {
  if (file_ < 0) return;
  if (position_ == 0) append(heading(options_), "");
  append(request, result);
  has_results_ |= writable_;
}

double Journal::seconds() const { return earlier_seconds_ + stopwatch_.seconds(); }

std::optional<std::string> Journal::read(std::string_view request) {
  const std::uint64_t end = std::exchange(size_, 0);  // until this record proves good
  Head head;
  if (position_ + sizeof head > end || pread(file_, &head, sizeof head, position_) != sizeof head ||
      head.request_bytes != request.size() || head.result_bytes > end - position_) {
    return {};
  }
  std::string record(sizeof head + request.size() + head.result_bytes, '\0');
  if (pread(file_, record.data(), record.size(), position_) != std::ssize(record) ||
      checksum(record) != head.checksum ||
      record.compare(sizeof head, request.size(), request) != 0) {
    return {};
  }
  size_ = end;
  position_ += record.size();
  earlier_seconds_ = head.seconds;
  return std::move(record.erase(0, sizeof head + request.size()));
}

void Journal::append(std::string_view request, std::string_view result) {
  if (!writable_) return;
  std::string record = pack(Head{0, request.size(), result.size(), seconds()});
  record.append(request).append(result);
  record.replace(0, sizeof Head::checksum, pack(checksum(record)));
  size_ = 0;
  errno = ENOSPC;  // what a short write means
  if (position_ + record.size() > kMaxJournalBytes) {
    give_up(fmt::format("it has reached {} GiB", kMaxJournalBytes >> 30));
  } else if (ftruncate(file_, position_) != 0 ||
             pwrite(file_, record.data(), record.size(), position_) != std::ssize(record)) {
    give_up(std::strerror(errno));
  } else {
    position_ += record.size();
  }
}

void Journal::give_up(std::string_view cause) {
  writable_ = false;
  options_.note(cannot_resume_note(fmt::format("{}: {}", options_.file().string(), cause)));
}

}  // namespace synapsex::workers
