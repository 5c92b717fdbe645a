// Puts a checker on every Wishbone port of the SoC. They all have the clock that never stops, so
// they also see a request or an answer that a clock gate freezes.

// The CPU takes back a stalled request when an exception, an interrupt or a halt overtakes it.
bind soc wb_word_checker #(.MayWithdraw(1)) check_fetch (
  .req_i(fetch_req), .rsp_i(fetch_rsp), .*
);
bind soc wb_word_checker #(.MayWithdraw(1)) check_data (
  .req_i(data_req), .rsp_i(data_rsp), .*
);

bind soc wb_word_checker check_dma (.req_i(dma_req), .rsp_i(dma_rsp), .*);
bind soc wb_word_checker check_ram_fetch (.req_i(ram_fetch_req), .rsp_i(ram_fetch_rsp), .*);
bind soc wb_word_checker check_rom_fetch (.req_i(rom_fetch_req), .rsp_i(rom_fetch_rsp), .*);
bind soc wb_word_checker check_external_fetch (
  .req_i(external_fetch_req), .rsp_i(external_fetch_rsp), .*
);
bind soc wb_word_checker check_ram (.req_i(ram_req), .rsp_i(ram_rsp), .*);
bind soc wb_word_checker check_rom (.req_i(rom_req), .rsp_i(rom_rsp), .*);
bind soc wb_word_checker check_external (.req_i(external_req), .rsp_i(external_rsp), .*);
bind soc wb_word_checker check_console (.req_i(console_req), .rsp_i(console_rsp), .*);
bind soc wb_word_checker check_npu (.req_i(npu_req), .rsp_i(npu_rsp), .*);
bind soc wb_word_checker check_host (.req_i(host_req), .rsp_i(host_rsp), .*);
bind soc wb_word_checker check_far_fetch (.req_i(far_fetch_req), .rsp_i(far_fetch_rsp), .*);
bind soc wb_word_checker check_far_data (.req_i(far_data_req), .rsp_i(far_data_rsp), .*);
bind soc wb_word_checker check_npu_port (.req_i(npu_port_req), .rsp_i(npu_port_rsp), .*);
bind soc wb_word_checker check_host_port (.req_i(host_req_o), .rsp_i(host_rsp_i), .*);

bind soc wb_checker #(.Bytes(BusBytes)) check_wide (
  .cyc_i(wide_cyc), .stb_i(wide_stb), .we_i(wide_we), .adr_i(wide_adr), .sel_i(wide_sel),
  .dat_i(wide_write_dat), .stall_i(wide_stall), .ack_i(wide_ack), .err_i(wide_err), .*
);
bind soc wb_checker #(.Bytes(BusBytes)) check_external_port (
  .cyc_i(external_cyc_o), .stb_i(external_stb_o), .we_i(external_we_o), .adr_i(external_adr_o),
  .sel_i(external_sel_o), .dat_i(external_dat_o), .stall_i(external_stall_i),
  .ack_i(external_ack_i), .err_i(external_err_i), .*
);

bind npu_core idle_checker check_idle (
  .clk_i, .rst_ni, .busy_i(busy_o),
  .working_i(mem_cyc_o || dma_busy || compute_busy || ensemble_busy ||
             u_sequencer.u_commands.u_voter.state_q != 0 || u_sequencer.u_planner.state_q != 0 ||
             u_ensemble.u_summary.state_q != 0 || u_ensemble.u_divider.left_q != 0)
);
