// The only file that sees CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <type_traits>

#include "models/base/error.hpp"
#include "models/isa/configuration.hpp"
#include "sw/cli/command.hpp"
#include "sw/workers/ranks.hpp"

namespace synapsex::cli {
namespace {

namespace fs = std::filesystem;

std::vector<Option> shared_options(unsigned shared, jobs::Settings& settings) {
  std::vector<std::string> configurations;
  for (const isa::Configuration& each : isa::configurations())
    configurations.emplace_back(each.name);
  const std::pair<Shared, Option> all[] = {
      {kEngine,
       {"--engine", &settings.engine, "What runs the program", "", {"rtl", "tlm", "lockstep"}}},
      {kHardware, {"--config", &settings.configuration, "Size of the NPU", "", configurations}},
      {kHardware,
       {.name = "--mem-latency",
        .value = &settings.memory_latency,
        .help = "Cycles to external memory's first beat",
        .least = 1,
        .most = 1000}},
      {kModel, {"--model", &settings.model, "Folder of the trained networks", "DIR"}},
      {kSeed, {"--seed", &settings.seed, "The same seed gives the same result"}},
      {kJobs,
       {.name = "--jobs",
        .value = &settings.jobs,
        .help = "Worker processes or threads; under mpirun, of each rank",
        .least = 1,
        .most = 512}},
      {kRestart, {"--restart", &settings.restart, "Begin again, rather than resume a stopped run"}},
      {kSaveEvery,
       {.name = "--save-every",
        .value = &settings.save_every,
        .help = "Time between saves of training's state (default: 5, growing to 300)",
        .placeholder = "SECONDS",
        .least = 0.001}},
      {kWaves, {"--vcd", &settings.vcd, "Write the RTL's waveform as VCD", "FILE"}},
      {kWaves, {"--fst", &settings.fst, "Write the RTL's waveform as FST", "FILE"}}};
  std::vector<Option> options;
  for (const auto& [group, option] : all) {
    if ((shared & group) != 0) options.push_back(option);
  }
  return options;
}

/// Decimal even with a leading zero, which CLI11 would read as octal.
template <typename Number>
Number parse_number(const Option& option, std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const auto real = static_cast<double>(value);
  if (error == std::errc{} && end == text.end() && real >= option.least && real <= option.most) {
    return value;
  }
  const bool bounded = std::isfinite(option.most) || error == std::errc::result_out_of_range;
  const double most =
      std::min(option.most, static_cast<double>(std::numeric_limits<Number>::max()));
  throw CLI::ValidationError(fmt::format("{} takes a {}number from {}{}, not '{}'", option.name,
                                         std::is_integral_v<Number> ? "whole " : "", option.least,
                                         bounded ? fmt::format(" to {}", most) : " up", text));
}

/// Stores each word of an option into its variable.
struct Binder {
  CLI::App& app;
  const Option& option;

  CLI::Option* add(const std::function<void(const std::string&)>& store,
                   const std::string& shown_default, const char* placeholder) const {
    return app
        .add_option(
            std::string(option.name),
            [store](const CLI::results_t& words) {
              for (const std::string& word : words) store(word);
              return true;
            },
            std::string(option.help))
        ->type_name(option.placeholder.empty() ? placeholder : std::string(option.placeholder))
        ->default_str(shown_default);
  }
  CLI::Option* add_text(auto* text) const {
    return add([text](const std::string& word) { *text = word; }, *text, "");
  }

  CLI::Option* operator()(bool* flag) const {
    return app.add_flag_callback(
        std::string(option.name), [flag] { *flag = true; }, std::string(option.help));
  }
  CLI::Option* operator()(std::string* text) const { return add_text(text); }
  CLI::Option* operator()(fs::path* path) const { return add_text(path); }
  template <typename Number>
  CLI::Option* operator()(Number* number) const {
    return add([number, limits = option](
                   const std::string& word) { *number = parse_number<Number>(limits, word); },
               *number == 0 || std::isnan(*number) ? "" : fmt::format("{}", *number), "N");
  }
  template <typename Text>
  CLI::Option* operator()(std::vector<Text>* list) const {
    CLI::Option* added = add([list](const std::string& word) { list->emplace_back(word); }, "", "");
    if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
    return added->take_all();
  }
};

void add_option(CLI::App& app, const Option& option) {
  CLI::Option* added = std::visit(Binder{app, option}, option.value);
  added->required(option.required || (added->get_positional() && !option.optional));
  if (!option.choices.empty()) added->transform(CLI::IsMember(option.choices, CLI::ignore_case));
}

int execute(Command& command, bool json) {
  Terminal terminal(json);
  if (const int cores = jobs::Settings::available_cores();
      workers::under_mpirun() && command.settings.jobs > cores) {
    terminal.note(fmt::format(
        "--jobs is {0}, and this rank may use {1} core(s); give mpirun --map-by slot:PE={0}",
        command.settings.jobs, cores));
  }
  try {
    const int status = command.run(terminal);
    if (std::ferror(stdout) != 0) throw InputError("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    terminal.error(error.what());
    terminal.result({{"error", error.what()}});
    if (Terminal::interrupted()) return kInterrupted;
    const bool bad_input = dynamic_cast<const InputError*>(&error) != nullptr ||
                           dynamic_cast<const fs::filesystem_error*>(&error) != nullptr;
    return bad_input ? kBadInput : kFailed;
  }
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  CLI::App app("A neural system-on-chip that you can run, watch and trust.", "synapsex");
  app.set_version_flag("--version", "synapsex " SYNAPSEX_VERSION);
  app.require_subcommand(0, 1);
  app.footer("'synapsex COMMAND --help' gives a command's options and an example.");

  bool json = false;
  Command* chosen = nullptr;
  const std::vector<std::unique_ptr<Command>> commands = all_commands();
  for (const std::unique_ptr<Command>& command : commands) {
    if (workers::under_mpirun()) command->settings.jobs = 1;
    const Description description = command->describe();
    CLI::App& sub =
        *app.add_subcommand(std::string(description.name), std::string(description.summary));
    sub.footer(fmt::format("Example:\n  {}", description.example));
    sub.callback([&chosen, &command] { chosen = command.get(); });
    for (const Option& option : description.options) add_option(sub, option);
    for (const Option& option : shared_options(description.shared, command->settings)) {
      add_option(sub, option);
    }
    add_option(sub, {"--json", &json, "Print one JSON object"});
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadInput;
  }
  if (chosen != nullptr) return execute(*chosen, json);
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace synapsex::cli
