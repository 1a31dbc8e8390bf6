//! CodeView: the `.debug$S` section, with the labels and the lines of each section of code.

use super::{DebugSection, Files, PRODUCER, bytes_of, code_sections, directory};
use crate::format::Environment;
use crate::format::objects::buffer::ByteBuffer;
use crate::module::{Module, Place, Section, SectionId, SectionKind};

const CV_SIGNATURE_C13: u32 = 4;
const DEBUG_S_SYMBOLS: u32 = 0xF1;
const DEBUG_S_LINES: u32 = 0xF2;
const DEBUG_S_STRINGTABLE: u32 = 0xF3;
const DEBUG_S_FILECHKSMS: u32 = 0xF4;
const S_LABEL32: u16 = 0x1105;
const S_COMPILE3: u16 = 0x113C;
const CV_CFL_MASM: u32 = 3;
const CV_CFL_80386: u16 = 0x03;
const CV_CFL_X64: u16 = 0xD0;

/// The size of a file's entry that has no checksum.
const FILE_ENTRY_SIZE: u32 = 8;
const IS_STATEMENT: u32 = 1 << 31;
const LAST_LINE: u32 = (1 << 24) - 1;
/// A record's length has 16 bits.
const LONGEST_NAME: usize = 0xFE00;

pub(in crate::format::objects) fn section(module: &Module, is_64: bool, environment: &dyn Environment) -> Section {
    let mut out = DebugSection::new(is_64, environment);
    out.data.u32(CV_SIGNATURE_C13);
    subsection(&mut out, DEBUG_S_SYMBOLS, |out| symbols(out, module));
    let mut files = Files::default();
    for (id, section) in code_sections(module) {
        subsection(&mut out, DEBUG_S_LINES, |out| lines(out, id, section, &mut files));
    }
    let mut names = ByteBuffer { bytes: vec![0], is_wide: false };
    subsection(&mut out, DEBUG_S_FILECHKSMS, |out| {
        for path in files.paths {
            let name = environment.options().recorded_path(&directory(environment).join(path));
            out.data.u32(names.add_name(&name)).u32(0);
        }
    });
    subsection(&mut out, DEBUG_S_STRINGTABLE, |out| _ = out.data.put(&names.bytes));
    out.into_section(".debug$S")
}

fn subsection(out: &mut DebugSection, kind: u32, write: impl FnOnce(&mut DebugSection)) {
    out.data.u32(kind);
    out.counted(4, write);
    out.data.align(4);
}

/// An address, as an offset into one of the program's sections and that section's number.
fn address(out: &mut DebugSection, section: SectionId, offset: i64) {
    out.refer(section, offset, 4, Some("..offset"));
    out.refer(section, 0, 2, Some("..section"));
}

fn symbols(out: &mut DebugSection, module: &Module) {
    out.counted(2, |record| {
        let processor = if record.data.is_wide { CV_CFL_X64 } else { CV_CFL_80386 };
        // The zeros are the versions of a compiler's front and back end.
        record.data.u16(S_COMPILE3).u32(CV_CFL_MASM).u16(processor).put(&[0; 16]).string(PRODUCER.as_bytes());
    });
    for symbol in &module.symbols {
        if let Place::Section(id, offset) = symbol.place
            && let Section { kind: SectionKind::Code, size, .. } = module.sections[id.index()]
            && (offset as u64) < size
            && symbol.name.len() <= LONGEST_NAME
        {
            out.counted(2, |record| {
                record.data.u16(S_LABEL32);
                address(record, id, offset);
                record.data.u8(0).string(&symbol.name);
            });
        }
    }
}

fn lines<'a>(out: &mut DebugSection, id: SectionId, section: &'a Section, files: &mut Files<'a>) {
    address(out, id, 0);
    out.data.u16(0).u32(section.size as u32);
    for rows in section.lines.chunk_by(|row, next| bytes_of(&row.path) == bytes_of(&next.path)) {
        let count = rows.len() as u32;
        out.data.u32(files.number(&rows[0].path) * FILE_ENTRY_SIZE).u32(count).u32(12 + 8 * count);
        for row in rows {
            out.data.u32(row.offset as u32).u32(row.line.min(LAST_LINE) | IS_STATEMENT);
        }
    }
}
