//! `cargo xtask drop-in [project...]`: builds projects that run `nasm` themselves, with rasm under that name.

mod crates;
mod meson;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use lexopt::{Parser, ValueExt};
use xshell::{Shell, cmd};

use crate::tools;

type Check = fn(&Stage) -> Result<()>;

const PROJECTS: [(&str, Check); 4] =
    [("meson", meson::check), ("mozjpeg", crates::mozjpeg), ("turbojpeg", crates::turbojpeg), ("isa-l", crates::isa_l)];

pub fn run(arguments: &mut Parser) -> Result<()> {
    let mut names = arguments.raw_args()?.map(|name| name.string()).collect::<Result<Vec<_>, _>>()?;
    if names.is_empty() {
        names = PROJECTS.iter().map(|project| project.0.into()).collect();
    }
    let rasm = tools::rasm()?;
    for name in names {
        let unknown = || format!("`{name}` is not among {}", PROJECTS.map(|project| project.0).join(", "));
        let (_, check) = PROJECTS.iter().find(|project| project.0 == name).with_context(unknown)?;
        let stage = Stage::new(&name, &rasm)?;
        check(&stage).with_context(|| format!("{name} does not work with rasm as `nasm`"))?;
        println!("{name} works, and rasm assembled {} files for it", stage.files_assembled()?);
    }
    Ok(())
}

/// An empty folder to build in, and a `nasm` that notes each run before it hands over to rasm.
struct Stage {
    folder: PathBuf,
}

impl Stage {
    fn new(name: &str, rasm: &Path) -> Result<Self> {
        let (shell, folder) = (tools::shell()?, tools::work_folder("drop-in")?.join(name));
        shell.remove_path(&folder)?;
        shell.change_dir(shell.create_dir(folder.join("bin"))?);
        shell.write_file("runs", "")?;
        shell.write_file("nasm", include_str!("guests/nasm.sh"))?;
        cmd!(shell, "chmod +x nasm").quiet().run()?;
        shell.copy_file(rasm, "rasm")?;
        Ok(Stage { folder })
    }

    /// Makes rasm the `nasm` that `shell` finds.
    fn install(&self, shell: &Shell) -> Result<()> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        shell.set_var(
            "PATH",
            env::join_paths([self.folder.join("bin")].into_iter().chain(env::split_paths(&inherited)))?,
        );
        // Build tools take these over `PATH`.
        shell.set_var("NASM", "nasm");
        shell.set_var("ASM_NASM", "nasm");
        Ok(())
    }

    fn files_assembled(&self) -> Result<usize> {
        Ok(fs::read_to_string(self.folder.join("bin/runs"))?.lines().filter(|run| run.contains("-o ")).count())
    }
}
