#include "sw/gui/job.hpp"

#include <QProcess>
#include <QTimer>
#include <csignal>
#include <utility>

#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

using service::Message;

constexpr int kMillisecondsToSave = 10'000;
constexpr int kMostErrorBytes = 400;

void interrupt(const QProcess& process) {
  if (process.processId() > 0) kill(static_cast<pid_t>(process.processId()), SIGINT);
}

}  // namespace

Job::Job(const std::filesystem::path& program) : program_(to_qt(program.native())) {}

Job::~Job() {
  abandon();
  for (QProcess* process : findChildren<QProcess*>()) process->waitForFinished(kMillisecondsToSave);
}

void Job::launch(std::string_view name, std::string call, Receiver on_result, Receiver on_update) {
  abandon();
  cancelled_ = false;
  inbox_ = {};
  on_result_ = std::move(on_result);
  on_update_ = std::move(on_update);
  QProcess* process = process_ = new QProcess(this);
  connect(process, &QProcess::readyReadStandardOutput, this, [this] { read(); });
  connect(process, &QProcess::finished, this, [this, process] {
    read();
    if (process_ != process) return;
    const QString said = process->readAllStandardError().right(kMostErrorBytes).trimmed();
    end(cancelled_
            ? "interrupted"
            : "The job's process ended unexpectedly; it may have run out of memory. " + said);
  });
  // Queued, since it can come from within start().
  connect(
      process, &QProcess::errorOccurred, this,
      [this, process](QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart || process_ != process) return;
        end(program_ + ": cannot start it: " + process->errorString());
      },
      Qt::QueuedConnection);
  process->start(program_, {"gui", "--worker"});
  write({Message::kName, std::string(name)});
  write({Message::kCall, std::move(call)});
}

void Job::send(const jobs::DebugCommand& command) {
  write({Message::kCommand, workers::pack(command)});
}

void Job::write(const Message& message) {
  if (running() && process_->isOpen()) process_->write(QByteArray::fromStdString(frame(message)));
}

void Job::cancel() {
  if (!running()) return;
  if (std::exchange(cancelled_, true)) return process_->kill();
  interrupt(*process_);
}

void Job::abandon() {
  if (!running()) return;
  if (!cancelled_) interrupt(*process_);  // a second would end it in the middle of its save
  release();
}

void Job::read() {
  const QProcess* const reading = process_;
  inbox_.add(process_->readAllStandardOutput().toStdString());
  while (process_ == reading) {
    const std::optional<Message> message = inbox_.take();
    if (!message) return;
    try {
      deliver(*message);
    } catch (const std::exception& error) {
      abandon();
      on_end(error.what());
    }
  }
}

void Job::deliver(const Message& message) {
  switch (message.kind) {
    case Message::kProgress:
      return on_progress(workers::unpack<service::ProgressReport>(message.bytes));
    case Message::kNote:
      return on_note(to_qt(message.bytes));
    case Message::kUpdate:
      return Receiver(on_update_)(message.bytes);  // a copy, since it may start another job
    case Message::kResult: {
      const Receiver receive = std::move(on_result_);
      end({});
      return receive(message.bytes);
    }
    default:
      return end(to_qt(message.bytes));
  }
}

void Job::end(const QString& error) {
  release();
  on_end(error);
}

void Job::release() {
  QProcess* process = std::exchange(process_, nullptr);
  process->disconnect(this);
  if (process->state() == QProcess::NotRunning) return process->deleteLater();
  process->closeWriteChannel();
  connect(process, &QProcess::finished, process, &QObject::deleteLater);
  QTimer::singleShot(kMillisecondsToSave, process, &QProcess::kill);
}

}  // namespace synapsex::gui
