# The system calls. Each ends at `done`, and changes only its result registers.
# The assembler's temporary is not saved, so the build refuses any line here that needs it.

MARS_CALLS    = 60
MAX_END_READS = 1000
EBADF         = 9

        .macro refuse(%reason)
        li      $k0, %reason
        b       refuse_call
        .end_macro

        .macro if_equal(%register, %constant, %label)
        li      $k0, %constant
        beq     %register, $k0, %label
        .end_macro

calls:  .word   unknown, print_int, float, float, print_string, read_int, float, float
        .word   read_string, sbrk, exit, print_char, read_char, file, read, write
        .word   done, exit_with_code, unknown : 12, time, desktop
        .word   sleep, desktop, print_hex, print_binary, print_unsigned, unknown : 3
        .word   set_seed, random, random_below, float, float, unknown : 5, desktop : 10

linux_call:
        if_equal($v0, 4004, linux_write)
        if_equal($v0, 4003, linux_read)
        if_equal($v0, 4045, linux_brk)
        if_equal($v0, 4001, exit_with_code)
        if_equal($v0, 4246, exit_with_code)
unknown:
        refuse(FAULT_UNKNOWN_CALL)
float:  refuse(FAULT_FLOAT_CALL)
file:   refuse(FAULT_FILE_CALL)
desktop:
        refuse(FAULT_DESKTOP_CALL)

exit_with_code:
        restore_registers
        lw      $k0, BOOT_SAVED_K0
        lw      $k1, BOOT_SAVED_K1
        sw      $a0, CONSOLE_EXIT
exit:   restore_registers
        lw      $k0, BOOT_SAVED_K0
        lw      $k1, BOOT_SAVED_K1
        halt

# ---- Output

print_char:
        sw      $a0, CONSOLE_OUTPUT
        b       done

print_string:
        move    $t0, $a0
print_from:
        lbu     $t1, 0($t0)
        addiu   $t0, $t0, 1
        beqz    $t1, done
        sw      $t1, CONSOLE_OUTPUT
        b       print_from

print_int:
        bgez    $a0, print_unsigned
        li      $t0, '-'
        sw      $t0, CONSOLE_OUTPUT
        negu    $t1, $a0
        b       print_decimal
print_unsigned:
        move    $t1, $a0
print_decimal:
        li      $t0, DIGITS_END - 1     # where a zero byte always is
        li      $t2, 0xcccccccd         # 2^35 / 10, rounded up
1:      multu   $t1, $t2
        addiu   $t0, $t0, -1
        mfhi    $t3
        srl     $t3, $t3, 3
        sll     $t4, $t3, 2
        addu    $t4, $t4, $t3
        sll     $t4, $t4, 1
        subu    $t4, $t1, $t4
        addiu   $t4, $t4, '0'
        move    $t1, $t3
        sb      $t4, 0($t0)
        bnez    $t1, 1b
        b       print_from

print_hex:
        li      $t0, '0'
        sw      $t0, CONSOLE_OUTPUT
        li      $t0, 'x'
        sw      $t0, CONSOLE_OUTPUT
        li      $t1, 4
        li      $t2, 15
        b       print_bits
print_binary:
        li      $t1, 1
        li      $t2, 1
# $t1: bits in a digit. $t2: their mask.
print_bits:
        li      $t0, 32
1:      subu    $t0, $t0, $t1
        srlv    $t3, $a0, $t0
        and     $t3, $t3, $t2
        sltiu   $t4, $t3, 10
        addiu   $t3, $t3, '0'
        bnez    $t4, 2f
        addiu   $t3, $t3, 'a' - '0' - 10
2:      sw      $t3, CONSOLE_OUTPUT
        bnez    $t0, 1b
        b       done

# Writes $a2 bytes from $a1 to descriptor $a0. $v0: their number, or -1.
write_bytes:
        li      $t0, CONSOLE_OUTPUT
        if_equal($a0, 1, 1f)
        li      $t0, CONSOLE_ERROR_OUTPUT
        if_equal($a0, 2, 1f)
        li      $v0, -1
        jr      $ra
1:      move    $t1, $a1
        addu    $t2, $a1, $a2
        blez    $a2, 3f
2:      lbu     $t3, 0($t1)
        addiu   $t1, $t1, 1
        sw      $t3, 0($t0)
        bne     $t1, $t2, 2b
