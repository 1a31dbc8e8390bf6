//! Keeps the place of the checkout out of the output, and names and writes the output files.
//!
//! The assembler sees only portable paths: relative to the package, or starting with `$OUT_DIR`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::error::{Cause, Error};

const GENERATED: &str = "$OUT_DIR";

pub(crate) struct Paths {
    package: PathBuf,
    generated: Option<PathBuf>,
}

impl Paths {
    /// The paths of the package that Cargo is building.
    pub fn package() -> Paths {
        let directory = |variable| env::var_os(variable).map(PathBuf::from);
        Paths { package: directory("CARGO_MANIFEST_DIR").unwrap_or_default(), generated: directory("OUT_DIR") }
    }

    /// The directory for the output: `chosen`, or else Cargo's. It is made if need be.
    pub fn output_directory(&self, chosen: Option<&Path>) -> Result<PathBuf, Error> {
        let directory = chosen.or(self.generated.as_deref());
        let directory = self.package.join(directory.ok_or(Cause::Unset { variable: "OUT_DIR", method: "out_dir" })?);
        fs::create_dir_all(&directory).map_err(Error::writing(&directory))?;
        Ok(directory)
    }

    pub fn portable(&self, path: &Path) -> PathBuf {
        match self.generated.as_ref().and_then(|generated| path.strip_prefix(generated).ok()) {
            Some(rest) => Path::new(GENERATED).join(rest),
            None => path.strip_prefix(&self.package).unwrap_or(path).into(),
        }
    }

    pub fn real(&self, portable: &Path) -> PathBuf {
        match (portable.strip_prefix(GENERATED), &self.generated) {
            (Ok(rest), Some(generated)) => generated.join(rest),
            _ => self.package.join(portable),
        }
    }

    /// Whether the build script itself made the file. Watching such a file would rerun the script on every build.
    pub fn is_generated(&self, path: &Path) -> bool {
        self.portable(path).starts_with(GENERATED)
    }
}

pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn fits_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '+' | '.')
}

/// A name that recalls `source`, and differs for each path and for each value of `settings`.
pub(crate) fn unique_stem(source: &Path, settings: &str) -> String {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let stem: String = stem.chars().filter(|&character| fits_name(character)).take(64).collect();
    format!("{stem}-{:016x}", digest((source, settings)))
}

/// Refuses a name that cannot be part of a file's name, a directive and a Rust string.
pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    if name.is_empty() || !name.chars().all(fits_name) {
        return Err(Cause::Name(name.into()).into());
    }
    Ok(())
}

/// Replaces a file in one step, so that an interrupted build leaves nothing half written.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(".partial");
    // A device or a pipe, such as `/dev/null` given for a listing, must stay what it is.
    let written = if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        fs::write(path, contents)
    } else {
        fs::write(&partial, contents)
            .and_then(|()| fs::rename(&partial, path))
            .inspect_err(|_| drop(fs::remove_file(&partial)))
    };
    written.map_err(Error::writing(path))
}
