//! The facts about an OMF object. Where its records begin and end does not count, but the gaps between its data do.

use std::collections::BTreeMap;

use super::{hex_rows, name, sentence};

/// The unread fields of one record.
struct Record<'a> {
    rest: &'a [u8],
    is_wide: bool,
}

impl<'a> Record<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    fn number(&mut self, size: usize) -> Option<usize> {
        Some(self.take(size)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn offset(&mut self) -> Option<usize> {
        self.number(if self.is_wide { 4 } else { 2 })
    }

    fn index(&mut self) -> Option<usize> {
        let first = self.number(1)?;
        if first < 0x80 { Some(first) } else { Some((first & 0x7F) << 8 | self.number(1)?) }
    }

    fn name(&mut self) -> Option<String> {
        let length = self.number(1)?;
        self.take(length).map(name)
    }

    fn length(&mut self) -> Option<usize> {
        match self.number(1)? {
            0x81 => self.number(2),
            0x84 => self.number(3),
            0x88 => self.number(4),
            short => Some(short),
        }
    }

    /// Reads entries up to the record's end.
    fn each(&mut self, mut read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        while !self.rest.is_empty() {
            read(self)?;
        }
        Some(())
    }
}

#[derive(Default)]
struct Segment {
    name: String,
    attributes: String,
    /// By their offsets. No two touch.
    runs: BTreeMap<usize, Vec<u8>>,
    /// Fixups and line numbers, each with its offset.
    notes: Vec<(usize, String)>,
}

#[derive(Default)]
struct Object {
    names: Vec<String>,
    segments: Vec<Segment>,
    groups: Vec<String>,
    externals: Vec<String>,
    /// Groups, symbols, imports, exports and the entry point.
    facts: Vec<String>,
    /// The segment and offset of the latest data, which fixups count from.
    latest_data: (usize, usize),
    source_file: String,
}

/// The lines that describe `file`, if it is a whole OMF object with the right checksums.
pub(super) fn describe(mut file: &[u8]) -> Option<Vec<String>> {
    let mut object = Object::default();
    file.first().filter(|&&kind| kind == 0x80)?;
    let mut kind = 0;
    while let [first, low, high, ..] = *file {
        let whole = file.split_off(..3 + usize::from(u16::from_le_bytes([low, high])))?;
        let sum = whole.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte));
        let rest = whole.get(3..whole.len() - 1).filter(|_| sum == 0)?;
        kind = first & !1;
        object.read(kind, &mut Record { rest, is_wide: first & 1 == 1 })?;
    }
    (kind == 0x8A && file.is_empty()).then(|| object.lines())
}

/// The entry that `index` numbers, counted from 1.
fn entry<T>(table: &[T], index: usize) -> Option<&T> {
    table.get(index.checked_sub(1)?)
}

/// A label with a name, or nothing if that is empty.
fn unless_empty(label: &str, name: &str) -> String {
    if name.is_empty() { String::new() } else { format!("{label} {name}") }
}

impl Object {
    fn read(&mut self, kind: u8, record: &mut Record<'_>) -> Option<()> {
        match kind {
            0x80 => Some(()),
            0x88 => self.comment(record),
            0x8A if record.number(1)? & 0x40 == 0 => Some(()),
            0x8A => self.reference(record).map(|address| self.facts.push(format!("start {address}"))),
            0x8C | 0xB0 => record.each(|record| self.external(record, kind == 0xB0)),
            0x90 => self.publics(record),
            0x94 => self.line_numbers(record),
            0x96 => record.each(|record| record.name().map(|name| self.names.push(name))),
            0x98 => self.segment(record),
            0x9A => self.group(record),
            0x9C => record.each(|record| self.fixup(record)),
            0xA0 => self.data(record),
            _ => None,
        }
    }

    fn comment(&mut self, record: &mut Record<'_>) -> Option<()> {
        let (_flags, class) = (record.number(1)?, record.number(1)?);
        match (class, record.number(1)) {
            (0xA0, Some(1)) => {
                let (has_ordinal, symbol, library) = (record.number(1)? != 0, record.name()?, record.name()?);
                let entry = if has_ordinal { format!("#{}", record.number(2)?) } else { record.name()? };
                self.facts.push(sentence(&[format!("import {symbol} from {library}"), unless_empty("as", &entry)]));
            }
            (0xA0, Some(2)) => {
                let (flags, exported, symbol) = (record.number(1)?, record.name()?, record.name()?);
                let ordinal = record.number(2).map(|ordinal| format!("#{ordinal}")).unwrap_or_default();
                let symbol = unless_empty("is", &symbol);
                self.facts.push(sentence(&[
                    format!("export {exported}"),
                    symbol,
                    format!("flags {flags:#x}"),
                    ordinal,
                ]));
            }
            (0xE8, _) => self.source_file = record.name()?,
            _ => {}
        }
        Some(())
    }

