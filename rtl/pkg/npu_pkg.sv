// Generated from models/isa. Edit that, then build the target update_packages.
package npu_pkg;

  typedef enum logic [4:0] {
    RegOperand0 = 5'd0,
    RegCommand = 5'd7,
    RegStatus = 5'd8,
    RegError = 5'd9,
    RegResult = 5'd10,
    RegSeed = 5'd11,
    RegPasses = 5'd12,
    RegArraySize = 5'd13,
    RegBusBytes = 5'd14,
    RegScratchpadBytes = 5'd15,
    RegCycles = 5'd16,
    RegMacsLow = 5'd17,
    RegMacsHigh = 5'd18,
    RegBytesRead = 5'd19,
    RegBytesWritten = 5'd20,
    RegStallWeights = 5'd21,
    RegStallDma = 5'd22,
    RegStallControl = 5'd23,
    RegStallPipeline = 5'd24,
    RegEnsembleCycles = 5'd25
  } npu_register_e;

  typedef enum logic [3:0] {
    ErrNone = 4'd0,
    ErrUnknownCommand = 4'd1,
    ErrNoNetwork = 4'd2,
    ErrNoInput = 4'd3,
    ErrNotInferred = 4'd4,
    ErrBadOperand = 4'd5,
    ErrBadDescriptor = 4'd6,
    ErrBusError = 4'd7,
    ErrHostFailed = 4'd8
  } npu_error_e;

  typedef enum logic [5:0] {
    CmdInfer = 6'd1,
    CmdSetInput = 6'd2,
    CmdGetProbs = 6'd3,
    CmdGetVariance = 6'd4,
    CmdMatmul = 6'd5,
    CmdRun = 6'd6,
    CmdGetArgmax = 6'd7,
    CmdGetNumClasses = 6'd8,
    CmdMajorityVote = 6'd9,
    CmdSetShape = 6'd32,
    CmdAddLayer = 6'd33,
    CmdCreateLayer = 6'd34,
    CmdFinalize = 6'd35,
    CmdTuneGa = 6'd36,
    CmdTrain = 6'd37,
    CmdSaveAll = 6'd38,
    CmdLoadAll = 6'd39,
    CmdSaveProject = 6'd40
  } npu_command_e;
endpackage
