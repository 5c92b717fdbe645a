// Edit, run and step a program.
#include <QDir>
#include <QFileDialog>
#include <QMenu>
#include <QTextBlock>
#include <QTimer>
#include <QToolBar>
#include <QToolButton>

#include "models/base/error.hpp"
#include "sw/gui/document.hpp"
#include "sw/gui/find_bar.hpp"
#include "sw/gui/machine_panes.hpp"
#include "sw/gui/page.hpp"
#include "sw/gui/pipeline_view.hpp"
#include "sw/gui/problem_list.hpp"
#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

using jobs::DebugCommand;
using jobs::DebugState;

constexpr int kMillisecondsBeforeCheck = 200;
constexpr int kLongestTitle = 48;
constexpr const char* kReady =
    "Ready. Run the program, or step through it an instruction or a cycle at a time.";

/// The first sentence of the comment that opens a program.
QString summary_of(const QString& file) {
  QFile source(file);
  if (!source.open(QIODevice::ReadOnly)) return {};
  return QString::fromUtf8(source.readLine()).mid(1).simplified().append(' ').section(". ", 0, 0);
}

class ProgramPage final : public Page {
 public:
  ProgramPage(Workspace& workspace, const ProgramMenus& menus) : workspace_(workspace) {
    tools_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    tools_->setIconSize({19, 16});  // with a gap before the text
    add_file_actions(*menus.file);
    add_edit_actions(*menus.edit);
    add_run_actions(*menus.run);
    lay_out();
    connect_editor();
    connect_session();
    document_.begin();
  }

  void open(const QString& file) override { document_.open(file); }

  void settings_changed() override {
    stale_ = true;
    if (!executing()) reset();
  }

  bool may_close() override {
    if (on_host_ && !ask_to_stop("The program is still training. Stop it and quit?")) return false;
    if (!document_.may_discard()) return false;
    check_timer_.stop();
    document_.drop_draft();
    return true;
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    editor_->setFocus();
    show_name();
  }

 private:
  QAction* add(QMenu& menu, const char* name, const QString& title, const QKeySequence& keys,
               const std::function<void()>& act) {
    QAction* action = menu.addAction(icon(name), title, keys);
    action->setObjectName(name);
    connect(action, &QAction::triggered, this, [this, act] {
      workspace_.show(kProgramPage, {});
      act();
    });
    return action;
  }

  QAction* on_tool_bar(QAction* action, const QString& word, const QString& tip) {
    const QString keys = action->shortcut().toString(QKeySequence::NativeText);
    action->setIconText(word);
    action->setToolTip(keys.isEmpty() ? tip : tip + " (" + keys + ")");
    tools_->addAction(action);
    static_cast<QToolButton*>(tools_->widgetForAction(action))
        ->setPopupMode(QToolButton::InstantPopup);
    return action;
  }

  void add_file_actions(QMenu& menu) {
    add(menu, "new", "&New", QKeySequence::New, [this] { document_.start_new(); });
    on_tool_bar(
        add(menu, "open", "&Open…", QKeySequence::Open, [this] { document_.choose_and_open(); }),
        "Open", "Open a program");
    QMenu* examples = menu.addMenu(icon("examples"), "&Examples");
    on_tool_bar(examples->menuAction(), "Examples", "Open a copy of an example");
    try {
      add_examples(*examples, to_qt(jobs::shipped_file("asm").native()));
    } catch (const InputError& error) {
      examples->addAction(error.what())->setEnabled(false);
    }
    on_tool_bar(add(menu, "save", "&Save", QKeySequence::Save, [this] { document_.save(); }),
                "Save", "Save the program");
    add(menu, "save_as", "Save &as…", {"Ctrl+Shift+S"}, [this] { document_.save_as(); });
    tools_->addSeparator();
  }

  void add_examples(QMenu& menu, const QDir& folder, const QString& prefix = {}) {
    for (const QFileInfo& inner : folder.entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
      add_examples(*menu.addMenu(inner.fileName()), inner.filePath(),
                   prefix + inner.fileName() + '/');
    }
    for (const QFileInfo& file : folder.entryInfoList({"*.asm"})) {
      add(menu, qPrintable(prefix + file.fileName()),
          file.baseName() + " – " + summary_of(file.filePath()), {},
          [this, file] { document_.open(file.filePath(), true); });
    }
  }

