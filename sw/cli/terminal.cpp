#include "sw/cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "sw/workers/ranks.hpp"

namespace synapsex::cli {
namespace {

constexpr int kBarWidth = 24;
constexpr std::chrono::milliseconds kRedrawInterval{100};
/// `timeout` and some shells deliver one interrupt twice.
constexpr std::chrono::milliseconds kRepeatGrace{500};

// A signal handler can reach nothing but a global.
std::atomic<bool> interrupt_requested;
std::atomic<std::chrono::steady_clock::time_point> first_interrupt;

void on_interrupt(int signal) {
  const auto now = std::chrono::steady_clock::now();
  if (!interrupt_requested) {
    first_interrupt = now;
    interrupt_requested = true;
  } else if (now - first_interrupt.load() > kRepeatGrace) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

void put(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace

std::string printable(std::string_view text) {
  const auto is_control = [](unsigned char c) {
    return (c < ' ' && c != '\n' && c != '\t') || c == 0x7F;
  };
  std::string shown;
  while (!text.empty()) {
    const std::size_t plain = std::ranges::find_if(text, is_control) - text.begin();
    shown += text.substr(0, plain);
    if (plain == text.size()) break;
    shown += fmt::format("\\x{:02x}", static_cast<int>(text[plain]));
    text.remove_prefix(plain + 1);
  }
  return shown;
}

Terminal::Terminal(bool json)
    : json_(json),
      shows_bar_(isatty(STDERR_FILENO) != 0),
      last_drawn_(std::chrono::steady_clock::now()),
      observer_{.progress = [this](const jobs::Progress& progress) { draw(progress); },
                .note = [this](std::string_view line) { note(line); },
                .interrupt = &interrupt_requested} {
  struct sigaction action {};
  action.sa_handler = on_interrupt;  // no SA_RESTART, so a wait for input ends too
  sigaction(SIGINT, &action, nullptr);
  if (workers::under_mpirun()) sigaction(SIGTERM, &action, nullptr);  // its word for Ctrl-C
  std::signal(SIGXFSZ, SIG_IGN);  // past a file size limit, the write fails with a message
}

Terminal::~Terminal() { erase_bar(); }

bool Terminal::interrupted() { return interrupt_requested; }

void Terminal::write(std::string_view text) {
  if (json_) return;
  erase_bar();
  put(stdout, text);
}

void Terminal::write_console(std::string_view text) {
  if (!text.empty()) write(printable(text) + (text.ends_with('\n') ? "" : "\n"));
}

void Terminal::result(const report::Json& object) {
  if (!json_) return;
  erase_bar();
  put(stdout, object.text());
}

void Terminal::note(std::string_view line) {
  erase_bar();
  put(stderr, printable(line) + '\n');
}

void Terminal::error(std::string_view message) { note(fmt::format("synapsex: {}", message)); }

void Terminal::draw(const jobs::Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (!shows_bar_ || now - last_drawn_ < kRedrawInterval) return;
  last_drawn_ = now;
  const double fraction = std::clamp(progress.fraction, 0.0, 1.0);
  const std::string filled(static_cast<std::size_t>(fraction * kBarWidth), '#');
  std::string line = printable(fmt::format("{} [{:<{}}] {:3.0f}%  {}", progress.stage, filled,
                                           kBarWidth, 100 * fraction, progress.detail));
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    line.resize(std::min<std::size_t>(line.size(), window.ws_col - 1));
  }
  put(stderr, fmt::format("\r{}\033[K", line));
  bar_drawn_ = true;
}

void Terminal::erase_bar() {
  if (std::exchange(bar_drawn_, false)) put(stderr, "\r\033[K");
}

}  // namespace synapsex::cli
