// Connects the three 32-bit masters to their slaves, and adds no cycle. An address that a master
// cannot reach gets ERR. A master may have one request in flight, and make the next in the cycle of
// the answer. Slaves must not stall: put a wb_slice in front of one that does.
//
// Fetch has ports of its own on the memories. The other ports are shared by data and the NPU's DMA;
// data goes first, and cannot starve the DMA because every loop holds a branch.
module wb_crossbar import wb_pkg::*, map_pkg::*; (
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic [1:0] throttle_i,  // for tests: stalls {data, fetch} in the next cycle

  input  wb_req_t fetch_req_i,
  output wb_rsp_t fetch_rsp_o,
  input  wb_req_t data_req_i,
  output wb_rsp_t data_rsp_o,
  input  wb_req_t dma_req_i,
  output wb_rsp_t dma_rsp_o,

  output wb_req_t ram_fetch_req_o,
  input  wb_rsp_t ram_fetch_rsp_i,
  output wb_req_t rom_fetch_req_o,
  input  wb_rsp_t rom_fetch_rsp_i,
  output wb_req_t external_fetch_req_o,
  input  wb_rsp_t external_fetch_rsp_i,

  output wb_req_t ram_req_o,
  input  wb_rsp_t ram_rsp_i,
  output wb_req_t rom_req_o,
  input  wb_rsp_t rom_rsp_i,
  output wb_req_t external_req_o,
  input  wb_rsp_t external_rsp_i,
  output wb_req_t console_req_o,
  input  wb_rsp_t console_rsp_i,
  output wb_req_t npu_req_o,
  input  wb_rsp_t npu_rsp_i,
  output wb_req_t host_req_o,
  input  wb_rsp_t host_rsp_i
);
  localparam wb_rsp_t Refusal = '{err: 1'b1, default: '0};

  // The slave that takes each master's request in this cycle, and the one that owes it an answer.
  slave_e fetch_slave, data_slave, dma_slave;
  slave_e fetch_slave_q, data_slave_q, dma_slave_q;
  logic [1:0] throttle_q;

  function automatic logic owed(slave_e slave, logic ack, logic err);
    return slave != SlaveNone && !ack && !err;
  endfunction

  always_comb begin
    if (fetch_slave_q == SlaveRam) fetch_rsp_o = ram_fetch_rsp_i;
    else if (fetch_slave_q == SlaveNone) fetch_rsp_o = '0;
    else if (fetch_slave_q == SlaveRom) fetch_rsp_o = rom_fetch_rsp_i;
    else if (fetch_slave_q == SlaveExternal) fetch_rsp_o = external_fetch_rsp_i;
    else fetch_rsp_o = Refusal;
    fetch_rsp_o.stall = throttle_q[0] || owed(fetch_slave_q, fetch_rsp_o.ack, fetch_rsp_o.err);
  end

  always_comb begin
    if (data_slave_q == SlaveNone) data_rsp_o = '0;
    else if (data_slave_q == SlaveRam) data_rsp_o = ram_rsp_i;
    else if (data_slave_q == SlaveRom) data_rsp_o = rom_rsp_i;
    else if (data_slave_q == SlaveExternal) data_rsp_o = external_rsp_i;
    else if (data_slave_q == SlaveConsole) data_rsp_o = console_rsp_i;
    else if (data_slave_q == SlaveNpu) data_rsp_o = npu_rsp_i;
    else data_rsp_o = Refusal;
    data_rsp_o.stall = throttle_q[1] || owed(data_slave_q, data_rsp_o.ack, data_rsp_o.err);
  end

  always_comb begin
    if (dma_slave_q == SlaveNone) dma_rsp_o = '0;
    else if (dma_slave_q == SlaveRam) dma_rsp_o = ram_rsp_i;
    else if (dma_slave_q == SlaveRom) dma_rsp_o = rom_rsp_i;
    else if (dma_slave_q == SlaveHost) dma_rsp_o = host_rsp_i;
    else dma_rsp_o = Refusal;
    dma_rsp_o.stall = data_slave != SlaveNone || owed(dma_slave_q, dma_rsp_o.ack, dma_rsp_o.err);
  end

  always_comb begin
    fetch_slave = SlaveNone;
    if (fetch_req_i.stb && !fetch_rsp_o.stall) fetch_slave = slave_of(fetch_req_i.adr, 1'b0);
  end

  always_comb begin
    data_slave = SlaveNone;
    if (data_req_i.stb && !data_rsp_o.stall) data_slave = slave_of(data_req_i.adr, data_req_i.we);
  end

  always_comb begin
    dma_slave = SlaveNone;
    if (dma_req_i.stb && !dma_rsp_o.stall) dma_slave = slave_of(dma_req_i.adr, dma_req_i.we);
  end

  always_ff @(posedge clk_i) begin
    throttle_q <= throttle_i;
    if (!owed(fetch_slave_q, fetch_rsp_o.ack, fetch_rsp_o.err)) fetch_slave_q <= fetch_slave;
    if (!owed(data_slave_q, data_rsp_o.ack, data_rsp_o.err)) data_slave_q <= data_slave;
    if (!owed(dma_slave_q, dma_rsp_o.ack, dma_rsp_o.err)) dma_slave_q <= dma_slave;
    if (!rst_ni) begin
      fetch_slave_q <= SlaveNone;
      data_slave_q  <= SlaveNone;
      dma_slave_q   <= SlaveNone;
    end
  end

  // Slaves share the other lines, and STB picks one.
  wb_req_t shared_req;
  slave_e  shared_slave;

  always_comb begin
    shared_req     = dma_slave != SlaveNone ? dma_req_i : data_req_i;
    shared_req.cyc = dma_req_i.cyc || data_req_i.cyc;
    shared_slave   = dma_slave != SlaveNone ? dma_slave : data_slave;
  end

  assign ram_fetch_req_o      = with_strobe(fetch_req_i, fetch_slave == SlaveRam);
  assign rom_fetch_req_o      = with_strobe(fetch_req_i, fetch_slave == SlaveRom);
  assign external_fetch_req_o = with_strobe(fetch_req_i, fetch_slave == SlaveExternal);
  assign ram_req_o            = with_strobe(shared_req, shared_slave == SlaveRam);
  assign rom_req_o            = with_strobe(shared_req, shared_slave == SlaveRom);
  assign external_req_o       = with_strobe(data_req_i, data_slave == SlaveExternal);
  assign console_req_o        = with_strobe(data_req_i, data_slave == SlaveConsole);
  assign npu_req_o            = with_strobe(data_req_i, data_slave == SlaveNpu);
  assign host_req_o           = with_strobe(dma_req_i, dma_slave == SlaveHost);
endmodule
