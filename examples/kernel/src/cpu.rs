//! The processor's control bits, and instructions that Rust has no words for.

pub const CR0_PROTECTED: u32 = 1 << 0;
pub const CR0_PAGING: u32 = 1 << 31;
pub const CR4_PAE: u32 = 1 << 5;

pub const EFER: u32 = 0xC000_0080;
pub const EFER_SYSCALL: u32 = 1 << 0;
pub const EFER_LONG_MODE: u32 = 1 << 8;

// A parameter's name is the register that it arrives in, at the width of its type.
rasm::x86_fn! {
    pub unsafe extern "C" fn write_port(port: u16, value: u8) {
        mov dx, port
        mov al, value
        out dx, al
        ret
    }

    pub unsafe extern "C" fn write_msr(register: u32, value: u64) {
        mov ecx, register
        mov rax, value
        mov rdx, value
        shr rdx, 32
        wrmsr
        ret
    }

    pub unsafe extern "C" fn forget_translations() {
        mov rax, cr3
        mov cr3, rax
        ret
    }

    pub unsafe extern "C" fn halt() -> ! {
        cli
        hlt
        jmp $$
    }
}
