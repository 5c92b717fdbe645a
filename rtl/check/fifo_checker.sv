// Checks that the user of a queue keeps to its limits. It is bound to every `fifo`.
module fifo_checker (
  input logic clk_i,
  input logic rst_ni,
  input logic push_i,
  input logic pop_i,
  input logic empty_i,
  input logic full_i
);
  always @(posedge clk_i) if (rst_ni) begin
    no_overflow: assert (!(push_i && full_i)) else $error("a push into a full queue");
    no_underflow: assert (!(pop_i && empty_i)) else $error("a pop from an empty queue");
  end
endmodule

bind fifo fifo_checker check (.empty_i(empty_o), .full_i(full_o), .*);
