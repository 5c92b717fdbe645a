// A cover is reached when the assertion of its opposite fails.
module \$cover (input A, EN);
  wire opposite;
  \$_NOT_ invert (.A(A), .Y(opposite));
  \$assert _TECHMAP_REPLACE_ (.A(opposite), .EN(EN));
endmodule
