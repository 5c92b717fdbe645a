// A little-endian MIPS32 release 2 integer CPU in five stages: fetch (f), decode (d), execute (x),
// memory (m) and write-back (w). docs/cpu.md describes the pipeline.
//
// Each Wishbone port has one request in flight, and makes the next in the cycle of the answer.
// An empty stage carries the reason why it is empty, so every lost cycle has a cause.
module cpu import wb_pkg::*, isa_pkg::*, cpu_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  // While idle_o is high, clk_i may stop until halt_i rises. The timer's clock never stops.
  input  logic        timer_clk_i,
  output logic        idle_o,

  output wb_req_t     fetch_req_o,
  input  wb_rsp_t     fetch_rsp_i,
  output wb_req_t     data_req_o,
  input  wb_rsp_t     data_rsp_i,

  input  logic        npu_interrupt_i,

  // From the cycle after halt_i rises, no instruction passes the execute stage. The CPU is halted
  // once the older ones have retired. When halt_i falls it goes on from the one that it stopped, or
  // from the branch before that.
  input  logic        halt_i,
  output logic        halted_o,

  output stall_e      stall_o,  // StallNone: retirement_o is valid
  output retirement_t retirement_o
);
  logic [31:0] registers_q[32];

  logic [31:0] d_pc, d_word;
  logic        d_valid, d_held, d_moves, hazard;
  control_t    d_control;
  exception_e  d_exception;

  stall_e      x_stall_q;
  action_e     x_action_q;
  exception_e  x_exception_q, x_exception, x_trap;
  logic [31:0] x_pc_q, x_word_q, x_a_q, x_b_q, x_result, x_target, x_address, x_data;
  logic [4:0]  x_destination_q, x_destination;
  logic [3:0]  x_lanes;
  logic        x_in_slot_q, x_likely_q;
  logic        x_valid, x_branches, x_stores, x_writes, x_taken, x_misaligned;
  logic        x_waits, x_moves, x_commits, x_may_act, x_requests;

  stall_e      m_stall_q, m_wait;
  action_e     m_action_q;
  exception_e  m_exception_q, m_exception;
  logic [31:0] m_pc_q, m_word_q, m_result_q, m_b_q, m_address_q, m_data_q;
  logic [31:0] m_result, m_restart_pc, m_product, m_cp0_value;
  logic [4:0]  m_destination_q;
  logic [3:0]  m_lanes_q;
  logic        m_in_slot_q, m_flushes_q, m_halts_q;
  logic        m_valid, m_dividing, m_waits;

  stall_e      w_stall_q;
  logic [31:0] w_result_q;
  logic [4:0]  w_destination_q;

  logic [31:0] epc;
  logic        flush, interrupt, interrupt_pending, lines_change, linked_q;
  logic        halting_q, halted_q;

  // Fetch and decode

  cpu_fetch fetch (
    .clk_i,
    .rst_ni,
    .req_o      (fetch_req_o),
    .rsp_i      (fetch_rsp_i),
    .enable_i   (!halted_q),
    .take_i     (d_moves),
    .jump_i     (x_taken),
    .target_i   (x_target),
    .flush_i    (flush),
    .flush_pc_i (m_halts_q ? m_restart_pc : m_action_q == DoReturn ? epc : ExceptionVector),
    .valid_o    (d_valid),
    .held_o     (d_held),
    .pc_o       (d_pc),
    .word_o     (d_word),
    .exception_o(d_exception)
  );

  cpu_decode decode (.word_i(d_word), .control_o(d_control));

  // A result that comes in the memory stage is a cycle too late for the next instruction. After
  // one for coprocessor 0 the next always waits, so that it sees the new interrupt mask.
  always_comb begin
    hazard = unit_of(x_action_q) == UnitSystem;
    if (unit_of(x_action_q) >= UnitLoad && x_destination_q != 0) begin
      hazard |= d_control.sources inside {FromRs, FromBoth} && d_word[25:21] == x_destination_q;
      hazard |= d_control.sources inside {FromRt, FromBoth} && d_word[20:16] == x_destination_q;
    end
  end

  assign d_moves = d_valid && !hazard && x_moves;

  // The newest value of a register, forwarded from a later stage if it is still on its way.
  function automatic logic [31:0] operand(logic [4:0] number);
    if (number == 0) operand = '0;
    else if (number == x_destination) operand = x_result;
    else if (number == m_destination_q) operand = m_result;
    else if (number == w_destination_q) operand = w_result_q;
    else operand = registers_q[number];
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni || flush || (x_moves && (!d_moves || (x_likely_q && !x_taken)))) begin
      if (!rst_ni || flush) x_stall_q <= StallFlush;
      else if (d_moves) x_stall_q <= StallBranch;
      else if (unit_of(x_action_q) == UnitSystem) x_stall_q <= StallFlush;
      else if (d_valid) x_stall_q <= StallLoadUse;
      else if (x_stall_q != StallFlush) x_stall_q <= StallFetch;
      x_action_q      <= DoNothing;
      x_destination_q <= '0;
      x_likely_q      <= 1'b0;
    end else if (d_moves) begin
      x_stall_q     <= StallNone;
      x_pc_q        <= d_pc;
      x_word_q      <= d_word;
      x_action_q    <= d_control.action;
      x_exception_q <= d_exception;
      x_in_slot_q   <= x_branches;
      x_likely_q    <= d_control.form == Likely;
      x_a_q         <= d_control.form == ShiftA ? 32'(d_word[10:6]) : operand(d_word[25:21]);
      if (d_control.form == SignedB) x_b_q <= 32'($signed(d_word[15:0]));
      else if (d_control.form == UnsignedB) x_b_q <= 32'(d_word[15:0]);
      else x_b_q <= operand(d_word[20:16]);
      case (d_control.destination)
        ToRd:    x_destination_q <= d_word[15:11];
        ToRt:    x_destination_q <= d_word[20:16];
        ToRa:    x_destination_q <= 31;
        default: x_destination_q <= '0;
      endcase
    end
  end

  // Execute

  cpu_execute execute (
    .action_i   (x_action_q),
    .pc_i       (x_pc_q),
    .word_i     (x_word_q[25:0]),
    .a_i        (x_a_q),
    .b_i        (x_b_q),
    .result_o   (x_result),
    .writes_o   (x_writes),
    .taken_o    (x_taken),
    .target_o   (x_target),
    .exception_o(x_trap)
  );

  cpu_address address (
    .action_i    (x_action_q),
    .word_i      (x_word_q[24:0]),
    .base_i      (x_a_q),
    .value_i     (x_b_q),
    .linked_i    (linked_q),
    .address_o   (x_address),
    .lanes_o     (x_lanes),
    .data_o      (x_data),
    .misaligned_o(x_misaligned)
  );

  assign x_valid       = x_stall_q == StallNone;
  assign x_branches    = unit_of(x_action_q) == UnitBranch;
  assign x_stores      = unit_of(x_action_q) == UnitStore;
  assign x_destination = x_writes ? x_destination_q : '0;
  assign x_exception   = interrupt ? ExcInterrupt :
                         x_exception_q != ExcNone ? x_exception_q :
                         !x_misaligned ? x_trap : x_stores ? ExcStoreAddress : ExcLoadAddress;

  // A branch leaves together with its delay slot, which keeps the two next to each other.
  assign x_waits    = x_lanes != '0 ? data_rsp_i.stall : x_branches && !d_valid;
  assign x_moves    = !m_waits && !x_waits;
  assign x_commits  = x_exception == ExcNone && !halting_q;
  // An instruction acts only once the one before it can no longer fail.
  assign x_may_act  = !m_waits && !flush && !interrupt && !halting_q;
  assign x_requests = x_may_act && x_lanes != '0 && !x_misaligned;

  assign data_req_o = '{cyc: x_requests || m_lanes_q != '0, stb: x_requests, we: x_stores,
                        sel: x_lanes, adr: {x_address[31:2], 2'b0}, dat: x_data};

  always_ff @(posedge clk_i) begin
    if (!rst_ni || flush || !m_waits) begin
      m_action_q      <= DoNothing;
      m_exception_q   <= ExcNone;
      m_destination_q <= '0;
      m_lanes_q       <= '0;
      m_flushes_q     <= 1'b0;
      m_halts_q       <= 1'b0;
      if (!rst_ni || flush) begin
        m_stall_q <= StallFlush;
        // Every exception and eret breaks the link, but a debugger's halt does not.
        if (!rst_ni || !m_halts_q) linked_q <= 1'b0;
      end else if (x_waits) begin
        m_stall_q <= x_branches ? StallFetch : StallMemory;
      end else begin
        m_stall_q <= x_stall_q;
        if (x_valid) begin
          m_pc_q      <= x_pc_q;
          m_word_q    <= x_word_q;
          m_in_slot_q <= x_in_slot_q;
          m_address_q <= x_address;
          m_result_q  <= x_result;
          m_b_q       <= x_b_q;
          m_data_q    <= x_data;
          if (x_commits) begin
            m_action_q      <= x_action_q;
            m_destination_q <= x_destination;
            m_lanes_q       <= x_lanes;
            if (x_action_q == DoLoadLinked) linked_q <= 1'b1;
            if (x_action_q == DoStoreConditional) linked_q <= 1'b0;
          end else if (halting_q) begin
            m_stall_q   <= StallFlush;
            m_flushes_q <= 1'b1;
            m_halts_q   <= 1'b1;
          end else begin
            m_flushes_q   <= 1'b1;
            m_exception_q <= x_exception;
            if (x_exception_q != ExcNone) m_address_q <= x_pc_q;
          end
        end
      end
    end
  end

  // Memory

  cpu_multiply multiply (
    .clk_i,
    .rst_ni,
    .start_i   (x_may_act && unit_of(x_action_q) == UnitMultiply),
    .x_action_i(x_action_q),
    .a_i       (x_a_q),
    .b_i       (x_b_q),
    .m_action_i(m_action_q),
    .busy_o    (m_dividing),
    .result_o  (m_product)
  );

  cpu_cp0 cp0 (
    .clk_i,
    .rst_ni,
    .timer_clk_i,
    .npu_interrupt_i,
    .action_i     (m_action_q),
    .register_i   (m_word_q[15:11]),
    .select_i     (m_word_q[2:0]),
    .value_i      (m_b_q),
    .result_o     (m_cp0_value),
    .exception_i  (m_exception),
    .in_slot_i    (m_in_slot_q),
    .restart_pc_i (m_restart_pc),
    .bad_address_i(m_address_q),
    .epc_o        (epc),
    .pending_o    (interrupt_pending),
    .interrupt_o  (interrupt),
    .changing_o   (lines_change)
  );

  function automatic logic [31:0] loaded(logic [31:0] word, logic [1:0] offset);
    logic [31:0] lowered = word >> {offset, 3'b0};
    logic [31:0] raised = word << {~offset, 3'b0};
    case (m_action_q)
      DoLoadByte:         loaded = 32'($signed(lowered[7:0]));
      DoLoadByteUnsigned: loaded = 32'(lowered[7:0]);
      DoLoadHalf:         loaded = 32'($signed(lowered[15:0]));
      DoLoadHalfUnsigned: loaded = 32'(lowered[15:0]);
      DoLoadLeft:         loaded = raised | (m_b_q & (32'hffffff >> {offset, 3'b0}));
      DoLoadRight:        loaded = lowered | (m_b_q & ~(32'hffffffff >> {offset, 3'b0}));
      default:            loaded = word;
    endcase
  endfunction

  always_comb
    case (unit_of(m_action_q))
      UnitLoad:     m_result = loaded(data_rsp_i.dat, m_address_q[1:0]);
      UnitStore:    m_result = 32'(m_lanes_q != '0);  // whether sc stored
      UnitMultiply: m_result = m_product;
      UnitSystem:   m_result = m_cp0_value;
      default:      m_result = m_result_q;
    endcase

  assign m_valid      = m_stall_q == StallNone;
  assign m_restart_pc = m_in_slot_q ? m_pc_q - 4 : m_pc_q;

  always_comb begin
    m_exception = m_exception_q;
    flush       = m_flushes_q;
    m_waits     = 1'b0;
    m_wait      = StallMemory;
    if (m_lanes_q != '0) begin
      if (!data_rsp_i.ack) begin
        if (m_action_q inside {DoLoadNpu, DoStoreNpu, DoCommandNpu}) m_wait = StallNpu;
        if (data_rsp_i.err) m_exception = m_wait == StallNpu ? ExcCoprocessor2 : ExcDataBus;
        flush   = data_rsp_i.err;
        m_waits = !data_rsp_i.err;
      end
    end else if (unit_of(m_action_q) >= UnitMultiply) begin
      flush   = m_action_q == DoReturn;
      m_wait  = m_action_q == DoWait ? StallSleep : StallDivide;
      m_waits = m_action_q == DoWait ? !interrupt_pending && !halting_q : m_dividing;
    end
  end

  always_ff @(posedge clk_i) begin
    halting_q <= halt_i;
    halted_q  <= !rst_ni || m_halts_q || (halted_q && halt_i);

    w_destination_q <= '0;
    if (!rst_ni) begin
      w_stall_q <= StallFlush;
    end else if (m_waits) begin
      w_stall_q <= m_wait;
    end else begin
      w_stall_q <= m_stall_q;
      if (m_valid) begin
        automatic logic [4:0] destination = data_rsp_i.err ? '0 : m_destination_q;
        automatic logic [3:0] read_lanes = '0, write_lanes = '0;
        w_destination_q      <= destination;
        retirement_o.pc      <= m_pc_q;
        retirement_o.word    <= m_word_q;
        retirement_o.value   <= destination != 0 ? m_result : '0;
        retirement_o.address <= '0;
        retirement_o.stored  <= '0;
        if (data_rsp_i.ack) begin
          retirement_o.address <= {m_address_q[31:2], 2'b0};
          retirement_o.stored  <= m_data_q;
          if (unit_of(m_action_q) == UnitLoad) read_lanes = m_lanes_q;
          else write_lanes = m_lanes_q;
        end
        {retirement_o.exception, retirement_o.write_lanes, retirement_o.read_lanes,
         retirement_o.destination} <=
            {8'(m_exception), 8'(write_lanes), 8'(read_lanes), 8'(destination)};
      end
    end
  end

  // Write-back

  always_ff @(posedge clk_i) if (w_destination_q != 0) registers_q[w_destination_q] <= w_result_q;

  always_comb begin
    idle_o = 1'b0;
    if (m_waits)
      idle_o = d_held && (w_stall_q == StallNpu || w_stall_q == StallSleep && !lines_change);
  end

  assign w_result_q = retirement_o.value;
  assign stall_o    = w_stall_q;
  assign halted_o   = halted_q;

  // For waveforms.
  // verilator lint_off UNUSEDSIGNAL
  logic [31:0] f_pc, w_pc_q, w_word_q;
  logic        f_valid, w_valid;
  // verilator lint_on UNUSEDSIGNAL
  assign f_pc     = fetch_req_o.adr;
  assign f_valid  = fetch_req_o.stb;
  assign w_pc_q   = retirement_o.pc;
  assign w_word_q = retirement_o.word;
  assign w_valid  = w_stall_q == StallNone;
endmodule
