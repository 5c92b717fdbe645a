// Coprocessor 0: the timer, interrupts and the record of an exception. It acts in the memory stage.
module cpu_cp0 import isa_pkg::*, cpu_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        timer_clk_i,
  input  logic        npu_interrupt_i,

  input  action_e     action_i,
  input  logic [4:0]  register_i,
  input  logic [2:0]  select_i,
  input  logic [31:0] value_i,
  output logic [31:0] result_o,

  input  exception_e  exception_i,
  input  logic        in_slot_i,
  input  logic [31:0] restart_pc_i,
  input  logic [31:0] bad_address_i,

  output logic [31:0] epc_o,
  output logic        pending_o,    // an interrupt that is not masked, which ends a wait
  output logic        interrupt_o,  // and the CPU is to take it
  output logic        changing_o    // Cause is about to show a change of an interrupt line
);
  localparam logic [31:0] StatusBits = 32'h0000ff03;
  localparam int unsigned Enable = 0, Level = 1;                   // in Status
  localparam int unsigned NpuLine = 10, TimerLine = 15, Slot = 31;  // in Cause

  logic [31:0] count_q, compare_q, status_q, cause_q, epc_q, bad_address_q;
  logic        timer_q;

  always_comb begin
    pending_o   = 1'b0;
    interrupt_o = 1'b0;
    if ((cause_q[15:8] & status_q[15:8]) != '0) begin
      pending_o   = 1'b1;
      interrupt_o = status_q[Enable] && !status_q[Level];
    end
  end

  assign epc_o      = epc_q;
  assign changing_o = npu_interrupt_i != cause_q[NpuLine] || timer_q != cause_q[TimerLine];

  always_comb begin
    result_o = '0;
    if (unit_of(action_i) == UnitSystem) begin
      if (action_i == DoReadHardware) begin
        // Number 2 is the cycle counter, and number 3 the cycles for each of its steps.
        result_o = register_i == 2 ? count_q : 32'(register_i == 3);
      end else if (action_i != DoReadCp0) begin
        result_o = status_q;
      end else if (select_i == '0) begin
        case (register_i)
          Cp0BadVAddr: result_o = bad_address_q;
          Cp0Count:    result_o = count_q;
          Cp0Compare:  result_o = compare_q;
          Cp0Status:   result_o = status_q;
          Cp0Cause:    result_o = cause_q;
          Cp0Epc:      result_o = epc_q;
          default: ;
        endcase
      end
    end
  end

  always_ff @(posedge timer_clk_i) begin
    if (count_q + 1 == compare_q) timer_q <= 1'b1;
    count_q <= count_q + 1;
    if (action_i == DoWriteCp0) begin
      if (select_i == '0 && register_i == Cp0Count) count_q <= value_i;
      if (select_i == '0 && register_i == Cp0Compare) timer_q <= 1'b0;
    end
    if (!rst_ni) begin
      count_q <= '0;
      timer_q <= 1'b0;
    end
  end

  always_ff @(posedge clk_i) begin
    cause_q[15:10] <= {timer_q, 4'b0, npu_interrupt_i};

    if (exception_i != ExcNone) begin
      status_q[Level] <= 1'b1;
      cause_q[6:2]    <= exception_i;
      if (!status_q[Level]) begin
        epc_q         <= restart_pc_i;
        cause_q[Slot] <= in_slot_i;
      end
      if (exception_i inside {ExcLoadAddress, ExcStoreAddress, ExcFetchBus, ExcDataBus})
        bad_address_q <= bad_address_i;
    end else if (unit_of(action_i) == UnitSystem) begin
      if (action_i == DoDisable) status_q[Enable] <= 1'b0;
      if (action_i == DoEnable) status_q[Enable] <= 1'b1;
      if (action_i == DoReturn) status_q[Level] <= 1'b0;
      if (action_i == DoWriteCp0 && select_i == '0) begin
        case (register_i)
          Cp0Status: status_q <= value_i & StatusBits;
          Cp0Cause:  cause_q[9:8] <= value_i[9:8];
          Cp0Epc:    epc_q <= value_i;
          Cp0Compare: begin
            compare_q          <= value_i;
            cause_q[TimerLine] <= 1'b0;
          end
          default: ;
        endcase
      end
    end

    if (!rst_ni) begin
      compare_q     <= '0;
      status_q      <= '0;
      cause_q       <= '0;
      epc_q         <= '0;
      bad_address_q <= '0;
    end
  end
endmodule
