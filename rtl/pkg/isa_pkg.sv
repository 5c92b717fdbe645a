// Generated from models/isa. Edit that, then build the target update_packages.
package isa_pkg;
  localparam logic [31:0] TextBase = 32'h00400000;
  localparam logic [31:0] TextBytes = 32'h00200000;
  localparam logic [31:0] TextInRam = 32'h00400000;
  localparam logic [31:0] DataBase = 32'h10000000;
  localparam logic [31:0] DataBytes = 32'h00400000;
  localparam int unsigned DataInRam = 0;
  localparam logic [31:0] ExternalBase = 32'h40000000;
  localparam logic [31:0] ExternalBytes = 32'h20000000;
  localparam logic [31:0] StackBase = 32'h7ff00000;
  localparam logic [31:0] StackBytes = 32'h00100000;
  localparam logic [31:0] StackInRam = 32'h00600000;
  localparam logic [31:0] KernelTextBase = 32'h80000000;
  localparam int unsigned KernelTextBytes = 65536;
  localparam logic [31:0] KernelTextInRam = 32'h00700000;
  localparam logic [31:0] KernelDataBase = 32'h90000000;
  localparam int unsigned KernelDataBytes = 65536;
  localparam logic [31:0] KernelDataInRam = 32'h00710000;
  localparam logic [31:0] BootRomBase = 32'hbfc00000;
  localparam int unsigned BootRomBytes = 8192;
  localparam logic [31:0] BootRamBase = 32'hffff8000;
  localparam int unsigned BootRamBytes = 4096;
  localparam logic [31:0] BootRamInRam = 32'h00720000;
  localparam logic [31:0] ConsoleBase = 32'hffff0000;
  localparam int unsigned ConsoleBytes = 64;
  localparam logic [31:0] ConsoleMirrorBase = 32'hffff9000;
  localparam int unsigned ConsoleMirrorBytes = 64;
  localparam logic [31:0] NpuRegistersBase = 32'hffff1000;
  localparam int unsigned NpuRegistersBytes = 128;
  localparam logic [31:0] HostPortBase = 32'hffff2000;
  localparam int unsigned HostPortBytes = 32;
  localparam logic [31:0] RamBytes = 32'h00721000;
  localparam logic [31:0] ResetVector = 32'hbfc00000;
  localparam logic [31:0] ExceptionVector = 32'hbfc00380;

  typedef enum logic [5:0] {
    OpcodeSpecial = 6'd0,
    OpcodeRegimm = 6'd1,
    OpcodeCoprocessor0 = 6'd16,
    OpcodeCoprocessor2 = 6'd18,
    OpcodeSpecial2 = 6'd28,
    OpcodeSpecial3 = 6'd31,
    OpcodeJ = 6'd2,
    OpcodeJal = 6'd3,
    OpcodeBeq = 6'd4,
    OpcodeBne = 6'd5,
    OpcodeBlez = 6'd6,
    OpcodeBgtz = 6'd7,
    OpcodeAddi = 6'd8,
    OpcodeAddiu = 6'd9,
    OpcodeSlti = 6'd10,
    OpcodeSltiu = 6'd11,
    OpcodeAndi = 6'd12,
    OpcodeOri = 6'd13,
    OpcodeXori = 6'd14,
    OpcodeLui = 6'd15,
    OpcodeBeql = 6'd20,
    OpcodeBnel = 6'd21,
    OpcodeBlezl = 6'd22,
    OpcodeBgtzl = 6'd23,
    OpcodeLb = 6'd32,
    OpcodeLh = 6'd33,
    OpcodeLwl = 6'd34,
    OpcodeLw = 6'd35,
    OpcodeLbu = 6'd36,
    OpcodeLhu = 6'd37,
    OpcodeLwr = 6'd38,
    OpcodeSb = 6'd40,
    OpcodeSh = 6'd41,
    OpcodeSwl = 6'd42,
    OpcodeSw = 6'd43,
    OpcodeSwr = 6'd46,
    OpcodeLl = 6'd48,
    OpcodePref = 6'd51,
    OpcodeSc = 6'd56
  } opcode_e;

  typedef enum logic [5:0] {
    SpecialRight = 6'd2,
    SpecialRightVariable = 6'd6,
    SpecialSll = 6'd0,
    SpecialSra = 6'd3,
    SpecialSllv = 6'd4,
    SpecialSrav = 6'd7,
    SpecialJr = 6'd8,
    SpecialJalr = 6'd9,
    SpecialMovz = 6'd10,
    SpecialMovn = 6'd11,
    SpecialSyscall = 6'd12,
    SpecialBreak = 6'd13,
    SpecialSync = 6'd15,
    SpecialMfhi = 6'd16,
    SpecialMthi = 6'd17,
    SpecialMflo = 6'd18,
    SpecialMtlo = 6'd19,
    SpecialMult = 6'd24,
    SpecialMultu = 6'd25,
    SpecialDiv = 6'd26,
    SpecialDivu = 6'd27,
    SpecialAdd = 6'd32,
    SpecialAddu = 6'd33,
    SpecialSub = 6'd34,
    SpecialSubu = 6'd35,
    SpecialAnd = 6'd36,
    SpecialOr = 6'd37,
    SpecialXor = 6'd38,
    SpecialNor = 6'd39,
    SpecialSlt = 6'd42,
    SpecialSltu = 6'd43,
    SpecialTge = 6'd48,
    SpecialTgeu = 6'd49,
    SpecialTlt = 6'd50,
    SpecialTltu = 6'd51,
    SpecialTeq = 6'd52,
    SpecialTne = 6'd54
  } special_e;

  typedef enum logic [4:0] {
    RegimmBltz = 5'd0,
    RegimmBgez = 5'd1,
    RegimmBltzl = 5'd2,
    RegimmBgezl = 5'd3,
    RegimmTgei = 5'd8,
    RegimmTgeiu = 5'd9,
    RegimmTlti = 5'd10,
    RegimmTltiu = 5'd11,
    RegimmTeqi = 5'd12,
    RegimmTnei = 5'd14,
    RegimmBltzal = 5'd16,
    RegimmBgezal = 5'd17,
    RegimmBltzall = 5'd18,
    RegimmBgezall = 5'd19,
    RegimmSynci = 5'd31
  } regimm_e;

  typedef enum logic [4:0] {
    Coprocessor0Interrupts = 5'd11,
    Coprocessor0Privileged = 5'd16,
    Coprocessor0Mfc0 = 5'd0,
    Coprocessor0Mtc0 = 5'd4
  } coprocessor0_e;

  typedef enum logic [0:0] {
    Coprocessor2Move2 = 1'd0,
    Coprocessor2Cop2 = 1'd1
  } coprocessor2_e;

  typedef enum logic [5:0] {
    Special2Madd = 6'd0,
    Special2Maddu = 6'd1,
    Special2Mul = 6'd2,
    Special2Msub = 6'd4,
    Special2Msubu = 6'd5,
    Special2Clz = 6'd32,
    Special2Clo = 6'd33
  } special2_e;

  typedef enum logic [5:0] {
    Special3Shuffle = 6'd32,
    Special3Ext = 6'd0,
    Special3Ins = 6'd4,
    Special3Rdhwr = 6'd59
  } special3_e;

  typedef enum logic [0:0] {
    RightSrl = 1'd0,
    RightRotr = 1'd1
  } right_e;

  typedef enum logic [0:0] {
    RightVariableSrlv = 1'd0,
    RightVariableRotrv = 1'd1
  } right_variable_e;

  typedef enum logic [4:0] {
    ShuffleWsbh = 5'd2,
    ShuffleSeb = 5'd16,
    ShuffleSeh = 5'd24
  } shuffle_e;

  typedef enum logic [0:0] {
    InterruptsDi = 1'd0,
    InterruptsEi = 1'd1
  } interrupts_e;

  typedef enum logic [5:0] {
    PrivilegedEret = 6'd24,
    PrivilegedWait = 6'd32
  } privileged_e;

  typedef enum logic [3:0] {
    Move2Mfc2 = 4'd0,
    Move2Mtc2 = 4'd4
  } move2_e;

  typedef enum logic [4:0] {
    Cp0BadVAddr = 5'd8,
    Cp0Count = 5'd9,
    Cp0Compare = 5'd11,
    Cp0Status = 5'd12,
    Cp0Cause = 5'd13,
    Cp0Epc = 5'd14
  } cp0_register_e;

  typedef enum logic [4:0] {
    ExcInterrupt = 5'd0,
    ExcLoadAddress = 5'd4,
    ExcStoreAddress = 5'd5,
    ExcFetchBus = 5'd6,
    ExcDataBus = 5'd7,
    ExcSyscall = 5'd8,
    ExcBreak = 5'd9,
    ExcReserved = 5'd10,
    ExcOverflow = 5'd12,
    ExcTrap = 5'd13,
    ExcCoprocessor2 = 5'd18,
    ExcNone = 5'd31
  } exception_e;

  typedef enum logic [3:0] {
    StallNone = 4'd0,
    StallFetch = 4'd1,
    StallLoadUse = 4'd2,
    StallBranch = 4'd3,
    StallDivide = 4'd4,
    StallMemory = 4'd5,
    StallNpu = 4'd6,
    StallFlush = 4'd7,
    StallSleep = 4'd8
  } stall_e;

  typedef enum logic [3:0] {
    ConsoleInputReady = 4'd0,
    ConsoleInput = 4'd1,
    ConsoleOutputReady = 4'd2,
    ConsoleOutput = 4'd3,
    ConsoleErrorOutput = 4'd4,
    ConsoleExit = 4'd5,
    ConsoleFault = 4'd6,
    ConsoleCyclesLow = 4'd8,
    ConsoleCyclesHigh = 4'd9
  } console_register_e;

  typedef struct packed {
    logic [7:0] exception;
    logic [7:0] write_lanes;
    logic [7:0] read_lanes;
    logic [7:0] destination;
    logic [31:0] stored;
    logic [31:0] address;
    logic [31:0] value;
    logic [31:0] word;
    logic [31:0] pc;
  } retirement_t;
endpackage
