//! Brings the output of one source up to date.

use std::fs;
use std::path::{Path, PathBuf};

use rasm_core::{Assembly, Binding, Host, Place, Severity, assemble};

use crate::batch::Batch;
use crate::error::{Cause, Error};
use crate::inputs::Reader;
use crate::paths::{self, digest};
use crate::record::Record;
use crate::{flat, keep};

pub(crate) struct Job {
    /// A portable path.
    pub source: PathBuf,
    pub output: PathBuf,
    /// Where the Rust module of a flat binary goes.
    pub rust_module: Option<PathBuf>,
}

impl Job {
    /// The record names the inputs even after a failure, so that Cargo watches the file that needs mending.
    pub fn run(&self, batch: &Batch) -> (Record, Result<(), Error>) {
        let reader = Reader::new(&batch.paths, batch.time);
        let recipe = digest((batch.recipe, &self.source));
        let record_path = self.output.with_extension("record");
        if let Some(record) = fs::read(&record_path).ok().and_then(|bytes| Record::from_bytes(&bytes))
            && record.recipe == recipe
            && self.output_digest() == Some(record.output)
            && reader.finds_unchanged(&record.inputs)
        {
            return (record, Ok(()));
        }
        let mut record = Record { recipe, ..Record::default() };
        let result = self.assemble(batch, &reader, &mut record);
        record.inputs = reader.take_inputs();
        let result = result.and_then(|()| paths::write(&record_path, &record.to_bytes()));
        (record, result)
    }

    fn output_digest(&self) -> Option<u64> {
        let rust_module = self.rust_module.as_ref().map(fs::read).transpose().ok()?;
        Some(digest((fs::read(&self.output).ok()?, rust_module)))
    }

    fn assemble(&self, batch: &Batch, reader: &Reader, record: &mut Record) -> Result<(), Error> {
        let text = reader.read(&self.source, u64::MAX).map_err(|error| Cause::Read(self.source.clone(), error))?;
        let mut options = batch.options.clone();
        // NASM does not look beside the source, but `compile` has no other way to find a file there.
        if let Some(directory) = self.source.parent().filter(|directory| *directory != Path::new("")) {
            options.include_directory(directory);
        }
        let assembly = assemble(&self.source, text, &options, reader);

        let mut errors = Vec::new();
        for diagnostic in assembly.diagnostics() {
            let list = if diagnostic.severity() == Severity::Error { &mut errors } else { &mut record.warnings };
            list.push(diagnostic.render(batch.style));
        }
        let (Some(output), Some(module)) = (assembly.output(), assembly.module()) else {
            return Err(Cause::Source(errors.join("\n\n")).into());
        };

        paths::write(&self.output, output)?;
        if let Some(path) = &self.rust_module {
            let file = self.output.file_name().unwrap_or_default().to_string_lossy();
            paths::write(path, flat::rust_module(module, &file, output.len()).as_bytes())?;
        }
        self.write_reports(batch, &assembly)?;
        record.output = self.output_digest().unwrap_or_default();
        let globals = module.symbols().iter().filter(|symbol| symbol.binding() == Binding::Global);
        for symbol in globals.filter(|symbol| !matches!(symbol.place(), Place::External | Place::Alias(..))) {
            record.symbols.push(symbol.name().into());
            // Another object's definition satisfies a reference to a common symbol.
            if !matches!(symbol.place(), Place::Common(_)) && keep::can_name(symbol.name()) {
                record.handle.get_or_insert_with(|| symbol.name().into());
            }
        }
        Ok(())
    }

    fn write_reports(&self, batch: &Batch, assembly: &Assembly) -> Result<(), Error> {
        if let (Some(path), Some(text)) = (&batch.listing, assembly.listing()) {
            paths::write(&batch.directory.join(path), text)?;
        }
        match assembly.map() {
            // The standard output belongs to Cargo's directives.
            Some((path, text)) if path == Path::new("stdout") || path == Path::new("stderr") => {
                paths::write(&self.output.with_extension("map"), text)
            }
            Some((path, text)) => paths::write(&batch.directory.join(path), text),
            None => Ok(()),
        }
    }
}
