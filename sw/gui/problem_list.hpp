#pragma once

#include <QListWidget>
#include <vector>

#include "sw/gui/editor.hpp"
#include "sw/gui/job.hpp"

namespace synapsex::gui {

/// The assembler's errors, which it also marks in the editor. It is hidden while there are none.
class ProblemList : public QListWidget {
 public:
  ProblemList(Editor& editor, const std::filesystem::path& worker);

  void check(const jobs::ProgramText& program);
  /// The text has changed, so the answer to the last check would be out of date.
  void abandon_check() { checker_.abandon(); }
  void show_problems(std::vector<jobs::Problem> problems);

 private:
  Editor& editor_;
  Job checker_;
  std::vector<jobs::Problem> problems_;
};

}  // namespace synapsex::gui
