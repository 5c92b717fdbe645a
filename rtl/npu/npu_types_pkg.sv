// What the parts of the NPU hand to each other.
package npu_types_pkg;
  // Products of a descriptor's fields, worked out once before it starts. Offsets are in bytes.
  typedef struct packed {
    logic [31:0] items;
    logic [31:0] positions;  // in one item's output
    logic [31:0] rows;       // positions in all items
    logic [31:0] span;       // of one kernel row
    logic [31:0] row_bytes;  // of one input row
    logic [31:0] x_step;
    logic [31:0] y_step;
    logic [31:0] left;
    logic [31:0] top;
    logic [31:0] key;        // of the first item's dropout mask
  } geometry_t;

  // What the datapath does with a row. Layer norm and softmax take several sweeps.
  typedef enum logic [3:0] {
    StepMatrix,
    StepDepthwise,
    StepMaxPool,
    StepSumPool,
    StepGain,
    StepNormalize,
    StepExponent,
    StepMoments,
    StepMaximum,
    StepExpSum
  } step_e;

  // What holds for every row of a tile.
  typedef struct packed {
    step_e      step;
    logic [5:0] lanes;         // output channels in use
    logic [5:0] depth;         // matrix inputs, or window taps, in use
    logic       first;         // starts the accumulators
    logic       last;          // finishes them
    logic       first_column;
    logic       last_column;
    logic       second;        // reads the second operand of an addition
  } work_t;

  // One set of stationary weights, and the block of rows that passes it.
  typedef struct packed {
    logic [31:0] weight_address;  // in the scratchpad
    logic [31:0] y_offset;
    logic [31:0] x_offset;
    logic [15:0] kernel_row;
    logic [15:0] column;
    logic [8:0]  rows;
    logic        starts_block;
    logic        ends_block;
    logic        drain;           // needs the results of the sweep before
    work_t       work;
  } tile_t;

  // Travels down the datapath beside one vector.
  typedef struct packed {
    logic [31:0] address;  // of its result
    logic [31:0] key;      // of lane 0's dropout mask
    logic [7:0]  index;    // of its accumulators
    logic [1:0]  part;     // a wide result leaves in four parts
    logic        bank;
    logic        shift;    // brings a new pixel into the window
    logic        emit;     // the window is complete
    work_t       work;
  } row_t;

  typedef enum logic [2:0] {
    LoadNothing,
    LoadBeat,        // the next bus beat of a matrix tile
    LoadRow,         // a row of a matrix tile
    LoadColumn,      // a column of a matrix tile
    LoadTaps,        // the next bus beat of a depthwise tile
    LoadParameters   // the next bus beat of biases and scales
  } load_e;

  typedef struct packed {
    load_e      kind;
    logic       bank;
    logic [7:0] index;
  } load_t;

  typedef enum logic [1:0] {
    ClientControl,
    ClientWeights,
    ClientDma
  } client_e;

  typedef enum logic [1:0] {
    ReadRecord,
    ReadDescriptor,
    WriteWord
  } access_e;

  // One class, summed over the passes so far.
  typedef struct packed {
    logic [47:0] logits;
    logic [47:0] squares;
    logic [31:0] probabilities;
  } totals_t;

  function automatic logic has_flag(logic [7:0] flags, int unsigned flag);
    return (32'(flags) & flag) != 0;
  endfunction

  function automatic logic slides_window(step_e step);
    return step == StepDepthwise || step == StepMaxPool || step == StepSumPool;
  endfunction

  function automatic logic gathers_statistics(step_e step);
    return step == StepMoments || step == StepMaximum || step == StepExpSum;
  endfunction

  function automatic logic [31:0] smaller(logic [31:0] a, logic [31:0] b);
    return a < b ? a : b;
  endfunction

  function automatic logic [31:0] weighted(logic [8:0] value, logic [7:0] weight);
    return $unsigned(32'($signed(value)) * 32'($signed(weight)));
  endfunction

  // 2^(-x / 256), with TableFractionBits of fraction.
  function automatic logic [15:0] exp2_negative(logic [31:0] x);
    return x[31:12] != 0 ? '0 : npu_pkg::Exp2Table[x[7:0]] >> x[11:8];
  endfunction

  // Wide products are written in parts of this many bits, the widest unsigned operand of a DSP
  // block. Parts that do not overlap join for nothing, which leaves one addition.
  localparam int unsigned PartBits = 17;

  function automatic logic [57:0] square(logic signed [29:0] value);
    automatic logic signed [57:0] high = 58'($signed(value[29:PartBits]));
    automatic logic signed [57:0] low = $signed(58'(value[PartBits-1:0]));
    return {(58 - 2 * PartBits)'(high * high), (2 * PartBits)'(low * low)} +
           $unsigned((high * low) <<< (PartBits + 1));
  endfunction
endpackage
