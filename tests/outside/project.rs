//! A crate in a scratch folder. All of them share one target folder, so that rasm is compiled once.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const RASM: &str = env!("CARGO_MANIFEST_DIR");

pub struct Project(&'static str);

fn root() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside")
}

pub fn target() -> PathBuf {
    root().join("target")
}

impl Project {
    /// `tables` goes on from the manifest's dependency on rasm.
    pub fn new(name: &'static str, tables: &str) -> Self {
        let project = Project(name);
        project.write("Cargo.toml", &project.manifest(tables));
        // With the workspace's versions, Cargo has every dependency already.
        fs::copy(Path::new(RASM).join("Cargo.lock"), project.folder().join("Cargo.lock")).unwrap();
        project
    }

    pub fn manifest(&self, tables: &str) -> String {
        let package = format!("[package]\nname = \"{}\"\nedition = \"2024\"\n[workspace]", self.0);
        format!("{package}\n[dependencies]\nrasm = {{ path = {RASM:?}, features = [\"exec\"] }}\n{tables}")
    }

    pub fn folder(&self) -> PathBuf {
        root().join(self.0)
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// What the crate's program prints.
    pub fn run(&self, variables: &[(&str, &str)]) -> String {
        self.cargo("run", variables)
    }

    pub fn cargo(&self, command: &str, variables: &[(&str, &str)]) -> String {
        self.cargo_with(&[command], variables)
    }

    pub fn cargo_with(&self, arguments: &[&str], variables: &[(&str, &str)]) -> String {
        let output = Command::new(env!("CARGO"))
            .args(["--quiet", "--offline"])
            .args(arguments)
            .current_dir(self.folder())
            .env("CARGO_TARGET_DIR", target())
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "in {}:\n{}",
            self.folder().display(),
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }
}
