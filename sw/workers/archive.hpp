// Turns values into bytes for another process of the same build. Not a storage format.
//
// It takes numbers, enumerations, strings, paths, vectors, optionals, structs of plain data that
// hold no pointer or view, and any struct that lists its members:
//   void fields(auto& archive) { archive(name, counts); }
#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace synapsex::workers {

template <bool kReading>
class Archive {
 public:
  std::conditional_t<kReading, std::string_view, std::string> bytes;

  void operator()(auto&... values) { (transfer(values), ...); }

 private:
  template <typename T>
  static constexpr bool kListsFields = requires(T value, Archive archive) {
    value.fields(archive);
  };

  void copy(void* data, std::size_t size) {
    if (size == 0) return;
    if constexpr (kReading) {
      if (size > bytes.size()) throw std::runtime_error("a worker's message is cut short");
      std::memcpy(data, bytes.data(), size);
      bytes.remove_prefix(size);
    } else {
      bytes.append(static_cast<const char*>(data), size);
    }
  }

  template <typename T>
  void transfer(T& value) {
    if constexpr (kListsFields<T>) {
      value.fields(*this);
    } else if constexpr (requires { value.resize(0); }) {
      std::uint64_t size = value.size();
      transfer(size);
      if constexpr (kReading) value.resize(size);
      using Item = typename T::value_type;
      if constexpr (std::is_trivially_copyable_v<Item> && !kListsFields<Item>) {
        copy(value.data(), size * sizeof value[0]);
      } else {
        for (auto& item : value) transfer(item);
      }
    } else {
      static_assert(std::is_trivially_copyable_v<T>, "give this type a fields() member");
      copy(&value, sizeof value);
    }
  }

  template <typename T>
  void transfer(std::optional<T>& value) {
    bool present = value.has_value();
    transfer(present);
    if (present) transfer(value ? *value : value.emplace());
  }

  void transfer(std::filesystem::path& path) {
    std::string text = path.string();
    transfer(text);
    if constexpr (kReading) path = text;
  }
};

template <typename T>
std::string pack(const T& value) {
  Archive<false> archive;
  archive(const_cast<T&>(value));  // one fields() serves both directions; this one only reads
  return std::move(archive.bytes);
}

template <typename T>
T unpack(std::string_view bytes) {
  T value{};
  Archive<true>{bytes}(value);
  return value;
}

}  // namespace synapsex::workers
