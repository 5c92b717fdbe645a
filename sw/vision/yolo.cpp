#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "models/base/error.hpp"
#include "models/base/text.hpp"
#include "sw/report/json.hpp"
#include "sw/vision/labels.hpp"

namespace synapsex::vision {
namespace {

constexpr std::size_t kBoxFields = 5;
constexpr std::size_t kFewestPolygonFields = 7;
/// A coordinate may leave the picture by this share of it. Anything further is not a fraction.
constexpr float kFurthestOutside = 0.5F;

std::vector<std::string> text_lines(std::string_view text, std::string_view name) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("{}: it is not plain text; save it as UTF-8", name);
  }
  return split_lines(text);
}

std::vector<std::string> split_at(std::string_view line, std::string_view separators) {
  std::vector<std::string> fields;
  for (std::size_t end = 0, start = 0;
       (start = line.find_first_not_of(separators, end)) != std::string_view::npos;) {
    end = line.find_first_of(separators, start);
    fields.emplace_back(line.substr(start, end - start));
  }
  return fields;
}

float number(const std::string& written) {
  std::string field = written;
  if (field.ends_with(',')) field.pop_back();
  if (field.starts_with('+')) field.erase(0, 1);
  std::ranges::replace(field, ',', '.');
  float value = 0;
  const char* const end = field.data() + field.size();
  const auto [stop, error] = std::from_chars(field.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) {
    throw InputError("'{:.40}' is not a number; a line is: class x y width height", written);
  }
  return value;
}

/// A comma inside a field is a decimal point, unless nothing else separates the line.
std::vector<float> numbers(std::string_view line) {
  std::vector<std::string> fields = split_at(line, " \t;\"");
  std::erase(fields, ",");
  if (fields.size() == 1) fields = split_at(line, " \t;\",");
  std::vector<float> values(fields.size());
  std::ranges::transform(fields, values.begin(), number);
  return values;
}

void check_line(const std::vector<float>& values, int classes) {
  const std::size_t count = values.size();
  if (count != kBoxFields && (count < kFewestPolygonFields || count % 2 == 0)) {
    throw InputError(
        "it has {} numbers; a line is a class and then x y width height, or a polygon's x y "
        "pairs{}",
        count, count == kBoxFields + 1 ? "; remove the score or track id" : "");
  }
  if (values[0] != std::floor(values[0]) || values[0] < 0 || values[0] >= classes) {
    throw InputError("the class is {}, and must be a whole number from 0 to {}", values[0],
                     classes - 1);
  }
  if (count == kBoxFields && std::min(values[3], values[4]) < 0) {
    throw InputError("the width or the height is negative; a line is: class x y width height");
  }
  for (std::size_t at = 1; at < count; ++at) {
    if (values[at] >= -kFurthestOutside && values[at] <= 1 + kFurthestOutside) continue;
    throw InputError(
        "{} is not from 0 to 1; if these are pixels, divide them by the image's width and height",
        values[at]);
  }
}

Box bounds_of_polygon(const std::vector<float>& values) {
  Box box{values[1], values[2], values[1], values[2]};
  for (std::size_t at = 3; at < values.size(); at += 2) {
    box = {std::min(box.x1, values[at]), std::min(box.y1, values[at + 1]),
           std::max(box.x2, values[at]), std::max(box.y2, values[at + 1])};
  }
  return box;
}

void check_names(const std::vector<std::string>& names, std::string_view name) {
  if (names.size() > kMaxClasses) {
    throw InputError("{}: it has {} classes, and the limit is {}", name, names.size(), kMaxClasses);
  }
  for (const std::string& each : names) {
    if (const std::string shown = report::valid_utf8(each); shown != each) {
      throw InputError("{}: the class '{:.40}' is not UTF-8; save the file as that", name, shown);
    }
  }
}

