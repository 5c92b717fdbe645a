#include "models/nn/kernels/operation.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace synapsex::nn {

Lanes* Buffer::hold(std::size_t count) {
  if (data_ && count <= size_) return data();
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t needed = (count + kLanes) * sizeof(Lanes);
  const std::size_t alignment = needed >= kHugePage / 2 ? kHugePage : alignof(Lanes);
  const std::size_t bytes = round_up(needed, alignment);
  void* memory = std::aligned_alloc(alignment, bytes);
  if (memory == nullptr) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
  data_.reset(static_cast<Lanes*>(std::memset(memory, 0, needed)));
  size_ = count;
  return data();
}

void Operation::visit_state(const StateVisitor& visitor) {
  for (Parameter* parameter : {&weights_, &bias_}) {
    const std::size_t count = parameter->value.size();
    if (count == 0) continue;
    for (Buffer* buffer : {&parameter->value, &parameter->mean, &parameter->square}) {
      visitor.visit(buffer->hold(count), count * sizeof(Lanes));
    }
  }
}

void Operation::assign(Parameter& parameter, std::span<const float> values) {
  parameter.value.hold(ceil_div(values.size(), kLanes));
  std::ranges::copy(values, parameter.value.floats());
}

void Operation::extract(const Buffer& buffer, std::span<float> values) {
  if (buffer.size() > 0) std::copy_n(buffer.floats(), values.size(), values.begin());
}

std::vector<int> window_sources(Shape input, const Layer& layer) {
  const Window window = layer.kind == LayerKind::kDense ? Window{} : layer.window;
  std::vector<int> sources;
  for (long position = 0; position < layer.shape.positions(); ++position) {
    const long top = position / layer.shape.width * window.stride_y - window.pad_top;
    const long left = position % layer.shape.width * window.stride_x - window.pad_left;
    for (long y = top; y < top + window.height; ++y) {
      for (long x = left; x < left + window.width; ++x) {
        const bool inside = y >= 0 && y < input.height && x >= 0 && x < input.width;
        sources.push_back(inside ? y * input.width + x : -1);
      }
    }
  }
  return sources;
}

}  // namespace synapsex::nn
