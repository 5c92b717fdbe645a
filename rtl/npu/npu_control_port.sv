// The sequencer's access to memory, one at a time: it reads the 32-byte record that holds an
// address, reads a descriptor, or writes a word. `done_o` pulses when the last answer is in.
module npu_control_port import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned BusBytes = 16
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  start_i,
  input  access_e               access_i,
  input  logic [31:0]           address_i,
  output logic                  done_o,
  output descriptor_t           record_o,
  output logic                  request_o,
  input  logic                  grant_i,
  output logic                  write_o,
  output logic [31:0]           address_o,
  input  logic                  answer_i,
  input  logic [8*BusBytes-1:0] data_i
);
  logic [3:0] beats_q, asked_q, answered_q;

  assign request_o = asked_q != beats_q;

  always_ff @(posedge clk_i) begin
    done_o <= answer_i && answered_q == beats_q - 1;
    if (grant_i) begin
      asked_q   <= asked_q + 1;
      address_o <= address_o + BusBytes;
    end
    if (answer_i) begin
      answered_q <= answered_q + 1;
      record_o[8*BusBytes*answered_q+:8*BusBytes] <= data_i;
    end
    if (start_i) begin
      asked_q    <= '0;
      answered_q <= '0;
      write_o    <= access_i == WriteWord;
      address_o  <= access_i == WriteWord ? address_i : address_i & ~(RecordBytes - 1);
      case (access_i)
        ReadRecord:     beats_q <= 4'(RecordBytes / BusBytes);
        ReadDescriptor: beats_q <= 4'($bits(descriptor_t) / 8 / BusBytes);
        default:        beats_q <= 1;
      endcase
    end
    if (!rst_ni) {done_o, beats_q, asked_q} <= '0;
  end
endmodule
