// Asserts that words leave in the order in which they entered, unchanged, and each once. It follows
// one word; as the solver picks which, that holds for all. A word may leave as it enters.
module proof_order #(
  parameter int unsigned Width = 1
) (
  input logic             clk_i,
  input logic             rst_ni,
  input logic             pick_i,
  input logic             enters_i,
  input logic [Width-1:0] entering_i,
  input logic             leaves_i,
  input logic [Width-1:0] leaving_i
);
  logic [8:0]       count_q, ahead_q;
  logic             following_q;
  logic [Width-1:0] word_q;

  always @(posedge clk_i) begin
    count_q <= count_q + 9'(enters_i) - 9'(leaves_i);
    if (!following_q) begin
      following_q <= pick_i && enters_i && (count_q != 0 || !leaves_i);
      ahead_q     <= count_q - 9'(leaves_i);
      word_q      <= entering_i;
    end else if (leaves_i) begin
      following_q <= ahead_q != 0;
      ahead_q     <= ahead_q - 1;
    end

    if (!rst_ni) {count_q, following_q} <= '0;
    else begin
      if (leaves_i && count_q == 0) passes: assert (enters_i && leaving_i == entering_i);
      if (leaves_i && following_q && ahead_q == 0) in_order: assert (leaving_i == word_q);
      if (following_q) is_inside: assert (ahead_q < count_q);
      followed: cover (leaves_i && following_q && ahead_q == 0);
    end
  end
endmodule
