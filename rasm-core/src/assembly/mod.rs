//! Runs the stages in order: the entry points, what they give back, and the front end that feeds the layout.

mod declarations;
mod directives;
mod environment;
mod frames;
mod inherited;
mod late;
mod passes;
mod statements;
mod unit;

use std::io;
use std::path::{Path, PathBuf};

use self::unit::TranslationUnit;
use crate::context::{Context, Leftovers};
use crate::diagnostic::Diagnostic;
use crate::embed::{Template, Uses};
use crate::format::Output;
use crate::host::Host;
use crate::listing;
use crate::module::Module;
use crate::options::Options;
use crate::preprocess::Pass;
use crate::source::SourceText;

/// The result of [`assemble`] or [`preprocess`].
#[derive(Debug, Default)]
pub struct Assembly {
    output: Option<Vec<u8>>,
    module: Option<Module>,
    map: Option<(PathBuf, Vec<u8>)>,
    listing: Option<listing::Finished>,
    diagnostics: Vec<Diagnostic>,
    files_read: Vec<PathBuf>,
    variables_read: Vec<String>,
    uses: Uses,
}

impl Assembly {
    fn new(mut cx: Context<'_>, output: Output, module: Option<Module>) -> Self {
        let (files_read, variables_read) = (cx.files_read.entries, cx.variables_read.entries);
        let mut assembly = Assembly { files_read, variables_read, ..Self::default() };
        if !cx.reporter.has_errors() {
            (assembly.output, assembly.map, assembly.module) = (Some(output.bytes), output.map, module);
        } else if let Some(listing) = &mut cx.listing {
            listing.forget_contents();
        }
        let listing = cx.listing.as_mut().filter(|_| cx.options.listing_details.has_diagnostics);
        assembly.diagnostics = cx.reporter.finish(&cx.sources, &cx.names, listing);
        assembly.listing = cx.listing.map(|listing| listing::Finished::new(listing, cx.sources.into_texts()));
        assembly
    }

    /// The contents of the output file, unless there was an error.
    pub fn output(&self) -> Option<&[u8]> {
        self.output.as_deref()
    }

    /// The sections, symbols and relocations, unless there was an error.
    pub fn module(&self) -> Option<&Module> {
        self.module.as_ref()
    }

    /// What a `[map]` directive asked for, and where it is to go: a file, `stdout` or `stderr`.
    pub fn map(&self) -> Option<(&Path, &[u8])> {
        self.map.as_ref().map(|(path, text)| (path.as_path(), text.as_slice()))
    }

    /// The listing, if the options asked for one. After an error it shows no bytes.
    pub fn listing(&self) -> Option<&[u8]> {
        self.listing.as_ref().map(listing::Finished::text)
    }

    /// Writes what [`Assembly::listing`] gives, if anything, without holding it all in memory.
    pub fn write_listing(&self, output: &mut dyn io::Write) -> io::Result<()> {
        self.listing.as_ref().map_or(Ok(()), |listing| listing.write(output))
    }

    /// The errors and warnings, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files that the source included or depends on, without the source itself.
    pub fn files_read(&self) -> &[PathBuf] {
        &self.files_read
    }

    /// The environment variables that the source read.
    pub fn variables_read(&self) -> &[String] {
        &self.variables_read
    }

    /// Filled only for an [`Embedding`](crate::embed::Embedding), also after an error.
    #[doc(hidden)]
    pub fn uses(&self) -> &Uses {
        &self.uses
    }

    /// The module and its template, unless there was an error.
    #[doc(hidden)]
    pub fn into_embedded(self) -> Option<(Module, Template)> {
        let mut module = self.module?;
        let template = module.template.take()?;
        Some((module, *template))
    }
}

/// Assembles `source`. `path` is what diagnostics and debug information call it; it is not opened.
///
/// ```
/// use rasm_core::{FileSystem, Format, Options};
///
/// let assembly = rasm_core::assemble("zero.asm", "bits 32\nxor eax, eax", &Options::new(Format::Bin), &FileSystem);
/// assert_eq!(assembly.output(), Some(&[0x31, 0xC0][..]));
/// ```
pub fn assemble(path: impl AsRef<Path>, source: impl AsRef<[u8]>, options: &Options, host: &dyn Host) -> Assembly {
    run(Context::new(options, host), path.as_ref(), source.as_ref().into())
}

/// For the command alone: [`assemble`] in a process that is about to end. The result has no module.
#[doc(hidden)]
pub fn assemble_and_leak(path: &Path, source: SourceText, options: &Options, host: &dyn Host) -> Assembly {
    run(Context { leftovers: Leftovers::Abandoned, ..Context::new(options, host) }, path, source)
}

fn run(mut cx: Context<'_>, path: &Path, source: SourceText) -> Assembly {
    let main = cx.sources.add(path, source);
    let mut unit = TranslationUnit::new(&cx, main);
    let (output, mut module) = passes::run(&mut cx, &mut unit).unzip();
    let uses = cx.options.embedding.as_ref().map(|_| unit.uses(&cx)).unwrap_or_default();
    if cx.leftovers == Leftovers::Abandoned {
        std::mem::forget((unit, module.take()));
    }
    Assembly { uses, ..Assembly::new(cx, output.unwrap_or_default(), module) }
}

/// Expands the macros and includes of `source`, like `-E`. The text is the result's output.
///
/// ```
/// use rasm_core::{FileSystem, Format, Options};
///
/// let result = rasm_core::preprocess("a.asm", "%define N 4\ndb N", &Options::new(Format::Bin), &FileSystem);
/// assert!(result.output().unwrap().ends_with(b"db 4\n"));
/// ```
pub fn preprocess(path: impl AsRef<Path>, source: impl AsRef<[u8]>, options: &Options, host: &dyn Host) -> Assembly {
    let mut cx = Context::new(options, host);
    let main = cx.sources.add(path.as_ref(), source.as_ref());
    let mut unit = TranslationUnit::new(&cx, main);
    unit.pass = Pass::PreprocessOnly;
    let bytes = crate::preprocess::to_text(&mut cx, main, &mut unit);
    Assembly::new(cx, Output { bytes, map: None }, None)
}
