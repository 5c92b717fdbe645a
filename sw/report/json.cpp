#include "sw/report/json.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "models/base/error.hpp"
#include "models/base/files.hpp"

namespace synapsex::report {
namespace {

using Document = nlohmann::ordered_json;

constexpr std::uintmax_t kMaxFileBytes = 1U << 20;
constexpr std::size_t kMaxDepth = 32;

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

/// Builds a Json from the parser's events. A Document, whose objects are lists, would take time
/// that grows as the square of their length.
class Reader final : public Document::json_sax_t {
 public:
  explicit Reader(const std::filesystem::path& file) : file_(file) {}

  bool null() override { return put({}); }
  bool boolean(bool value) override { return put(value); }
  bool number_integer(std::int64_t value) override { return put(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) override { return put(value); }
  bool number_float(double value, const std::string& /*text*/) override { return put(value); }
  bool string(std::string& value) override { return put(std::move(value)); }
  bool binary(Document::binary_t& /*value*/) override { return put({}); }
  bool start_object(std::size_t /*size*/) override { return open(true); }
  bool start_array(std::size_t /*size*/) override { return open(false); }
  bool end_object() override { return put(close().members); }
  bool end_array() override { return put(close().items); }
  bool key(std::string& name) override {
    open_.back().members.emplace_back(std::move(name), Json());
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Document::exception& error) override {
    const std::string_view cause = error.what();  // "[json.exception...] parse error at line ..."
    throw InputError("{}: not valid JSON in UTF-8: {}", file_.string(),
                     cause.substr(cause.find(' ') + 1));
  }

  Json result() { return std::move(open_.front().items.front()); }

 private:
  struct Level {
    bool is_object = false;
    Json::Object members;
    Json::Array items;
  };

  bool open(bool is_object) {
    if (open_.size() > kMaxDepth) {
      throw InputError("{}: nested deeper than {} levels", file_.string(), kMaxDepth);
    }
    open_.push_back({is_object});
    return true;
  }
  Level close() {
    Level level = std::move(open_.back());
    open_.pop_back();
    return level;
  }
  bool put(Json value) {
    Level& level = open_.back();
    (level.is_object ? level.members.back().second : level.items.emplace_back()) = std::move(value);
    return true;
  }

  const std::filesystem::path& file_;
  std::vector<Level> open_{1};
};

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
  Reader reader(file);
  Document::sax_parse(read_file(file, kMaxFileBytes), &reader, Document::input_format_t::json, true,
                      true);
  return reader.result();
}

const Json* Json::member(std::string_view key) const {
  if (const auto* members = std::get_if<Object>(&value_)) {
    // Of two members with one name, the last counts.
    for (auto member = members->rbegin(); member != members->rend(); ++member) {
      if (member->first == key) return &member->second;
    }
  }
  return nullptr;
}

std::string valid_utf8(std::string_view bytes) {
  return Document::parse(Json(bytes).text()).get<std::string>();
}

}  // namespace synapsex::report
