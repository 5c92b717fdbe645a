// Requests of the three masters reach external memory in order, once and unchanged. Each answer
// returns to its master a cycle later. The NPU's other requests never overtake or are overtaken.
module router_proof import wb_pkg::*, isa_pkg::*; #(
  parameter int unsigned BusBytes = 8
) (
  input logic                  clk_i,
  input logic                  reset_i,
  input logic                  pick_i,
  input logic                  npu_cyc_i,
  input logic                  npu_stb_i,
  input logic                  npu_we_i,
  input logic [31:0]           npu_adr_i,
  input logic [BusBytes-1:0]   npu_sel_i,
  input logic [8*BusBytes-1:0] npu_dat_i,
  input wb_req_t               fetch_req_i,
  input wb_req_t               data_req_i,
  input wb_rsp_t               dma_rsp_i,
  input logic                  external_stall_i,
  input logic                  external_ack_i,
  input logic                  external_err_i,
  input logic [8*BusBytes-1:0] external_dat_i
);
  localparam int unsigned OffsetBits = $clog2(BusBytes);

  typedef struct packed {
    logic                  we;
    logic [31:0]           adr;
    logic [BusBytes-1:0]   sel;
    logic [8*BusBytes-1:0] dat;
  } wide_t;

  // All zero for the NPU.
  typedef struct packed {
    logic                  fetch;
    logic                  data;
    logic [OffsetBits-1:0] offset;
  } owner_t;

  logic                  rst_ni, narrowing_o, npu_stall_o, npu_ack_o, npu_err_o;
  logic                  external_cyc_o, external_stb_o, external_we_o;
  logic [31:0]           external_adr_o;
  logic [BusBytes-1:0]   external_sel_o;
  logic [8*BusBytes-1:0] npu_dat_o, external_dat_o;
  wb_req_t               dma_req_o;
  wb_rsp_t               fetch_rsp_o, data_rsp_o;

  proof_reset reset (.rst_no(rst_ni), .*);
  wb_wide_router #(.BusBytes(BusBytes)) dut (.dma_clk_i(clk_i), .*);
  wb_word_checker #(.AssumeMaster(1)) fetch (.req_i(fetch_req_i), .rsp_i(fetch_rsp_o), .*);
  wb_word_checker #(.AssumeMaster(1)) data (.req_i(data_req_i), .rsp_i(data_rsp_o), .*);
  wb_word_checker #(.AssumeSlave(1)) dma (.req_i(dma_req_o), .rsp_i(dma_rsp_i), .*);
  wb_checker #(.Bytes(BusBytes), .AssumeMaster(1)) npu (
    .cyc_i(npu_cyc_i), .stb_i(npu_stb_i), .we_i(npu_we_i), .adr_i(npu_adr_i), .sel_i(npu_sel_i),
    .dat_i(npu_dat_i), .stall_i(npu_stall_o), .ack_i(npu_ack_o), .err_i(npu_err_o), .*
  );
  wb_checker #(.Bytes(BusBytes), .AssumeSlave(1)) memory (
    .cyc_i(external_cyc_o), .stb_i(external_stb_o), .we_i(external_we_o), .adr_i(external_adr_o),
    .sel_i(external_sel_o), .dat_i(external_dat_o), .stall_i(external_stall_i),
    .ack_i(external_ack_i), .err_i(external_err_i), .*
  );

  logic    npu_far, cpu_starts, enters, narrowing;
  wb_req_t word;
  wide_t   entering;
  owner_t  asker, cpu_owner, answered_owner, owner_q;
  logic    ack_q, err_q;
  logic [8*BusBytes-1:0] dat_q;

  assign npu_far    = npu.starts && npu_adr_i - ExternalBase < ExternalBytes;
  assign cpu_starts = fetch.rules.starts || data.rules.starts;
  assign enters     = npu_far || cpu_starts;
  assign narrowing  = dut.narrower_busy || dut.narrowed;
  assign word       = data.rules.starts ? data_req_i : fetch_req_i;
  assign entering   = !cpu_starts ? '{npu_we_i, npu_adr_i, npu_sel_i, npu_dat_i} :
      '{word.we, word.adr / BusBytes * BusBytes, BusBytes'(word.sel) << word.adr % BusBytes,
        {BusBytes / 4{word.dat}}};
  assign asker =
      cpu_starts ? '{fetch.rules.starts, data.rules.starts, word.adr[OffsetBits-1:0]} : '0;
  assign cpu_owner      = '{dut.cpu_fetches_q, !dut.cpu_fetches_q, dut.cpu_offset_q};
  assign answered_owner = dut.cpu_owed_q && dut.cpu_after_q == 0 ? cpu_owner : '0;

  proof_order #(.Width($bits(wide_t))) requests (
    .enters_i(enters), .entering_i(entering), .leaves_i(memory.starts),
    .leaving_i({external_we_o, external_adr_o, external_sel_o, external_dat_o}), .*
  );
  proof_order #(.Width($bits(owner_t))) owners (
    .enters_i(enters), .entering_i(asker), .leaves_i(memory.answered), .leaving_i(answered_owner),
    .*
  );

  always @(posedge clk_i) begin
    {ack_q, err_q} <= rst_ni ? {external_ack_i, external_err_i} : '0;
    dat_q          <= external_dat_i;
    owner_q        <= answered_owner;
  end

  always @(posedge clk_i) if (rst_ni) begin
    automatic wb_rsp_t cpu_rsp = owner_q.fetch ? fetch_rsp_o : data_rsp_o;

    // A slice awaits each answer. The crossbar answers later, and takes no request before then.
    if (fetch_req_i.stb) assume (fetch.rules.owed_q == 0);
    if (data_req_i.stb) assume (data.rules.owed_q == 0);
    if (npu_stb_i) assume (npu.owed_q < 255);
    if (dma.rules.owed_q == 0) assume (!dma.rules.answered);
    else if (!dma.rules.answered) assume (dma_rsp_i.stall);

    one_at_a_time: assert (2'(npu.starts) + 2'(fetch.rules.starts) + 2'(data.rules.starts) <= 1);
    if ((ack_q || err_q) && owner_q == '0) begin
      to_npu: assert ({npu_ack_o, npu_err_o, npu_dat_o} == {ack_q, err_q, dat_q});
    end else if (ack_q || err_q) begin
      to_cpu: assert ({cpu_rsp.ack, cpu_rsp.err, cpu_rsp.dat} ==
                      {ack_q, err_q, dat_q[8*owner_q.offset+:32]});
    end
    if (narrowing) narrows_alone: assert (npu.owed_q == 1 + 9'(npu.answered));
    if (dma_req_o.cyc) keeps_its_clock: assert (narrowing_o);
    if (npu_stb_i || fetch_req_i.stb || data_req_i.stb || owners.count_q != 0 || narrowing) begin
      no_deadlock: assert (npu.starts || cpu_starts || external_stb_o || memory.owed_q != 0 ||
                           dma_req_o.stb || dma.rules.owed_q != 0 || dut.narrowed);
    end

    cpu_between_beats: cover (dut.cpu_owed_q && dut.cpu_after_q == 2 && dut.npu_owed_q == 4);
    all_three_ask: cover (npu_stb_i && fetch_req_i.stb && data_req_i.stb && memory.stalled_q);
    narrowed_error: cover (dut.narrowed && dut.narrow_failed);

    // Invariants, for the induction.
    held: assert (requests.count_q == 9'(dut.held_q) && memory.owed_q < 257 &&
                  owners.count_q == memory.owed_q + requests.count_q);
    owed: assert (owners.count_q == 9'(dut.npu_owed_q) + 9'(dut.cpu_owed_q));
    npu_owed: assert (npu.owed_q == 9'(dut.npu_owed_q) + 9'(narrowing) + 9'(npu.answered) &&
                      npu.owed_q <= 255);
    fetch_owed: assert (fetch.rules.owed_q ==
                        9'(dut.cpu_owed_q && cpu_owner.fetch) + 9'(fetch.rules.answered));
    data_owed: assert (data.rules.owed_q ==
                       9'(dut.cpu_owed_q && cpu_owner.data) + 9'(data.rules.answered));
    if (dut.cpu_owed_q) begin
      cpu_in_line: assert (dut.cpu_after_q <= dut.npu_owed_q && dut.cpu_offset_q % 4 == 0);
    end
    if (dut.held_q) held_aligned: assert (dut.held_adr_q % BusBytes == 0);
    if (requests.following_q) begin
      request_kept: assert (requests.word_q ==
                            {dut.held_we_q, dut.held_adr_q, dut.held_sel_q, dut.held_dat_q});
    end
    if (owners.following_q) begin
      owner_kept: assert (
          owners.word_q == (dut.cpu_owed_q && dut.cpu_after_q == owners.ahead_q ? cpu_owner : '0));
    end
    narrower_owed: assert (dma.rules.owed_q == 9'(dut.narrower_busy && dut.narrower.waiting_q) &&
                           !(dut.narrower_busy && dut.narrowed));
    if (dut.narrower_busy) begin
      narrower_works: assert ((dma_req_o.stb || dut.narrower.waiting_q) && dma_req_o.adr % 4 == 0);
    end
  end
endmodule