    fn segment(&mut self, record: &mut Record<'_>) -> Option<()> {
        let bits = record.number(1)?;
        let placement = match bits >> 5 {
            0 => format!("at {:#x}+{}", record.number(2)?, record.number(1)?),
            code => format!("align {}", [1, 2, 16, 256, 4, 4096].get(code - 1)?),
        };
        let combination = ["private", "1", "public", "3", "4", "stack", "common", "7"][bits >> 2 & 7];
        let size = record.offset()? as u64 + if bits & 2 == 0 { 0 } else { 1 << if record.is_wide { 32 } else { 16 } };
        let mut name = || entry(&self.names, record.index()?).cloned();
        let (name, class, overlay) = (name()?, name()?, name()?);
        let attributes = sentence(&[
            format!("{combination} {placement} use{} size {size:#x}", 16 << (bits & 1)),
            unless_empty("class", &class),
            unless_empty("overlay", &overlay),
        ]);
        self.segments.push(Segment { name, attributes, ..Segment::default() });
        Some(())
    }

    fn group(&mut self, record: &mut Record<'_>) -> Option<()> {
        let (name, mut members) = (entry(&self.names, record.index()?)?.clone(), Vec::new());
        record.each(|record| {
            record.number(1)?;
            entry(&self.segments, record.index()?).map(|member| members.push(member.name.clone()))
        })?;
        members.sort();
        self.facts.push(format!("group {name} ({})", members.join(" ")));
        self.groups.push(name);
        Some(())
    }

    fn external(&mut self, record: &mut Record<'_>, is_common: bool) -> Option<()> {
        let (name, _type) = (record.name()?, record.index()?);
        self.facts.push(match is_common.then(|| record.number(1)) {
            None => format!("extern {name}"),
            Some(Some(0x61)) => format!("common {name} far {}*{}", record.length()?, record.length()?),
            Some(Some(0x62)) => format!("common {name} near {}", record.length()?),
            Some(_) => return None,
        });
        self.externals.push(name);
        Some(())
    }

    fn publics(&mut self, record: &mut Record<'_>) -> Option<()> {
        let group = unless_empty("wrt", entry(&self.groups, record.index()?).map_or("", String::as_str));
        let home = match entry(&self.segments, record.index()?) {
            Some(segment) => segment.name.clone(),
            None => format!("{:#x}", record.number(2)?),
        };
        record.each(|record| {
            self.facts.push(sentence(&[
                format!("public {} = {home}:{:#x}", record.name()?, record.offset()?),
                group.clone(),
            ]));
            record.index().map(drop)
        })
    }

    fn line_numbers(&mut self, record: &mut Record<'_>) -> Option<()> {
        let (_group, segment) = (record.index()?, self.segments.get_mut(record.index()?.checked_sub(1)?)?);
        record.each(|record| {
            let line = format!("line {}:{}", self.source_file, record.number(2)?);
            record.offset().map(|offset| segment.notes.push((offset, line)))
        })
    }

    fn data(&mut self, record: &mut Record<'_>) -> Option<()> {
        self.latest_data = (record.index()?.checked_sub(1)?, record.offset()?);
        let (segment, offset) = (self.segments.get_mut(self.latest_data.0)?, self.latest_data.1);
        match segment.runs.range_mut(..=offset).next_back() {
            Some((start, run)) if start + run.len() == offset => run.extend(record.rest),
            _ if record.rest.is_empty() => {}
            _ => drop(segment.runs.insert(offset, record.rest.into())),
        }
        Some(())
    }

    fn fixup(&mut self, record: &mut Record<'_>) -> Option<()> {
        let bits = record.number(1)? << 8 | record.number(1)?;
        let location = match bits >> 10 & 0xF {
            1 => "16",
            2 => "seg",
            9 => "32",
            _ => return None,
        };
        let text = format!("{}{location} {}", if bits & 0x4000 == 0 { "rel" } else { "abs" }, self.reference(record)?);
        self.segments.get_mut(self.latest_data.0)?.notes.push((self.latest_data.1 + (bits & 0x3FF), text));
        Some(())
    }

    fn reference(&self, record: &mut Record<'_>) -> Option<String> {
        let methods = record.number(1)?;
        let mut datum = |method| match method {
            0 => Some(entry(&self.segments, record.index()?)?.name.clone()),
            1 => entry(&self.groups, record.index()?).cloned(),
            2 => entry(&self.externals, record.index()?).cloned(),
            5 => Some(String::new()),
            _ => None,
        };
        let (frame, target) = (datum(methods >> 4)?, datum(methods & 0xB)?);
        let displacement = if methods & 4 == 0 { format!("+{:#x}", record.offset()?) } else { String::new() };
        Some(sentence(&[target + &displacement, unless_empty("wrt", &frame)]))
    }

    fn lines(mut self) -> Vec<String> {
        let mut lines = vec!["omf".to_owned()];
        for mut segment in self.segments {
            lines.push(format!("section {} {}", segment.name, segment.attributes));
            for (offset, run) in segment.runs {
                lines.extend((offset > 0).then(|| format!("  from {offset:#x}")));
                lines.extend(hex_rows(&run).iter().map(|row| format!("  {row}")));
            }
            segment.notes.sort();
            lines.extend(segment.notes.iter().map(|(offset, text)| format!("  at {offset:#x} {text}")));
        }
        self.facts.sort();
        lines.extend(self.facts);
        lines
    }
}
