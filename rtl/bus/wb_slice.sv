// Registers a port in both directions, which adds two cycles. It holds one request for as long as
// the slave stalls. It never stalls the master, which must await each answer.
module wb_slice import wb_pkg::*; (
  input  logic    clk_i,
  input  logic    rst_ni,
  input  wb_req_t req_i,
  output wb_rsp_t rsp_o,
  output wb_req_t req_o,
  input  wb_rsp_t rsp_i
);
  always_ff @(posedge clk_i) begin
    if (req_i.cyc) begin
      rsp_o <= '0;
      if (req_i.stb) begin
        req_o <= req_i;
      end else if (rsp_i.ack || rsp_i.err) begin
        req_o <= '0;
        rsp_o <= '{stall: 1'b0, ack: rsp_i.ack, err: rsp_i.err, dat: rsp_i.dat};
      end else if (!rsp_i.stall) begin
        req_o.stb <= 1'b0;
      end
    end
    if (!rst_ni) begin
      req_o <= '0;
      rsp_o <= '0;
    end
  end
endmodule
