//! Links a release build statically on GNU/Linux. On a small file, loading libraries takes a quarter of the time.
//!
//! Rust's own switch for this, `crt-static`, cannot be set by a package. So the linker gets a folder in which each
//! system library that rustc names leads to its archive.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each shared library, and the archives that take its place.
const ARCHIVES: &[(&str, &str)] = &[
    ("c", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a"),
    ("dl", "-l:libdl.a"),
    ("gcc_s", "-l:libgcc_eh.a"),
    ("m", "-l:libm.a"),
    ("pthread", "-l:libpthread.a"),
    ("rt", "-l:librt.a"),
    ("util", "-l:libutil.a"),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // The folder's name must fit in a directive.
    let folder = env::var("OUT_DIR").ok().filter(|folder| !folder.contains('\n'));
    let Some(folder) = folder.map(PathBuf::from).filter(|_| is_plain_release()) else { return Ok(()) };
    for (library, archives) in ARCHIVES {
        fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({archives})\n"))?;
    }
    // Sorted, each module's functions lie together, and a run touches fewer pages.
    let arguments =
        [format!("-L{}", folder.display()), "-static".into(), "-no-pie".into(), "-Wl,--sort-section=name".into()];
    if makes_working_programs(&arguments, &folder)? {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
    Ok(())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Whoever sets flags or a linker, as distributions do, decides how to link.
fn is_plain_release() -> bool {
    variable("PROFILE") == "release"
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("TARGET") == variable("HOST")
        && ["CARGO_ENCODED_RUSTFLAGS", "RUSTC_LINKER"].iter().all(|name| variable(name).is_empty())
}

/// Some systems have the archives in a package of their own.
fn makes_working_programs(arguments: &[String], folder: &Path) -> io::Result<bool> {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(&source, "fn main() { println!() }")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(source).arg("-o").arg(&program).args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    Ok(rustc.output()?.status.success() && Command::new(program).output().is_ok_and(|run| run.status.success()))
}
