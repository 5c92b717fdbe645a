// Walks a list of descriptors in memory, and runs its loop once for each batch of passes. It
// fetches the next descriptor as soon as the dispatcher has started the one before.
module npu_list_runner import npu_pkg::*, npu_types_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  logic [31:0] list_i,
  input  logic [12:0] passes_i,
  output logic        fetch_o,
  output logic [31:0] address_o,
  input  logic        fetched_i,
  output logic        offer_o,
  input  logic [7:0]  operation_i,  // of the offered descriptor
  input  logic [15:0] items_i,
  input  logic        taken_i,
  input  logic        stopped_i,
  output logic [12:0] first_pass_o,
  output logic [12:0] batch_o,
  output logic        last_batch_o
);
  localparam int unsigned DescriptorBytes = $bits(descriptor_t) / 8;

  logic        running_q;
  logic [31:0] loop_q;
  logic [12:0] left_q;  // passes after this batch

  assign offer_o      = running_q && fetched_i;
  assign last_batch_o = left_q == 0;

  task automatic begin_batch(logic [12:0] first, logic [12:0] passes, logic [15:0] at_once);
    automatic logic [12:0] batch = 13'(smaller(32'(passes), 32'(at_once)));
    first_pass_o <= first;
    batch_o      <= batch;
    left_q       <= passes - batch;
  endtask

  always_ff @(posedge clk_i) begin
    fetch_o <= rst_ni && (start_i || (running_q && taken_i));
    if (start_i) begin
      running_q <= 1'b1;
      address_o <= list_i;
      begin_batch(0, 1, 1);
    end else if (running_q && taken_i) begin
      address_o <= address_o + DescriptorBytes;
      if (operation_i == NpuLoop) begin
        loop_q <= address_o + DescriptorBytes;
        begin_batch(0, passes_i, items_i);
      end else if (operation_i == NpuRepeat) begin
        if (last_batch_o) begin_batch(0, 1, 1);
        else begin
          address_o <= loop_q;
          begin_batch(first_pass_o + batch_o, left_q, 16'(batch_o));
        end
      end
    end
    if (!rst_ni || stopped_i) running_q <= 1'b0;
  end
endmodule
