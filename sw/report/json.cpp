#include "sw/report/json.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "models/base/error.hpp"
#include "models/base/files.hpp"

namespace synapsex::report {
namespace {

using Document = nlohmann::ordered_json;

constexpr std::uintmax_t kMaxFileBytes = 1U << 20;
constexpr int kMaxDepth = 32;

/// The double with the float's shortest digits: 0.2, not 0.20000000298.
double widen(float value) {
  char digits[32];
  double wide = value;
  std::from_chars(digits, std::to_chars(digits, std::end(digits), value).ptr, wide);
  return wide;
}

struct Convert {
  Document operator()(const Json::Array& items) const {
    auto array = Document::array();
    for (const Json& item : items) array.push_back(std::visit(*this, item.value()));
    return array;
  }
  Document operator()(const Json::Object& members) const {
    auto object = Document::object();
    for (const auto& [key, member] : members) object[key] = std::visit(*this, member.value());
    return object;
  }
  Document operator()(const auto& scalar) const { return scalar; }
};

Json from_document(const Document& document) {
  if (document.is_object()) {
    Json::Object members;
    for (const auto& item : document.items())
      members.emplace_back(item.key(), from_document(item.value()));
    return members;
  }
  if (document.is_array()) {
    Json::Array items;
    for (const Document& item : document) items.push_back(from_document(item));
    return items;
  }
  if (document.is_string()) return document.get<std::string>();
  if (document.is_boolean()) return document.get<bool>();
  if (document.is_number_unsigned()) return document.get<std::uint64_t>();
  return document.is_number() ? Json(document.get<double>()) : Json();
}

}  // namespace

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(float value) : value_(widen(value)) {}
Json::Json(double value) : value_(value) {}
Json::Json(const char* text) : value_(std::string(text)) {}
Json::Json(std::string_view text) : value_(std::string(text)) {}
Json::Json(std::string text) : value_(std::move(text)) {}
Json::Json(const std::filesystem::path& path) : value_(path.string()) {}
Json::Json(Array items) : value_(std::move(items)) {}
Json::Json(Object members) : value_(std::move(members)) {}
Json::Json(std::initializer_list<Member> members) : value_(Object(members)) {}
Json::Json(const Json&) = default;
Json::Json(Json&&) noexcept = default;
Json& Json::operator=(const Json&) = default;
Json& Json::operator=(Json&&) noexcept = default;
Json::~Json() = default;

Json& Json::add(std::string key, Json value) {
  std::get<Object>(value_).emplace_back(std::move(key), std::move(value));
  return *this;
}

std::string Json::text() const {
  return std::visit(Convert{}, value_)
             .dump(2, ' ', false, nlohmann::json::error_handler_t::replace) +
         '\n';
}

Json Json::read(const std::filesystem::path& file) {
  const auto limit_depth = [&](int depth, Document::parse_event_t, Document&) {
    if (depth > kMaxDepth)
      throw InputError("{}: nested deeper than {} levels", file.string(), kMaxDepth);
    return true;
  };
  try {
    return from_document(Document::parse(read_file(file, kMaxFileBytes), limit_depth, true, true));
  } catch (const Document::exception& error) {
    const std::string_view cause = error.what();  // "[json.exception...] parse error at line ..."
    throw InputError("{}: not valid JSON in UTF-8: {}", file.string(),
                     cause.substr(cause.find(' ') + 1));
  }
}

const Json* Json::member(std::string_view key) const {
  if (const auto* members = std::get_if<Object>(&value_)) {
    for (const auto& [name, value] : *members) {
      if (name == key) return &value;
    }
  }
  return nullptr;
}

std::string valid_utf8(std::string_view bytes) {
  return Document::parse(Json(bytes).text()).get<std::string>();
}

}  // namespace synapsex::report
