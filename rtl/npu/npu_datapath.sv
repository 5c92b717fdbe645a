// Runs one computing descriptor, a vector a cycle:
//   tiler -> weight stream -> walker -> feeder -> matrix or vector unit -> accumulators -> post
// Nothing after the walker can stall. The descriptor and its geometry hold until `busy_o` falls.
module npu_datapath import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ArraySize = 16,
  parameter int unsigned BusBytes  = 16,
  parameter int unsigned LineBytes = 16
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic                   start_i,
  input  descriptor_t            descriptor_i,
  input  geometry_t              geometry_i,
  output logic                   busy_o,
  output logic                   starved_o,  // there are tiles, and none is loaded
  output logic [11:0]            macs_o,
  output logic                   bus_request_o,
  input  logic                   bus_grant_i,
  output logic [31:0]            bus_address_o,
  input  logic                   bus_answer_i,
  input  logic [8*BusBytes-1:0]  bus_data_i,
  output logic                   local_request_o,
  input  logic                   local_grant_i,
  output logic [31:0]            local_address_o,
  input  logic [8*LineBytes-1:0] local_data_i,
  output logic                   read_o,
  output logic [31:0]            read_address_o,
  input  logic [8*ArraySize-1:0] read_data_i,
  output logic [ArraySize-1:0]   write_select_o,
  output logic [31:0]            write_address_o,
  output logic [8*ArraySize-1:0] write_data_o
);
  // Enough rows to outlast the loading of a tile, with half of the bus left for the DMA.
  localparam int unsigned TileBeats = ArraySize * ArraySize / BusBytes;
  localparam int unsigned AccumulatorRows = TileBeats > 32 ? 2 * TileBeats : 64;
  localparam int unsigned IndexBits = $clog2(AccumulatorRows);

  tile_t       planned_tile, loaded_tile;
  load_t       load;
  row_t        read_row, fed_row, computed_row_q, summed_row;
  logic        planned, plan_taken, loaded, tile_done, fed, computed_q, summed;
  logic        tiler_busy, stream_busy, feeder_busy, statistics_busy, post_busy, drained;
  logic        streams, inside_image, row_scaled, gathered;
  logic [31:0] offset, row_centre, row_scale;
  logic [31:0] inputs[ArraySize], matrix_sums[ArraySize], vector_results[ArraySize];
  logic [31:0] sums[ArraySize], scales[ArraySize];
  logic [8*LineBytes-1:0] load_data;

  assign streams = descriptor_i.operation == NpuDepthwise ||
      (descriptor_i.operation == NpuMatrix && !has_flag(descriptor_i.flags, FlagLocalWeights));
  assign row_scaled = descriptor_i.operation inside {NpuLayerNorm, NpuSoftmax};
  assign gathered   = gathers_statistics(summed_row.work.step);
  assign drained    = !(read_o || feeder_busy || computed_q || summed || statistics_busy ||
                        post_busy);
  assign busy_o     = start_i || tiler_busy || stream_busy || !drained;
  assign starved_o  = (tiler_busy || stream_busy) && !loaded;

  npu_tiler #(.ArraySize(ArraySize), .AccumulatorRows(AccumulatorRows)) u_tiler (
    .valid_o(planned), .ready_i(plan_taken), .tile_o(planned_tile), .busy_o(tiler_busy), .*
  );

  npu_weight_stream #(.ArraySize(ArraySize), .BusBytes(BusBytes), .LineBytes(LineBytes)) u_weights (
    .streams_i(streams), .tile_valid_i(planned), .tile_ready_o(plan_taken), .tile_i(planned_tile),
    .loaded_o(loaded), .pop_i(tile_done), .loaded_tile_o(loaded_tile), .busy_o(stream_busy),
    .load_o(load), .load_data_o(load_data), .*
  );

  npu_walker #(.ArraySize(ArraySize)) u_walker (
    .tile_valid_i(loaded), .tile_i(loaded_tile), .tile_done_o(tile_done), .drained_i(drained),
    .valid_o(read_o), .row_o(read_row), .address_o(read_address_o), .offset_o(offset),
    .inside_o(inside_image), .*
  );

  npu_feeder #(.ArraySize(ArraySize)) u_feeder (
    .clk_i, .rst_ni, .unsigned_i(has_flag(descriptor_i.flags, FlagUnsignedInput)),
    .pad_value_i(descriptor_i.pad_value), .row_bytes_i(geometry_i.row_bytes), .valid_i(read_o),
    .row_i(read_row), .offset_i(offset), .inside_i(inside_image), .data_i(read_data_i),
    .valid_o(fed), .row_o(fed_row), .inputs_o(inputs), .busy_o(feeder_busy)
  );

  npu_matrix_unit #(.ArraySize(ArraySize), .BusBytes(BusBytes), .LineBytes(LineBytes)) u_matrix (
    .clk_i, .load_i(load), .load_data_i(load_data),
    .enable_i(fed && fed_row.work.step == StepMatrix), .bank_i(fed_row.bank), .inputs_i(inputs),
    .sums_o(matrix_sums)
  );

  npu_vector_unit #(.ArraySize(ArraySize), .BusBytes(BusBytes)) u_vector (
    .clk_i, .descriptor_i, .load_i(load), .load_data_i(load_data[8*BusBytes-1:0]),
    .enable_i(fed && fed_row.work.step != StepMatrix), .row_i(fed_row), .inputs_i(inputs),
    .row_centre_i(row_centre), .results_o(vector_results)
  );

  always_ff @(posedge clk_i) begin
    computed_q <= rst_ni && fed && fed_row.emit;
    macs_o     <= '0;
    if (fed) begin
      computed_row_q <= fed_row;
      if (fed_row.emit && fed_row.part == 0 &&
          (fed_row.work.step == StepMatrix || fed_row.work.step == StepDepthwise)) begin
        macs_o <= 12'(fed_row.work.lanes) * 12'(fed_row.work.depth);
      end
    end
  end

  npu_accumulators #(
    .ArraySize(ArraySize), .BusBytes(BusBytes), .AccumulatorRows(AccumulatorRows)
  ) u_accumulators (
    .clk_i, .rst_ni, .load_i(load), .load_data_i(load_data[8*BusBytes-1:0]),
    .per_channel_i(streams), .bias_i(row_scaled ? '0 : descriptor_i.bias),
    .scale_i(row_scaled ? row_scale : descriptor_i.scale), .valid_i(computed_q),
    .row_i(computed_row_q), .matrix_i(matrix_sums), .vector_i(vector_results), .valid_o(summed),
    .row_o(summed_row), .sums_o(sums), .scales_o(scales)
  );

  npu_row_statistics #(.ArraySize(ArraySize), .AccumulatorRows(AccumulatorRows)) u_statistics (
    .clk_i, .rst_ni, .descriptor_i, .valid_i(summed && gathered), .row_i(summed_row),
    .values_i(sums), .busy_o(statistics_busy), .read_i(read_o && row_scaled),
    .read_index_i(read_row.index[IndexBits-1:0]), .centre_o(row_centre), .scale_o(row_scale)
  );

  npu_post #(.ArraySize(ArraySize)) u_post (
    .clk_i, .rst_ni, .descriptor_i, .valid_i(summed && !gathered), .row_i(summed_row),
    .sums_i(sums), .scales_i(scales), .select_o(write_select_o), .address_o(write_address_o),
    .data_o(write_data_o), .busy_o(post_busy)
  );
endmodule
