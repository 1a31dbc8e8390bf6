//! Lays out an `.eh_frame` section: one common entry, and one for each function.

use super::dwarf::{DW_CFA_DEF_CFA, DW_CFA_OFFSET, Dialect, Program};
use super::machine::{Convention, Reg};
use super::{Frames, FunctionRules};
use crate::layout::Spot;

const DW_CFA_NOP: u8 = 0x00;
const DW_CFA_ADVANCE_LOC1: u8 = 0x02;
const DW_CFA_ADVANCE_LOC2: u8 = 0x03;
const DW_CFA_ADVANCE_LOC4: u8 = 0x04;
const DW_CFA_ADVANCE_LOC: u8 = 0x40;
const DW_EH_PE_ABSPTR: u8 = 0x00;
const DW_EH_PE_SDATA4: u8 = 0x0B;
const DW_EH_PE_PCREL: u8 = 0x10;

/// An `.eh_frame` section.
pub(crate) struct EhFrame {
    pub bytes: Vec<u8>,
    /// The offsets of the fields that are to hold the distance to a spot.
    pub references: Vec<(u64, Spot)>,
    /// The size of those fields.
    pub width: u8,
    pub alignment: u64,
}

impl EhFrame {
    /// An entry starts at each function, and at each of `breaks`, which are in order.
    pub fn new(frames: &Frames, dialect: Dialect, breaks: &[Spot]) -> Self {
        let pointer = if dialect == Dialect::ElfX32 { 4 } else { frames.convention.word() as u8 };
        let width = if dialect == Dialect::MachO { pointer } else { 4 };
        let mut section = EhFrame { bytes: Vec::new(), references: Vec::new(), width, alignment: pointer.into() };
        section.common_entry(frames.convention, dialect);
        for function in &frames.functions {
            let [start, end] = [function.start, function.end].map(|offset| Spot { section: function.section, offset });
            let inside =
                &breaks[breaks.partition_point(|&spot| spot <= start)..breaks.partition_point(|&spot| spot < end)];
            let mut from = start;
            for &to in inside.iter().chain([&end]) {
                section.entry(frames, function, from, to.offset, dialect);
                from = to;
            }
        }
        section
    }

    fn common_entry(&mut self, convention: Convention, dialect: Dialect) {
        let (program, word) = (Program::new(convention, dialect), convention.word() as u8);
        let (sp, return_address) = (program.number(Reg::SP), program.number(Reg::RETURN));
        let (id, version, code_alignment, data_alignment) = (0_u32, 1, 1, word.wrapping_neg() & 0x7F);
        let encoding = DW_EH_PE_PCREL | if dialect == Dialect::MachO { DW_EH_PE_ABSPTR } else { DW_EH_PE_SDATA4 };
        self.record(&[
            &id.to_le_bytes(),
            &[version],
            b"zR\0",
            &[code_alignment, data_alignment, return_address, size_of_val(&encoding) as u8, encoding],
            &[DW_CFA_DEF_CFA, sp, word, DW_CFA_OFFSET | return_address, 1],
        ]);
    }

    fn entry(&mut self, frames: &Frames, function: &FunctionRules, start: Spot, end: u64, dialect: Dialect) {
        let mut program = Program::new(frames.convention, dialect);
        let first = function.rows.partition_point(|row| row.offset <= start.offset).saturating_sub(1);
        let (mut bytes, mut here) = (Vec::new(), start.offset);
        for row in function.rows[first..].iter().take_while(|row| row.offset < end) {
            program.change_to(frames.rules_of(row));
            if !program.bytes.is_empty() {
                advance(&mut bytes, row.offset.saturating_sub(here) as u32);
                bytes.append(&mut program.bytes);
                here = here.max(row.offset);
            }
        }
        let (width, to_common_entry) = (usize::from(self.width), self.bytes.len() as u32 + 4);
        self.references.push((u64::from(to_common_entry) + 4, start));
        let (length, no_augmentation) = ((end - start.offset).to_le_bytes(), [0]);
        self.record(&[&to_common_entry.to_le_bytes(), &[0; 8][..width], &length[..width], &no_augmentation, &bytes]);
    }

    /// Adds `parts` after their length, and pads them.
    fn record(&mut self, parts: &[&[u8]]) {
        let body = parts.concat();
        let size = (4 + body.len()).next_multiple_of(self.alignment as usize);
        let end = self.bytes.len() + size;
        self.bytes.extend((size as u32 - 4).to_le_bytes());
        self.bytes.extend(body);
        self.bytes.resize(end, DW_CFA_NOP);
    }
}

fn advance(bytes: &mut Vec<u8>, distance: u32) {
    let [low, second, third, high] = distance.to_le_bytes();
    match distance {
        0 => {}
        1..0x40 => bytes.push(DW_CFA_ADVANCE_LOC | low),
        0x40..0x100 => bytes.extend([DW_CFA_ADVANCE_LOC1, low]),
        0x100..0x1_0000 => bytes.extend([DW_CFA_ADVANCE_LOC2, low, second]),
        _ => bytes.extend([DW_CFA_ADVANCE_LOC4, low, second, third, high]),
    }
}
