// Gathers each row's maximum, sum and sum of squares for layer norm and softmax. Five cycles after
// a row's last vector it holds the row's scale, a reciprocal square root from a table: of the
// spread for layer norm, and of the squared sum for softmax.
module npu_row_statistics import npu_pkg::*, npu_types_pkg::*; #(
  parameter  int unsigned ArraySize       = 16,
  parameter  int unsigned AccumulatorRows = 64,
  localparam int unsigned IndexBits       = $clog2(AccumulatorRows)
) (
  input  logic                 clk_i,
  input  logic                 rst_ni,
  input  descriptor_t          descriptor_i,
  input  logic                 valid_i,
  input  row_t                 row_i,
  input  logic [31:0]          values_i[ArraySize],
  output logic                 busy_o,
  input  logic [IndexBits-1:0] centre_index_i,
  output logic [31:0]          centre_o,
  input  logic [IndexBits-1:0] scale_index_i,
  output logic [31:0]          scale_o
);
  logic [31:0] centres_q[AccumulatorRows], totals_q[AccumulatorRows], scales_q[AccumulatorRows];

  // The pipeline from a row's totals to its scale.
  logic [3:0]                valid_q;
  logic [3:0][IndexBits-1:0] index_q;
  logic signed [28:0]        sum_q;
  logic [31:0]               squares_q;
  logic [55:0]               sum_squared_q, radicand_q;
  logic [47:0]               scaled_squares_q;
  logic [9:0]                mantissa_q;
  logic [5:0]                half_exponent_q;
  logic                      unused;

  assign centre_o = centres_q[centre_index_i];
  assign scale_o  = scales_q[scale_index_i];
  assign busy_o   = valid_q != 0;
  assign unused   = ^{descriptor_i, row_i};

  // As a tree, which is as deep as the matrix unit's.
  function automatic logic [8:0] largest();
    automatic logic [8:0] tree[2*ArraySize];
    tree[0] = '0;
    for (int unsigned i = 0; i < ArraySize; i++) begin
      tree[ArraySize+i] = i < 32'(row_i.work.lanes) ? values_i[i][8:0] : 9'h100;
    end
    for (int unsigned i = ArraySize - 1; i > 0; i--) begin
      tree[i] = $signed(tree[2*i]) > $signed(tree[2*i+1]) ? tree[2*i] : tree[2*i+1];
    end
    return tree[1];
  endfunction

  always_ff @(posedge clk_i) if (valid_i) begin
    automatic logic [IndexBits-1:0] index = row_i.index[IndexBits-1:0];
    automatic logic                 moments = row_i.work.step == StepMoments;
    automatic logic [31:0]          centre = row_i.work.first_column ? 0 : centres_q[index];
    automatic logic [31:0]          total = row_i.work.first_column ? 0 : totals_q[index];
    if (row_i.work.step == StepMaximum) begin
      automatic logic [31:0] peak = 32'($signed(largest()));
      if (row_i.work.first_column || $signed(peak) > $signed(centre)) centre = peak;
    end else begin
      for (int unsigned i = 0; i < ArraySize; i++) if (i < 32'(row_i.work.lanes)) begin
        automatic logic signed [31:0] value = 32'($signed(values_i[i][8:0]));
        centre += $unsigned(value);
        total += moments ? $unsigned(value * value) : 32'(values_i[i][15:0]);
      end
    end
    if (row_i.work.step != StepExpSum) centres_q[index] <= centre;
    totals_q[index] <= total;
    sum_q           <= moments ? centre[28:0] : total[28:0];
    squares_q       <= total;
  end

  always_ff @(posedge clk_i) begin
    valid_q <= {valid_q[2:0], valid_i && row_i.work.last_column && row_i.work.step != StepMaximum};
    if (valid_i || busy_o) index_q <= {index_q[2:0], row_i.index[IndexBits-1:0]};
    if (valid_q[0]) begin
      sum_squared_q    <= $unsigned(56'(sum_q) * 56'(sum_q));
      scaled_squares_q <= 48'(squares_q) * 48'(descriptor_i.out_channels);
    end
    if (valid_q[1]) begin
      radicand_q <= descriptor_i.operation == NpuSoftmax ? sum_squared_q :
                    56'(scaled_squares_q) - sum_squared_q + 56'(descriptor_i.epsilon) + 1;
    end
    if (valid_q[2]) begin
      automatic logic [5:0] half = 0;
      for (int unsigned i = 1; i < 28; i++) if (radicand_q[2*i+:2] != 0) half = 6'(i);
      half_exponent_q <= half;
      mantissa_q      <= 10'({radicand_q, 8'b0} >> (2 * half));
    end
    if (valid_q[3]) begin
      automatic logic [5:0] shift = half_exponent_q + descriptor_i.scale[MultiplierBits+:6];
      scales_q[index_q[3]] <= 32'({shift, MultiplierBits'(RsqrtTable[mantissa_q-10'd256])});
    end
    if (!rst_ni) valid_q <= '0;
  end
endmodule
