// First the calls go, then the descriptors, then their sizes and features. A computation that fails
// by itself is taken out of its list, with the operands that the model had for it there.
#include <algorithm>
#include <cstring>

#include "models/base/arithmetic.hpp"
#include "models/npu/descriptors.hpp"
#include "models/npu/shape.hpp"
#include "sim/regress/job_model.hpp"
#include "sim/regress/shrink.hpp"

namespace synapsex::sim {
namespace {

using isa::Command;
using isa::Descriptor;
using isa::Operation;
using u32 = std::uint32_t;
namespace flag = isa::flag;

constexpr u32 kLoneArea = isa::kExternal.base + isa::kExternal.size / 2;

/// One computation and all that it reads.
struct Lone {
  Descriptor descriptor;
  Descriptor original;  ///< for which `stream` is laid out
  std::vector<std::uint8_t> stream;
  std::vector<std::uint8_t> scratchpad;
  NpuJob::Call call;
  u32 at_once;  ///< passes, in the loop around it; 0 if there is none
  u32 margin;   ///< bytes around the output that are stored with it, so that a stray write shows
};

class JobShrinker {
 public:
  JobShrinker(NpuJob job, const isa::Configuration& configuration,
              const std::function<bool(const NpuJob&)>& fails)
      : job_(std::move(job)), configuration_(configuration), model_(configuration), fails_(fails) {}

  NpuJob run() {
    simplify_calls();
    if (job_.calls.empty()) return job_;
    if (job_.calls.back().command == Command::kMatmul) {
      for (int side : {3, 4, 5, 3, 4})
        lower([side](NpuJob& job) -> u32& { return job.calls.back().operands[side]; });
    }
    if (job_.calls.back().command == Command::kInfer) infer_by_run();
    if (job_.calls.back().command == Command::kRun && !isolate()) shrink_list();
    simplify_calls();
    drop_unread_memory();
    return job_;
  }

 private:
  bool accept(const NpuJob& job) {
    if (!fails_if_sound(job)) return false;
    job_ = job;
    return true;
  }
  bool fails_if_sound(const NpuJob& job) { return model_.is_self_contained(job) && fails_(job); }

  /// Keeps the change if the job still fails.
  bool attempt(const std::function<void(NpuJob&)>& change) {
    NpuJob job = job_;
    change(job);
    const Program before = job_.program();
    const Program after = job.program();
    const bool same = after.code.words == before.code.words &&
                      std::ranges::equal(after.data, before.data, {}, &Bytes::data, &Bytes::data);
    return !same && accept(job);
  }

  /// Tries 1, then ever smaller steps down. `set` keeps the value if the job still fails.
  static bool lower(u32 value, const std::function<bool(u32)>& set) {
    if (value <= 1) return false;
    if (set(1)) return true;
    const u32 before = value;
    for (u32 step = value / 2; step > 0; step = std::min(step, value - 1)) {
      if (value - step > 1 && set(value - step)) {
        value -= step;
      } else {
        step /= 2;
      }
    }
    return value != before;
  }
  void lower(const auto& field) {
    lower(field(job_),
          [&](u32 value) { return attempt([&](NpuJob& job) { field(job) = value; }); });
  }

  void simplify_calls() {
    attempt([](NpuJob& job) { job.reads_registers = false; });
    std::vector<NpuJob::Call> calls = job_.calls;
    remove_items(calls,
                 [&](const auto& rest) { return attempt([&](NpuJob& job) { job.calls = rest; }); });
    for (std::size_t i = 0; i < job_.calls.size(); ++i) {
      attempt([i](NpuJob& job) { job.calls[i].contended = false; });
      attempt([i](NpuJob& job) { job.calls[i].register_mask.reset(); });
      attempt([i](NpuJob& job) { job.calls[i].seed = isa::kDefaultSeed; });
      lower([i](NpuJob& job) -> u32& { return job.calls[i].passes; });
    }
  }

  template <typename Record>
  Record record_at(u32 address) {
    Record record{};
    const std::vector<std::uint8_t> bytes = model_.read(address, sizeof record);
    std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(&record));
    return record;
  }

  /// Runs the network's list directly, so that the list can shrink.
  void infer_by_run() {
    model_.run(job_);
    const NpuJob::Call infer = job_.calls.back();
    const auto [id, dropout, passes] =
        std::tie(infer.operands[0], infer.operands[1], infer.operands[2]);
    const auto entry =
        record_at<isa::NetworkEntry>(isa::kNetworkTable + id * sizeof(isa::NetworkEntry));
    NpuJob job = job_;
    job.list_address = dropout != 0 ? entry.dropout_list : entry.plain_list;
    job.list.clear();
    for (u32 at = job.list_address; record_at<Descriptor>(at).operation != Operation::kEnd;
         at += sizeof(Descriptor)) {
      job.list.push_back(record_at<Descriptor>(at));
    }
    job.calls.pop_back();
    if (entry.image != 0) job.calls.push_back({Command::kSetInput, {entry.image}});
    job.calls.push_back({Command::kRun,
                         {job.list_address},
                         infer.seed,
                         dropout == 0  ? 1
                         : passes != 0 ? passes
                                       : infer.passes});
    accept(job);
  }

