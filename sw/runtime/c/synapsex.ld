/* Code and data go in on-chip RAM. NPU_EXTERNAL puts a variable in external memory. */
ENTRY(__start)
EXTERN(__start)

MEMORY {
  text (rx) : ORIGIN = 0x00400000, LENGTH = 2M
  external (rw) : ORIGIN = 0x50000000, LENGTH = 256M
  data (rw) : ORIGIN = 0x10010000, LENGTH = 4M - 64K
}

SECTIONS {
  .text : { *(.text .text.*) } > text
  .MIPS.abiflags : { *(.MIPS.abiflags) } > text
  .data : {
    *(.rodata .rodata.* .data .data.*)
    . = ALIGN(4);
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __init_array_end = .;
    . = ALIGN(16);
    _gp = . + 0x7ff0;
    *(.sdata .sdata.*)
  } > data
  .bss : { *(.sbss .sbss.* .scommon) *(.bss .bss.* COMMON) } > data
  .external : { *(.external) } > external
  /DISCARD/ : { *(.reginfo .pdr .comment) }
}
