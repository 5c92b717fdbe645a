# RUN hands the NPU a list of raw descriptors, which docs/npu.md explains. This list loads a matrix
# and a vector into the scratchpad, multiplies them and stores the sums.
#   synapsex run asm/descriptors.asm --dump sums:8
        .include "synapsex.inc"
K = 4
N = 2
LOCAL_INPUT   = 0                       # addresses in the scratchpad
LOCAL_WEIGHTS = 256
LOCAL_SUMS    = 512

        .macro  transfer(%operation, %from, %to, %bytes)
here:   descriptor_operation(here, %operation)
        descriptor_items(here, 1)
        descriptor_bytes(here, %bytes)
        descriptor_source(here, %from)
        descriptor_destination(here, %to)
        end_descriptor(here)
        .end_macro

        OP_NEUR RUN list
        lw      $t0, sums
        lw      $t1, sums + 4
        add     $t9, $t0, $t1
        halt

        .data
input:  .byte   1, 2, 3, 4
weights: .byte  10, -1                  # K rows of N
        .byte   20, -2
        .byte   30, -3
        .byte   40, -4
sums:   .word   0 : N                   # 300, -30

        .balign NPU_RECORD_BYTES
list:   transfer(NPU_LOAD, input, LOCAL_INPUT, K)
        transfer(NPU_LOAD, weights, LOCAL_WEIGHTS, K * N)

# A dense layer is a 1x1 convolution of one pixel.
dense:  descriptor_operation(dense, NPU_MATRIX)
        descriptor_flags(dense, NPU_FLAG_LOCAL_WEIGHTS | NPU_FLAG_WIDE_OUTPUT)
        descriptor_items(dense, 1)
        descriptor_source(dense, LOCAL_INPUT)
        descriptor_source_stride(dense, K)
        descriptor_second(dense, LOCAL_WEIGHTS)
        descriptor_second_stride(dense, N)
        descriptor_destination(dense, LOCAL_SUMS)
        descriptor_destination_stride(dense, 4 * N)
        descriptor_in_height(dense, 1)
        descriptor_in_width(dense, 1)
        descriptor_in_channels(dense, K)
        descriptor_out_height(dense, 1)
        descriptor_out_width(dense, 1)
        descriptor_out_channels(dense, N)
        descriptor_kernel_height(dense, 1)
        descriptor_kernel_width(dense, 1)
        descriptor_stride_y(dense, 1)
        descriptor_stride_x(dense, 1)
        descriptor_scale(dense, 1)
        end_descriptor(dense)

        transfer(NPU_STORE, LOCAL_SUMS, sums, 4 * N)
        .space  SIZEOF_DESCRIPTOR       # all zero: the end
