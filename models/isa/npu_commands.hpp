// The OP_NEUR commands and how they are encoded.
#pragma once

#include <array>
#include <cstdint>

#include "models/isa/npu_registers.hpp"

namespace synapsex::isa {

// Name, code, leaves a result, syntax. In the syntax, an upper-case word is a keyword and every
// other word is the next operand, as name:type[=default]. Types: i integer or register, a address
// or register, f float (its bits), b true or false, k LayerKeyword, s address of a NUL-terminated
// string. A default of 0 for a rate, batch, pass count or string means "not given"; so does a
// dropout of -1.
#define SYNAPSEX_NPU_COMMANDS(X)                                                   \
  X(Infer, 1, true, "INFER_ANN id:i dropout:b=true passes:i=0")                    \
  X(SetInput, 2, false, "SET_INPUT addr:a")                                        \
  X(GetProbs, 3, false, "GET_PROBS id:i addr:a")                                   \
  X(GetVariance, 4, false, "GET_VARIANCE id:i addr:a")                             \
  X(Matmul, 5, false, "MATMUL dst:a a:a b:a m:i k:i n:i")                          \
  X(Run, 6, false, "RUN addr:a")                                                   \
  X(GetArgmax, 7, true, "GET_ARGMAX id:i")                                         \
  X(GetNumClasses, 8, true, "GET_NUM_CLASSES")                                     \
  X(MajorityVote, 9, true, "MAJORITY_VOTE")                                        \
  X(SetShape, 32, false, "CONFIG_ANN id:i SET_SHAPE h:i w:i c:i")                  \
  X(AddLayer, 33, false, "CONFIG_ANN id:i ADD_LAYER n:i kind:k")                   \
  X(CreateLayer, 34, false, "CONFIG_ANN id:i CREATE_LAYER in:i out:i kind:k")      \
  X(Finalize, 35, false, "CONFIG_ANN id:i FINALIZE dropout:f=-1 prefix:s=0")       \
  X(TuneGa, 36, false, "TUNE_GA id:i generations:i population:i")                  \
  X(Train, 37, false, "TRAIN_ANN id:i epochs:i lr:f=0 batch:i=0")                  \
  X(SaveAll, 38, false, "SAVE_ALL prefix:s=0")                                     \
  X(LoadAll, 39, false, "LOAD_ALL prefix:s=0")                                     \
  X(SaveProject, 40, false, "SAVE_PROJECT file:s prefix:s=0")                      \
  X(SetAugment, 41, false, "CONFIG_ANN id:i AUGMENT flip:b shift:i=0 degrees:i=0") \
  X(SetPatience, 42, false, "CONFIG_ANN id:i PATIENCE epochs:i")                   \
  X(SetRate, 43, false, "CONFIG_ANN id:i LEARNING_RATE lr:f")

// The KIND of ADD_LAYER and CREATE_LAYER.
#define SYNAPSEX_LAYER_KEYWORDS(X)    \
  X(None, 0, "NONE")                  \
  X(Relu, 1, "RELU")                  \
  X(LeakyRelu, 2, "LEAKYRELU")        \
  X(CombinedStep, 3, "COMBINED_STEP") \
  X(Transformer, 4, "TRANSFORMER")    \
  X(Patch, 5, "PATCH")                \
  X(Conv, 6, "CONV")                  \
  X(Pool, 7, "POOL")

enum class Command : std::uint32_t { SYNAPSEX_NPU_COMMANDS(SYNAPSEX_ENUMERATOR) };
enum class LayerKeyword : std::uint32_t { SYNAPSEX_LAYER_KEYWORDS(SYNAPSEX_ENUMERATOR) };

/// The NPU forwards the codes from here up to the host port, operands first.
inline constexpr std::uint32_t kFirstHostCommand = 32;

using Operands = std::array<std::uint32_t, kNpuOperands>;

/// Constant operands, which the assembler places in the text region on a 32-byte boundary.
struct CommandBlock {
  std::uint32_t register_mask;  ///< bit i set: operand i comes from its register instead
  Operands operands;
};

/// The 25 function bits of `cop2`, which the CPU writes to the command register. The write is
/// answered when the command ends, with ERR if it failed; with `no_wait`, as soon as it starts.
struct CommandWord {
  static constexpr int kCommandShift = 18;
  static constexpr int kNoWaitShift = 24;

  Command command;
  std::uint32_t block_address = 0;  ///< 0: every operand comes from its register
  bool no_wait = false;

  [[nodiscard]] constexpr std::uint32_t encode() const {
    const std::uint32_t block = block_address / sizeof(CommandBlock);
    return (no_wait ? 1U << kNoWaitShift : 0) |
           static_cast<std::uint32_t>(command) << kCommandShift | block;
  }
  static constexpr CommandWord decode(std::uint32_t word) {
    const std::uint32_t block = word & ((1U << kCommandShift) - 1);
    return {static_cast<Command>(word >> kCommandShift & 63),
            block * std::uint32_t{sizeof(CommandBlock)}, (word >> kNoWaitShift & 1) != 0};
  }
};

}  // namespace synapsex::isa
