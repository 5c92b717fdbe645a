// Registers a port in both directions, which adds two cycles. It holds one request for as long as
// the slave stalls, and never stalls a master that awaits each answer.
module wb_slice import wb_pkg::*; (
  input  logic    clk_i,
  input  logic    rst_ni,
  input  wb_req_t req_i,
  output wb_rsp_t rsp_o,
  output wb_req_t req_o,
  input  wb_rsp_t rsp_i
);
  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      req_o <= '0;
      rsp_o <= '0;
    end else if (req_o.cyc) begin
      if (!rsp_i.stall) req_o.stb <= 1'b0;
      if (rsp_i.ack || rsp_i.err) begin
        req_o.cyc <= 1'b0;
        rsp_o     <= '{stall: 1'b0, ack: rsp_i.ack, err: rsp_i.err, dat: rsp_i.dat};
      end
    end else begin
      rsp_o <= '{stall: req_i.stb, default: '0};
      if (req_i.stb) req_o <= req_i;
    end
  end
endmodule
