#include "sim/regress/npu_jobs.hpp"

#include <algorithm>
#include <array>

namespace synapsex::sim {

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

namespace {

NpuJob random_matmul_job(Random& random, const isa::Configuration& configuration) {
  const bool deep = random.chance(0.05F);
  const std::uint32_t lanes = configuration.array_size;
  std::uint32_t m = random_size(random, deep ? 3 : 80, random.chance(0.5F) ? 32 : lanes);
  std::uint32_t n = random_size(random, deep ? 3 : 80, lanes);
  std::uint32_t k = random_size(random, deep ? isa::kMaxMatmulSide : 70, deep ? 2048 : lanes);
  if (deep && random.chance(0.2F)) k = isa::kMaxMatmulSide;
  if (!deep && random.chance(0.3F))
    *random.pick(std::array{&m, &k, &n}) = 64 + random.between(-1, 1);
  // A long K makes the blocks small.
  if (deep && k < 5000) (random.chance(0.5F) ? m : n) = random.between(1, 70);
  const auto place = [&](std::uint32_t slot) {
    const isa::Region region = !deep && random.chance(0.3F) ? isa::kData : isa::kExternal;
    return region.base + (slot << 19) + random.below(64);
  };
  const std::uint32_t a = place(1);
  const std::uint32_t b = place(2);
  std::uint32_t c = place(3);
  NpuJob job{.memory = {{a, random_bytes(random, m * k)}, {b, random_bytes(random, k * n)}}};
  if (random.chance(0.2F)) {
    // Each is refused, or just escapes it.
    c = random.pick(std::array{a + m * k - 1, a + m * k, b - 4 * m * n + 1, b - 4 * m * n, 0U, c});
    if (random.chance(0.3F)) {
      *random.pick(std::array{&m, &k, &n}) =
          random.pick(std::array{0U, isa::kMaxMatmulSide + 1, 0x10001U});
    }
  }
  job.calls = {{isa::Command::kMatmul, {c, a, b, m, k, n}}};
  return job;
}

/// Any code with any operands: forwarded to the host, unknown, or refused.
NpuJob random_commands_job(Random& random) {
  NpuJob job;
  for (int count = random.between(1, 4); count > 0; --count) {
    NpuJob::Call& call = job.calls.emplace_back(NpuJob::Call{isa::Command{random.below(64)}});
    for (std::uint32_t& operand : call.operands) operand = random.word();
    call.block_is_unmapped = random.chance(0.1F);
  }
  return job;
}

}  // namespace

NpuJob random_npu_job(std::uint64_t seed, const isa::Configuration& configuration) {
  Random random(seed);
  const std::uint32_t kind = random.below(20);
  NpuJob job = kind == 0  ? random_commands_job(random)
               : kind < 3 ? random_matmul_job(random, configuration)
               : kind < 5 ? random_network_job(random, configuration)
                          : random_list_job(random, configuration);
  for (NpuJob::Call& call : job.calls) {
    if (random.chance(0.3F) && !call.block_is_unmapped) call.register_mask = random.word();
    call.contended = random.chance(0.25F);
  }
  return job;
}

}  // namespace synapsex::sim
