// The slice passes on each request and each answer, once and unchanged.
module slice_proof import wb_pkg::*; (
  input logic    clk_i,
  input logic    reset_i,
  input logic    pick_i,
  input wb_req_t req_i,
  input wb_rsp_t rsp_i
);
  logic    rst_ni;
  wb_req_t req_o;
  wb_rsp_t rsp_o;

  proof_reset reset (.rst_no(rst_ni), .*);
  wb_slice dut (.*);
  wb_word_checker #(.AssumeMaster(1)) master (.req_i, .rsp_i(rsp_o), .*);
  wb_word_checker #(.AssumeSlave(1)) slave (.req_i(req_o), .rsp_i, .*);

  proof_order #(.Width($bits(wb_req_t))) requests (
    .enters_i(master.rules.starts), .entering_i(req_i),
    .leaves_i(slave.rules.starts), .leaving_i(req_o), .*
  );
  proof_order #(.Width(33)) answers (
    .enters_i(slave.rules.answered), .entering_i({rsp_i.err, rsp_i.dat}),
    .leaves_i(master.rules.answered), .leaving_i({rsp_o.err, rsp_o.dat}), .*
  );

  always @(posedge clk_i) if (rst_ni) begin
    if (req_i.stb) assume (master.rules.owed_q == 9'(master.rules.answered));

    if (master.rules.owed_q != 0) begin
      no_deadlock: assert (req_o.stb || slave.rules.owed_q != 0 || master.rules.answered);
    end
    never_stalls: assert (!rsp_o.stall);

    after_stall: cover (slave.rules.stalled_q && slave.rules.starts);
    back_to_back: cover (rsp_o.err && req_i.stb);

    // Invariants, for the induction.
    one_at_a_time: assert (master.rules.owed_q <= 1 && slave.rules.owed_q <= 1);
    counted: assert (master.rules.owed_q ==
                     requests.count_q + slave.rules.owed_q + answers.count_q);
    queued: assert (requests.count_q == 9'(req_o.stb) &&
                    answers.count_q == 9'(master.rules.answered));
    if (requests.following_q) kept: assert (req_o == requests.word_q);
  end
endmodule
