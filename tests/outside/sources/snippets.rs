//! Each part of the macro API, as the manual shows it.

use alloc::collections::BTreeMap;

use rasm::{Code, include_x86, x86};

const LIMIT: u32 = 21;

static ZERO: Code = x86! { xor eax, eax; ret };

static SECTOR: [u8; 512] = x86!(r"
    bits 16
    org 7C00h
    mov ah, 0Eh    ; the BIOS's teletype
    times 510-($-$$) db 0
    dw 0AA55h
").to_array();

static TRAMPOLINE: Code = include_x86!("asm/trampoline.asm");

const CALLER: Code = x86! { extern log; mov edi, const(LIMIT * 2); call log; done: ret };
const DONE: usize = CALLER.label("done").unwrap();

const SLOTS: usize = 3;
const SLED: Code = x86! { times const(SLOTS) nop; end: ret };

pub fn check() {
    assert_eq!((SLED.bytes(), SLED.label("end")), (&[0x90, 0x90, 0x90, 0xC3][..], Some(3)));
    assert_eq!(ZERO.bytes(), [0x31, 0xC0, 0xC3]);
    assert_eq!((&SECTOR[..3], &SECTOR[510..]), (&[0xB4, 0x0E, 0][..], &[0x55, 0xAA][..]));
    assert_eq!(TRAMPOLINE.bytes(), [0xEB, 0xFE]);
    assert_eq!((DONE, CALLER.relocations()[0].offset()), (10, 6));

    let (mut buffer, addresses) = ([0; 11], BTreeMap::from([("log", 0x8100)]));
    CALLER.link_into(&mut buffer, 0x8000, |name| addresses.get(name).copied()).unwrap();
    assert_eq!(buffer, [0xBF, 42, 0, 0, 0, 0xE8, 0xF6, 0, 0, 0, 0xC3]);

    #[cfg(target_arch = "x86_64")]
    run();
}

#[cfg(target_arch = "x86_64")]
fn run() {
    rasm::x86_fn! {
        %macro finish 0
            ret
        %endmacro

        pub unsafe extern "C" fn add(a: u64, b: u64) -> u64 { lea rax, [a + b]; finish }
        pub unsafe extern "sysv64" fn scale<const N: u32>(x: u32) -> u32 { imul eax, x, const(N); finish }
        unsafe extern "sysv64" fn identity(value: u32) -> u32 { mov eax, edi; ret }
    }
    assert_eq!(unsafe { (add(2, 3), scale::<6>(7)) }, (5, 42));

    let addresses = BTreeMap::from([("log", identity as *const () as u64)]);
    let loaded = CALLER.load(|name| addresses.get(name).copied()).unwrap();
    let caller: extern "sysv64" fn() -> u32 = unsafe { core::mem::transmute(loaded.start()) };
    assert_eq!(caller(), 42);
}