  void add_edit_actions(QMenu& menu) {
    add(menu, "undo", "&Undo", QKeySequence::Undo, [this] { editor_->undo(); });
    add(menu, "redo", "&Redo", QKeySequence::Redo, [this] { editor_->redo(); });
    menu.addSeparator();
    add(menu, "cut", "Cu&t", QKeySequence::Cut, [this] { editor_->cut(); });
    add(menu, "copy", "&Copy", QKeySequence::Copy, [this] { editor_->copy(); });
    add(menu, "paste", "&Paste", QKeySequence::Paste, [this] { editor_->paste(); });
    // The menu only shows these keys. They belong to whichever text has the focus.
    for (QAction* action : menu.actions()) action->setShortcutContext(Qt::WidgetShortcut);
    menu.addSeparator();
    add(menu, "find", "&Find…", QKeySequence::Find, [this] { find_->begin(); });
    add(menu, "next", "Find &next", {"F3"}, [this] { find_->find_next(false); });
    add(menu, "previous", "Find pre&vious", {"Shift+F3"}, [this] { find_->find_next(true); });
  }

  void add_run_actions(QMenu& menu) {
    const auto going = [this](DebugCommand::Action action) {
      return [this, action] { go(action); };
    };
    run_ = on_tool_bar(add(menu, "run", "&Run", {"F5"}, going(DebugCommand::kRun)), "Run",
                       "Run to the next breakpoint, or to the end");
    stop_ = on_tool_bar(add(menu, "stop", "S&top", {"F6"}, [this] { stop(); }), "Stop",
                        "Pause the program where it is");
    step_ =
        on_tool_bar(add(menu, "step", "&Step an instruction", {"F10"}, going(DebugCommand::kStep)),
                    "Step", "Run one instruction");
    cycle_ = on_tool_bar(add(menu, "cycle", "Step a &cycle", {"F11"}, going(DebugCommand::kCycle)),
                         "Cycle", "Run one clock cycle");
    back_ = on_tool_bar(
        add(menu, "back", "Step &back", {"F8"}, [this] { send({DebugCommand::kBack}); }), "Back",
        "Go back to the pause before");
    on_tool_bar(add(menu, "reset", "R&eset", {"Ctrl+R"}, [this] { reset(); }), "Reset",
                "End this run, so that the next starts at the beginning");
    menu.addSeparator();
    add(menu, "breakpoint", "Toggle break&point", {"F9"},
        [this] { editor_->toggle_breakpoint(editor_->textCursor().block()); });
    tools_->addSeparator();

    QMenu* inputs = menu.addMenu(icon("inputs"), "&Inputs");
    on_tool_bar(inputs->menuAction(), "Inputs", "The image and the data folder for OP_NEUR");
    add(*inputs, "input_image", "&Image for INFER_ANN…", {},
        [this] { set_input(image_, choose_image(this)); });
    add(*inputs, "input_data", "&Data folder for TRAIN_ANN…", {}, [this] {
      set_input(data_, QFileDialog::getExistingDirectory(this, "Choose a folder of classes"));
    });
    add(*inputs, "no_inputs", "&None", {}, [this] {
      image_ = data_ = "";
      show_inputs();
    });
    waves_ = on_tool_bar(add(menu, "waves", "Open the run in &GTKWave", {"Ctrl+G"},
                             [this] {
                               message_->say("Recording the waveform…");
                               send({DebugCommand::kWaves, waves_folder()});
                             }),
                         "GTKWave", "Open the waveform of this run, up to where it is now");
  }

  void lay_out() {
    source_->body->addWidget(problem_list_);
    source_->body->addWidget(find_);
    source_->header->addWidget(inputs_, 1);
    inputs_->setAlignment(Qt::AlignRight);
    auto* stages = new Pane("Pipeline", pipeline_);
    stages->header->addWidget(lost_cycles_, 1);
    lost_cycles_->setAlignment(Qt::AlignRight);
    counts_->setAlignment(Qt::AlignRight);
    QHBoxLayout* controls = row({tools_});
    controls->addWidget(counts_, 1);
    arrange(
        controls, message_,
        splitter(
            "program", Qt::Horizontal,
            {{splitter("source", Qt::Vertical, {{source_, 58}, {stages, 42}}), 61},
             {splitter("machine", Qt::Vertical, {{registers_, 36}, {memory_, 30}, {console_, 34}}),
              39}}));
  }