/// A list, or a map from each class's number.
std::vector<std::string> read_names(const YAML::Node& node, std::string_view name) {
  if (node.IsSequence()) return node.as<std::vector<std::string>>();
  if (!node.IsMap()) throw YAML::Exception(node.Mark(), "'names' must list the classes");
  std::vector<std::string> names;
  std::set<int> seen;
  for (const auto& entry : node) {
    const int label = entry.first.as<int>();
    if (label < 0 || label >= kMaxClasses) {
      throw YAML::Exception(entry.first.Mark(),
                            fmt::format("a class's number is from 0 to {}", kMaxClasses - 1));
    }
    if (!seen.insert(label).second) {
      throw InputError("{}:{}: two classes have the number {}", name, entry.first.Mark().line + 1,
                       label);
    }
    while (std::ssize(names) <= label) names.push_back(std::to_string(names.size()));
    names[label] = entry.second.as<std::string>();
  }
  return names;
}

/// One, a list or none.
std::vector<std::string> read_places(const YAML::Node& node) {
  if (node && node.IsSequence()) return node.as<std::vector<std::string>>();
  if (node && node.IsScalar() && !node.Scalar().empty()) return {node.Scalar()};
  return {};
}

}  // namespace

std::vector<Object> parse_yolo_labels(std::string_view text, std::string_view name, int classes,
                                      Repairs& repairs) {
  std::vector<Object> objects;
  std::size_t line_number = 0;
  for (const std::string_view line : text_lines(text, name)) {
    ++line_number;
    try {
      const std::vector<float> values = numbers(line.substr(0, line.find('#')));
      if (values.empty()) continue;
      check_line(values, classes);
      const int label = static_cast<int>(values[0]);
      if (values.size() == kBoxFields) {
        repairs.admit({Box::around(values[1], values[2], values[3], values[4]), label},
                      {values[1], values[2], values[3], values[4]}, objects);
      } else {
        const Box box = bounds_of_polygon(values);
        repairs.admit({box, label}, box, objects);
      }
      if (objects.size() > kMaxObjectsPerImage) {
        throw InputError("the limit is {} boxes in an image", kMaxObjectsPerImage);
      }
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", name, line_number, error.what());
    }
  }
  return objects;
}

std::vector<std::string> parse_list(std::string_view text, std::string_view name) {
  std::vector<std::string> items;
  for (const std::string& line : text_lines(text, name)) {
    const std::size_t first = line.find_first_not_of(" \t");
    if (first == std::string::npos) continue;
    items.push_back(line.substr(first, line.find_last_not_of(" \t") + 1 - first));
  }
  return items;
}

std::vector<std::string> parse_class_list(std::string_view text, std::string_view name) {
  std::vector<std::string> names = parse_list(text, name);
  check_names(names, name);
  return names;
}

YoloSettings parse_yolo_settings(std::string_view text, std::string_view name) {
  std::string lines;
  for (const std::string& line : text_lines(text, name)) lines += line + '\n';
  try {
    const YAML::Node root = YAML::Load(lines);
    if (!root.IsMap() || !root["names"]) {
      throw InputError("{}: it has no 'names'; list the classes, as in: names: [cat, dog]", name);
    }
    if (root["kpt_shape"]) {
      throw InputError("{}: its labels hold key points; export them as boxes", name);
    }
    const YAML::Node path = root["path"];
    YoloSettings settings{read_names(root["names"], name),
                          path && path.IsScalar() ? path.Scalar() : "", read_places(root["train"]),
                          read_places(root["val"]), read_places(root["test"])};
    check_names(settings.class_names, name);
    const int count = static_cast<int>(settings.class_names.size());
    if (const int stated = root["nc"].as<int>(count); stated != count) {
      throw InputError("{}: 'nc' is {}, but 'names' has {}; correct one, or add a missing comma",
                       name, stated, count);
    }
    return settings;
  } catch (const YAML::Exception& error) {
    throw InputError(
        "{}:{}: cannot read the YAML: {}; write 'key: value', with plain spaces and no tabs", name,
        std::max(error.mark.line, 0) + 1, error.msg);
  }
}

}  // namespace synapsex::vision
