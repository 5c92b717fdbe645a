// Fetches one instruction a cycle and holds it for the decode stage until it is taken. A jump
// changes the address in the cycle in which its delay slot is taken, so it costs nothing.
module cpu_fetch import wb_pkg::*, isa_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  output wb_req_t     req_o,
  input  wb_rsp_t     rsp_i,

  input  logic        enable_i,
  input  logic        take_i,
  input  logic        jump_i,  // only with take_i
  input  logic [31:0] target_i,
  input  logic        flush_i,
  input  logic [31:0] flush_pc_i,

  output logic        valid_o,
  output logic        held_o,  // valid since an earlier cycle, so the port is at rest
  output logic [31:0] pc_o,
  output logic [31:0] word_o,  // 0, which does nothing, after an exception
  output exception_e  exception_o
);
  logic [31:0] next_pc_q, pc_q, word_q;
  logic waiting_q;  // a request awaits its answer
  logic stale_q;    // and a flush has overtaken it
  logic held_q, failed_q;

  logic [31:0] address;
  logic answered, failed, unanswered, request, accepted;

  assign answered   = rsp_i.ack || rsp_i.err;
  assign unanswered = waiting_q && !answered;
  assign valid_o    = held_q || (answered && !stale_q);
  assign held_o     = held_q;
  assign pc_o       = pc_q;
  assign failed     = held_q ? failed_q : rsp_i.err;

  assign exception_o = pc_q[1:0] != '0 ? ExcLoadAddress : failed ? ExcFetchBus : ExcNone;
  assign word_o      = exception_o != ExcNone ? '0 : held_q ? word_q : rsp_i.dat;

  assign address  = jump_i ? target_i : next_pc_q;
  assign request  = enable_i && !flush_i && !unanswered && (take_i || !valid_o);
  assign accepted = request && !rsp_i.stall;
  assign req_o    = '{cyc: request || waiting_q, stb: request, we: 1'b0, sel: '1,
                      adr: {address[31:2], 2'b0}, dat: '0};

  always_ff @(posedge clk_i) begin
    if (flush_i) next_pc_q <= flush_pc_i;
    else if (accepted) next_pc_q <= address + 4;
    else if (jump_i) next_pc_q <= target_i;
    if (accepted) pc_q <= address;
    waiting_q <= accepted || unanswered;
    stale_q   <= unanswered && (flush_i || stale_q);
    held_q    <= valid_o && !take_i && !flush_i;
    word_q    <= word_o;
    failed_q  <= failed;
    if (!rst_ni) begin
      next_pc_q <= ResetVector;
      waiting_q <= 1'b0;
      stale_q   <= 1'b0;
      held_q    <= 1'b0;
    end
  end
endmodule
