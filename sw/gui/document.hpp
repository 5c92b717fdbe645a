// The file behind the editor. Whatever would replace unsaved text asks first.
#pragma once

#include <QDateTime>
#include <QLockFile>
#include <QString>
#include <functional>

#include "sw/gui/editor.hpp"
#include "sw/gui/widgets.hpp"

namespace synapsex::gui {

class Document {
 public:
  /// Called when the text has been replaced by another's.
  std::function<void()> on_replaced = [] {};
  std::function<void()> on_renamed = [] {};

  Document(Editor& editor, Banner& message);

  /// With the unsaved text of a window that died, if there is any; else with a first program.
  void begin();
  void start_new();
  /// A `copy` is saved under a name of the user's choosing.
  void open(const QString& file, bool copy = false);
  void choose_and_open();
  /// These are false if it is not saved.
  bool save();
  bool save_as();
  /// Offers to save, if there are changes. False if the user cancels.
  bool may_discard();

  /// Keeps unsaved text where begin() looks, or removes that draft once there is none.
  void keep_draft();
  void drop_draft();

  [[nodiscard]] QString name() const;
  /// With that name in place of the whole path.
  [[nodiscard]] QString shortened(QString message) const;
  [[nodiscard]] jobs::ProgramText program() const;

 private:
  void adopt(const QString& file, const QString& text, bool copy);
  bool write(const QString& file);
  bool recover(const QString& draft);

  Editor& editor_;
  Banner& message_;
  QString file_;
  bool copy_ = true;
  bool crlf_ = false;
  QDateTime modified_;  ///< of the file, when it was last read or written
  QString draft_;
  QLockFile draft_lock_;
};

}  // namespace synapsex::gui
