// A file's colours in sRGB, which is what viewers take an untagged file to be.
#pragma once

#include <opencv2/core.hpp>

#include "container.hpp"

namespace synapsex::data {

/// `samples` are grey or BGR. They come back as they are if the file is in sRGB, or its profile is
/// damaged or is for other channels, and otherwise as bytes.
cv::Mat to_srgb(const cv::Mat& samples, const Container& container);

}  // namespace synapsex::data
