// The queue keeps its words and their order, and its flags are exact.
module fifo_proof #(
  parameter int unsigned Depth = 2
) (
  input logic       clk_i,
  input logic       reset_i,
  input logic       pick_i,
  input logic       offer_i,
  input logic       want_i,
  input logic [1:0] data_i
);
  typedef logic [$clog2(Depth)-1:0] index_t;
  typedef logic [$clog2(Depth):0] count_t;

  logic       rst_ni, push_i, pop_i, empty_o, full_o;
  logic [1:0] data_o;

  assign push_i = offer_i && !full_o;
  assign pop_i  = want_i && !empty_o;

  proof_reset reset (.rst_no(rst_ni), .*);
  fifo #(.Width(2), .Depth(Depth)) dut (.*);
  proof_order #(.Width(2)) order (
    .enters_i(push_i), .entering_i(data_i), .leaves_i(pop_i), .leaving_i(data_o), .*
  );

  always @(posedge clk_i) if (rst_ni) begin
    empty_is_exact: assert (empty_o == (order.count_q == 0));
    full_is_exact: assert (full_o == (order.count_q == Depth));
    fills: cover (full_o);
    streams: cover (push_i && pop_i);

    // Invariants, for the induction.
    counted: assert (order.count_q == 9'(count_t'(dut.tail_q - dut.head_q)));
    bounded: assert (order.count_q <= Depth);
    if (order.following_q) begin
      kept: assert (dut.words_q[index_t'(dut.head_q + order.ahead_q)] == order.word_q);
    end
  end
endmodule
