#include "sim/trace/wave_file.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <cstring>
#include <utility>

#include "models/base/error.hpp"
#include "models/base/files.hpp"

namespace synapsex::sim {
namespace {

/// vcd2fst writes in large blocks, so its input is limited in the place of its output. It shrinks
/// this SoC's dumps by more than this factor.
constexpr std::uint64_t kFstCompression = 8;
constexpr std::string_view kEndOfHeader = "$enddefinitions $end\n";

}  // namespace

/// vcd2fst, fed as the run goes, so that no VCD text reaches the disk.
class WaveFile::Converter {
 public:
  explicit Converter(const std::filesystem::path& path) {
    write_file(path, "");
    // A socket, because writing to a pipe whose reader has died raises SIGPIPE.
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      throw std::system_error(errno, std::generic_category(), "socketpair");
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    // In a process group of its own, it outlives Ctrl-C and finishes the file.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const char* arguments[] = {"vcd2fst", "-v", "-", "-f", path.c_str(), nullptr};
    const int error = posix_spawnp(&process_, arguments[0], &actions, &attributes,
                                   const_cast<char**>(arguments), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    input_ = ends[0];
    if (error == 0) return;
    ::close(input_);
    throw InputError("{}: FST needs vcd2fst, which comes with GTKWave; install it, or use --vcd",
                     path.string());
  }
  ~Converter() { finish(); }

  void write(std::string_view text) {
    while (!text.empty() && sound_) {
      const ssize_t sent = send(input_, text.data(), text.size(), MSG_NOSIGNAL);
      sound_ = sent >= 0 || errno == EINTR;
      if (sent > 0) text.remove_prefix(sent);
    }
  }

  bool finish() {
    if (input_ < 0) return sound_;
    ::close(std::exchange(input_, -1));
    int status = 0;
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
    return sound_ = sound_ && status == 0;
  }

 private:
  pid_t process_ = 0;
  int input_ = -1;
  bool sound_ = true;
};

WaveFile::WaveFile(const WaveRequest& request)
    : request_(request),
      room_((request.max_mebibytes << 20) * (request.vcd.empty() ? kFstCompression : 1)) {
  if (!request.fst.empty()) fst_ = std::make_unique<Converter>(request.fst);
  if (request.vcd.empty()) return;
  vcd_.reset(std::fopen(request.vcd.c_str(), "wbe"));
  if (!vcd_)
    throw InputError("{}: cannot write it: {}", request.vcd.string(), std::strerror(errno));
}

WaveFile::~WaveFile() {
  if (engine_ != nullptr) engine_->stop_waves();
  if (!full_) store(pending_);
}

Observer* WaveFile::start(Engine& engine) {
  if (!request_.words.empty()) probe_ = std::make_unique<MemoryProbe>(engine, request_.words);
  engine.start_waves({[this](std::string_view text) {
                        if (!text.empty()) take(probe_ ? probe_->merge(text) : text);
                      },
                      request_.scopes});
  engine_ = &engine;
  return probe_.get();
}

// Only whole time steps are stored, so a file that was cut short is still true to its end.
void WaveFile::take(std::string_view text) {
  if (full_) return;
  pending_ += text;
  if (header_.empty()) {
    const std::size_t end = pending_.find(kEndOfHeader);
    if (end == std::string::npos) return;
    header_ = pending_.substr(0, end + kEndOfHeader.size());
  }
  const std::size_t step = pending_.rfind("\n#", std::min<std::uint64_t>(room_, pending_.size()));
  const bool overflows = pending_.size() > room_;
  if (step != std::string::npos) {
    std::from_chars(&pending_[step + 2], pending_.data() + pending_.size(), end_time_);
    store(std::string_view(pending_).substr(0, step + 1));
    room_ -= std::min<std::uint64_t>(room_, step + 1);
    pending_.erase(0, step + 1);
  }
  full_ = full_ || overflows;
}

void WaveFile::store(std::string_view text) {
  if (fst_) fst_->write(text);
  if (vcd_ && std::fwrite(text.data(), 1, text.size(), vcd_.get()) != text.size()) {
    write_error_ = errno;
    full_ = true;
  }
}

void WaveFile::close() {
  if (engine_ != nullptr) std::exchange(engine_, nullptr)->stop_waves();
  if (probe_) take(probe_->merge({}));
  if (!full_) store(std::exchange(pending_, {}));
  if (vcd_ && std::fclose(vcd_.release()) != 0) write_error_ = errno;
  const std::unique_ptr<Converter> converter = std::move(fst_);
  if (write_error_ != 0) {
    throw InputError("{}: cannot write it: {}", request_.vcd.string(), std::strerror(write_error_));
  }
  if (converter && !header_.empty() && !converter->finish()) {
    throw InputError("{}: vcd2fst could not write it; is the disk full?", request_.fst.string());
  }
}

}  // namespace synapsex::sim
