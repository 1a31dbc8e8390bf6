//! What the pages of loaded code forbid. Each fault ends a copy of this test program.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use rasm::{Loaded, x86};

const CHILD: &str = "RASM_TEST_FAULT";
/// SIGBUS on macOS, and SIGSEGV.
const FAULTS: [i32; 2] = [10, 11];

fn run(loaded: &Loaded, label: &str) {
    // SAFETY: the code takes and gives nothing.
    unsafe { loaded.function::<extern "sysv64" fn()>(label) }.unwrap()();
}

/// Whether `action` faults, in a process that runs only the calling test.
fn faults(action: impl FnOnce(Loaded)) -> bool {
    if std::env::var_os(CHILD).is_some() {
        let code = x86! {
            write_code: mov byte [write_code], 0x90; ret
            write_constant: mov byte [constant], 0; ret
            write_variable: mov byte [variable], 0; ret
            run_constant: jmp constant
            run_variable: jmp variable
            section .rodata; constant: ret
            section .data; variable: ret
        };
        action(code.load(|_| None).unwrap());
        std::process::exit(0);
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let child =
        Command::new(std::env::current_exe().unwrap()).args(["--exact", &test]).env(CHILD, "1").output().unwrap();
    let faulted = child.status.signal().is_some_and(|signal| FAULTS.contains(&signal));
    assert!(faulted || child.status.success(), "{child:?}");
    faulted
}

#[test]
fn writing_code_faults() {
    assert!(faults(|loaded| run(&loaded, "write_code")));
}

#[test]
fn writing_a_constant_faults() {
    assert!(faults(|loaded| run(&loaded, "write_constant")));
}

#[test]
fn writing_a_variable_does_not() {
    assert!(!faults(|loaded| run(&loaded, "write_variable")));
}

#[test]
fn running_a_constant_faults() {
    assert!(faults(|loaded| run(&loaded, "run_constant")));
}

#[test]
fn running_a_variable_faults() {
    assert!(faults(|loaded| run(&loaded, "run_variable")));
}

#[test]
fn the_pages_are_gone_after_a_drop() {
    assert!(faults(|loaded| {
        let variable = loaded.address("variable").unwrap();
        drop(loaded);
        // SAFETY: the read is meant to end the process.
        unsafe { std::arch::asm!("cmp byte ptr [{}], 0", in(reg) variable) };
    }));
}
