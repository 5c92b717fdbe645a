// Fetches one instruction a cycle and holds it for the decode stage until it is taken. A jump
// changes the address in the cycle in which its delay slot is taken, so it costs nothing.
module cpu_fetch import wb_pkg::*, isa_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  output wb_req_t     req_o,
  input  wb_rsp_t     rsp_i,

  input  logic        enable_i,
  input  logic        take_i,
  input  logic        jump_i,  // the word on offer is the delay slot of a jump to target_i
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
  logic held_q;
  exception_e exception_q;

  logic [31:0] address;
  logic unanswered, request;

  assign held_o = held_q;
  assign pc_o   = pc_q;

  always_comb begin
    valid_o     = !stale_q;
    unanswered  = 1'b0;
    word_o      = '0;
    exception_o = ExcNone;
    if (rsp_i.ack && pc_q[1:0] == '0) begin
      word_o = rsp_i.dat;
    end else if (rsp_i.ack || rsp_i.err) begin
      exception_o = pc_q[1:0] == '0 ? ExcFetchBus : ExcLoadAddress;
    end else begin
      valid_o     = held_q;
      unanswered  = waiting_q;
      word_o      = word_q;
      exception_o = exception_q;
    end
  end

  // take_i settles last, as it depends on the word. It decides only whether to ask, not for what.
  assign address = jump_i && valid_o ? target_i : next_pc_q;
  assign request = !flush_i && (valid_o ? take_i : enable_i && !unanswered);
  assign req_o   = '{cyc: request || waiting_q, stb: request, we: 1'b0, sel: '1,
                     adr: {address[31:2], 2'b0}, dat: '0};

  always_ff @(posedge clk_i) begin
    held_q    <= 1'b0;
    stale_q   <= 1'b0;
    waiting_q <= 1'b0;
    if (!rst_ni) begin
      next_pc_q <= ResetVector;
    end else if (request && !rsp_i.stall) begin
      next_pc_q <= address + 4;
      pc_q      <= address;
      waiting_q <= 1'b1;
    end else begin
      if (flush_i) next_pc_q <= flush_pc_i;
      else if (jump_i && take_i) next_pc_q <= target_i;
      waiting_q   <= unanswered;
      stale_q     <= unanswered && (flush_i || stale_q);
      held_q      <= valid_o && !take_i && !flush_i;
      word_q      <= word_o;
      exception_q <= exception_o;
    end
  end
endmodule
