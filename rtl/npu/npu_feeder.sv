// Turns a scratchpad read into the datapath's input vector, two cycles after its address. Bytes
// outside the image become the padding value, and matrix inputs past the tile's depth become zero.
module npu_feeder import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ArraySize = 16
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic                   unsigned_i,
  input  logic [7:0]             pad_value_i,
  input  logic [31:0]            row_bytes_i,
  input  logic                   valid_i,
  input  row_t                   row_i,
  input  logic [31:0]            offset_i,
  input  logic                   inside_i,
  input  logic [8*ArraySize-1:0] data_i,
  output logic                   valid_o,
  output row_t                   row_o,
  output logic [31:0]            inputs_o[ArraySize],  // signed; nine bits are significant
  output logic                   busy_o
);
  logic       reading_q;
  row_t       row_q;
  logic [5:0] first_lane_q, end_lane_q, depth_q;

  assign busy_o = reading_q || valid_o;

  always_ff @(posedge clk_i) begin
    reading_q <= rst_ni && valid_i;
    valid_o   <= rst_ni && reading_q;
  end

  always_ff @(posedge clk_i) if (valid_i) begin
    automatic logic matrix = row_i.work.step == StepMatrix;
    automatic logic starts_inside = offset_i < row_bytes_i;
    row_q        <= row_i;
    depth_q      <= matrix ? row_i.work.depth : 6'(ArraySize);
    first_lane_q <= starts_inside ? '0 : 6'(-offset_i);
    // A matrix tile's lanes run along the row; the others' lanes are channels of one pixel.
    if (!inside_i) end_lane_q <= '0;
    else if (!matrix) end_lane_q <= starts_inside ? 6'(ArraySize) : '0;
    else if (!starts_inside && -offset_i >= ArraySize) end_lane_q <= '0;
    else end_lane_q <= 6'(smaller(row_bytes_i - offset_i, ArraySize));
  end

  always_ff @(posedge clk_i) if (reading_q) begin
    automatic logic [31:0] lanes[ArraySize];
    automatic logic [31:0] sign = unsigned_i ? 0 : 128;
    for (int unsigned lane = 0; lane < ArraySize; lane++) lanes[lane] = 32'(data_i[8*lane+:8]);
    if (first_lane_q != 0 || 32'(end_lane_q) != ArraySize) begin
      for (int unsigned lane = 0; lane < ArraySize; lane++) begin
        if (lane < 32'(first_lane_q) || lane >= 32'(end_lane_q)) lanes[lane] = 32'(pad_value_i);
      end
    end
    for (int unsigned lane = 0; lane < ArraySize; lane++) begin
      lanes[lane] = lane < 32'(depth_q) ? (lanes[lane] ^ sign) - sign : 0;
    end
    inputs_o <= lanes;
    row_o    <= row_q;
  end
endmodule
