// Holds the clock high while it is off. The enable is registered and so changes in the high phase,
// which makes the gate glitch-free with no latch. A chip or an FPGA puts its own cell here.
module npu_clock_gate (
  input  logic clk_i,
  input  logic enable_i,
  output logic enabled_o,  // the next edge passes
  output logic clk_o
);
  always_ff @(posedge clk_i) enabled_o <= enable_i;

  assign clk_o = clk_i || !enabled_o;
endmodule
