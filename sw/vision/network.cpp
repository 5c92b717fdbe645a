#include "sw/vision/network.hpp"

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/checkpoint.hpp"
#include "sw/vision/head.hpp"
#include "sw/vision/letterbox.hpp"

namespace synapsex::vision {
namespace {

constexpr const char* kVersionNote = "detector_version";
constexpr nn::Finish kHidden{.activation = nn::Activation::kRelu, .batch_norm = true};

std::string class_note(std::size_t label) { return fmt::format("detector_class_{}", label); }

/// Repeats each position twice across and twice down. The NPU has no such operation, but a pooling
/// window of two, over a width of one with padding on both sides, gives its one value twice.
int upsample(nn::GraphBuilder& builder, int from) {
  const auto [height, width, channels] = builder.shape(from);
  const nn::Sliding twice{{.width = 2, .pad_left = 1}, 0, 1};
  const int wide = builder.max_pool(builder.reshape(from, {height * width, 1, channels}), twice);
  const int tall =
      builder.max_pool(builder.reshape(wide, {height, 1, 2 * width * channels}), twice);
  return builder.reshape(tall, {2 * height, 2 * width, channels});
}

}  // namespace

nn::Graph detector_graph(nn::Shape input, int classes, int channels) {
  nn::GraphBuilder builder(input);
  const auto conv = [&](int from, int width, int stride = 1) {
    return builder.conv(from, width, nn::Sliding::square(3, stride, 1), kHidden);
  };
  const int patches = builder.conv(0, channels / 2, nn::Sliding::square(4, 4), kHidden);
  const int fine = conv(conv(patches, channels, 2), channels);
  const int middle = conv(conv(fine, channels, 2), channels);
  const int coarse = conv(conv(middle, channels, 2), channels);
  // The coarse levels see the whole of a large object, and the fine one places a small one.
  const int merged = conv(builder.add(middle, upsample(builder, coarse)), channels);
  const int features = conv(builder.add(fine, upsample(builder, merged)), channels);
  builder.dense(builder.dense(features, channels, kHidden), kBoxValues + classes);
  return builder.graph();
}

nn::Model make_detector(nn::FrozenNetwork network, const std::vector<std::string>& class_names,
                        const nn::Hyperparameters& hyper) {
  const std::vector<nn::Layer>& layers = network.graph.layers;
  nn::Model model{.specification = {.input = layers.front().shape,
                                    .classes = layers.back().shape.size(),
                                    .hyper = hyper},
                  .preprocessing = std::string(kPreprocessing),
                  .notes = {{kVersionNote, std::to_string(kDetectorVersion)}}};
  model.network = std::move(network);
  for (std::size_t label = 0; label < class_names.size(); ++label) {
    model.notes[class_note(label)] = class_names[label];
  }
  return model;
}

nn::Model load_detector(const std::filesystem::path& file) {
  if (std::error_code unreadable; !std::filesystem::exists(file, unreadable)) {
    throw InputError(
        "{}: there is no such detector; run train-detector, or give --model its folder",
        file.string());
  }
  nn::Model model = nn::load_checkpoint(file);
  const auto version = model.notes.find(kVersionNote);
  if (version == model.notes.end()) {
    throw InputError("{}: it is not a detector; run train-detector", file.string());
  }
  if (version->second != std::to_string(kDetectorVersion) ||
      model.preprocessing != kPreprocessing) {
    throw InputError("{}: it is a detector of version {:.20}, and needs a newer SynapseX",
                     file.string(), version->second);
  }
  const nn::Shape input = model.specification.input;
  const int classes = static_cast<int>(class_names_of(model).size());
  const nn::Shape grid{input.height / kStride, input.width / kStride, kBoxValues + classes};
  if (classes == 0 || input.channels != 3 || !model.class_names.empty() ||
      model.network.graph.layers.back().shape != grid) {
    throw InputError("{}: its layers do not match its classes; train again", file.string());
  }
  return model;
}

std::vector<std::string> class_names_of(const nn::Model& detector) {
  std::vector<std::string> names;
  while (detector.notes.contains(class_note(names.size()))) {
    names.push_back(detector.notes.at(class_note(names.size())));
  }
  return names;
}

}  // namespace synapsex::vision
