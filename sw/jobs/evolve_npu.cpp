#include "sw/jobs/evolve_npu.hpp"

#include <cstring>
#include <numeric>

#include "models/compile/lower.hpp"
#include "models/isa/memory_map.hpp"
#include "models/isa/npu_registers.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/calibration.hpp"
#include "sw/data/images.hpp"
#include "sw/evolution/npu.hpp"
#include "sw/jobs/host.hpp"
#include "sw/jobs/machine.hpp"
#include "sw/report/saved_set.hpp"

namespace synapsex::jobs {
namespace {

using painting::kChannels;

/// The pixels that share one fetch of the weights.
constexpr int kTilePixels = 32;
constexpr std::size_t kCalibrationPixels = 4096;
constexpr std::size_t kPixelsInARun = 4096;

// What asm/paint.asm reads and writes.
constexpr std::uint32_t kFeatures = isa::kNetworkArea.base + isa::kNetworkArea.size;
constexpr std::uint32_t kOrder = isa::kData.base;
constexpr std::uint32_t kPicture = kOrder + 16;

/// A byte for each feature of each of these pixels, padded to whole tiles.
std::vector<std::uint8_t> feature_bytes(const painting::Bumps& bumps, int size,
                                        std::vector<std::size_t> pixels) {
  pixels.resize(round_up(pixels.size(), kTilePixels), pixels.back());
  std::vector<std::uint8_t> bytes(pixels.size() * bumps.width());
  std::vector<evolution::Feature> features;
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    features.clear();
    bumps.convert(painting::centre(pixels[at] % size, pixels[at] / size, size, size), features);
    for (const auto [index, value] : features) {
      bytes[at * bumps.width() + index] = std::lround(255 * value);
    }
  }
  return bytes;
}

}  // namespace

void require_painter_fits(const Settings& settings, int features, int max_layers, int max_nodes) {
  nn::GraphBuilder largest({1, kTilePixels, features});
  for (int layer = 1; layer < max_layers; ++layer) {
    const int nodes = layer + 1 < max_layers ? std::min(max_nodes, features) : kChannels;
    largest.dense(largest.last(), 2 * nodes, {nn::Activation::kRelu});
  }
  largest.dense(largest.last(), kChannels);
  compile::check_fits(largest.graph(), isa::configuration(settings.configuration),
                      compile::Head::kTensor);
}

void save_painter(const Settings& settings, const painting::Painting& painting, int size,
                  const evolution::Network& network) {
  nn::Model model{.network = evolution::freeze(network, kTilePixels),
                  .preprocessing = std::string(data::kPreprocessing),
                  .notes = {{nn::kImportedNote, "evolve"}}};
  nn::calibrate(
      model.network,
      feature_bytes(painting.bumps(), size, data::spread(size * size, kCalibrationPixels)),
      settings.jobs);
  // All of int8 then goes to the colours that there are, and saturation does the clamping.
  model.network.layers.back().output = {-1, 1};
  const std::vector<nn::Layer>& layers = model.network.graph.layers;
  model.specification = {.input = layers.front().shape, .classes = layers.back().shape.size()};
  model.specification.hyper.dropout = 0;
  report::save_set(report::SetLocation::of(settings.model, kPainterPrefix),
                   {{0, std::make_shared<const nn::Model>(std::move(model))}});
}

std::optional<NpuPainting> paint_on_npu(const Settings& settings,
                                        const painting::Painting& painting, int size,
                                        const Observer& observer) {
  const Image program = load_program({shipped_file("asm/paint.asm")});
  Machine machine(settings);
  Memory& memory = machine.engine().memory();
  HostSession host(settings, {.load_prefix = kPainterPrefix}, observer, memory);
  const compile::Format format = compile::Format::covering({-1, 1});

  NpuPainting painted{.picture = {.shape = {size, size, kChannels}}};
  const std::size_t count = painted.picture.shape.positions();
  for (std::size_t first = 0; first < count; first += kPixelsInARun) {
    observer.progress({"painting on the NPU", static_cast<double>(first) / count});
    std::vector<std::size_t> pixels(std::min(kPixelsInARun, count - first));
    std::iota(pixels.begin(), pixels.end(), first);
    const std::vector<std::uint8_t> features = feature_bytes(painting.bumps(), size, pixels);
    const std::uint32_t tile_bytes = kTilePixels * painting.bumps().width();
    const std::array<std::uint32_t, 3> order{kFeatures, tile_bytes,
                                             kFeatures + std::uint32_t(features.size())};

    machine.load(program);
    machine.engine().set_host(host.handler());
    std::ranges::copy(features, memory.writable(kFeatures, features.size()));
    std::memcpy(memory.writable(kOrder, sizeof order), order.data(), sizeof order);
    const Outcome outcome = machine.run(observer, 0);
    if (outcome.ending == Ending::kInterrupted) return {};
    outcome.require_success();
    painted.cycles += outcome.statistics.cycles;
    painted.jobs_compared += outcome.statistics.npu_jobs_compared;

    const std::size_t bytes = pixels.size() * kChannels;
    const std::uint8_t* result = memory.readable(kPicture, bytes);
    std::vector<float> values(bytes);
    for (std::size_t at = 0; at < bytes; ++at) values[at] = format.decode(result[at]);
    // Every channel converts alike, so their order does not matter.
    painting::Colours().convert({values.data(), pixels.size(), pixels.size()});
    painted.picture.pixels.insert(painted.picture.pixels.end(), values.begin(), values.end());
  }
  return painted;
}

}  // namespace synapsex::jobs
