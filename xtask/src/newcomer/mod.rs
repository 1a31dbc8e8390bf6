//! Follows the README as a new user would, outside the checkout and with no nasm on `PATH`.

mod path;
mod readme;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::{scratch, tools};
pub use path::hide_nasm;
use readme::{Readme, URL};

/// The packages that users depend on or install.
const PACKAGES: [&str; 6] = ["rasm", "rasm-core", "rasm-macros", "rasm-build", "nasm-rs", "rasm-cli"];

/// A dependency that wants nasm, for the README's `[patch]` to free.
const LEGACY: [(&str, &str); 4] = [
    (
        "legacy/Cargo.toml",
        "[package]\nname = 'legacy'\nedition = '2021'\n\
         [build-dependencies]\nnasm-rs = { version = '0.3', features = ['parallel'] }\n",
    ),
    (
        "legacy/build.rs",
        r#"fn main() {
            nasm_rs::compile_library("libseven.a", &["seven.asm"]).unwrap();
            println!("cargo:rustc-link-lib=static=seven");
        }"#,
    ),
    ("legacy/seven.asm", "global seven\nseven: mov eax, 7\nret\n"),
    ("legacy/src/main.rs", r#"extern "C" { fn seven() -> u32; } fn main() { print!("{}", unsafe { seven() }); }"#),
];

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let folder = tools::work_folder("newcomer")?;
    let outside = tempfile::tempdir()?;
    let shell = tools::shell()?;
    hide_nasm(&shell, &folder)?;
    let readme = Readme::new(&shell.read_file("README.md")?);

    let greeting = as_written(&shell, readme.command("cargo run")?).read()?;
    ensure!(greeting.contains("[31, C0, C3]") && greeting.contains("= 120"), "the example printed: {greeting}");
    println!("the README's example runs");

    let repository = folder.join("rasm");
    commit_checkout(&repository)?;
    let url = format!("file://{}", repository.display());
    try_snippets(&readme, &readme.manifest_tables().replace(URL, &url), &outside.path().join("git"), &folder)?;
    println!("the README's snippets work from a git URL");

    install(&shell, &readme.command("cargo install")?.replace(URL, &url), outside.path(), &folder)?;
    println!("`cargo install` gives the command");

    let unpacked = outside.path().join("unpacked");
    unpack_packages(&repository, &unpacked)?;
    let tables = depend_on_packages(&readme.manifest_tables(), &unpacked);
    try_snippets(&readme, &tables, &outside.path().join("packages"), &folder)?;
    println!("the README's snippets work from the unpacked packages");
    Ok(())
}

fn as_written<'a>(shell: &'a Shell, command: &str) -> Cmd<'a> {
    shell.cmd("sh").args(["-c", command]).env("CARGO_TERM_QUIET", "true").quiet()
}

/// Makes a repository of the checkout as it is now, with its uncommitted changes.
fn commit_checkout(repository: &Path) -> Result<()> {
    let shell = tools::shell()?;
    let checkout = tools::workspace();
    shell.remove_path(repository)?;
    shell.change_dir(shell.create_dir(repository)?);
    cmd!(shell, "git init --quiet --initial-branch=main").quiet().run()?;
    cmd!(shell, "git --work-tree {checkout} add --all").quiet().run()?;
    cmd!(shell, "git -c user.name=xtask -c user.email=xtask@example.com commit --quiet -m Snapshot").quiet().run()?;
    Ok(cmd!(shell, "git reset --quiet --hard").quiet().run()?)
}

/// The snippets check their own results, so it is enough that they run.
fn try_snippets(readme: &Readme, tables: &str, project: &Path, folder: &Path) -> Result<()> {
    let files = readme.files();
    for needed in ["build.rs", "src/main.rs"] {
        ensure!(files.iter().any(|file| file.0 == needed), "the README has no block that starts `// {needed}`");
    }
    let tables = format!("members = ['legacy']\n\n{tables}");
    let shell = scratch::create(project, &tables, &[&files[..], &LEGACY].concat())?;
    shell.set_var("CARGO_TARGET_DIR", folder.join("target"));
    hide_nasm(&shell, folder)?;
    cmd!(shell, "cargo run --quiet").quiet().run()?;
    ensure!(cmd!(shell, "cargo run --quiet --package legacy").read()? == "7", "the `[patch]` gave wrong code");
    Ok(())
}

fn install(shell: &Shell, command: &str, root: &Path, folder: &Path) -> Result<()> {
    let _directory = shell.push_dir(root);
    as_written(shell, command)
        .env("CARGO_INSTALL_ROOT", root)
        .env("CARGO_TARGET_DIR", folder.join("target"))
        // Optimising would take minutes and show nothing more.
        .envs([("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"), ("CARGO_PROFILE_RELEASE_LTO", "off")])
        .run()?;
    shell.write_file("halt.asm", "cli\nhlt\n")?;
    cmd!(shell, "{root}/bin/rasm halt.asm -o halt.bin").quiet().run()?;
    ensure!(shell.read_binary_file("halt.bin")? == [0xFA, 0xF4], "the installed command gave wrong code");
    Ok(())
}

fn unpack_packages(repository: &Path, unpacked: &Path) -> Result<()> {
    let shell = tools::shell()?;
    shell.change_dir(repository);
    shell.set_var("CARGO_TARGET_DIR", repository.join("target"));
    let selection = PACKAGES.map(|name| format!("--package={name}"));
    cmd!(shell, "cargo package --quiet --no-verify --allow-dirty {selection...}").quiet().run()?;
    for name in PACKAGES {
        let pattern = format!("{}/target/package/{name}-[0-9]*.crate", repository.display());
        let archive = glob::glob(&pattern)?.next().with_context(|| format!("`{name}` was not packaged"))??;
        let package = shell.create_dir(unpacked.join(name))?;
        cmd!(shell, "tar xf {archive} --strip-components=1 --directory {package}").quiet().run()?;
        ensure!(!package.join("tests").exists(), "the package `{name}` holds test data");
        for file in ["LICENSE-MIT", "LICENSE-APACHE", "README.md"] {
            ensure!(package.join(file).is_file(), "the package `{name}` lacks {file}");
        }
    }
    Ok(())
}

/// Turns each git dependency into a path. Packages name each other by version alone, so those are patched too.
fn depend_on_packages(tables: &str, unpacked: &Path) -> String {
    let path = |name: &str| format!("path = {:?}", unpacked.join(name));
    let lines = tables.lines().map(|line| {
        let name = line.split(' ').next().unwrap_or_default();
        line.replace(&format!("git = \"{URL}\""), &path(name)) + "\n"
    });
    let patches = ["rasm-core", "rasm-macros", "rasm-build"].map(|name| format!("{name} = {{ {} }}\n", path(name)));
    lines.collect::<String>().replace("[patch.crates-io]\n", &format!("[patch.crates-io]\n{}", patches.concat()))
}
