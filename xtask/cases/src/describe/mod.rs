//! Describes an output file as a linker sees it, so that two assemblers' outputs can be compared and read.
//!
//! Sections, their bytes, relocations and symbols count. File offsets, the order of symbols and relocations, time
//! stamps, debug sections, the source file's symbol and the counter in `..@N` labels do not.

mod coff;
mod elf;
mod macho;
mod omf;

use object::read::elf::{ElfFile32, ElfFile64};
use object::read::macho::{MachOFile32, MachOFile64};
use object::{FileKind, Result};

/// The facts about an object, each in words of its own format.
#[derive(Default)]
struct Facts<'data> {
    header: String,
    sections: Vec<SectionFacts<'data>>,
    symbols: Vec<String>,
}

struct SectionFacts<'data> {
    name: String,
    attributes: String,
    bytes: &'data [u8],
    /// Each with its offset.
    relocations: Vec<(u64, String)>,
}

/// The lines that describe an ELF, COFF, Mach-O or OMF object. Any other file is just its bytes.
pub fn describe(file: &[u8]) -> Vec<String> {
    if let Some(lines) = omf::describe(file) {
        return lines;
    }
    let Ok(Some(mut facts)) = facts(file) else {
        return if file.is_empty() { vec!["empty".into()] } else { hex_rows(file) };
    };
    let mut lines = vec![facts.header];
    for mut section in facts.sections {
        if [".debug", ".stab", "__DWARF"].iter().any(|start| section.name.starts_with(start)) {
            continue;
        }
        lines.push(format!("section {} {}", section.name, section.attributes));
        lines.extend(hex_rows(section.bytes).iter().map(|row| format!("  {row}")));
        section.relocations.sort();
        lines.extend(section.relocations.iter().map(|(offset, text)| format!("  at {offset:#x} {text}")));
    }
    facts.symbols.sort();
    lines.extend(facts.symbols.iter().map(|symbol| format!("symbol {symbol}")));
    lines
}

/// Where two output files first part, or `None` if they mean the same.
pub fn difference(expected: &[u8], actual: &[u8]) -> Option<String> {
    if expected == actual {
        return None;
    }
    let (expected, actual) = (describe(expected), describe(actual));
    let at = (0..expected.len().max(actual.len())).find(|&at| expected.get(at) != actual.get(at))?;
    let line = |lines: &[String]| lines.get(at).map_or("(the end)", |line| line.trim()).to_owned();
    let heading = expected[..at].iter().rfind(|line| !line.starts_with(' ')).filter(|line| line.starts_with("section"));
    let place = heading.map(|heading| format!("in {heading}\n")).unwrap_or_default();
    Some(format!("{place}expected {}\n     got {}", line(&expected), line(&actual)))
}

fn facts(file: &[u8]) -> Result<Option<Facts<'_>>> {
    Ok(Some(match FileKind::parse(file)? {
        FileKind::Elf32 => elf::facts(&ElfFile32::parse(file)?)?,
        FileKind::Elf64 => elf::facts(&ElfFile64::parse(file)?)?,
        FileKind::MachO32 => macho::facts(&MachOFile32::parse(file)?)?,
        FileKind::MachO64 => macho::facts(&MachOFile64::parse(file)?)?,
        FileKind::Coff => coff::facts(file)?,
        _ => return Ok(None),
    }))
}

/// A name as text, without the number that makes a macro's `..@N.label` unique.
fn name(bytes: &[u8]) -> String {
    let text = bytes.escape_ascii().to_string();
    let mut pieces = text.split("..@");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |name, piece| name + "..@" + piece.trim_start_matches(|digit: char| digit.is_ascii_digit()))
}

/// Each byte as a word with its offset. A long run of one byte is one word, as in `00*500`.
pub(crate) fn hex_words(bytes: &[u8]) -> Vec<(usize, String)> {
    const SHORTEST_RUN: usize = 8;
    let (mut words, mut offset) = (Vec::new(), 0);
    for run in bytes.chunk_by(|left, right| left == right) {
        if run.len() >= SHORTEST_RUN {
            words.push((offset, format!("{:02x}*{}", run[0], run.len())));
        } else {
            words.extend((offset..).zip(run).map(|(offset, byte)| (offset, format!("{byte:02x}"))));
        }
        offset += run.len();
    }
    words
}

/// Rows of hexadecimal bytes, which start with their offsets if there are several.
fn hex_rows(bytes: &[u8]) -> Vec<String> {
    const WORDS_IN_ROW: usize = 16;
    let words = hex_words(bytes);
    let row = |row: &[(usize, String)]| {
        let text = row.iter().map(|(_, word)| word.as_str()).collect::<Vec<_>>().join(" ");
        if words.len() > WORDS_IN_ROW { format!("{:04x}: {text}", row[0].0) } else { text }
    };
    words.chunks(WORDS_IN_ROW).map(row).collect()
}

/// Joins the words that are not empty.
fn sentence(words: &[String]) -> String {
    words.iter().filter(|word| !word.is_empty()).map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// A label with a number, or nothing if that is zero.
fn unless_zero(label: &str, value: u64) -> String {
    if value == 0 { String::new() } else { format!("{label} {value:#x}") }
}

/// A constant or a set of flags by name, without the prefix that all names of its kind have.
fn constant(value: impl std::fmt::Debug, prefix: &str) -> String {
    format!("{value:?}").replace(prefix, "").replace(" | ", "|").to_lowercase()
}
