//! The layout that the interrupt stubs share with Rust. build.rs compiles this file too, to learn its offsets.

/// The state of the interrupted code, from the lowest address up.
#[repr(C)]
pub struct Frame {
    // Saved by the stub.
    pub rax: u64,
    pub rcx: u64,
    pub rdx: u64,
    pub rsi: u64,
    pub rdi: u64,
    pub r8: u64,
    pub r9: u64,
    pub r10: u64,
    pub r11: u64,
    pub vector: u64,
    // Pushed by the processor. A stub supplies the error code where there is none.
    pub error_code: u64,
    pub rip: u64,
    pub cs: u64,
    pub rflags: u64,
    pub rsp: u64,
    pub ss: u64,
}

// The processor aligns the top of the frame to 16 bytes, and the stub counts on the bottom being aligned too.
const _: () = assert!(size_of::<Frame>().is_multiple_of(16));
