// `synapsex gui` checks the options, and then becomes this program.
#include <QApplication>
#include <QCommandLineParser>
#include <cstdio>
#include <cstdlib>

#include "sw/gui/window.hpp"

namespace {

constexpr int kBadUsage = 2;

/// Qt aborts when it cannot reach a display. Its warnings before that help only if one was named.
void report_no_display(QtMsgType type, const QMessageLogContext& /*context*/, const QString& text) {
  const bool named =
      !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
  if (type == QtWarningMsg && named) std::fprintf(stderr, "%s\n", qPrintable(text));
  if (type != QtFatalMsg) return;
  std::fputs(
      "synapsex: there is no display to open a window on; run it on a desktop or through ssh -X, "
      "or use the other commands\n",
      stderr);
  std::_Exit(kBadUsage);
}

}  // namespace

int main(int argc, char** argv) {
  qInstallMessageHandler(report_no_display);
  const QApplication application(argc, argv);
  qInstallMessageHandler(nullptr);

  synapsex::jobs::Settings settings;
  QCommandLineParser parser;
  const auto option = [&](const char* name, const std::string& standard) {
    parser.addOption({name, "As for `synapsex gui`", "VALUE", QString::fromStdString(standard)});
  };
  option("engine", settings.engine);
  option("config", settings.configuration);
  option("model", settings.model);
  option("seed", std::to_string(settings.seed));
  option("jobs", std::to_string(settings.jobs));
  option("mem-latency", std::to_string(settings.memory_latency));
  parser.addHelpOption();
  parser.process(application);
  settings.engine = parser.value("engine").toStdString();
  settings.configuration = parser.value("config").toStdString();
  settings.model = parser.value("model").toStdString();
  settings.seed = parser.value("seed").toULongLong();
  settings.jobs = parser.value("jobs").toInt();
  settings.memory_latency = parser.value("mem-latency").toUInt();

  const QString worker = QApplication::applicationDirPath() + "/synapsex";
  const auto window = synapsex::gui::make_window(settings, worker.toStdString(),
                                                 parser.positionalArguments().value(0));
  window->show();
  return QApplication::exec();
}