  void shrink_list() {
    std::vector<Descriptor> list = job_.list;
    remove_items(list, [&](const auto& rest) {
      return !rest.empty() && attempt([&](NpuJob& job) { job.list = rest; });
    });
    // Stores first, since a load can shrink only as far as they have.
    for (std::size_t i = job_.list.size(); i-- > 0;) {
      simplify(job_.list[i],
               [&](const Descriptor& d) { return attempt([&](NpuJob& job) { job.list[i] = d; }); });
    }
  }

  /// `set` keeps a descriptor if the job still fails with it.
  static void simplify(Descriptor d, const std::function<bool(const Descriptor&)>& set) {
    const auto change = [&](const auto& edit) {
      Descriptor changed = d;
      edit(changed);
      const bool kept = std::memcmp(&changed, &d, sizeof d) != 0 && set(changed);
      if (kept) d = changed;
      return kept;
    };
    const auto lower_all = [&](auto first, auto... others) {
      return lower(d.*first, [&](u32 value) {
        return change([&](Descriptor& c) {
          (((c.*others = c.*others == c.*first ? value : c.*others)), ...);
          c.*first = value;
        });
      });
    };
    const auto reset = [&](auto... fields) {
      const Descriptor plain = npu::over_rows(d.operation, 1, 1, 1);
      (change([&](Descriptor& c) { c.*fields = plain.*fields; }), ...);
    };
    using D = Descriptor;
    for (bool smaller = true; smaller;) {
      for (int bit = 1; bit < 256; bit *= 2) change([bit](D& c) { c.flags &= ~bit; });
      smaller = lower_all(&D::items);
      if (npu::moves(d)) {
        smaller |= lower_all(&D::bytes);
        continue;
      }
      if (!npu::computes(d)) return;
      reset(&D::pad_top, &D::pad_left, &D::stride_y, &D::stride_x);
      smaller |= lower_all(&D::out_height, &D::in_height);
      smaller |= lower_all(&D::out_width, &D::in_width);
      if (d.operation == Operation::kMatrix) {
        smaller |= lower_all(&D::out_channels);
        smaller |= lower_all(&D::in_channels, &D::source_stride);
      } else {
        smaller |= lower_all(&D::out_channels, &D::in_channels);
      }
      smaller |= lower_all(&D::kernel_height);
      smaller |= lower_all(&D::kernel_width);
      if (d.operation > Operation::kSumPool) continue;
      smaller |= lower_all(&D::in_height);
      smaller |= lower_all(&D::in_width);
    }
    reset(&D::dropout_threshold, &D::step, &D::positive_slope, &D::negative_slope, &D::zero_point,
          &D::bias, &D::pad_value, &D::epsilon, &D::second_gain, &D::gain);
  }

