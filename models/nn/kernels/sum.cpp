// Layers that add tensors: of two inputs, of an input and a learned constant, or of one input
// alone, which is a reshape.
#include "models/nn/kernels/operation.hpp"

namespace synapsex::nn {
namespace {

class Sum final : public Operation {
 public:
  explicit Sum(const Layer& layer)
      : size_(layer.shape.size()), has_constant_(layer.kind == LayerKind::kAddConstant) {}

  void forward(const Batch& batch, Inputs inputs, Lanes* output) override {
    const float* constant = weights_.value.floats();
    batch.team.split(batch.groups() * size_, [=, this](int begin, int end) {
      const auto [first, second] = inputs;
      Lanes* const out = output;
      if (has_constant_) {
        for (int at = begin; at < end; ++at) out[at] = first[at] + constant[at % size_];
      } else {
        for (int at = begin; at < end; ++at) out[at] = second ? first[at] + second[at] : first[at];
      }
    });
  }

  void backward(const Batch& batch, const Backward& step) override {
    batch.team.split(batch.groups() * size_, [&step](int begin, int end) {
      const Lanes* gradient = step.gradient;
      for (const Sink sink : step.sinks) {
        for (int at = begin; sink.data != nullptr && at < end; ++at) sink.put(at, gradient[at]);
      }
    });
    if (!has_constant_) return;
    gradient_.hold(weights_.value.size());
    batch.team.each(size_, [&](int at) {
      Lanes total = 0.0F;
      for (int group = 0; group < batch.groups(); ++group) {
        total += step.gradient[group * size_ + at];
      }
      gradient_.floats()[at] = sum(total);
    });
    step.weight_rule.apply(weights_, gradient_);
  }

 private:
  int size_;
  bool has_constant_;
  Buffer gradient_;
};

}  // namespace

std::unique_ptr<Operation> make_sum(const Layer& layer) { return std::make_unique<Sum>(layer); }

}  // namespace synapsex::nn
