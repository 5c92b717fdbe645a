// Random lists of descriptors. Each operation works in a patch of scratchpad that is loaded whole
// beforehand, and its output is stored with the bytes around it, so a stray write shows.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "models/base/arithmetic.hpp"
#include "models/npu/arithmetic.hpp"
#include "models/npu/descriptors.hpp"
#include "models/npu/shape.hpp"
#include "sim/regress/npu_jobs.hpp"

namespace synapsex::sim {
namespace {

using isa::Descriptor;
using isa::Operation;
namespace flag = isa::flag;

constexpr std::uint32_t kGuardBytes = 40;
constexpr std::uint32_t kMaxTensorBytes = 24 << 10;
constexpr std::uint64_t kMaxTiles = 6000;

class ListMaker {
 public:
  ListMaker(Random& random, const isa::Configuration& configuration)
      : random_(random),
        configuration_(configuration),
        lanes_(configuration.array_size),
        passes_(random.between(1, 7)),
        at_once_(random.between(1, 4)),
        input_(random.word()),
        external_(isa::kExternal.base + (random.below(isa::kExternal.size / 2) & ~0xFFFU)) {}

  NpuJob make() {
    const bool whole = random_.chance(0.01F);
    if (whole) add_whole_scratchpad();
    // Very many passes leave no time for more.
    for (int count = whole ? 0 : random_.between(1, 3); count > 0 && at_once_ < 100; --count) {
      // The patch often straddles the end of the scratchpad, where addresses wrap.
      patch_ = random_.chance(0.3F) ? -random_.below(2000) : random_.word();
      const std::uint32_t kind = random_.below(12);
      if (kind == 0) add_transfers();
      if (kind == 1) add_ensemble();
      if (kind > 1) add_computation();
    }
    if (random_.chance(0.1F)) add_mistake();

    job_.list = list_;
    job_.list_address = reserve((list_.size() + 1) * sizeof(Descriptor), isa::kRecordBytes);
    std::uint32_t address = job_.list_address;
    if (random_.chance(0.01F))
      address = random_.chance(0.5F) ? address + (1 << random_.below(5)) : 0;
    if (random_.chance(0.01F)) passes_ = random_.chance(0.5F) ? 0 : isa::kMaxPasses + 1;
    job_.calls = {{isa::Command::kSetInput, {input_}},
                  {isa::Command::kRun, {address}, random_.word(), passes_}};
    return std::move(job_);
  }

 private:
  std::uint32_t gap() { return random_.chance(0.6F) ? 0 : random_.below(20); }

  /// Finds room in memory, mostly external.
  std::uint32_t reserve(std::uint32_t bytes, std::uint32_t alignment = 1) {
    const std::uint32_t offset = round_up(used_ + random_.below(70), alignment);
    used_ = offset + bytes;
    return (used_ < isa::kData.size / 16 && bytes < kMaxTensorBytes * 2 && random_.chance(0.1F)
                ? isa::kData.base
                : external_) +
           offset;
  }

  std::uint32_t put(std::vector<std::uint8_t> bytes, std::uint32_t alignment = 1) {
    const std::uint32_t address = reserve(bytes.size(), alignment);
    job_.memory.push_back({address, std::move(bytes)});
    return address;
  }

  /// Takes the next bytes of the patch, loads them, and returns their address.
  std::uint32_t load(std::vector<std::uint8_t> bytes) {
    const auto size = static_cast<std::uint32_t>(bytes.size());
    Descriptor d = npu::transfer(Operation::kLoad, patch_, put(std::move(bytes)), size);
    if (random_.chance(0.2F)) {
      d.flags = flag::kFromInput;
      d.source -= input_;
    }
    list_.push_back(d);
    patch_ += size + gap();
    return d.destination;
  }

  std::uint32_t load_random(std::uint32_t bytes) { return load(random_bytes(random_, bytes)); }
  std::uint32_t load_guarded(std::uint32_t bytes) {
    return load_random(bytes + 2 * kGuardBytes) + kGuardBytes;
  }

  void store_guarded(std::uint32_t address, std::uint32_t bytes) {
    bytes += 2 * kGuardBytes;
    list_.push_back(npu::transfer(Operation::kStore, reserve(bytes), address - kGuardBytes, bytes));
    if (random_.chance(0.1F)) {
      list_.back().flags = flag::kFromInput;
      list_.back().destination -= input_;
    }
  }

