//! Sources that Rust's own macros make, and `#[cfg(…)]`.

use rasm::x86;

#[test]
fn rusts_macros_make_the_source() {
    macro_rules! load {
        ($register:ident, $value:literal) => {
            x86!(concat!(
                "mov ",
                stringify!($register),
                ", ",
                $value,
                '\n',
                "db ",
                -0x10,
                ", '",
                env!("CARGO_PKG_NAME"),
                "'"
            ))
        };
    }
    assert_eq!(load!(eax, 7), x86! { mov eax, 7; db -16, "rasm" });
    assert_eq!(x86!("nop", core::concat!("db ", "N"), "ret", N = const 1), x86! { nop; db 1; ret });
}

#[test]
fn include_str_starts_from_the_rust_file_and_keeps_the_files_lines() {
    let code = x86!(include_str!("asm/main.asm"), VALUE = const 3);
    assert_eq!(code, rasm::include_x86!(concat!("tests/macros/", "asm/main.asm"), VALUE = const 3));
    assert_eq!((code.relocations()[0].file().ends_with("main.asm"), code.relocations()[0].line()), (true, 5));
}

#[test]
fn a_file_among_strings_keeps_its_lines_and_its_folder() {
    let code = x86!("%define VALUE 3", include_str!("asm/main.asm"), "%undef VALUE");
    assert_eq!(code, x86!(include_str!("asm/main.asm"), VALUE = const 3));
    assert_eq!((code.relocations()[0].file().ends_with("main.asm"), code.relocations()[0].line()), (true, 5));
}

#[test]
fn a_condition_covers_a_statement_or_a_group() {
    let code = x86! {
        #[cfg(test)]
        db 1
        #[cfg(not(test))] db const(MISSING); db 2
        #[cfg(test)] #[cfg(any())]
        db 9
        #[cfg(test)] {
            db 3
            #[cfg(any())] { db 9; db 9 }
            db 4
        }
        #[cfg(any())]
        {vex3} vaddps xmm0, xmm0, xmm0
        last: #[cfg(all())] db 5
    };
    assert_eq!((code.bytes(), code.label("last")), (&[1, 2, 3, 4, 5][..], Some(4)));
}

#[test]
fn a_condition_covers_a_string_or_a_named_operand() {
    let code = x86!(
        #[cfg(any())]
        "db 9",
        "%ifndef GONE\n db N\n %endif",
        #[cfg(test)] N = const 1,
        #[cfg(not(test))] N = const 2,
        #[cfg(any())] GONE = sym missing,
    );
    assert_eq!(code.bytes(), [1]);
}
