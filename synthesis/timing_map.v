// Yosys has no delays for RAM64X1S, so the flow takes the same cell's dual-port form.
module RAM64X1S #(
  parameter INIT = 0,
  parameter IS_WCLK_INVERTED = 0
) (
  output O,
  input  A0, A1, A2, A3, A4, A5, D, WCLK, WE
);
  RAM64X1D _TECHMAP_REPLACE_ (
    .SPO(O), .A0(A0), .A1(A1), .A2(A2), .A3(A3), .A4(A4), .A5(A5), .D(D), .WCLK(WCLK), .WE(WE)
  );
endmodule
