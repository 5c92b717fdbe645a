#include "models/nn/checkpoint.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "models/base/error.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/metadata.hpp"

namespace synapsex::nn {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");
constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;  // the format's own limit
constexpr const char* kMetadataKey = "__metadata__";

struct Tensor {
  std::string name;
  std::vector<std::int64_t> shape;
  std::int64_t count;
  int layer;
  std::vector<float> FrozenLayer::*values;
  std::uint64_t offset = 0;

  [[nodiscard]] std::uint64_t bytes() const { return count * sizeof(float); }
};

std::vector<std::int64_t> weight_shape(const Graph& graph, const Layer& layer) {
  const Shape out = layer.shape;
  const int inputs = graph.layers[layer.inputs[0]].shape.channels;
  switch (layer.kind) {
    case LayerKind::kDense:
      return {out.channels, inputs};
    case LayerKind::kConv:
      return {out.channels, layer.window.height, layer.window.width, inputs};
    case LayerKind::kDepthwise:
      return {out.channels, layer.window.height, layer.window.width};
    case LayerKind::kAddConstant:
      return {out.height, out.width, out.channels};
    default:
      return {out.channels};
  }
}

std::vector<Tensor> tensors_of(const Graph& graph) {
  std::vector<Tensor> tensors;
  for (int index = 0; index < std::ssize(graph.layers); ++index) {
    if (const std::int64_t count = weight_count(graph, index)) {
      tensors.push_back({fmt::format("layers.{}.weight", index),
                         weight_shape(graph, graph.layers[index]), count, index,
                         &FrozenLayer::weights});
    }
    if (const std::int64_t count = bias_count(graph, index)) {
      tensors.push_back(
          {fmt::format("layers.{}.bias", index), {count}, count, index, &FrozenLayer::bias});
    }
  }
  return tensors;
}

Json entry(const Tensor& tensor) {
  return {{"dtype", "F32"},
          {"shape", tensor.shape},
          {"data_offsets", {tensor.offset, tensor.offset + tensor.bytes()}}};
}

/// The graph's tensors in the file's order, which must cover its data with no gap or overlap.
std::vector<Tensor> locate_tensors(const Graph& graph, const Json& header, std::uint64_t bytes) {
  std::vector<Tensor> tensors = tensors_of(graph);
  for (Tensor& tensor : tensors) {
    if (!header.contains(tensor.name)) throw InputError("it has no tensor '{}'", tensor.name);
    const Json& offset = header[tensor.name].at("data_offsets").at(0);
    tensor.offset = offset.is_number_unsigned() ? offset.get<std::uint64_t>() : UINT64_MAX;
  }
  if (header.size() != tensors.size() + 1) throw InputError("it has tensors that no layer uses");
  std::ranges::sort(tensors, {}, &Tensor::offset);
  std::uint64_t end = 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.offset != end || header[tensor.name] != entry(tensor)) {
      throw InputError("tensor '{}' has the wrong type, shape or place", tensor.name);
    }
    end += tensor.bytes();
  }
  if (end != bytes) {
    throw InputError("it is {}: its header lists {} bytes of weights, and it has {}",
                     bytes < end ? "truncated" : "too long", end, bytes);
  }
  return tensors;
}

void read_values(std::istream& file, const Tensor& tensor, std::vector<float>& values) {
  values.reserve(tensor.count);
  // Most of the time of a large read is page faults, and huge pages save them.
  constexpr std::uintptr_t kPage = 4096;
  char* start = reinterpret_cast<char*>(values.data());
  madvise(start - reinterpret_cast<std::uintptr_t>(start) % kPage, tensor.bytes(), MADV_HUGEPAGE);
  values.resize(tensor.count);
  if (!file.read(start, tensor.bytes())) throw InputError("it is truncated");
  constexpr std::uint32_t kExponent = 0x7F800000;
  std::uint32_t largest = 0;
  for (const float value : values) {
    largest = std::max(largest, std::bit_cast<std::uint32_t>(value) & kExponent);
  }
  if (largest == kExponent) throw InputError("tensor '{}' holds infinity or NaN", tensor.name);
}

Model read(std::istream& file, std::uint64_t size, bool with_weights) {
  std::uint64_t header_bytes = 0;
  if (!file.read(reinterpret_cast<char*>(&header_bytes), sizeof header_bytes) ||
      header_bytes > std::min(size - sizeof header_bytes, kMaxHeaderBytes)) {
    throw InputError("it is truncated, or is not a safetensors file");
  }
  std::string text(header_bytes, ' ');
  file.read(text.data(), std::ssize(text));
  const Json header = Json::parse(text);
  Model model = read_metadata(header.contains(kMetadataKey) ? header[kMetadataKey].get<Metadata>()
                                                            : Metadata{});
  const std::uint64_t data_bytes = size - sizeof header_bytes - header_bytes;
  for (const Tensor& tensor : locate_tensors(model.network.graph, header, data_bytes)) {
    if (with_weights) read_values(file, tensor, model.network.layers[tensor.layer].*tensor.values);
  }
  return model;
}

Model load(const std::filesystem::path& path, bool with_weights) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (error || !file) {
    throw InputError("{}: cannot read it: {}", path.string(),
                     error ? error.message() : std::strerror(errno));
  }
  const auto unusable = [&](std::string_view cause) {
    return InputError("{}: cannot load it: {}; restore it from a backup, or train again",
                      path.string(), cause);
  };
  try {
    return read(file, size, with_weights);
  } catch (const InputError& fault) {
    throw unusable(fault.what());
  } catch (const Json::exception& fault) {
    throw unusable(fmt::format("its header is damaged ({:.200})", fault.what()));
  }
}

}  // namespace

std::string encode_checkpoint(const Model& model) {
  Json header{{kMetadataKey, describe(model)}};
  std::vector<Tensor> tensors = tensors_of(model.network.graph);
  std::uint64_t data_bytes = 0;
  for (Tensor& tensor : tensors) {
    tensor.offset = std::exchange(data_bytes, data_bytes + tensor.bytes());
    header[tensor.name] = entry(tensor);
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // aligns the data, for readers that map it
  const std::uint64_t header_bytes = text.size();

  std::string bytes;
  bytes.reserve(sizeof header_bytes + header_bytes + data_bytes);
  bytes.append(reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes).append(text);
  for (const Tensor& tensor : tensors) {
    const std::vector<float>& values = model.network.layers.at(tensor.layer).*tensor.values;
    if (std::ssize(values) != tensor.count) {
      throw InputError("tensor '{}' does not suit its layer", tensor.name);
    }
    bytes.append(reinterpret_cast<const char*>(values.data()), tensor.bytes());
  }
  return bytes;
}

Model decode_checkpoint(std::string bytes) {
  const std::uint64_t size = bytes.size();
  std::istringstream stream(std::move(bytes));
  return read(stream, size, true);
}

Model load_checkpoint(const std::filesystem::path& path) { return load(path, true); }

Model load_checkpoint_header(const std::filesystem::path& path) { return load(path, false); }

}  // namespace synapsex::nn
