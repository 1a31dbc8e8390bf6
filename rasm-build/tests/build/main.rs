//! Tests of rasm-build, called directly and from real build scripts.

mod errors;
mod flat;
mod libraries;
mod objects;
mod package;
mod scripts;

use std::fs;
use std::path::PathBuf;

use rasm_build::Build;
use tempfile::TempDir;

const LINUX: &str = "x86_64-unknown-linux-gnu";

/// A temporary folder of sources.
struct Folder(TempDir);

impl Folder {
    fn new(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// A build of these files for Linux, into `out`.
    fn build(&self, names: &[&str]) -> Build {
        let mut build = Build::new();
        build.files(names.iter().map(|name| self.path(name))).out_dir(self.path("out")).target(LINUX).debug(false);
        build
    }
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is missing from:\n{text}");
}
