#include <unistd.h>

#include <cstring>

#include "library.hpp"
#include "sw/video/video.hpp"

namespace synapsex::video {
namespace {

namespace fs = std::filesystem;

/// A file that is removed with this object, unless it has been renamed.
struct Draft {
  fs::path path;
  ~Draft() { unlink(path.c_str()); }
};

class FfmpegWriter final : public Writer {
 public:
  FfmpegWriter(const fs::path& file, double frames_per_second)
      : failure_(file.string() + ": cannot write it"),
        target_(fs::weakly_canonical(file)),
        draft_{fmt::format("{}.{}~", target_.string(), getpid())},
        rate_(av_d2q(frames_per_second, 0xFFFF)) {
    av_log_set_level(AV_LOG_QUIET);
    AVFormatContext* created = nullptr;
    const std::string example = "video" + file.extension().string();  // picks the container
    check(avformat_alloc_output_context2(&created, nullptr, nullptr, example.c_str()), failure_);
    container_.reset(created);
    check(avio_open(&created->pb, url_of(draft_.path).c_str(), AVIO_FLAG_WRITE), failure_);
  }

  void write(const data::Picture& frame) override {
    const auto [height, width, channels] = frame.shape;
    if (!encoder_) start(width + width % 2, height + height % 2);
    scaler_.reset(sws_getCachedContext(
        scaler_.release(), width, height, channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24,
        yuv_->width, yuv_->height, AV_PIX_FMT_YUV420P, SWS_BILINEAR, nullptr, nullptr, nullptr));
    if (!scaler_) check(AVERROR(EINVAL), failure_);
    // The scaler may read past the last pixel.
    padded_.resize(frame.pixels.size() + AV_INPUT_BUFFER_PADDING_SIZE);
    std::memcpy(padded_.data(), frame.pixels.data(), frame.pixels.size());
    const std::uint8_t* const planes[4] = {padded_.data()};
    const int strides[4] = {width * channels};
    check(av_frame_make_writable(yuv_.get()), failure_);
    check(sws_scale(scaler_.get(), planes, strides, 0, height, yuv_->data, yuv_->linesize),
          failure_);
    yuv_->pts = frames_++;
    encode(yuv_.get());
  }

  void finish() override {
    if (!encoder_) throw InputError("{}: there are no frames", failure_);
    encode(nullptr);
    check(av_write_trailer(container_.get()), failure_);
    check(avio_closep(&container_->pb), failure_);
    fs::rename(draft_.path, target_);
  }

 private:
  void start(int width, int height) {
    const AVCodec* codec = avcodec_find_encoder_by_name("libx264");
    if (codec == nullptr) codec = avcodec_find_encoder(AV_CODEC_ID_MPEG4);  // every FFmpeg has it
    encoder_.reset(avcodec_alloc_context3(codec));
    encoder_->width = yuv_->width = width;
    encoder_->height = yuv_->height = height;
    yuv_->format = encoder_->pix_fmt = AV_PIX_FMT_YUV420P;
    encoder_->colorspace = AVCOL_SPC_SMPTE170M;  // what the scaler gives
    encoder_->color_range = AVCOL_RANGE_MPEG;
    encoder_->framerate = rate_;
    encoder_->time_base = av_inv_q(rate_);
    encoder_->thread_count = 2;  // fixed, since the bytes depend on it
    if ((container_->oformat->flags & AVFMT_GLOBALHEADER) != 0) {
      encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    if (codec->id == AV_CODEC_ID_H264) {
      av_opt_set(encoder_->priv_data, "preset", "ultrafast", 0);
    } else {
      encoder_->qmax = 4;
    }
    check(avcodec_open2(encoder_.get(), codec, nullptr), failure_);
    check(av_frame_get_buffer(yuv_.get(), 0), failure_);

    AVStream* stream = avformat_new_stream(container_.get(), nullptr);
    stream->time_base = encoder_->time_base;
    stream->avg_frame_rate = rate_;
    check(avcodec_parameters_from_context(stream->codecpar, encoder_.get()), failure_);
    container_->flags |= AVFMT_FLAG_BITEXACT;
    check(avformat_write_header(container_.get(), nullptr), failure_);
  }

  /// A null frame flushes the encoder.
  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(encoder_.get(), frame), failure_);
    while (true) {
      const int status = avcodec_receive_packet(encoder_.get(), packet_.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
      check(status, failure_);
      packet_->duration = 1;
      av_packet_rescale_ts(packet_.get(), encoder_->time_base, container_->streams[0]->time_base);
      check(av_interleaved_write_frame(container_.get(), packet_.get()), failure_);
    }
  }

  std::string failure_;
  fs::path target_;
  Draft draft_;
  AVRational rate_;
  Owned<AVFormatContext> container_;
  Owned<AVCodecContext> encoder_;
  Owned<AVPacket> packet_{av_packet_alloc()};
  Owned<AVFrame> yuv_{av_frame_alloc()};
  Owned<SwsContext> scaler_;
  std::vector<std::uint8_t> padded_;
  std::int64_t frames_ = 0;
};

}  // namespace
}  // namespace synapsex::video

synapsex::video::Writer* synapsex_create_video(const std::filesystem::path& file,
                                               double frames_per_second) {
  return new synapsex::video::FfmpegWriter(file, frames_per_second);
}
