// The NPU's arbiter grants the first client that asks whenever it has room. Granted requests reach
// the bus in order, once and unchanged, and each answer goes to the client that asked.
module bus_master_proof import npu_types_pkg::*; #(
  parameter int unsigned BusBytes    = 8,
  parameter int unsigned Outstanding = 64,
  parameter bit          Alone       = 1   // else it is part of the DMA's proof
) (
  input logic                  clk_i,
  input logic                  reset_i,
  input logic                  pick_i,
  input logic [2:0]            request_i,
  input logic                  control_write_i,
  input logic [31:0]           control_address_i,
  input logic [31:0]           control_word_i,
  input logic [31:0]           weights_address_i,
  input logic                  dma_write_i,
  input logic [31:0]           dma_address_i,
  input logic [BusBytes-1:0]   dma_select_i,
  input logic [8*BusBytes-1:0] dma_data_i,
  input logic                  mem_stall_i,
  input logic                  mem_ack_i,
  input logic                  mem_err_i,
  input logic [8*BusBytes-1:0] mem_dat_i
);
  typedef logic [$clog2(Outstanding)-1:0] index_t;
  typedef logic [$clog2(Outstanding):0] count_t;

  typedef struct packed {
    logic                  we;
    logic [BusBytes-1:0]   sel;
    logic [31:0]           adr;
    logic [8*BusBytes-1:0] dat;  // zero in a read
  } request_t;

  logic                  rst_ni, error_o, mem_cyc_o, mem_stb_o, mem_we_o, error_q;
  logic [2:0]            grant_o, answer_o, answer_q;
  logic [31:0]           mem_adr_o;
  logic [BusBytes-1:0]   mem_sel_o;
  logic [8*BusBytes-1:0] data_o, mem_dat_o, data_q;
  request_t              granted;

  proof_reset reset (.rst_no(rst_ni), .*);
  npu_bus_master #(.BusBytes(BusBytes), .Outstanding(Outstanding)) dut (.*);
  wb_checker #(.Bytes(BusBytes), .AssumeSlave(1)) memory (
    .cyc_i(mem_cyc_o), .stb_i(mem_stb_o), .we_i(mem_we_o), .adr_i(mem_adr_o), .sel_i(mem_sel_o),
    .dat_i(mem_dat_o), .stall_i(mem_stall_i), .ack_i(mem_ack_i), .err_i(mem_err_i), .*
  );

  always_comb begin
    granted = '{dma_write_i, dma_select_i, dma_address_i, dma_data_i};
    if (grant_o[ClientWeights]) granted = '{1'b0, '1, weights_address_i, '0};
    if (grant_o[ClientControl]) begin
      granted = '{control_write_i, '1, control_address_i / BusBytes * BusBytes,
                  {BusBytes / 4{control_word_i}}};
      if (control_write_i) granted.sel = BusBytes'(4'hf) << control_address_i % BusBytes;
    end
    if (!granted.we) granted.dat = '0;
  end

  proof_order #(.Width($bits(request_t))) requests (
    .enters_i(grant_o != 0), .entering_i(granted), .leaves_i(memory.starts),
    .leaving_i({mem_we_o, mem_sel_o, mem_adr_o, mem_we_o ? mem_dat_o : '0}), .*
  );
  proof_order #(.Width(3)) owners (
    .enters_i(grant_o != 0), .entering_i(grant_o), .leaves_i(memory.answered),
    .leaving_i(3'b1 << dut.owner), .*
  );

  always @(posedge clk_i) begin
    answer_q <= rst_ni && memory.answered ? 3'b1 << dut.owner : '0;
    error_q  <= mem_err_i;
    data_q   <= mem_err_i ? '0 : mem_dat_i;
  end

  always @(posedge clk_i) if (rst_ni) begin
    automatic logic     room = requests.count_q < 2 && owners.count_q < Outstanding;
    automatic request_t second = {dut.u_requests.words_q[!dut.u_requests.head_q[0]], mem_dat_o};
    automatic request_t followed = {dut.head, mem_dat_o};

    assume (weights_address_i % BusBytes == 0);
    if (Alone) assume (dma_address_i % BusBytes == 0);

    by_priority: assert (grant_o == (room ? request_i & -request_i : '0));
    offers: assert (mem_stb_o == (requests.count_q != 0));
    answers: assert (answer_o == answer_q &&
                     (answer_o == 0 || (error_o == error_q && data_o == data_q)));

    all_three_ask: cover (request_i == '1 && grant_o != 0 && memory.starts && memory.answered);
    stalled_write: cover (memory.stalled_q && mem_we_o && !room);
    dma_error: cover (answer_o[ClientDma] && error_o);

    // Invariants, for the induction.
    if (mem_we_o) second.dat = dut.u_write_data.words_q[!dut.u_write_data.head_q[0]];
    if (requests.ahead_q != 0) followed = second;
    if (!followed.we) followed.dat = '0;
    queued: assert (requests.count_q <= 2 &&
                    requests.count_q == 9'(2'(dut.u_requests.tail_q - dut.u_requests.head_q)));
    writes_queued: assert (2'(dut.u_write_data.tail_q - dut.u_write_data.head_q) ==
                           2'(mem_stb_o && mem_we_o) + 2'(requests.count_q == 2 && second.we));
    owed: assert (owners.count_q <= Outstanding && memory.owed_q <= Outstanding &&
                  owners.count_q == requests.count_q + memory.owed_q &&
                  owners.count_q == 9'(count_t'(dut.u_owners.tail_q - dut.u_owners.head_q)));
    if (requests.count_q == 2) second_aligned: assert (second.adr % BusBytes == 0);
    if (requests.following_q) request_kept: assert (followed == requests.word_q);
    if (owners.following_q) begin
      owner_kept: assert (owners.word_q == 3'b1 << dut.u_owners.words_q[
                              index_t'(dut.u_owners.head_q + owners.ahead_q)]);
    end
  end
endmodule
