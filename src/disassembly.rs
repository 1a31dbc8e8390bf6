//! Prints code as instructions, with its labels and the targets of its relocations by name.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::ops::Range;

use rasm_core::{Mode, Vendor, decode_leniently};

use crate::load::Loadable;
use crate::{Code, RelocationKind, SectionKind, Target};

const BYTES_PER_ROW: usize = 8;

impl Code {
    /// The code as text, with a line for each instruction. `mode` is that of the source's `bits`.
    ///
    /// ```
    /// let code = rasm::x86! { extern log; again: call log; jmp again };
    /// assert_eq!(
    ///     code.disassemble(rasm::Mode::Bits64).lines().collect::<Vec<_>>(),
    ///     [
    ///         "section .text",
    ///         "again:",
    ///         "  0000  e8 00 00 00 00           call log",
    ///         "  0005  eb f9                    jmp short again",
    ///     ]
    /// );
    /// ```
    pub fn disassemble(&self, mode: Mode) -> String {
        let address = |index: usize| self.sections[index].address.unwrap_or(self.sections[index].offset as u64);
        Outline::of(self, address).print(mode, |index, _| self.bytes_of(index))
    }
}

/// All that is known of some code but its bytes.
#[derive(Debug)]
pub(crate) struct Outline(Vec<Part>);

/// A section, with its labels and its relocations by their offsets into it.
#[derive(Debug)]
struct Part {
    name: String,
    is_code: bool,
    address: u64,
    size: usize,
    labels: Vec<(u64, String)>,
    fields: BTreeMap<usize, Field>,
}

#[derive(Debug)]
struct Field {
    width: usize,
    is_relative: bool,
    base: Base,
    addend: i64,
}

#[derive(Debug)]
enum Base {
    Section(usize),
    Name(String),
    Zero,
}

impl Outline {
    /// `address` tells where each section lies.
    pub fn of(code: &impl Loadable, address: impl Fn(usize) -> u64) -> Outline {
        let parts = code.sections().iter().enumerate().map(|(index, section)| Part {
            name: code.name_of(index).into(),
            is_code: section.kind == SectionKind::Code,
            address: address(index),
            size: section.size,
            labels: Vec::new(),
            fields: BTreeMap::new(),
        });
        let mut parts: Vec<Part> = parts.collect();
        for (name, section, offset) in code.labels() {
            parts[section].labels.push((offset, name));
        }
        parts.iter_mut().for_each(|part| part.labels.sort_by_key(|label| label.0));
        for (index, relocation) in code.relocations().iter().enumerate() {
            let base = match relocation.target {
                Target::Section(section) => Base::Section(section),
                Target::External(_) => Base::Name(code.names_in(index).0.into()),
                Target::Item(path) => Base::Name(format!("sym({path})")),
                Target::Address => Base::Zero,
            };
            let is_relative = relocation.kind() == RelocationKind::Relative;
            let field = Field { width: relocation.width(), is_relative, base, addend: relocation.addend };
            let offset = relocation.offset - code.sections()[relocation.section].offset;
            parts[relocation.section].fields.insert(offset, field);
        }
        Outline(parts)
    }

    /// `bytes` gives those of a section, from its index and its addresses. With none, only its labels are shown.
    pub fn print<'a>(&self, mode: Mode, bytes: impl Fn(usize, Range<u64>) -> &'a [u8]) -> String {
        let mut text = String::new();
        for (index, part) in self.0.iter().enumerate() {
            let bytes = bytes(index, part.address..part.address.wrapping_add(part.size as u64));
            Printer { outline: self, part, bytes, mode }.print(&mut text);
        }
        text
    }

    /// What a field refers to, for one that the processor measures from `ahead` bytes after its start.
    fn target(&self, field: &Field, ahead: usize) -> String {
        let addend = field.addend.wrapping_add(if field.is_relative { ahead as i64 } else { 0 });
        let (name, addend) = match &field.base {
            Base::Name(name) => (name, addend),
            Base::Zero => return format!("{addend:#x}"),
            Base::Section(index) => {
                let Part { name, labels, .. } = &self.0[*index];
                let before = labels.partition_point(|label| label.0 <= addend.max(0).cast_unsigned());
                let label = before.checked_sub(1).map(|last| &labels[last]);
                label.map_or((name, addend), |(offset, name)| (name, addend.wrapping_sub_unsigned(*offset)))
            }
        };
        match addend {
            0 => name.clone(),
            _ => format!("{name}{}{:#x}", if addend < 0 { '-' } else { '+' }, addend.unsigned_abs()),
        }
    }
}

