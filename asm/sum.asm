; The sum of 1 to 100. A program's result is whatever it leaves in $t9.
;   synapsex run asm/sum.asm --trace
        ADDI    $t0, $zero, 100         ; the next number
loop:   ADD     $t9, $t9, $t0
        ADDI    $t0, $t0, -1
        BGT     $t0, $zero, loop
        HALT
