#include "sw/evolution/checkpoint.hpp"

#include <zlib.h>

#include <bit>
#include <cstring>

#include "models/base/bytes.hpp"
#include "models/base/error.hpp"

namespace synapsex::evolution {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(int) == 4 && sizeof(Axiom) == 4);

constexpr std::string_view kMagic = "SynapseX evolution\n";
constexpr std::size_t kMaxNotes = 1024;
constexpr std::size_t kMaxNoteName = 256;

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, bytes_of(bytes).data(), bytes.size());
}

void require(bool holds, std::string_view fault) {
  if (!holds)
    throw InputError("the checkpoint is damaged ({}); restore a copy, or start afresh", fault);
}

struct Writer {
  std::string bytes{kMagic};

  void raw(const void* data, std::size_t size) {
    if (size > 0) bytes.append(static_cast<const char*>(data), size);
  }
  void operator()(const auto&... numbers) { (raw(&numbers, sizeof numbers), ...); }
  void count(const auto& items, std::size_t /*most*/) {
    (*this)(static_cast<std::uint32_t>(items.size()));
  }
};

struct Reader {
  std::string_view bytes;

  void raw(void* data, std::size_t size) {
    require(size <= bytes.size(), "it is cut short");
    if (size > 0) std::memcpy(data, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  void operator()(auto&... numbers) { (raw(&numbers, sizeof numbers), ...); }
  void count(auto& items, std::size_t most) {
    std::uint32_t size = 0;
    (*this)(size);
    require(size <= most, "a count is too large");
    require(size <= bytes.size(), "it is cut short");
    items.resize(size);
  }
};

// Each of these serves both directions. They are the format: a change needs a new version.

void transfer_run(auto& file, auto& items, std::size_t most) {
  file.count(items, most);
  file.raw(items.data(), items.size() * sizeof items[0]);
}

void transfer_network(auto& file, auto& network) {
  file.count(network.layers, kMaxLayers);
  for (auto& layer : network.layers) {
    file.count(layer.nodes, kMaxWidth);
    if (&layer == network.layers.data()) continue;
    for (auto& node : layer.nodes) file(node.operation, node.bias);
    transfer_run(file, layer.axioms, kMaxAxioms);
  }
}

/// An input layer takes no room in the file, so `check` sees each network before the next is read.
void transfer_state(auto& file, auto& state, const auto& check) {
  auto& options = state.options;
  file(options.seed, options.population, options.islands, options.migration_interval,
       options.work_limit);
  file(options.rates.new_node, options.rates.new_layer, options.rates.new_operation);
  file(options.limits.max_layers, options.limits.max_nodes, options.limits.max_weight);
  transfer_run(file, options.limits.operations, kOperationNames.size());

  file.count(state.islands, kMaxPopulation);
  for (auto& island : state.islands) {
    file(island.index, island.population.seed, island.population.generation, island.alive,
         island.leader_fitness);
    file.count(island.population.members, kMaxPopulation);
    for (auto& member : island.population.members) {
      file(member.fitness);
      transfer_network(file, member.genome);
      check(member.genome, member.fitness);
    }
  }
  file.count(state.history, kMaxMilestones);
  for (auto& champion : state.history) {
    file(champion.generation, champion.fitness);
    transfer_network(file, champion.network);
    check(champion.network, champion.fitness);
  }
}

State read_state(Reader& file) {
  State state;
  std::optional<std::pair<int, int>> ends;
  transfer_state(file, state, [&](const Network& network, double fitness) {
    require(obeys(network, state.options.limits), "a network breaks its limits");
    require(std::isfinite(fitness) && fitness > 0, "a fitness is out of range");
    const std::pair own{network.layers[0].width(), network.layers.back().width()};
    require(ends.value_or(own) == own, "the networks' inputs or outputs differ");
    ends = own;
  });
  const auto [inputs, outputs] = ends.value_or(std::pair{1, 1});
  validate(state.options, inputs, outputs);
  require(state.islands.empty() || std::ssize(state.islands) == state.options.island_count(),
          "the islands are miscounted");
  int index = 0;
  for (const Island& island : state.islands) {
    const auto& members = island.population.members;
    require(island.index == index++ && island.population.generation == state.generation() &&
                std::ssize(members) <= island.alive &&
                island.alive <= state.options.island_size(island.index) &&
                std::isfinite(island.leader_fitness) &&
                (members.empty() ? island.leader_fitness == 0 : island.leader_fitness > 0),
            "an island is inconsistent");
  }
  std::uint32_t before = 0;
  for (const Champion& champion : state.history) {
    require(before < champion.generation && champion.generation <= state.generation(),
            "the history is out of order");
    before = champion.generation;
  }
  return state;
}

Checkpoint read(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw InputError("it is not an evolution checkpoint");
  Reader file{bytes.substr(kMagic.size())};
  std::uint32_t version = 0;
  file(version);
  if (version > kCheckpointVersion) {
    throw InputError("it has format version {}, and this program reads up to {}; update SynapseX",
                     version, kCheckpointVersion);
  }
  Checkpoint checkpoint{read_state(file)};
  std::vector<std::pair<std::string, std::int64_t>> notes;
  file.count(notes, kMaxNotes);
  for (auto& [name, value] : notes) {
    transfer_run(file, name, kMaxNoteName);
    file(value);
  }
  checkpoint.notes.insert(notes.begin(), notes.end());
  std::uint32_t sum = 0;
  file(sum);
  require(file.bytes.empty() && sum == checksum(bytes.substr(0, bytes.size() - sizeof sum)),
          "its checksum is wrong");
  return checkpoint;
}

}  // namespace

std::string encode_checkpoint(const State& state, const Notes& notes) {
  require_within("the number of notes", notes.size(), 0, kMaxNotes);
  Writer file;
  file(kCheckpointVersion);
  transfer_state(file, state, [](const Network&, double) {});
  file.count(notes, kMaxNotes);
  for (const auto& [name, value] : notes) {
    require_within("the length of a note's name", name.size(), 0, kMaxNoteName);
    transfer_run(file, name, kMaxNoteName);
    file(value);
  }
  file(checksum(file.bytes));
  return std::move(file.bytes);
}

Checkpoint parse_checkpoint(std::string_view bytes, std::string_view name) {
  try {
    return read(bytes);
  } catch (const InputError& error) {
    throw InputError("{}: {}", name, error.what());
  }
}

}  // namespace synapsex::evolution
