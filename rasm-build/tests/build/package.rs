//! A package with a build script, which Cargo builds for a test.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::Folder;

pub struct Package {
    pub folder: Folder,
    name: &'static str,
}

/// What Cargo did.
pub struct Run {
    pub succeeded: bool,
    pub stdout: String,
    /// Cargo's own messages.
    pub stderr: String,
}

impl Package {
    /// `script` is the body of the build script's `main`. Packages share a target folder, so each needs its own name.
    pub fn new(name: &'static str, script: &str, files: &[(&str, &str)]) -> Package {
        let rasm_build = Path::new(env!("CARGO_MANIFEST_DIR"));
        let folder = Folder::new(&[("src/main.rs", "fn main() {}")]);
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder.write("build.rs", &format!("fn main() {{ {script} }}"));
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n\
             [build-dependencies]\nrasm-build = {{ path = {rasm_build:?} }}\n"
        );
        folder.write("Cargo.toml", &manifest);
        // With the workspace's versions, nothing has to be downloaded.
        fs::copy(rasm_build.join("../Cargo.lock"), folder.path("Cargo.lock")).unwrap();
        Package { folder, name }
    }

    pub fn cargo(&self, command: &str, variables: &[(&str, &str)]) -> Run {
        let output = Command::new(env!("CARGO"))
            .args([command, "--offline", "--verbose", "--color=never", "--message-format=json-render-diagnostics"])
            .current_dir(self.folder.path(""))
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("build-scripts"))
            .env("CARGO_INCREMENTAL", "0")
            .env_remove("CARGO_TERM_QUIET")
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { succeeded: output.status.success(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn build(&self, variables: &[(&str, &str)]) -> Run {
        let run = self.cargo("build", variables);
        assert!(run.succeeded, "{}", run.stderr);
        run
    }

    pub fn was_fresh(&self, run: &Run) -> bool {
        run.stderr.contains(&format!("Fresh {} ", self.name))
    }
}

impl Run {
    /// The package's `OUT_DIR`, which is the last one in Cargo's JSON messages.
    pub fn out_dir(&self) -> PathBuf {
        let rest = self.stdout.rsplit_once(r#""out_dir":""#).unwrap().1;
        rest.split_once('"').unwrap().0.replace(r"\\", r"\").into()
    }

    /// When the object of each source was written, by the source's stem.
    pub fn object_times(&self) -> BTreeMap<String, SystemTime> {
        let entries = fs::read_dir(self.out_dir()).unwrap().map(Result::unwrap);
        let objects = entries.filter_map(|entry| {
            let name = entry.file_name().into_string().unwrap();
            Some((name.strip_suffix(".o")?.split_once('-')?.0.into(), entry.metadata().unwrap().modified().unwrap()))
        });
        // An earlier run of the tests may have left older objects.
        let mut objects: Vec<_> = objects.collect();
        objects.sort();
        objects.into_iter().collect()
    }
}
