#include "sim/trace/view.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "models/base/error.hpp"
#include "models/base/files.hpp"
#include "models/base/text.hpp"
#include "sim/trace/filters.hpp"

namespace synapsex::sim {
namespace {

namespace fs = std::filesystem;

// The flags of a trace in a save file.
constexpr unsigned kHexadecimal = 0x2;
constexpr unsigned kDecimal = 0x4;
constexpr unsigned kBinary = 0x8;
constexpr unsigned kRightJustified = 0x20;
constexpr unsigned kComment = 0x200;
constexpr unsigned kSigned = 0x400;
constexpr unsigned kTranslated = 0x2000;

constexpr std::string_view kRoot = "TOP.soc.";
constexpr std::size_t kNamedMarkers = 26;
constexpr std::string_view kZoomLine = "*zoom ";
constexpr std::uint64_t kCyclesBeforeMarker = 3;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream >> std::ws, part, separator);) {
    parts.push_back(part.erase(part.find_last_not_of(' ') + 1));
  }
  return parts;
}

std::string with_range(const std::string& name, int width) {
  return width == 1 ? name : fmt::format("{}[{}:0]", name, width - 1);
}

}  // namespace

std::map<std::string, int> declared_signals(std::string_view header) {
  std::map<std::string, int> widths;
  std::istringstream words{std::string(header)};
  std::string scope;
  std::string kind;
  std::string name;
  for (std::string word; words >> word;) {
    int width = 0;
    if (word == "$scope" && words >> kind >> name) scope += name + '.';
    if (word == "$upscope") scope.erase(scope.rfind('.', scope.size() - 2) + 1);
    if (word == "$var" && words >> kind >> width >> word >> name) widths[scope + name] = width;
  }
  return widths;
}

ViewWriter::ViewWriter(const Image& image, const Image& rom, const Recording& recording,
                       const fs::path& dump, const fs::path& folder,
                       std::function<std::string(const std::string&)> read_shipped)
    : image_(image),
      rom_(rom),
      recording_(recording),
      dump_(fs::absolute(dump).lexically_normal()),
      folder_(fs::absolute(folder).lexically_normal()),
      read_shipped_(std::move(read_shipped)),
      widths_(declared_signals(recording.header)) {}

View ViewWriter::write(const std::string& name) {
  View view{folder_ / (name + ".gtkw")};
  std::string text;
  std::string zoom = "-4";
  std::string heading;  // shown only above a trace
  const auto add = [&](const std::string& lines) {
    if (!lines.empty()) text += std::exchange(heading, {}) + lines;
  };
  const std::string source = fmt::format("waves/{}.view", name);
  for (const std::string& line : split_lines(read_shipped_(source))) {
    if (line.empty() || line[0] == '#') continue;
    if (line[0] == '-') {
      heading = fmt::format("@{:x}\n-{}\n", kComment, plain_text(line.substr(1)));
    } else if (line.starts_with(kZoomLine)) {
      zoom = line.substr(kZoomLine.size());
    } else if (line == "*registers") {
      for (std::uint32_t number = 1; number < 32; ++number) {
        add(trace(fmt::format("cpu.registers_q[{}]", number), register_label(image_, number), "hex",
                  view));
      }
    } else if (line == "*memory") {
      for (const WatchedWord& word : recording_.words) {
        add(trace(fmt::format("{}.{}", kMemoryScope, word.name), word.name, "signed", view));
      }
    } else if (const std::vector fields = split(line, '|'); fields.size() == 3) {
      add(trace(fields[0], fields[1], fields[2], view));
    } else {
      throw InputError("{}: write '{}' as signal | label | format", source, line);
    }
  }
  write_file(view.file, opening(view.file, zoom) + text);
  return view;
}

std::string ViewWriter::opening(const fs::path& file, std::string_view zoom) const {
  const std::vector<Marker>& markers = recording_.markers;
  // From reset, the first cycles are the boot ROM's.
  const bool skips_boot =
      recording_.first_cycle == 0 && recording_.entry_cycle > kCyclesBeforeMarker;
  const std::uint64_t start = recording_.opening_cycle.value_or(
      skips_boot ? recording_.entry_cycle - kCyclesBeforeMarker : recording_.first_cycle);
  std::string times;
  std::string names;
  for (std::size_t i = 0; i < kNamedMarkers; ++i) {
    if (i >= markers.size()) {
      times += " -1";
      continue;
    }
    times += fmt::format(" {}", markers[i].cycle * kWaveTimePerCycle);
    names += fmt::format("[markername] {:c}{}\n", 'A' + i, plain_text(markers[i].name));
  }
  return fmt::format(
      "[dumpfile] \"{}\"\n[savefile] \"{}\"\n[timestart] {}\n[size] 1900 900\n*{} -1{}\n{}"
      "[signals_width] 130\n[sst_expanded] 0\n",
      dump_.string(), file.string(), start * kWaveTimePerCycle, zoom, times, names);
}

// A "valid+value" pair becomes one vector, so that a filter can blank an empty stage.
std::string ViewWriter::trace(const std::string& signals, const std::string& label,
                              const std::string& format, View& view) {
  const std::vector<std::string> parts = split(signals, '+');
  std::string line = fmt::format("{}{{{}}}", parts.size() == 1 ? '+' : '#', label);
  for (const std::string& part : parts) {
    auto found = widths_.find(std::string(kRoot) + part);
    if (found == widths_.end()) found = widths_.find(part);
    if (found == widths_.end()) {
      view.missing.push_back(part);
      return {};
    }
    const std::string name = with_range(found->first, found->second);
    if (parts.size() == 1 || found->second == 1) {
      line += ' ' + name;
      continue;
    }
    for (int bit = 0; bit < found->second; ++bit) line += fmt::format(" ({}){}", bit, name);
  }
  ++view.traces;

  const std::map<std::string_view, unsigned> plain{{"bit", kBinary},
                                                   {"hex", kHexadecimal},
                                                   {"decimal", kDecimal},
                                                   {"signed", kDecimal | kSigned}};
  if (plain.contains(format)) {
    return fmt::format("@{:x}\n{}\n", kRightJustified | plain.at(format), line);
  }
  const bool is_address = format == "instruction" || format == "source" || format == "address";
  return fmt::format("@{:x}\n{}\n{}\n",
                     kRightJustified | kTranslated | (is_address ? kHexadecimal : kDecimal),
                     filter_reference(format), line);
}

std::string ViewWriter::filter_reference(const std::string& format) {
  std::string name = fs::path(format).filename();
  std::ranges::replace(name, ':', '.');
  const fs::path file = folder_ / "filters" / (name + ".txt");
  const std::size_t index = std::ranges::find(filters_, format) - filters_.begin();
  if (index == filters_.size()) {
    filters_.push_back(format);
    fs::create_directories(file.parent_path());
    write_file(file, filter(format));
  }
  return fmt::format("^{} {}", index + 1, file.string());
}

std::string ViewWriter::filter(const std::string& format) const {
  if (format == "instruction") return instruction_filter(image_) + instruction_filter(rom_);
  if (format == "source") return source_filter(image_) + source_filter(rom_);
  if (format == "address") return address_filter(image_);
  if (format == "register") return register_filter(image_);
  if (format == "command") return command_filter();
  const std::size_t colon = format.find(':');
  if (colon == std::string::npos) throw InputError("a view has the unknown format '{}'", format);
  return enumeration_filter(read_shipped_(format.substr(0, colon)), format.substr(colon + 1));
}

}  // namespace synapsex::sim
