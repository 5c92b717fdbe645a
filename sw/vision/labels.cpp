#include "sw/vision/labels.hpp"

#include <algorithm>

#include "models/base/error.hpp"

namespace synapsex::vision {
namespace {

constexpr Box kPicture{0, 0, 1, 1};
/// How far outside the picture a box may reach through rounding, and through careless drawing.
constexpr float kRounding = 1e-4F;
constexpr float kCareless = 0.05F;

float overhang(const Box& box) { return std::max({-box.x1, -box.y1, box.x2 - 1, box.y2 - 1}); }

}  // namespace

void Repairs::admit(Object object, const Box& written, std::vector<Object>& objects) {
  const float outside = overhang(object.box);
  object.box = intersection(object.box, kPicture);
  ++boxes_;
  far_outside_ += outside > kCareless ? 1 : 0;
  like_corners_ += written.width() >= 0 && written.height() >= 0 && overhang(written) < kCareless;
  if (object.box.area() > 0) {
    clipped_ += outside > kRounding ? 1 : 0;
    objects.push_back(object);
  } else {
    ++skipped_;
  }
}

void Repairs::require_sizes(std::string_view name) const {
  constexpr std::size_t kFewestToJudge = 4;
  if (boxes_ < kFewestToJudge || like_corners_ < boxes_ || 4 * far_outside_ < boxes_) return;
  throw InputError(
      "{}: {} of its {} boxes reach far outside the image, and all would fit as x1 y1 x2 y2; a "
      "box's last two numbers must be its width and height",
      name, far_outside_, boxes_);
}

}  // namespace synapsex::vision
