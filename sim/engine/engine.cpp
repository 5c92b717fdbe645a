#include "sim/engine/engine.hpp"

#include <algorithm>

#include "models/base/bytes.hpp"
#include "models/base/error.hpp"
#include "sim/engine/engine_base.hpp"

namespace synapsex::sim {
namespace {

template <typename Byte>
Byte* require(Byte* bytes, std::uint32_t address, std::size_t size) {
  if (bytes != nullptr) return bytes;
  throw InputError("the {} bytes at {:#010x} do not lie in one memory; docs/cpu.md has the map",
                   size, address);
}

}  // namespace

EngineKind engine_kind(std::string_view name) {
  if (name == "rtl") return EngineKind::kRtl;
  if (name == "tlm") return EngineKind::kTlm;
  if (name == "lockstep") return EngineKind::kLockstep;
  throw InputError("there is no engine '{}'; choose rtl, tlm or lockstep", name);
}

void Engine::write(std::uint32_t address, std::span<const std::uint8_t> bytes) {
  if (bytes.empty()) return;
  const std::uint32_t size = std::min<std::size_t>(bytes.size(), UINT32_MAX);
  std::ranges::copy(bytes, require(memory().writable(address, size), address, bytes.size()));
}

void Engine::write_words(std::uint32_t address, std::span<const std::uint32_t> words) {
  write(address, bytes_of(words));
}

std::vector<std::uint8_t> Engine::read(std::uint32_t address, std::uint32_t size) {
  if (size == 0) return {};
  const std::uint8_t* bytes = require(memory().readable(address, size), address, size);
  return {bytes, bytes + size};
}

std::unique_ptr<Engine> make_engine(const EngineOptions& options) {
  if (options.memory_latency < 1 || options.memory_latency > kMaxMemoryLatency) {
    throw InputError("the memory latency must be from 1 to {} cycles, not {}", kMaxMemoryLatency,
                     options.memory_latency);
  }
  auto engine =
      options.kind == EngineKind::kTlm ? make_tlm_engine(options) : make_rtl_engine(options);
  engine->reset();
  return engine;
}

}  // namespace synapsex::sim
