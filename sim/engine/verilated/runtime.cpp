// Verilator's run-time library, in one piece.
#include <cstdio>

// Standard output is for results, so a failed assertion speaks on standard error.
#define VL_PRINTF(...) std::fprintf(stderr, __VA_ARGS__)

// NOLINTBEGIN(bugprone-suspicious-include)
#include <verilated.cpp>
#include <verilated_dpi.cpp>
#include <verilated_threads.cpp>
#include <verilated_vcd_c.cpp>
// NOLINTEND(bugprone-suspicious-include)
