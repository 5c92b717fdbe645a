#include "sim/regress/npu_jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace synapsex::sim {
namespace {

/// Far more than any job takes, so that a hang ends.
constexpr std::uint64_t kMaxJobCycles = 5'000'000;

}  // namespace

std::vector<std::uint8_t> random_bytes(Random& random, std::size_t count) {
  constexpr std::array<std::uint8_t, 4> kExtremes{0, 127, 128, 255};
  const std::uint32_t style = random.below(12);
  std::vector<std::uint8_t> bytes(count, random.pick(kExtremes));
  if (style == 0) return bytes;
  for (std::uint8_t& byte : bytes) byte = style == 1 ? random.pick(kExtremes) : random.word();
  return bytes;
}

std::uint32_t random_size(Random& random, std::uint32_t most, std::uint32_t edge) {
  const std::uint32_t any = 1 + random.below(1 + random.below(most));
  if (random.chance(0.6F)) return any;
  const auto near_edge = static_cast<int>((any + edge / 2) / edge * edge) + random.between(-1, 1);
  return std::clamp(near_edge, 1, static_cast<int>(most));
}

NpuJob random_matmul_job(Random& random, const isa::Configuration& configuration) {
  const bool deep = random.chance(0.05F);
  const std::uint32_t lanes = configuration.array_size;
  std::uint32_t m = random_size(random, deep ? 3 : 80, 32);
  const std::uint32_t n = random_size(random, deep ? 3 : 80, lanes);
  const std::uint32_t k = random_size(random, deep ? isa::kMaxMatmulSide : 70, deep ? 2048 : lanes);
  const auto place = [&](std::uint32_t slot) {
    const isa::Region region = random.chance(0.3F) ? isa::kData : isa::kExternal;
    return region.base + (slot << 17) + random.below(64);
  };
  const std::uint32_t a = place(1);
  const std::uint32_t b = place(2);
  std::uint32_t c = place(3);
  NpuJob job{.memory = {{a, random_bytes(random, m * k)}, {b, random_bytes(random, k * n)}}};
  if (random.chance(0.1F)) {
    // Each is refused, or just escapes it.
    c = random.pick(std::array{a + m * k - 1, a + m * k, b - 4 * m * n + 1, b - 4 * m * n, 0U, c});
    if (random.chance(0.3F)) m = random.pick(std::array{0U, isa::kMaxMatmulSide + 1, 0x10001U});
  }
  job.description = fmt::format("MATMUL {}x{}x{}", m, k, n);
  job.calls = {{isa::Command::kMatmul, {c, a, b, m, k, n}}};
  return job;
}

NpuJob random_npu_job(std::uint64_t seed, const isa::Configuration& configuration) {
  Random random(seed);
  const std::uint32_t kind = random.below(10);
  if (kind == 0) return random_matmul_job(random, configuration);
  if (kind == 1) return random_network_job(random, configuration);
  return random_list_job(random, configuration);
}

Stop run_npu_job(Engine& engine, const NpuJob& job) {
  for (const auto& [address, data] : job.memory) engine.write(address, data);
  Stop stop{StopReason::kExit};
  for (NpuCall call : job.calls) {
    call.max_cycles = kMaxJobCycles;
    stop = call_npu(engine, call).stop;
    if (stop.reason != StopReason::kExit) break;
  }
  return stop;
}

}  // namespace synapsex::sim
