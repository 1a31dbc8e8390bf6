//! DWARF 3: a compilation unit, a line table and a range of addresses for each section of code.

use super::{DebugSection, Files, PRODUCER, code_sections, directory};
use crate::format::Environment;
use crate::format::objects::buffer::ByteBuffer;
use crate::frames::leb128;
use crate::module::{Module, Section, SectionId};
use crate::options::Options;

const VERSION: u16 = 3;
const RANGES_VERSION: u16 = 2;

const DW_TAG_COMPILE_UNIT: u8 = 0x11;
const DW_CHILDREN_NO: u8 = 0;
const DW_AT_NAME: u8 = 0x03;
const DW_AT_STMT_LIST: u8 = 0x10;
const DW_AT_LOW_PC: u8 = 0x11;
const DW_AT_HIGH_PC: u8 = 0x12;
const DW_AT_LANGUAGE: u8 = 0x13;
const DW_AT_COMP_DIR: u8 = 0x1B;
const DW_AT_PRODUCER: u8 = 0x25;
const DW_FORM_ADDR: u8 = 0x01;
const DW_FORM_DATA2: u8 = 0x05;
const DW_FORM_DATA4: u8 = 0x06;
const DW_FORM_STRING: u8 = 0x08;
/// Every assembler uses this one, whatever the processor.
const DW_LANG_MIPS_ASSEMBLER: u16 = 0x8001;

const DW_LNS_ADVANCE_PC: u8 = 2;
const DW_LNS_ADVANCE_LINE: u8 = 3;
const DW_LNS_SET_FILE: u8 = 4;
const DW_LNE_END_SEQUENCE: u8 = 1;
const DW_LNE_SET_ADDRESS: u8 = 2;
/// How many operands each standard opcode has.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
/// The opcodes from here on add a row, and advance the address and the line by a little.
const OPCODE_BASE: u8 = OPERAND_COUNTS.len() as u8 + 1;
const LINE_BASE: i8 = -5;
const LINE_RANGE: u8 = 14;

const UNIT_ABBREVIATION: u8 = 1;
const UNIT_ATTRIBUTES: [[u8; 2]; 7] = [
    [DW_AT_STMT_LIST, DW_FORM_DATA4],
    [DW_AT_LOW_PC, DW_FORM_ADDR],
    [DW_AT_HIGH_PC, DW_FORM_ADDR],
    [DW_AT_NAME, DW_FORM_STRING],
    [DW_AT_COMP_DIR, DW_FORM_STRING],
    [DW_AT_PRODUCER, DW_FORM_STRING],
    [DW_AT_LANGUAGE, DW_FORM_DATA2],
];

/// How formats differ.
#[derive(Clone, Copy)]
pub(in crate::format::objects) struct DwarfFlavor {
    pub is_wide: bool,
    pub offsets: Offsets,
}

/// What becomes of an offset into another debug section.
#[derive(Clone, Copy)]
pub(in crate::format::objects) enum Offsets {
    /// The debugger reads it from the object.
    Fixed,
    /// The linker joins the debug sections of all objects, each at address zero.
    Relocated,
    /// The linker joins them, and gives them addresses in the image.
    SectionRelative,
}

