#include "colour.hpp"

#include <lcms2.h>

#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <tuple>

namespace synapsex::data {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Curve = std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)>;
using Transform = std::shared_ptr<void>;
/// Empty if there is nothing to do.
using Conversion = std::function<cv::Mat(const cv::Mat&)>;

/// The many editions of the sRGB profile differ by this much, of 255.
constexpr int kSrgbTolerance = 2;
constexpr std::size_t kKeptConversions = 64;

Profile owned(cmsHPROFILE profile) { return {profile, cmsCloseProfile}; }

Profile described_profile(const ColourSpace& space, bool grey) {
  if (!space.icc.empty()) return owned(cmsOpenProfileFromMem(space.icc.data(), space.icc.size()));
  const Curve curve(cmsBuildGamma(nullptr, 1 / *space.gamma), cmsFreeToneCurve);
  if (grey) return owned(cmsCreateGrayProfile(cmsD50_xyY(), curve.get()));
  const auto point = [&](int at) {
    return cmsCIExyY{(*space.chromaticities)[2 * at], (*space.chromaticities)[2 * at + 1], 1};
  };
  const cmsCIExyY white = point(0);
  const cmsCIExyYTRIPLE primaries{point(1), point(2), point(3)};
  cmsToneCurve* const curves[] = {curve.get(), curve.get(), curve.get()};
  return owned(cmsCreateRGBProfile(&white, &primaries, curves));
}

/// Null if Little CMS cannot use the profile for this format.
Transform to_srgb_bytes(const Profile& profile, cmsUInt32Number format, cmsUInt32Number flags) {
  const Profile srgb = owned(cmsCreate_sRGBProfile());
  cmsHTRANSFORM transform =
      cmsCreateTransform(profile.get(), format, srgb.get(), TYPE_BGR_8, INTENT_PERCEPTUAL, flags);
  return transform == nullptr ? nullptr : Transform(transform, cmsDeleteTransform);
}

cv::Mat transformed(const Transform& transform, const cv::Mat& samples) {
  cv::Mat bytes(samples.size(), CV_8UC3);
  for (int row = 0; row < samples.rows; ++row) {
    cmsDoTransform(transform.get(), samples.ptr(row), bytes.ptr(row), samples.cols);
  }
  return bytes;
}

bool changes_nothing(const Transform& transform, const cv::Mat& words) {
  cv::Mat bytes;
  words.convertTo(bytes, CV_8U, 1.0 / 257);
  if (bytes.channels() == 1) cv::merge(std::vector(3, bytes), bytes);
  return cv::norm(transformed(transform, words), bytes, cv::NORM_INF) <= kSrgbTolerance;
}

/// Every level of that depth, on the scale of 16 bits.
cv::Mat levels(int depth) {
  cv::Mat_<ushort> words(1, depth == CV_8U ? 256 : 65536);
  std::iota(words.begin(), words.end(), 0);
  return words * (depth == CV_8U ? 257 : 1);
}

/// One curve for all channels.
Conversion tone_conversion(const Profile& profile, int depth) {
  const Transform exact = to_srgb_bytes(profile, TYPE_GRAY_16, cmsFLAGS_NOOPTIMIZE);
  if (!exact || changes_nothing(exact, levels(CV_8U))) return {};
  cv::Mat table;
  cv::extractChannel(transformed(exact, levels(depth)), table, 1);
  return [table](const cv::Mat& samples) {
    cv::Mat bytes(samples.size(), CV_8UC(samples.channels()));
    if (samples.depth() == CV_8U) {
      cv::LUT(samples, table, bytes);
    } else {
      const cv::Mat_<ushort> words = samples.reshape(1);
      std::transform(words.begin(), words.end(), bytes.data,
                     [&](ushort word) { return table.data[word]; });
    }
    return bytes;
  };
}

Conversion colour_conversion(const Profile& profile, int depth) {
  constexpr ushort kProbed[] = {0, 0x0C00, 0x3000, 0x7000, 0xB000, 0xFFFF};
  cv::Mat_<cv::Vec3w> probes;
  for (const ushort blue : kProbed) {
    for (const ushort green : kProbed) {
      for (const ushort red : kProbed) probes.push_back(cv::Vec3w(blue, green, red));
    }
  }
  // Optimised, 16 bits would go through a coarse table, which misses dark colours.
  Transform transform = to_srgb_bytes(profile, TYPE_BGR_16, cmsFLAGS_NOOPTIMIZE);
  if (!transform || changes_nothing(transform, probes)) return {};
  if (depth == CV_8U) transform = to_srgb_bytes(profile, TYPE_BGR_8, 0);
  if (!transform) return {};
  return [transform](const cv::Mat& samples) { return transformed(transform, samples); };
}

Conversion make_conversion(const ColourSpace& space, bool grey, int depth) {
  const bool tone_only = grey || (space.icc.empty() && !space.chromaticities);
  const Profile profile = described_profile(space, tone_only);
  if (!profile) return {};
  return (tone_only ? tone_conversion : colour_conversion)(profile, depth);
}

}  // namespace

cv::Mat to_srgb(const cv::Mat& samples, const Container& container) {
  if (container.colours == ColourSpace{}) return samples;
  if (samples.depth() != CV_8U && samples.depth() != CV_16U) return samples;
  // Making one takes longer than decoding a small image, and a data set has few.
  thread_local std::map<std::tuple<ColourSpace, bool, int>, Conversion> conversions;
  if (conversions.size() > kKeptConversions) conversions.clear();
  const auto [entry, is_new] = conversions.try_emplace(
      {container.colours, container.grey || samples.channels() == 1, samples.depth()});
  if (is_new) entry->second = std::apply(make_conversion, entry->first);
  return entry->second ? entry->second(samples) : samples;
}

}  // namespace synapsex::data
