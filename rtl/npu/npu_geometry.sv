// Multiplies out a descriptor's sizes and checks them. The results stand three enabled cycles after
// the inputs last changed.
module npu_geometry import npu_pkg::*, npu_types_pkg::*; #(
  parameter int unsigned ScratchpadBytes = 512 * 1024
) (
  input  logic        clk_i,
  input  logic        enable_i,
  input  descriptor_t descriptor_i,
  input  logic [31:0] seed_i,
  input  logic [12:0] first_pass_i,
  input  logic [12:0] batch_i,
  output geometry_t   geometry_o,
  output logic        sound_o
);
  localparam int unsigned SizeBits = $clog2(ScratchpadBytes) + 1;

  descriptor_t d;
  logic [31:0] seed_key_q, layer_key_q;
  logic        rows_fit_q, window_fits_q, unused;

  assign d      = descriptor_i;
  assign unused = ^d;

  // True if `size` times `count` is from 1 to the size of the scratchpad.
  function automatic logic fits(logic [31:0] size, logic [15:0] count);
    automatic logic [47:0] product = 48'(size[SizeBits-1:0]) * 48'(count);
    return size <= ScratchpadBytes && product != 0 && product <= 48'(ScratchpadBytes);
  endfunction

  function automatic logic is_sound();
    automatic logic walks = rows_fit_q && fits(geometry_o.rows, d.out_channels) &&
        d.in_height != 0 && d.in_width != 0 && d.source_stride != 0 && d.stride_y != 0 &&
        d.stride_x != 0;
    automatic logic slides = walks && window_fits_q && d.kernel_width != 0 && d.in_channels != 0;
    automatic logic aligned = d.second % RecordBytes == 0;
    case (d.operation)
      NpuEnd, NpuRepeat:        is_sound = 1'b1;
      NpuLoop:                  is_sound = d.items != 0;
      NpuLoad, NpuStore:        is_sound = rows_fit_q;
      NpuMatrix:
        is_sound = slides && (has_flag(d.flags, FlagLocalWeights) ? d.kernel_height == 1 : aligned);
      NpuDepthwise:             is_sound = slides && aligned;
      NpuMaxPool, NpuSumPool:   is_sound = slides;
      NpuScale, NpuAdd:         is_sound = walks;
      NpuLayerNorm, NpuSoftmax: is_sound = walks && 32'(d.out_channels) <= MaxRowChannels;
      NpuEnsemble:              is_sound = d.out_channels != 0 && 32'(d.out_channels) <= MaxClasses;
      default:                  is_sound = 1'b0;
    endcase
  endfunction

  always_ff @(posedge clk_i) if (enable_i) begin
    automatic logic [31:0] stride = 32'(d.source_stride);
    automatic logic        moves = d.operation == NpuLoad || d.operation == NpuStore;
    geometry_o <= '{
      items:     has_flag(d.flags, FlagPerPass) ? 32'(batch_i) : 32'(d.items),
      positions: moves ? d.bytes : 32'(d.out_height) * 32'(d.out_width),
      row_bytes: 32'(d.in_width) * stride,
      span:      32'(d.kernel_width) * stride + (32'(d.in_channels) - stride),
      x_step:    32'(d.stride_x) * stride,
      left:      32'(d.pad_left) * stride,
      // These use the products of the cycle before.
      key:       seed_key_q + layer_key_q,
      rows:      32'(geometry_o.positions[SizeBits-1:0]) * 32'(geometry_o.items[15:0]),
      y_step:    32'(d.stride_y) * geometry_o.row_bytes,
      top:       32'(d.pad_top) * geometry_o.row_bytes
    };
    seed_key_q    <= seed_i * MaskSeedStride;
    layer_key_q   <= 32'(d.layer) * MaskLayerStride + 32'(first_pass_i) * MaskPassStride;
    rows_fit_q    <= fits(geometry_o.positions, geometry_o.items[15:0]);
    window_fits_q <= fits(geometry_o.span, d.kernel_height);
    sound_o       <= is_sound();
  end
endmodule