  void add_looped(Descriptor d) {
    const bool loops = d.has(flag::kPerPass) && random_.chance(0.9F);
    if (loops) list_.push_back({.operation = Operation::kLoop, .items = at_once_});
    if (random_.chance(0.2F)) {
      // It starts while an unrelated load is still at work.
      load_random(random_size(random_, 3000, configuration_.bus_bytes));
      d.flags |= flag::kOverlap;
    }
    list_.push_back(d);
    if (random_.chance(0.4F)) {
      // Unrelated transfers compete with it for the bus and the scratchpad.
      const std::size_t first = list_.size();
      const std::uint32_t bytes = random_size(random_, 3000, configuration_.bus_bytes);
      store_guarded(load_guarded(bytes), bytes);
      for (std::size_t i = first; i < list_.size(); ++i) list_[i].flags |= flag::kOverlap;
    }
    if (loops || random_.chance(0.05F)) list_.push_back({.operation = Operation::kRepeat});
  }

  void add_transfers() {
    const std::uint32_t bytes = random_size(random_, 200, configuration_.bus_bytes);
    const auto rows = static_cast<std::uint16_t>(random_size(random_, 80, 64));
    const std::uint32_t far_pitch = bytes + gap();
    const std::uint32_t near_pitch = bytes + gap();
    const std::uint32_t local = load_guarded(rows * near_pitch);
    Descriptor in =
        npu::transfer(Operation::kLoad, local, put(random_bytes(random_, rows * far_pitch)), bytes);
    Descriptor out = npu::transfer(Operation::kStore, reserve(rows * far_pitch), local, bytes);
    in.items = out.items = rows;
    in.source_item_stride = out.destination_item_stride = far_pitch;
    in.destination_item_stride = out.source_item_stride = near_pitch;
    list_.insert(list_.end(), {in, out});
    store_guarded(local, rows * near_pitch);
  }

  /// Transfers, and an output, that fill the scratchpad, or miss that by one.
  void add_whole_scratchpad() {
    constexpr std::uint16_t kChannels = 256;
    const std::uint32_t size = configuration_.scratchpad_bytes;
    const std::uint32_t start = patch_ = random_.word();
    const int excess = random_.between(-1, 1);
    const bool in_load = random_.chance(0.5F);
    load_random(size + (in_load ? excess : 0));
    if (excess == 0 && random_.chance(0.5F)) {
      Descriptor d = npu::over_rows(Operation::kScale, size / kChannels + random_.below(2),
                                    kChannels, kChannels);
      randomise_numbers(d);
      d.source = d.destination = start;
      list_.push_back(d);
    }
    list_.push_back(npu::transfer(Operation::kStore, reserve(size), start, size + excess));
  }

  void add_ensemble() {
    const std::uint32_t classes =
        random_.chance(0.03F)
            ? isa::kMaxClasses
            : random_size(random_, random_.chance(0.05F) ? isa::kMaxClasses : 20, 512);
    if (classes < 8 && list_.empty() && random_.chance(0.05F)) {
      passes_ = random_.chance(0.5F) ? isa::kMaxPasses : random_.below(isa::kMaxPasses) + 1;
      at_once_ = random_.between(300, 600);
    }
    const int spread = random_.pick(std::array{0, 8, 4096, 40000, 0x7FFFFFFF});
    std::vector<std::uint8_t> logits(4 * classes * at_once_);
    for (std::size_t i = 0; i < logits.size(); i += 4) {
      const std::int32_t logit = random_.between(-spread, spread);
      std::memcpy(&logits[i], &logit, 4);
    }
    const Descriptor d{.operation = Operation::kEnsemble,
                       .flags = flag::kPerPass,
                       .source = load(std::move(logits)),
                       .source_item_stride = 4 * classes,
                       .destination = load_guarded(8 * classes),
                       .out_channels = static_cast<std::uint16_t>(classes)};
    add_looped(d);
    store_guarded(d.destination, 8 * classes);
  }