impl Part {
    fn labels_in(&self, offsets: Range<u64>) -> &[(u64, String)] {
        let index = |offset| self.labels.partition_point(|label| label.0 < offset);
        &self.labels[index(offsets.start)..index(offsets.end)]
    }

    fn label_at(&self, address: u64) -> Option<String> {
        let offset = address.wrapping_sub(self.address);
        Some(self.labels_in(offset..offset.saturating_add(1)).last()?.1.clone())
    }

    /// The offsets in a range at which a label or a relocation starts.
    fn marks(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let labels = self.labels_in(range.start as u64..range.end as u64).iter().map(|label| label.0 as usize);
        labels.chain(self.fields.range(range).map(|field| *field.0))
    }
}

struct Printer<'a> {
    outline: &'a Outline,
    part: &'a Part,
    bytes: &'a [u8],
    mode: Mode,
}

impl Printer<'_> {
    fn print(&self, text: &mut String) {
        let part = self.part;
        _ = writeln!(text, "section {}", part.name);
        let mut offset = 0;
        while offset < self.bytes.len() {
            let (length, line) =
                self.address(offset).or_else(|| self.instruction(offset)).unwrap_or_else(|| self.data(offset));
            let (start, end) = (offset as u64, (offset + length) as u64);
            part.labels_in(start..start + 1).iter().for_each(|(_, name)| _ = writeln!(text, "{name}:"));
            let bytes: String = self.bytes[offset..][..length].iter().map(|byte| format!("{byte:02x} ")).collect();
            let width = 3 * BYTES_PER_ROW;
            _ = writeln!(text, "  {:04x}  {bytes:width$} {line}", part.address.wrapping_add(start));
            for (inside, name) in part.labels_in(start + 1..end) {
                _ = writeln!(text, "{name} equ $-{}", end - inside);
            }
            offset += length;
        }
        for (beyond, name) in part.labels.iter().filter(|label| label.0 >= offset as u64) {
            _ = writeln!(text, "{name}: {:04x}", part.address.wrapping_add(*beyond));
        }
    }

    /// A relocation that no instruction has taken, as in a table of addresses.
    fn address(&self, offset: usize) -> Option<(usize, String)> {
        let field = self.part.fields.get(&offset)?;
        let directive = ["db", "dw", "dd", "dq"][field.width.ilog2() as usize];
        let origin = if field.is_relative { "-$" } else { "" };
        Some((field.width, format!("{directive} {}{origin}", self.outline.target(field, 0))))
    }

    fn instruction(&self, offset: usize) -> Option<(usize, String)> {
        let (part, address) = (self.part, self.part.address.wrapping_add(offset as u64));
        let bytes = part.is_code.then_some(&self.bytes[offset..])?;
        let instruction = decode_leniently(bytes, self.mode, address, Vendor::Intel).ok()?;
        let (length, mut numbers) = (instruction.length(), Vec::new());
        let text = instruction.to_string_with(|start, target| {
            numbers.push(offset + start);
            match part.fields.get(&(offset + start)) {
                Some(field) => Some(self.outline.target(field, length - start)),
                None => [part].into_iter().chain(&self.outline.0).find_map(|part| part.label_at(target?)),
            }
        });
        // A label may name a number that is to be patched. Anywhere else it shows that these bytes are data.
        part.marks(offset + 1..offset + length).all(|mark| numbers.contains(&mark)).then_some((length, text))
    }

    fn data(&self, offset: usize) -> (usize, String) {
        let end = self.bytes.len().min(offset + if self.part.is_code { 1 } else { BYTES_PER_ROW });
        let end = self.part.marks(offset + 1..end).fold(end, usize::min);
        let numbers: Vec<String> = self.bytes[offset..end].iter().map(|byte| format!("{byte:#04x}")).collect();
        (end - offset, format!("db {}", numbers.join(",")))
    }
}
