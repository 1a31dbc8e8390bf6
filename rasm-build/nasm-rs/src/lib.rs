//! A stand-in for nasm-rs 0.3 that assembles with rasm, for use in `[patch.crates-io]`.
//!
//! Like nasm-rs, it leaves `rustc-link-lib` and `rerun-if-changed` to the build script:
//!
//! ```
//! # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/doctests/package.rs"))(&["src/idct.asm"]);
//! nasm_rs::Build::new().file("src/idct.asm").include("src").compile("idct").unwrap();
//! println!("cargo:rustc-link-lib=static=idct");
//! ```

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Assembles `files` into the static library `output`.
///
/// ```
/// # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/doctests/package.rs"))(&["idct.asm"]);
/// nasm_rs::compile_library("libidct.a", &["idct.asm"]).unwrap();
/// ```
pub fn compile_library(output: &str, files: &[&str]) -> Result<(), String> {
    compile_library_args(output, files, &[])
}

/// Assembles `files` into the static library `output`, with NASM's flags `args`.
///
/// ```
/// # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/doctests/package.rs"))(&["idct.asm"]);
/// nasm_rs::compile_library_args("libidct.a", &["idct.asm"], &["-DPIC"]).unwrap();
/// ```
pub fn compile_library_args<P: AsRef<Path>>(output: &str, files: &[P], args: &[&str]) -> Result<(), String> {
    args.iter().fold(Build::new().files(files), |build, flag| build.flag(flag)).compile(output)
}

/// Assembles files into objects or a static library.
#[derive(Clone, Debug)]
pub struct Build {
    inner: rasm_build::Build,
    files: Vec<PathBuf>,
    target: Option<String>,
    out_dir: Option<PathBuf>,
    archiver: Option<PathBuf>,
    archiver_is_msvc: Option<bool>,
}

impl Default for Build {
    fn default() -> Self {
        Build::new()
    }
}

impl Build {
    /// A build with no files, for Cargo's target and profile.
    pub fn new() -> Self {
        let mut inner = rasm_build::Build::new();
        // One `rerun-if-changed` would stop Cargo from watching the whole package, which the script may count on.
        inner.cargo_metadata(false).keep_unused(false).unwind(nasmenv_asks_for_unwind()).as_nasm_rs();
        Build { inner, files: Vec::new(), target: None, out_dir: None, archiver: None, archiver_is_msvc: None }
    }

    /// Adds a source file.
    pub fn file<P: AsRef<Path>>(&mut self, path: P) -> &mut Self {
        let path = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(path);
        let path = std::path::absolute(&path).unwrap_or(path);
        if !self.files.contains(&path) {
            self.inner.file(&path);
            self.files.push(path);
        }
        self
    }

    /// Adds several source files.
    pub fn files<P: AsRef<Path>, I: IntoIterator<Item = P>>(&mut self, paths: I) -> &mut Self {
        paths.into_iter().fold(self, Build::file)
    }

    /// Adds a directory to search for included files.
    pub fn include<P: AsRef<Path>>(&mut self, directory: P) -> &mut Self {
        self.inner.include(directory);
        self
    }

    /// Defines a single-line macro.
    pub fn define<'a, V: Into<Option<&'a str>>>(&mut self, name: &str, value: V) -> &mut Self {
        self.inner.define(name, value);
        self
    }

    /// Sets whether objects get debug information. By default they do if Cargo's profile has it.
    pub fn debug(&mut self, wanted: bool) -> &mut Self {
        self.inner.debug(wanted);
        self
    }

    /// Adds one argument of NASM's command line.
    pub fn flag(&mut self, flag: &str) -> &mut Self {
        self.inner.flag(flag);
        self
    }

    /// Sets the target, in place of Cargo's.
    pub fn target(&mut self, target: &str) -> &mut Self {
        self.target = Some(target.into());
        self.inner.target(target);
        self
    }

    /// Sets the directory for the output, in place of `OUT_DIR`.
    pub fn out_dir<P: AsRef<Path>>(&mut self, directory: P) -> &mut Self {
        self.out_dir = Some(directory.as_ref().into());
        self.inner.out_dir(directory);
        self
    }

    /// Has this program make the library. By default rasm writes it.
    pub fn archiver<P: AsRef<Path>>(&mut self, program: P) -> &mut Self {
        self.archiver = Some(program.as_ref().into());
        self
    }

    /// Says whether the archiver takes the command line of Microsoft's `lib`. An archiver whose command line is not the
    /// target's usual one is not run: rasm writes the library.
    pub fn archiver_is_msvc(&mut self, is_msvc: bool) -> &mut Self {
        self.archiver_is_msvc = Some(is_msvc);
        self
    }

    /// Has no effect, because no nasm is run.
    pub fn nasm<P: AsRef<Path>>(&mut self, _program: P) -> &mut Self {
        self
    }

    /// Has no effect: rasm takes the input of NASM's releases up to 3.02, and reports any line that it cannot assemble.
    pub fn min_version(&mut self, _major: usize, _minor: usize, _micro: usize) -> &mut Self {
        self
    }

    /// Makes the static library `name`, which may also be written `libname.a` or `name.lib`, and adds its directory to
    /// the linker's search path. If the library is there already, the files are added to it.
    pub fn compile(&mut self, name: &str) -> Result<(), String> {
        let unix_name = name.strip_prefix("lib").and_then(|name| name.strip_suffix(".a"));
        let name = unix_name.or(name.strip_suffix(".lib")).unwrap_or(name);
        // The library takes these objects as they are, with no second assembly.
        self.compile_objects()?;

        let mut inner = self.inner.clone();
        let target_is_msvc =
            self.target.clone().or(env::var("TARGET").ok()).is_some_and(|name| name.ends_with("-msvc"));
        let archiver_is_msvc = self.archiver_is_msvc.unwrap_or(cfg!(target_env = "msvc"));
        if let Some(archiver) = self.archiver.as_ref().filter(|_| archiver_is_msvc == target_is_msvc) {
            inner.archiver(archiver);
        }
        inner.try_compile(name).map_err(report)?;
        if let Some(directory) = self.out_dir.clone().or(env::var_os("OUT_DIR").map(PathBuf::from)) {
            // Cargo would take what follows a line break for a directive.
            let Some(directory) = directory.to_str().filter(|text| !text.contains('\n')) else {
                return Err(format!("Cargo cannot be told of the directory {directory:?}"));
            };
            println!("cargo:rustc-link-search={directory}");
        }
        Ok(())
    }

    /// Assembles the files and returns the paths of their objects.
    pub fn compile_objects(&mut self) -> Result<Vec<PathBuf>, String> {
        let objects = self.inner.compile_objects().map_err(report)?;
        // nasm-rs names the object of `a.asm` just `a.o`, and some scripts look for it there.
        for (file, object) in self.files.iter().zip(&objects) {
            let plain = object.with_file_name(file.file_name().unwrap_or_default()).with_extension("o");
            fs::copy(object, &plain).map_err(|error| format!("cannot write `{}`: {error}", plain.display()))?;
        }
        Ok(objects)
    }
}

/// `NASMENV` is how the user of a crate passes a flag to its assembler. Its first character may be a separator.
fn nasmenv_asks_for_unwind() -> bool {
    let flags = env::var("NASMENV").unwrap_or_default();
    flags.split(flags.chars().next().filter(|&first| first != '-').unwrap_or(' ')).any(|flag| flag == "--unwind")
}

/// Prints an error as nasm would have, because some scripts drop the one that they are given.
fn report(error: rasm_build::Error) -> String {
    eprintln!("{error}");
    error.to_string()
}
