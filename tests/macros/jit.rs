//! Text that is assembled and loaded at run time.

use rasm::rasm_core::{Assembly, FileSystem, Format, Options, assemble};
use rasm::{LoadError, load_module};

use crate::load::call;

fn assembled(source: &str, format: Format) -> Assembly {
    assemble("jit.asm", source, &Options::new(format), &FileSystem)
}

fn first_message(source: &str) -> String {
    assembled(source, Format::Image).diagnostics()[0].message().into()
}

#[test]
fn a_module_runs_with_its_constants_variables_and_externals() {
    extern "sysv64" fn square(value: u64) -> u64 {
        value * value
    }
    let source = "
        global entry:function
        extern square
        entry: add rdi, [offset]
               add [total], rdi
               mov rdi, [total]
               jmp square wrt ..plt
        section .rodata
        offset: dq 1
        section .bss
        total: resq 1";
    let assembly = assembled(source, Format::Image);
    let loaded = load_module(assembly.module().unwrap(), |_| Some(square as *const () as u64)).unwrap();
    drop(assembly);
    assert_eq!([call(&loaded, 2), call(&loaded, 1)], [9, 25]);
}

#[test]
fn a_call_reaches_an_address_that_is_written_as_a_number() {
    extern "sysv64" fn negate(value: u64) -> u64 {
        value.wrapping_neg()
    }
    let assembly = assembled(&format!("entry: jmp {:p}", negate as *const ()), Format::Image);
    assert_eq!(call(&load_module(assembly.module().unwrap(), |_| None).unwrap(), u64::MAX), 1);
}

#[test]
fn an_unknown_external_is_named_with_its_line() {
    let assembly = assembled("extern missing\ncall missing", Format::Image);
    let error = load_module(assembly.module().unwrap(), |_| None).unwrap_err();
    assert_eq!(error.to_string(), "jit.asm:2: no address was given for `missing`");
}

#[test]
fn a_module_of_another_format_is_refused() {
    let assembly = assembled("dq $", Format::Bin);
    assert_eq!(load_module(assembly.module().unwrap(), |_| None).unwrap_err(), LoadError::NotAnImage);
}

#[test]
fn an_image_refuses_what_no_loader_can_do() {
    assert_eq!(first_message("section .x exec write"), "section `.x` cannot be both `exec` and `write`");
    assert_eq!(first_message("common block 8"), "`block` is a common symbol, and no linker is there to allocate it");
    assert!(first_message("nop\nsection .x start=1<<40\nnop").starts_with("the gap before this section is too large"));
}
