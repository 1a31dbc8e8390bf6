//! The macros. Each hands its input to one procedural macro, along with `$crate` for the expansion to refer to.

/// Assembles a file at compile time, and gives a [`Code`](crate::Code).
///
/// The path is relative to the crate's `Cargo.toml`. `%include` and `incbin` look there, and then beside the file.
/// Cargo rebuilds when any of these files changes. Operands follow the path, as they follow a string in
/// [`x86!`](crate::x86).
///
/// ```
/// static TRAMPOLINE: rasm::Code = rasm::include_x86!("examples/asm/trampoline.asm", PAGE_TABLE = const 0x1000);
/// assert_eq!(TRAMPOLINE.label("start"), Some(0));
/// ```
#[macro_export]
macro_rules! include_x86 {
    ($($input:tt)*) => {
        $crate::__expansion::expand! { $crate file () { $($input)* } }
    };
}

/// Assembles at compile time, and gives a [`Code`](crate::Code). The source starts as `bits 64` and `default rel`.
///
/// Among **tokens**, `;` or a line break ends a statement, comments and string escapes are Rust's, and a label needs
/// its colon. `const(…)` takes an integer constant, and `sym(…)` the path of a function or a static.
///
/// ```
/// const LIMIT: u32 = 21;
/// extern "sysv64" fn log(_: u32) {}
///
/// let code = rasm::x86! {
///     mov edi, const(LIMIT * 2)   // checked to fit at compile time
///     jmp sym(log)
/// };
/// assert_eq!(code.bytes()[..5], [0xBF, 42, 0, 0, 0]);
/// ```
///
/// One **string literal** is NASM's own text, with `;` comments and the spellings that Rust's lexer refuses. Named
/// operands follow it.
///
/// ```
/// let code = rasm::x86!(r"
///     bits 16
///     mov ah, 0Eh    ; the BIOS's teletype
///     mov al, LETTER
/// ", LETTER = const b'A');
/// assert_eq!(code.bytes(), [0xB4, 0x0E, 0xB0, 0x41]);
/// ```
#[macro_export]
macro_rules! x86 {
    ($($input:tt)*) => {
        $crate::__expansion::expand! { $crate code () { $($input)* } }
    };
}

/// Defines functions whose bodies are assembly, as [`x86!`](crate::x86) takes it.
///
/// Each is an ordinary `unsafe extern` function that the linker places, with no set-up at run time. It may have
/// sections of its own, call Rust through `sym(…)`, and call C through `extern`. A parameter's name stands for the
/// register or stack slot that it arrives in.
///
/// ```
/// # #[cfg(target_arch = "x86_64")] {
/// rasm::x86_fn! {
///     pub unsafe extern "C" fn add(a: u64, b: u64) -> u64 { lea rax, [a + b]; ret }
/// }
/// // SAFETY: the function only adds its arguments.
/// assert_eq!(unsafe { add(2, 3) }, 5);
/// # }
/// ```
#[macro_export]
macro_rules! x86_fn {
    ($($input:tt)*) => {
        $crate::__with_system! { $crate functions () { $($input)* } }
    };
}

/// Assembles sections and symbols for the linker, as `global_asm!` does. It takes its source as
/// [`x86!`](crate::x86) does.
///
/// Sections keep their names and attributes, `global` labels are real symbols, and `extern` reaches any symbol that the
/// program links. Other labels are private to the call.
///
/// ```
/// const SQUARES: usize = 4;
///
/// rasm::x86_global! {
///     section .rodata
///     global squares:data
///     squares:
///         db 0, 1, 4, 9
///         times const(SQUARES) - ($ - squares) db 0xFF
/// }
///
/// unsafe extern "C" {
///     safe static squares: [u8; SQUARES];
/// }
///
/// fn main() {
///     assert_eq!(squares[3], 9);
/// }
/// ```
#[macro_export]
macro_rules! x86_global {
    ($($input:tt)*) => {
        $crate::__with_system! { $crate global () { $($input)* } }
    };
}
