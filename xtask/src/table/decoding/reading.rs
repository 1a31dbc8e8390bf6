//! A row as the decoder sees it, with what follows from the other rows of its mnemonic.

use std::collections::BTreeSet;

use super::rules::Rule;
use super::vocabulary::opcode_number;
use crate::table::encoding::ModRm;
use crate::table::fact_words::Extension;
use crate::table::operand::Operand;
use crate::table::row::Row;
use crate::table::vocabulary::{Class, Scheme, Trait, Width, place};

pub struct Reading {
    pub row: Row,
    pub rules: BTreeSet<Rule>,
    /// The row takes only memory in r/m, since an assembler gives a register to another. The processor takes both.
    pub register_is_borrowed: bool,
    /// The opcode has a row of 16 bits, so `66` is an operand size here.
    pub has_word_twin: bool,
    /// The opcode has a row with W set that only 64-bit mode has, so the other modes ignore W.
    pub has_wide_twin: bool,
    pub is_relaxable: bool,
    pub narrows: bool,
}

/// The part that the byte after a row's opcode plays.
#[derive(Clone, Copy, PartialEq)]
pub enum Further {
    Absent,
    /// It is a ModR/M byte that names a register, as in `0F 01 C8`.
    ModRm(u8),
    /// It comes last, as in `0F C2 /r 01` and `D4 0A`.
    Suffix(u8),
}

impl Reading {
    /// `kin` are the rows of the same mnemonic, and `twins` those of the same opcode and mandatory prefix.
    pub fn new(row: &Row, rules: BTreeSet<Rule>, kin: &[&Row], twins: &[&Row]) -> Reading {
        let twins = || twins.iter().filter(|twin| twin.encoding.mod_rm == row.encoding.mod_rm);
        let mut reading = Reading {
            row: row.clone(),
            rules,
            register_is_borrowed: false,
            has_word_twin: twins()
                .any(|twin| twin.mnemonic == row.mnemonic && twin.encoding.operand_width == Width::Word),
            has_wide_twin: twins().any(|twin| twin.encoding.w == 1 && twin.traits.contains(&Trait::Only64)),
            is_relaxable: kin.iter().any(|other| other.traits.contains(&Trait::Relaxed)),
            narrows: false,
        };
        reading.borrow_register(kin);
        reading.narrows = kin.iter().any(|other| match (&other.operands[..], &reading.row.operands[..]) {
            ([wide, range], [register, value]) => {
                range.others == Class::UnsignedDword && wide.registers == register.registers && value.is_immediate()
            }
            _ => false,
        });
        reading
    }

    /// Lets r/m take a register where the mnemonic has another row for one: `add r32, m32` beside `add r/m32, r32`.
    fn borrow_register(&mut self, kin: &[&Row]) {
        let row = &self.row;
        let is_memory_alone =
            |operand: &Operand| operand.others == Class::Memory && operand.registers == Class::Nothing;
        let Some(place) = row.operands.iter().position(is_memory_alone) else { return };
        let vector = row
            .operands
            .iter()
            .map(|operand| operand.registers)
            .find(|&class| class >= Class::Mmx && class < Class::Al);
        let class = match (vector, row.operands[place].size) {
            (Some(Class::Mask), _) => return,
            (Some(vector), _) => vector,
            (None, 1) => Class::R8,
            (None, 2) => Class::R16,
            (None, 4) => Class::R32,
            (None, 8) => Class::R64,
            _ => return,
        };
        let takes_it = |other: &&&Row| {
            let fits = |(index, (theirs, ours)): (usize, (&Operand, &Operand))| {
                theirs.registers == if index == place { class } else { ours.registers }
            };
            other.encoding.scheme == row.encoding.scheme
                && other.operands.len() == row.operands.len()
                && other.operands[place].marks == row.operands[place].marks
                && other.operands.iter().zip(&row.operands).enumerate().all(fits)
        };
        if let Some(other) = kin.iter().find(takes_it) {
            self.row.traits.extend(other.traits.get(&Trait::Zeroing));
            self.row.operands[place].registers = class;
            self.register_is_borrowed = true;
        }
    }

    pub fn has(&self, fact: Trait) -> bool {
        self.row.traits.contains(&fact)
    }

    pub fn obeys(&self, rule: Rule) -> bool {
        self.rules.contains(&rule)
    }

    pub fn is_cyrix(&self) -> bool {
        self.row.facts.extensions.contains(&Extension::Cyrix)
    }

    pub fn is_legacy(&self) -> bool {
        self.row.encoding.scheme == Scheme::Legacy
    }

    /// The register or memory operand in a [`place`].
    pub fn operand_in(&self, place: u8) -> Option<&Operand> {
        self.row.operands.iter().find(|operand| !operand.is_immediate() && operand.role == place)
    }

    pub fn names_any(&self, classes: &[Class]) -> bool {
        self.row.operands.iter().any(|operand| classes.contains(&operand.registers))
    }

    /// The class of the address's index, if that is a vector.
    pub fn vector_index(&self) -> Option<Class> {
        match self.operand_in(place::RM)?.others {
            Class::XmmIndexed => Some(Class::Xmm),
            Class::YmmIndexed => Some(Class::Ymm),
            Class::ZmmIndexed => Some(Class::Zmm),
            _ => None,
        }
    }

    /// The mandatory prefix as VEX numbers it. VIA's instructions have `rep` for one.
    pub fn prefix(&self) -> u8 {
        if self.has(Trait::Repeats) { 2 } else { self.row.encoding.prefix }
    }

    pub fn further(&self) -> Further {
        match self.row.encoding.bytes[..] {
            [_, byte @ 0xC0..=0xFF] if self.row.encoding.mod_rm == ModRm::Absent => Further::ModRm(byte),
            [_, byte] => Further::Suffix(byte),
            _ => Further::Absent,
        }
    }

    /// The byte that the decoder must find beyond the signs, for a row that has one.
    pub fn selector(&self) -> Option<u8> {
        match self.further() {
            Further::Suffix(byte) => Some(byte),
            _ => self.has(Trait::Conditional).then_some(self.row.encoding.condition),
        }
    }

    /// The numbers of its opcodes in the index.
    pub fn opcodes(&self) -> std::ops::Range<usize> {
        let encoding = &self.row.encoding;
        let first = opcode_number(encoding.scheme as u8, encoding.map, encoding.bytes[0]);
        first..first + if encoding.adds_register && self.further() == Further::Absent { 8 } else { 1 }
    }
}
