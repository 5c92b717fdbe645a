// The NPU's registers, as a Wishbone slave. It answers after one cycle, except that a blocking
// command is answered when it ends. Writes stall while a command runs, and are whole words.
module npu_registers import wb_pkg::*, npu_pkg::*; #(
  parameter int unsigned ArraySize       = 16,
  parameter int unsigned BusBytes        = 16,
  parameter int unsigned ScratchpadBytes = 512 * 1024
) (
  input  logic                         clk_i,
  input  logic                         rst_ni,
  input  logic                         awake_i,  // the clock is sure to run
  input  wb_req_t                      req_i,
  output wb_rsp_t                      rsp_o,
  output logic                         start_o,
  output logic [31:0]                  command_o,
  output logic [NpuOperands-1:0][31:0] operands_o,
  output logic [31:0]                  seed_o,
  output logic [31:0]                  passes_o,
  input  logic                         finish_i,
  input  npu_error_e                   error_i,
  input  logic [31:0]                  result_i,
  output logic [4:0]                   counter_index_o,
  input  logic [31:0]                  counter_i,
  output logic                         busy_o,
  output logic                         done_o
);
  logic [4:0]  index;
  logic        accepted, waiting_q, ack_q, err_q;
  logic [31:0] data_q;
  npu_error_e  error_q;
  logic        unused;

  assign unused          = ^{req_i.sel, req_i.adr[31:7], req_i.adr[1:0]};
  assign index           = req_i.adr[6:2];
  assign counter_index_o = index;
  assign accepted        = req_i.cyc && req_i.stb && !rsp_o.stall;
  assign rsp_o = '{stall: !awake_i || waiting_q || (busy_o && req_i.we),
                   ack: ack_q, err: err_q, dat: data_q};

  always_ff @(posedge clk_i) begin
    if (accepted && !req_i.we) begin
      case (index)
        RegCommand:         data_q <= command_o;
        RegStatus:          data_q <= (busy_o ? StatusBusy : 0) | (done_o ? StatusDone : 0);
        RegError:           data_q <= 32'(error_q);
        RegResult:          data_q <= result_i;
        RegSeed:            data_q <= seed_o;
        RegPasses:          data_q <= passes_o;
        RegArraySize:       data_q <= ArraySize;
        RegBusBytes:        data_q <= BusBytes;
        RegScratchpadBytes: data_q <= ScratchpadBytes;
        default:            data_q <= index < RegCommand ? operands_o[index[2:0]] : counter_i;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    start_o <= 1'b0;
    ack_q   <= accepted;
    err_q   <= 1'b0;
    if (accepted && req_i.we) begin
      case (index)
        RegCommand: begin
          command_o <= req_i.dat;
          start_o   <= 1'b1;
          busy_o    <= 1'b1;
          done_o    <= 1'b0;
          waiting_q <= !req_i.dat[NoWaitShift];
          ack_q     <= req_i.dat[NoWaitShift];
        end
        RegStatus: done_o <= 1'b0;
        RegSeed:   seed_o <= req_i.dat;
        RegPasses: passes_o <= req_i.dat;
        default:   if (index < RegCommand) operands_o[index[2:0]] <= req_i.dat;
      endcase
    end
    // A master that drops CYC has abandoned its request; the command runs on.
    if (!req_i.cyc) waiting_q <= 1'b0;
    if (finish_i) begin
      busy_o    <= 1'b0;
      done_o    <= command_o[NoWaitShift];
      error_q   <= error_i;
      waiting_q <= 1'b0;
      if (waiting_q && req_i.cyc) begin
        ack_q <= error_i == ErrNone;
        err_q <= error_i != ErrNone;
      end
    end
    if (!rst_ni) begin
      {start_o, busy_o, done_o, waiting_q, ack_q, err_q} <= '0;
      command_o  <= '0;
      operands_o <= '0;
      error_q    <= ErrNone;
      seed_o     <= DefaultSeed;
      passes_o   <= DefaultPasses;
    end
  end
endmodule
