#include <algorithm>
#include <cmath>

#include "library.hpp"
#include "sw/video/video.hpp"

namespace synapsex::video {
namespace {

constexpr double kUsualFrameRate = 25;

/// Phones store a portrait video on its side, with a matrix that turns it.
int clockwise_quarter_turns(const AVStream& stream) {
#if LIBAVCODEC_VERSION_MAJOR >= 61
  const AVPacketSideData* side =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* matrix = side != nullptr ? side->data : nullptr;
#else
  const std::uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  if (matrix == nullptr) return 0;
  const double degrees = -av_display_rotation_get(reinterpret_cast<const std::int32_t*>(matrix));
  return std::isfinite(degrees) ? static_cast<int>(std::lround(degrees / 90)) & 3 : 0;
}

void copy_turned(const AVFrame& rgb, int turns, data::Picture& picture) {
  const bool sideways = turns % 2 == 1;
  picture.shape = {sideways ? rgb.width : rgb.height, sideways ? rgb.height : rgb.width, 3};
  picture.pixels.resize(picture.shape.size());
  const std::ptrdiff_t down = rgb.linesize[0];
  const std::ptrdiff_t bottom = down * (rgb.height - 1);
  const std::ptrdiff_t right = 3 * (rgb.width - 1);
  const struct {
    std::ptrdiff_t start, next_row, next_column;
  } walks[] = {{0, down, 3}, {bottom, 3, -down}, {bottom + right, -down, -3}, {right, -3, down}};
  const auto [start, next_row, next_column] = walks[turns];
  const int run = turns == 0 ? picture.shape.width : 1;
  std::uint8_t* to = picture.pixels.data();
  for (int row = 0; row < picture.shape.height; ++row) {
    for (int column = 0; column < picture.shape.width; column += run) {
      to = std::copy_n(rgb.data[0] + start + row * next_row + column * next_column, 3 * run, to);
    }
  }
}

class FfmpegReader final : public Reader {
 public:
  explicit FfmpegReader(const std::filesystem::path& file)
      : failure_(file.string() + ": cannot read it as a video") {
    av_log_set_level(AV_LOG_QUIET);
    AVFormatContext* opened = nullptr;
    check(avformat_open_input(&opened, url_of(file).c_str(), nullptr, nullptr), failure_);
    container_.reset(opened);
    check(avformat_find_stream_info(opened, nullptr), failure_);
    const AVCodec* codec = nullptr;
    stream_ = opened->streams[check(
        av_find_best_stream(opened, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0), failure_)];
    if (std::int64_t{stream_->codecpar->width} * stream_->codecpar->height > kMaxFramePixels) {
      throw InputError("{}: a frame has more than {} pixels; scale it down", file.string(),
                       kMaxFramePixels);
    }
    decoder_.reset(avcodec_alloc_context3(codec));
    check(avcodec_parameters_to_context(decoder_.get(), stream_->codecpar), failure_);
    decoder_->max_pixels = kMaxFramePixels;
    decoder_->thread_count = 0;  // as many as there are cores
    check(avcodec_open2(decoder_.get(), codec, nullptr), failure_);
  }

  [[nodiscard]] double frames_per_second() const override {
    const AVRational rate = stream_->avg_frame_rate.num > 0
                                ? stream_->avg_frame_rate
                                : av_guess_frame_rate(container_.get(), stream_, nullptr);
    return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : kUsualFrameRate;
  }

  [[nodiscard]] std::int64_t expected_frames() const override {
    if (stream_->nb_frames > 0) return stream_->nb_frames;
    const double seconds = static_cast<double>(container_->duration) / AV_TIME_BASE;
    return std::llround(std::max(0.0, seconds) * frames_per_second());
  }

  [[nodiscard]] bool damaged() const override { return damaged_; }

  bool read(data::Picture& frame) override {
    while (true) {
      const int status = avcodec_receive_frame(decoder_.get(), decoded_.get());
      if (status >= 0) break;
      if (status == AVERROR_EOF) return false;
      damaged_ |= status != AVERROR(EAGAIN);
      feed_decoder();
    }
    damaged_ |= decoded_->decode_error_flags != 0;
    convert();
    copy_turned(*rgb_, clockwise_quarter_turns(*stream_), frame);
    return true;
  }

 private:
  void feed_decoder() {
    int status = 0;
    do {
      av_packet_unref(packet_.get());
      status = av_read_frame(container_.get(), packet_.get());
    } while (status >= 0 && packet_->stream_index != stream_->index);
    if (status < 0) {
      damaged_ |= status != AVERROR_EOF;
      avcodec_send_packet(decoder_.get(), nullptr);  // gives up the frames that it holds back
      return;
    }
    damaged_ |= (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0;
    damaged_ |= avcodec_send_packet(decoder_.get(), packet_.get()) < 0;
  }

  void convert() {
    if (rgb_->width == 0) {
      rgb_->width = decoded_->width;
      rgb_->height = decoded_->height;
      rgb_->format = AV_PIX_FMT_RGB24;
      check(av_frame_get_buffer(rgb_.get(), 0), failure_);
    }
    scaler_.reset(sws_getCachedContext(scaler_.release(), decoded_->width, decoded_->height,
                                       static_cast<AVPixelFormat>(decoded_->format), rgb_->width,
                                       rgb_->height, AV_PIX_FMT_RGB24, SWS_BILINEAR, nullptr,
                                       nullptr, nullptr));
    if (!scaler_) check(AVERROR_INVALIDDATA, failure_);
    const int* matrix = sws_getCoefficients(decoded_->colorspace);
    constexpr int kUnchanged = 1 << 16;
    sws_setColorspaceDetails(scaler_.get(), matrix, decoded_->color_range == AVCOL_RANGE_JPEG,
                             matrix, 1, 0, kUnchanged, kUnchanged);
    check(sws_scale(scaler_.get(), decoded_->data, decoded_->linesize, 0, decoded_->height,
                    rgb_->data, rgb_->linesize),
          failure_);
  }

  std::string failure_;
  Owned<AVFormatContext> container_;
  AVStream* stream_ = nullptr;
  Owned<AVCodecContext> decoder_;
  Owned<AVPacket> packet_{av_packet_alloc()};
  Owned<AVFrame> decoded_{av_frame_alloc()};
  Owned<AVFrame> rgb_{av_frame_alloc()};
  Owned<SwsContext> scaler_;
  bool damaged_ = false;
};

}  // namespace
}  // namespace synapsex::video

synapsex::video::Reader* synapsex_open_video(const std::filesystem::path& file) {
  return new synapsex::video::FfmpegReader(file);
}
