// Visits the memory that holds some values, for a process of the same build to save or overwrite.
//
// It takes numbers, enumerations, strings, paths, vectors, optionals, structs of plain data that
// hold no pointer or view, and any struct that lists its members:
//   void fields(auto& archive) { archive(name, counts); }
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <type_traits>

namespace synapsex {

/// `visit(data, bytes)` sees each size before the items, and if it changes nothing, nor does this.
template <typename Visit>
struct FieldWalker {
  Visit visit;

  void operator()(auto&... values) const { (walk(values), ...); }

 private:
  template <typename T>
  static constexpr bool kListsFields = requires(T value, const FieldWalker walker) {
    value.fields(walker);
  };

  template <typename T>
  void walk(T& value) const {
    if constexpr (kListsFields<T>) {
      value.fields(*this);
    } else if constexpr (requires { value.resize(0); }) {
      std::uint64_t size = value.size();
      walk(size);
      if (size != value.size()) value.resize(size);
      using Item = typename T::value_type;
      if constexpr (std::is_trivially_copyable_v<Item> && !kListsFields<Item>) {
        if (size > 0) visit(value.data(), size * sizeof value[0]);
      } else {
        for (auto& item : value) walk(item);
      }
    } else {
      static_assert(std::is_trivially_copyable_v<T>, "give this type a fields() member");
      visit(&value, sizeof value);
    }
  }

  template <typename T>
  void walk(std::optional<T>& value) const {
    bool present = value.has_value();
    walk(present);
    if (present) {
      walk(value ? *value : value.emplace());
    } else if (value) {
      value.reset();
    }
  }

  void walk(std::filesystem::path& path) const {
    std::string text = path.native();
    walk(text);
    if (text != path.native()) path = text;
  }
};

}  // namespace synapsex
