#include "sw/vision/coco_records.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "models/base/error.hpp"

namespace synapsex::vision {
namespace {

using Json = nlohmann::json;

/// In the order of CocoRecord::Kind.
constexpr std::array<std::string_view, 3> kLists{"images", "annotations", "categories"};
constexpr int kRecordDepth = 3;
constexpr int kMaxDepth = 64;
constexpr std::size_t kMostBoxNumbers = 16;

/// An iterator whose copies share one position, which tells how far the parser has read.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char** position;

  reference operator*() const { return **position; }
  Cursor& operator++() {
    ++*position;
    return *this;
  }
  bool operator==(const Cursor& other) const { return *position == *other.position; }
};

/// nlohmann/json's SAX interface.
class Reader {
 public:
  Reader(std::string_view text, std::string_view name,
         const std::function<void(CocoRecord&)>& visit)
      : text_(text), name_(name), visit_(visit), position_(text.data()) {}

  void read() {
    const char* end = text_.data() + text_.size();
    Json::sax_parse(Cursor{&position_}, Cursor{&end}, this, Json::input_format_t::json, true, true);
    for (std::size_t list = 0; list < kLists.size(); ++list) {
      if (seen_[list]) continue;
      throw InputError("{}: it has no list '{}', so it is not a COCO annotation file", name_,
                       kLists[list]);
    }
  }

  bool null() { return take(NAN, {}); }
  bool boolean(bool value) { return take(value ? 1 : 0, {}); }
  bool number_integer(std::int64_t value) { return take(static_cast<double>(value), value); }
  bool number_unsigned(std::uint64_t value) {
    return take(static_cast<double>(value), static_cast<std::int64_t>(value));
  }
  bool number_float(double value, const std::string& /*text*/) {
    const bool whole = value == std::floor(value) && std::abs(value) < 0x1p53;
    return take(value, whole ? std::optional(static_cast<std::int64_t>(value)) : std::nullopt);
  }
  bool string(std::string& value) {
    if (!in_record_) return true;
    if (depth_ == kRecordDepth) {
      if (key_ == (record_.kind == CocoRecord::Kind::kImage ? "file_name" : "name")) {
        record_.name = value;
      }
      if (key_ == "supercategory") record_.supercategory = value;
    }
    const char* const end = value.data() + value.size();
    double number = NAN;
    const bool numeric = std::from_chars(value.data(), end, number).ptr == end;
    return number_float(numeric ? number : NAN, value);
  }
  static bool binary(Json::binary_t& /*value*/) { return true; }

  bool key(std::string& key) {
    if (depth_ == 1) list_ = std::ranges::find(kLists, key) - kLists.begin();
    if (depth_ == kRecordDepth) key_ = key;
    return true;
  }
  bool start_object(std::size_t /*size*/) {
    if (descend() == kRecordDepth && in_list_) {
      in_record_ = true;
      record_ = {static_cast<CocoRecord::Kind>(list_),
                 static_cast<std::size_t>(position_ - text_.data())};
    }
    return true;
  }
  bool end_object() {
    if (depth_-- == kRecordDepth && std::exchange(in_record_, false)) visit_(record_);
    return true;
  }
  bool start_array(std::size_t /*size*/) {
    if (descend() == kRecordDepth - 1 && list_ < kLists.size()) in_list_ = seen_[list_] = true;
    return true;
  }
  bool end_array() {
    if (depth_-- == kRecordDepth - 1) in_list_ = false;
    return true;
  }
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const Json::exception& error) {
    const std::string_view cause = error.what();  // "[json.exception...] parse error at line ..."
    throw InputError("{}: not valid JSON in UTF-8: {:.300}", name_,
                     cause.substr(cause.find(' ') + 1));
  }

 private:
  int descend() {
    if (depth_ == kMaxDepth) throw InputError("{}: nested deeper than {} levels", name_, kMaxDepth);
    return ++depth_;
  }

  bool take(double value, std::optional<std::int64_t> whole) {
    if (!in_record_) return true;
    if (depth_ == kRecordDepth) {
      if (key_ == "id") record_.id = whole;
      if (key_ == "image_id") record_.image_id = whole;
      if (key_ == "category_id") record_.category_id = whole;
      if (key_ == "width") record_.width = value;
      if (key_ == "height") record_.height = value;
      if (key_ == "iscrowd") record_.crowd = value > 0;
    } else if (key_ == "bbox" && record_.bbox.size() < kMostBoxNumbers) {
      record_.bbox.push_back(value);
    }
    return true;
  }

  std::string_view text_;
  std::string_view name_;
  const std::function<void(CocoRecord&)>& visit_;
  const char* position_;
  int depth_ = 0;
  std::size_t list_ = kLists.size();
  std::array<bool, kLists.size()> seen_{};
  bool in_list_ = false;
  bool in_record_ = false;
  std::string key_;
  CocoRecord record_;
};

}  // namespace

void read_coco_records(std::string_view text, std::string_view name,
                       const std::function<void(CocoRecord&)>& visit) {
  Reader(text, name, visit).read();
}

}  // namespace synapsex::vision
