#include "tests/sw/gui/driver/driver.hpp"

#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <QAbstractButton>
#include <QComboBox>
#include <QDeadlineTimer>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QSettings>
#include <QStackedWidget>
#include <QTableView>
#include <QTextBlock>
#include <QTimer>
#include <array>

#include "sw/gui/window.hpp"

namespace synapsex::testing {
namespace {

constexpr int kPatienceMilliseconds = 120'000;

void start_application() {
  static int count = 1;
  static std::string name = "gui_tests";
  static std::array<char*, 2> arguments{name.data()};
  if (qApp != nullptr) return;
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  new QApplication(count, arguments.data());  // outlives every test
}

}  // namespace

Driver::Driver() {
  qputenv("XDG_DATA_HOME", path(".data").c_str());
  qputenv("XDG_CACHE_HOME", path(".cache").c_str());
  start_application();
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, path(".config").c_str());
  launch();
}

void Driver::launch() {
  window.reset();
  window = gui::make_window(settings, worker);
  window->show();
  window->activateWindow();
  if (!QTest::qWaitForWindowActive(window.get()))
    throw std::runtime_error("the window is not active");
}

QWidget& Driver::page() const { return *window->findChild<QStackedWidget*>()->currentWidget(); }

void Driver::click(const char* name) const {
  if (auto* button = page().findChild<QAbstractButton*>(name)) {
    return click_at(*button, button->rect().center());
  }
  auto& action = find<QAction>(name);
  for (QObject* user : action.associatedObjects()) {
    auto* button = qobject_cast<QAbstractButton*>(user);
    if (button != nullptr && button->isVisible()) return click_at(*button, button->rect().center());
  }
  action.trigger();
}

void Driver::click_at(QWidget& widget, QPoint point) const {
  if (!widget.isEnabled() || !widget.isVisible()) {
    throw std::runtime_error("a control cannot be clicked; the message is: " + text("message"));
  }
  QTest::mouseClick(&widget, Qt::LeftButton, {}, point);
}

void Driver::click_cell(const char* table, int row, int column) const {
  const auto& view = find<QTableView>(table);
  click_at(*view.viewport(), view.visualRect(view.model()->index(row, column)).center());
}

void Driver::click_line_number(int line) const {
  const auto& editor = find<QPlainTextEdit>("editor");
  const QTextCursor start(editor.document()->findBlockByNumber(line - 1));
  click_at(find<QWidget>("gutter"), {8, editor.cursorRect(start).center().y()});
}

void Driver::type(const char* name, const QString& keys) const {
  for (const QChar key : keys) {
    if (key == '\n') {
      press(name, Qt::Key_Return);
    } else {
      QTest::keyClicks(&find<QWidget>(name), key);
    }
  }
}

void Driver::fill(const char* name, const QString& keys) const {
  press(name, Qt::Key_A, Qt::ControlModifier);
  type(name, keys + '\n');
}

void Driver::press(const char* name, Qt::Key key, Qt::KeyboardModifiers modifiers) const {
  QTest::keyClick(&find<QWidget>(name), key, modifiers);
}

void Driver::choose(const char* box, const QString& item) const {
  const auto& choices = find<QComboBox>(box);
  const int distance = choices.findText(item) - choices.currentIndex();
  for (int i = 0; i < std::abs(distance); ++i) press(box, distance > 0 ? Qt::Key_Down : Qt::Key_Up);
}

void Driver::choose_program(const std::filesystem::path& file) const {
  choose("networks", "Wide");  // the one before it
  answer(path(file).c_str(), [this] { choose("networks", "My program…"); });
}

void Driver::drop(const std::filesystem::path& file) const {
  QMimeData offer;
  offer.setUrls({QUrl::fromLocalFile(path(file).c_str())});
  const QPoint point(200, 200);  // over the editor, if that shows
  QDragEnterEvent entering(point, Qt::CopyAction, &offer, Qt::LeftButton, {});
  QDropEvent dropping(point, Qt::CopyAction, &offer, Qt::LeftButton, {});
  QApplication::sendEvent(window->windowHandle(), &entering);
  QApplication::sendEvent(window->windowHandle(), &dropping);
  QApplication::processEvents();
}

