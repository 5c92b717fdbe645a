// Multi-head self-attention. Each lane has its own matrices, so these products broadcast nothing.
#include <algorithm>
#include <cmath>

#include "models/nn/kernels/operation.hpp"

namespace synapsex::nn {
namespace {

struct Matrix {
  const Lanes* data;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride = 1;

  [[nodiscard]] Matrix transposed() const { return {data, column_stride, row_stride}; }
};

struct Product {
  int rows;
  int depth;
  int columns;
  float scale = 1;
};

/// out = scale * a * b, lane by lane.
void multiply(Product size, Matrix a, Matrix b, Sink out, std::ptrdiff_t out_stride) {
  constexpr int kSide = kPackets == 1 ? 4 : 2;
  for (int row = 0; row < size.rows; row += kSide) {
    for (int column = 0; column < size.columns; column += kSide) {
      // A tile on the edge repeats its last row or column.
      const Lanes* left[kSide];
      const Lanes* right[kSide];
      Lanes sums[kSide][kSide];
      for (int i = 0; i < kSide; ++i) {
        left[i] = a.data + std::min(row + i, size.rows - 1) * a.row_stride;
        right[i] = b.data + std::min(column + i, size.columns - 1) * b.column_stride;
        for (int j = 0; j < kSide; ++j) sums[i][j] = 0.0F;
      }
      for (int step = 0; step < size.depth; ++step) {
#pragma GCC unroll 16
        for (int at = 0; at < kSide * kSide; ++at) {
          Lanes& total = sums[at / kSide][at % kSide];
          total = multiply_add(left[at / kSide][step * a.column_stride],
                               right[at % kSide][step * b.row_stride], total);
        }
      }
#pragma GCC unroll 16
      for (int at = 0; at < kSide * kSide; ++at) {
        const int i = at / kSide;
        const int j = at % kSide;
        if (row + i < size.rows && column + j < size.columns) {
          out.put((row + i) * out_stride + column + j, sums[i][j] * size.scale);
        }
      }
    }
  }
}

void softmax(Lanes* row, int count) {
  Lanes largest = row[0];
  for (int at = 1; at < count; ++at) largest = max(largest, row[at]);
  Lanes total = 0.0F;
  for (int at = 0; at < count; ++at) total += row[at] = exp(row[at] - largest);
  const Lanes share = 1.0F / total;
  for (int at = 0; at < count; ++at) row[at] = row[at] * share;
}

/// Turns the probabilities' gradient into the scores'.
void softmax_backward(const Lanes* probabilities, Lanes* gradient, int count) {
  Lanes expected = 0.0F;
  for (int at = 0; at < count; ++at) expected += probabilities[at] * gradient[at];
  for (int at = 0; at < count; ++at) gradient[at] = probabilities[at] * (gradient[at] - expected);
}

class Attention final : public Operation {
 public:
  explicit Attention(const Layer& layer)
      : tokens_(layer.shape.positions()),
        width_(layer.shape.channels),
        heads_(layer.heads),
        head_width_(width_ / heads_),
        scale_(1 / std::sqrt(float(head_width_))) {}

  void forward(const Batch& batch, Inputs inputs, Lanes* output) override {
    const int jobs = batch.groups() * heads_;
    attended_.hold(std::size_t{1} * jobs * tokens_ * tokens_);
    batch.team.each(jobs, [&](int job) {
      multiply({tokens_, head_width_, tokens_, scale_}, part(inputs[0], job, kQueries),
               part(inputs[0], job, kKeys).transposed(), {attended(job)}, tokens_);
    });
    if (batch.watch_scores) batch.watch_scores(attended_.data(), heads_ * tokens_ * tokens_);
    batch.team.each(jobs, [&](int job) {
      for (int row = 0; row < tokens_; ++row) softmax(attended(job) + row * tokens_, tokens_);
      multiply({tokens_, tokens_, head_width_}, {attended(job), tokens_},
               part(inputs[0], job, kValues), {output + offset(job, width_)}, width_);
    });
  }

  void backward(const Batch& batch, const Backward& step) override {
    const Sink sink = step.sinks[0];
    if (sink.data == nullptr) return;
    batch.team.split(batch.groups() * heads_, [&](int begin, int end) {
      Buffer scratch;
      const Matrix scores{scratch.hold(tokens_ * tokens_), tokens_};
      for (int job = begin; job < end; ++job) {
        const Matrix gradient{step.gradient + offset(job, width_), width_};
        const auto input = [&](Part which) { return part(step.inputs[0], job, which); };
        const auto give = [&](Part which, float scale, Matrix a, Matrix b) {
          multiply({tokens_, tokens_, head_width_, scale}, a, b,
                   {sink.data + offset(job, 3 * width_) + which * width_, sink.add}, 3 * width_);
        };
        give(kValues, 1, Matrix{attended(job), tokens_}.transposed(), gradient);
        multiply({tokens_, head_width_, tokens_}, gradient, input(kValues).transposed(),
                 {scratch.data()}, tokens_);
        for (int row = 0; row < tokens_; ++row) {
          softmax_backward(attended(job) + row * tokens_, scratch.data() + row * tokens_, tokens_);
        }
        give(kQueries, scale_, scores, input(kKeys));
        give(kKeys, scale_, scores.transposed(), input(kQueries));
      }
    });
  }

 private:
  enum Part { kQueries, kKeys, kValues };

  /// Where a job, one head of one group, starts in a tensor that has `channels`.
  [[nodiscard]] std::ptrdiff_t offset(int job, int channels) const {
    return std::ptrdiff_t{job / heads_} * tokens_ * channels + job % heads_ * head_width_;
  }
  [[nodiscard]] Matrix part(const Lanes* input, int job, Part which) const {
    return {input + offset(job, 3 * width_) + which * width_, 3 * width_};
  }
  [[nodiscard]] Lanes* attended(int job) const {
    return attended_.data() + std::ptrdiff_t{job} * tokens_ * tokens_;
  }

  int tokens_;
  int width_;
  int heads_;
  int head_width_;
  float scale_;
  Buffer attended_;  ///< [job][query][key]: the scores, and then their softmax
};

}  // namespace

std::unique_ptr<Operation> make_attention(const Layer& layer) {
  return std::make_unique<Attention>(layer);
}

}  // namespace synapsex::nn
