// Gathers each row's maximum, sum and sum of squares for layer norm and softmax. Six cycles after
// a row's last vector it holds the row's scale, a reciprocal square root from a table: of the
// spread for layer norm, and of the squared sum for softmax. Two cycles after `read_i` it gives
// that row's centre, and one cycle later its scale.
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
  input  logic                 read_i,
  input  logic [IndexBits-1:0] read_index_i,
  output logic [31:0]          centre_o,
  output logic [31:0]          scale_o
);
  localparam int unsigned Parts = ArraySize < 8 ? ArraySize : 8;

  logic [31:0] centres_q[AccumulatorRows], totals_q[AccumulatorRows], scales_q[AccumulatorRows];

  logic [1:0]                reading_q;
  logic [1:0][IndexBits-1:0] read_index_q;

  // The vector that is being added to its row's totals.
  logic            adding_q, first_q, last_q;
  step_e           step_q;
  logic [3:0][8:0] peaks_q;

  // The pipeline from a row's totals to its scale.
  logic [3:0]                valid_q;
  logic [4:0][IndexBits-1:0] index_q;
  logic signed [28:0]        sum_q;
  logic [31:0]               squares_q;
  logic [55:0]               sum_squared_q, radicand_q;
  logic [47:0]               scaled_squares_q;
  logic [9:0]                mantissa_q;
  logic [5:0]                half_exponent_q;
  logic                      unused;

  assign busy_o = adding_q || valid_q != 0;
  assign unused = ^{descriptor_i, row_i};

  always_ff @(posedge clk_i) begin
    reading_q <= {reading_q[0], read_i};
    if (read_i || reading_q[0]) read_index_q <= {read_index_q[0], read_index_i};
    if (reading_q[0]) centre_o <= centres_q[read_index_q[0]];
    if (reading_q[1]) scale_o <= scales_q[read_index_q[1]];
  end

  // As a tree, in which node n joins nodes 2n and 2n + 1.
  function automatic logic [31:0] sum_of(logic [31:0] parts[Parts]);
    automatic logic [31:0] tree[2*Parts];
    tree[0] = '0;
    for (int unsigned i = 0; i < Parts; i++) tree[Parts+i] = parts[i];
    for (int unsigned i = Parts - 1; i > 0; i--) tree[i] = tree[2*i] + tree[2*i+1];
    return tree[1];
  endfunction

  function automatic logic [8:0] larger(logic [8:0] a, logic [8:0] b);
    return $signed(a) > $signed(b) ? a : b;
  endfunction

  // The maximum of each quarter of the lanes. The tree's last two levels are in the next cycle.
  function automatic logic [3:0][8:0] peaks();
    automatic logic [8:0] tree[2*ArraySize];
    for (int unsigned i = 0; i < ArraySize; i++) begin
      tree[ArraySize+i] = i < 32'(row_i.work.lanes) ? values_i[i][8:0] : 9'h100;
    end
    for (int unsigned i = ArraySize - 1; i > 3; i--) tree[i] = larger(tree[2*i], tree[2*i+1]);
    return {tree[7], tree[6], tree[5], tree[4]};
  endfunction

  always_ff @(posedge clk_i) begin : gather
    // Registers, although assigned with `=`: the vector's share of the two totals, in parts.
    logic [31:0] values_q[Parts], terms_q[Parts];

    if (adding_q) begin
      automatic logic [31:0] centre = first_q ? 0 : centres_q[index_q[0]];
      automatic logic [31:0] total = first_q ? 0 : totals_q[index_q[0]];
      if (step_q == StepMaximum) begin
        automatic logic [8:0] peak =
            larger(larger(peaks_q[0], peaks_q[1]), larger(peaks_q[2], peaks_q[3]));
        centre = 32'($signed(larger(peak, first_q ? 9'h100 : centre[8:0])));
      end else begin
        centre += sum_of(values_q);
        total += sum_of(terms_q);
      end
      if (step_q != StepExpSum) centres_q[index_q[0]] <= centre;
      totals_q[index_q[0]] <= total;
      sum_q                <= step_q == StepMoments ? centre[28:0] : total[28:0];
      squares_q            <= total;
    end

    if (valid_i) begin
      for (int unsigned i = 0; i < Parts; i++) {values_q[i], terms_q[i]} = '0;
      for (int unsigned i = 0; i < ArraySize; i++) begin
        automatic logic               used = i < 32'(row_i.work.lanes);
        automatic logic signed [31:0] value = 32'($signed(values_i[i][8:0]));
        automatic logic [16:0]        term =
            row_i.work.step == StepMoments ? 17'(value * value) : 17'(values_i[i][15:0]);
        values_q[i%Parts] += used ? value : 0;
        terms_q[i%Parts] += used ? 32'(term) : 0;
      end
      if (row_i.work.step == StepMaximum) peaks_q <= peaks();
      step_q  <= row_i.work.step;
      first_q <= row_i.work.first_column;
      last_q  <= row_i.work.last_column;
    end
  end

  always_ff @(posedge clk_i) begin
    adding_q <= valid_i;
    valid_q  <= {valid_q[2:0], adding_q && last_q && step_q != StepMaximum};
    if (valid_i || busy_o) index_q <= {index_q[3:0], row_i.index[IndexBits-1:0]};
    if (valid_q[0]) begin
      sum_squared_q    <= 56'(square(30'(sum_q)));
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
      scales_q[index_q[4]] <= 32'({shift, MultiplierBits'(RsqrtTable[mantissa_q-10'd256])});
    end
    if (!rst_ni) {adding_q, valid_q} <= '0;
  end
endmodule
