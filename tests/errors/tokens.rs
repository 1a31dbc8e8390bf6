use rasm::{Code, x86};

static EVERY_ERROR_AT_ONCE: Code = x86! {
    mvo eax, 1
    jmp nowhere
    db 1 2
};

static IN_A_MACRO: Code = x86! {
    %macro emit 0
        db missing
    %endmacro
    emit
};

static COMMENTS: Code = x86! {
    ret ; done
    nop ; then ret
    nop ; the answer is ready
    nop ; now align 4
};

static NO_COLON: Code = x86! {
    text db "hi"
};

static ATTRIBUTES: Code = x86! {
    #[inline] nop
    db 1 #[cfg(test)], 2
};

static NO_SECOND_ERROR: [u8; 1] = x86! { db unknown }.to_array();

fn main() {}
