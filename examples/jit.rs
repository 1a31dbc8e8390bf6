//! Compiles a polynomial to machine code at run time, and calls it.

#![allow(unsafe_code)]

use std::error::Error;

use rasm::rasm_core::{FileSystem, Format, Options, Style, assemble};

/// Horner's rule, with the coefficients from the highest power down.
fn compile(coefficients: &[i32]) -> String {
    let steps = coefficients.iter().map(|coefficient| format!("imul rax, rcx\nadd rax, {coefficient}\n"));
    format!("evaluate:\nxor eax, eax\n{}ret", steps.collect::<String>())
}

fn main() -> Result<(), Box<dyn Error>> {
    let assembly = assemble("polynomial.asm", compile(&[2, -3, 7]), &Options::new(Format::Image), &FileSystem);
    for diagnostic in assembly.diagnostics() {
        eprintln!("{}", diagnostic.render(Style::Plain));
    }
    let loaded = rasm::load_module(assembly.module().ok_or("the source has errors")?, |_| None)?;
    // SAFETY: the code takes an integer in rcx, gives one in rax, and changes no other register.
    let evaluate: extern "win64" fn(i64) -> i64 = unsafe { loaded.function("evaluate") }.ok_or("no entry point")?;
    println!("2x² - 3x + 7 at x = 5 is {}", evaluate(5));
    Ok(())
}