3:      subu    $v0, $t1, $a1
        jr      $ra

write:  bal     write_bytes
        b       done
linux_write:
        bal     write_bytes
linux_result:
        slt     $a3, $v0, $zero
        beqz    $a3, done
        li      $v0, EBADF
        b       done

# ---- Input

# $t0: the next byte, or -1. A program that ignores the end of its input is stopped.
next_byte:
        lw      $t0, CONSOLE_INPUT
        bgez    $t0, 1f
        lw      $k1, READS_AT_END
        addiu   $k1, $k1, 1
        sw      $k1, READS_AT_END
        sltiu   $k0, $k1, MAX_END_READS
        bnez    $k0, 1f
        li      $k0, FAULT_INPUT_ENDED
        b       refuse_value
1:      jr      $ra

read_char:
        bal     next_byte
        if_equal($t0, '\r', read_char)
        move    $v0, $t0
        bgez    $t0, done
        li      $v0, '\n'               # as SPIM does
        b       done

read_string:
        blez    $a1, done
        move    $t1, $a0
        addu    $t2, $a0, $a1
        addiu   $t2, $t2, -1
1:      beq     $t1, $t2, 2f
        bal     next_byte
        bltz    $t0, 2f
        if_equal($t0, '\r', 1b)
        sb      $t0, 0($t1)
        addiu   $t1, $t1, 1
        xori    $t0, $t0, '\n'
        bnez    $t0, 1b
2:      sb      $zero, 0($t1)
        b       done

# $t1: the magnitude. $t2: 1 after a minus sign. $t4: 1 once there is a digit.
read_int:
        li      $t1, 0
        li      $t2, 0
        li      $t4, 0
1:      bal     next_byte
        bltz    $t0, 5f
        sltiu   $t3, $t0, ' ' + 1
        bnez    $t3, 1b
        if_equal($t0, '+', 2f)
        xori    $t3, $t0, '-'
        bnez    $t3, 3f
        li      $t2, 1
2:      bal     next_byte
3:      addiu   $t3, $t0, -'0'
        sltiu   $t5, $t3, 10
        beqz    $t5, 4f
        li      $t4, 1
        li      $t5, 0x7fffffff / 10 + 1
        sltu    $t5, $t1, $t5
        beqz    $t5, not_a_number
        sll     $t5, $t1, 2
        addu    $t1, $t1, $t5
        sll     $t1, $t1, 1
        addu    $t1, $t1, $t3
        b       2b
4:      beqz    $t4, not_a_number
        bltz    $t0, 5f
        if_equal($t0, '\n', 5f)
        sltiu   $t3, $t0, ' ' + 1
        beqz    $t3, not_a_number
        bal     next_byte
        b       4b
5:      li      $t3, 0x7fffffff
        addu    $t3, $t3, $t2
        sltu    $t3, $t3, $t1
        bnez    $t3, not_a_number
        negu    $v0, $t1
        movz    $v0, $t1, $t2
        b       done
not_a_number:
        refuse(FAULT_BAD_INTEGER)

# Reads up to $a2 bytes, or one line, from descriptor $a0 into $a1. $v0: their number, or -1.
read_bytes:
        move    $t5, $ra
        li      $v0, -1
        bnez    $a0, 3f
        move    $t1, $a1
        addu    $t2, $a1, $a2
        blez    $a2, 2f
1:      bal     next_byte
        bltz    $t0, 2f
        sb      $t0, 0($t1)
        addiu   $t1, $t1, 1
        if_equal($t0, '\n', 2f)
        bne     $t1, $t2, 1b
2:      subu    $v0, $t1, $a1
3:      jr      $t5

read:   bal     read_bytes
        b       done
linux_read:
        bal     read_bytes
        b       linux_result

# ---- Memory and time

sbrk:   lw      $t0, BOOT_HEAP_END
        li      $t1, DATA_BASE + DATA_SIZE
        subu    $t1, $t1, $t0
        sltu    $t1, $t1, $a0
        beqz    $t1, 1f
        move    $k1, $a0
        li      $k0, FAULT_HEAP_FULL
        b       refuse_value
1:      move    $v0, $t0
        addu    $t0, $t0, $a0
        addiu   $t0, $t0, 3
        ins     $t0, $zero, 0, 2
        sw      $t0, BOOT_HEAP_END
        b       done