void Driver::edit(std::string_view program, const char* name) const {
  write(name, program);
  drop(name);
  wait_until([&] { return window->windowTitle().startsWith(name); });
}

void Driver::answer(const QString& reply, const std::function<void()>& act) const {
  bool asked = false;
  QTimer watch;
  QObject::connect(&watch, &QTimer::timeout, [&] {
    auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr) return;
    asked = true;
    if (qobject_cast<QFileDialog*>(dialog) != nullptr) {
      dialog->findChild<QLineEdit*>("fileNameEdit")->setText(reply);
      return dialog->accept();
    }
    for (QAbstractButton* button : dialog->findChildren<QAbstractButton*>()) {
      if (button->text().remove('&').contains(reply)) return button->click();
    }
    asked = false;
    dialog->reject();
  });
  watch.start(5);
  act();
  if (!asked) throw std::runtime_error("no dialog took the answer " + reply.toStdString());
  window->activateWindow();
}

void Driver::mock_gtkwave() const {
  write("gtkwave", "#!/bin/sh\necho \"$@\" > \"$0.part\" && mv \"$0.part\" \"$0.log\"\n");
  output("chmod +x gtkwave");
  qputenv("PATH", path().c_str() + (':' + qgetenv("PATH")));
}

void Driver::wait(int milliseconds) {
  QEventLoop loop;
  QTimer::singleShot(milliseconds, Qt::PreciseTimer, &loop, &QEventLoop::quit);
  loop.exec();
}

void Driver::wait_until(const std::function<bool()>& done) const {
  for (const QDeadlineTimer limit(kPatienceMilliseconds); !done(); wait(2)) {
    if (limit.hasExpired()) throw std::runtime_error("waited in vain at: " + text("message"));
  }
}

void Driver::wait_for_message(std::string_view part) const {
  wait_until([&] { return contains(text("message"), part); });
}

void Driver::wait_for_job() const {
  wait_until([this] { return !find<QWidget>("cancel").isVisible(); });
}

std::string Driver::text(const char* name) const {
  const auto& widget = find<QWidget>(name);
  const QVariant plain = widget.property("plainText");
  return (plain.isValid() ? plain : widget.property("text")).toString().toStdString();
}

QVariant Driver::cell(const char* table, int row, int column, int role) const {
  return find<QTableView>(table).model()->index(row, column).data(role);
}

QVariant Driver::register_cell(const QString& name, int role) const {
  const QAbstractItemModel& model = *find<QTableView>("registers").model();
  for (int row = 0; row < model.rowCount(); ++row) {
    for (int column = 0; column < model.columnCount(); column += 2) {
      if (cell("registers", row, column) == name) return cell("registers", row, column + 1, role);
    }
  }
  return {};
}

QColor Driver::ink_of(const QString& word) const {
  const auto& editor = find<QPlainTextEdit>("editor");
  QTextCursor cursor = editor.document()->find(word);
  const QRect end = editor.cursorRect(cursor);
  cursor.setPosition(cursor.selectionStart());
  const QImage drawn = editor.viewport()->grab(editor.cursorRect(cursor) | end).toImage();
  // Smoothing shades each pixel between the paper and the ink, so the ink is the farthest from it.
  const QColor paper = drawn.pixelColor(0, 0);
  const auto distance = [&](const QColor& colour) {
    return std::abs(colour.red() - paper.red()) + std::abs(colour.green() - paper.green()) +
           std::abs(colour.blue() - paper.blue());
  };
  QColor ink = paper;
  for (int y = 0; y < drawn.height(); ++y) {
    for (int x = 0; x < drawn.width(); ++x) {
      if (distance(drawn.pixelColor(x, y)) > distance(ink)) ink = drawn.pixelColor(x, y);
    }
  }
  return ink;
}

}  // namespace synapsex::testing
