/* The NPU, the cycle counter and interrupts. docs/c.md shows their use. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <synapsex_definitions.h>

/* Puts a variable in external memory, for what does not fit the 4 MiB of on-chip data. */
#define NPU_EXTERNAL __attribute__((section(".external"), aligned(NPU_RECORD_BYTES)))

/* `reg` is one of the NPU_REG_ constants. */
#define npu_read(reg)                                                      \
  __extension__({                                                          \
    uint32_t value_;                                                       \
    __asm__ volatile("mfc2 %0, $%1" : "=r"(value_) : "n"(reg) : "memory"); \
    value_;                                                                \
  })
#define npu_write(reg, value) \
  __asm__ volatile("mtc2 %z0, $%1" : : "rJ"((uint32_t)(value)), "n"(reg) : "memory")

/* Runs an NPU_CMD_ command on the operand registers. A refused command is a fault. */
#define npu_command(command) \
  __asm__ volatile("cop2 %0" : : "n"((command) << NPU_COMMAND_SHIFT) : "memory")
/* Starts it and returns. It raises INTERRUPT_NPU when it ends. */
#define npu_start(command) npu_command((command) | 1 << (NPU_NO_WAIT_SHIFT - NPU_COMMAND_SHIFT))

static inline void npu_operands(uint32_t first, uint32_t second, uint32_t third) {
  npu_write(NPU_REG_OPERAND0, first);
  npu_write(NPU_REG_OPERAND0 + 1, second);
  npu_write(NPU_REG_OPERAND0 + 2, third);
}

/* Waits for a started command, and returns its NPU_ERR_ code. */
static inline uint32_t npu_wait(void) {
  while (npu_read(NPU_REG_STATUS) & NPU_STATUS_BUSY) continue;
  npu_write(NPU_REG_STATUS, 0);
  return npu_read(NPU_REG_ERROR);
}

/* Row-major: product[m][n] = a[m][k] times b[k][n]. */
static inline void npu_matmul(int32_t* product, const int8_t* a, const int8_t* b, int m, int k,
                              int n) {
  npu_operands((uint32_t)product, (uint32_t)a, (uint32_t)b);
  npu_write(NPU_REG_OPERAND0 + 3, m);
  npu_write(NPU_REG_OPERAND0 + 4, k);
  npu_write(NPU_REG_OPERAND0 + 5, n);
  npu_command(NPU_CMD_MATMUL);
}

static inline void npu_run(const npu_descriptor_t* list) {
  npu_write(NPU_REG_OPERAND0, list);
  npu_command(NPU_CMD_RUN);
}

/* Loads the saved networks. A null prefix means "weights". */
static inline void npu_load_all(const char* prefix) {
  npu_write(NPU_REG_OPERAND0, prefix);
  npu_command(NPU_CMD_LOAD_ALL);
}

static inline void npu_set_input(const uint8_t* image) {
  npu_write(NPU_REG_OPERAND0, image);
  npu_command(NPU_CMD_SET_INPUT);
}

/* Returns the class. With 0 passes, the Passes register decides. */
static inline int npu_infer(int id, bool dropout, int passes) {
  npu_operands(id, dropout, passes);
  npu_command(NPU_CMD_INFER);
  return npu_read(NPU_REG_RESULT);
}

/* One word for each class, with 16 bits after the point. */
static inline void npu_get_probabilities(int id, uint32_t* means) {
  npu_operands(id, (uint32_t)means, 0);
  npu_command(NPU_CMD_GET_PROBS);
}

/* One word for each class, with 32 bits after the point. */
static inline void npu_get_variance(int id, uint32_t* variances) {
  npu_operands(id, (uint32_t)variances, 0);
  npu_command(NPU_CMD_GET_VARIANCE);
}

static inline int npu_class_count(void) {
  npu_command(NPU_CMD_GET_NUM_CLASSES);
  return npu_read(NPU_REG_RESULT);
}

static inline int npu_majority_vote(void) {
  npu_command(NPU_CMD_MAJORITY_VOTE);
  return npu_read(NPU_REG_RESULT);
}

/* Clock cycles, modulo 2^32. */
static inline uint32_t cycle_count(void) {
  uint32_t count;
  __asm__ volatile("mfc0 %0, $%1" : "=r"(count) : "n"(CP0_COUNT) : "memory");
  return count;
}

/* Raises INTERRUPT_TIMER after this many cycles, and clears the one before. */
static inline void set_timer(uint32_t cycles) {
  __asm__ volatile("mtc0 %0, $%1" : : "r"(cycle_count() + cycles), "n"(CP0_COMPARE) : "memory");
}

/* Enables the INTERRUPT_ sources in `mask`. The handler gets those that are pending and must clear
 * them: with npu_wait, or with set_timer. */
void on_interrupt(uint32_t mask, void (*handler)(uint32_t pending));
