//! Reads a static library that rasm or any archiver has made, so that more can be added to it.

use super::{HEADER_SIZE, MAGIC, Member};

/// A symbol's name, and the offset of the header of the member that defines it.
type Index<'a> = Vec<(&'a [u8], usize)>;

/// `None` if the library is damaged, or is not one with its members inside and an index of 32-bit offsets.
pub(crate) fn unpack(archive: &[u8]) -> Option<Vec<Member>> {
    let (mut members, mut offsets, mut index, mut long_names) = (Vec::new(), Vec::new(), None, &[][..]);
    let mut offset = archive.starts_with(MAGIC).then_some(MAGIC.len())?;
    while offset < archive.len() {
        let (header, rest) = archive[offset..].split_at_checked(HEADER_SIZE)?;
        let (mut name, size) = (header[..16].trim_ascii_end(), decimal(&header[48..58])?);
        let mut contents = rest.get(..size)?;
        if let Some(length) = name.strip_prefix(b"#1/") {
            (name, contents) = contents.split_at_checked(decimal(length)?)?;
        } else if let Some(start) = name.strip_prefix(b"/").and_then(decimal) {
            name = long_names.get(start..)?;
        }
        match name.split(|&byte| byte == 0 || byte == b'\n').next()? {
            // Microsoft's libraries have the index again, in a layout of their own.
            b"/" if index.is_some() => {}
            b"/" => index = Some(gnu_index(contents)?),
            b"__.SYMDEF" | b"__.SYMDEF SORTED" => index = Some(darwin_index(contents)?),
            b"//" => long_names = contents,
            name => {
                let name = String::from_utf8_lossy(name.strip_suffix(b"/").unwrap_or(name)).into();
                members.push(Member { name, contents: contents.into(), symbols: Vec::new() });
                offsets.push(offset);
            }
        }
        offset = (offset + HEADER_SIZE + size).next_multiple_of(2);
    }
    for (symbol, offset) in index.or(members.is_empty().then(Vec::new))? {
        members[offsets.binary_search(&offset).ok()?].symbols.push(symbol.into());
    }
    Some(members)
}

fn decimal(text: &[u8]) -> Option<usize> {
    str::from_utf8(text).ok()?.trim_end().parse().ok()
}

fn gnu_index(contents: &[u8]) -> Option<Index<'_>> {
    let (count, rest) = contents.split_first_chunk()?;
    let (offsets, names) = rest.split_at_checked((u32::from_be_bytes(*count) as usize).checked_mul(4)?)?;
    let offsets = offsets.as_chunks().0.iter().map(|offset| u32::from_be_bytes(*offset) as usize);
    Some(names.split(|&byte| byte == 0).zip(offsets).collect())
}

fn darwin_index(contents: &[u8]) -> Option<Index<'_>> {
    let (size, rest) = contents.split_first_chunk()?;
    let (table, rest) = rest.split_at_checked(u32::from_le_bytes(*size) as usize)?;
    let (_names_size, names) = rest.split_first_chunk::<4>()?;
    let entry = |fields: &[[u8; 4]; 2]| {
        let [name, offset] = fields.map(|field| u32::from_le_bytes(field) as usize);
        Some((names.get(name..)?.split(|&byte| byte == 0).next()?, offset))
    };
    table.as_chunks().0.as_chunks().0.iter().map(entry).collect()
}
