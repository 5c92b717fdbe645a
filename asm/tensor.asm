# Runs an imported network whose result is a tensor, and prints that as int8 numbers, one a line.
#   synapsex import autoencoder.onnx --calibrate samples.npy
#   synapsex run asm/tensor.asm --image input.npy
        .include "synapsex.inc"

        OP_NEUR LOAD_ALL
        ADDI    $t0, $zero, NPU_NETWORK_TABLE           # network 0's entry
        LW      $t1, NETWORK_ENTRY_IMAGE($t0)           # where the host put --image
        BEQ     $t1, $zero, no_input
        OP_NEUR SET_INPUT $t1
        LW      $t1, NETWORK_ENTRY_PLAIN_LIST($t0)
        OP_NEUR RUN $t1

        LW      $t1, NETWORK_ENTRY_RESULT($t0)
        LW      $t2, NETWORK_ENTRY_RESULT_BYTES($t0)
        ADD     $t2, $t2, $t1
print:
        LB      $a0, 0($t1)
        ADDI    $v0, $zero, 1                           # print an integer
        SYSCALL
        ADDI    $a0, $zero, '\n'
        ADDI    $v0, $zero, 11                          # print a character
        SYSCALL
        ADDI    $t1, $t1, 1
        BGT     $t2, $t1, print
        HALT

no_input:
        LA      $a0, advice
        ADDI    $v0, $zero, 4                           # print a string
        SYSCALL
        ADDI    $a0, $zero, 2
        ADDI    $v0, $zero, 17                          # exit with a status
        SYSCALL

        .data
advice: .asciiz "There is no input; give --image a picture or a tensor.\n"
