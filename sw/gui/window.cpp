#include "sw/gui/window.hpp"

#include <QActionGroup>
#include <QApplication>
#include <QCloseEvent>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QSettings>
#include <QStackedWidget>
#include <QTextBrowser>
#include <QTextTable>
#include <QToolBar>
#include <QToolButton>

#include "models/base/error.hpp"
#include "sw/data/folders.hpp"
#include "sw/gui/page.hpp"
#include "sw/gui/text.hpp"

namespace synapsex::gui {
namespace {

constexpr int kSettingsVersion = 1;

/// Qt sets Markdown's tables tightly, in double lines.
void loosen_tables(const QTextDocument& page, const QColor& rule) {
  for (QTextFrame* frame : page.rootFrame()->childFrames()) {
    auto* table = qobject_cast<QTextTable*>(frame);
    if (table == nullptr) continue;
    QTextTableFormat format = table->format();
    format.setCellPadding(4);
    format.setBorderCollapse(true);
    format.setBorderBrush(rule);
    format.setBottomMargin(10);
    table->setFormat(format);
  }
}

class Window final : public QMainWindow {
 public:
  Window(const jobs::Settings& settings, const std::filesystem::path& worker)
      : workspace_{settings, worker} {
    workspace_.settings.model = std::filesystem::absolute(settings.model).lexically_normal();
    workspace_.show = std::bind_front(&Window::show_page, this);
    workspace_.networks_changed = [this] {
      for (int index = 0; index < pages_->count(); ++index) page(index).networks_changed();
    };
    set_theme(remembered_.value("theme") != "light");
    setWindowIcon(icon("chip"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    setCentralWidget(pages_);
    navigation_->setObjectName("navigation");
    navigation_->setMovable(false);
    navigation_->setIconSize({23, 18});
    navigation_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    addToolBar(navigation_);

    QMenu* file = menuBar()->addMenu("&File");
    const ProgramMenus menus{file, menuBar()->addMenu("&Edit"), menuBar()->addMenu("&Run")};
    QMenu* view = menuBar()->addMenu("&View");
    add_page(*view, "program", "Program", make_program_page(workspace_, menus));
    add_page(*view, "classify", "Classify", make_classify_page(workspace_));
    add_page(*view, "train", "Train", make_train_page(workspace_));
    add_page(*view, "bench", "Benchmark", make_bench_page(workspace_));
    add_page(*view, "evolve", "Evolve", make_evolve_page(workspace_));
    file->addSeparator();
    add_settings(*file, *view);
    file->addAction("&Quit", QKeySequence("Ctrl+Q"), this, [this] { close(); });
    add_help(*menuBar()->addMenu("&Help"));
    restore_layout();
  }

  /// The pages use the workspace, which would go before them.
  ~Window() override { delete pages_; }

  void open(const QString& file) {
    const bool evolving = pages_->currentIndex() == kEvolvePage;
    show_page(QFileInfo(file).isDir()          ? kTrainPage
              : !data::is_image(to_path(file)) ? kProgramPage
              : evolving                       ? kEvolvePage
                                               : kClassifyPage,
              file);
  }

 protected:
  void closeEvent(QCloseEvent* event) override {
    // The program page is last, since it lets its draft go.
    for (int index = pages_->count() - 1; index >= 0; --index) {
      if (!page(index).may_close()) return event->ignore();
    }
    remembered_.setValue("geometry", saveGeometry());
    remembered_.setValue("page", pages_->currentIndex());
    for (const QSplitter* each : pages_->findChildren<QSplitter*>()) {
      remembered_.setValue("splitters/" + each->objectName(), each->saveState());
    }
  }

  void dragEnterEvent(QDragEnterEvent* event) override {
    if (!dropped_file(*event).isEmpty()) event->acceptProposedAction();
  }

  void dropEvent(QDropEvent* event) override {
    // Later, so that a question about unsaved text does not hold up the program it came from.
    QMetaObject::invokeMethod(
        this, [this, file = dropped_file(*event)] { open(file); }, Qt::QueuedConnection);
  }

 private:
  static QString dropped_file(const QDropEvent& event) {
    return event.mimeData()->urls().value(0).toLocalFile();
  }

  Page& page(int index) { return *static_cast<Page*>(pages_->widget(index)); }

  void show_page(PageIndex index, const QString& file) {
    pages_->setCurrentIndex(index);
    tabs_->actions().at(index)->setChecked(true);
    if (!file.isEmpty()) page(index).open(file);
  }

  void add_page(QMenu& view, const char* name, const QString& title, Page* content) {
    const auto index = static_cast<PageIndex>(pages_->addWidget(content));
    content->setObjectName(QString(name) + "_page");
    QAction* tab = view.addAction(icon(name), title, QKeySequence(text("Ctrl+{}", index + 1)), this,
                                  [this, index] { show_page(index, {}); });
    tab->setObjectName(name);
    tab->setCheckable(true);
    navigation_->addAction(tabs_->addAction(tab));
    navigation_->widgetForAction(tab)->setProperty("role", "tab");
  }

  void add_settings(QMenu& file, QMenu& view) {
    auto* stretch = new QWidget;
    stretch->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    navigation_->addWidget(stretch);
    add_choice("engine", "Engine", {"rtl", "tlm", "lockstep"}, workspace_.settings.engine,
               "rtl: the hardware, cycle by cycle\ntlm: the fast model, with estimated cycles\n"
               "lockstep: both, compared at each instruction");
    QStringList configurations;
    for (const isa::Configuration& each : isa::configurations()) configurations << to_qt(each.name);
    add_choice("config", "NPU", configurations, workspace_.settings.configuration,
               "The size of the neural accelerator");
    navigation_->addSeparator();

    model_ = file.addAction(icon("open"), "&Model folder…", this, [this] {
      const QString folder =
          QFileDialog::getExistingDirectory(this, "Choose the folder of the trained networks",
                                            to_qt(workspace_.settings.model.native()));
      if (folder.isEmpty()) return;
      workspace_.settings.model = to_path(folder);
      settings_changed();
    });
    model_->setObjectName("model");
    navigation_->addAction(model_);
    show_model();

    view.addSeparator();
    QAction* theme = view.addAction(icon("theme"), "Light or dark &theme", QKeySequence("Ctrl+T"),
                                    this, [this] { set_theme(!workspace_.theme.dark); });
    theme->setObjectName("theme");
    theme->setIconText("Theme");
    navigation_->addAction(theme);
  }

  void add_choice(const char* name, const QString& title, const QStringList& choices,
                  std::string& value, const QString& tip) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->addItems(choices);
    box->setCurrentText(to_qt(value));
    box->setToolTip(tip);
    connect(box, &QComboBox::currentTextChanged, this, [this, &value](const QString& chosen) {
      value = chosen.toStdString();
      settings_changed();
    });
    QLabel* heading = label(title, "dim");
    heading->setMargin(4);
    navigation_->addWidget(heading);
    navigation_->addWidget(box);
  }

  void show_model() {
    const QDir folder(to_qt(workspace_.settings.model.native()));
    const QString name = fontMetrics().elidedText(folder.dirName(), Qt::ElideMiddle, 140);
    model_->setIconText("Models: " + QString(name).replace('&', "&&"));
    model_->setToolTip(plain_tip("Trained networks are saved in and read from\n" + folder.path()));
  }

  void settings_changed() {
    show_model();
    for (int index = 0; index < pages_->count(); ++index) page(index).settings_changed();
  }

  void add_help(QMenu& help) {
    help.addAction("&This application", QKeySequence::HelpContents, this,
                   [this] { show_manual("gui"); })
        ->setObjectName("help");
    help.addAction("&Assembly and OP_NEUR", this, [this] { show_manual("assembly"); });
    help.addAction("A&bout SynapseX", this, [this] {
      QMessageBox::about(this, "SynapseX",
                         "SynapseX " SYNAPSEX_VERSION
                         "\nA neural system-on-chip that you can run, watch and trust.");
    });
  }

  void show_manual(std::string_view topic) {
    auto* browser = new QTextBrowser(this);
    browser->setObjectName("manual");
    browser->setWindowFlag(Qt::Window);
    browser->setAttribute(Qt::WA_DeleteOnClose);
    browser->setWindowTitle("SynapseX manual");
    browser->setOpenExternalLinks(true);
    browser->resize(900, 640);
    browser->document()->setDocumentMargin(16);
    connect(browser, &QTextBrowser::sourceChanged, this,
            [this, browser] { loosen_tables(*browser->document(), workspace_.theme.border); });
    try {
      const std::filesystem::path file = jobs::shipped_file(fmt::format("docs/{}.md", topic));
      browser->setSource(QUrl::fromLocalFile(to_qt(file.native())));
    } catch (const InputError& error) {
      browser->setPlainText(error.what());
    }
    browser->show();
  }

  void set_theme(bool dark) {
    workspace_.theme = Theme::of(dark);
    workspace_.theme.apply();
    remembered_.setValue("version", kSettingsVersion);
    remembered_.setValue("theme", dark ? "dark" : "light");
  }

  void restore_layout() {
    if (!restoreGeometry(remembered_.value("geometry").toByteArray())) resize(1280, 720);
    for (QSplitter* each : pages_->findChildren<QSplitter*>()) {
      each->restoreState(remembered_.value("splitters/" + each->objectName()).toByteArray());
    }
    const int last = std::clamp(remembered_.value("page").toInt(), 0, pages_->count() - 1);
    show_page(static_cast<PageIndex>(last), {});
  }

  Workspace workspace_;
  QSettings remembered_{"synapsex", "gui"};
  QStackedWidget* pages_ = new QStackedWidget;
  QToolBar* navigation_ = new QToolBar;
  QActionGroup* tabs_ = new QActionGroup(this);
  QAction* model_ = nullptr;
};

}  // namespace

std::unique_ptr<QMainWindow> make_window(const jobs::Settings& settings,
                                         const std::filesystem::path& worker, const QString& file) {
  QApplication::setStyle("Fusion");
  auto window = std::make_unique<Window>(settings, worker);
  if (!file.isEmpty()) {
    // Once it is on the screen, since there may be a question about recovered text.
    QMetaObject::invokeMethod(
        window.get(), [&shown = *window, file] { shown.open(file); }, Qt::QueuedConnection);
  }
  return window;
}

}  // namespace synapsex::gui
