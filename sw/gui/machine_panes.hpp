// The registers, the memory and the console of a debugged program.
#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <functional>
#include <vector>

#include "sw/gui/widgets.hpp"
#include "sw/jobs/debugger.hpp"

namespace synapsex::gui {

using Sender = std::function<void(const jobs::DebugCommand&)>;

class RegisterPane : public Pane {
 public:
  explicit RegisterPane(const Theme& theme);
  void show_registers(std::vector<jobs::RegisterValue> registers);

 private:
  [[nodiscard]] QVariant cell(int row, int column, int role) const;

  const Theme& theme_;
  Table* table_ = new Table("registers");
  QComboBox* format_;
  std::vector<jobs::RegisterValue> registers_;
};

class MemoryPane : public Pane {
 public:
  MemoryPane(const Theme& theme, Sender send);
  void show_page(jobs::MemoryPage page);
  /// Asks a new session for the place that the user chose.
  void ask_again();

 private:
  void ask_for(const QString& place);
  void lay_out_cells();
  [[nodiscard]] int words_in_row() const;
  [[nodiscard]] QVariant code_cell(int row, int column, int role) const;
  [[nodiscard]] QVariant cell(int row, int column, int role) const;

  const Theme& theme_;
  Sender send_;
  Table* table_ = new Table("memory");
  QLineEdit* place_ = new QLineEdit;
  QComboBox* format_;
  Banner* error_ = new Banner("memory_error");
  jobs::MemoryPage page_;
};

class ConsolePane : public Pane {
 public:
  explicit ConsolePane(const Sender& send);
  void show_text(const QString& text);
  /// Input is taken while a program is `alive`; the field takes the focus when it is `wanted`.
  void accept_input(bool alive, bool wanted);

 private:
  QPlainTextEdit* output_ = new QPlainTextEdit;
  QLineEdit* input_ = new QLineEdit;
  QPushButton* end_;
  bool wanted_ = false;
};

}  // namespace synapsex::gui
