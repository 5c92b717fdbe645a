// The DMA, behind the NPU's arbiter and beside two other clients that ask at will, keeps to the
// bus's rules. It asks for exactly the bytes of its rows, in order, overflows no queue, never
// deadlocks, and is busy until its last answer.
module dma_proof import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned BusBytes = 8,
  parameter int unsigned Depth    = 4   // of the DMA's queues and of the arbiter's
) (
  input logic                  clk_i,
  input logic                  reset_i,
  input logic                  pick_i,
  input logic                  offer_i,
  input descriptor_t           descriptor_i,
  input logic [15:0]           rows_i,
  input logic [31:0]           input_address_i,
  input logic                  local_free_i,
  input logic [8*BusBytes-1:0] local_data_i,
  input logic [1:0]            others_ask_i,
  input logic                  mem_stall_i,
  input logic                  mem_ack_i,
  input logic                  mem_err_i,
  input logic [8*BusBytes-1:0] mem_dat_i
);
  typedef logic [$clog2(Depth)-1:0] index_t;
  typedef logic [$clog2(Depth):0] count_t;

  logic                  rst_ni, start_i, busy_o, stores_o, bus_request_o;
  logic                  local_request_o, local_grant_i;
  logic [2:0]            grant, answer;
  logic [31:0]           bus_address_o;
  logic [BusBytes-1:0]   bus_select_o;
  logic [8*BusBytes-1:0] data_o;

  assign start_i       = offer_i && !busy_o;
  assign local_grant_i = local_request_o && local_free_i;
  assign rst_ni        = bus.rst_ni;
  assign grant         = bus.grant_o;
  assign answer        = bus.answer_o;

  npu_dma #(.BusBytes(BusBytes), .Depth(Depth)) dut (
    .bus_grant_i(grant[ClientDma]), .bus_answer_i(answer[ClientDma]), .bus_data_i(bus.data_o),
    .local_select_o(), .local_address_o(), .*
  );
  bus_master_proof #(.BusBytes(BusBytes), .Outstanding(Depth), .Alone(0)) bus (
    .request_i({bus_request_o, others_ask_i}), .control_write_i(1'b0),
    .control_address_i('0), .control_word_i('0), .weights_address_i('0), .dma_write_i(stores_o),
    .dma_address_i(bus_address_o), .dma_select_i(bus_select_o), .dma_data_i(data_o), .*
  );

  // What is left of the transfer, counted in bytes of memory.
  logic [15:0]         rows_q;
  logic [31:0]         row_q, stride_q, bytes_q, next_q, left_q, beat;
  logic [BusBytes-1:0] lanes;
  logic [8:0]          in_flight_q;
  logic                writes_q, ends_row;

  assign beat     = next_q / BusBytes * BusBytes;
  assign ends_row = left_q <= BusBytes - next_q % BusBytes;
  for (genvar i = 0; i < BusBytes; i++) begin : gen_lane
    assign lanes[i] = i >= next_q % BusBytes && i - next_q % BusBytes < left_q;
  end

  always @(posedge clk_i) begin
    in_flight_q <= in_flight_q + 9'(grant[ClientDma]) - 9'(answer[ClientDma]);
    if (dut.asked) begin
      next_q <= ends_row ? row_q + stride_q : beat + BusBytes;
      left_q <= ends_row ? bytes_q : left_q - (BusBytes - next_q % BusBytes);
      if (ends_row) {rows_q, row_q} <= {rows_q - 16'd1, row_q + stride_q};
    end
    if (start_i) begin
      automatic logic writes = descriptor_i.operation == NpuStore;
      automatic logic [31:0] first = (writes ? descriptor_i.destination : descriptor_i.source) +
          (has_flag(descriptor_i.flags, FlagFromInput) ? input_address_i : 0);
      {writes_q, rows_q, row_q, next_q} <= {writes, rows_i, first, first};
      {bytes_q, left_q} <= {2{descriptor_i.bytes}};
      stride_q <= writes ? descriptor_i.destination_item_stride : descriptor_i.source_item_stride;
    end
    if (!rst_ni) {in_flight_q, rows_q, writes_q} <= '0;
  end

  // A load asks the bus for a beat at once. A store first reads it from the scratchpad.
  proof_order #(.Width(BusBytes + 32)) beats (
    .enters_i(dut.asked), .entering_i({lanes, beat}), .leaves_i(grant[ClientDma]),
    .leaving_i({bus_select_o, bus_address_o}), .*
  );

  always @(posedge clk_i) if (rst_ni) begin
    automatic count_t targets = dut.u_targets.tail_q - dut.u_targets.head_q;
    automatic count_t arrived = dut.u_beats.tail_q - dut.u_beats.head_q;
    automatic count_t owned = 0;
    automatic logic   aligned = 1'b1;

    // The dispatcher refuses an empty row.
    assume (descriptor_i.bytes != 0);

    direction: assert (stores_o == writes_q);
    if (dut.asked) within_rows: assert (rows_q != 0 && lanes != 0);
    if (answer[ClientDma]) asked_for: assert (in_flight_q != 0);
    if (!busy_o) complete: assert (rows_q == 0 && beats.count_q == 0 && in_flight_q == 0);
    if (busy_o) begin
      no_deadlock: assert (grant != 0 || answer != 0 || local_request_o || dut.read_q ||
                           bus.mem_stb_o || bus.memory.owed_q != 0);
    end

    fills: cover (dut.targets_full && !stores_o);
    ragged_store: cover (bus.memory.starts && bus.mem_we_o && bus.mem_sel_o == 'b0110);
    loses_arbitration: cover (bus_request_o && grant[ClientWeights]);

    // Invariants, for the induction.
    for (int i = 0; i < Depth; i++) begin
      if (index_t'(i - bus.dut.u_owners.head_q) < bus.owners.count_q) begin
        owned += count_t'(bus.dut.u_owners.words_q[i] == ClientDma);
      end
      if (index_t'(i - dut.u_targets.head_q) < targets) begin
        aligned &= dut.u_targets.words_q[i] % BusBytes == 0;
      end
    end
    in_flight: assert (in_flight_q == 9'(owned) + 9'(answer[ClientDma]) &&
                       in_flight_q == 9'(dut.unanswered_q));
    has_room: assert (targets <= Depth &&
                      9'(targets) == 9'(arrived) + (stores_o ? 9'(dut.read_q) : in_flight_q));
    stores_only: assert (stores_o ? aligned : !dut.read_q);
    same_rows: assert (dut.rows_q == rows_q);
    if (rows_q != 0) begin
      same_shape: assert ({dut.far_q, dut.far_stride_q, dut.row_bytes_q} ==
                          {row_q, stride_q, bytes_q});
      same_place: assert (next_q == row_q + dut.done_q && left_q == bytes_q - dut.done_q &&
                          dut.done_q < bytes_q);
    end
    queued: assert (beats.count_q == (stores_o ? 9'(targets) : 0));
    if (beats.following_q) begin
      beat_kept: assert (beats.word_q ==
                         dut.u_targets.words_q[index_t'(dut.u_targets.head_q + beats.ahead_q)]);
    end
  end
endmodule
