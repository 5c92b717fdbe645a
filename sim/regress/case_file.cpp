#include "sim/regress/case_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <sstream>

#include "models/base/error.hpp"
#include "models/npu/shape.hpp"
#include "sim/engine/npu_origin.hpp"

namespace synapsex::sim {
namespace {

using isa::Op;

constexpr std::string_view kOpening = "# SynapseX regression case";
constexpr std::uint32_t kVersion = 1;
constexpr std::array<std::pair<std::string_view, std::uint32_t SetUp::*>, 5> kNumbers{
    {{"latency", &SetUp::memory_latency},
     {"stalls", &SetUp::stalls},
     {"power-up", &SetUp::power_up},
     {"halts", &SetUp::halts},
     {"reset", &SetUp::reset}}};

std::string code_text(std::string_view directive, const MachineCode& code) {
  std::string text = fmt::format("\n        {} {:#010x}\n", directive, code.base);
  if (directive == ".text") text += "__start:\n";
  for (std::size_t i = 0; i + 1 < code.words.size(); ++i) {
    const std::uint32_t word = code.words[i];
    const std::uint32_t pc = code.base + 4 * i;
    const auto command = isa::CommandWord::decode(word).command;
    text +=
        fmt::format("        {:<36}# {:#010x}{}\n", isa::disassemble(word, pc), pc,
                    isa::decode(word) == Op::kCop2 ? fmt::format(": {}", name_of(command)) : "");
  }
  return text + fmt::format("        {:<36}# exit\n", isa::disassemble(code.words.back(), 0));
}

std::string section(std::uint32_t address) {
  return fmt::format("\n        .data {:#010x}\n", address);
}

std::string data_text(const std::vector<Bytes>& pieces, isa::Region except) {
  std::map<std::uint32_t, std::uint8_t> bytes;
  for (const auto& [address, data] : pieces) {
    for (std::uint32_t i = 0; i < data.size(); ++i) {
      if (!except.contains(address + i)) bytes[address + i] = data[i];
    }
  }
  std::string text;
  std::uint32_t next = 0;
  for (const auto& [address, byte] : bytes) {
    if (address != next || address % 16 == 0) {
      text += fmt::format("{}{}        .byte ", next == 0 ? "" : "\n",
                          address == next ? "" : section(address));
    } else {
      text += ", ";
    }
    text += fmt::format("{:#04x}", byte);
    next = address + 1;
  }
  return text.empty() ? text : text + '\n';
}

/// The fields that are not 0, by name.
std::string descriptor_text(const isa::Descriptor& d) {
  std::string text;
  std::size_t zeros = 0;
  const auto add = [&](std::string_view name, std::int64_t value, std::size_t size) {
    if (value == 0) {
      zeros += size;
      return;
    }
    if (zeros != 0) text += fmt::format("        .space {}\n", std::exchange(zeros, 0));
    const bool is_bits = value > 0xFFFF || name == "flags";
    text += fmt::format("        {} {:<12}# {}\n",
                        size == 1   ? ".byte"
                        : size == 2 ? ".half"
                                    : ".word",
                        is_bits ? fmt::format("{:#x}", value) : fmt::format("{}", value), name);
  };
#define SYNAPSEX_FIELD(type, name) add(#name, static_cast<std::int64_t>(d.name), sizeof d.name);
  SYNAPSEX_DESCRIPTOR_FIELDS(SYNAPSEX_FIELD)
#undef SYNAPSEX_FIELD
  return text + fmt::format("        .space {}\n", zeros);
}

std::string describe(const isa::Descriptor& d) {
  std::string text(name_of(d.operation));
  if (npu::moves(d)) return text + fmt::format(" {}x{}", d.items, d.bytes);
  if (d.operation == isa::Operation::kEnsemble) return text + fmt::format(" of {}", d.out_channels);
  if (!npu::computes(d)) return text;
  text += fmt::format(" {}x{}x{} to {}x{}x{}", d.in_height, d.in_width, d.in_channels, d.out_height,
                      d.out_width, d.out_channels);
  if (d.kernel_height * d.kernel_width == 1) return text;
  return text + fmt::format(" by {}x{}", d.kernel_height, d.kernel_width);
}

}  // namespace

std::string describe(const SetUp& set_up) {
  std::string text = "config=" + set_up.configuration;
  for (const auto& [name, member] : kNumbers) text += fmt::format(" {}={}", name, set_up.*member);
  return text;
}

std::string describe(const NpuJob& job) {
  std::string text;
  for (const NpuJob::Call& call : job.calls) {
    const isa::Operands& operands = call.operands;
    text += fmt::format("{}{}", text.empty() ? "" : "; ", name_of(call.command));
    if (call.command == isa::Command::kMatmul) {
      text += fmt::format(" {}x{}x{}", operands[3], operands[4], operands[5]);
    }
    for (std::size_t i = 0; call.command == isa::Command::kRun && i < job.list.size(); ++i) {
      text += (i == 0 ? " of " : ", ") + describe(job.list[i]);
    }
  }
  return text.empty() ? "no command at all" : text;
}

std::string case_text(const RandomCase& saved) {
  std::string text = fmt::format("{} version={} {}\n# Replay it with: synapsex regress FILE\n",
                                 kOpening, kVersion, describe(saved.set_up));
  text += "        .set noreorder\n";
  text += code_text(".text", saved.program.code) + code_text(".ktext", saved.program.handler);
  isa::Region list{0, 0};
  if (saved.job && !saved.job->list.empty()) {
    std::vector<isa::Descriptor> descriptors = saved.job->list;
    descriptors.emplace_back();
    list = {saved.job->list_address,
            static_cast<std::uint32_t>(descriptors.size() * sizeof(isa::Descriptor))};
    text += section(list.base);
    for (std::size_t i = 0; i < descriptors.size(); ++i) {
      text += fmt::format("# descriptor {}: {}\n{}", i, describe(descriptors[i]),
                          descriptor_text(descriptors[i]));
    }
  }
  return text + data_text(saved.program.data, list);
}

std::optional<SetUp> set_up_of_case(std::string_view text, const std::string& file_name) {
  // An editor may have put a byte-order mark or empty lines before it.
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("\xEF\xBB\xBF \t\r\n")));
  if (!text.starts_with(kOpening)) return std::nullopt;
  text.remove_prefix(kOpening.size());
  std::istringstream words{std::string(text.substr(0, text.find_first_of("\r\n")))};
  SetUp set_up;
  for (std::string word; words >> word;) {
    const std::string name = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(word.size(), name.size() + 1));
    std::uint32_t number = 0;
    const char* end = value.data() + value.size();
    const auto [stop, error] = std::from_chars(value.data(), end, number);
    const bool is_number = error == std::errc{} && stop == end;
    const auto* known =
        std::ranges::find_if(kNumbers, [&](const auto& row) { return row.first == name; });
    if (name == "config") {
      set_up.configuration = value;
    } else if (is_number && known != kNumbers.end()) {
      set_up.*known->second = number;
    } else if (is_number && name == "version") {
      if (number <= kVersion) continue;
      throw InputError("{}: this case is of version {}; it needs a later SynapseX", file_name,
                       number);
    } else {
      throw InputError("{}:1: '{}' is not part of a set-up; write one as {}", file_name, word,
                       describe(SetUp{}));
    }
  }
  return set_up;
}

}  // namespace synapsex::sim
