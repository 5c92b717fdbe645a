// Passes the next rising edge only if enable_i is high. A chip puts its library's cell here.
// Without Gated it is a wire, which suits an FPGA and behaves the same.
module clock_gate #(
  parameter bit Gated = 1
) (
  input  logic clk_i,
  input  logic enable_i,
  output logic clk_o
);
  if (Gated) begin : gen_gate
    logic open;
    always_latch if (!clk_i) open = enable_i;
    assign clk_o = clk_i && open;
  end else begin : gen_wire
    logic unused;
    assign unused = enable_i;
    assign clk_o  = clk_i;
  end
endmodule
