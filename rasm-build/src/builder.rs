//! The builder, and the three things that it makes: objects, a library and a flat binary.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::batch::Batch;
use crate::cargo::Cargo;
use crate::error::Error;
use crate::job::Job;
use crate::target::Target;
use crate::{library, paths};

/// A part of the command line that NASM would be given.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Include(PathBuf),
    Flag(String),
}

/// Assembles files into a linked library, into objects or into a flat binary.
///
/// ```
/// # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doctests/package.rs"))(&["asm/blur.asm", "asm/scale.asm"]);
/// rasm_build::Build::new()
///     .files(["asm/blur.asm", "asm/scale.asm"])
///     .include("asm/include")
///     .define("PIC", None)
///     .compile("simd");
/// ```
#[derive(Clone, Debug)]
pub struct Build {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) debug: Option<bool>,
    pub(crate) out_dir: Option<PathBuf>,
    pub(crate) platform_underscore: bool,
    pub(crate) cet: bool,
    pub(crate) unwind: Option<bool>,
    pub(crate) archiver: Option<PathBuf>,
    pub(crate) keep_unused: bool,
    /// Where relative paths start, if not at the package.
    pub(crate) base_dir: Option<PathBuf>,
    /// Whether a library keeps the members that it has, but for those of the same names.
    pub(crate) appends: bool,
    target: Option<String>,
    cargo_metadata: bool,
}

impl Default for Build {
    fn default() -> Self {
        Build::new()
    }
}

impl Build {
    /// A build with no files, for Cargo's target and profile.
    pub fn new() -> Self {
        Build {
            files: Vec::new(),
            arguments: Vec::new(),
            debug: None,
            out_dir: None,
            platform_underscore: false,
            cet: false,
            unwind: None,
            base_dir: None,
            appends: false,
            target: None,
            archiver: None,
            keep_unused: true,
            cargo_metadata: true,
        }
    }

