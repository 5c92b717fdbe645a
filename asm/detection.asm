# Runs the detector on one image. `detect` and `track` then read its output and decode the boxes.
#   synapsex train-detector cells
#   synapsex waves asm/detection.asm --image smear.jpg
# It leaves the output's address in $t9. docs/detection.md gives the layout.
        .include "synapsex.inc"

        OP_NEUR LOAD_ALL detector
        ADDI    $t0, $zero, NPU_NETWORK_TABLE           # network 0's entry
        LW      $t1, NETWORK_ENTRY_IMAGE($t0)           # where the host put the image
        BEQ     $t1, $zero, no_input
        OP_NEUR SET_INPUT $t1
        LW      $t1, NETWORK_ENTRY_PLAIN_LIST($t0)
        OP_NEUR RUN $t1
        LW      $t9, NETWORK_ENTRY_RESULT($t0)
        HALT

no_input:
        LA      $a0, advice
        ADDI    $v0, $zero, 4                           # print a string
        SYSCALL
        ADDI    $a0, $zero, 2
        ADDI    $v0, $zero, 17                          # exit with a status
        SYSCALL

        .data
advice: .asciiz "There is no input; give --image a picture.\n"
