//! Has the user's own archiver make a library.

use std::env;
use std::path::{Path, PathBuf};

use crate::cargo::Cargo;
use crate::error::{Cause, Error};
use crate::target::Target;

/// Whether the user has named an archiver for `target` in one of the variables that `cc` reads.
pub(crate) fn is_set(target: &Target, cargo: Cargo) -> bool {
    let name = &target.name;
    let side = if env::var("HOST").is_ok_and(|host| host == *name) { "HOST" } else { "TARGET" };
    let variables = [format!("AR_{name}"), format!("AR_{}", name.replace(['-', '.'], "_")), format!("{side}_AR")];
    // Environments such as Nix and conda set a plain `AR` for the host's own objects.
    variables.iter().any(|name| cargo.variable(name).is_some())
        || target.suits_host_archiver() && cargo.variable("AR").is_some()
}

/// `cc` knows the command line of each archiver.
pub(crate) fn run(
    archiver: Option<&Path>,
    target: &str,
    objects: &[PathBuf],
    directory: &Path,
    library: &str,
) -> Result<(), Error> {
    let mut build = cc::Build::new();
    build.cargo_metadata(false).target(target).out_dir(directory).objects(objects);
    // Nothing is compiled, but `cc` insists on these outside a build script.
    build.host(&env::var("HOST").unwrap_or_else(|_| target.into())).opt_level(0).debug(false);
    if let Some(archiver) = archiver {
        build.archiver(archiver);
    }
    // `cc` would take a bare name of the form `lib….a` for a file's name.
    build.try_compile(&format!("lib{library}.a")).map_err(|error| Cause::Archiver(error).into())
}
