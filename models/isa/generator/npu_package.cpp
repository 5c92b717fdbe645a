#include "models/isa/dropout_mask.hpp"
#include "models/isa/npu_arithmetic.hpp"
#include "models/isa/npu_commands.hpp"
#include "models/isa/npu_descriptor.hpp"
#include "package.hpp"

namespace synapsex::isa {

Package npu_package() {
#define CONSTANT(name) \
  { #name, k##name }
#define MEMBER(name, value, ...) {#name, value},
#define FLAG(name, value) {"Flag" #name, value},
#define FIELD(type, name) {#name, sizeof(type)},
#define WORD(name) {#name, 4},
  return {.name = "npu_pkg",
          .constants = {CONSTANT(NpuOperands),
                        CONSTANT(StatusBusy),
                        CONSTANT(StatusDone),
                        CONSTANT(DefaultSeed),
                        CONSTANT(DefaultPasses),
                        CONSTANT(MaxPasses),
                        CONSTANT(MaxNetworks),
                        CONSTANT(MaxClasses),
                        CONSTANT(MaxMatmulSide),
                        CONSTANT(MaxRowChannels),
                        CONSTANT(NetworkTable),
                        CONSTANT(ClassCountAddress),
                        CONSTANT(FirstHostCommand),
                        CONSTANT(RecordBytes),
                        CONSTANT(TapsPerTile),
                        CONSTANT(ProbabilityBits),
                        CONSTANT(MultiplierBits),
                        CONSTANT(ScaledFractionBits),
                        CONSTANT(ScaledBits),
                        CONSTANT(SlopeFractionBits),
                        CONSTANT(GainFractionBits),
                        CONSTANT(LogitFractionBits),
                        CONSTANT(TableFractionBits),
                        CONSTANT(ReciprocalBits),
                        CONSTANT(MaskSeedStride),
                        CONSTANT(MaskLayerStride),
                        CONSTANT(MaskPassStride),
                        CONSTANT(MaskFirstMix),
                        CONSTANT(MaskSecondMix),
                        {"HostPortAddress", kHostPort.base},
                        {"CommandShift", CommandWord::kCommandShift},
                        {"NoWaitShift", CommandWord::kNoWaitShift},
                        SYNAPSEX_NPU_FLAGS(FLAG)},
          .enumerations = {{"npu_register", "Reg", 5, {SYNAPSEX_NPU_REGISTERS(MEMBER)}},
                           {"npu_error", "Err", 4, {SYNAPSEX_NPU_ERRORS(MEMBER)}},
                           {"npu_command", "Cmd", 6, {SYNAPSEX_NPU_COMMANDS(MEMBER)}},
                           {"npu_operation", "Npu", 8, {SYNAPSEX_NPU_OPERATIONS(MEMBER)}}},
          .records = {{"descriptor", {SYNAPSEX_DESCRIPTOR_FIELDS(FIELD)}},
                      {"network_entry", {SYNAPSEX_NETWORK_ENTRY_FIELDS(WORD)}}},
          .tables = {{"Exp2Table", 16, {exp2_table().begin(), exp2_table().end()}},
                     {"RsqrtTable", 16, {rsqrt_table().begin(), rsqrt_table().end()}}}};
}

}  // namespace synapsex::isa
