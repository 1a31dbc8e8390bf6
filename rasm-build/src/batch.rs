//! One run of a [`Build`]: its settings, resolved against Cargo's, and the jobs that share them.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use rasm_core::flags::{self, Request};
use rasm_core::{Format, Options, Style};

use crate::builder::{Argument, Build};
use crate::cargo::{self, Cargo};
use crate::error::{Cause, Error};
use crate::inputs::{self, Inputs, Reader};
use crate::job::Job;
use crate::parallel;
use crate::paths::{self, Paths, digest};
use crate::record::Record;
use crate::target::{self, Target};

pub(crate) struct Batch {
    pub paths: Paths,
    /// Where the output goes.
    pub directory: PathBuf,
    /// Portable paths, each only once.
    pub sources: Vec<PathBuf>,
    pub options: Options,
    pub style: Style,
    pub listing: Option<PathBuf>,
    pub time: SystemTime,
    /// The digest of all that decides the output, apart from what a source reads.
    pub recipe: u64,
    cargo: Cargo,
}

impl Batch {
    pub fn for_flat_binary(build: &Build) -> Result<Batch, Error> {
        let batch = Batch::new(build, Options::new(Format::Bin))?;
        match (batch.options.format(), batch.sources.len()) {
            (Format::Bin, 1) => Ok(batch),
            (Format::Bin, count) => Err(Cause::FileCount { product: "a flat binary", count }.into()),
            (format, _) => Err(Cause::ObjectAsFlat(format.name()).into()),
        }
    }

    /// `kept_in` is the name of the library, if the linker is to keep all of it.
    pub fn for_objects(build: &Build, target: &Target, kept_in: Option<&str>) -> Result<Batch, Error> {
        let format =
            Batch::named_format(build).or(target.format()).ok_or_else(|| Cause::NotX86(target.name.clone()))?;
        let mut options = target.options(format, kept_in.is_some(), build.cargo())?;
        options.debug_info(build.debug.unwrap_or_else(cargo::wants_debug_info)).debug_directory(".").cet(build.cet);
        match build.unwind {
            None if target.has_os => options.unwind_by_default(),
            wanted => options.unwind(wanted.unwrap_or(false)),
        };
        if let Some(library) = kept_in {
            options.link_once(library);
        }
        if build.platform_underscore && target::has_underscores(format) {
            options.global_prefix("_");
        }
        Batch::new(build, options)
    }

    /// The format that `-f` asks for, in whatever spelling. The other settings follow it, so the flags are tried first.
    fn named_format(build: &Build) -> Option<Format> {
        let (paths, mut options) = (Paths::new(build.base_dir.as_deref()), Options::new(Format::Image));
        // What is wrong with the flags shows when they are applied.
        _ = flags::parse(words(&build.arguments, &paths), &mut options, &Reader::new(&paths, SystemTime::UNIX_EPOCH));
        Some(options.format()).filter(|&format| format != Format::Image)
    }

