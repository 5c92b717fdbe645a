// Runs a user's program, under whichever tools they ask for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/trace/profile.hpp"
#include "sw/jobs/host.hpp"
#include "sw/jobs/machine.hpp"

namespace synapsex::jobs {

struct RunRequest {
  std::vector<std::filesystem::path> program;
  HostFiles host;
  std::vector<std::string> loads;  ///< FILE@ADDRESS
  std::vector<std::string> dumps;  ///< ADDRESS:BYTES[=FILE]
  std::uint64_t max_cycles = kDefaultMaxCycles;
  sim::Console console;

  std::function<void(std::string_view)> trace;  ///< if set, takes a line for each instruction
  std::uint64_t trace_lines = 1'000'000;        ///< 0 for no limit
  bool profile = false;
  std::optional<std::uint16_t> gdb_port;

  sim::WaveRequest waves;            ///< its files come from the settings
  std::vector<std::string> watched;  ///< ADDRESS:BYTES of memory to put in the waveform
  std::string trigger;               ///< a label, an address, an OP_NEUR command or "mismatch"
};

struct Dump {
  std::string name;  ///< the address as it was asked for
  std::uint32_t address = 0;
  std::uint32_t size = 0;
  std::filesystem::path file;
  std::vector<std::uint8_t> bytes;  ///< unless they went to the file
};

struct RunResult {
  Image image;
  Outcome outcome;
  std::vector<Dump> dumps;
  std::optional<sim::Profile> profile;
  std::optional<sim::Recording> recording;
};

/// A number or a label, and perhaps +number. Throws an InputError that begins with `option`.
std::uint32_t parse_address(const Image& image, std::string_view text, std::string_view option);

RunResult run(const Settings& settings, const RunRequest& request, const Observer& observer);

}  // namespace synapsex::jobs
