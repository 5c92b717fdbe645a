// Shares the Wishbone master among the control port, the weight stream and the DMA, in that order
// of priority. A request is taken in the cycle of its grant. Answers come back in order, one cycle
// after the bus gives them, and cannot be refused: each client asks only for what it has room for.
module npu_bus_master import npu_types_pkg::*; #(
  parameter int unsigned BusBytes    = 16,
  parameter int unsigned Outstanding = 64
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic [2:0]            request_i,  // by client_e
  output logic [2:0]            grant_o,
  input  logic                  control_write_i,
  input  logic [31:0]           control_address_i,
  input  logic [31:0]           control_word_i,
  input  logic [31:0]           weights_address_i,
  input  logic                  dma_write_i,
  input  logic [31:0]           dma_address_i,
  input  logic [BusBytes-1:0]   dma_select_i,
  input  logic [8*BusBytes-1:0] dma_data_i,
  output logic [2:0]            answer_o,   // by client_e
  output logic                  error_o,
  output logic [8*BusBytes-1:0] data_o,     // zero with an error
  output logic                  mem_cyc_o,
  output logic                  mem_stb_o,
  output logic                  mem_we_o,
  output logic [31:0]           mem_adr_o,
  output logic [BusBytes-1:0]   mem_sel_o,
  output logic [8*BusBytes-1:0] mem_dat_o,
  input  logic                  mem_stall_i,
  input  logic                  mem_ack_i,
  input  logic                  mem_err_i,
  input  logic [8*BusBytes-1:0] mem_dat_i
);
  typedef struct packed {
    logic                write;
    logic [BusBytes-1:0] select;
    logic [31:0]         address;
  } header_t;

  header_t               header, head;
  client_e               winner;
  logic [1:0]            owner;
  logic [8*BusBytes-1:0] data;
  logic granted, sent, answered, no_request, requests_full, no_owner, owners_full;
  logic unused_no_data, unused_data_full;

  assign granted  = request_i != 0 && !requests_full && !owners_full;
  assign grant_o  = 3'(granted) << winner;
  assign sent     = mem_stb_o && !mem_stall_i;
  assign answered = mem_ack_i || mem_err_i;

  always_comb begin
    data = dma_data_i;
    if (request_i[ClientControl]) begin
      winner = ClientControl;
      header = '{control_write_i, '1, control_address_i & ~(BusBytes - 1)};
      if (control_write_i) header.select = BusBytes'(15) << (control_address_i % BusBytes);
      data = {BusBytes / 4{control_word_i}};
    end else if (request_i[ClientWeights]) begin
      winner = ClientWeights;
      header = '{1'b0, '1, weights_address_i};
    end else begin
      winner = ClientDma;
      header = '{dma_write_i, dma_select_i, dma_address_i};
    end
  end

  // Two entries keep one request a cycle flowing while STALL reaches no client.
  fifo #(.Width($bits(header_t)), .Depth(2)) u_requests (
    .clk_i, .rst_ni, .push_i(granted), .data_i(header), .pop_i(sent), .data_o(head),
    .empty_o(no_request), .full_o(requests_full)
  );
  fifo #(.Width(8 * BusBytes), .Depth(2)) u_write_data (
    .clk_i, .rst_ni, .push_i(granted && header.write), .data_i(data), .pop_i(sent && head.write),
    .data_o(mem_dat_o), .empty_o(unused_no_data), .full_o(unused_data_full)
  );
  fifo #(.Width(2), .Depth(Outstanding)) u_owners (
    .clk_i, .rst_ni, .push_i(granted), .data_i(winner), .pop_i(answered), .data_o(owner),
    .empty_o(no_owner), .full_o(owners_full)
  );

  assign mem_cyc_o = !no_owner;
  assign mem_stb_o = !no_request;
  assign mem_we_o  = head.write;
  assign mem_sel_o = head.select;
  assign mem_adr_o = head.address;

  always_ff @(posedge clk_i) begin
    answer_o <= rst_ni && answered ? 3'b1 << owner : '0;
    error_o  <= rst_ni && mem_err_i;
    if (answered) data_o <= mem_err_i ? '0 : mem_dat_i;
  end
endmodule
