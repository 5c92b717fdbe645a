// Every source of the SoC, whose top module is `soc`. Paths are relative to this file.
pkg/isa_pkg.sv
pkg/npu_pkg.sv
bus/wb_pkg.sv
bus/map_pkg.sv
cpu/cpu_pkg.sv
memory/fifo.sv
soc/clock_gate.sv
-F npu/files.f
cpu/cpu.sv
cpu/cpu_address.sv
cpu/cpu_cp0.sv
cpu/cpu_decode.sv
cpu/cpu_execute.sv
cpu/cpu_fetch.sv
cpu/cpu_multiply.sv
bus/wb_crossbar.sv
bus/wb_narrower.sv
bus/wb_slice.sv
bus/wb_wide_router.sv
memory/wb_ram.sv
memory/wb_rom.sv
soc/console.sv
soc/soc.sv
