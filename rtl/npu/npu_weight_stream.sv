// Fetches each tile's weights ahead of time and loads them into the idle one of two banks, a beat
// or a scratchpad line a cycle. A tile comes out when its bank is loaded, and frees the bank when
// it is popped. A load reaches the banks two cycles after it is decided, by when the rows that
// were issued before the pop have used them; biases and scales follow the weights, one cycle later.
module npu_weight_stream import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ArraySize = 16,
  parameter int unsigned BusBytes  = 16,
  parameter int unsigned LineBytes = 16,
  parameter int unsigned Depth     = 64
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  descriptor_t            descriptor_i,
  input  logic                   streams_i,  // the weights come from memory
  input  logic                   tile_valid_i,
  output logic                   tile_ready_o,
  input  tile_t                  tile_i,
  output logic                   loaded_o,
  input  logic                   pop_i,
  output tile_t                  loaded_tile_o,
  output logic                   busy_o,
  output load_t                  load_o,
  output logic [8*LineBytes-1:0] load_data_o,
  output logic                   bus_request_o,
  input  logic                   bus_grant_i,
  output logic [31:0]            bus_address_o,
  input  logic                   bus_answer_i,
  input  logic [8*BusBytes-1:0]  bus_data_i,
  output logic                   local_request_o,
  input  logic                   local_grant_i,
  output logic [31:0]            local_address_o,
  input  logic [8*LineBytes-1:0] local_data_i
);
  localparam logic [7:0] MatrixBeats = 8'(ArraySize * ArraySize / BusBytes);
  localparam logic [7:0] TapBeats = 8'((TapsPerTile + 1) * ArraySize / BusBytes);
  localparam logic [7:0] ParameterBeats = 8'(8 * ArraySize / BusBytes);

  tile_t       tile;
  load_t       decided_q;
  logic [7:0]  weight_beats, owed_q, room_q, arrived_q, turn_q, turns;
  logic [31:0] line_offset_q;
  logic        matrix, copies, transposed, accepted, can_load, advances, finishes, pops_beat;
  logic        bank_q, no_tile, tiles_full, none_loaded, banks_full;
  logic        unused, unused_empty, unused_full;
  logic [8*BusBytes-1:0] beat;

  function automatic logic [7:0] beats(logic last);
    return weight_beats + (last ? ParameterBeats : '0);
  endfunction

  assign matrix       = descriptor_i.operation == NpuMatrix;
  assign copies       = matrix && !streams_i;
  assign transposed   = has_flag(descriptor_i.flags, FlagTransposed);
  assign weight_beats = matrix ? MatrixBeats : TapBeats;
  assign unused       = ^descriptor_i;

  // Fetching: every block of rows reads the same stream from its start.
  assign bus_request_o = owed_q != 0 && room_q != 0;
  assign tile_ready_o  = !tiles_full && owed_q == 8'(bus_grant_i);
  assign accepted      = tile_valid_i && tile_ready_o;

  always_ff @(posedge clk_i) begin
    room_q <= room_q - 8'(bus_grant_i) + 8'(pops_beat);
    if (bus_grant_i) begin
      owed_q        <= owed_q - 1;
      bus_address_o <= bus_address_o + BusBytes;
    end
    if (accepted && streams_i) begin
      owed_q <= beats(tile_i.work.last);
      if (tile_i.starts_block) bus_address_o <= descriptor_i.second;
    end
    if (!rst_ni) begin
      owed_q <= '0;
      room_q <= 8'(Depth);
    end
  end

  fifo #(.Width($bits(tile_t)), .Depth(16)) u_tiles (
    .clk_i, .rst_ni, .push_i(accepted), .data_i(tile_i), .pop_i(finishes), .data_o(tile),
    .empty_o(no_tile), .full_o(tiles_full)
  );
  fifo #(.Width(8 * BusBytes), .Depth(Depth)) u_beats (
    .clk_i, .rst_ni, .push_i(bus_answer_i), .data_i(bus_data_i), .pop_i(pops_beat), .data_o(beat),
    .empty_o(unused_empty), .full_o(unused_full)
  );
  fifo #(.Width($bits(tile_t)), .Depth(2)) u_loaded (
    .clk_i, .rst_ni, .push_i(finishes), .data_i(tile), .pop_i, .data_o(loaded_tile_o),
    .empty_o(none_loaded), .full_o(banks_full)
  );

  // Loading: a tile with no weights takes one turn.
  assign can_load        = !no_tile && !banks_full;
  assign local_request_o = can_load && copies;
  assign local_address_o = tile.weight_address + line_offset_q;
  assign turns = streams_i ? beats(tile.work.last) :
                 !copies ? 1 : transposed ? 8'(tile.work.lanes) : 8'(tile.work.depth);
  assign advances  = can_load && (streams_i ? arrived_q != 0 : !copies || local_grant_i);
  assign finishes  = advances && turn_q == turns - 1;
  assign pops_beat = decided_q.kind != LoadNothing && streams_i;
  assign loaded_o  = !none_loaded;
  assign busy_o    = !no_tile || !none_loaded;

  always_ff @(posedge clk_i) begin
    arrived_q      <= arrived_q + 8'(bus_answer_i) - 8'(advances && streams_i);
    decided_q.kind <= LoadNothing;
    if (advances) begin
      turn_q        <= finishes ? '0 : turn_q + 1;
      line_offset_q <= finishes ? '0 : line_offset_q + 32'(descriptor_i.second_stride);
      bank_q        <= bank_q ^ finishes;
      if (copies) decided_q <= '{transposed ? LoadColumn : LoadRow, bank_q, turn_q};
      else if (streams_i) begin
        if (turn_q < weight_beats) decided_q <= '{matrix ? LoadBeat : LoadTaps, bank_q, turn_q};
        else decided_q <= '{LoadParameters, bank_q, turn_q - weight_beats};
      end
    end
    load_o <= decided_q;
    if (pops_beat) load_data_o <= (8 * LineBytes)'(beat);
    else if (decided_q.kind != LoadNothing) load_data_o <= local_data_i;
    if (!rst_ni) begin
      arrived_q     <= '0;
      turn_q        <= '0;
      line_offset_q <= '0;
      bank_q        <= 1'b0;
      decided_q     <= '0;
      load_o        <= '0;
    end
  end
endmodule