    /// Adds a source file. One that is added twice counts once.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.files([path])
    }

    /// Adds several source files.
    pub fn files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.files.extend(paths.into_iter().map(|path| path.as_ref().into()));
        self
    }

    /// Adds a directory to search for `%include` and `incbin` files, like `-I`.
    ///
    /// The package's directory is searched before these, and the source's own directory after them.
    pub fn include(&mut self, directory: impl AsRef<Path>) -> &mut Self {
        self.arguments.push(Argument::Include(directory.as_ref().into()));
        self
    }

    /// Defines a single-line macro, like `-D`. The value is source text, or `None` for an empty macro.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        match value.into() {
            Some(value) => self.flag(&format!("-D{name}={value}")),
            None => self.flag(&format!("-D{name}")),
        }
    }

    /// Defines a single-line macro as a Rust value, such as a size or an offset.
    ///
    /// ```
    /// # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doctests/package.rs"))(&["context.asm"]);
    /// rasm_build::Build::new().file("context.asm").define_value("SLOT_SIZE", size_of::<u64>()).compile("context");
    /// ```
    pub fn define_value(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.flag(&format!("-D{name}={value}"))
    }

    /// Adds one argument of NASM's command line, such as `-O1`, `-w+all` or `-Pconfig.inc`.
    ///
    /// A flag and its value may be two calls. `-f` overrides the target's format.
    pub fn flag(&mut self, flag: &str) -> &mut Self {
        match flag.strip_prefix("-I").or(flag.strip_prefix("-i")).map(str::trim_start) {
            Some(directory) if !directory.is_empty() => return self.include(directory),
            _ => self.arguments.push(Argument::Flag(flag.into())),
        }
        self
    }

    /// Sets whether objects get debug information. By default they do if Cargo's profile has it.
    pub fn debug(&mut self, wanted: bool) -> &mut Self {
        self.debug = Some(wanted);
        self
    }

    /// Sets whether `global`, `extern` and `common` names get the underscore that Rust's and C's have on Apple's
    /// systems and on 32-bit Windows, so that one source serves every target. It is off by default.
    pub fn platform_underscore(&mut self, wanted: bool) -> &mut Self {
        self.platform_underscore = wanted;
        self
    }

    /// Sets whether [`compile`](Self::compile) has the linker keep what nothing refers to, such as a multiboot header.
    /// It is on by default. Turn it off to let the linker drop the files that a program does not use.
    pub fn keep_unused(&mut self, wanted: bool) -> &mut Self {
        self.keep_unused = wanted;
        self
    }

    /// Sets whether objects get unwind tables, so that panics, debuggers and profilers get through their functions.
    ///
    /// By default the code in `.text` does, if the target has an operating system. `true` covers every section.
    pub fn unwind(&mut self, wanted: bool) -> &mut Self {
        self.unwind = Some(wanted);
        self
    }

    /// Sets whether ELF objects declare that their code works under Intel's CET. It is off by default, and one object
    /// without the mark turns CET off for the whole program.
    ///
    /// The code is not checked. Each target of an indirect call or jump must start with `endbr64` or `endbr32`, and each
    /// `ret` must go back to its `call`.
    pub fn cet(&mut self, wanted: bool) -> &mut Self {
        self.cet = wanted;
        self
    }

    /// For the nasm-rs stand-in alone: relative paths start at the working directory, and a library is added to.
    #[doc(hidden)]
    pub fn as_nasm_rs(&mut self) -> &mut Self {
        (self.base_dir, self.appends) = (Some(".".into()), true);
        self
    }

    /// Sets the target, such as `i686-pc-windows-msvc`, in place of Cargo's.
    pub fn target(&mut self, target: &str) -> &mut Self {
        self.target = Some(target.into());
        self
    }

    /// Sets the directory for the output, in place of `OUT_DIR`.
    pub fn out_dir(&mut self, directory: impl AsRef<Path>) -> &mut Self {
        self.out_dir = Some(directory.as_ref().into());
        self
    }

    /// Has this program make the library, as setting `AR` does. By default rasm writes it.
    pub fn archiver(&mut self, program: impl AsRef<Path>) -> &mut Self {
        self.archiver = Some(program.as_ref().into());
        self
    }

    /// Sets whether Cargo is told what to link and what to watch. It is on by default. Warnings are always shown.
    pub fn cargo_metadata(&mut self, wanted: bool) -> &mut Self {
        self.cargo_metadata = wanted;
        self
    }

    /// Assembles the files into the static library `name` and links it into the crate. On an error it ends the build
    /// script.
    ///
    /// ```
    /// # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doctests/package.rs"))(&["boot.asm", "interrupts.asm"]);
    /// rasm_build::Build::new().files(["boot.asm", "interrupts.asm"]).compile("boot");
    /// ```
    pub fn compile(&self, name: &str) {
        self.try_compile(name).unwrap_or_else(|error| error.exit());
    }

    /// Like [`compile`](Self::compile), but returns an error.
    ///
    /// ```
    /// # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doctests/package.rs"))(&["fast.asm"]);
    /// rasm_build::Build::new().file("fast.asm").try_compile("fast")?;
    /// # Ok::<(), rasm_build::Error>(())
    /// ```
    pub fn try_compile(&self, name: &str) -> Result<(), Error> {
        paths::check_name(name)?;
        let target = Target::new(self.target.as_deref())?;
        library::make(self, &target, &Batch::for_objects(self, &target, self.keep_unused.then_some(name))?, name)
    }

    /// Assembles the files and returns the paths of their objects, in the same order. Nothing is linked.
    ///
    /// ```
    /// # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doctests/package.rs"))(&["idct.asm"]);
    /// let objects = rasm_build::Build::new().file("idct.asm").compile_objects()?;
    /// let mut library = cc::Build::new();
    /// library.file("decoder.c").objects(objects);
    /// # Ok::<(), rasm_build::Error>(())
    /// ```
    pub fn compile_objects(&self) -> Result<Vec<PathBuf>, Error> {
        let batch = Batch::for_objects(self, &Target::new(self.target.as_deref())?, None)?;
        let jobs = batch.object_jobs();
        batch.run(&jobs)?;
        Ok(jobs.into_iter().map(|job| job.output).collect())
    }

    /// Assembles the one file into the flat binary `name.bin`, and returns its path. On an error it ends the build
    /// script.
    ///
    /// Beside the binary goes `name.rs`, which has `BYTES`, `ORIGIN` and the modules `labels` and `constants`. Use it
    /// as `mod mbr { include!(concat!(env!("OUT_DIR"), "/mbr.rs")); }`.
    ///
    /// ```
    /// # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doctests/package.rs"))(&["mbr.asm"]);
    /// rasm_build::Build::new().file("mbr.asm").flat("mbr");
    /// ```
    pub fn flat(&self, name: &str) -> PathBuf {
        self.try_flat(name).unwrap_or_else(|error| error.exit())
    }

    /// Like [`flat`](Self::flat), but returns an error.
    ///
    /// ```
    /// # let directory = tempfile::tempdir()?;
    /// # let source = directory.path().join("halt.asm");
    /// std::fs::write(&source, "cli\nhlt")?;
    /// let binary = rasm_build::Build::new().file(&source).out_dir(&directory).try_flat("halt")?;
    /// assert_eq!(std::fs::read(binary)?, [0xFA, 0xF4]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn try_flat(&self, name: &str) -> Result<PathBuf, Error> {
        paths::check_name(name)?;
        let batch = Batch::for_flat_binary(self)?;
        let output = batch.directory.join(format!("{name}.bin"));
        let rust_module = Some(output.with_extension("rs"));
        batch.run(&[Job { source: batch.sources[0].clone(), output: output.clone(), rust_module }])?;
        Ok(output)
    }

    pub(crate) fn cargo(&self) -> Cargo {
        Cargo { metadata: self.cargo_metadata }
    }
}
