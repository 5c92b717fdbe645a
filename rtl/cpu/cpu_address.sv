// The execute stage's half of a load or store: its address, byte lanes and data. Combinational.
// Coprocessor 2's instructions become accesses to the NPU's registers.
module cpu_address import isa_pkg::*, cpu_pkg::*; (
  input  action_e     action_i,
  input  logic [24:0] word_i,
  input  logic [31:0] base_i,
  input  logic [31:0] value_i,
  input  logic        linked_i,

  output logic [31:0] address_o,
  output logic [3:0]  lanes_o,  // none if there is no access
  output logic [31:0] data_o,   // zero outside those lanes
  output logic        misaligned_o
);
  logic [1:0] offset;

  always_comb begin
    address_o    = '0;
    lanes_o      = '0;
    data_o       = '0;
    misaligned_o = 1'b0;
    offset       = '0;

    if (unit_of(action_i) inside {UnitLoad, UnitStore}) begin
      address_o = base_i + 32'($signed(word_i[15:0]));
      offset    = address_o[1:0];
      if (unit_of(action_i) == UnitLoad) begin
        case (action_i)
          DoLoadWord, DoLoadLinked:       {lanes_o, misaligned_o} = {4'b1111, offset != 0};
          DoLoadHalf, DoLoadHalfUnsigned: {lanes_o, misaligned_o} = {4'b0011 << offset, offset[0]};
          DoLoadByte, DoLoadByteUnsigned: lanes_o = 4'b0001 << offset;
          DoLoadLeft:                     lanes_o = 4'b1111 >> ~offset;
          DoLoadRight:                    lanes_o = 4'b1111 << offset;
          default: begin
            address_o = NpuRegistersBase | 32'({word_i[15:11], 2'b0});
            lanes_o   = 4'b1111;
          end
        endcase
      end else begin
        lanes_o = 4'b1111;
        data_o  = value_i;
        case (action_i)
          DoStoreWord: misaligned_o = offset != 0;
          DoStoreConditional: begin
            misaligned_o = offset != 0;
            if (!linked_i) lanes_o = '0;
          end
          DoStoreByte: begin
            lanes_o = 4'b0001 << offset;
            data_o  = 32'(value_i[7:0]) << {offset, 3'b0};
          end
          DoStoreHalf: begin
            misaligned_o = offset[0];
            lanes_o      = 4'b0011 << offset;
            data_o       = 32'(value_i[15:0]) << {offset, 3'b0};
          end
          DoStoreLeft: begin
            lanes_o = 4'b1111 >> ~offset;
            data_o  = value_i >> {~offset, 3'b0};
          end
          DoStoreRight: begin
            lanes_o = 4'b1111 << offset;
            data_o  = value_i << {offset, 3'b0};
          end
          DoStoreNpu: address_o = NpuRegistersBase | 32'({word_i[15:11], 2'b0});
          default: begin
            address_o = NpuRegistersBase | 32'({npu_pkg::RegCommand, 2'b0});
            data_o    = 32'(word_i);
          end
        endcase
      end
    end
  end
endmodule
