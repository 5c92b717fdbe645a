#include "sim/regress/npu_networks.hpp"

#include <array>

#include "models/compile/lower.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/calibration.hpp"
#include "sim/regress/npu_jobs.hpp"

namespace synapsex::sim {
namespace {

using isa::Command;

int add_random_layers(Random& random, nn::GraphBuilder& builder, int from) {
  const nn::Shape shape = builder.shape(from);
  const nn::Finish finish{static_cast<nn::Activation>(random.below(4)), random.chance(0.3F)};
  const int channels = random.between(2, 36);
  const int kernel_height = random.between(1, 3);
  const int kernel_width = random.between(1, 4);
  const auto sliding = nn::Sliding::same(shape, kernel_height, kernel_width, random.between(1, 2));
  switch (random.below(from == 0 ? 6 : 9)) {
    case 0:
      return builder.dense(from, channels, finish);
    case 1:
      return builder.conv(from, channels, sliding, finish);
    case 2:
      return builder.depthwise(from, sliding, finish);
    case 3:
      return builder.max_pool(from, sliding, finish);
    case 4:
      return builder.average_pool(from, sliding, finish);
    case 5:
      return builder.add_constant(from, finish);
    case 6:
      return builder.add(from, builder.dense(from, shape.channels, finish));
    case 7:
      return builder.attention(builder.dense(from, 6 * (channels / 2)), 1, finish);
    default:
      return builder.encoder(builder.dense(from, 8 + channels), random.between(1, 4), channels);
  }
}

}  // namespace

nn::Graph random_graph(Random& random) {
  const nn::Shape input{random.between(1, 6), random.between(1, 6), random.between(1, 4)};
  nn::GraphBuilder builder(input, random.chance(0.8F) ? random.uniform(0.05F, 0.5F) : 0);
  int last = 0;
  for (int count = random.between(0, 3); count > 0; --count) {
    last = add_random_layers(random, builder, last);
  }
  builder.dense(builder.flatten(last), random.between(2, 5));
  nn::Graph graph = builder.graph();
  graph.input_zero = random.between(0, 255);
  graph.input_scale = 1.0F / 64;
  return graph;
}

NpuJob random_network_job(Random& random, const isa::Configuration& configuration) {
  NpuJob job;
  const std::uint32_t results = isa::kData.base + 4096 + random.below(64);
  const auto any_id = [&] { return random.below(2 * isa::kMaxNetworks); };
  std::uint32_t address = isa::kNetworkArea.base;
  for (int count = random.between(1, 4); count > 0; --count) {
    const nn::Graph graph = random_graph(random);
    compile::Program program =
        compile::lower(nn::untrained_network(graph, random.bits()), configuration, address);
    address += program.image.size();
    const std::uint32_t id = random.below(isa::kMaxNetworks / 4) * 4 + count - 1;
    const std::uint32_t image = program.entry.image;
    const bool overridden = random.chance(0.3F);
    if (overridden || random.chance(0.05F)) program.entry.image = 0;

    if (random.chance(0.1F)) {
      program.entry.classes =
          random.pick(std::array{0U, 1U, isa::kMaxClasses, isa::kMaxClasses + 1});
    }
    if (random.chance(0.03F)) program.entry.result = 0;

    job.memory.push_back(
        Bytes::of(isa::kNetworkTable + id * sizeof program.entry, std::vector{program.entry}));
    job.memory.push_back({program.address, std::move(program.image)});
    job.memory.push_back({image, random_bytes(random, graph.layers[0].shape.size())});

    const std::uint32_t passes = random.chance(0.05F) ? isa::kMaxPasses + 1 : random.below(5);
    job.calls.push_back({Command::kSetInput, {overridden ? image : 0}});
    job.calls.push_back({Command::kInfer,
                         {random.chance(0.1F) ? any_id() : id, random.below(4), passes},
                         random.word(),
                         random.below(12)});
    const Command query =
        random.pick(std::array{Command::kGetProbs, Command::kGetVariance, Command::kGetArgmax});
    job.calls.push_back({query,
                         {random.chance(0.8F)   ? id
                          : random.chance(0.5F) ? any_id()
                                                : id + isa::kMaxNetworks,
                          results + 64 * count}});
  }
  job.memory.push_back({isa::kClassCountAddress, random_bytes(random, 4)});
  job.calls.push_back({Command::kMajorityVote});
  job.calls.push_back({random.chance(0.5F) ? Command::kGetNumClasses
                                           : static_cast<Command>(random.between(10, 31))});
  return job;
}

}  // namespace synapsex::sim
