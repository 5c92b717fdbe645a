#include "tests/sw/gui/benchmark/meter.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/wait.h>

#include <QElapsedTimer>
#include <QTimer>
#include <algorithm>
#include <fstream>

#include "models/base/stopwatch.hpp"

namespace synapsex::testing {
namespace {

void forget_own_peak() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
}

int own_peak_mebibytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  int kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

bool has_children() {
  siginfo_t child{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

Meter::Meter(Driver& user, std::vector<std::string>& rows) : user_(user), rows_(rows) {
  user.write("worker",
             fmt::format("#!/bin/sh\nexec /usr/bin/time -qao \"$0.peaks\" -f %M '{}' \"$@\"\n",
                         user.worker.string()));
  user.output("chmod +x worker");
  user.worker = user.path("worker");
  user.launch();
  Driver::wait(300);  // for the check of the first program
}

void Meter::measure(const std::string& job, const std::string& small_input,
                    const std::function<void()>& work, const std::string& command) {
  measure(job, small_input, work, [&] { return command; });
}

void Meter::measure(const std::string& job, const std::string& small_input,
                    const std::function<void()>& work,
                    const std::function<std::string()>& command) {
  Driver::wait(100);                                  // for a job that has given its result to end
  std::ofstream(user_.path("worker.peaks")).close();  // emptied, since a paused job has it open
  forget_own_peak();
  // A pause is the time for which a timer, due every two milliseconds, is kept waiting.
  QElapsedTimer since_beat;
  QTimer beat;
  qint64 pause = 0;
  QObject::connect(&beat, &QTimer::timeout, [&] { pause = std::max(pause, since_beat.restart()); });
  beat.start(2);
  since_beat.start();
  const Stopwatch clock;
  work();
  const double seconds = clock.seconds();
  Driver::wait(50);  // for the result to be drawn
  beat.stop();
  const int window = own_peak_mebibytes();
  const std::string largest = largest_job();

  if (next_row_ == rows_.size()) rows_.push_back(fmt::format("| {} | {} |", job, small_input));
  rows_[next_row_++] += fmt::format(" {:.2f} | {} | {} | {} | {} |", seconds,
                                    time_command(command()), pause, window, largest);
}

std::string Meter::time_command(const std::string& command) const {
  if (command.empty()) return {};
  const std::string seconds =
      user_.output(fmt::format("export XDG_CACHE_HOME=$PWD/.other; TIMEFORMAT=%R; {{ time {{ ({}) "
                               ">.out 2>&3; }}; }} 3>&2 2>&1",
                               command));
  return fmt::format("{:.2f}", std::stod(seconds));
}

/// A process's peak is known once it has ended.
std::string Meter::largest_job() const {
  if (user_.find<QWidget>("editor").isVisible()) user_.click("reset");
  user_.wait_until(std::not_fn(has_children));
  std::ifstream peaks(user_.path("worker.peaks"));
  int largest = 0;
  for (int kibibytes = 0; peaks >> kibibytes;) largest = std::max(largest, kibibytes);
  return largest == 0 ? "" : std::to_string(largest / 1024);
}

}  // namespace synapsex::testing
