ENTRY(_start)
SECTIONS {
    . = 0xFFFFFFFF80100000;
    .text : { *(.multiboot) *(.text.boot) *(.text .text.*) *(.rodata .rodata.*) *(.values) }
    . = 0xFFFFFFFF80200000;
    .bss (NOLOAD) : { *(.bss .bss.*) }
    /DISCARD/ : { *(.note.*) *(.eh_frame*) }
}
