find_library(ELF_LIBRARY elf REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)

synapsex_library(assembler PUBLIC image isa PRIVATE ${DW_LIBRARY} ${ELF_LIBRARY})