  bool isolate() {
    u32 at_once = 0;
    for (std::size_t i = 0; i < job_.list.size(); ++i) {
      const Descriptor d = job_.list[i];
      if (d.operation == Operation::kLoop) at_once = d.items;
      if (d.operation == Operation::kRepeat) at_once = 0;
      if (!npu::is_sound(d, {}, configuration_)) break;
      if (!npu::computes(d)) continue;
      NpuJob before = job_;
      before.list.resize(i);
      before.list.emplace_back();
      Lone lone{d, d, {}, model_.run(before).scratchpad, job_.calls.back(), at_once, 40};
      lone.descriptor.flags &= ~flag::kOverlap;
      if (npu::streams_weights(d)) {
        lone.stream =
            model_.read(d.second, npu::StreamLayout(d, configuration_.array_size).bytes());
        if (lone.stream.empty()) break;
      }
      if (!accept(job_of(lone))) continue;

      const auto change = [&](const auto& edit) {
        Lone changed = lone;
        edit(changed);
        const bool kept = accept(job_of(changed));
        if (kept) lone = std::move(changed);
        return kept;
      };
      change([](Lone& c) { c.margin = 0; });
      change([](Lone& c) {
        c.descriptor.items =
            c.descriptor.has(flag::kPerPass) ? std::max(c.at_once, 1U) : c.descriptor.items;
      });
      simplify(lone.descriptor, [&](const Descriptor& smaller) {
        return change([&](Lone& c) { c.descriptor = smaller; });
      });
      if (lone.at_once != 0) change([](Lone& c) { c.at_once = 0; });
      return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<std::uint8_t> stream_of(const Lone& lone) const {
    const npu::StreamLayout from(lone.original, configuration_.array_size);
    const npu::StreamLayout to(lone.descriptor, configuration_.array_size);
    const std::size_t tail = from.group_bytes() - from.weight_bytes;
    std::vector<std::uint8_t> stream(to.bytes());
    for (std::size_t group = 0; group < to.groups && !lone.stream.empty(); ++group) {
      const std::uint8_t* old = &lone.stream[group * from.group_bytes()];
      std::uint8_t* packed = &stream[group * to.group_bytes()];
      std::copy_n(old, std::min(from.weight_bytes, to.weight_bytes), packed);
      std::copy_n(old + from.weight_bytes, tail, packed + to.weight_bytes);
    }
    return stream;
  }

  [[nodiscard]] NpuJob job_of(const Lone& lone) const {
    Descriptor d = lone.descriptor;
    NpuJob job{.reads_registers = job_.reads_registers};
    u32 free = kLoneArea;
    const auto reserve = [&](std::size_t bytes) {
      return std::exchange(free, free + round_up(bytes, isa::kRecordBytes));
    };
    const u32 size = lone.scratchpad.size();
    const auto load = [&](u32 address, u32 bytes) {
      Bytes piece{reserve(std::min(bytes, size)), std::vector<std::uint8_t>(std::min(bytes, size))};
      for (u32 i = 0; i < piece.data.size(); ++i)
        piece.data[i] = lone.scratchpad[(address + i) % size];
      job.list.push_back(
          npu::transfer(Operation::kLoad, address, piece.address, piece.data.size()));
      job.memory.push_back(std::move(piece));
    };
    const bool per_pass = d.has(flag::kPerPass) || d.operation == Operation::kEnsemble;
    const u32 others = per_pass ? std::max(lone.at_once, 1U) - 1 : d.items - 1;
    u32 in =
        (d.in_height * d.in_width - 1) * d.source_stride + std::max(d.in_channels, d.out_channels);
    if (d.operation == Operation::kMatrix)
      in = d.in_height * d.in_width * d.source_stride + d.in_channels;
    u32 out = others * d.destination_item_stride +
              (npu::position_count(d) - 1) * d.destination_stride +
              (d.has(flag::kWideOutput) ? 4 : 1) * d.out_channels;
    if (d.operation == Operation::kEnsemble) {
      in = 4 * d.out_channels;
      out = 8 * d.out_channels;
    }
    out = std::min(out + 2 * lone.margin, size);

    load(d.destination - lone.margin, out);
    load(d.source, others * d.source_item_stride + in);
    if (d.operation == Operation::kAdd) load(d.second, others * d.second_item_stride + in);
    if (npu::streams_weights(d)) {
      std::vector<std::uint8_t> stream = stream_of(lone);
      d.second = reserve(stream.size());
      job.memory.push_back({d.second, std::move(stream)});
    } else if (d.operation == Operation::kMatrix) {
      u32 lines = npu::window_span(d);
      u32 line = d.out_channels;
      if (d.has(flag::kTransposed)) std::swap(lines, line);
      load(d.second, others * d.second_item_stride + (lines - 1) * d.second_stride + line);
    }
    if (lone.at_once != 0) {
      job.list.push_back(
          {.operation = Operation::kLoop, .items = static_cast<std::uint16_t>(lone.at_once)});
    }
    job.list.push_back(d);
    if (lone.at_once != 0) job.list.push_back({.operation = Operation::kRepeat});
    job.list.push_back(
        npu::transfer(Operation::kStore, reserve(out), d.destination - lone.margin, out));
    job.list_address = free;
    job.calls = {lone.call};
    job.calls[0].operands = {job.list_address};
    return job;
  }

  void drop_unread_memory() {
    const std::vector<isa::Region> read = model_.run(job_).read;
    attempt([&](NpuJob& job) {
      for (auto& [address, bytes] : job.memory) {
        std::uint64_t first = address + bytes.size();
        std::uint64_t end = address;
        for (const isa::Region& region : read) {
          const std::uint64_t from = std::max(region.base, address);
          const std::uint64_t to =
              std::min(std::uint64_t{region.base} + region.size, address + bytes.size());
          if (from >= to) continue;
          first = std::min(first, from);
          end = std::max(end, to);
        }
        first = std::min(first, end);
        bytes = {bytes.begin() + (first - address), bytes.begin() + (end - address)};
        address = first;
      }
      std::erase_if(job.memory, [](const Bytes& piece) { return piece.data.empty(); });
    });
  }

  NpuJob job_;
  const isa::Configuration& configuration_;
  JobModel model_;
  const std::function<bool(const NpuJob&)>& fails_;
};

}  // namespace

NpuJob shrink_job(const NpuJob& job, const isa::Configuration& configuration,
                  const std::function<bool(const NpuJob&)>& fails) {
  return JobShrinker(job, configuration, fails).run();
}

}  // namespace synapsex::sim
