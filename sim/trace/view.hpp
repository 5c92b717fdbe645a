// Turns a template of waves/ into a GTKWave save file, with the filters that put names on numbers.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models/image/image.hpp"
#include "sim/trace/recorder.hpp"

namespace synapsex::sim {

/// The width of each signal that a VCD header declares, by its full name.
std::map<std::string, int> declared_signals(std::string_view header);

struct View {
  std::filesystem::path file;
  int traces = 0;
  std::vector<std::string> missing;  ///< signals of the template that the dump lacks
};

class ViewWriter {
 public:
  /// `read_shipped` gives the text of a file of the project, such as "rtl/pkg/isa_pkg.sv".
  ViewWriter(const Image& image, const Image& rom, const Recording& recording,
             const std::filesystem::path& dump, const std::filesystem::path& folder,
             std::function<std::string(const std::string&)> read_shipped);

  /// From waves/NAME.view to NAME.gtkw in the folder.
  View write(const std::string& name);

 private:
  std::string opening(const std::filesystem::path& file, std::string_view zoom) const;
  std::string trace(const std::string& signals, const std::string& label, const std::string& format,
                    View& view);
  std::string filter_reference(const std::string& format);
  std::string filter(const std::string& format) const;

  const Image& image_;
  const Image& rom_;
  const Recording& recording_;
  std::filesystem::path dump_;
  std::filesystem::path folder_;
  std::function<std::string(const std::string&)> read_shipped_;
  std::map<std::string, int> widths_;
  std::vector<std::string> filters_;  ///< those already written
};

}  // namespace synapsex::sim
