// Walks a tile's block of output positions and reads each one's piece of its window, one read a
// cycle. A matrix tile takes one read a position. A sliding window takes one for each new pixel.
// Its outputs are registered.
module npu_walker import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ArraySize = 16
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  descriptor_t descriptor_i,
  input  geometry_t   geometry_i,
  input  logic        tile_valid_i,
  input  tile_t       tile_i,
  output logic        tile_done_o,
  input  logic        drained_i,
  output logic        valid_o,
  output row_t        row_o,
  output logic [31:0] address_o,
  output logic [31:0] offset_o,  // of the read in its input row; negative in the left padding
  output logic        inside_o   // that row is not padding
);
  typedef struct packed {
    logic [31:0] x;
    logic [31:0] y;
    logic [31:0] x_offset;
    logic [31:0] y_offset;
    logic [31:0] input_row;
    logic [31:0] source;
    logic [31:0] second;
    logic [31:0] item_destination;
    logic [31:0] destination;
    logic [31:0] item_key;
    logic [31:0] key;
  } position_t;

  descriptor_t d;
  geometry_t   g;
  work_t       work;
  position_t   here_q, block_start_q;
  logic [7:0]  index_q;
  logic [2:0]  turn_q, reads, turns;
  logic        bank_q, wide, issues, ends_row, unused;

  assign d      = descriptor_i;
  assign g      = geometry_i;
  assign work   = tile_i.work;
  assign unused = ^{d, g, tile_i};

  // The window is empty at the start of a block and of an output row.
  assign reads = !slides_window(work.step) ? 1 :
                 index_q == 0 || here_q.x == 0 ? work.depth[2:0] :
                 3'(smaller(32'(d.stride_x), 32'(work.depth)));
  assign wide  = has_flag(d.flags, FlagWideOutput);
  assign turns = reads + (wide && work.last && !gathers_statistics(work.step) ? 3 : 0);

  assign issues      = tile_valid_i && (drained_i || !tile_i.drain || index_q != 0 || turn_q != 0);
  assign ends_row    = issues && turn_q == turns - 1;
  assign tile_done_o = ends_row && 9'(index_q) == tile_i.rows - 1;

  function automatic position_t item_start(logic [31:0] source, logic [31:0] second,
                                           logic [31:0] destination, logic [31:0] key);
    return '{0, 0, -g.left, -g.top, -32'(d.pad_top), source, second, destination, destination,
             key, key};
  endfunction

  function automatic position_t next_position();
    next_position             = here_q;
    next_position.destination = here_q.destination + d.destination_stride;
    next_position.key         = here_q.key + 32'(d.out_channels);
    if (here_q.x + 1 != 32'(d.out_width)) begin
      next_position.x        = here_q.x + 1;
      next_position.x_offset = here_q.x_offset + g.x_step;
    end else if (here_q.y + 1 != 32'(d.out_height)) begin
      next_position.x         = 0;
      next_position.x_offset  = -g.left;
      next_position.y         = here_q.y + 1;
      next_position.y_offset  = here_q.y_offset + g.y_step;
      next_position.input_row = here_q.input_row + 32'(d.stride_y);
    end else begin
      next_position = item_start(here_q.source + d.source_item_stride,
                                 here_q.second + d.second_item_stride,
                                 here_q.item_destination + d.destination_item_stride,
                                 here_q.item_key + MaskPassStride);
    end
  endfunction

  always_ff @(posedge clk_i) if (issues) begin
    automatic logic [1:0]  part = turn_q < reads ? 0 : 2'(turn_q - reads + 3'd1);
    automatic logic [1:0]  tap =
        slides_window(work.step) ? 2'(work.depth[2:0] - reads + turn_q) : 0;
    automatic logic [31:0] tap_offset = tap == 0 ? 0 : 32'(d.source_stride) << tap[1];
    automatic logic [31:0] offset = here_q.x_offset + tile_i.x_offset + tap_offset;
    automatic logic [31:0] column = 32'(tile_i.column);
    offset_o  <= offset;
    inside_o  <= here_q.input_row + 32'(tile_i.kernel_row) < 32'(d.in_height);
    address_o <= (work.second ? here_q.second : here_q.source) + here_q.y_offset + tile_i.y_offset +
                 offset + (work.step == StepMatrix ? 0 : column);
    row_o <= '{
      address: here_q.destination + (wide ? 4 * column + ArraySize * 32'(part) : column),
      key:     here_q.key + column,
      index:   index_q,
      part:    part,
      bank:    bank_q,
      shift:   slides_window(work.step) && turn_q < reads,
      emit:    turn_q + 1 >= reads,
      work:    work
    };
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      here_q        <= item_start(d.source, d.second, d.destination, g.key);
      block_start_q <= item_start(d.source, d.second, d.destination, g.key);
    end else if (tile_done_o && !tile_i.ends_block) here_q <= block_start_q;
    else if (ends_row) begin
      automatic position_t next = next_position();
      here_q <= next;
      if (tile_done_o) block_start_q <= next;
    end
  end

  always_ff @(posedge clk_i) begin
    valid_o <= issues;
    bank_q  <= bank_q ^ tile_done_o;
    if (issues) turn_q <= ends_row ? '0 : turn_q + 1;
    if (ends_row) index_q <= tile_done_o ? '0 : index_q + 1;
    if (!rst_ni) {valid_o, bank_q, turn_q, index_q} <= '0;
  end
endmodule
