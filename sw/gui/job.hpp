// Runs jobs, one at a time, each in a new process. Whatever happens there, the window stays.
#pragma once

#include <QObject>
#include <QString>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "sw/service/calls.hpp"
#include "sw/service/message.hpp"
#include "sw/workers/archive.hpp"

class QProcess;

namespace synapsex::gui {

class Job : public QObject {
 public:
  std::function<void(const jobs::Progress&)> on_progress = [](const jobs::Progress&) {};
  std::function<void(const QString&)> on_note = [](const QString&) {};
  /// When the job has ended, before its result is handed over. `error` is empty if there is one.
  std::function<void(const QString& error)> on_end = [](const QString&) {};

  /// `program` is the command line, which serves as the worker.
  explicit Job(const std::filesystem::path& program);
  /// Gives a running job a few seconds to save its work.
  ~Job() override;

  /// In place of a job that still runs.
  template <typename Call>
  void start(const Call& call, std::function<void(typename Call::Result)> on_result,
             std::function<void(typename Call::Update)> on_update = {}) {
    launch(Call::kName, workers::pack(call), unpacking(std::move(on_result)),
           unpacking(std::move(on_update)));
  }
  void send(const jobs::DebugCommand& command);
  /// The first call asks the job to stop, as Ctrl-C would. The second ends its process.
  void cancel();
  /// Stops the job, and nothing more is heard of it.
  void abandon();

  [[nodiscard]] bool running() const { return process_ != nullptr; }
  /// Of the running job, or else the last.
  [[nodiscard]] bool cancelled() const { return cancelled_; }

 private:
  using Receiver = std::function<void(std::string_view)>;

  template <typename Value>
  static Receiver unpacking(std::function<void(Value)> receive) {
    // Shared, since a receiver is copied for each update, and may hold much.
    return
        [shared = std::make_shared<decltype(receive)>(std::move(receive))](std::string_view bytes) {
          if (*shared) (*shared)(workers::unpack<Value>(bytes));
        };
  }

  void launch(std::string_view name, std::string call, Receiver on_result, Receiver on_update);
  void write(const service::Message& message);
  void read();
  void deliver(const service::Message& message);
  void end(const QString& error);
  void release();

  QString program_;
  QProcess* process_ = nullptr;
  service::Inbox inbox_;
  Receiver on_result_;
  Receiver on_update_;
  bool cancelled_ = false;
};

}  // namespace synapsex::gui
