#include "sw/service/server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>

#include "models/base/error.hpp"
#include "models/base/stopwatch.hpp"
#include "sw/jobs/dataset.hpp"
#include "sw/jobs/evolve.hpp"
#include "sw/jobs/project.hpp"
#include "sw/jobs/train.hpp"
#include "sw/service/calls.hpp"
#include "sw/service/message.hpp"
#include "sw/workers/archive.hpp"

namespace synapsex::service {
namespace {

/// Lets through as much as an eye can follow.
class Throttle {
 public:
  bool due() {
    if (since_last_ && since_last_->seconds() < 0.1) return false;
    since_last_ = Stopwatch();
    return true;
  }

 private:
  std::optional<Stopwatch> since_last_;
};

class Server {
 public:
  explicit Server(const std::atomic<bool>* interrupt)
      : output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
    dup2(STDERR_FILENO, STDOUT_FILENO);  // what a library prints is no message
    observer_.interrupt = interrupt;
    observer_.note = [this](std::string_view line) { send({Message::kNote, std::string(line)}); };
    observer_.progress = [this](const jobs::Progress& progress) {
      if (progress_.due()) send({Message::kProgress, workers::pack(ProgressReport{progress})});
    };
  }

  void serve() {
    const std::optional name = receive(true);
    const std::optional call = receive(true);
    if (!name || !call) return;
    try {
      dispatch<Check, Debug, Previews, Inspect, InspectWaves, Samples, Train, Review, Export, Bench,
               Evolve>(name->bytes, call->bytes);
    } catch (const std::exception& error) {
      send({Message::kError, error.what()});
    }
  }

 private:
  template <typename Call, typename... Others>
  void dispatch(const std::string& name, const std::string& bytes) {
    if (name == Call::kName) {
      const typename Call::Result result = run(workers::unpack<Call>(bytes));
      send({Message::kResult, workers::pack(result)});
    } else if constexpr (sizeof...(Others) > 0) {
      dispatch<Others...>(name, bytes);
    } else {
      throw InputError("there is no job '{}'; install SynapseX again", name);
    }
  }

  static Check::Result run(const Check& call) { return jobs::check_program(call.program); }

  Nothing run(const Debug& call) {
    const auto next = [this](bool wait) -> std::optional<jobs::DebugCommand> {
      const std::optional message = receive(wait);
      if (!message) return std::nullopt;
      return workers::unpack<jobs::DebugCommand>(message->bytes);
    };
    jobs::debug(call.settings, call.request,
                {next, [this](const jobs::DebugState& state) { update(state); }}, observer_);
    return {};
  }

  Nothing run(const Previews& call) {
    for (const std::filesystem::path& image : call.images) {
      if (observer_.cancelled()) break;
      try {
        update(jobs::preview(image, call.side));
      } catch (const InputError&) {
        update(jobs::Preview{});
      }
    }
    return {};
  }

  Inspect::Result run(const Inspect& call) {
    return jobs::inspect(call.settings, call.image, call.passes, observer_);
  }

  std::string run(const InspectWaves& call) {
    return jobs::inspect_waves(call.settings, call.image, call.folder, observer_);
  }

  Nothing run(const Samples& call) {
    jobs::write_dataset(call.settings, {call.name, call.folder, call.per_class, true}, observer_);
    return {};
  }

  std::string run(const Train& call) {
    Throttle within_epochs;
    const auto watch = [&](const tlm::Reading& reading) {
      if (reading.position == std::floor(reading.position) || within_epochs.due()) update(reading);
    };
    const jobs::TrainRequest request{.data = call.data,
                                     .program = call.program,
                                     .epochs = call.epochs,
                                     .tune = call.tune,
                                     .watch = watch};
    const jobs::TrainResult result = jobs::train(call.settings, request, observer_);
    if (!result.console.empty()) observer_.note(result.console);
    return result.prefix;
  }

  Review::Result run(const Review& call) {
    return jobs::review(call.settings, call.data, observer_);
  }

  static Export::Result run(const Export& call) {
    return jobs::export_project(call.settings, {call.manifest}).networks;
  }

  Bench::Result run(const Bench& call) {
    return jobs::bench(call.settings, call.request, observer_);
  }

  Nothing run(const Evolve& call) {
    const auto watch = [this](const jobs::EvolveFrame& frame) {
      update(Painting{frame.generation, frame.fitness, frame.widths, {frame.picture}});
    };
    jobs::evolve(call.settings,
                 {.target = call.target,
                  .out = call.out,
                  .resume = call.resume,
                  .seconds = call.seconds,
                  .size = call.size,
                  .watch = watch},
                 observer_);
    return {};
  }

  void update(const auto& value) { send({Message::kUpdate, workers::pack(value)}); }

  /// If the front has gone, the job still gets to save its work.
  void send(const Message& message) const {
    const std::string bytes = frame(message);
    for (std::string_view rest = bytes; !rest.empty();) {
      const ssize_t count = write(output_, rest.data(), rest.size());
      if (count < 0 && errno != EINTR) return;
      rest.remove_prefix(std::max<ssize_t>(count, 0));
    }
  }

  /// A wait also ends with the input, or by a signal.
  std::optional<Message> receive(bool wait) {
    for (char buffer[1 << 16];;) {
      if (std::optional<Message> message = inbox_.take()) return message;
      pollfd input{STDIN_FILENO, POLLIN};
      if (poll(&input, 1, wait ? -1 : 0) <= 0) return std::nullopt;
      const ssize_t count = read(STDIN_FILENO, buffer, sizeof buffer);
      if (count <= 0) return std::nullopt;
      inbox_.add({buffer, static_cast<std::size_t>(count)});
    }
  }

  int output_;
  Inbox inbox_;
  Throttle progress_;
  jobs::Observer observer_;
};

}  // namespace

void serve(const std::atomic<bool>* interrupt) {
  std::signal(SIGPIPE, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGINT);
  Server(interrupt).serve();
}

}  // namespace synapsex::service
