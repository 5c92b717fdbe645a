// First-word-fall-through queue. A pushed word is at the head one cycle later at the earliest.
// The user never pushes while it is full, nor pops while it is empty.
module fifo #(
  parameter  int unsigned Width     = 32,
  parameter  int unsigned Depth     = 2,  // a power of two
  localparam int unsigned IndexBits = $clog2(Depth)
) (
  input  logic             clk_i,
  input  logic             rst_ni,
  input  logic             push_i,
  input  logic [Width-1:0] data_i,
  input  logic             pop_i,
  output logic [Width-1:0] data_o,
  output logic             empty_o,
  output logic             full_o
);
  logic [Width-1:0] words_q[Depth];
  // One more bit than an index tells full from empty.
  logic [IndexBits:0] head_q, tail_q;

  assign data_o  = words_q[head_q[IndexBits-1:0]];
  assign empty_o = head_q == tail_q;
  assign full_o  = (head_q ^ tail_q) == (IndexBits + 1)'(Depth);

  always_ff @(posedge clk_i) if (push_i) words_q[tail_q[IndexBits-1:0]] <= data_i;

  always_ff @(posedge clk_i) begin
    head_q <= rst_ni ? head_q + (IndexBits + 1)'(pop_i) : '0;
    tail_q <= rst_ni ? tail_q + (IndexBits + 1)'(push_i) : '0;
  end
endmodule
