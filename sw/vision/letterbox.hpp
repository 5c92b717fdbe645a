#pragma once

#include <cstdint>
#include <string_view>

#include "sw/data/imaging.hpp"

namespace synapsex::vision {

/// Checkpoints store this name. A change to what `letterbox` gives needs a new one.
inline constexpr std::string_view kPreprocessing = "letterbox-1";
inline constexpr std::uint8_t kPadding = 128;

/// The largest shape within `input` that has the picture's proportions.
nn::Shape fit_within(nn::Shape picture, nn::Shape input);

/// The picture in that shape.
data::Picture shrink(const data::Picture& picture, nn::Shape input);

/// A network's input: that at the top left, and padding beyond it.
data::Picture letterbox(const data::Picture& picture, nn::Shape input);

}  // namespace synapsex::vision
