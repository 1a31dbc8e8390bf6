//! Makes a static library of a batch's objects, and tells Cargo how to link it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rasm_core::Format;

use crate::archive::{self, Dialect, Member};
use crate::batch::Batch;
use crate::builder::Build;
use crate::cargo::Linking;
use crate::error::{Cause, Error};
use crate::target::{self, Target};
use crate::{archiver, keep, paths};

struct Librarian<'a> {
    build: &'a Build,
    target: &'a Target,
    batch: &'a Batch,
    dialect: Dialect,
}

pub(crate) fn make(build: &Build, target: &Target, batch: &Batch, name: &str) -> Result<(), Error> {
    let format = batch.options.format();
    let dialect = match format {
        Format::Bin | Format::Ith | Format::Srec => return Err(Cause::FlatInLibrary.into()),
        _ if target::is_mach_o(format) => Dialect::Darwin,
        _ => Dialect::Gnu,
    };
    let librarian = Librarian { build, target, batch, dialect };
    let has_companion = build.keep_unused && build.cargo().metadata && !target::is_elf(format);

    let (mut members, mut without_handle, mut handles) = (Vec::new(), Vec::new(), Vec::new());
    let jobs = batch.object_jobs();
    for (job, record) in jobs.iter().zip(batch.run(&jobs)?) {
        let list = if has_companion && record.handle.is_none() { &mut without_handle } else { &mut members };
        list.push(Member::read(&job.output, record.symbols)?);
        handles.extend(record.handle);
    }
    librarian.write_main(name, members)?;
    build.cargo().search(&batch.directory);
    if has_companion {
        return librarian.link_with_companion(name, without_handle, &handles);
    }
    build.cargo().link(name, if build.keep_unused { Linking::Whole } else { Linking::OnDemand });
    Ok(())
}

impl Librarian<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.batch.directory.join(self.target.library_file(name))
    }

    fn write(&self, name: &str, members: &[Member]) -> Result<(), Error> {
        paths::write(&self.path(name), &archive::pack(members, self.dialect)?)
    }

    fn write_main(&self, name: &str, members: Vec<Member>) -> Result<(), Error> {
        let mut earlier = if self.build.appends { members_of(&self.path(name))? } else { Vec::new() };
        earlier.retain(|old| members.iter().all(|new| paths::plain_stem(&new.name) != paths::plain_stem(&old.name)));
        let chosen = self.build.archiver.as_deref();
        if earlier.is_empty() && (chosen.is_some() || archiver::is_set(self.target, self.build.cargo())) {
            let objects: Vec<PathBuf> = members.iter().map(|member| self.batch.directory.join(&member.name)).collect();
            return archiver::run(chosen, &self.target.name, &objects, &self.batch.directory, name);
        }
        earlier.extend(members);
        self.write(name, &earlier)
    }

    /// See [`keep`] for the reason.
    fn link_with_companion(&self, name: &str, mut members: Vec<Member>, handles: &[Vec<u8>]) -> Result<(), Error> {
        let (cargo, whole) = (self.build.cargo(), keep::companion(name, "kept"));
        let options = self.target.options(self.batch.options.format(), true, cargo)?;
        members.push(keep::table(handles, &options)?);
        self.write(&whole, &members)?;
        cargo.link(&whole, Linking::Whole);
        cargo.link(name, Linking::OnDemand);
        // GNU ld reads its inputs once, and rustc gives it a crate's whole libraries after the crate's other objects.
        if self.target.is_mingw() {
            let (path, copy) = (self.path(name), keep::companion(name, "again"));
            paths::write(&self.path(&copy), &fs::read(&path).map_err(|error| Cause::Read(path, error))?)?;
            cargo.link(&copy, Linking::OnDemandAtTheEnd);
        }
        Ok(())
    }
}

/// What the library at `path` holds, if there is one.
fn members_of(path: &Path) -> Result<Vec<Member>, Error> {
    match fs::read(path) {
        Ok(bytes) => archive::unpack(&bytes).ok_or_else(|| Cause::UnreadableArchive(path.into()).into()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Cause::Read(path.into(), error).into()),
    }
}