linux_brk:
        lw      $v0, BOOT_HEAP_END
        li      $a3, 0
        li      $t0, DATA_BASE + DATA_SIZE
        sltu    $t0, $t0, $a0
        bnez    $t0, done
        sltu    $t0, $a0, $v0
        bnez    $t0, done
        move    $v0, $a0
        sw      $v0, BOOT_HEAP_END
        b       done

# Simulated milliseconds since reset. Dividing by 32 first keeps 37 bits of the count.
time:   lw      $t1, CONSOLE_CYCLES_HIGH
        lw      $t0, CONSOLE_CYCLES_LOW
        lw      $t2, CONSOLE_CYCLES_HIGH
        bne     $t1, $t2, time
        srl     $t0, $t0, 5
        ins     $t0, $t1, 27, 5
        li      $t1, CLOCK_HERTZ / 32000
        divu    $t0, $t1
        lw      $t1, SLEPT
        mflo    $a0
        addu    $a0, $a0, $t1
        li      $a1, 0
        b       done

sleep:  lw      $t0, SLEPT
        addu    $t0, $t0, $a0
        sw      $t0, SLEPT
        b       done

# ---- Random numbers: the 48-bit generator of java.util.Random, so a seed gives MARS's sequence

MULTIPLIER_LOW  = 0xdeece66d
MULTIPLIER_HIGH = 5

# $t0: the record of generator $a0. A new one is seeded from --seed and its id.
find_generator:
        li      $t0, GENERATORS
        li      $t2, GENERATORS + 64 * 16
1:      lw      $t1, 0($t0)
        beqz    $t1, 2f
        lw      $t1, 4($t0)
        bne     $t1, $a0, 3f
        jr      $ra
3:      addiu   $t0, $t0, 16
        bne     $t0, $t2, 1b
        move    $k1, $a0
        li      $k0, FAULT_MANY_GENERATORS
        b       refuse_value
2:      sw      $t0, 0($t0)
        sw      $a0, 4($t0)
        lw      $t1, BOOT_SEED
        li      $t2, 0x9e3779b9         # nearby seeds would give alike first numbers
        mul     $t1, $t1, $t2
        addu    $t1, $t1, $a0
        rotr    $t1, $t1, 16
        mul     $t1, $t1, $t2
# $t1: the seed.
seed_generator:
        sra     $t2, $t1, 31
        xori    $t2, $t2, MULTIPLIER_HIGH
        li      $t3, MULTIPLIER_LOW
        xor     $t1, $t1, $t3
        sw      $t1, 8($t0)
        sw      $t2, 12($t0)
        jr      $ra

# $t1: the next 32 bits of generator $t0.
next_bits:
        lw      $t1, 8($t0)
        lw      $t2, 12($t0)
        li      $t3, MULTIPLIER_LOW
        mul     $t2, $t2, $t3
        li      $t4, MULTIPLIER_HIGH
        mul     $t4, $t4, $t1
        addu    $t2, $t2, $t4
        mthi    $t2
        li      $t2, 11
        mtlo    $t2
        maddu   $t1, $t3
        mflo    $t1
        mfhi    $t2
        sw      $t1, 8($t0)
        sw      $t2, 12($t0)
        srl     $t1, $t1, 16
        ins     $t1, $t2, 16, 16
        jr      $ra

set_seed:
        bal     find_generator
        move    $t1, $a1
        bal     seed_generator
        b       done

random: bal     find_generator
        bal     next_bits
        move    $a0, $t1
        b       done

random_below:
        bgtz    $a1, 1f
        move    $k1, $a1
        li      $k0, FAULT_BAD_BOUND
        b       refuse_value
1:      bal     find_generator
        addiu   $t5, $a1, -1
2:      bal     next_bits
        and     $t2, $t5, $a1
        bnez    $t2, 3f
        multu   $t1, $a1                # a power of two takes the high bits
        mfhi    $a0
        b       done
3:      srl     $t1, $t1, 1
        divu    $t1, $a1
        mfhi    $t2
        subu    $t1, $t1, $t2
        addu    $t1, $t1, $t5
        bltz    $t1, 2b                 # from the last, incomplete run of values
        move    $a0, $t2
        b       done
