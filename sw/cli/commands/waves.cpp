#include "sw/jobs/waves.hpp"

#include "sw/cli/run_front.hpp"

namespace synapsex::cli {
namespace {

class Waves : public Command {
 public:
  Description describe() override {
    std::vector<Option> options = front_.options();
    options.insert(
        options.end(),
        {{"--view",
          &view_,
          "The view to open",
          "",
          {jobs::kViewNames.begin(), jobs::kViewNames.end()}},
         {"--out", &folder_, "Folder for the dump and the views; PROGRAM.waves by default", "DIR"},
         {"--no-open", &no_open_, "Write the files, and leave GTKWave closed"}});
    return {"waves", "Run a program and open its waveform in GTKWave",
            "synapsex waves asm/pipeline.asm", kAllShared, options};
  }

  int run(Terminal& terminal) override {
    jobs::WavesResult result;
    front_.run(terminal, [&](const jobs::RunRequest& request) {
      if (folder_.empty()) folder_ = request.program[0].stem() += ".waves";
      result = jobs::waves(settings, request, folder_, terminal.observer());
    });
    report::Json json{report::Json::Object{}};
    const int status = front_.report(result.run, terminal, json);

    report::Json::Array views;
    for (const sim::View& view : result.views) {
      views.push_back({{"file", view.file}, {"traces", view.traces}, {"missing", view.missing}});
    }
    if (!result.views.empty()) json.add("dump", result.dump);
    terminal.result(json.add("views", views));
    if (result.views.empty()) return kFailed;

    const std::filesystem::path view = folder_ / (view_ + ".gtkw");
    terminal.note(fmt::format("wrote {} cycles to {}, and the views pipeline, bus and npu to {}",
                              result.run.recording->cycles, result.dump.string(),
                              folder_.string()));
    if (no_open_ || Terminal::interrupted() || !jobs::open_in_gtkwave(result.dump, view)) {
      terminal.note(fmt::format("{}open one with: gtkwave {}",
                                no_open_ ? "" : "GTKWave did not start; on a desktop that has it, ",
                                shell_word(view)));
    }
    return status;
  }

 private:
  static std::string shell_word(const std::string& text) {
    std::string word = "'";
    for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
    return word + "'";
  }

  RunFront front_;
  std::string view_ = "pipeline";
  std::filesystem::path folder_;
  bool no_open_ = false;
};

}  // namespace

std::unique_ptr<Command> waves_command() { return std::make_unique<Waves>(); }

}  // namespace synapsex::cli
