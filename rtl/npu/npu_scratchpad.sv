// The on-chip memory for activations. A line's worth of bytes can be read or written at any
// address, because even and odd lines are in separate banks; addresses wrap. Reads take one cycle.
// Port A belongs to the datapath. Port B serves results first, then weights, then the DMA.
module npu_scratchpad #(
  parameter int unsigned LineBytes       = 16,
  parameter int unsigned ScratchpadBytes = 512 * 1024
) (
  input  logic                   clk_i,
  input  logic                   a_read_i,
  input  logic [31:0]            a_address_i,
  output logic [8*LineBytes-1:0] a_data_o,
  input  logic [LineBytes-1:0]   result_select_i,
  input  logic [31:0]            result_address_i,
  input  logic [8*LineBytes-1:0] result_data_i,
  input  logic                   weights_request_i,
  output logic                   weights_grant_o,
  input  logic [31:0]            weights_address_i,
  input  logic                   dma_request_i,
  output logic                   dma_grant_o,
  input  logic                   dma_write_i,
  input  logic [LineBytes-1:0]   dma_select_i,
  input  logic [31:0]            dma_address_i,
  input  logic [8*LineBytes-1:0] dma_data_i,
  output logic [8*LineBytes-1:0] b_data_o
);
  localparam int unsigned LineBits = 8 * LineBytes;
  localparam int unsigned SkewBits = $clog2(LineBytes);
  localparam int unsigned IndexBits = $clog2(ScratchpadBytes / LineBytes / 2);

  logic                   result, b_read, b_write;
  logic [31:0]            b_address;
  logic [SkewBits:0]      a_skew_q, b_skew_q;  // within a pair of lines
  logic [LineBits-1:0]    a_lines[2], b_lines[2], rotated;
  logic [2*LineBytes-1:0] enables;

  assign result          = result_select_i != 0;
  assign weights_grant_o = weights_request_i && !result;
  assign dma_grant_o     = dma_request_i && !result && !weights_request_i;
  assign b_read          = weights_grant_o || (dma_grant_o && !dma_write_i);
  assign b_write         = result || (dma_grant_o && dma_write_i);
  assign b_address       = result ? result_address_i :
                           weights_request_i ? weights_address_i : dma_address_i;

  always_comb begin
    automatic logic [3*LineBytes-1:0] spread = '0;
    automatic logic [2*LineBits-1:0]  twice = '0;
    rotated = '0;
    if (b_write) begin
      spread  = {{2 * LineBytes{1'b0}}, result ? result_select_i : dma_select_i} <<
                b_address[SkewBits:0];
      twice   = {2{result ? result_data_i : dma_data_i}};
      rotated = twice[8*(-b_address%LineBytes)+:LineBits];
    end
    enables = spread[2*LineBytes-1:0] | (2 * LineBytes)'(spread[2*LineBytes+:LineBytes]);
  end

  for (genvar odd = 0; odd < 2; odd++) begin : gen_bank
    // An access that starts in an odd line ends in the even line of the next pair.
    localparam int unsigned Lead = odd == 0 ? LineBytes : 0;
    npu_scratchpad_bank #(.LineBytes(LineBytes), .IndexBits(IndexBits)) u_bank (
      .clk_i, .a_read_i, .a_index_i(IndexBits'((a_address_i + Lead) / (2 * LineBytes))),
      .a_data_o(a_lines[odd]), .b_read_i(b_read), .b_write_i(enables[odd*LineBytes+:LineBytes]),
      .b_index_i(IndexBits'((b_address + Lead) / (2 * LineBytes))), .b_data_i(rotated),
      .b_data_o(b_lines[odd])
    );
  end

  always_ff @(posedge clk_i) begin
    if (a_read_i) a_skew_q <= a_address_i[SkewBits:0];
    if (b_read) b_skew_q <= b_address[SkewBits:0];
  end

  function automatic logic [LineBits-1:0] align(logic [LineBits-1:0] even, logic [LineBits-1:0] odd,
                                                logic [SkewBits:0] skew);
    automatic logic [3*LineBits-1:0] ring = {even, odd, even};
    return ring[8*32'(skew)+:LineBits];
  endfunction

  assign a_data_o = align(a_lines[0], a_lines[1], a_skew_q);
  assign b_data_o = align(b_lines[0], b_lines[1], b_skew_q);
endmodule
