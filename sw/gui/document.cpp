#include "sw/gui/document.hpp"

#include <QDir>
#include <QFileDialog>
#include <QMessageBox>
#include <QSaveFile>
#include <QStandardPaths>
#include <QStringDecoder>
#include <QUuid>
#include <fstream>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

constexpr std::uintmax_t kMaxEditedBytes = 8U << 20;
constexpr const char* kAssemblyFilter = "Assembly (*.asm *.s *.inc);;All files (*)";
constexpr const char* kUntitled = "untitled.asm";
/// A draft is this line, a line with the name of the file, and the text.
constexpr const char* kDraftHeading = "synapsex draft 1";

constexpr const char* kFirstProgram =
    R"(# Welcome to SynapseX. This program adds up a table and prints the sum.
# Run it with F5, or step with F10. Click a line number for a breakpoint.
main:   la      $t0, table
        li      $t1, 4                  # words left
loop:   lw      $t2, 0($t0)
        add     $t9, $t9, $t2           # waits a cycle for the load
        addi    $t0, $t0, 4
        addi    $t1, $t1, -1
        bgt     $t1, $zero, loop
        sw      $t9, sum
        move    $a0, $t9
        li      $v0, 1                  # print $a0
        syscall
        halt

        .data
table:  .word   3, 14, 15, 92
sum:    .word   0
)";

QDir drafts_folder() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/synapsex/drafts";
}

}  // namespace

Document::Document(Editor& editor, Banner& message)
    : editor_(editor),
      message_(message),
      draft_(drafts_folder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".draft")),
      draft_lock_(draft_ + ".lock") {
  drafts_folder().mkpath(".");
  draft_lock_.tryLock();
}

void Document::begin() {
  for (const QFileInfo& draft :
       drafts_folder().entryInfoList({"*.draft"}, QDir::Files, QDir::Time)) {
    if (recover(draft.filePath())) return;
  }
  adopt(kUntitled, kFirstProgram, true);
}

bool Document::recover(const QString& draft) {
  QLockFile lock(draft + ".lock");
  lock.setStaleLockTime(0);  // it is stale once its process has gone, and never before
  QFile file(draft);
  if (!lock.tryLock() || !file.open(QIODevice::ReadOnly)) return false;
  const QString content = QString::fromUtf8(file.readAll());
  if (content.section('\n', 0, 0) != kDraftHeading) return false;
  adopt(content.section('\n', 1, 1), content.section('\n', 2), true);
  editor_.document()->setModified(true);
  file.rename(draft_);
  message_.say("SynapseX was not closed properly. This is the text that was unsaved then.",
               Banner::kWarning);
  return true;
}

void Document::keep_draft() {
  if (!editor_.document()->isModified()) return drop_draft();
  // Not write_file: waiting for the disk would hold up the typing.
  const std::filesystem::path part = to_path(draft_ + ".part");
  const QString content = QStringList{kDraftHeading, file_, editor_.source()}.join('\n');
  std::error_code ignored;
  if ((std::ofstream(part) << content.toStdString()).flush()) {
    std::filesystem::rename(part, to_path(draft_), ignored);
  }
}

void Document::drop_draft() { QFile::remove(draft_); }

void Document::adopt(const QString& file, const QString& text, bool copy) {
  file_ = QFileInfo(file).absoluteFilePath();
  copy_ = copy;
  crlf_ = text.contains("\r\n");
  modified_ = QFileInfo(file).lastModified();
  editor_.set_source(text);
  drop_draft();
  on_replaced();
  on_renamed();
}

void Document::start_new() {
  if (may_discard()) adopt(kUntitled, {}, true);
}

void Document::open(const QString& file, bool copy) {
  if (!may_discard()) return;
  try {
    const std::string bytes = read_file(to_path(file), kMaxEditedBytes);
    if (bytes.find('\0') != std::string::npos) {
      throw InputError("{}: it is not UTF-8 text; the editor takes assembly source",
                       file.toStdString());
    }
    QStringDecoder decode(QStringDecoder::Utf8, QStringDecoder::Flag::Stateless);
    const QString source = decode(QByteArrayView(bytes));
    // Saving would write over the bytes that could not be read.
    adopt(file, source, copy || decode.hasError());
    if (!decode.hasError()) return;
    message_.say(
        file + ": some of it is not UTF-8 and shows as �, so Save will ask for a new name.",
        Banner::kWarning);
  } catch (const InputError& error) {
    message_.say(error.what(), Banner::kError);
  }
}

void Document::choose_and_open() {
  const QString file =
      QFileDialog::getOpenFileName(&editor_, "Open a program", {}, kAssemblyFilter);
  if (!file.isEmpty()) open(file);
}

bool Document::save() {
  if (copy_) return save_as();
  const QFileInfo now(file_);
  const bool changed = now.exists() && now.lastModified() != modified_;
  if (changed && QMessageBox::question(
                     &editor_, "SynapseX", "Another program has changed this file. Write over it?",
                     QMessageBox::Yes | QMessageBox::No, QMessageBox::No) != QMessageBox::Yes) {
    return false;
  }
  return write(file_);
}

bool Document::save_as() {
  const QString file = QFileDialog::getSaveFileName(&editor_, "Save the program",
                                                    copy_ ? name() : file_, kAssemblyFilter);
  return !file.isEmpty() && write(file);
}

bool Document::write(const QString& file) {
  QSaveFile saved(file);
  const QByteArray bytes = editor_.source().replace('\n', crlf_ ? "\r\n" : "\n").toUtf8();
  if (!saved.open(QIODevice::WriteOnly) || saved.write(bytes) != bytes.size() || !saved.commit()) {
    message_.say(file + ": cannot save it: " + saved.errorString(), Banner::kError);
    return false;
  }
  file_ = file;
  copy_ = false;
  modified_ = QFileInfo(file).lastModified();
  editor_.document()->setModified(false);
  drop_draft();
  on_renamed();
  return true;
}

bool Document::may_discard() {
  if (!editor_.document()->isModified()) return true;
  QMessageBox question(QMessageBox::Warning, "SynapseX", "Save the changes to " + name() + "?",
                       QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &editor_);
  question.setTextFormat(Qt::PlainText);
  const int answer = question.exec();
  return answer == QMessageBox::Save ? save() : answer == QMessageBox::Discard;
}

QString Document::name() const { return QFileInfo(file_).fileName(); }

QString Document::shortened(QString message) const { return message.replace(file_, name()); }

jobs::ProgramText Document::program() const {
  return {file_.toStdString(), editor_.source().toStdString()};
}

}  // namespace synapsex::gui