  void connect_editor() {
    check_timer_.setSingleShot(true);
    check_timer_.setInterval(kMillisecondsBeforeCheck);
    connect(&check_timer_, &QTimer::timeout, this, [this] {
      document_.keep_draft();
      problem_list_->check(document_.program());
    });
    connect(editor_, &QPlainTextEdit::textChanged, this, [this] { edited(); });
    connect(editor_, &QPlainTextEdit::modificationChanged, this, [this] { show_name(); });
    editor_->on_breakpoints = [this] {
      if (!stale_) send({DebugCommand::kBreakpoints, {}, editor_->breakpoints()});
    };
    document_.on_renamed = [this] {
      show_name();
      check_timer_.start();  // `.include` looks beside the file
    };
    document_.on_replaced = [this] {
      problem_list_->show_problems({});
      reset();
    };
  }

  void connect_session() {
    session_.on_note = [this](const QString& note) { message_->say(note); };
    session_.on_progress = [this](const jobs::Progress& progress) {
      on_host_ = used_host_ = true;
      status_ = DebugState::kRunning;  // a step, too, can start hours of training
      message_->say(text("Running: {}, {}", progress.stage, progress.detail));
      update_actions();
    };
    session_.on_end = [this](const QString& error) {
      if (executing()) message_->say("Stopped.", Banner::kWarning);
      on_host_ = false;
      status_.reset();
      if (!error.isEmpty()) message_->say(document_.shortened(error), Banner::kError);
      update_actions();
    };
  }

  void show_name() {
    const QString mark = editor_->document()->isModified() ? " •" : "";
    source_->title->setText(shortened(document_.name(), kLongestTitle) + mark);
    window()->setWindowTitle(document_.name() + mark + " – SynapseX");
  }

  void set_input(QString& input, const QString& chosen) {
    if (chosen.isEmpty()) return;
    input = chosen;
    show_inputs();
  }

  void show_inputs() {
    QStringList parts;
    if (!image_.isEmpty()) parts << "image: " + QFileInfo(image_).fileName();
    if (!data_.isEmpty()) parts << "data: " + QFileInfo(data_).fileName();
    inputs_->setText(parts.join(", "));
    settings_changed();
  }

  void edited() {
    problem_list_->abandon_check();
    check_timer_.start();
    if (!status_) message_->say(kReady);
    if (std::exchange(stale_, true) || !status_ || executing()) return;
    editor_->show_position(0);
    message_->say("The program has changed, so Run and Step start it again.");
    update_actions();
  }

  void send(const DebugCommand& command) { session_.send(command); }

  void go(DebugCommand::Action action) {
    if (!alive() || stale_) {
      reset();
      stale_ = false;
      session_.start(service::Debug{workspace_.settings,
                                    {document_.program(), to_path(image_), to_path(data_)}},
                     {}, [this](DebugState state) { show_state(std::move(state)); });
      send({DebugCommand::kBreakpoints, {}, editor_->breakpoints()});
      memory_->ask_again();
    }
    send({action});
    if (action == DebugCommand::kRun || !status_) status_ = DebugState::kRunning;
    update_actions();
  }

  /// A host command, such as training, cannot be paused.
  void stop() { on_host_ ? session_.cancel() : send({DebugCommand::kPause}); }

  void reset() {
    session_.abandon();
    on_host_ = can_go_back_ = false;
    status_.reset();
    editor_->show_position(0);
    registers_->show_registers({});
    memory_->show_page({});
    console_->show_text({});
    show_pipeline(std::nullopt);
    counts_->clear();
    message_->say(kReady);
    update_actions();
  }

  void show_pipeline(std::optional<jobs::PipelineState> state) {
    pipeline_->show_pipeline(
        std::move(state), workspace_.settings.engine == "tlm"
                              ? "The tlm engine has no pipeline. Choose rtl or lockstep above."
                              : "Step or run the program to see the five stages and their stalls.");
    lost_cycles_->setText(pipeline_->summary());
  }

