// Each request reaches the port that its address names, unchanged and alone, or gets ERR. Its
// answer returns to its master. The DMA waits only in a cycle that the data port uses.
module crossbar_proof import wb_pkg::*, map_pkg::*; (
  input logic          clk_i,
  input logic          reset_i,
  input logic [1:0]    throttle_i,
  input wb_req_t [2:0] req_i,
  input wb_rsp_t [8:0] port_rsp_i
);
  localparam int Fetch = 0, Data = 1, Dma = 2;
  typedef enum logic [3:0] {
    RamFetch, RomFetch, Ram, Rom, ExternalFetch, External, Console, Npu, Host, Refused
  } port_e;

  logic          rst_ni;
  wb_rsp_t [2:0] rsp;
  wb_req_t [8:0] port_req;
  port_e [2:0]   port, port_q;
  logic [2:0]    starts, owed;
  slave_e [2:0]  slave_q;

  proof_reset reset (.rst_no(rst_ni), .*);
  wb_crossbar dut (
    .fetch_req_i(req_i[Fetch]), .fetch_rsp_o(rsp[Fetch]),
    .data_req_i(req_i[Data]), .data_rsp_o(rsp[Data]),
    .dma_req_i(req_i[Dma]), .dma_rsp_o(rsp[Dma]),
    .ram_fetch_req_o(port_req[RamFetch]), .ram_fetch_rsp_i(port_rsp_i[RamFetch]),
    .rom_fetch_req_o(port_req[RomFetch]), .rom_fetch_rsp_i(port_rsp_i[RomFetch]),
    .external_fetch_req_o(port_req[ExternalFetch]),
    .external_fetch_rsp_i(port_rsp_i[ExternalFetch]),
    .ram_req_o(port_req[Ram]), .ram_rsp_i(port_rsp_i[Ram]),
    .rom_req_o(port_req[Rom]), .rom_rsp_i(port_rsp_i[Rom]),
    .external_req_o(port_req[External]), .external_rsp_i(port_rsp_i[External]),
    .console_req_o(port_req[Console]), .console_rsp_i(port_rsp_i[Console]),
    .npu_req_o(port_req[Npu]), .npu_rsp_i(port_rsp_i[Npu]),
    .host_req_o(port_req[Host]), .host_rsp_i(port_rsp_i[Host]), .*
  );

  // The last three columns of the memory map in docs/cpu.md.
  function automatic port_e port_of(int master, slave_e slave);
    case (slave)
      SlaveRam:      return master == Fetch ? RamFetch : Ram;
      SlaveRom:      return master == Fetch ? RomFetch : Rom;
      SlaveExternal: return master == Fetch ? ExternalFetch : master == Data ? External : Refused;
      SlaveConsole:  return master == Data ? Console : Refused;
      SlaveNpu:      return master == Data ? Npu : Refused;
      SlaveHost:     return master == Dma ? Host : Refused;
      default:       return Refused;
    endcase
  endfunction

  function automatic logic [1:0] count(logic [2:0] masters);
    return 2'(masters[0]) + 2'(masters[1]) + 2'(masters[2]);
  endfunction

  assign slave_q = {dut.dma_slave_q, dut.data_slave_q, dut.fetch_slave_q};

  for (genvar m = 0; m < 3; m++) begin : gen_master
    wb_word_checker #(.AssumeMaster(1), .MayWithdraw(1)) check (
      .req_i(req_i[m]), .rsp_i(rsp[m]), .*
    );
    assign starts[m] = check.rules.starts;
    assign port[m]   = port_of(m, slave_of(req_i[m].adr, req_i[m].we));
    assign owed[m]   = check.rules.owed_q != 0;

    always @(posedge clk_i) if (rst_ni) begin
      automatic wb_rsp_t due = port_q[m] == Refused ? '{err: 1'b1, default: '0} :
                                                      port_rsp_i[port_q[m]];
      if (starts[m]) port_q[m] <= port[m];
      if (starts[m] && port[m] != Refused) routed: assert (port_req[port[m]] == req_i[m]);
      one_in_flight: assert (check.rules.owed_q <= 1);
      if (owed[m]) begin
        returned: assert (rsp[m].ack == due.ack && rsp[m].err == due.err &&
                          (!due.ack || rsp[m].dat == due.dat));
      end
      refused: cover (rsp[m].err && port_q[m] == Refused);
      back_to_back: cover (rsp[m].ack && starts[m]);

      // An invariant, for the induction.
      remembered: assert (owed[m] ? slave_q[m] != SlaveNone && port_of(m, slave_q[m]) == port_q[m] :
                                    slave_q[m] == SlaveNone);
    end
  end

  for (genvar p = 0; p < 9; p++) begin : gen_port
    wb_word_checker #(.AssumeSlave(1)) check (.req_i(port_req[p]), .rsp_i(port_rsp_i[p]), .*);

    always @(posedge clk_i) if (rst_ni) begin
      automatic logic [2:0] users, waiters;
      for (int m = 0; m < 3; m++) users[m] = starts[m] && port[m] == p;
      for (int m = 0; m < 3; m++) waiters[m] = owed[m] && port_q[m] == p;

      // A slave answers in a later cycle, and stalls only until then. A memory answers in the next.
      if (check.rules.owed_q == 0) assume (!check.rules.answered);
      if (port_rsp_i[p].stall) assume (check.rules.owed_q != 0 && !check.rules.answered);
      if (p <= Rom && check.rules.owed_q != 0) assume (check.rules.answered);

      one_user: assert (count(users) == 2'(port_req[p].stb));
      one_waiter: assert (9'(count(waiters)) == check.rules.owed_q && check.rules.owed_q <= 1);
      serves: cover (port_rsp_i[p].ack);
    end
  end

  always @(posedge clk_i) begin
    assume (!req_i[Fetch].we);
    if (rst_ni && req_i[Dma].stb && !owed[Dma]) begin
      dma_goes_next: assert (starts[Dma] || starts[Data]);
      contention: cover (starts[Data] && port[Data] == Ram && port[Dma] == Ram);
    end
  end
endmodule
