// The few SVG elements that figures are made of. Lengths are in points, with y downwards.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace synapsex::report {

struct Point {
  double x = 0;
  double y = 0;
};

struct TextStyle {
  std::string_view anchor = "middle";  ///< or "start" or "end"
  double size = 9;
  double degrees = 0;  ///< clockwise
  std::string_view colour = "#222";
  bool bold = false;
};

class Svg {
 public:
  void rectangle(Point corner, Point size, std::string_view fill, std::string_view stroke = "none");
  void line(std::span<const Point> points, std::string_view colour, double width,
            bool dashed = false);
  void segment(Point from, Point to, std::string_view colour, double width, bool dashed = false);
  void dot(Point centre, double radius, std::string_view colour);
  /// Centred on `at.y`. Whatever `text` holds, it stays text.
  void text(Point at, std::string_view text, const TextStyle& style = {});

  [[nodiscard]] std::string document(Point size) const;

 private:
  std::string body_;
};

/// In characters, not bytes.
std::size_t text_length(std::string_view text);
/// A generous estimate, since the viewer picks the font.
double text_width(std::string_view text, double size = 9);
/// At most `length` characters, with an ellipsis in place of the middle.
std::string shorten(std::string_view text, std::size_t length);

}  // namespace synapsex::report
