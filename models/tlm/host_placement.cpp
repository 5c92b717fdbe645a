#include "models/tlm/host_placement.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "models/base/error.hpp"
#include "models/compile/lower.hpp"

namespace synapsex::tlm {

void Placement::place(std::uint32_t id, const std::shared_ptr<const nn::Model>& model,
                      std::span<const std::uint8_t> input) {
  remove(id);
  const isa::Region gap = largest_gap();
  const Compiled& compiled = compile_at(id, model, gap.base);
  const auto size = static_cast<std::uint32_t>(compiled.image->size());
  if (size > gap.size) {
    throw InputError(
        "network {} needs {} bytes of external memory, and {} are left; make the "
        "networks smaller or fewer",
        id, size, gap.size);
  }
  memory_.install(gap.base, compiled.image);
  placed_[id] = {gap.base, size};

  isa::NetworkEntry entry = compiled.entry;
  if (input.empty()) {
    entry.image = 0;
  } else {
    write(entry.image, input.data(), input.size());
  }
  write_entry(id, entry);
}

void Placement::remove(std::uint32_t id) {
  if (placed_.erase(id) > 0) write_entry(id, {});
}

void Placement::set_class_count(std::uint32_t classes) {
  write(isa::kClassCountAddress, &classes, sizeof classes);
}

std::optional<Inference> Placement::inference(std::uint32_t id) const {
  if (!placed_.contains(id)) return {};
  const isa::NetworkEntry& entry = compiled_.at(id).entry;
  if (entry.classes == 0) return {};
  std::vector<std::uint32_t> words(2 * entry.classes);
  std::memcpy(words.data(), memory_.readable(entry.result, 4 * words.size()), 4 * words.size());
  // The room starts as zeros, and the means of an inference add up to about one.
  if (std::ranges::max(words) == 0) return {};
  constexpr int kBits = isa::kProbabilityBits;
  Inference inference;
  for (std::uint32_t label = 0; label < entry.classes; ++label) {
    inference.mean.push_back(std::ldexp(static_cast<float>(words[label]), -kBits));
    inference.variance.push_back(
        std::ldexp(static_cast<float>(words[entry.classes + label]), -2 * kBits));
  }
  return inference;
}

const Placement::Compiled& Placement::compile_at(std::uint32_t id,
                                                 const std::shared_ptr<const nn::Model>& model,
                                                 std::uint32_t address) {
  Compiled& compiled = compiled_[id];
  if (compiled.model != model || compiled.address != address) {
    compile::Program program =
        compile::lower(model->network, configuration_, address, compile::head_of(*model));
    compiled = {model, address,
                std::make_shared<const std::vector<std::uint8_t>>(std::move(program.image)),
                program.entry};
  }
  return compiled;
}

isa::Region Placement::largest_gap() const {
  std::map<std::uint32_t, std::uint32_t> taken{
      {isa::kNetworkArea.base + isa::kNetworkArea.size, 0}};
  for (const auto& [id, region] : placed_) taken[region.base] = region.size;
  isa::Region largest{isa::kNetworkArea.base, 0};
  std::uint32_t free_from = isa::kNetworkArea.base;
  for (const auto& [base, size] : taken) {
    if (base - free_from > largest.size) largest = {free_from, base - free_from};
    free_from = base + size;
  }
  return largest;
}

void Placement::write(std::uint32_t address, const void* bytes, std::size_t size) {
  std::memcpy(memory_.writable(address, size), bytes, size);
}

void Placement::write_entry(std::uint32_t id, const isa::NetworkEntry& entry) {
  write(isa::kNetworkTable + id * sizeof entry, &entry, sizeof entry);
}

}  // namespace synapsex::tlm
