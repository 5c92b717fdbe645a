// Evolves a network that keeps a pole upright on a cart. It is stepped one cycle for each tick of
// the cart, so a deeper network reacts later.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "sw/evolution/evolution.hpp"

namespace {

namespace evolution = synapsex::evolution;

constexpr float kTrack = 2.4F;   // metres each way
constexpr float kFallen = 0.6F;  // radians
constexpr int kTicks = 1000;

/// A cart of 1 kg under a pole of 0.1 kg and 1 m.
struct Cart {
  float position = 0;
  float speed = 0;
  float angle = 0;
  float spin = 0;

  void tick(float newtons) {
    constexpr float kSeconds = 0.02F;
    const float push = (newtons + 0.05F * spin * spin * std::sin(angle)) / 1.1F;
    const float lean = std::cos(angle);
    const float turn =
        (9.8F * std::sin(angle) - lean * push) / (0.5F * (4.0F / 3 - 0.1F * lean * lean / 1.1F));
    speed += kSeconds * (push - 0.05F * turn * lean / 1.1F);
    spin += kSeconds * turn;
    position += kSeconds * speed;
    angle += kSeconds * spin;
  }
};

/// Brings each reading to about -1 to 1.
class Sensors final : public evolution::Input {
 public:
  [[nodiscard]] int width() const override { return 4; }
  void convert(std::span<const float> readings,
               std::vector<evolution::Feature>& features) const override {
    constexpr std::array kRanges{kTrack, 2.0F, kFallen, 2.0F};
    for (int at = 0; at < width(); ++at) features.push_back({at, readings[at] / kRanges[at]});
  }
};

/// Up to 10 newtons each way.
class Motor final : public evolution::Output {
 public:
  [[nodiscard]] int width() const override { return 1; }
  void convert(evolution::Values values) const override {
    for (float& value : values[0]) value = 10 * evolution::bound(value, 1);
  }
};

/// The share of the time that the pole stays up, from four awkward starts.
class Balance final : public evolution::Fitness {
 public:
  void judge(evolution::Trial& trial) const override {
    const std::array<Cart, 4> starts{{{1, 0, 0.2F}, {-1, 0, -0.2F}, {2, 0, -0.3F}, {-2, 0, 0.3F}}};
    double ticks = 0;
    for (Cart cart : starts) {
      for (int tick = 0; tick < kTicks; ++tick) {
        cart.tick(trial.step(std::array{cart.position, cart.speed, cart.angle, cart.spin})[0]);
        if (std::abs(cart.position) > kTrack || std::abs(cart.angle) > kFallen) break;
        trial.score.fitness = ++ticks / (kTicks * starts.size());
      }
    }
  }
};

}  // namespace

int main() {
  const Sensors sensors;
  const Motor motor;
  const Balance balance;
  evolution::Evolution search({sensors, motor, balance}, {.options = {.population = 64}},
                              {.count = 2});
  search.run({.generations = 2000, .fitness = 1});
  const evolution::Champion best = search.state().champion().value_or(evolution::Champion{});
  fmt::print("fitness {:.3f} in generation {}, with {} layers and {} axioms\n", best.fitness,
             best.generation, best.network.depth(), best.network.axiom_count());
  return best.fitness == 1 ? 0 : 1;
}
