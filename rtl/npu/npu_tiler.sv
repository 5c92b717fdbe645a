// Cuts a descriptor into tiles, one a cycle. From the outside in, it loops over blocks of rows,
// sweeps, groups of output channels, kernel rows, and pieces of a kernel row.
module npu_tiler import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ArraySize       = 16,
  parameter int unsigned AccumulatorRows = 64
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  descriptor_t descriptor_i,
  input  geometry_t   geometry_i,
  output logic        valid_o,
  input  logic        ready_i,
  output tile_t       tile_o,
  output logic        busy_o
);
  descriptor_t d;
  logic        active_q, unused;
  logic [31:0] rows_left_q, item_rows_left_q, item_weights_q, piece_q, x_offset_q, y_offset_q;
  logic [15:0] column_q, kernel_row_q;
  logic [1:0]  sweep_q;

  assign d      = descriptor_i;
  assign busy_o = active_q || valid_o;
  assign unused = ^{d, geometry_i};

  function automatic step_e current_step();
    case (d.operation)
      NpuMatrix:    current_step = StepMatrix;
      NpuDepthwise: current_step = StepDepthwise;
      NpuMaxPool:   current_step = StepMaxPool;
      NpuSumPool:   current_step = StepSumPool;
      NpuLayerNorm: current_step = sweep_q == 0 ? StepMoments : StepNormalize;
      NpuSoftmax:
        current_step = sweep_q == 0 ? StepMaximum : sweep_q == 1 ? StepExpSum : StepExponent;
      default:      current_step = StepGain;
    endcase
  endfunction

  // The last two blocks share their rows evenly, so neither is too short to hide a tile's loading.
  function automatic logic [31:0] block_rows(logic [31:0] left);
    if (left <= AccumulatorRows) block_rows = left;
    else block_rows = left < 2 * AccumulatorRows ? left / 2 : AccumulatorRows;
  endfunction

  function automatic logic [31:0] weight_address();
    if (has_flag(d.flags, FlagTransposed)) begin
      weight_address = item_weights_q + 32'(column_q) * 32'(d.second_stride) + piece_q;
    end else begin
      weight_address = item_weights_q + piece_q * 32'(d.second_stride) + 32'(column_q);
    end
  endfunction

  task automatic emit_tile();
    automatic step_e step = current_step();
    automatic logic  matrix = step == StepMatrix;
    automatic logic  slides = slides_window(step);
    automatic logic  adds = d.operation == NpuAdd;
    // Each item has its own local weights, so a block stays inside one item.
    automatic logic  by_item = matrix && has_flag(d.flags, FlagLocalWeights);
    automatic logic [31:0] rows = block_rows(by_item ? item_rows_left_q : rows_left_q);
    automatic logic [31:0] piece = matrix ? ArraySize : TapsPerTile;
    automatic logic [31:0] pieces_left =
        (matrix ? geometry_i.span : slides ? 32'(d.kernel_width) : 1) - piece_q;
    automatic logic [15:0] kernel_rows = matrix || slides ? d.kernel_height : adds ? 2 : 1;
    automatic logic [31:0] columns_left = 32'(d.out_channels) - 32'(column_q);
    automatic logic first = piece_q == 0 && kernel_row_q == 0;
    automatic logic last_piece = pieces_left <= piece;
    automatic logic last = last_piece && kernel_row_q == kernel_rows - 1;
    automatic logic ends_sweep = last && columns_left <= ArraySize;
    automatic logic ends_block = ends_sweep && !gathers_statistics(step);

    tile_o <= '{
      weight_address: weight_address(),
      y_offset:       adds ? '0 : y_offset_q,
      x_offset:       x_offset_q,
      kernel_row:     adds ? '0 : kernel_row_q,
      column:         column_q,
      rows:           rows[8:0],
      starts_block:   first && column_q == 0,
      ends_block:     ends_block,
      drain:          sweep_q != 0 && column_q == 0,
      work: '{
        step:         step,
        lanes:        6'(smaller(columns_left, ArraySize)),
        depth:        6'(smaller(pieces_left, piece)),
        first:        first,
        last:         last,
        first_column: column_q == 0,
        last_column:  columns_left <= ArraySize,
        second:       adds && !first
      }
    };

    piece_q    <= last_piece ? '0 : piece_q + piece;
    x_offset_q <= last_piece ? '0 :
                  x_offset_q + (matrix ? ArraySize : TapsPerTile * 32'(d.source_stride));
    if (last_piece) begin
      kernel_row_q <= last ? '0 : kernel_row_q + 1;
      y_offset_q   <= last ? '0 : y_offset_q + geometry_i.row_bytes;
    end
    if (last) column_q <= ends_sweep ? '0 : column_q + 16'(ArraySize);
    if (ends_sweep) sweep_q <= ends_block ? '0 : sweep_q + 1;
    if (ends_block) begin
      active_q         <= rows_left_q != rows;
      rows_left_q      <= rows_left_q - rows;
      item_rows_left_q <= item_rows_left_q - rows;
      if (item_rows_left_q == rows) begin
        item_rows_left_q <= geometry_i.positions;
        item_weights_q   <= item_weights_q + d.second_item_stride;
      end
    end
  endtask

  always_ff @(posedge clk_i) begin
    if (!valid_o || ready_i) begin
      valid_o <= active_q;
      if (active_q) emit_tile();
    end
    if (start_i) begin
      active_q         <= 1'b1;
      rows_left_q      <= geometry_i.rows;
      item_rows_left_q <= geometry_i.positions;
      item_weights_q   <= d.second;
      piece_q          <= '0;
      x_offset_q       <= '0;
      y_offset_q       <= '0;
      column_q         <= '0;
      kernel_row_q     <= '0;
      sweep_q          <= '0;
    end
    if (!rst_ni) {active_q, valid_o} <= '0;
  end
endmodule
