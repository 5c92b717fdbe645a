#include "sw/report/json.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

namespace synapsex::report {
namespace {

/// The double with the float's shortest digits: 0.2, not 0.20000000298.
double widen(float value) {
  char digits[32];
  double wide = value;
  std::from_chars(digits, std::to_chars(digits, std::end(digits), value).ptr, wide);
  return wide;
}

struct Convert {
  nlohmann::ordered_json operator()(const Json::Array& items) const {
    auto array = nlohmann::ordered_json::array();
    for (const Json& item : items) array.push_back(std::visit(*this, item.value()));
    return array;
  }
  nlohmann::ordered_json operator()(const Json::Object& members) const {
    auto object = nlohmann::ordered_json::object();
    for (const auto& [key, member] : members) object[key] = std::visit(*this, member.value());
    return object;
  }
  nlohmann::ordered_json operator()(const auto& scalar) const { return scalar; }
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

}  // namespace synapsex::report
