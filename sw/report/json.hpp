#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace synapsex::report {

/// A JSON value. It spares its users the seconds that nlohmann/json takes to compile.
///   Json{{"count", 3}, {"names", std::vector<std::string>{"a", "b"}}}
class Json {
 public:
  using Array = std::vector<Json>;
  using Member = std::pair<std::string, Json>;
  using Object = std::vector<Member>;
  using Value = std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string,
                             Array, Object>;

  Json();  ///< null
  Json(bool value);
  Json(float value);
  Json(double value);
  Json(const char* text);
  Json(std::string_view text);
  Json(std::string text);
  Json(const std::filesystem::path& path);
  Json(Array items);
  Json(Object members);
  Json(std::initializer_list<Member> members);
  template <std::signed_integral T>
  Json(T value) : value_(std::int64_t{value}) {}
  template <std::unsigned_integral T>
  Json(T value) : value_(std::uint64_t{value}) {}
  template <typename T>
  Json(const std::vector<T>& items) : Json(Array(items.begin(), items.end())) {}

  Json(const Json&);
  Json(Json&&) noexcept;
  Json& operator=(const Json&);
  Json& operator=(Json&&) noexcept;
  ~Json();

  /// Adds a member to an object.
  Json& add(std::string key, Json value);
  [[nodiscard]] const Value& value() const { return value_; }
  /// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
  [[nodiscard]] std::string text() const;

  /// Throws InputError, naming the file and the line.
  static Json read(const std::filesystem::path& file);
  /// The member `key` of an object, if it is there and holds a T. Whole numbers from 0 up are read
  /// as std::uint64_t.
  template <typename T>
  [[nodiscard]] const T* find(std::string_view key) const {
    const Json* found = member(key);
    return found != nullptr ? std::get_if<T>(&found->value_) : nullptr;
  }

 private:
  [[nodiscard]] const Json* member(std::string_view key) const;

  Value value_;
};

/// `bytes` with whatever is not UTF-8 replaced by U+FFFD.
std::string valid_utf8(std::string_view bytes);

}  // namespace synapsex::report
