#include "models/compile/lower.hpp"

#include <cstring>
#include <map>
#include <utility>

#include "models/base/arithmetic.hpp"
#include "models/base/error.hpp"
#include "models/compile/quantizer.hpp"
#include "models/npu/shape.hpp"

namespace synapsex::compile {
namespace {

constexpr std::uint64_t kAlignment = 64;

/// Where everything goes in a program's image.
struct Layout {
  std::map<int, std::uint32_t> data;  ///< each layer's weights or constant
  std::uint32_t dropout_list = 0;
  std::uint32_t plain_list = 0;
  std::uint32_t input = 0;
  std::uint32_t result = 0;
  std::uint32_t result_bytes = 0;
  std::uint32_t spilled = 0;
  std::uint64_t bytes = 0;

  Layout(const nn::Graph& graph, const std::vector<Step>& steps, std::uint32_t array_size,
         Head head) {
    std::uint32_t spilled_bytes = 0;
    for (const auto& [d, role, layer] : steps) {
      if (role == Role::kSpill && d.operation == isa::Operation::kStore) {
        spilled_bytes = std::max(spilled_bytes, d.destination + d.bytes);
      }
      if (data.contains(layer)) continue;
      if (role == Role::kConstant) data[layer] = reserve(d.bytes);
      if (npu::streams_weights(d)) data[layer] = reserve(npu::StreamLayout(d, array_size).bytes());
    }
    spilled = reserve(spilled_bytes);
    dropout_list = reserve(steps.size() * sizeof(isa::Descriptor));
    plain_list = reserve(steps.size() * sizeof(isa::Descriptor));
    input = reserve(graph.layers.front().shape.size());
    result_bytes = (head == Head::kClassifier ? 8 : 1) * graph.layers.back().shape.size();
    result = reserve(result_bytes);
    if (bytes > isa::kNetworkArea.size) {
      throw InputError("the network takes {} MiB in int8, and the limit is {} MiB; make it smaller",
                       bytes >> 20, isa::kNetworkArea.size >> 20);
    }
  }

  std::uint32_t reserve(std::uint64_t size) {
    return std::exchange(bytes, bytes + round_up(size, kAlignment));
  }
};

}  // namespace

void check_fits(const nn::Graph& graph, const isa::Configuration& configuration, Head head) {
  const Layout layout(graph, schedule(graph, configuration, head), configuration.array_size, head);
}

Program lower(const nn::FrozenNetwork& network, const isa::Configuration& configuration,
              std::uint32_t address, Head head) {
  const nn::Graph& graph = network.graph;
  Program program{.address = address, .steps = schedule(graph, configuration, head)};
  const Layout layout(graph, program.steps, configuration.array_size, head);
  const Quantizer quantizer(network, head);
  program.image.resize(layout.bytes);
  program.output = quantizer.output(static_cast<int>(graph.layers.size()) - 1);
  program.entry = {.dropout_list = address + layout.dropout_list,
                   .plain_list = address + layout.plain_list,
                   .image = address + layout.input,
                   .result = address + layout.result,
                   .classes = head == Head::kClassifier ? graph.layers.back().shape.size() : 0U,
                   .result_bytes = layout.result_bytes};

  int written_layer = 0;
  std::size_t offset = 0;
  for (Step& step : program.steps) {
    isa::Descriptor& d = step.descriptor;
    quantizer.fill(step);
    if (step.role == Role::kResult) d.destination += program.entry.result;
    if (step.role == Role::kSpill) {
      (d.operation == isa::Operation::kLoad ? d.source : d.destination) += address + layout.spilled;
    }
    if (step.role == Role::kConstant || npu::streams_weights(d)) {
      const std::uint32_t data = layout.data.at(step.layer);
      (step.role == Role::kConstant ? d.source : d.second) = address + data;
      // A layer's bands follow each other and share its weights.
      if (std::exchange(written_layer, step.layer) != step.layer) {
        quantizer.write_data(step, configuration.array_size, &program.image[data]);
      }
    }
    const Step plain = quantizer.without_dropout(step);
    std::memcpy(&program.image[layout.dropout_list + offset], &d, sizeof d);
    std::memcpy(&program.image[layout.plain_list + offset], &plain.descriptor, sizeof d);
    offset += sizeof d;
  }
  return program;
}

}  // namespace synapsex::compile
