// The console. A read is answered in the next cycle, except that Input waits for input_valid_i. A
// write appears on the write_ outputs for one cycle and is answered in the next, which leaves time
// to halt the CPU before it goes on.
module console import wb_pkg::*, isa_pkg::*; (
  input  logic              clk_i,
  input  logic              rst_ni,
  // verilator lint_off UNUSEDSIGNAL
  input  wb_req_t           req_i,
  // verilator lint_on UNUSEDSIGNAL
  output wb_rsp_t           rsp_o,
  input  logic [63:0]       cycles_i,

  output logic              write_valid_o,
  output console_register_e write_register_o,
  output logic [31:0]       write_data_o,

  output logic              input_ready_o,
  input  logic              input_valid_i,
  input  logic [8:0]        input_data_i    // a byte, or all ones at the end of input
);
  logic [31:0] read_q;
  logic        ack_q;

  assign rsp_o = '{stall: input_ready_o || write_valid_o,
                   ack: ack_q, err: 1'b0, dat: read_q};

  always_ff @(posedge clk_i) begin
    ack_q         <= write_valid_o && rst_ni;
    write_valid_o <= 1'b0;
    if (!rst_ni) begin
      input_ready_o <= 1'b0;
    end else if (input_ready_o) begin
      input_ready_o <= !input_valid_i;
      ack_q         <= input_valid_i;
      read_q        <= 32'($signed(input_data_i));
    end else if (req_i.stb) begin
      automatic console_register_e register = console_register_e'(req_i.adr[5:2]);
      automatic logic waits = !req_i.we && register == ConsoleInput;
      ack_q            <= !req_i.we && !waits;
      input_ready_o    <= waits;
      write_valid_o    <= req_i.we;
      write_register_o <= register;
      write_data_o     <= req_i.dat;
      case (register)
        ConsoleInputReady, ConsoleOutputReady: read_q <= 1;
        ConsoleCyclesLow:                      read_q <= cycles_i[31:0];
        ConsoleCyclesHigh:                     read_q <= cycles_i[63:32];
        default:                               read_q <= '0;
      endcase
    end
  end
endmodule
