//! DWARF line tables, which lead from each instruction to its line in the Rust or assembly file.
//!
//! `.loc` needs a file number, and those are rustc's to give out. So each section of code is a unit of its own.

use rasm_core::SectionId;
use rasm_core::embed::{Contents, NodeId, SectionTemplate};

use super::Listing;
use super::header::unique;

const VERSION: u8 = 4;
const LANGUAGE_ASSEMBLY: u16 = 0x8001;

/// Abbreviation 1: a `compile_unit` with no children.
const ABBREVIATIONS: [&[u8]; 7] = [
    &[1, 0x11, 0],
    &[0x10, 0x17], // stmt_list, sec_offset
    &[0x11, 0x01], // low_pc, addr
    &[0x12, 0x06], // high_pc, data4
    &[0x13, 0x05], // language, data2
    &[0x03, 0x08], // name, string
    &[0, 0, 0],
];

/// The header of a line table from `minimum_instruction_length` on, with no special opcodes and no directories.
const LINE_PARAMETERS: [u8; 19] = [1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0];

const COPY: u8 = 1;
const ADVANCE_PC: u8 = 2;
const ADVANCE_LINE: u8 = 3;
const SET_FILE: u8 = 4;
const END_SEQUENCE: u8 = 1;
const SET_ADDRESS: u8 = 2;

impl Listing<'_> {
    pub(super) fn write_line_tables(&mut self) {
        for (id, section, late) in self.program.sections() {
            if Contents::of(section) == Contents::Code && !late.lines.is_empty() {
                self.write_unit(id, late);
            }
        }
    }

    fn write_unit(&mut self, id: SectionId, late: &SectionTemplate) {
        let [abbreviations, unit, table] =
            ["abbrev", "info", "line"].map(|name| self.temporary(format_args!("{name}{}", id.index())));
        let (start, size, width) = (self.start_of(id), self.number(late.size), self.target.pointer_size());
        let address = format!(".{width}byte");
        let mut files = Vec::new();
        let rows = late.lines.iter().map(|(offset, path, line)| {
            let location = self.program.source.locate(path, *line);
            let file = files.iter().position(|known| *known == location.file).unwrap_or_else(|| {
                files.push(location.file);
                files.len() - 1
            });
            (*offset, file + 1, i64::from(location.line))
        });
        let rows: Vec<_> = rows.collect();

        self.debug_section("abbrev", &abbreviations, |listing| listing.bytes(&ABBREVIATIONS.concat()));
        self.debug_section("info", &unit, |listing| {
            listing.line(format_args!(
                ".long {unit}_end - . - 4\n.short {VERSION}\n.long {abbreviations}\n.byte {width}, 1"
            ));
            listing.line(format_args!(".long {table}\n{address} {start}\n.long {size}\n.short {LANGUAGE_ASSEMBLY}"));
            listing.bytes(&[files[0].as_bytes(), &[0]].concat());
        });
        self.debug_section("aranges", &format!("{unit}_ranges"), |listing| {
            listing.line(format_args!(
                ".long {unit}_ranges_end - . - 4\n.short 2\n.long {unit}\n.byte {width}, 0\n.long 0"
            ));
            listing.line(format_args!("{address} {start}, {size}, 0, 0"));
        });
        self.debug_section("line", &table, |listing| {
            listing.line(format_args!(".long {table}_end - . - 4\n.short {VERSION}\n.long {table}_rows - . - 4"));
            listing.bytes(&LINE_PARAMETERS);
            files.iter().for_each(|file| listing.bytes(&[file.as_bytes(), &[0, 0, 0, 0]].concat()));
            listing.line(format_args!(".byte 0\n{table}_rows:"));
            let (mut reached, mut current_line) = (None::<(i64, Option<NodeId>)>, 1);
            for (offset, row) in rows.iter().map(|row| (row.0, Some((row.1, row.2)))).chain([(late.size, None)]) {
                match reached.replace((offset.constant, offset.late)) {
                    Some((before, late)) if late == offset.late => {
                        listing.line(format_args!(".byte {ADVANCE_PC}\n.uleb128 {}", offset.constant - before));
                    }
                    _ => {
                        let offset = listing.number(offset);
                        listing
                            .line(format_args!(".byte 0, {}, {SET_ADDRESS}\n{address} {start} + {offset}", width + 1));
                    }
                }
                let Some((file, line)) = row else { return listing.bytes(&[0, 1, END_SEQUENCE]) };
                let step = line - std::mem::replace(&mut current_line, line);
                listing.line(format_args!(
                    ".byte {SET_FILE}\n.uleb128 {file}\n.byte {ADVANCE_LINE}\n.sleb128 {step}\n.byte {COPY}"
                ));
            }
        });
    }

    fn debug_section(&mut self, name: &str, label: &str, write: impl FnOnce(&mut Self)) {
        self.line(format_args!(".pushsection .debug_{name},\"\",@progbits,{}\n{label}:", unique()));
        write(self);
        self.line(format_args!("{label}_end:\n.popsection"));
    }
}
