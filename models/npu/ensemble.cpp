#include "models/npu/ensemble.hpp"

#include <utility>

#include "models/npu/arithmetic.hpp"

namespace synapsex::npu {

void Ensemble::add_pass(const std::vector<std::int32_t>& logits) {
  const std::int64_t largest = std::ranges::max(logits);
  const auto exponential = [&](std::int32_t logit) -> std::uint64_t {
    return exp2_negative((largest - logit) >> (isa::kLogitFractionBits - 8));
  };
  std::uint64_t sum = 0;
  for (const std::int32_t logit : logits) sum += exponential(logit);
  const std::uint64_t reciprocal = (std::uint64_t{1} << isa::kReciprocalBits) / sum;
  constexpr std::uint64_t kUnit = std::uint64_t{1}
                                  << (isa::kReciprocalBits - isa::kProbabilityBits);
  for (std::size_t i = 0; i < logits.size(); ++i) {
    const std::uint64_t probability = (exponential(logits[i]) * reciprocal + kUnit / 2) / kUnit;
    totals_[i].probabilities += probability;
    totals_[i].squares += probability * probability;
    totals_[i].logits += logits[i];
  }
}

void Ensemble::run(const isa::Descriptor& d, Batch batch, Scratchpad& scratchpad) {
  const std::uint32_t classes = d.out_channels;
  if (batch.first == 0) totals_.clear();
  totals_.resize(classes);
  std::vector<std::int32_t> logits(classes);
  for (std::uint32_t pass = 0; pass < batch.size; ++pass) {
    scratchpad.read(d.source + pass * d.source_item_stride, logits.data(), 4 * classes);
    add_pass(logits);
  }
  if (!batch.last) return;

  const std::uint64_t passes = batch.first + batch.size;
  std::vector<std::uint32_t> results(2 * classes);
  for (std::uint32_t i = 0; i < classes; ++i) {
    const auto& [sum, squares, logit_sum] = totals_[i];
    results[i] = (sum + passes / 2) / passes;
    results[classes + i] = (passes * squares - sum * sum) / (passes * passes);
  }
  scratchpad.write(d.destination, results.data(), 8 * classes);
  const auto rank = [](const Totals& t) { return std::pair(t.probabilities, t.logits); };
  argmax_ = std::ranges::max_element(totals_, {}, rank) - totals_.begin();
}

}  // namespace synapsex::npu
