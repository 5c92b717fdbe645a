#include "sw/vision/detections_file.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "models/base/error.hpp"
#include "sw/vision/track_columns.hpp"

namespace synapsex::vision {
namespace {

constexpr std::size_t kRowsToJudgeBy = 100;
constexpr float kNoScore = std::numeric_limits<float>::lowest();

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool ends_line(char c) { return c == '\n' || c == '\r'; }

std::string_view trimmed(std::string_view field) {
  const auto is_padding = [](char c) { return is_blank(c) || c == '"'; };
  while (!field.empty() && is_padding(field.front())) field.remove_prefix(1);
  while (!field.empty() && is_padding(field.back())) field.remove_suffix(1);
  return field;
}

/// Walks over the lines that have fields, without copying them.
class Rows {
 public:
  Rows(std::string_view text, std::string_view name) : left_(text), name_(name) {}

  bool next() {
    do {
      if (left_.empty()) return false;
      ++line_;
      split();
    } while (fields_.empty());
    return true;
  }

  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }
  [[nodiscard]] bool is_comment() const {
    return fields_[0].starts_with('#') || fields_[0].starts_with("sep=");
  }

  [[nodiscard]] std::optional<double> try_number(int column) {
    std::string_view field = fields_[column];
    if (field.starts_with('+')) field.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
    if (error == std::errc{} && end == field.end()) {
      if (!has_points_) has_points_ = field.find('.') != std::string_view::npos;
      return value;
    }
    return with_decimal_comma(std::string(field));
  }

  [[nodiscard]] double number(int column) {
    const std::optional<double> value = try_number(column);
    if (!value || !std::isfinite(*value)) {
      fail("column {} is '{:.40}', which is not a number", column + 1, fields_[column]);
    }
    if (has_points_ && has_decimal_commas_) {
      fail("the file has both '.' and ',' in its numbers; save it without thousands separators");
    }
    return *value;
  }

  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    throw InputError("{}:{}: {}{}", name_, line_, fmt::format(cause, std::forward<Args>(args)...),
                     skipped_a_cell_ ? "; or fill the empty cell between two of its tabs" : "");
  }

 private:
  /// What follows the first word separates all of the line's fields; a space stands for any blanks.
  [[nodiscard]] char separator() const {
    const auto separates = [](char c) { return c == ',' || c == ';'; };
    const auto* at = std::find_if_not(left_.begin(), left_.end(), is_blank);
    const bool is_text = at != left_.end() && (*at < '0' || *at > '9');
    // A header's names may have spaces in them.
    at = std::find_if(at, left_.end(), [&](char c) {
      return separates(c) || ends_line(c) || c == '\t' || (c == ' ' && !is_text);
    });
    if ((is_text || has_tabbed_header_) && at != left_.end() && *at == '\t') return '\t';
    at = std::find_if_not(at, left_.end(), is_blank);
    return at != left_.end() && separates(*at) ? *at : ' ';
  }

  void split() {
    const char between = separator();
    has_tabbed_header_ |= between == '\t' && line_ == 1;
    const char also = between == ' ' ? '\t' : between;
    fields_.clear();
    skipped_a_cell_ = false;
    const char* at = left_.begin();
    while (true) {
      const char* const start = at;
      const bool may_end_in_comment = !fields_.empty() && !is_comment();
      for (bool quoted = false; at != left_.end() && !ends_line(*at); ++at) {
        if (*at == '"') quoted = !quoted;
        if (quoted) continue;
        if (*at == between || *at == also) break;
        // Only after a space, since a spreadsheet's errors start with it too.
        if (*at == '#' && may_end_in_comment && at[-1] == ' ') break;
      }
      const std::string_view field = trimmed({start, at});
      if (!field.empty() || between != ' ') {
        fields_.push_back(field);
      } else if (!fields_.empty() && start[-1] == '\t' && at != left_.end() && *at == '\t') {
        skipped_a_cell_ = true;
      }
      if (fields_.size() > kMaxColumns) fail("it has more than {} columns", kMaxColumns);
      if (at != left_.end() && *at == '#') at = std::find_if(at, left_.end(), ends_line);
      if (at == left_.end() || ends_line(*at)) break;
      ++at;
    }
    while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
    left_.remove_prefix(at - left_.begin());
    left_.remove_prefix(left_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, left_.size()));
  }

  std::optional<double> with_decimal_comma(std::string field) {
    std::ranges::replace(field, ',', '.');
    double value = 0;
    const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
    if (error != std::errc{} || *end != '\0') return std::nullopt;
    has_decimal_commas_ = true;
    return value;
  }

  std::string_view left_;
  std::string_view name_;
  std::size_t line_ = 0;
  std::vector<std::string_view> fields_;
  bool has_tabbed_header_ =
      false;                     ///< as from a spreadsheet, whose cells may hold spaces or nothing
  bool skipped_a_cell_ = false;  ///< in this line, unless its tabs only align the columns
  bool has_points_ = false;
  bool has_decimal_commas_ = false;
};

/// A line of data has a number for its frame and most of its box, even if it is malformed.
bool is_data(Rows& rows) {
  if (rows.is_comment()) return false;
  int numbers = 0;
  for (int column = 0; column < std::ssize(rows.fields()); ++column) {
    numbers += rows.try_number(column) ? 1 : 0;
  }
  return numbers >= 3 || rows.try_number(0);
}

std::optional<TrackColumns> header_of(const Rows& rows) {
  std::span<const std::string_view> names = rows.fields();
  if (names[0] == "#") names = names.subspan(1);
  const std::optional<TrackColumns> columns = TrackColumns::from_names(names);
  // Otherwise it may be a sentence about the columns.
  return columns && rows.is_comment() && columns->frame != 0 ? std::nullopt : columns;
}

