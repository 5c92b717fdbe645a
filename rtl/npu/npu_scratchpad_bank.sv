// A true dual-port RAM: port A reads, and port B reads or writes bytes. Reads take one cycle.
module npu_scratchpad_bank #(
  parameter int unsigned LineBytes = 16,
  parameter int unsigned IndexBits = 14
) (
  input  logic                   clk_i,
  input  logic                   a_read_i,
  input  logic [IndexBits-1:0]   a_index_i,
  output logic [8*LineBytes-1:0] a_data_o,
  input  logic                   b_read_i,
  input  logic [LineBytes-1:0]   b_write_i,
  input  logic [IndexBits-1:0]   b_index_i,
  input  logic [8*LineBytes-1:0] b_data_i,
  output logic [8*LineBytes-1:0] b_data_o
);
  logic [8*LineBytes-1:0] lines_q[2**IndexBits];

  always_ff @(posedge clk_i) begin
    if (a_read_i) a_data_o <= lines_q[a_index_i];
    if (b_read_i) b_data_o <= lines_q[b_index_i];
    if (b_write_i != 0) for (int unsigned i = 0; i < LineBytes; i++) begin
      // Synthesis needs `<=` to infer a RAM, and a rolled loop cannot hold it in Verilator 5.006.
      // Both reads come first, so `=` means the same.
`ifdef VERILATOR
      // verilator lint_off BLKSEQ
      if (b_write_i[i]) lines_q[b_index_i][8*i+:8] = b_data_i[8*i+:8];
      // verilator lint_on BLKSEQ
`else
      if (b_write_i[i]) lines_q[b_index_i][8*i+:8] <= b_data_i[8*i+:8];
`endif
    end
  end
endmodule
