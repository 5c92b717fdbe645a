// Everything here runs in lockstep, so each expected value holds for the RTL and the model.
#include <cmath>
#include <cstring>
#include <numeric>

#include "models/base/random.hpp"
#include "models/npu/arithmetic.hpp"
#include "models/npu/descriptors.hpp"
#include "sim/engine/npu_driver.hpp"
#include "tests/support/property.hpp"

using namespace synapsex;
using isa::Command;
using isa::Descriptor;
using isa::NpuError;
using isa::NpuRegister;
using isa::Operation;
using Bytes = std::vector<std::int8_t>;
using Words = std::vector<std::int32_t>;

namespace {

constexpr std::uint32_t kList = isa::kExternal.base + 0x1000;
constexpr std::uint32_t kIn = isa::kExternal.base + 0x100000;
constexpr std::uint32_t kOther = isa::kExternal.base + 0x200000;
constexpr std::uint32_t kOut = isa::kExternal.base + 0x300000;
constexpr std::uint32_t kLocalOut = 0x10000;

struct Npu {
  std::unique_ptr<sim::Engine> engine;
  sim::NpuReply reply;

  explicit Npu(const isa::Configuration& configuration = isa::configuration())
      : engine(sim::make_engine({sim::EngineKind::kLockstep, configuration})) {}

  template <typename T>
  void put(std::uint32_t address, const std::vector<T>& values) {
    engine->write(
        address, {reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)});
  }
  template <typename T>
  std::vector<T> get(std::uint32_t address, std::size_t count) {
    std::vector<T> values(count);
    std::memcpy(values.data(), engine->read(address, count * sizeof(T)).data(), count * sizeof(T));
    return values;
  }
  NpuError call(Command command, isa::Operands operands = {}, std::uint32_t passes = 1) {
    reply =
        sim::call_npu(*engine, {command, operands, {{NpuRegister::kPasses, passes}}, 10'000'000});
    REQUIRE_MESSAGE(reply.stop.reason == sim::StopReason::kExit, reply.stop.message);
    return static_cast<NpuError>(reply[NpuRegister::kError]);
  }
  NpuError run(std::vector<Descriptor> list, std::uint32_t passes = 1) {
    list.emplace_back();
    put(kList, list);
    return call(Command::kRun, {kList}, passes);
  }
  /// Loads the input at 0, computes, and returns `count` results.
  template <typename Out, typename In>
  std::vector<Out> compute(Descriptor d, const std::vector<In>& input, std::uint32_t count) {
    put(kIn, input);
    d.destination = kLocalOut;
    REQUIRE(run({npu::transfer(Operation::kLoad, 0, kIn, input.size() * sizeof(In)), d,
                 npu::transfer(Operation::kStore, kOut, kLocalOut, count * sizeof(Out))}) ==
            NpuError::kNone);
    return get<Out>(kOut, count);
  }
  /// Installs a network whose logits are its image, one row for each pass, and infers.
  std::uint32_t infer(std::uint32_t id, std::uint16_t classes, const Words& logits) {
    const std::uint32_t result = kOut + 0x4000 * id;
    Descriptor load = npu::transfer(Operation::kLoad, 0, 0, 4 * logits.size());
    load.flags = isa::flag::kFromInput;
    put(kIn, logits);
    put<Descriptor>(kList, {load,
                            {.operation = Operation::kLoop, .items = 100},
                            {.operation = Operation::kEnsemble,
                             .source_item_stride = 4U * classes,
                             .destination = kLocalOut,
                             .out_channels = classes},
                            {.operation = Operation::kRepeat},
                            npu::transfer(Operation::kStore, result, kLocalOut, 8U * classes),
                            {}});
    put<isa::NetworkEntry>(isa::kNetworkTable + 32 * id, {{kList, kList, kIn, result, classes}});
    REQUIRE(call(Command::kInfer, {id, 1}, logits.size() / classes) == NpuError::kNone);
    return reply[NpuRegister::kResult];
  }
};

Bytes random_bytes(Random& random, std::size_t count) {
  Bytes bytes(count);
  for (auto& byte : bytes) byte = static_cast<std::int8_t>(random.word());
  return bytes;
}

Descriptor scaling(std::uint16_t channels, std::uint32_t multiplier) {
  Descriptor d = npu::over_rows(Operation::kScale, 1, channels, channels);
  d.gain = 1;
  d.scale = multiplier;
  return d;
}

}  // namespace

