#include "sw/evolution/trial.hpp"

namespace synapsex::evolution {
namespace {

/// Not a std::exception, so that a Fitness which catches those still ends.
struct OutOfWork {};

double finite(double value) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  return std::isnan(value) ? 0 : std::clamp(value, -kLargest, kLargest);
}

}  // namespace

double Score::rank() const {
  return fitness > 0 ? std::max(guide.value_or(fitness), std::numeric_limits<double>::min()) : 0;
}

Trial::Trial(const Network& network, const Problem& problem, std::uint64_t work_limit,
             Splitter splitter)
    : network_(network), problem_(problem), work_left_(work_limit), splitter_(splitter) {}

const Score& Trial::run() {
  try {
    problem_.fitness.judge(*this);
  } catch (const OutOfWork&) {
    ran_out_ = true;
  }
  score.fitness = finite(score.fitness);
  if (score.guide) score.guide = finite(*score.guide);
  return score;
}

std::span<const float> Trial::evaluate(std::span<const float> observation) {
  Stream& stream = prepare(observation);
  return answer(stream.evaluate(inputs_));
}

std::span<const float> Trial::step(std::span<const float> observation) {
  Stream& stream = prepare(observation);
  return answer(stream.step(inputs_));
}

Values Trial::evaluate(const Batch& batch, std::size_t part) {
  spend(batch.work(network_, part));
  const Values values = batch.evaluate(network_, part, workspace_, splitter_);
  samples_ += values.samples;
  problem_.output.convert(values);
  return values;
}

void Trial::spend(std::uint64_t work) {
  work = std::max<std::uint64_t>(work, 1);
  if (work > work_left_) throw OutOfWork();
  work_left_ -= work;
}

Stream& Trial::prepare(std::span<const float> observation) {
  spend(network_.axiom_count());
  ++samples_;
  features_.clear();
  problem_.input.convert(observation, features_);
  inputs_.assign(network_.layers[0].nodes.size(), 0);
  for (const auto [index, value] : features_) inputs_.at(index) = value;
  return stream_ ? *stream_ : stream_.emplace(network_, splitter_);
}

std::span<const float> Trial::answer(std::span<const float> values) {
  answer_.assign(values.begin(), values.end());
  problem_.output.convert({answer_.data()});
  return answer_;
}

}  // namespace synapsex::evolution
