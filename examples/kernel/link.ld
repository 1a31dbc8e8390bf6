/* The kernel is loaded at 1 MiB, and runs KERNEL_BASE higher. src/boot.rs exports that constant. */
ENTRY(_start)

SECTIONS {
    . = KERNEL_BASE + 1M;
    .multiboot : AT(1M) { *(.multiboot) }
    .text : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data : { *(.data .data.* .got .got.*) }
    image_end = .;
    .bss : { *(.bss .bss.*) }
    bss_end = .;
}
