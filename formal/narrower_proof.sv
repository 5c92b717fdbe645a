// Each selected word of a wide request is asked for once, and no other. The result holds each
// word's answer, and has failed exactly if one of them did.
module narrower_proof import wb_pkg::*; #(
  parameter  int unsigned BusBytes = 8,
  localparam int unsigned Words    = BusBytes / 4
) (
  input logic                     clk_i,
  input logic                     reset_i,
  input logic [$clog2(Words)-1:0] pick_i,
  input logic                     offer_i,
  input logic                     we_i,
  input logic [31:0]              beat_i,
  input logic [BusBytes-1:0]      sel_i,
  input logic [8*BusBytes-1:0]    dat_i,
  input wb_rsp_t                  rsp_i
);
  logic                  rst_ni, start_i, busy_o, done_o, failed_o;
  logic [31:0]           adr_i;
  logic [8*BusBytes-1:0] dat_o;
  wb_req_t               req_o;

  // The solver picks one word of each request to follow.
  logic [$clog2(Words)-1:0] word_q;
  wb_req_t                  expected_q;
  logic [31:0]              answer_q;
  logic                     active_q, unsent_q, awaited_q, answered_q, failed_q, is_word;

  assign start_i = offer_i && !busy_o;
  assign adr_i   = beat_i * BusBytes;
  assign is_word = req_o.adr[2+:$clog2(Words)] == word_q;

  proof_reset reset (.rst_no(rst_ni), .*);
  wb_narrower #(.BusBytes(BusBytes)) dut (.*);
  wb_word_checker #(.AssumeSlave(1)) slave (.req_i(req_o), .*);

  always @(posedge clk_i) begin
    if (done_o) active_q <= 1'b0;
    if (rsp_i.err) failed_q <= 1'b1;
    if (slave.rules.answered && awaited_q) begin
      {awaited_q, answered_q} <= 2'b01;
      answer_q <= rsp_i.dat;
    end
    if (slave.rules.starts && is_word) {unsent_q, awaited_q} <= 2'b01;
    if (start_i) begin
      word_q     <= pick_i;
      unsent_q   <= sel_i[4*pick_i+:4] != 0;
      expected_q <= '{1'b1, 1'b1, we_i, sel_i[4*pick_i+:4], adr_i | 4 * 32'(pick_i),
                      dat_i[32*pick_i+:32]};
      {active_q, awaited_q, answered_q, failed_q} <= 4'b1000;
    end
    if (!rst_ni) {active_q, unsent_q, awaited_q, answered_q} <= '0;
  end

  always @(posedge clk_i) if (rst_ni) begin
    // The crossbar answers in a later cycle, and takes no request before then.
    if (slave.rules.owed_q == 0) assume (!slave.rules.answered);
    else if (!slave.rules.answered) assume (rsp_i.stall);

    if (req_o.stb && is_word) asked_once: assert (unsent_q && req_o == expected_q);
    if (answered_q) gathered: assert (dat_o[32*word_q+:32] == answer_q);
    if (done_o) begin
      complete: assert (active_q && !unsent_q && slave.rules.owed_q == 0 && failed_o == failed_q);
    end
    if (active_q) no_deadlock: assert (req_o.stb || slave.rules.owed_q != 0 || done_o);

    fails_late: cover (done_o && failed_o && answered_q && word_q == '1);
    streams: cover (slave.rules.starts && slave.rules.answered);

    // Invariants, for the induction.
    is_active: assert (active_q == (busy_o || done_o) && !(busy_o && done_o));
    owed: assert (slave.rules.owed_q == 9'(busy_o && dut.waiting_q));
    if (!busy_o) at_rest: assert (!unsent_q && !awaited_q);
    if (active_q) begin
      same_beat: assert (req_o.we == expected_q.we && req_o.adr % 4 == 0 && failed_o == failed_q &&
                         expected_q.adr == (req_o.adr / BusBytes * BusBytes | 4 * 32'(word_q)) &&
                         expected_q.cyc && expected_q.stb);
    end
    if (busy_o) begin
      one_phase: assert (2'(unsent_q) + 2'(awaited_q) + 2'(answered_q) <= 1);
      still_to_send: assert (dut.unsent_q[4*word_q+:4] ==
                             (unsent_q && !(req_o.stb && is_word) ? expected_q.sel : '0));
      still_to_come: assert (awaited_q == (dut.waiting_q && dut.awaited_q == word_q));
      if (unsent_q) selected: assert (expected_q.sel != 0);
      if (dut.unsent_q != 0) sending: assert (req_o.stb);
    end
    if (unsent_q) data_kept: assert (dat_o[32*word_q+:32] == expected_q.dat);
  end
endmodule
