; The header that a multiboot loader looks for. Nothing refers to it.

MAGIC         equ 1BAD_B002h
HAS_ADDRESSES equ 1 << 16

extern image_start, image_end, bss_end, start

section .multiboot align=4
header:
    dd MAGIC, HAS_ADDRESSES, -(MAGIC + HAS_ADDRESSES)
    dd header, image_start, image_end, bss_end, start
