// Generated from models/isa. Edit that, then build the target update_packages.
package npu_pkg;
  localparam int unsigned NpuOperands = 7;
  localparam int unsigned StatusBusy = 1;
  localparam int unsigned StatusDone = 2;
  localparam int unsigned DefaultSeed = 1;
  localparam int unsigned DefaultPasses = 10;
  localparam int unsigned MaxPasses = 4096;
  localparam int unsigned MaxNetworks = 16;
  localparam int unsigned MaxClasses = 1024;
  localparam int unsigned MaxMatmulSide = 16384;
  localparam int unsigned MaxRowChannels = 4096;
  localparam logic [31:0] NetworkTable = 32'h40000000;
  localparam logic [31:0] ClassCountAddress = 32'h40000200;
  localparam int unsigned FirstHostCommand = 32;
  localparam int unsigned RecordBytes = 32;
  localparam int unsigned TapsPerTile = 3;
  localparam int unsigned ProbabilityBits = 16;
  localparam int unsigned MultiplierBits = 24;
  localparam int unsigned ScaledFractionBits = 8;
  localparam int unsigned ScaledBits = 24;
  localparam int unsigned SlopeFractionBits = 14;
  localparam int unsigned GainFractionBits = 14;
  localparam int unsigned LogitFractionBits = 12;
  localparam int unsigned TableFractionBits = 15;
  localparam int unsigned ReciprocalBits = 40;
  localparam logic [31:0] MaskSeedStride = 32'h85ebca77;
  localparam logic [31:0] MaskLayerStride = 32'hc2b2ae3d;
  localparam logic [31:0] MaskPassStride = 32'h27d4eb2f;
  localparam logic [31:0] MaskFirstMix = 32'h7feb352d;
  localparam logic [31:0] MaskSecondMix = 32'h846ca68b;
  localparam logic [31:0] HostPortAddress = 32'hffff2000;
  localparam int unsigned CommandShift = 18;
  localparam int unsigned NoWaitShift = 24;
  localparam int unsigned FlagOverlap = 1;
  localparam int unsigned FlagPerPass = 2;
  localparam int unsigned FlagFromInput = 4;
  localparam int unsigned FlagUnsignedInput = 8;
  localparam int unsigned FlagUnsignedOutput = 16;
  localparam int unsigned FlagWideOutput = 32;
  localparam int unsigned FlagLocalWeights = 64;
  localparam int unsigned FlagTransposed = 128;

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
    CmdSaveProject = 6'd40,
    CmdSetAugment = 6'd41,
    CmdSetPatience = 6'd42,
    CmdSetRate = 6'd43
  } npu_command_e;

  typedef enum logic [7:0] {
    NpuEnd = 8'd0,
    NpuLoop = 8'd1,
    NpuRepeat = 8'd2,
    NpuLoad = 8'd3,
    NpuStore = 8'd4,
    NpuMatrix = 8'd5,
    NpuDepthwise = 8'd6,
    NpuMaxPool = 8'd7,
    NpuSumPool = 8'd8,
    NpuScale = 8'd9,
    NpuAdd = 8'd10,
    NpuLayerNorm = 8'd11,
    NpuSoftmax = 8'd12,
    NpuEnsemble = 8'd13
  } npu_operation_e;

  typedef struct packed {
    logic [63:0] reserved;
    logic [15:0] layer;
    logic [15:0] dropout_threshold;
    logic [31:0] epsilon;
    logic [15:0] second_gain;
    logic [15:0] gain;
    logic [7:0] pad_value;
    logic [7:0] zero_point;
    logic [15:0] step;
    logic [15:0] negative_slope;
    logic [15:0] positive_slope;
    logic [31:0] scale;
    logic [31:0] bias;
    logic [7:0] pad_left;
    logic [7:0] pad_top;
    logic [7:0] stride_x;
    logic [7:0] stride_y;
    logic [15:0] kernel_width;
    logic [15:0] kernel_height;
    logic [15:0] out_channels;
    logic [15:0] in_channels;
    logic [15:0] out_width;
    logic [15:0] out_height;
    logic [15:0] in_width;
    logic [15:0] in_height;
    logic [15:0] second_stride;
    logic [15:0] source_stride;
    logic [31:0] destination_stride;
    logic [31:0] second_item_stride;
    logic [31:0] second;
    logic [31:0] destination_item_stride;
    logic [31:0] destination;
    logic [31:0] source_item_stride;
    logic [31:0] source;
    logic [31:0] bytes;
    logic [15:0] items;
    logic [7:0] flags;
    logic [7:0] operation;
  } descriptor_t;

  typedef struct packed {
    logic [31:0] reserved2;
    logic [31:0] reserved1;
    logic [31:0] result_bytes;
    logic [31:0] classes;
    logic [31:0] result;
    logic [31:0] image;
    logic [31:0] plain_list;
    logic [31:0] dropout_list;
  } network_entry_t;

  localparam logic [15:0] Exp2Table[256] = '{
    32768, 32679, 32591, 32503, 32415, 32327, 32240, 32153, 32066, 31979, 31893, 31806,
    31720, 31635, 31549, 31464, 31379, 31294, 31209, 31125, 31041, 30957, 30873, 30790,
    30706, 30623, 30541, 30458, 30376, 30293, 30212, 30130, 30048, 29967, 29886, 29805,
    29725, 29644, 29564, 29484, 29405, 29325, 29246, 29167, 29088, 29009, 28931, 28852,
    28774, 28697, 28619, 28542, 28464, 28388, 28311, 28234, 28158, 28082, 28006, 27930,
    27855, 27779, 27704, 27629, 27554, 27480, 27406, 27332, 27258, 27184, 27110, 27037,
    26964, 26891, 26818, 26746, 26674, 26601, 26530, 26458, 26386, 26315, 26244, 26173,
    26102, 26031, 25961, 25891, 25821, 25751, 25681, 25612, 25543, 25474, 25405, 25336,
    25268, 25199, 25131, 25063, 24995, 24928, 24860, 24793, 24726, 24659, 24593, 24526,
    24460, 24394, 24328, 24262, 24196, 24131, 24066, 24001, 23936, 23871, 23806, 23742,
    23678, 23614, 23550, 23486, 23423, 23359, 23296, 23233, 23170, 23108, 23045, 22983,
    22921, 22859, 22797, 22735, 22674, 22613, 22552, 22491, 22430, 22369, 22309, 22248,
    22188, 22128, 22068, 22009, 21949, 21890, 21831, 21772, 21713, 21654, 21595, 21537,
    21479, 21421, 21363, 21305, 21247, 21190, 21133, 21076, 21019, 20962, 20905, 20849,
    20792, 20736, 20680, 20624, 20568, 20513, 20457, 20402, 20347, 20292, 20237, 20182,
    20127, 20073, 20019, 19965, 19911, 19857, 19803, 19750, 19696, 19643, 19590, 19537,
    19484, 19431, 19379, 19326, 19274, 19222, 19170, 19118, 19066, 19015, 18963, 18912,
    18861, 18810, 18759, 18708, 18658, 18607, 18557, 18507, 18457, 18407, 18357, 18308,
    18258, 18209, 18160, 18110, 18061, 18013, 17964, 17915, 17867, 17819, 17770, 17722,
    17674, 17627, 17579, 17531, 17484, 17437, 17390, 17343, 17296, 17249, 17202, 17156,
    17109, 17063, 17017, 16971, 16925, 16879, 16834, 16788, 16743, 16697, 16652, 16607,
    16562, 16518, 16473, 16428
  };

  localparam logic [15:0] RsqrtTable[768] = '{
    32736, 32672, 32609, 32546, 32484, 32422, 32360, 32298, 32237, 32176, 32116, 32056,
    31996, 31937, 31878, 31819, 31760, 31702, 31645, 31587, 31530, 31473, 31416, 31360,
    31304, 31249, 31193, 31138, 31083, 31029, 30975, 30921, 30867, 30814, 30761, 30708,
    30655, 30603, 30551, 30499, 30448, 30397, 30346, 30295, 30245, 30194, 30144, 30095,
    30045, 29996, 29947, 29898, 29850, 29802, 29754, 29706, 29658, 29611, 29564, 29517,
    29470, 29424, 29378, 29332, 29286, 29240, 29195, 29150, 29105, 29060, 29015, 28971,
    28927, 28883, 28839, 28796, 28752, 28709, 28666, 28624, 28581, 28539, 28496, 28454,
    28413, 28371, 28330, 28288, 28247, 28206, 28166, 28125, 28085, 28044, 28004, 27965,
    27925, 27885, 27846, 27807, 27768, 27729, 27690, 27652, 27613, 27575, 27537, 27499,
    27461, 27424, 27386, 27349, 27312, 27275, 27238, 27201, 27165, 27128, 27092, 27056,
    27020, 26984, 26949, 26913, 26878, 26842, 26807, 26772, 26738, 26703, 26668, 26634,
    26600, 26565, 26531, 26497, 26464, 26430, 26397, 26363, 26330, 26297, 26264, 26231,
    26198, 26165, 26133, 26100, 26068, 26036, 26004, 25972, 25940, 25909, 25877, 25846,
    25814, 25783, 25752, 25721, 25690, 25659, 25628, 25598, 25567, 25537, 25507, 25477,
    25447, 25417, 25387, 25357, 25328, 25298, 25269, 25239, 25210, 25181, 25152, 25123,
    25094, 25066, 25037, 25009, 24980, 24952, 24924, 24896, 24868, 24840, 24812, 24784,
    24756, 24729, 24701, 24674, 24647, 24620, 24593, 24566, 24539, 24512, 24485, 24458,
    24432, 24405, 24379, 24353, 24326, 24300, 24274, 24248, 24222, 24196, 24171, 24145,
    24120, 24094, 24069, 24043, 24018, 23993, 23968, 23943, 23918, 23893, 23868, 23844,
    23819, 23794, 23770, 23746, 23721, 23697, 23673, 23649, 23625, 23601, 23577, 23553,
    23529, 23506, 23482, 23459, 23435, 23412, 23388, 23365, 23342, 23319, 23296, 23273,
    23250, 23227, 23204, 23182, 23159, 23137, 23114, 23092, 23069, 23047, 23025, 23003,
    22981, 22958, 22936, 22915, 22893, 22871, 22849, 22828, 22806, 22784, 22763, 22741,
    22720, 22699, 22678, 22656, 22635, 22614, 22593, 22572, 22551, 22530, 22510, 22489,
    22468, 22448, 22427, 22407, 22386, 22366, 22346, 22325, 22305, 22285, 22265, 22245,
    22225, 22205, 22185, 22165, 22145, 22126, 22106, 22086, 22067, 22047, 22028, 22008,
    21989, 21970, 21950, 21931, 21912, 21893, 21874, 21855, 21836, 21817, 21798, 21779,
    21760, 21742, 21723, 21704, 21686, 21667, 21649, 21630, 21612, 21594, 21575, 21557,
    21539, 21521, 21503, 21485, 21467, 21449, 21431, 21413, 21395, 21377, 21360, 21342,
    21324, 21307, 21289, 21271, 21254, 21237, 21219, 21202, 21184, 21167, 21150, 21133,
    21116, 21098, 21081, 21064, 21047, 21030, 21014, 20997, 20980, 20963, 20946, 20930,
    20913, 20896, 20880, 20863, 20847, 20830, 20814, 20798, 20781, 20765, 20749, 20732,
    20716, 20700, 20684, 20668, 20652, 20636, 20620, 20604, 20588, 20572, 20556, 20541,
    20525, 20509, 20493, 20478, 20462, 20447, 20431, 20416, 20400, 20385, 20369, 20354,
    20339, 20323, 20308, 20293, 20278, 20263, 20247, 20232, 20217, 20202, 20187, 20172,
    20157, 20143, 20128, 20113, 20098, 20083, 20069, 20054, 20039, 20025, 20010, 19996,
    19981, 19967, 19952, 19938, 19923, 19909, 19895, 19880, 19866, 19852, 19837, 19823,
    19809, 19795, 19781, 19767, 19753, 19739, 19725, 19711, 19697, 19683, 19669, 19655,
    19642, 19628, 19614, 19600, 19587, 19573, 19559, 19546, 19532, 19519, 19505, 19492,
    19478, 19465, 19451, 19438, 19425, 19411, 19398, 19385, 19372, 19358, 19345, 19332,
    19319, 19306, 19293, 19280, 19267, 19254, 19241, 19228, 19215, 19202, 19189, 19176,
    19163, 19151, 19138, 19125, 19112, 19100, 19087, 19074, 19062, 19049, 19037, 19024,
    19012, 18999, 18987, 18974, 18962, 18949, 18937, 18925, 18912, 18900, 18888, 18876,
    18863, 18851, 18839, 18827, 18815, 18803, 18791, 18779, 18767, 18754, 18743, 18731,
    18719, 18707, 18695, 18683, 18671, 18659, 18647, 18636, 18624, 18612, 18600, 18589,
    18577, 18565, 18554, 18542, 18531, 18519, 18507, 18496, 18484, 18473, 18462, 18450,
    18439, 18427, 18416, 18405, 18393, 18382, 18371, 18359, 18348, 18337, 18326, 18315,
    18303, 18292, 18281, 18270, 18259, 18248, 18237, 18226, 18215, 18204, 18193, 18182,
    18171, 18160, 18149, 18138, 18127, 18117, 18106, 18095, 18084, 18074, 18063, 18052,
    18041, 18031, 18020, 18009, 17999, 17988, 17978, 17967, 17957, 17946, 17936, 17925,
    17915, 17904, 17894, 17883, 17873, 17863, 17852, 17842, 17831, 17821, 17811, 17801,
    17790, 17780, 17770, 17760, 17750, 17739, 17729, 17719, 17709, 17699, 17689, 17679,
    17669, 17659, 17649, 17639, 17629, 17619, 17609, 17599, 17589, 17579, 17569, 17559,
    17550, 17540, 17530, 17520, 17510, 17501, 17491, 17481, 17471, 17462, 17452, 17442,
    17433, 17423, 17413, 17404, 17394, 17385, 17375, 17366, 17356, 17347, 17337, 17328,
    17318, 17309, 17299, 17290, 17281, 17271, 17262, 17252, 17243, 17234, 17225, 17215,
    17206, 17197, 17187, 17178, 17169, 17160, 17151, 17141, 17132, 17123, 17114, 17105,
    17096, 17087, 17078, 17069, 17060, 17051, 17042, 17033, 17024, 17015, 17006, 16997,
    16988, 16979, 16970, 16961, 16952, 16943, 16935, 16926, 16917, 16908, 16899, 16891,
    16882, 16873, 16864, 16856, 16847, 16838, 16830, 16821, 16812, 16804, 16795, 16786,
    16778, 16769, 16761, 16752, 16743, 16735, 16726, 16718, 16709, 16701, 16692, 16684,
    16676, 16667, 16659, 16650, 16642, 16634, 16625, 16617, 16609, 16600, 16592, 16584,
    16575, 16567, 16559, 16551, 16542, 16534, 16526, 16518, 16509, 16501, 16493, 16485,
    16477, 16469, 16461, 16452, 16444, 16436, 16428, 16420, 16412, 16404, 16396, 16388
  };
endpackage
