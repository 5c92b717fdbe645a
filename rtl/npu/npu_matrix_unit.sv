// Multiplies an input vector by the stationary tile in one of two banks, in one cycle, while the
// other bank is loaded.
//
// Operands sit in 32-bit words and the loops stay rolled, so that the simulator's compiler
// vectorises them. Synthesis drops the bits that nothing reads.
module npu_matrix_unit import npu_types_pkg::*; #(
  parameter int unsigned ArraySize = 16,
  parameter int unsigned BusBytes  = 16,
  parameter int unsigned LineBytes = 16
) (
  input  logic                   clk_i,
  input  load_t                  load_i,
  input  logic [8*LineBytes-1:0] load_data_i,
  input  logic                   enable_i,
  input  logic                   bank_i,
  input  logic [31:0]            inputs_i[ArraySize],
  output logic [31:0]            sums_o[ArraySize]
);
  localparam int unsigned N = ArraySize;

  always_ff @(posedge clk_i) begin : array
    // Registers, although assigned with `=`: they are read above where they are written.
    logic [31:0] weights_q[2][N*N];

    if (enable_i) begin
      automatic logic [31:0] sums[N];
      for (int unsigned column = 0; column < N; column++) sums[column] = 0;
      for (int unsigned row = 0; row < N; row++) begin
        for (int unsigned column = 0; column < N; column++) begin
          sums[column] += $unsigned(32'($signed(inputs_i[row][8:0])) *
                                    32'($signed(weights_q[bank_i][row*N+column][7:0])));
        end
      end
      sums_o <= sums;
    end

    case (load_i.kind)
      LoadBeat:
        for (int unsigned i = 0; i < BusBytes; i++) begin
          weights_q[load_i.bank][32'(load_i.index)%(N*N/BusBytes)*BusBytes+i] = 32'(load_data_i[8*i+:8]);
        end
      LoadRow:
        for (int unsigned i = 0; i < N; i++) begin
          weights_q[load_i.bank][32'(load_i.index)%N*N+i] = 32'(load_data_i[8*i+:8]);
        end
      LoadColumn:
        for (int unsigned i = 0; i < N; i++) begin
          weights_q[load_i.bank][i*N+32'(load_i.index)%N] = 32'(load_data_i[8*i+:8]);
        end
      default: ;
    endcase
  end
endmodule