  Descriptor random_shape(Operation operation) {
    const bool matrix = operation == Operation::kMatrix;
    const bool local = matrix && random_.chance(0.3F);
    const bool slides =
        operation <= Operation::kSumPool && !local && (!matrix || random_.chance(0.5F));
    const std::uint32_t widest = slides ? 40 : random_.chance(0.05F) ? isa::kMaxRowChannels : 100;
    const std::uint32_t in = random_size(random_, widest, lanes_);
    const std::uint32_t rows = random_size(random_, slides ? 14 : widest > 100 ? 4 : 150, 32);
    Descriptor d =
        npu::over_rows(operation, rows, in, matrix ? random_size(random_, 70, lanes_) : in);
    d.items = random_.between(1, 3);
    if (slides) {
      d.in_height = random_.between(1, 12);
      d.kernel_height = random_.between(1, 4);
      d.kernel_width = random_.between(1, 7);
      d.stride_y = random_.between(1, 3);
      d.stride_x = random_.between(1, 4);
      d.pad_top = random_.below(d.kernel_height + 1);
      d.pad_left = random_.below(d.kernel_width + 1);
      d.out_height = random_.between(1, d.in_height / d.stride_y + 2);
      d.out_width = random_.between(1, d.in_width / d.stride_x + 2);
    }
    if (widest <= 100 && random_.chance(0.1F)) {
      // The accumulators hold a block of this many rows, or twice as many.
      d.items = d.out_height = 1;
      d.out_width = (random_.chance(0.7F) ? 64 : 128) + random_.between(-1, 1);
      d.in_width = d.out_width * d.stride_x;
    }
    if (local) d.flags = flag::kLocalWeights | (random_.chance(0.5F) ? flag::kTransposed : 0);
    for (const int bit :
         {flag::kPerPass, flag::kUnsignedInput, flag::kUnsignedOutput, flag::kWideOutput}) {
      if (random_.chance(0.3F)) d.flags |= bit;
    }
    d.source_stride += gap();
    d.destination_stride = (d.has(flag::kWideOutput) ? 4 : 1) * d.out_channels + gap();
    return d;
  }

  /// Mostly one that spreads accumulators of this size over the output's range.
  std::uint32_t random_scale(double magnitude) {
    if (random_.chance(0.1F)) return random_.word();
    // Small powers of two put many products exactly on a half.
    const std::uint32_t multiplier = random_.chance(0.3F)
                                         ? 1U << random_.below(6)
                                         : 1 + random_.below((1 << isa::kMultiplierBits) - 1);
    const int shift = std::ilogb(magnitude * multiplier) - 13 + random_.between(-1, 2);
    return npu::scale_word(multiplier, std::max(shift, 0));
  }

  std::int32_t random_bias(double magnitude) {
    return random_.chance(0.05F) ? static_cast<std::int32_t>(random_.word())
                                 : static_cast<std::int32_t>(magnitude * random_.uniform(-1, 1));
  }

  /// Returns the usual size of an accumulator.
  double randomise_numbers(Descriptor& d) {
    d.gain = random_.below(1U << random_.between(1, 16));
    d.second_gain = random_.below(1U << random_.between(1, 16));
    const double taps = d.kernel_height * d.kernel_width;
    double magnitude = 64.0 * (1 + d.gain + (d.operation == Operation::kAdd ? d.second_gain : 0));
    if (d.operation == Operation::kMatrix) magnitude = 5000 * std::sqrt(taps * d.in_channels);
    if (d.operation == Operation::kDepthwise) magnitude = 5000 * std::sqrt(taps);
    if (d.operation == Operation::kMaxPool || d.operation == Operation::kSumPool)
      magnitude = 64 * taps;
    d.bias = random_bias(magnitude);
    d.scale = d.operation >= Operation::kLayerNorm && random_.chance(0.9F)
                  ? npu::scale_word(random_.below(100), random_.below(4))
                  : random_scale(magnitude);
    if (random_.chance(0.6F)) d.positive_slope = static_cast<std::int16_t>(random_.word());
    if (random_.chance(0.6F)) d.negative_slope = static_cast<std::int16_t>(random_.word());
    if (random_.chance(0.4F)) d.step = random_.word();
    if (random_.chance(0.4F)) d.dropout_threshold = random_.word();
    d.zero_point = static_cast<std::int8_t>(random_.word());
    d.pad_value = random_.word();
    d.epsilon = random_.word() >> random_.below(32) >> 1;
    d.layer = random_.word();
    return magnitude;
  }

  std::uint32_t put_stream(const Descriptor& d, double magnitude) {
    const npu::StreamLayout layout(d, lanes_);
    std::vector<std::uint8_t> stream = random_bytes(random_, layout.bytes());
    for (std::uint64_t group = 0; group < layout.groups; ++group) {
      for (std::uint32_t word = 0; word < 2 * lanes_; ++word) {
        const std::uint32_t value =
            word < lanes_ ? random_bias(magnitude) : random_scale(magnitude);
        std::memcpy(&stream[group * layout.group_bytes() + layout.weight_bytes + 4 * word], &value,
                    4);
      }
    }
    return put(std::move(stream), isa::kRecordBytes);
  }

  /// Loads an operand for every item, or one that all items share.
  std::uint32_t load_items(std::uint32_t items, std::uint32_t bytes, std::uint32_t& item_stride) {
    item_stride = random_.chance(0.2F) ? 0 : bytes + gap();
    return load_random((items - 1) * item_stride + bytes);
  }