/// The sections to add to the end of the module, under their names in ELF.
pub(in crate::format::objects) fn sections(
    module: &Module,
    target: DwarfFlavor,
    environment: &dyn Environment,
) -> Vec<Section> {
    let [mut abbreviations, mut lines, mut units, mut ranges] =
        [(); 4].map(|()| DebugSection::new(target.is_wide, environment));
    let [abbreviations_id, lines_id, units_id] = [0, 1, 2].map(|index| SectionId(module.sections.len() as u32 + index));
    let offset_into = |unit: &mut DebugSection, id, offset: u64| match target.offsets {
        Offsets::Fixed => _ = unit.data.u32(offset as u32),
        Offsets::Relocated => unit.refer(id, offset as i64, 4, None),
        Offsets::SectionRelative => unit.refer(id, offset as i64, 4, Some("..offset")),
    };

    let options = environment.options();
    let address_size = units.data.address_size();
    for (id, section) in code_sections(module) {
        ranges.counted(4, |set| {
            set.data.u16(RANGES_VERSION);
            offset_into(set, units_id, units.data.len());
            // There are no segments, and each pair of an address and a length is aligned to its size.
            set.data.u8(address_size).u8(0).align(2 * usize::from(address_size));
            set.refer(id, 0, address_size, None);
            set.data.address(section.size).zeros(2 * usize::from(address_size));
        });
        units.counted(4, |unit| {
            unit.data.u16(VERSION);
            offset_into(unit, abbreviations_id, 0);
            unit.data.u8(address_size).u8(UNIT_ABBREVIATION);
            offset_into(unit, lines_id, lines.data.len());
            unit.refer(id, 0, address_size, None);
            unit.refer(id, section.size as i64, address_size, None);
            unit.data.string(&environment.source_name()).string(&options.recorded_path(directory(environment)));
            unit.data.string(PRODUCER.as_bytes()).u16(DW_LANG_MIPS_ASSEMBLER);
        });
        lines.counted(4, |table| line_table(table, id, section, options));
    }
    if units.data.bytes.is_empty() {
        return Vec::new();
    }
    abbreviations.data.put(&[UNIT_ABBREVIATION, DW_TAG_COMPILE_UNIT, DW_CHILDREN_NO]);
    // Two zeros end the attributes, and one the abbreviations.
    abbreviations.data.put(UNIT_ATTRIBUTES.as_flattened()).put(&[0; 3]);
    vec![
        abbreviations.into_section(".debug_abbrev"),
        lines.into_section(".debug_line"),
        units.into_section(".debug_info"),
        ranges.into_section(".debug_aranges"),
    ]
}

fn line_table(table: &mut DebugSection, id: SectionId, section: &Section, options: &Options) {
    let mut files = Files::default();
    let program = line_program(section, &mut files);
    table.data.u16(VERSION);
    table.counted(4, |header| {
        // Instructions can be one byte long, every row is a statement, and there is no list of directories.
        header.data.put(&[1, 1, LINE_BASE as u8, LINE_RANGE, OPCODE_BASE]).put(&OPERAND_COUNTS).u8(0);
        for path in &files.paths {
            // No directory, time or size.
            header.data.string(&options.recorded_path(path)).put(&[0; 3]);
        }
        header.data.u8(0);
    });
    let address_size = table.data.address_size();
    table.data.put(&[0, 1 + address_size, DW_LNE_SET_ADDRESS]);
    table.refer(id, 0, address_size, None);
    table.data.put(&program.bytes);
}

fn line_program<'a>(section: &'a Section, files: &mut Files<'a>) -> ByteBuffer {
    let mut program = ByteBuffer::default();
    let (mut offset, mut file, mut line) = (0, 0, 1);
    for row in &section.lines {
        let number = files.number(&row.path);
        if number != file {
            leb128(&mut program.u8(DW_LNS_SET_FILE).bytes, i64::from(number) + 1);
        }
        let (mut bytes, mut lines) = (row.offset - offset, i64::from(row.line) - i64::from(line));
        if !(0..LINE_RANGE.into()).contains(&(lines - i64::from(LINE_BASE))) {
            leb128(&mut program.u8(DW_LNS_ADVANCE_LINE).bytes, std::mem::take(&mut lines));
        }
        if bytes >= ((u8::MAX - OPCODE_BASE) / LINE_RANGE).into() {
            leb128(&mut program.u8(DW_LNS_ADVANCE_PC).bytes, std::mem::take(&mut bytes) as i64);
        }
        program.u8(OPCODE_BASE + (lines as i8 - LINE_BASE) as u8 + bytes as u8 * LINE_RANGE);
        (offset, file, line) = (row.offset, number, row.line);
    }
    leb128(&mut program.u8(DW_LNS_ADVANCE_PC).bytes, (section.size - offset) as i64);
    program.put(&[0, 1, DW_LNE_END_SEQUENCE]);
    program
}