TEST_CASE("MATMUL equals the schoolbook product, and writes nothing else") {
  for (const isa::Configuration& configuration : isa::configurations()) {
    Npu npu(configuration);
    testing::check_property(
        [&](std::uint64_t seed) {
          Random random(seed);
          const auto side = [&] {
            return random.pick(std::array{1U, 7U, 8U, 15U, 16U, 17U, 31U, 33U, 65U});
          };
          const std::uint32_t m = side();
          const std::uint32_t k = side();
          const std::uint32_t n = side();
          const Bytes a = random_bytes(random, m * k);
          const Bytes b = random_bytes(random, k * n);
          Words expected(m * n + 16, -1);
          const std::uint32_t skew = random.below(32);
          npu.put(kIn + skew, a);
          npu.put(kOther + skew, b);
          npu.put(kOut + skew, expected);
          for (std::uint32_t cell = 0; cell < m * n; ++cell) {
            expected[8 + cell] = 0;
            for (std::uint32_t i = 0; i < k; ++i)
              expected[8 + cell] += a[cell / n * k + i] * b[i * n + cell % n];
          }
          RC_ASSERT(npu.call(Command::kMatmul, {kOut + skew + 32, kIn + skew, kOther + skew, m, k,
                                                n}) == NpuError::kNone);
          RC_ASSERT(npu.get<std::int32_t>(kOut + skew, expected.size()) == expected);
          RC_ASSERT(npu.reply[NpuRegister::kMacsLow] == m * k * n);
        },
        20);
  }
}

TEST_CASE("the longest sums of extreme operands are exact") {
  Npu npu;
  const std::uint32_t k = isa::kMaxMatmulSide;
  Bytes a(2 * k, -128);
  std::fill(a.begin() + k, a.end(), 127);
  npu.put(kIn, a);
  npu.put(kOther, Bytes(k, -128));
  CHECK(npu.call(Command::kMatmul, {kOut, kIn, kOther, 2, k, 1}) == NpuError::kNone);
  CHECK(npu.get<std::int32_t>(kOut, 2) == Words{268'435'456, -266'338'304});
  CHECK(npu.call(Command::kMatmul, {kOut, kIn, kOther, 1, k + 1, 1}) == NpuError::kBadOperand);
  CHECK(npu.call(Command::kMatmul, {kIn + 1, kIn, kOther, 1, 2, 1}) == NpuError::kBadOperand);
}

TEST_CASE("the post stage rounds half up, and picks the slope and step by sign") {
  Npu npu;
  const Bytes input{-128, -3, -1, 0, 1, 3, 127};
  CHECK(npu.compute<std::int8_t>(scaling(7, 128), input, 7) == Bytes{-64, -1, 0, 0, 1, 2, 64});

  Descriptor wide = scaling(7, npu::scale_word(1, 1));
  wide.flags = isa::flag::kWideOutput;
  CHECK(npu.compute<std::int32_t>(wide, input, 7) == Words{-64, -1, 0, 0, 1, 2, 64});

  Descriptor stepped = scaling(7, 256);
  stepped.negative_slope = npu::kUnitSlope / 4;
  stepped.step = 10 * 256;
  stepped.zero_point = -5;
  CHECK(npu.compute<std::int8_t>(stepped, input, 7) == Bytes{-37, -6, -5, -5, 6, 8, 127});
}

TEST_CASE("dropout drops its share, and a new seed or layer drops other elements") {
  Npu npu;
  Descriptor d = scaling(20000, 256);
  d.dropout_threshold = 16384;
  const Bytes first = npu.compute<std::int8_t>(d, Bytes(20000, 1), 20000);
  d.layer = 1;
  const Bytes second = npu.compute<std::int8_t>(d, Bytes(20000, 1), 20000);
  // Four standard deviations of the binomial, for 3/4 and for 9/16.
  CHECK(std::abs(std::accumulate(first.begin(), first.end(), 0) - 15000) < 245);
  CHECK(std::abs(std::inner_product(first.begin(), first.end(), second.begin(), 0) - 11250) < 281);
}

TEST_CASE("pools see the padding value outside the image") {
  Npu npu;
  Descriptor d = scaling(1, 256);
  d.in_height = d.in_width = d.out_height = d.out_width = d.kernel_height = d.kernel_width = 2;
  d.pad_top = d.pad_left = 1;
  d.pad_value = static_cast<std::uint8_t>(-2);
  d.operation = Operation::kSumPool;
  CHECK(npu.compute<std::int8_t>(d, Bytes{-5, 2, 3, 4}, 4) == Bytes{-11, -7, -6, 4});
  d.operation = Operation::kMaxPool;
  CHECK(npu.compute<std::int8_t>(d, Bytes{-5, 2, 3, 4}, 4) == Bytes{-2, 2, 3, 4});
}

TEST_CASE("layer norm and softmax are within a step of their real definitions") {
  Npu npu;
  testing::check_property(
      [&](std::uint64_t seed) {
        Random random(seed);
        const std::uint16_t n = random.between(8, 200);
        const Bytes x = random_bytes(random, n);
        double mean = 0;
        double square = 0;
        double total = 0;
        for (const double value : x) {
          mean += value / n;
          square += value * value / n;
          total += std::exp2(value / 8);
        }
        Descriptor norm = npu::over_rows(Operation::kLayerNorm, 1, n, n);
        norm.scale = npu::scale_word(0, 2);
        Descriptor softmax = npu::over_rows(Operation::kSoftmax, 1, n, n);
        softmax.gain = (1 << isa::kGainFractionBits) / 8;
        softmax.flags = isa::flag::kUnsignedOutput;
        const auto normal = npu.compute<std::int8_t>(norm, x, n);
        const auto shares = npu.compute<std::uint8_t>(softmax, x, n);
        for (int i = 0; i < n; ++i) {
          RC_ASSERT(std::abs(normal[i] - 32 * (x[i] - mean) / std::sqrt(square - mean * mean)) <
                    0.7);
          RC_ASSERT(std::abs(shares[i] - 128 * std::exp2(x[i] / 8.0) / total) < 0.7);
        }
      },
      30);
}

