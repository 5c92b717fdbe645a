// Says why a program stopped, in the terms of its source.
#pragma once

#include <string>

#include "sw/jobs/machine.hpp"

namespace synapsex::jobs {

/// Nothing unless the address is aligned and in a memory.
std::optional<std::uint32_t> peek(sim::Engine& engine, std::uint32_t address);

Outcome diagnose(sim::Engine& engine, const Image& image, const sim::Stop& stop);

/// The file and line of the OP_NEUR that the CPU is waiting for; empty if it waits for none.
std::string locate_command(sim::Engine& engine, const Image& image);

}  // namespace synapsex::jobs
