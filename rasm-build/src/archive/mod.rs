//! Packs objects into a static library, with an index of their symbols and no dates or owners.

mod unpack;

use std::fs;
use std::path::Path;

pub(crate) use self::unpack::unpack;
use crate::error::{Cause, Error};

const MAGIC: &[u8] = b"!<arch>\n";
const HEADER_SIZE: usize = 60;

#[derive(Clone, Copy)]
pub(crate) enum Dialect {
    /// What the linkers of ELF and COFF read.
    Gnu,
    /// What Apple's linker reads.
    Darwin,
}

pub(crate) struct Member {
    pub name: String,
    pub contents: Vec<u8>,
    pub symbols: Vec<Vec<u8>>,
}

impl Member {
    pub fn read(path: &Path, symbols: Vec<Vec<u8>>) -> Result<Member, Error> {
        let contents = fs::read(path).map_err(|error| Cause::Read(path.into(), error))?;
        Ok(Member { name: path.file_name().unwrap_or_default().to_string_lossy().into(), contents, symbols })
    }
}

pub(crate) fn pack(members: &[Member], dialect: Dialect) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    let mut name_offset = 0;
    if let (Dialect::Gnu, [_, ..]) = (dialect, members) {
        let names: String = members.iter().flat_map(|member| [&member.name, "/\n"]).collect();
        append_gnu(&mut body, "//", names.as_bytes());
    }
    let mut symbols = Vec::new();
    for member in members {
        symbols.extend(member.symbols.iter().map(|name| (name.as_slice(), body.len())));
        match dialect {
            Dialect::Gnu => append_gnu(&mut body, &format!("/{name_offset}"), &member.contents),
            Dialect::Darwin => append_darwin(&mut body, &member.name, &member.contents),
        }
        name_offset += member.name.len() + "/\n".len();
    }
    // The index comes first and holds offsets from the start of the file, so it is made once to learn its size.
    let body_offset = MAGIC.len() + index(&symbols, 0, dialect).len();
    if u32::try_from(body_offset + body.len()).is_err() {
        return Err(Cause::ArchiveTooLarge.into());
    }
    Ok([MAGIC, &index(&symbols, body_offset, dialect), &body].concat())
}

/// The member that maps each symbol to the member that defines it.
fn index(symbols: &[(&[u8], usize)], body_offset: usize, dialect: Dialect) -> Vec<u8> {
    let (mut table, mut names, mut member) = (Vec::new(), Vec::new(), Vec::new());
    let big_endian = |number: usize| (number as u32).to_be_bytes();
    let little_endian = |number: usize| (number as u32).to_le_bytes();
    for &(name, offset) in symbols {
        match dialect {
            Dialect::Gnu => table.extend_from_slice(&big_endian(body_offset + offset)),
            Dialect::Darwin => {
                table.extend_from_slice(&little_endian(names.len()));
                table.extend_from_slice(&little_endian(body_offset + offset));
            }
        }
        names.extend_from_slice(name);
        names.push(0);
    }
    names.resize(names.len().next_multiple_of(8), 0);
    match dialect {
        Dialect::Gnu => append_gnu(&mut member, "/", &[&big_endian(symbols.len())[..], &table, &names].concat()),
        Dialect::Darwin => {
            let contents = [&little_endian(table.len())[..], &table, &little_endian(names.len()), &names].concat();
            append_darwin(&mut member, "__.SYMDEF", &contents);
        }
    }
    member
}

fn append_header(archive: &mut Vec<u8>, name: &str, size: usize) {
    let (date, owner, group, mode) = (0, 0, 0, 644);
    archive.extend_from_slice(format!("{name:<16}{date:<12}{owner:<6}{group:<6}{mode:<8}{size:<10}`\n").as_bytes());
}

fn append_gnu(archive: &mut Vec<u8>, name: &str, contents: &[u8]) {
    append_header(archive, name, contents.len());
    archive.extend_from_slice(contents);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}

/// The name follows the header. It and the contents are padded, because the linker wants objects on 8-byte boundaries.
fn append_darwin(archive: &mut Vec<u8>, name: &str, contents: &[u8]) {
    let name_size = (HEADER_SIZE + name.len()).next_multiple_of(8) - HEADER_SIZE;
    append_header(archive, &format!("#1/{name_size}"), name_size + contents.len().next_multiple_of(8));
    for part in [name.as_bytes(), contents] {
        archive.extend_from_slice(part);
        archive.resize(archive.len().next_multiple_of(8), 0);
    }
}
