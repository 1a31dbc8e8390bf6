//! Keeps the place of the checkout out of the output, and names and writes the output files.
//!
//! The assembler sees only portable paths: relative to the package, or starting with `$OUT_DIR`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::error::{Cause, Error};

const GENERATED: &str = "$OUT_DIR";

pub(crate) struct Paths {
    /// The absolute path of the directory that relative paths start from.
    base: PathBuf,
    /// The package's directory as Cargo gave it, from which a build script may have made its paths.
    package: PathBuf,
    is_based_on_package: bool,
    generated: Option<PathBuf>,
}

impl Paths {
    /// The paths of the package that Cargo is building. They start from `base`, if that is another directory.
    pub fn new(base: Option<&Path>) -> Paths {
        let directory = |variable| env::var_os(variable).map(PathBuf::from);
        let package = directory("CARGO_MANIFEST_DIR").unwrap_or_default();
        let elsewhere = base.filter(|base| base.canonicalize().ok() != package.canonicalize().ok());
        Paths {
            base: absolute(elsewhere.unwrap_or(&package)),
            is_based_on_package: elsewhere.is_none(),
            package,
            generated: directory("OUT_DIR"),
        }
    }

    /// The directory for the output: `chosen`, or else Cargo's. It is made if need be.
    pub fn output_directory(&self, chosen: Option<&Path>) -> Result<PathBuf, Error> {
        let directory = chosen.or(self.generated.as_deref());
        let directory =
            self.real(&self.portable(directory.ok_or(Cause::Unset { variable: "OUT_DIR", method: "out_dir" })?));
        // Joining an empty rest has left a slash at the end.
        let directory: PathBuf = directory.components().collect();
        fs::create_dir_all(&directory).map_err(Error::writing(&directory))?;
        Ok(directory)
    }

    pub fn portable(&self, path: &Path) -> PathBuf {
        let within =
            |directory: &Path| path.strip_prefix(directory).or_else(|_| path.strip_prefix(absolute(directory))).ok();
        match self.generated.as_deref().and_then(within) {
            Some(rest) => Path::new(GENERATED).join(rest),
            // With a relative package `x`, the path `x/a.asm` may also name a file in a folder of the same name.
            None if path.is_relative() && self.base.join(path).exists() => path.into(),
            None => within(if self.is_based_on_package { &self.package } else { &self.base }).unwrap_or(path).into(),
        }
    }

    pub fn real(&self, portable: &Path) -> PathBuf {
        match (portable.strip_prefix(GENERATED), &self.generated) {
            (Ok(rest), Some(generated)) => absolute(generated).join(rest),
            _ => self.base.join(portable),
        }
    }

    /// A path for a directive, where Cargo takes a relative one to start at the package.
    pub fn for_cargo(&self, portable: &Path) -> PathBuf {
        if self.is_based_on_package { portable.into() } else { self.real(portable) }
    }

    /// Whether the build script itself made the file. Watching such a file would rerun the script on every build.
    pub fn is_generated(&self, path: &Path) -> bool {
        self.portable(path).starts_with(GENERATED)
    }
}

/// Build systems other than Cargo give its variables as paths from the working directory.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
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

/// The name of an object, without its extension and what [`unique_stem`] added.
pub(crate) fn plain_stem(object: &str) -> &str {
    let stem = object.strip_suffix(".o").unwrap_or(object);
    let is_digest = |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    stem.rsplit_once('-').filter(|(_, end)| is_digest(end)).map_or(stem, |(start, _)| start)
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