struct Layout {
  TrackColumns columns;
  std::size_t most = kMaxColumns;
  std::size_t least = 0;
};

Layout guess_layout(Rows rows) {
  const Rows first = rows;
  std::vector<std::vector<double>> sample;
  do {
    if (rows.is_comment()) continue;
    std::vector<double>& row = sample.emplace_back();
    for (int column = 0; column < std::ssize(rows.fields()); ++column) {
      row.push_back(column < 6 ? rows.number(column) : 0);
    }
  } while (sample.size() < kRowsToJudgeBy && rows.next());

  const std::size_t count = sample.front().size();
  const std::optional<TrackColumns> columns = TrackColumns::from_rows(sample);
  if (!columns) {
    first.fail(
        "these {} columns can be read in more than one way; name them in a header or with an "
        "option such as --columns frame,id,x,y,w,h,score",
        count);
  }
  if (columns->form == TrackColumns::Form::kCorners) return {*columns, 6, 5};
  return {*columns, count, count};
}

/// Leaves `rows` on the first line of data. Nothing if there is none.
std::optional<Layout> read_layout(Rows& rows, std::optional<TrackColumns> given) {
  std::optional<TrackColumns> header;
  std::size_t most = kMaxColumns;
  std::optional<Rows> unexplained;  // text is a title if a header follows it
  bool has_data = false;
  while (rows.next() && !(has_data = is_data(rows))) {
    if (const std::optional<TrackColumns> named = header_of(rows)) {
      header = named;
      if (!rows.is_comment()) most = rows.fields().size();
    } else if (!rows.is_comment() && !unexplained) {
      unexplained = rows;
    }
  }
  if (!given) given = header;
  if (unexplained && !given) {
    unexplained->fail("expected 'frame x1 y1 x2 y2', or a header that names {}",
                      TrackColumns::kNames);
  }
  if (!has_data) return std::nullopt;
  if (!given) return guess_layout(rows);
  return Layout{*given, most, static_cast<std::size_t>(given->needed())};
}

Box read_box(Rows& rows, const TrackColumns& columns) {
  std::array<double, 4> values{};
  for (int at = 0; at < 4; ++at) {
    values[at] = rows.number(columns.box[at]);
    if (std::abs(values[at]) > kMaxCoordinate) {
      rows.fail("the coordinate {} is past the limit of {}", values[at], kMaxCoordinate);
    }
  }
  auto& [x1, y1, x2, y2] = values;
  for (int axis = 0; axis < 2 && columns.form != TrackColumns::Form::kCorners; ++axis) {
    if (columns.form == TrackColumns::Form::kCentreAndSize) values[axis] -= values[axis + 2] / 2;
    values[axis + 2] += values[axis];
  }
  if (columns.form == TrackColumns::Form::kCorners && (x2 < x1 || y2 < y1)) {
    rows.fail(
        "{0}2 is less than {0}1; if the file holds width and height, name its columns, such as "
        "--columns frame,x,y,w,h,score",
        x2 < x1 ? 'x' : 'y');
  }
  return {static_cast<float>(x1), static_cast<float>(y1), static_cast<float>(x2),
          static_cast<float>(y2)};
}

Sighting read_sighting(Rows& rows, const Layout& layout) {
  const TrackColumns& columns = layout.columns;
  const std::size_t count = rows.fields().size();
  if (count < layout.least || count > layout.most) {
    const bool too_few = count < layout.least;
    rows.fail("it has {} columns, and should have {} {}", count,
              layout.least == layout.most ? "exactly"
              : too_few                   ? "at least"
                                          : "at most",
              too_few ? layout.least : layout.most);
  }
  const double frame = rows.number(columns.frame);
  if (frame < 0 || frame > std::numeric_limits<int>::max() || frame != std::floor(frame)) {
    rows.fail("the frame is {}, and should be a whole number from 0 to {}", frame,
              std::numeric_limits<int>::max());
  }
  Sighting sighting{static_cast<int>(frame), {read_box(rows, columns), kNoScore}};
  if (columns.score != TrackColumns::kAbsent && columns.score < std::ssize(rows.fields()) &&
      !rows.fields()[columns.score].empty()) {
    sighting.detection.score =
        static_cast<float>(std::clamp(rows.number(columns.score), -1e30, 1e30));
  }
  return sighting;
}

std::optional<TrackColumns> parse_names(std::string_view names) {
  Rows row(names, "--columns");
  if (!row.next()) return std::nullopt;
  const std::optional<TrackColumns> columns = TrackColumns::from_names(row.fields());
  if (!columns) throw InputError("--columns must name {}", TrackColumns::kNames);
  return columns;
}

}  // namespace

std::vector<Sighting> parse_detections(std::string_view text, std::string_view name,
                                       std::string_view columns) {
  if (text.substr(0, 4096).find('\0') != std::string_view::npos) {
    throw InputError(
        "{}: it is neither UTF-8 text nor named as a video; if it is UTF-16, save it as UTF-8",
        name);
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Rows rows(text, name);
  const std::optional<Layout> layout = read_layout(rows, parse_names(columns));
  if (!layout) return {};

  std::vector<Sighting> sightings;
  constexpr std::size_t kShortestLine = 10;
  sightings.reserve(
      std::min<std::size_t>(std::ranges::count(text, '\n'), text.size() / kShortestLine) + 1);
  float best = kNoScore;
  do {
    if (rows.is_comment()) continue;
    best = std::max(best, sightings.emplace_back(read_sighting(rows, *layout)).detection.score);
  } while (rows.next());
  for (Sighting& each : sightings) {
    if (each.detection.score == kNoScore) each.detection.score = best == kNoScore ? 1 : best;
  }
  return sightings;
}

}  // namespace synapsex::vision
