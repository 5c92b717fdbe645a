#include "sw/report/svg.hpp"

#include <fmt/core.h>

#include <vector>

#include "sw/report/xml.hpp"

namespace synapsex::report {
namespace {

std::vector<std::size_t> character_starts(std::string_view text) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xC0) != 0x80) starts.push_back(i);
  }
  return starts;
}

}  // namespace

void Svg::rectangle(Point corner, Point size, std::string_view fill, std::string_view stroke) {
  body_ += fmt::format(
      R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}" stroke="{}")"
      " stroke-width=\"0.7\"/>\n",
      corner.x, corner.y, size.x, size.y, fill, stroke);
}

void Svg::line(std::span<const Point> points, std::string_view colour, double width, bool dashed) {
  body_ += "<polyline points=\"";
  for (const Point& point : points) body_ += fmt::format("{:.2f},{:.2f} ", point.x, point.y);
  body_ += fmt::format("\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\"{}/>\n", colour, width,
                       dashed ? R"( stroke-dasharray="4 2.5")" : "");
}

void Svg::segment(Point from, Point to, std::string_view colour, double width, bool dashed) {
  const Point ends[] = {from, to};
  line(ends, colour, width, dashed);
}

void Svg::dot(Point centre, double radius, std::string_view colour) {
  body_ += fmt::format("<circle cx=\"{:.2f}\" cy=\"{:.2f}\" r=\"{}\" fill=\"{}\"/>\n", centre.x,
                       centre.y, radius, colour);
}

void Svg::text(Point at, std::string_view text, const TextStyle& style) {
  if (text.empty()) return;
  body_ += fmt::format(
      R"svg(<text transform="translate({:.2f} {:.2f}) rotate({})" y="{:.2f}" font-size="{:.1f}" )svg"
      "text-anchor=\"{}\" fill=\"{}\"{}>{}</text>\n",
      at.x, at.y, style.degrees, 0.35 * style.size, style.size, style.anchor, style.colour,
      style.bold ? R"( font-weight="bold")" : "", xml_text(text));
}

std::string Svg::document(Point size) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}pt" height="{1:.0f}pt" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="Helvetica, Arial, sans-serif">)"
      "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{2}</svg>\n",
      size.x, size.y, body_);
}

std::size_t text_length(std::string_view text) { return character_starts(text).size(); }

double text_width(std::string_view text, double size) {
  return 0.6 * size * static_cast<double>(text_length(text));
}

std::string shorten(std::string_view text, std::size_t length) {
  const std::vector<std::size_t> starts = character_starts(text);
  if (starts.size() <= length) return std::string(text);
  const std::size_t head = (length - 1) / 2;
  const std::size_t tail = length - 1 - head;
  return fmt::format("{}…{}", text.substr(0, starts[head]),
                     text.substr(starts[starts.size() - tail]));
}

}  // namespace synapsex::report
