//! The assembler's view of the outside world, which notes everything that is read.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rasm_core::{FileSystem, Host};

use crate::cargo::Cargo;
use crate::paths::{Paths, digest};

/// Something that an output depends on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Input {
    /// The first `limit` bytes of a file.
    File {
        path: PathBuf,
        limit: u64,
    },
    Variable(String),
}

/// The digest of each input. That one was absent counts too: a new file can hide another further down the search path.
pub(crate) type Inputs = BTreeMap<Input, Option<u64>>;

pub(crate) struct Reader<'a> {
    paths: &'a Paths,
    time: SystemTime,
    inputs: RefCell<Inputs>,
}

impl<'a> Reader<'a> {
    pub fn new(paths: &'a Paths, time: SystemTime) -> Self {
        Reader { paths, time, inputs: RefCell::default() }
    }

    /// What has been read since the last call.
    pub fn take_inputs(&self) -> Inputs {
        self.inputs.take()
    }

    /// Whether reading `inputs` again gives what it gave before.
    pub fn finds_unchanged(&self, inputs: &Inputs) -> bool {
        for input in inputs.keys() {
            match input {
                Input::File { path, limit } => drop(self.read(path, *limit)),
                Input::Variable(name) => drop(self.variable(name)),
            }
        }
        self.take_inputs() == *inputs
    }

    fn note(&self, input: Input, contents: Option<&[u8]>) {
        self.inputs.borrow_mut().entry(input).or_insert_with(|| contents.map(digest));
    }
}

impl Host for Reader<'_> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let contents = FileSystem.read(&self.paths.real(path), limit);
        self.note(Input::File { path: path.into(), limit }, contents.as_deref().ok());
        contents
    }

    fn variable(&self, name: &str) -> Option<Vec<u8>> {
        let value = FileSystem.variable(name);
        self.note(Input::Variable(name.into()), value.as_deref());
        value
    }

    fn now(&self) -> SystemTime {
        self.time
    }
}

/// Has Cargo rerun the build script when one of `inputs` changes.
pub(crate) fn watch(inputs: &Inputs, paths: &Paths, cargo: Cargo) {
    for (input, digest) in inputs {
        match input {
            // Cargo takes a file that does not exist as changed on every build.
            Input::File { path, .. } if digest.is_none() || paths.is_generated(path) => {}
            Input::File { path, .. } => cargo.watch_file(&paths.for_cargo(path)),
            Input::Variable(name) => cargo.watch_variable(name),
        }
    }
}
