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
  localparam int unsigned Beats = N * N / BusBytes;
  localparam int unsigned Leaves = N / 4;
  localparam int unsigned SumBits = 17 + $clog2(N);

  always_ff @(posedge clk_i) begin : array
    // Registers, although assigned with `=`: they are read above where they are written. A word
    // holds one weight of each bank.
    logic [3:0][7:0] weights_q[N*N];

    if (enable_i) begin
      // An adder tree for each column. Node n sums nodes 2n and 2n + 1; a leaf sums four rows.
      automatic logic [31:0] tree[2*Leaves][N], sums[N];
      automatic logic [1:0]  bank = 2'(bank_i);
      for (int unsigned row = 0; row < N; row += 4) begin
        for (int unsigned i = 0; i < N; i++) begin
          tree[Leaves+row/4][i] = (weighted(inputs_i[row][8:0], weights_q[row*N+i][bank]) +
                                   weighted(inputs_i[row+1][8:0], weights_q[(row+1)*N+i][bank])) +
                                  (weighted(inputs_i[row+2][8:0], weights_q[(row+2)*N+i][bank]) +
                                   weighted(inputs_i[row+3][8:0], weights_q[(row+3)*N+i][bank]));
        end
      end
      for (int unsigned node = Leaves - 1; node > 0; node--) begin
        for (int unsigned i = 0; i < N; i++) tree[node][i] = tree[2*node][i] + tree[2*node+1][i];
      end
      for (int unsigned i = 0; i < N; i++) sums[i] = 32'($signed(tree[1][i][SumBits-1:0]));
      sums_o <= sums;
    end

    // Constant indices give each weight a plain write enable.
    for (int unsigned bank = 0; bank < 2; bank++) if (load_i.bank == bank[0]) begin
      automatic logic [31:0] index = 32'(load_i.index);
      case (load_i.kind)
        LoadBeat:
          for (int unsigned beat = 0; beat < Beats; beat++) if (beat == index % Beats) begin
            for (int unsigned i = 0; i < BusBytes; i++) begin
              weights_q[beat*BusBytes+i][bank] = load_data_i[8*i+:8];
            end
          end
        LoadRow:
          for (int unsigned row = 0; row < N; row++) if (row == index % N) begin
            for (int unsigned i = 0; i < N; i++) weights_q[row*N+i][bank] = load_data_i[8*i+:8];
          end
        LoadColumn:
          for (int unsigned column = 0; column < N; column++) if (column == index % N) begin
            for (int unsigned i = 0; i < N; i++) weights_q[i*N+column][bank] = load_data_i[8*i+:8];
          end
        default: ;
      endcase
    end
  end
endmodule