TEST_CASE("the ensemble unit gives the mean and variance over the passes") {
  Npu npu;
  // The passes give (1/2, 1/2) and then (1, 0): means of 3/4 and 1/4, and variances of 1/16.
  CHECK(npu.infer(0, 2, {0, 0, 100 << 12, 0}) == 0);
  npu.call(Command::kGetProbs, {0, kOther + 1});
  npu.call(Command::kGetVariance, {0, kOther + 9});
  CHECK(npu.get<std::int32_t>(kOther + 1, 4) == Words{49152, 16384, 1 << 28, 1 << 28});
}

TEST_CASE("of two logits with the same probability, the larger wins") {
  Npu npu;
  CHECK(npu.infer(0, 3, {-9, 0, 1}) == 2);
  CHECK(npu.get<std::int32_t>(kOut, 3) == Words(3, 21845));
  CHECK(npu.infer(0, 3, {5, 5, 5}) == 0);
}

TEST_CASE("the majority wins a vote, and the highest mean breaks a tie") {
  Npu npu;
  CHECK(npu.call(Command::kMajorityVote) == NpuError::kNotInferred);
  npu.infer(3, 3, {100, 0, 0});
  npu.infer(15, 3, {0, 0, 40000});
  npu.call(Command::kMajorityVote);
  CHECK(npu.reply[NpuRegister::kResult] == 2);
  npu.infer(0, 3, {100, 0, 0});
  npu.call(Command::kMajorityVote);
  CHECK(npu.reply[NpuRegister::kResult] == 0);
}

TEST_CASE("each mistake has its own error") {
  Npu npu;
  CHECK(npu.call(static_cast<Command>(20)) == NpuError::kUnknownCommand);
  CHECK(npu.call(Command::kInfer, {0}) == NpuError::kNoNetwork);
  CHECK(npu.call(Command::kInfer, {16}) == NpuError::kNoNetwork);
  npu.put<isa::NetworkEntry>(isa::kNetworkTable, {{kList, kList, 0, kOut, 2}});
  CHECK(npu.call(Command::kInfer, {0}) == NpuError::kNoInput);
  CHECK(npu.call(Command::kGetArgmax, {0}) == NpuError::kNotInferred);
  CHECK(npu.call(Command::kRun, {kList + 4}) == NpuError::kBadOperand);
  CHECK(npu.run({}, isa::kMaxPasses + 1) == NpuError::kBadOperand);
  CHECK(npu.run({{.operation = Operation::kMatrix}}) == NpuError::kBadDescriptor);
  CHECK(npu.run({npu::transfer(Operation::kLoad, 0, 0, 4)}) == NpuError::kBusError);
  CHECK(npu.call(Command::kRun, {0}) == NpuError::kBusError);
  CHECK(npu.run({}) == NpuError::kNone);
}

TEST_CASE("the counters equal a count made by hand") {
  Npu npu;
  // Five cycles from the command to the first beat on the bus, six beats, 20 cycles of latency, two
  // to assemble the descriptor, three for its geometry, one to stop, and one to finish.
  npu.run({});
  CHECK(npu.reply[NpuRegister::kCycles] == 5 + 6 + 20 + 2 + 3 + 1 + 1);
  CHECK(npu.reply[NpuRegister::kBytesRead] == 96);

  // A product of 64 rows starts in cycle 37, where that list stopped. It asks for weights four
  // cycles later, and waits four more while the next descriptor is fetched. Then come the latency
  // and three cycles of registers, 16 beats of weights and 8 of parameters, a cycle for each row,
  // nine to drain, and one to finish.
  Descriptor product = npu::over_rows(Operation::kMatrix, 64, 16, 16);
  product.second = kOther;
  product.destination = kLocalOut;
  const std::uint64_t before = npu.engine->statistics().cycles;
  npu.run({product});
  const std::uint32_t cycles = npu.reply[NpuRegister::kCycles];
  CHECK(cycles == 37 + 4 + 4 + 20 + 3 + 16 + 8 + 64 + 9 + 1);
  CHECK(npu.reply[NpuRegister::kMacsLow] == 64 * 16 * 16);
  CHECK(npu.reply[NpuRegister::kBytesRead] == 2 * 96 + 256 + 128);
  // It waits for weights until its first row, but for the two cycles that start the tiler.
  CHECK(npu.reply[NpuRegister::kStallWeights] == 4 + 4 + 20 + 3 + 16 + 8 - 2);
  CHECK(cycles - npu.reply[NpuRegister::kStallWeights] - npu.reply[NpuRegister::kStallControl] -
            npu.reply[NpuRegister::kStallPipeline] ==
        64);
  // The CPU's cycles include its wait.
  CHECK(npu.engine->statistics().cycles - before > cycles);
}
