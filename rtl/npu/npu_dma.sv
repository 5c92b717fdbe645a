// Moves rows of bytes between memory and the scratchpad, a bus beat a cycle, at any alignment. One
// side is asked for each beat; the beat and where it goes wait in a queue for the other side.
module npu_dma import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned BusBytes = 16,
  parameter int unsigned Depth    = 64
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  start_i,
  input  descriptor_t           descriptor_i,
  input  logic [15:0]           rows_i,
  input  logic [31:0]           input_address_i,
  output logic                  busy_o,
  output logic                  stores_o,
  output logic [BusBytes-1:0]   bus_select_o,
  output logic [BusBytes-1:0]   local_select_o,
  output logic [8*BusBytes-1:0] data_o,
  output logic                  bus_request_o,
  input  logic                  bus_grant_i,
  output logic [31:0]           bus_address_o,
  input  logic                  bus_answer_i,
  input  logic [8*BusBytes-1:0] bus_data_i,
  output logic                  local_request_o,
  input  logic                  local_grant_i,
  output logic [31:0]           local_address_o,
  input  logic [8*BusBytes-1:0] local_data_i
);
  typedef struct packed {
    logic [BusBytes-1:0] select;
    logic [31:0]         address;
  } target_t;

  logic [15:0] rows_q;
  logic [31:0] row_bytes_q, done_q, far_q, far_stride_q, near_q, near_stride_q;
  logic [31:0] skew, count, far_beat, near_beat;
  logic [7:0]  unanswered_q;
  logic        asks, asked, delivered, read_q, no_target, targets_full, no_data;
  logic        unused, unused_data_full;
  target_t     target, head;
  logic [8*BusBytes-1:0] arriving;

  // The scratchpad takes any address, so a beat stays as the bus aligns it.
  assign skew      = (far_q + done_q) % BusBytes;
  assign count     = smaller(row_bytes_q - done_q, BusBytes - skew);
  assign far_beat  = far_q + done_q - skew;
  assign near_beat = near_q + done_q - skew;
  assign target    = '{BusBytes'(~(~64'd0 << count[5:0]) << skew[4:0]),
                       stores_o ? far_beat : near_beat};

  assign asks            = rows_q != 0 && !targets_full;
  assign asked           = stores_o ? local_grant_i : bus_grant_i;
  assign delivered       = stores_o ? bus_grant_i : local_grant_i;
  assign bus_request_o   = stores_o ? !no_data : asks;
  assign bus_address_o   = stores_o ? head.address : far_beat;
  assign bus_select_o    = stores_o ? head.select : target.select;
  assign local_request_o = stores_o ? asks : !no_data;
  assign local_address_o = stores_o ? near_beat : head.address;
  assign local_select_o  = head.select;
  assign arriving        = stores_o ? local_data_i : bus_data_i;
  assign busy_o          = rows_q != 0 || !no_target || unanswered_q != 0;
  assign unused          = ^descriptor_i;

  fifo #(.Width($bits(target_t)), .Depth(Depth)) u_targets (
    .clk_i, .rst_ni, .push_i(asked), .data_i(target), .pop_i(delivered), .data_o(head),
    .empty_o(no_target), .full_o(targets_full)
  );
  fifo #(.Width(8 * BusBytes), .Depth(Depth)) u_beats (
    .clk_i, .rst_ni, .push_i(stores_o ? read_q : bus_answer_i), .data_i(arriving),
    .pop_i(delivered), .data_o, .empty_o(no_data), .full_o(unused_data_full)
  );

  always_ff @(posedge clk_i) begin
    read_q       <= local_grant_i && stores_o;
    unanswered_q <= unanswered_q + 8'(bus_grant_i) - 8'(bus_answer_i);
    if (asked) begin
      done_q <= done_q + count;
      if (done_q + count == row_bytes_q) begin
        done_q <= '0;
        rows_q <= rows_q - 1;
        far_q  <= far_q + far_stride_q;
        near_q <= near_q + near_stride_q;
      end
    end
    if (start_i) begin
      automatic logic        stores = descriptor_i.operation == NpuStore;
      automatic logic        relative = has_flag(descriptor_i.flags, FlagFromInput);
      automatic logic [31:0] base = relative ? input_address_i : 0;
      automatic logic [31:0] source_stride = descriptor_i.source_item_stride;
      automatic logic [31:0] destination_stride = descriptor_i.destination_item_stride;
      stores_o      <= stores;
      rows_q        <= rows_i;
      row_bytes_q   <= descriptor_i.bytes;
      done_q        <= '0;
      far_q         <= base + (stores ? descriptor_i.destination : descriptor_i.source);
      near_q        <= stores ? descriptor_i.source : descriptor_i.destination;
      far_stride_q  <= stores ? destination_stride : source_stride;
      near_stride_q <= stores ? source_stride : destination_stride;
    end
    if (!rst_ni) begin
      rows_q       <= '0;
      unanswered_q <= '0;
      read_q       <= 1'b0;
      stores_o     <= 1'b0;
    end
  end
endmodule
