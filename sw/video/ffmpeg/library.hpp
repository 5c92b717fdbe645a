// FFmpeg's objects with owners, and its error codes as exceptions.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

#include <filesystem>
#include <memory>
#include <string>

#include "models/base/error.hpp"

namespace synapsex::video {

struct Release {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVFormatContext* container) const {
    if (container->iformat != nullptr) return avformat_close_input(&container);
    avio_closep(&container->pb);
    avformat_free_context(container);
  }
};

template <typename T>
using Owned = std::unique_ptr<T, Release>;

/// Without the prefix, FFmpeg takes a name with a colon for a network address.
inline std::string url_of(const std::filesystem::path& file) { return "file:" + file.string(); }

/// `failure` opens the message: "a.mp4: cannot write it".
inline int check(int status, const std::string& failure) {
  if (status >= 0) return status;
  char cause[AV_ERROR_MAX_STRING_SIZE];
  throw InputError("{}: {}", failure, av_make_error_string(cause, sizeof cause, status));
}

}  // namespace synapsex::video