    fn new(build: &Build, options: Options) -> Result<Batch, Error> {
        let (paths, cargo) = (Paths::new(build.base_dir.as_deref()), build.cargo());
        let directory = paths.output_directory(build.out_dir.as_deref())?;
        let mut sources = Vec::new();
        for source in build.files.iter().map(|file| paths.portable(file)) {
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        let (style, time) = (Style::Plain, build_time(cargo)?);
        let mut batch = Batch { paths, directory, sources, options, style, listing: None, time, recipe: 0, cargo };
        batch.apply(&build.arguments)?;
        // The build script holds the assembler, so a new script may assemble differently.
        let assembler = env::current_exe().and_then(fs::metadata).and_then(|metadata| metadata.modified()).ok();
        batch.recipe = digest((assembler, time, format!("{:?}", (&batch.options, batch.style, &batch.listing))));
        Ok(batch)
    }

    fn apply(&mut self, arguments: &[Argument]) -> Result<(), Error> {
        let reader = Reader::new(&self.paths, self.time);
        let requests = flags::parse(words(arguments, &self.paths), &mut self.options, &reader);
        inputs::watch(&reader.take_inputs(), &self.paths, self.cargo);
        for request in requests.map_err(Cause::Flag)? {
            match request {
                Request::Warning(text) => cargo::warn(&text),
                Request::Style(style) => self.style = style,
                Request::Listing(path) if self.sources.len() <= 1 => self.listing = Some(path),
                Request::Listing(_) => {
                    return Err(Cause::FileCount { product: "a listing", count: self.sources.len() }.into());
                }
                other => return Err(Cause::UselessFlag(why_useless(&other)).into()),
            }
        }
        Ok(())
    }

    /// A job for each source. The name of its object tells it from that of any other source or settings.
    pub fn object_jobs(&self) -> Vec<Job> {
        let settings = format!("{:?}", self.options);
        let job = |source: &PathBuf| {
            let output = self.directory.join(paths::unique_stem(source, &settings) + ".o");
            Job { source: source.clone(), output, rust_module: None }
        };
        self.sources.iter().map(job).collect()
    }

    /// Runs every job, even after one has failed, and reports on them in their order.
    pub fn run(&self, jobs: &[Job]) -> Result<Vec<Record>, Error> {
        let outcomes: Vec<OnceLock<_>> = jobs.iter().map(|_| OnceLock::new()).collect();
        // The largest go first, so that no thread is left alone with one at the end.
        let mut queue: Vec<usize> = (0..jobs.len()).collect();
        let size = |job: &Job| fs::metadata(self.paths.real(&job.source)).map_or(0, |metadata| metadata.len());
        queue.sort_by_key(|&index| Reverse(size(&jobs[index])));
        let next = AtomicUsize::new(0);
        parallel::run(jobs.len(), &|| {
            while let Some(&index) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                outcomes[index].get_or_init(|| jobs[index].run(self));
            }
        });

        let (mut records, mut errors, mut all_inputs) = (Vec::new(), Vec::new(), Inputs::new());
        for (mut record, result) in outcomes.into_iter().filter_map(OnceLock::into_inner) {
            record.warnings.iter().for_each(|warning| cargo::warn(warning));
            all_inputs.append(&mut record.inputs);
            errors.extend(result.err());
            records.push(record);
        }
        inputs::watch(&all_inputs, &self.paths, self.cargo);
        if errors.is_empty() { Ok(records) } else { Err(Cause::Several(errors).into()) }
    }
}

/// The command line that NASM would be given.
fn words(arguments: &[Argument], paths: &Paths) -> Vec<OsString> {
    let mut words = Vec::new();
    for argument in arguments {
        match argument {
            Argument::Flag(flag) => words.push(flag.into()),
            Argument::Include(directory) => {
                let directory = paths.portable(directory);
                // The package's own directory is always searched.
                if !directory.as_os_str().is_empty() {
                    words.extend(["-I".into(), directory.into()]);
                }
            }
        }
    }
    words
}

/// The time that the date macros show. It is never the clock's, so that every run gives the same output.
fn build_time(cargo: Cargo) -> Result<SystemTime, Error> {
    let variable = "SOURCE_DATE_EPOCH";
    let Some(value) = cargo.variable(variable) else { return Ok(SystemTime::UNIX_EPOCH) };
    let time = value.parse().ok().and_then(|seconds| SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds)));
    time.ok_or_else(|| Cause::Malformed { variable, value, expected: "a number of seconds" }.into())
}

fn why_useless(request: &Request) -> &'static str {
    match request {
        Request::Input(_) => "the name of a source: call `Build::file`",
        Request::Output(_) => "`-o`: call `Build::out_dir`",
        Request::Preprocess => "`-E`: the `rasm` command shows preprocessed text",
        Request::MessageFile(_) | Request::MessagesToStdout => "`-Z` or `-s`: messages go to Cargo",
        Request::Help | Request::Version => "`-h` or `-v`: they assemble nothing",
        _ => "the `-M` flags: Cargo is told of every file that is read",
    }
}
