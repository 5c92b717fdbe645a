// Works the real window with the mouse and the keyboard, as a user would.
#pragma once

#include <QColor>
#include <QMainWindow>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "sw/jobs/job.hpp"
#include "tests/support/shell.hpp"

namespace synapsex::testing {

/// Its folder is the model folder and the user's home. Names are objectName()s, looked for on the
/// page that shows and then in the rest of the window.
class Driver : public Shell {
 public:
  jobs::Settings settings{.model = path(), .jobs = 1};
  std::filesystem::path worker = SYNAPSEX_BINARY_DIR "/bin/synapsex";
  std::unique_ptr<QMainWindow> window;

  Driver();
  /// A new window. The one before goes as in a crash, with no question asked.
  void launch();

  template <typename Type>
  Type& find(const char* name) const {
    for (const QObject* root :
         {static_cast<QObject*>(&page()), static_cast<QObject*>(window.get())}) {
      for (QObject* child : root->findChildren<QObject*>(name)) {
        if (auto* found = dynamic_cast<Type*>(child)) return *found;
      }
    }
    throw std::runtime_error(std::string("the window has no ") + name);
  }

  /// A button, or an action by its button on a tool bar or else through its menu.
  void click(const char* name) const;
  void click_at(QWidget& widget, QPoint point) const;
  void click_cell(const char* table, int row, int column) const;
  void click_line_number(int line) const;
  /// '\n' is Enter.
  void type(const char* name, const QString& keys) const;
  /// Types over what a field holds, and presses Enter.
  void fill(const char* name, const QString& keys) const;
  void press(const char* name, Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const;
  void choose(const char* box, const QString& item) const;
  /// As the Train page's own program.
  void choose_program(const std::filesystem::path& file) const;
  void drop(const std::filesystem::path& file) const;
  /// Writes the file, drops it, and waits until the editor has it.
  void edit(std::string_view program, const char* name = "program.asm") const;

  /// Does `act`, which must open a dialog, and there presses the button or enters the file's name.
  void answer(const QString& reply, const std::function<void()>& act) const;

  /// GTKWave's place is taken by a script that notes its arguments in gtkwave.log.
  void mock_gtkwave() const;

  /// These throw, with the page's message, if they wait for too long.
  void wait_until(const std::function<bool()>& done) const;
  void wait_for_message(std::string_view part) const;
  /// Until the page's job has ended.
  void wait_for_job() const;
  static void wait(int milliseconds);

  /// Of a label, a text field or an editor.
  [[nodiscard]] std::string text(const char* name) const;
  [[nodiscard]] QVariant cell(const char* table, int row, int column,
                              int role = Qt::DisplayRole) const;
  [[nodiscard]] QVariant register_cell(const QString& name, int role = Qt::DisplayRole) const;
  /// The colour in which the editor has drawn this word.
  [[nodiscard]] QColor ink_of(const QString& word) const;

 private:
  [[nodiscard]] QWidget& page() const;
};

}  // namespace synapsex::testing
