#include "sim/bench/workloads.hpp"

#include <fmt/core.h>

#include <utility>

#include "models/base/random.hpp"
#include "models/nn/builder.hpp"
#include "models/nn/specification.hpp"

namespace synapsex::sim {
namespace {

using nn::GraphBuilder;
using nn::Sliding;

constexpr nn::Finish kRelu{nn::Activation::kRelu};

int conv(GraphBuilder& net, int from, int channels, int kernel, int stride, nn::Finish finish) {
  return net.conv(from, channels, Sliding::same(net.shape(from), kernel, kernel, stride), finish);
}

void separable(GraphBuilder& net, int channels, int stride) {
  net.depthwise(net.last(), Sliding::same(net.shape(net.last()), 3, 3, stride), kRelu);
  net.dense(net.last(), channels, kRelu);
}

nn::Graph with_head(GraphBuilder& net, int classes) {
  net.dense(net.global_average_pool(net.last()), classes);
  return net.graph();
}

nn::Graph keyword_spotting() {
  GraphBuilder net({49, 10, 1});
  net.conv(0, 64, Sliding::same(net.shape(0), 10, 4, 2), kRelu);
  for (int block = 0; block < 4; ++block) separable(net, 64, 1);
  return with_head(net, 12);
}

nn::Graph visual_wake_words() {
  GraphBuilder net({96, 96, 3});
  conv(net, 0, 8, 3, 2, kRelu);
  separable(net, 16, 1);
  for (const auto& [channels, blocks] : {std::pair{32, 2}, {64, 2}, {128, 6}, {256, 2}}) {
    for (int block = 0; block < blocks; ++block) separable(net, channels, block == 0 ? 2 : 1);
  }
  return with_head(net, 2);
}

nn::Graph resnet8() {
  GraphBuilder net({32, 32, 3});
  conv(net, 0, 16, 3, 1, kRelu);
  for (const auto& [channels, stride] : {std::pair{16, 1}, {32, 2}, {64, 2}}) {
    const int from = net.last();
    const int body = conv(net, conv(net, from, channels, 3, stride, kRelu), channels, 3, 1, {});
    net.add(stride == 1 ? from : conv(net, from, channels, 1, stride, {}), body, kRelu);
  }
  return with_head(net, 10);
}

nn::Graph autoencoder() {
  GraphBuilder net({1, 1, 640});
  for (const int width : {128, 128, 128, 128, 8, 128, 128, 128, 128})
    net.dense(net.last(), width, kRelu);
  net.dense(net.last(), 640);
  return net.graph();
}

}  // namespace

std::vector<Workload> standard_workloads() {
  std::vector<Workload> workloads;
  for (const char* name : {"ann0", "ann1", "ann2", "wide"}) {
    workloads.push_back({name, nn::build_graph(nn::standard_network(name, 10))});
  }
  for (const char* shape : {"64x64x64", "256x256x256", "512x512x512", "1x1024x1024", "16x1024x1024",
                            "1024x1024x16", "1024x16x1024", "100x300x50", "257x511x129"}) {
    workloads.push_back(gemm_workload(shape));
  }
  workloads.push_back({"kws", keyword_spotting()});
  workloads.push_back({"vww", visual_wake_words()});
  workloads.push_back({"resnet8", resnet8()});
  workloads.push_back({"autoencoder", autoencoder(), compile::Head::kTensor});
  return workloads;
}

std::vector<Workload> random_gemms(int count, std::uint64_t seed) {
  Random random(seed);
  std::vector<Workload> workloads;
  for (int i = 0; i < count; ++i) {
    const int m = random.between(16, 1024);
    const int k = random.between(16, 1024);
    const int n = random.between(16, 1024);
    workloads.push_back(gemm_workload(fmt::format("{}x{}x{}", m, k, n)));
  }
  return workloads;
}

}  // namespace synapsex::sim
