//! What the command line and `NASMENV` ask for, and the file names that follow from it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rasm_core::flags::{self, Request};
use rasm_core::{FileSystem, Format, Options};

use crate::error::Error;
use crate::makefile::{Dialect, Rule, Target};
use crate::messages::Messages;
use crate::output::Destination;

/// Where flags ask for several tasks, the one that is listed last here is done.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    Assemble,
    Preprocess,
    ListDependencies,
    Version,
    Help,
}

pub struct Invocation {
    pub task: Task,
    pub options: Options,
    input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub listing: Option<PathBuf>,
    pub rule: Rule,
    wants_dependencies: bool,
    dependency_file: Option<PathBuf>,
}

impl Invocation {
    /// Reads the flags. Those that concern messages go to `messages`.
    pub fn from_environment(messages: &mut Messages) -> Result<Self, Error> {
        let standing = env::var_os("NASMENV").unwrap_or_default();
        let arguments = standing_arguments(&standing.to_string_lossy()).into_iter().chain(env::args_os().skip(1));
        let mut options = Options::new(Format::Bin);
        options.debug_directory(env::current_dir().unwrap_or_else(|_| ".".into()));
        let requests = flags::parse(arguments, &mut options, &FileSystem).map_err(Error::Flag)?;
        let mut invocation = Invocation {
            task: Task::Assemble,
            options,
            input: None,
            output: None,
            listing: None,
            rule: Rule::default(),
            wants_dependencies: false,
            dependency_file: None,
        };
        for request in requests {
            invocation.take(request, messages)?;
        }
        if let Some(input) = &invocation.input {
            messages.redirect_if(|destination| destination.check_against(&[input]))?;
        }
        Ok(invocation)
    }

    fn take(&mut self, request: Request, messages: &mut Messages) -> Result<(), Error> {
        match request {
            Request::Input(path) => set_once(&mut self.input, path, Error::SecondInput)?,
            Request::Output(path) => set_once(&mut self.output, path, Error::SecondOutput)?,
            Request::Listing(path) => self.listing = Some(path),
            Request::Preprocess => self.task = self.task.max(Task::Preprocess),
            Request::DependenciesOnly => self.task = self.task.max(Task::ListDependencies),
            Request::Version => self.task = self.task.max(Task::Version),
            Request::Help => self.task = Task::Help,
            Request::Dependencies => self.wants_dependencies = true,
            Request::DependencyFile(path) => self.dependency_file = Some(path),
            Request::Target(text) => self.rule.target = Some(Target::Verbatim(text)),
            Request::QuotedTarget(path) => self.rule.target = Some(Target::File(path)),
            Request::PhonyTargets => self.rule.phony_targets = true,
            Request::WatcomMake => self.rule.dialect = Dialect::Watcom,
            Request::Style(style) => messages.style = Some(style),
            Request::MessageFile(path) => messages.request(Destination::File(path)),
            Request::MessagesToStdout => messages.request(Destination::Stdout),
            Request::Warning(text) => messages.warning(&text),
            _ => messages.warning(&format_args!("{request:?} has no effect")),
        }
        Ok(())
    }

    pub fn input(&self) -> Result<&Path, Error> {
        self.input.as_deref().ok_or(Error::NoInput)
    }

    /// The name after `-o`, or else the input's with the format's extension.
    pub fn output_path(&self, messages: &mut Messages) -> Result<PathBuf, Error> {
        if let Some(path) = &self.output {
            return Ok(path.clone());
        }
        let input = self.input()?;
        let path = input.with_extension(self.options.format().extension());
        if path != input {
            return Ok(path);
        }
        if self.task == Task::Assemble {
            messages.warning(&"the output would get the input's name, so it goes to `nasm.out`");
        }
        Ok("nasm.out".into())
    }

    pub fn dependency_destination(&self) -> Result<Option<Destination>, Error> {
        if !self.wants_dependencies && self.task != Task::ListDependencies {
            return Ok(None);
        }
        Ok(Some(match (&self.dependency_file, &self.output) {
            (Some(path), _) if path == Path::new("-") => Destination::Stdout,
            (Some(path), _) => Destination::File(path.clone()),
            (None, _) if !self.wants_dependencies => Destination::Stdout,
            (None, Some(output)) => Destination::File(OsString::from_iter([output.as_os_str(), ".d".as_ref()]).into()),
            (None, None) => Destination::File(self.input()?.with_extension("d")),
        }))
    }
}

fn set_once(slot: &mut Option<PathBuf>, path: PathBuf, twice: fn(PathBuf, PathBuf) -> Error) -> Result<(), Error> {
    match slot.replace(path.clone()) {
        Some(first) => Err(twice(first, path)),
        None => Ok(()),
    }
}

/// Splits `NASMENV` at spaces, or at its first character if that is not `-`, so that a value can hold spaces.
fn standing_arguments(text: &str) -> Vec<OsString> {
    let separator = text.chars().next().filter(|&first| first != '-').unwrap_or(' ');
    text.split(separator).filter(|word| !word.is_empty()).map(OsString::from).collect()
}
