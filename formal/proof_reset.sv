// Resets the design in the first cycle, and again whenever the solver likes.
module proof_reset (
  input  logic clk_i,
  input  logic reset_i,
  output logic rst_no
);
  logic started_q = 1'b0;

  always @(posedge clk_i) started_q <= 1'b1;

  assign rst_no = started_q && !reset_i;
endmodule
