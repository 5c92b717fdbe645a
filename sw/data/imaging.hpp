// Everything that needs OpenCV. Its codecs take a tenth of a second to load, so it lives in a
// module that is opened on first use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/nn/graph.hpp"

namespace synapsex::data {

inline constexpr std::int64_t kMaxImagePixels = std::int64_t{1} << 28;

/// Grey or RGB bytes in row, column, channel order.
struct Picture {
  nn::Shape shape;
  std::vector<std::uint8_t> pixels;
};

/// Any thread may call these.
class Imaging {
 public:
  virtual ~Imaging() = default;
  /// The file as a viewer shows it, stretched to `shape` if one is given. Throws
  /// std::runtime_error with the cause.
  [[nodiscard]] virtual Picture decode(std::string_view file,
                                       std::optional<nn::Shape> shape) const = 0;
  /// Stretched to `shape`, by averaging where it shrinks.
  [[nodiscard]] virtual Picture resize(const Picture& picture, nn::Shape shape) const = 0;
  /// `extension` picks the format: ".png".
  [[nodiscard]] virtual std::string encode(const Picture& picture,
                                           const std::string& extension) const = 0;
  /// A dark letter on light paper; the seed picks its font, pen and pose.
  [[nodiscard]] virtual Picture draw_letter(char letter, std::uint64_t seed) const = 0;
};

/// The first call sets an environment variable, so make it before starting threads.
const Imaging& imaging();

}  // namespace synapsex::data

extern "C" const synapsex::data::Imaging* synapsex_imaging();
