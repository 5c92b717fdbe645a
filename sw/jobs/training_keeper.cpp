#include "sw/jobs/training_keeper.hpp"

#include <algorithm>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/data/cache.hpp"

namespace synapsex::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "SynapseX training 1\n";
constexpr std::size_t kHeadingBytes = kFormat.size() + 2 * sizeof(std::uint64_t);

/// What a whole file of this build begins with.
std::string heading(std::string_view file) {
  const std::uint64_t hash = std::hash<std::string_view>{}(file.substr(kHeadingBytes));
  return std::string(kFormat) + workers::pack(workers::build_fingerprint()) + workers::pack(hash);
}

void write_state(const fs::path& file, std::string bytes) {
  fs::create_directories(file.parent_path());
  // The weights may have to go to the same disk.
  if (fs::space(file.parent_path()).available < 2 * bytes.size()) {
    throw InputError("{}: the disk is nearly full", file.string());
  }
  write_file(file, bytes.replace(0, kHeadingBytes, heading(bytes)));
}

}  // namespace

TrainingKeeper::TrainingKeeper(const Settings& settings, Observer observer)
    : settings_(settings), observer_(std::move(observer)) {}

TrainingKeeper::~TrainingKeeper() {
  wait();
  if (file_.empty()) return;
  if (!workers::is_stopping(observer_.interrupt)) {
    remove_files();
    return;
  }
  start_writing();
  wait();
  if (writable_ && observer_.cancelled()) {
    observer_.note("start the same training again, and it goes on from here");
  }
}

void TrainingKeeper::begin(const RunIdentity& identity) {
  file_ = identity.cache_file(".training");
  stems_.insert(file_.stem());
  std::error_code absent;
  if (settings_.restart) fs::remove(file_, absent);
}

bool TrainingKeeper::restore(const State& state) {
  if (settings_.restart) return false;
  std::string bytes;
  try {
    bytes = read_file(file_, workers::kMaxJournalBytes);
  } catch (const InputError&) {
    return false;
  }
  if (bytes.size() < kHeadingBytes || !bytes.starts_with(heading(bytes))) return false;
  std::string_view unread = std::string_view(bytes).substr(kHeadingBytes);
  state({workers::Consume{unread}});
  if (!std::exchange(resumed_, true)) observer_.note(workers::kResumingNote);
  return true;
}

void TrainingKeeper::offer(const State& state, Moment moment) {
  if (file_.empty() || !writable_) return;
  const double now = age_.seconds();
  const bool due = now - last_save_ >= seconds_between_saves() && !is_writing();
  if (due) last_save_ = now;
  if (due || moment != Moment::kStep) take(state, moment);
  // A short job never touches the disk, and after an interrupt the weights are written first.
  if (due || (moment == Moment::kEnd && last_save_ > 0)) start_writing();
}

void TrainingKeeper::wait() try {
  if (writing_.valid()) writing_.get();
} catch (const fs::filesystem_error& error) {
  give_up(fmt::format("{}: {}", error.path1().string(), error.code().message()));
} catch (const std::exception& error) {
  give_up(error.what());
}

/// A kill costs a small share of the work, and a long run does not wear out the disk.
double TrainingKeeper::seconds_between_saves() const {
  return settings_.save_every > 0 ? settings_.save_every : std::clamp(last_save_ / 10, 5.0, 300.0);
}

bool TrainingKeeper::is_writing() const {
  return writing_.valid() && writing_.wait_for(std::chrono::seconds()) != std::future_status::ready;
}

void TrainingKeeper::take(const State& state, Moment moment) try {
  std::size_t total = kHeadingBytes;
  state({[&](void*, std::size_t size) { total += size; }});
  if (ended_bytes_ + total > workers::kMaxJournalBytes) {
    give_up(fmt::format("the state of training is over {} GiB", workers::kMaxJournalBytes >> 30));
    return;
  }
  std::string bytes(kHeadingBytes, '\0');
  bytes.reserve(total);
  state({workers::Append{bytes}});
  unwritten_[file_] = std::move(bytes);
  if (moment == Moment::kEnd) ended_bytes_ += total;
} catch (const std::bad_alloc&) {
  give_up("there is no memory for a copy of the state of training");
}

void TrainingKeeper::start_writing() try {
  wait();
  if (!writable_ || unwritten_.empty()) return;
  writing_ = std::async(std::launch::async, [files = std::exchange(unwritten_, {})]() mutable {
    data::remove_unused_cache_files();
    for (auto& [file, bytes] : files) write_state(file, std::move(bytes));
  });
} catch (const std::system_error& no_thread) {
  give_up(no_thread.what());
}

void TrainingKeeper::give_up(std::string_view cause) {
  unwritten_.clear();
  if (std::exchange(writable_, false)) observer_.note(workers::cannot_resume_note(cause));
}

/// With the drafts that a kill in the middle of a write leaves.
void TrainingKeeper::remove_files() const try {
  for (const fs::path& file : fs::directory_iterator(file_.parent_path())) {
    if (stems_.contains(file.stem().stem())) fs::remove(file);
  }
} catch (const fs::filesystem_error&) {  // no cache folder, or a read-only one
}

}  // namespace synapsex::jobs