  void add_computation() {
    const Operation operation =
        random_.chance(0.3F)
            ? Operation::kMatrix
            : static_cast<Operation>(random_.between(static_cast<int>(Operation::kMatrix),
                                                     static_cast<int>(Operation::kSoftmax)));
    Descriptor d;
    std::uint32_t items = 0;
    std::uint32_t in_bytes = 0;
    std::uint32_t second_bytes = 0;
    do {
      d = random_shape(operation);
      items = d.has(flag::kPerPass) ? at_once_ : d.items;
      in_bytes = d.in_height * d.in_width * d.source_stride;
      second_bytes = operation == Operation::kAdd ? in_bytes : 0;
      if (d.has(flag::kLocalWeights)) {
        const bool transposed = d.has(flag::kTransposed);
        d.second_stride = (transposed ? d.in_channels : d.out_channels) + gap();
        second_bytes = d.second_stride * (transposed ? d.out_channels : d.in_channels);
      }
      d.destination_item_stride = npu::position_count(d) * d.destination_stride + gap();
    } while (items * std::max({in_bytes, second_bytes, d.destination_item_stride}) >
                 kMaxTensorBytes ||
             npu::mac_count(d, {0, at_once_}) > kMaxTiles * lanes_ * lanes_);

    const double magnitude = randomise_numbers(d);
    d.source = load_items(items, in_bytes, d.source_item_stride);
    if (second_bytes != 0) d.second = load_items(items, second_bytes, d.second_item_stride);
    if (npu::streams_weights(d)) d.second = put_stream(d, magnitude);
    d.destination = load_guarded(items * d.destination_item_stride);
    if (operation > Operation::kSumPool && !d.has(flag::kWideOutput) && random_.chance(0.15F)) {
      d.source_stride = d.destination_stride;
      d.source_item_stride = d.destination_item_stride;
      d.source = d.destination;
      if (second_bytes != 0)
        d.second = load_items(items, d.source_item_stride, d.second_item_stride);
    }
    add_looped(d);
    store_guarded(d.destination, items * d.destination_item_stride);
  }

  /// A last descriptor that may be refused or may touch no memory. Nothing stores what it does.
  void add_mistake() {
    const auto operation = static_cast<Operation>(random_.below(16));
    Descriptor d = npu::over_rows(operation, 2, 2, 2);
    d.bytes = 1;
    d.source = d.destination = d.second = random_.chance(0.7F) ? reserve(4096, 32) : 0;
    if (operation == Operation::kStore)
      d.destination = random_.chance(0.5F) ? 0 : isa::kBootRom.base;
    if (operation == Operation::kLoad && random_.chance(0.3F)) d.source = isa::kBootRom.base;
    if (random_.chance(0.2F)) d.second += 16;
    if (random_.chance(0.2F)) d.flags = flag::kLocalWeights;
    if (random_.chance(0.2F)) d.kernel_height = 2;
    if (random_.chance(0.2F)) (random_.chance(0.5F) ? d.stride_x : d.stride_y) = 0;
    if (random_.chance(0.2F))
      d.bytes = random_.chance(0.5F) ? 0 : configuration_.scratchpad_bytes + 1;
    if (random_.chance(0.2F)) d.out_height = d.out_width = 0x8000;
    if (random_.chance(0.2F)) d.kernel_height = d.kernel_width = 0x8000;
    if (operation >= Operation::kLayerNorm && random_.chance(0.3F)) {
      d.out_channels =
          (operation == Operation::kEnsemble ? isa::kMaxClasses : isa::kMaxRowChannels) + 1;
    }
    if (random_.chance(0.5F)) {
      *random_.pick(std::array{&d.items, &d.source_stride, &d.in_height, &d.in_width, &d.out_height,
                               &d.out_width, &d.in_channels, &d.out_channels, &d.kernel_height,
                               &d.kernel_width}) = 0;
    }
    list_.push_back(d);
  }

  Random& random_;
  const isa::Configuration& configuration_;
  std::uint32_t lanes_;
  std::uint32_t passes_;
  std::uint16_t at_once_;
  std::uint32_t input_;
  std::uint32_t external_;  ///< where its part of external memory starts
  std::uint32_t patch_ = 0;
  std::uint32_t used_ = 4096;
  std::vector<Descriptor> list_;
  NpuJob job_;
};

}  // namespace

NpuJob random_list_job(Random& random, const isa::Configuration& configuration) {
  return ListMaker(random, configuration).make();
}

}  // namespace synapsex::sim
