// From a command to the descriptors that start the DMA, the datapath and the ensemble unit.
module npu_sequencer import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned BusBytes        = 16,
  parameter int unsigned ScratchpadBytes = 512 * 1024
) (
  input  logic                         clk_i,
  input  logic                         rst_ni,
  input  logic                         start_i,
  input  logic [31:0]                  command_i,
  input  logic [NpuOperands-1:0][31:0] operands_i,
  input  logic [31:0]                  seed_i,
  input  logic [31:0]                  default_passes_i,
  output logic                         finish_o,
  output npu_error_e                   error_o,
  output logic [31:0]                  result_o,
  output logic                         bus_request_o,
  input  logic                         bus_grant_i,
  output logic                         bus_write_o,
  output logic [31:0]                  bus_address_o,
  output logic [31:0]                  bus_word_o,
  input  logic                         bus_answer_i,
  input  logic                         bus_error_i,  // of any client
  input  logic [8*BusBytes-1:0]        bus_data_i,
  input  logic                         dma_busy_i,
  output logic                         start_dma_o,
  output descriptor_t                  next_o,
  output logic [15:0]                  next_items_o,
  output logic [31:0]                  input_o,
  input  logic                         datapath_busy_i,
  output logic                         start_compute_o,
  output logic                         start_ensemble_o,
  output descriptor_t                  running_o,
  output geometry_t                    geometry_o,
  output logic [12:0]                  first_pass_o,
  output logic [12:0]                  batch_o,
  output logic                         last_batch_o,
  input  logic [9:0]                   argmax_i
);
  logic        bus_failed_q, access, accessed, fetch, run_list, plan_matmul, plan_copy, refused;
  logic        listed, planned, taken, stopped, bad;
  access_e     access_kind;
  logic [31:0] access_address, fetch_address, list;
  logic [12:0] passes;
  descriptor_t record, planned_descriptor;
  logic [NpuOperands-1:0][31:0] arguments;

  always_ff @(posedge clk_i) bus_failed_q <= rst_ni && !start_i && (bus_failed_q || bus_error_i);

  npu_control_port #(.BusBytes(BusBytes)) u_port (
    .clk_i, .rst_ni, .start_i(access || fetch), .access_i(fetch ? ReadDescriptor : access_kind),
    .address_i(fetch ? fetch_address : access_address), .done_o(accessed), .record_o(record),
    .request_o(bus_request_o), .grant_i(bus_grant_i), .write_o(bus_write_o),
    .address_o(bus_address_o), .answer_i(bus_answer_i), .data_i(bus_data_i)
  );

  npu_commands u_commands (
    .bus_error_i(bus_failed_q), .access_o(access), .access_kind_o(access_kind),
    .access_address_o(access_address), .access_word_o(bus_word_o), .access_done_i(accessed),
    .record_i(record[8*RecordBytes-1:0]), .run_list_o(run_list), .list_o(list), .passes_o(passes),
    .plan_matmul_o(plan_matmul), .plan_copy_o(plan_copy), .arguments_o(arguments),
    .plan_refused_i(refused), .work_done_i(stopped), .bad_descriptor_i(bad), .*
  );

  npu_list_runner u_list_runner (
    .start_i(run_list), .list_i(list), .passes_i(passes), .fetch_o(fetch),
    .address_o(fetch_address), .fetched_i(accessed), .offer_o(listed),
    .operation_i(next_o.operation), .items_i(next_o.items), .taken_i(taken), .stopped_i(stopped), .*
  );

  npu_planner #(.ScratchpadBytes(ScratchpadBytes)) u_planner (
    .clk_i, .rst_ni, .matmul_i(plan_matmul), .copy_i(plan_copy), .arguments_i(arguments),
    .refused_o(refused), .offer_o(planned), .descriptor_o(planned_descriptor), .taken_i(taken),
    .stopped_i(stopped)
  );

  npu_dispatcher #(.ScratchpadBytes(ScratchpadBytes)) u_dispatcher (
    .listed_i(listed), .listed_descriptor_i(record), .planned_i(planned),
    .planned_descriptor_i(planned_descriptor), .first_pass_i(first_pass_o), .batch_i(batch_o),
    .bus_error_i(bus_failed_q), .taken_o(taken), .stopped_o(stopped), .bad_o(bad), .*
  );
endmodule
