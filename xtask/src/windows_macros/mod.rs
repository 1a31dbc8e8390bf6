//! Runs `x86_fn!`, `x86_global!` and `load` under Wine, unoptimised and under LTO.

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::windows::{TARGET, rustflags, wine};
use crate::{scratch, tools};

const FILES: [(&str, &str); 3] = [
    ("src/main.rs", include_str!("program/main.rs")),
    ("src/portable.rs", include_str!("program/portable.rs")),
    ("src/runtime.rs", include_str!("program/runtime.rs")),
];

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let folder = tools::work_folder("windows-macros")?;
    let rasm = format!("rasm = {{ path = {:?}, features = [\"exec\"] }}", tools::workspace());
    let shell = scratch::create(&folder, &format!("[dependencies]\n{rasm}\n[profile.dev]\npanic = 'abort'"), &FILES)?;
    shell.set_var("CARGO_ENCODED_RUSTFLAGS", rustflags()? + "\x1f-Cllvm-args=-x86-branches-within-32B-boundaries");

    // A second profile would compile the macros again.
    for (level, lto) in [("0", "false"), ("2", "fat")] {
        shell.set_var("CARGO_PROFILE_DEV_OPT_LEVEL", level);
        shell.set_var("CARGO_PROFILE_DEV_LTO", lto);
        cmd!(shell, "cargo build --quiet --target {TARGET}").quiet().run()?;
        let printed = wine(&shell, &folder.join("target").join(TARGET).join("debug/scratch.exe"))?;
        ensure!(
            printed.lines().eq(["x86_fn! works: 42", "load works", "win64 123456 3 7"]),
            "the program printed:\n{printed}"
        );
        println!("opt-level {level}, LTO {lto}: the macros and `load` work");
    }
    Ok(())
}
