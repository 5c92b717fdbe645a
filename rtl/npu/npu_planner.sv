// Makes up the descriptors of the commands that have no list: MATMUL, block by block, and the copy
// behind GET_PROBS and GET_VARIANCE. It offers the next one after each is taken.
module npu_planner import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ScratchpadBytes = 512 * 1024
) (
  input  logic                         clk_i,
  input  logic                         rst_ni,
  input  logic                         matmul_i,
  input  logic                         copy_i,
  input  logic [NpuOperands-1:0][31:0] arguments_i,
  output logic                         refused_o,
  output logic                         offer_o,
  output descriptor_t                  descriptor_o,
  input  logic                         taken_i,
  input  logic                         stopped_i
);
  // A block of A, a block of B and their product each get a quarter of the scratchpad.
  localparam int unsigned Quarter = ScratchpadBytes / 4;
  localparam int unsigned MaxBlock = 64;

  typedef enum logic [3:0] {
    Idle, Check, LoadA, LoadB, Multiply, StoreC, CopyIn, CopyOut, Finish
  } state_e;

  // Lint in Verilator 5.052 takes the task that writes these for a second process.
  // verilator lint_off MULTIDRIVEN
  state_e      state_q;
  logic [15:0] column_q;
  // verilator lint_on MULTIDRIVEN
  logic        offered_q, unused;
  logic [31:0] c, a, b, m, k, n, a_bytes_q, b_bytes_q, c_bytes_q;
  logic [15:0] block_q, row_q;

  assign {n, k, m, b, a, c} = arguments_i[5:0];
  assign unused = ^arguments_i[6];

  function automatic logic fits(logic [31:0] side);
    return side != 0 && side <= MaxMatmulSide;
  endfunction

  function automatic logic overlaps_result(logic [31:0] start, logic [31:0] bytes);
    return start - c < c_bytes_q || c - start < bytes;
  endfunction

  function automatic logic [15:0] block_side();
    block_side = 1;
    for (int unsigned side = 2; side <= MaxBlock; side *= 2) begin
      if (k <= Quarter / side) block_side = 16'(side);
    end
  endfunction

  function automatic descriptor_t transfer(npu_operation_e operation, logic [15:0] items,
      logic [31:0] bytes, logic [31:0] source, logic [31:0] source_stride,
      logic [31:0] destination, logic [31:0] destination_stride);
    transfer                         = '0;
    transfer.operation               = operation;
    transfer.items                   = items;
    transfer.bytes                   = bytes;
    transfer.source                  = source;
    transfer.source_item_stride      = source_stride;
    transfer.destination             = destination;
    transfer.destination_item_stride = destination_stride;
  endfunction

  function automatic descriptor_t product(logic [15:0] rows, logic [15:0] columns);
    product                    = transfer(NpuMatrix, 1, 0, 0, 0, 2 * Quarter, 0);
    product.flags              = 8'(FlagLocalWeights | FlagWideOutput);
    product.source_stride      = k[15:0];
    product.second             = Quarter;
    product.second_stride      = columns;
    product.destination_stride = 4 * 32'(columns);
    product.in_height          = 1;
    product.in_width           = rows;
    product.in_channels        = k[15:0];
    product.out_height         = 1;
    product.out_width          = rows;
    product.out_channels       = columns;
    product.kernel_height      = 1;
    product.kernel_width       = 1;
    product.stride_y           = 1;
    product.stride_x           = 1;
    product.scale              = 1;
  endfunction

  task automatic offer_next();
    automatic logic [15:0] rows = 16'(smaller(32'(block_q), m - 32'(row_q)));
    automatic logic [15:0] columns = 16'(smaller(32'(block_q), n - 32'(column_q)));
    automatic logic [31:0] corner = 32'(row_q) * 32'(n[15:0]) + 32'(column_q);
    offer_o   <= 1'b1;
    offered_q <= 1'b1;
    case (state_q)
      LoadA: begin
        descriptor_o <= transfer(NpuLoad, rows, k, a + 32'(row_q) * 32'(k[15:0]), k, 0, k);
        state_q      <= LoadB;
      end
      LoadB: begin
        descriptor_o <= transfer(NpuLoad, k[15:0], 32'(columns), b + 32'(column_q), n, Quarter,
                                 32'(columns));
        state_q      <= Multiply;
      end
      Multiply: begin
        descriptor_o <= product(rows, columns);
        state_q      <= StoreC;
      end
      StoreC: begin
        descriptor_o <= transfer(NpuStore, rows, 4 * 32'(columns), 2 * Quarter, 4 * 32'(columns),
                                 c + 4 * corner, 4 * n);
        column_q     <= column_q + columns;
        state_q      <= LoadB;
        if (column_q + columns == n[15:0]) begin
          column_q <= '0;
          row_q    <= row_q + rows;
          state_q  <= row_q + rows == m[15:0] ? Finish : LoadA;
        end
      end
      CopyIn: begin
        descriptor_o <= transfer(NpuLoad, 1, arguments_i[2], arguments_i[0], 0, 0, 0);
        state_q      <= CopyOut;
      end
      CopyOut: begin
        descriptor_o <= transfer(NpuStore, 1, arguments_i[2], 0, 0, arguments_i[1], 0);
        state_q      <= Finish;
      end
      default: descriptor_o <= '0;
    endcase
  endtask

  always_ff @(posedge clk_i) begin
    {refused_o, offer_o} <= '0;
    if (state_q == Idle) begin
      offered_q <= 1'b0;
      if (copy_i) state_q <= CopyIn;
      if (matmul_i) begin
        a_bytes_q <= 32'(m[15:0]) * 32'(k[15:0]);
        b_bytes_q <= 32'(k[15:0]) * 32'(n[15:0]);
        c_bytes_q <= 32'(m[15:0]) * 32'(n[15:0]) * 4;
        block_q   <= block_side();
        row_q     <= '0;
        column_q  <= '0;
        state_q   <= Check;
      end
    end else if (state_q == Check) begin
      automatic logic sound = fits(m) && fits(k) && fits(n) && !overlaps_result(a, a_bytes_q) &&
                              !overlaps_result(b, b_bytes_q);
      refused_o <= !sound;
      state_q   <= sound ? LoadA : Idle;
    end else if (!offered_q || taken_i) offer_next();
    if (!rst_ni || stopped_i) begin
      {refused_o, offer_o} <= '0;
      state_q <= Idle;
    end
  end
endmodule
