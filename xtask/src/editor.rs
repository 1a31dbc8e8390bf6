//! Opens the examples in rust-analyzer, which must find nothing wrong with them, and still know their types.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{rustlib, scratch, tools};

/// The folders whose Rust files use the macros, each with the root of its crate, or none if each file is one.
const SOURCES: [(&str, Option<&str>); 3] =
    [("examples", None), ("examples/hello/src", Some("main.rs")), ("examples/kernel/src", Some("main.rs"))];

/// Each line of `main` has one mistake that only the expansions' types can show.
const MISTAKES: &str = r#"rasm::x86_fn! {
    unsafe extern "C" fn add(a: u64, b: u64) -> u64 {
        lea rax, [a + b]
        ret
    }
}

fn main() {
    unsafe { add(1) };
    let _: bool = unsafe { add(1, 2) };
    rasm::x86! { nop }.no_such_method();
}
"#;

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let folder = tools::work_folder("editor")?;
    let mut manifest = format!("[dependencies]\nrasm = {{ path = {:?}, features = [\"jit\"] }}\n", tools::workspace());
    let shell = scratch::create(&folder, "", &[])?;
    shell.remove_path("src")?;
    shell.write_file("src/mistakes.rs", MISTAKES)?;
    let mut roots = vec![Path::new("src/mistakes.rs").to_owned()];
    for (source, root) in SOURCES {
        let copy = Path::new("src").join(source.replace('/', "-"));
        let files = copy_rust_files(&shell, &tools::workspace().join(source), &copy, root.is_some())?;
        roots.extend(root.map_or(files, |root| vec![root.into()]).iter().map(|file| copy.join(file)));
    }
    for (index, root) in roots.iter().enumerate() {
        manifest += &format!("[[bin]]\nname = \"program{index}\"\npath = {root:?}\n");
    }
    let shell = scratch::create(&folder, &manifest, &[])?;

    let report = diagnostics(&shell)?;
    let (expected, others): (Vec<&str>, Vec<&str>) =
        report.iter().map(|it| &**it).partition(|it| it.contains("mistakes.rs"));
    ensure!(others.is_empty(), "rust-analyzer finds fault with the examples:\n{}", others.join("\n"));
    ensure!(expected.len() == 3, "rust-analyzer should find three mistakes, and finds:\n{}", expected.join("\n"));
    println!(
        "rust-analyzer finds nothing in {} examples, and the mistakes in calls of the macros' results",
        roots.len() - 1
    );
    Ok(())
}

/// Gives the names of the files directly in `from`.
fn copy_rust_files(shell: &Shell, from: &Path, to: &Path, with_folders: bool) -> Result<Vec<std::path::PathBuf>> {
    let mut names = Vec::new();
    for path in shell.read_dir(from)? {
        let name = path.strip_prefix(from)?;
        if path.is_dir() && with_folders {
            copy_rust_files(shell, &path, &to.join(name), true)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            shell.write_file(to.join(name), shell.read_file(&path)?)?;
            names.push(name.into());
        }
    }
    Ok(names)
}

/// What it finds in the programs, one a line.
fn diagnostics(shell: &Shell) -> Result<Vec<String>> {
    // rustup's proxy of this name fails unless its component is installed.
    let debian = Path::new("/usr/bin/rust-analyzer");
    let analyzer =
        if debian.is_file() { debian.into() } else { tools::program("rust-analyzer", "Debian's rust-web-analyzer")? };
    let server = Path::new(&cmd!(shell, "rustc --print sysroot").read()?).join("libexec/rust-analyzer-proc-macro-srv");
    let library = rustlib::sysroot_with("src/rust/library", "rust-src")?.join("lib/rustlib/src/rust/library");
    let command = cmd!(shell, "{analyzer} diagnostics . --proc-macro-srv {server}").env("RUST_SRC_PATH", library);
    let output = command.ignore_status().output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(printed.contains("diagnostic scan complete"), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    // It also goes through rasm's own crates, and counts the code that a `cfg` leaves out.
    let findings = printed.lines().filter_map(|line| Some(line.split_once("at crate program")?.1));
    let findings = findings.filter(|finding| !finding.contains("inactive-code"));
    Ok(findings.map(String::from).collect())
}
