// Checks that nothing is under way while a gated block is not busy, as its clock may then stop.
module idle_checker (
  input logic clk_i,
  input logic rst_ni,
  input logic busy_i,
  input logic working_i
);
  always @(posedge clk_i) if (rst_ni) begin
    at_rest: assert (busy_i || !working_i) else $error("a unit works while the NPU is not busy");
  end
endmodule
