// Turns each pass's logits into probabilities and adds them into totals for each class. It sweeps a
// pass three times, a class a cycle: for the maximum, for the sum of exponentials, and to
// normalise. After the last batch of passes the summary writes the means and variances.
module npu_ensemble import npu_pkg::*, npu_types_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  descriptor_t descriptor_i,
  input  logic [12:0] first_pass_i,
  input  logic [12:0] batch_i,
  input  logic        last_batch_i,
  output logic        busy_o,
  output logic        read_o,
  output logic [31:0] read_address_o,
  input  logic [31:0] read_data_i,
  output logic        write_o,
  output logic [31:0] write_address_o,
  output logic [31:0] write_data_o,
  output logic [9:0]  argmax_o
);
  localparam int unsigned SumBits = TableFractionBits + $clog2(MaxClasses) + 1;
  localparam int unsigned InverseBits = ReciprocalBits - TableFractionBits + 1;
  localparam int unsigned NormalShift = ReciprocalBits - ProbabilityBits;
  localparam logic [47:0] Half = 48'd1 << (NormalShift - 1);

  typedef enum logic [2:0] {Idle, Maximum, Sum, Divide, Normalize, Summarize} state_e;

  state_e      state_q;
  logic [12:0] pass_q;
  logic [31:0] pass_address_q;
  logic [10:0] classes, asked_q;
  logic        sweeping, swept, divide_q, divided, summarize_q, summarized, unused;
  logic [InverseBits-1:0] inverse;

  // One class moves a stage a cycle: read, logit, exponential, probability, square.
  logic [4:0]         valid_q;
  logic [31:0]        logit_q[4], maximum_q;
  logic [15:0]        exponential_q;
  logic [SumBits-1:0] sum_q;
  logic [16:0]        probability_q[2];
  logic [33:0]        square_q;
  logic [9:0]         totalled_q, summary_class;
  totals_t            totals_q[MaxClasses], old_totals_q;

  assign classes        = descriptor_i.out_channels[10:0];
  assign sweeping       = state_q == Maximum || state_q == Sum || state_q == Normalize;
  assign read_o         = sweeping && asked_q != classes;
  assign read_address_o = pass_address_q + 4 * 32'(asked_q);
  assign swept          = !read_o && valid_q == 0;
  assign busy_o         = start_i || state_q != Idle;
  assign unused         = ^descriptor_i;

  npu_divider #(.DivisorBits(SumBits), .QuotientBits(InverseBits)) u_divider (
    .clk_i, .rst_ni, .start_i(divide_q), .dividend_i((SumBits + InverseBits)'(1) << ReciprocalBits),
    .divisor_i(sum_q), .done_o(divided), .quotient_o(inverse)
  );

  npu_summary u_summary (
    .clk_i, .rst_ni, .start_i(summarize_q), .classes_i(classes), .passes_i(pass_q),
    .destination_i(descriptor_i.destination), .class_o(summary_class), .totals_i(old_totals_q),
    .done_o(summarized), .write_o, .write_address_o, .write_data_o, .argmax_o
  );

  always_ff @(posedge clk_i) if (state_q != Idle) begin
    automatic logic [9:0] next_class = totalled_q + 10'(valid_q[4]);
    automatic totals_t    old = pass_q == 0 ? '0 : old_totals_q;
    logit_q[0]       <= read_data_i;
    logit_q[1]       <= logit_q[0];
    logit_q[2]       <= logit_q[1];
    logit_q[3]       <= logit_q[2];
    exponential_q    <= exp2_negative((maximum_q - logit_q[0]) >> (LogitFractionBits - 8));
    probability_q[0] <= 17'((48'(exponential_q) * 48'(inverse) + Half) >> NormalShift);
    probability_q[1] <= probability_q[0];
    square_q         <= 34'(probability_q[0]) * 34'(probability_q[0]);
    totalled_q       <= state_q == Normalize ? next_class : '0;
    old_totals_q     <= totals_q[state_q == Summarize ? summary_class : next_class];
    if (state_q == Normalize && valid_q[4]) begin
      totals_q[totalled_q] <= '{
        logits:        old.logits + 48'($signed(logit_q[3])),
        squares:       old.squares + 48'(square_q),
        probabilities: old.probabilities + 32'(probability_q[1])
      };
    end
  end

  task automatic begin_pass(logic [12:0] pass, logic [31:0] address);
    pass_q         <= pass;
    pass_address_q <= address;
    maximum_q      <= 32'h8000_0000;
    sum_q          <= '0;
    state_q        <= Maximum;
  endtask

  always_ff @(posedge clk_i) begin
    {divide_q, summarize_q} <= '0;
    valid_q <= {valid_q[3:0], read_o};
    asked_q <= swept ? '0 : asked_q + 11'(read_o);
    case (state_q)
      Idle: if (start_i) begin_pass(first_pass_i, descriptor_i.source);
      Maximum:
        if (swept) state_q <= Sum;
        else if (valid_q[1] && $signed(logit_q[0]) > $signed(maximum_q)) maximum_q <= logit_q[0];
      Sum:
        if (swept) begin
          divide_q <= 1'b1;
          state_q  <= Divide;
        end else if (valid_q[2]) sum_q <= sum_q + SumBits'(exponential_q);
      Divide: if (divided) state_q <= Normalize;
      Normalize:
        if (swept) begin
          begin_pass(pass_q + 1, pass_address_q + descriptor_i.source_item_stride);
          if (pass_q + 1 == first_pass_i + batch_i) begin
            summarize_q <= last_batch_i;
            state_q     <= last_batch_i ? Summarize : Idle;
          end
        end
      default: if (summarized) state_q <= Idle;
    endcase
    if (!rst_ni) begin
      {divide_q, summarize_q, valid_q, asked_q} <= '0;
      state_q <= Idle;
    end
  end
endmodule
