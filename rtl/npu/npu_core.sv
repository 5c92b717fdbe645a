// The NPU behind its clock gate. This module only connects its parts.
module npu_core import wb_pkg::*, npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ArraySize       = 16,
  parameter int unsigned BusBytes        = 16,
  parameter int unsigned ScratchpadBytes = 512 * 1024
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  awake_i,
  input  wb_req_t               reg_req_i,
  output wb_rsp_t               reg_rsp_o,
  output logic                  mem_cyc_o,
  output logic                  mem_stb_o,
  output logic                  mem_we_o,
  output logic [31:0]           mem_adr_o,
  output logic [BusBytes-1:0]   mem_sel_o,
  output logic [8*BusBytes-1:0] mem_dat_o,
  input  logic                  mem_stall_i,
  input  logic                  mem_ack_i,
  input  logic                  mem_err_i,
  input  logic [8*BusBytes-1:0] mem_dat_i,
  output logic                  busy_o,
  output logic                  done_o
);
  localparam int unsigned LineBytes = ArraySize > BusBytes ? ArraySize : BusBytes;
  localparam int unsigned LineBits = 8 * LineBytes;

  // Commands and descriptors
  logic        start, finish, start_dma, start_compute, start_ensemble, last_batch;
  logic        dma_busy, compute_busy, ensemble_busy, starved;
  logic [31:0] command, seed, passes, result, counter, input_address;
  logic [15:0] next_items;
  logic [12:0] first_pass, batch;
  logic [11:0] macs;
  logic [9:0]  argmax;
  logic [4:0]  counter_index;
  npu_error_e  error;
  descriptor_t next, running;
  geometry_t   geometry;
  logic [NpuOperands-1:0][31:0] operands;

  // The bus
  logic                  control_request, weights_request, dma_request;
  logic                  control_write, dma_stores, bus_error;
  logic [2:0]            grant, answer;
  logic [31:0]           control_address, control_word, weights_address, dma_address;
  logic [BusBytes-1:0]   dma_select;
  logic [8*BusBytes-1:0] bus_data, dma_data;

  // The scratchpad
  logic                   compute_reads, ensemble_reads, ensemble_writes, unused;
  logic                   local_weights_request, local_weights_grant;
  logic                   local_dma_request, local_dma_grant;
  logic [31:0]            compute_from, compute_to, ensemble_from, ensemble_to, ensemble_word;
  logic [31:0]            local_weights_address, local_dma_address;
  logic [ArraySize-1:0]   compute_select;
  logic [BusBytes-1:0]    local_dma_select;
  logic [8*ArraySize-1:0] compute_data;
  logic [LineBits-1:0]    a_data, b_data;

  // A line is wider than the array when the bus is.
  assign unused = ^a_data;

  npu_registers #(
    .ArraySize(ArraySize), .BusBytes(BusBytes), .ScratchpadBytes(ScratchpadBytes)
  ) u_registers (
    .clk_i, .rst_ni, .awake_i, .req_i(reg_req_i), .rsp_o(reg_rsp_o), .start_o(start),
    .command_o(command), .operands_o(operands), .seed_o(seed), .passes_o(passes), .finish_i(finish),
    .error_i(error), .result_i(result), .counter_index_o(counter_index), .counter_i(counter),
    .busy_o, .done_o
  );

  npu_counters #(.BusBytes(BusBytes)) u_counters (
    .clk_i, .rst_ni, .start_i(start), .busy_i(busy_o), .issued_i(compute_reads), .macs_i(macs),
    .starved_i(starved), .compute_busy_i(compute_busy), .ensemble_busy_i(ensemble_busy),
    .dma_busy_i(dma_busy), .beat_i(mem_stb_o && !mem_stall_i), .beat_writes_i(mem_we_o),
    .index_i(counter_index), .value_o(counter)
  );

  npu_sequencer #(.BusBytes(BusBytes), .ScratchpadBytes(ScratchpadBytes)) u_sequencer (
    .clk_i, .rst_ni, .start_i(start), .command_i(command), .operands_i(operands), .seed_i(seed),
    .default_passes_i(passes), .finish_o(finish), .error_o(error), .result_o(result),
    .bus_request_o(control_request), .bus_grant_i(grant[ClientControl]),
    .bus_write_o(control_write), .bus_address_o(control_address), .bus_word_o(control_word),
    .bus_answer_i(answer[ClientControl]), .bus_error_i(bus_error), .bus_data_i(bus_data),
    .dma_busy_i(dma_busy), .start_dma_o(start_dma), .next_o(next), .next_items_o(next_items),
    .input_o(input_address), .datapath_busy_i(compute_busy || ensemble_busy),
    .start_compute_o(start_compute), .start_ensemble_o(start_ensemble), .running_o(running),
    .geometry_o(geometry), .first_pass_o(first_pass), .batch_o(batch), .last_batch_o(last_batch),
    .argmax_i(argmax)
  );

  npu_bus_master #(.BusBytes(BusBytes)) u_bus_master (
    .request_i({dma_request, weights_request, control_request}), .grant_o(grant),
    .control_write_i(control_write), .control_address_i(control_address),
    .control_word_i(control_word), .weights_address_i(weights_address), .dma_write_i(dma_stores),
    .dma_address_i(dma_address), .dma_select_i(dma_select), .dma_data_i(dma_data),
    .answer_o(answer), .error_o(bus_error), .data_o(bus_data), .*
  );

  npu_dma #(.BusBytes(BusBytes)) u_dma (
    .clk_i, .rst_ni, .start_i(start_dma), .descriptor_i(next), .rows_i(next_items),
    .input_address_i(input_address), .busy_o(dma_busy), .stores_o(dma_stores),
    .bus_select_o(dma_select), .local_select_o(local_dma_select), .data_o(dma_data),
    .bus_request_o(dma_request), .bus_grant_i(grant[ClientDma]), .bus_address_o(dma_address),
    .bus_answer_i(answer[ClientDma]), .bus_data_i(bus_data), .local_request_o(local_dma_request),
    .local_grant_i(local_dma_grant), .local_address_o(local_dma_address),
    .local_data_i(b_data[8*BusBytes-1:0])
  );

  npu_datapath #(.ArraySize(ArraySize), .BusBytes(BusBytes), .LineBytes(LineBytes)) u_datapath (
    .clk_i, .rst_ni, .start_i(start_compute), .descriptor_i(running), .geometry_i(geometry),
    .busy_o(compute_busy), .starved_o(starved), .macs_o(macs), .bus_request_o(weights_request),
    .bus_grant_i(grant[ClientWeights]), .bus_address_o(weights_address),
    .bus_answer_i(answer[ClientWeights]), .bus_data_i(bus_data),
    .local_request_o(local_weights_request), .local_grant_i(local_weights_grant),
    .local_address_o(local_weights_address), .local_data_i(b_data), .read_o(compute_reads),
    .read_address_o(compute_from), .read_data_i(a_data[8*ArraySize-1:0]),
    .write_select_o(compute_select), .write_address_o(compute_to), .write_data_o(compute_data)
  );

  npu_ensemble u_ensemble (
    .clk_i, .rst_ni, .start_i(start_ensemble), .descriptor_i(running), .first_pass_i(first_pass),
    .batch_i(batch), .last_batch_i(last_batch), .busy_o(ensemble_busy), .read_o(ensemble_reads),
    .read_address_o(ensemble_from), .read_data_i(a_data[31:0]), .write_o(ensemble_writes),
    .write_address_o(ensemble_to), .write_data_o(ensemble_word), .argmax_o(argmax)
  );

  npu_scratchpad #(.LineBytes(LineBytes), .ScratchpadBytes(ScratchpadBytes)) u_scratchpad (
    .clk_i, .a_read_i(compute_reads || ensemble_reads),
    .a_address_i(ensemble_reads ? ensemble_from : compute_from), .a_data_o(a_data),
    .result_select_i(ensemble_writes ? LineBytes'(15) : LineBytes'(compute_select)),
    .result_address_i(ensemble_writes ? ensemble_to : compute_to),
    .result_data_i(ensemble_writes ? LineBits'(ensemble_word) : LineBits'(compute_data)),
    .weights_request_i(local_weights_request), .weights_grant_o(local_weights_grant),
    .weights_address_i(local_weights_address), .dma_request_i(local_dma_request),
    .dma_grant_o(local_dma_grant), .dma_write_i(!dma_stores),
    .dma_select_i(LineBytes'(local_dma_select)), .dma_address_i(local_dma_address),
    .dma_data_i(LineBits'(dma_data)), .b_data_o(b_data)
  );
endmodule
