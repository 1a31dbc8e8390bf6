ENTRY(start)

SECTIONS {
    . = 1M;
    image_start = .;
    .multiboot : { *(.multiboot) }
    .text : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data : { *(.data .data.* .got .got.*) }
    image_end = .;
    .bss : { *(.bss .bss.*) }
    bss_end = .;
}
