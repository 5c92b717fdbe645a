#include "sw/video/window.hpp"

#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QRasterWindow>
#include <QScreen>
#include <algorithm>
#include <chrono>
#include <thread>

namespace synapsex::video {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLongestDeafness{10};

class Canvas final : public QRasterWindow {
 public:
  QImage image;

 private:
  void paintEvent(QPaintEvent*) override {
    const QRect whole(QPoint(), size());
    QRect fitted(QPoint(), image.size().scaled(size(), Qt::KeepAspectRatio));
    fitted.moveCenter(whole.center());
    QPainter painter(this);
    painter.fillRect(whole, Qt::black);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(fitted, image);
  }

  void keyPressEvent(QKeyEvent* event) override {
    if (event->key() == Qt::Key_Q || event->key() == Qt::Key_Escape) close();
  }
};

class QtWindow final : public Window {
 public:
  explicit QtWindow(const std::string& title) {
    canvas_.setTitle(QString::fromStdString(title + " - SynapseX (Q closes)"));
  }

  bool show(const data::Picture& picture, double seconds) override {
    while (canvas_.isVisible() && Clock::now() < due_) {
      std::this_thread::sleep_until(std::min(due_, Clock::now() + kLongestDeafness));
      QGuiApplication::processEvents();
    }
    const bool first = canvas_.image.isNull();
    const auto [height, width, channels] = picture.shape;
    canvas_.image =
        QImage(picture.pixels.data(), width, height, width * channels, QImage::Format_RGB888)
            .convertToFormat(QImage::Format_RGB32);
    if (first) {
      const QSize room = canvas_.screen()->availableSize() * 0.9;
      const QSize natural(width, height);
      canvas_.resize(natural.scaled(natural.boundedTo(room), Qt::KeepAspectRatio));
      canvas_.show();
    }
    due_ =
        Clock::now() + std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
    canvas_.update();
    QGuiApplication::processEvents();
    return canvas_.isVisible();
  }

 private:
  int argument_count_ = 1;
  char name_[9] = "synapsex";
  char* arguments_[2] = {name_, nullptr};
  QGuiApplication application_{argument_count_, arguments_};
  Canvas canvas_;
  Clock::time_point due_;
};

}  // namespace
}  // namespace synapsex::video

synapsex::video::Window* synapsex_open_window(const std::string& title) {
  // Qt aborts when no platform starts, so the list ends in one that always does.
  const QByteArray chosen = qgetenv("QT_QPA_PLATFORM");
  qputenv("QT_QPA_PLATFORM", (chosen.isEmpty() ? "xcb;wayland" : chosen) + ";minimal");
  qputenv("QT_QPA_UPDATE_IDLE_TIME", "0");  // a picture is painted before `show` returns
  qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
  auto window = std::make_unique<synapsex::video::QtWindow>(title);
  return QGuiApplication::platformName() == "minimal" ? nullptr : window.release();
}
