//! A scratch folder to run the command in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub const RASM: &str = env!("CARGO_BIN_EXE_rasm");

pub struct Folder(tempfile::TempDir);

/// A finished run.
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// A folder with these files, each given by its name and text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Folder(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into()
    }

    /// The names in the folder, sorted and joined by spaces.
    pub fn names(&self) -> String {
        let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
        let mut names: Vec<String> = fs::read_dir(self.0.path()).unwrap().map(name).collect();
        names.sort();
        names.join(" ")
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("NASMENV").env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    /// Runs rasm with arguments that are separated by spaces.
    pub fn rasm(&self, arguments: &str) -> Run {
        Run::of(self.command(RASM).args(arguments.split_whitespace()))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Checks that the run succeeded with no message, and gives what it printed.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (Some(0), ""));
        self.stdout
    }

    #[track_caller]
    pub fn fails_with(self, message: &str) {
        assert!(self.code == Some(1) && self.stderr.contains(message), "exit {:?}: {}", self.code, self.stderr);
    }
}
