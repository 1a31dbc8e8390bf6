//! What the example prints.

use std::process::Command;

#[test]
fn it_prints_the_bytes_and_the_dot_product() {
    let printed = String::from_utf8(Command::new(env!("CARGO_BIN_EXE_hello")).output().unwrap().stdout).unwrap();
    assert!(printed.starts_with("x86! { xor eax, eax; ret } = [31, C0, C3]\n"), "{printed}");
    assert_eq!(printed.ends_with(" = 120\n"), cfg!(target_arch = "x86_64"), "{printed}");
}