  void show_state(DebugState state) {
    const bool estimated = !state.pipeline;
    on_host_ = false;
    status_ = state.status;
    can_go_back_ = state.can_go_back;
    editor_->show_position(stale_ ? 0 : state.line, state.status == DebugState::kFailed);
    registers_->show_registers(std::move(state.registers));
    memory_->show_page(std::move(state.memory));
    if (state.console) console_->show_text(to_qt(*state.console));
    show_pipeline(std::move(state.pipeline));
    counts_->setText(text("{} instructions in {}{} cycles", grouped(state.statistics.instructions),
                          estimated ? "about " : "", grouped(state.statistics.cycles)));
    tell(state);
    if (stale_ && !executing()) {
      message_->say("This run began before your last change. " + message_->text(),
                    Banner::kWarning);
    }
    update_actions();
    if (!executing() && std::exchange(used_host_, false)) workspace_.networks_changed();
  }

  void tell(const DebugState& state) {
    const std::string place = state.line == 0 ? "" : fmt::format(" at line {}", state.line);
    switch (state.status) {
      case DebugState::kRunning:
        return message_->say("Running…");
      case DebugState::kPaused:
        return message_->say(text("Paused{}. Next: {}", place, state.message));
      case DebugState::kAtBreakpoint:
        return message_->say(text("Breakpoint{}. Next: {}", place, state.message),
                             Banner::kWarning);
      case DebugState::kWantsInput:
        return message_->say("The program is waiting for input. Type it under the console.",
                             Banner::kWarning);
      case DebugState::kExited:
        return message_->say(text("Finished: {}", state.message), Banner::kGood);
      case DebugState::kFailed:
        return message_->say(document_.shortened(to_qt(state.message))
                                 .replace("give --image", "choose an image under Inputs")
                                 .replace("give --data DIR", "choose a data folder under Inputs"),
                             Banner::kError);
    }
  }

  [[nodiscard]] bool executing() const {
    return status_ == DebugState::kRunning || status_ == DebugState::kWantsInput;
  }
  [[nodiscard]] bool alive() const {
    return status_ && status_ != DebugState::kExited && status_ != DebugState::kFailed;
  }

  void update_actions() {
    for (QAction* action : {run_, step_, cycle_}) action->setEnabled(!executing());
    stop_->setEnabled(executing());
    const bool at_rest = status_ && status_ != DebugState::kRunning;
    back_->setEnabled(at_rest && can_go_back_ && !stale_);
    waves_->setEnabled(at_rest);
    console_->accept_input(alive(), status_ == DebugState::kWantsInput);
  }

  Workspace& workspace_;
  Job session_{workspace_.worker};
  QTimer check_timer_;

  QToolBar* tools_ = new QToolBar;
  Caption* counts_ = new Caption("counts");
  Banner* message_ = new Banner("message");
  Editor* editor_ = new Editor(workspace_.theme);
  Pane* source_ = new Pane("", editor_);
  Caption* inputs_ = new Caption("inputs");
  ProblemList* problem_list_ = new ProblemList(*editor_, workspace_.worker);
  FindBar* find_ = new FindBar(*editor_);
  PipelineView* pipeline_ = new PipelineView(workspace_.theme);
  Caption* lost_cycles_ = new Caption("lost_cycles");
  RegisterPane* registers_ = new RegisterPane(workspace_.theme);
  MemoryPane* memory_ = new MemoryPane(workspace_.theme, std::bind_front(&ProgramPage::send, this));
  ConsolePane* console_ = new ConsolePane(std::bind_front(&ProgramPage::send, this));
  Document document_{*editor_, *message_};
  QAction *run_{}, *stop_{}, *step_{}, *cycle_{}, *back_{}, *waves_{};

  QString image_;
  QString data_;
  std::optional<DebugState::Status> status_;  ///< none without a session
  bool stale_ = false;                        ///< the session is not of this text or these settings
  bool on_host_ = false;
  bool used_host_ = false;  ///< since the last pause
  bool can_go_back_ = false;
};

}  // namespace

Page* make_program_page(Workspace& workspace, const ProgramMenus& menus) {
  return new ProgramPage(workspace, menus);
}

}  // namespace synapsex::gui
