; Three networks classify one image, and the program counts their votes itself.
; A tie goes to the lowest class. It needs a trained set:
;   synapsex run asm/vote.asm --image picture.png
        OP_NEUR LOAD_ALL
        ADDI    $t0, $zero, 0           ; the network
ask:    OP_NEUR INFER_ANN $t0
        SLL     $t1, $t9, 2
        LW      $t2, votes($t1)
        ADDI    $t2, $t2, 1
        SW      $t2, votes($t1)
        ADDI    $t0, $t0, 1
        BGT     $t0, 2, count
        J       ask

count:  OP_NEUR GET_NUM_CLASSES
        ADD     $t10, $t9, $zero        ; the class to look at, from the last down
        ADDI    $t11, $zero, 0          ; the most votes so far
next:   BEQ     $t10, $zero, done
        ADDI    $t10, $t10, -1
        SLL     $t1, $t10, 2
        LW      $t2, votes($t1)
        BGT     $t11, $t2, next
        ADD     $t11, $t2, $zero
        ADD     $t9, $t10, $zero
        J       next
done:   HALT

        .data
votes:  .space  4096                    ; a word for each of up to 1,024 classes
