// Checks one Wishbone B4 pipelined port, of any width. Numbers are those of the specification's
// rules. A proof assumes the rules of the side that it leaves out, and asserts the others.
module wb_checker #(
  parameter int unsigned Bytes        = 4,
  parameter bit          AssumeMaster = 0,
  parameter bit          AssumeSlave  = 0,
  parameter bit          MayWithdraw  = 0   // STB may fall while the slave stalls
) (
  input  logic               clk_i,
  input  logic               rst_ni,
  input  logic               cyc_i,
  input  logic               stb_i,
  input  logic               we_i,
  input  logic [31:0]        adr_i,
  input  logic [Bytes-1:0]   sel_i,
  input  logic [8*Bytes-1:0] dat_i,
  input  logic               stall_i,
  input  logic               ack_i,
  input  logic               err_i
);
`define WB_RULE(assumed, name, holds, text) \
  if (assumed) begin assume (holds); end else name: assert (holds) else $error(text);

  logic               was_reset_q;
  logic [8:0]         owed_q;  // answers
  logic               stalled_q, we_q;
  logic [31:0]        adr_q;
  logic [Bytes-1:0]   sel_q;
  logic [8*Bytes-1:0] dat_q;

  // Rules 3.57 and 3.58 say when a request starts. Rule 3.59 lets its answer come at any time.
  logic starts, answered;
  assign starts   = cyc_i && stb_i && !stall_i;
  assign answered = ack_i || err_i;

  initial was_reset_q = 1'b0;

  always @(posedge clk_i) begin
    if (was_reset_q) begin
      `WB_RULE(AssumeMaster, rule_3_20, !cyc_i && !stb_i, "Wishbone rule 3.20: CYC or STB in reset")
    end
    was_reset_q <= !rst_ni;

    if (!rst_ni) begin
      owed_q    <= '0;
      stalled_q <= 1'b0;
    end else if (stb_i || answered || owed_q != 0 || stalled_q) begin
      `WB_RULE(AssumeMaster, rule_3_25, cyc_i || (!stb_i && owed_q == 0),
               "Wishbone rule 3.25: CYC is low during a request or before its answer")
      `WB_RULE(AssumeSlave, rule_3_30, cyc_i || !answered,
               "Wishbone rule 3.30: an answer while CYC is low")
      `WB_RULE(AssumeSlave, was_asked, !answered || owed_q != 0 || starts,
               "Wishbone section 3.1.3.2: an answer without a request")
      `WB_RULE(AssumeSlave, rule_3_45, !(ack_i && err_i), "Wishbone rule 3.45: both ACK and ERR")
      if (stalled_q) begin
        `WB_RULE(AssumeMaster, stalled_stays, stb_i || MayWithdraw,
                 "Wishbone section 3.1.3.2: a stalled request was withdrawn")
        `WB_RULE(AssumeMaster, rule_3_60,
                 !stb_i || (we_i == we_q && adr_i == adr_q && sel_i == sel_q &&
                            (!we_i || dat_i == dat_q)),
                 "Wishbone rule 3.60: a stalled request changed under STB")
      end
      `WB_RULE(AssumeMaster, aligned, !stb_i || adr_i % Bytes == 0,
               "Wishbone: the address is not a multiple of the port's width")

      owed_q    <= owed_q + 9'(starts) - 9'(answered);
      stalled_q <= stb_i && stall_i;
      if (stall_i) begin
        we_q  <= we_i;
        adr_q <= adr_i;
        sel_q <= sel_i;
        dat_q <= dat_i;
      end
    end
  end
`undef WB_RULE
endmodule
