// A 32-bit Wishbone B4 pipelined port. `adr` is a byte address with its low two bits clear.
package wb_pkg;
  typedef struct packed {
    logic        cyc;
    logic        stb;
    logic        we;
    logic [3:0]  sel;
    logic [31:0] adr;
    logic [31:0] dat;
  } wb_req_t;

  typedef struct packed {
    logic        stall;
    logic        ack;
    logic        err;
    logic [31:0] dat;
  } wb_rsp_t;

  function automatic wb_req_t with_strobe(wb_req_t req, logic stb);
    with_strobe     = req;
    with_strobe.stb = stb;
  endfunction
endpackage
