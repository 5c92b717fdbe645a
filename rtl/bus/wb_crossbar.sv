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

  // The slave that takes each master's request in this cycle, and the one that took the last.
  slave_e fetch_slave, data_slave, dma_slave;
  slave_e fetch_slave_q, data_slave_q, dma_slave_q;
  logic   fetch_owed, data_owed, dma_owed;  // that one has still not answered
  logic   throttle_fetch_q, throttle_data_q;

  always_comb begin
    fetch_owed = 1'b0;
    if (fetch_slave_q <= SlaveRam) begin
      fetch_rsp_o = ram_fetch_rsp_i;
    end else begin
      if (fetch_slave_q == SlaveRom) fetch_rsp_o = rom_fetch_rsp_i;
      else if (fetch_slave_q == SlaveExternal) fetch_rsp_o = external_fetch_rsp_i;
      else fetch_rsp_o = Refusal;
      fetch_owed = !fetch_rsp_o.ack && !fetch_rsp_o.err;
    end
    if (throttle_fetch_q || fetch_owed) fetch_rsp_o.stall = 1'b1;
  end

  always_comb begin
    data_owed = 1'b0;
    if (data_slave_q == SlaveNone) begin
      data_rsp_o = '0;
    end else if (data_slave_q == SlaveRam) begin
      data_rsp_o = ram_rsp_i;
    end else begin
      if (data_slave_q == SlaveRom) data_rsp_o = rom_rsp_i;
      else if (data_slave_q == SlaveExternal) data_rsp_o = external_rsp_i;
      else if (data_slave_q == SlaveConsole) data_rsp_o = console_rsp_i;
      else if (data_slave_q == SlaveNpu) data_rsp_o = npu_rsp_i;
      else data_rsp_o = Refusal;
      data_owed = !data_rsp_o.ack && !data_rsp_o.err;
    end
    if (throttle_data_q || data_owed) data_rsp_o.stall = 1'b1;
  end

  // Most cycles use only the RAM. The lines to the other slaves then rest at zero, which saves
  // power and simulation time.
  always_comb begin
    automatic slave_e addressed = slave_of(fetch_req_i.adr, 1'b0);
    fetch_slave          = fetch_req_i.stb && !fetch_rsp_o.stall ? addressed : SlaveNone;
    ram_fetch_req_o      = with_strobe(fetch_req_i, fetch_slave == SlaveRam);
    rom_fetch_req_o      = '0;
    external_fetch_req_o = '0;
    if ((addressed | fetch_slave_q) > SlaveRam) begin
      rom_fetch_req_o      = with_strobe(fetch_req_i, fetch_slave == SlaveRom);
      external_fetch_req_o = with_strobe(fetch_req_i, fetch_slave == SlaveExternal);
    end
  end

  always_comb begin
    data_slave     = SlaveNone;
    ram_req_o      = '0;
    rom_req_o      = '0;
    external_req_o = '0;
    console_req_o  = '0;
    npu_req_o      = '0;
    if (data_req_i.cyc) begin
      if (data_req_i.stb && !data_rsp_o.stall) data_slave = slave_of(data_req_i.adr, data_req_i.we);
      ram_req_o = with_strobe(data_req_i, data_slave == SlaveRam);
      if ((data_slave | data_slave_q) > SlaveRam) begin
        rom_req_o      = with_strobe(data_req_i, data_slave == SlaveRom);
        external_req_o = with_strobe(data_req_i, data_slave == SlaveExternal);
        console_req_o  = with_strobe(data_req_i, data_slave == SlaveConsole);
        npu_req_o      = with_strobe(data_req_i, data_slave == SlaveNpu);
      end
    end

    dma_slave  = SlaveNone;
    dma_owed   = 1'b0;
    dma_rsp_o  = '0;
    host_req_o = '0;
    if (dma_req_i.cyc) begin
      if (dma_slave_q == SlaveRam) dma_rsp_o = ram_rsp_i;
      else if (dma_slave_q == SlaveRom) dma_rsp_o = rom_rsp_i;
      else if (dma_slave_q == SlaveHost) dma_rsp_o = host_rsp_i;
      else if (dma_slave_q != SlaveNone) dma_rsp_o = Refusal;
      dma_owed        = dma_slave_q != SlaveNone && !dma_rsp_o.ack && !dma_rsp_o.err;
      dma_rsp_o.stall = dma_owed || data_slave != SlaveNone;
      if (dma_req_i.stb && !dma_rsp_o.stall) dma_slave = slave_of(dma_req_i.adr, dma_req_i.we);
      host_req_o = with_strobe(dma_req_i, dma_slave == SlaveHost);
      if (dma_slave == SlaveRam) ram_req_o = dma_req_i;
      if (dma_slave == SlaveRom) rom_req_o = dma_req_i;
      ram_req_o.cyc = 1'b1;
      rom_req_o.cyc = 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    {throttle_data_q, throttle_fetch_q} <= throttle_i;
    if (!fetch_owed) fetch_slave_q <= fetch_slave;
    if (!data_owed) data_slave_q <= data_slave;
    if (!dma_owed) dma_slave_q <= dma_slave;
    if (!rst_ni) begin
      fetch_slave_q <= SlaveNone;
      data_slave_q  <= SlaveNone;
      dma_slave_q   <= SlaveNone;
    end
  end
endmodule
