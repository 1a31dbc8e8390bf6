//! Works out which signs a row refuses, and which row wins where several take the same bytes.

use super::reading::{Further, Reading};
use super::rules::Rule;
use super::vocabulary::sign;
use crate::table::encoding::ModRm;
use crate::table::vocabulary::{Class, Level, Scheme, Trait, Width, is_beyond_rex2, mark, place};

#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    pub reading: &'a Reading,
    pub refused: u64,
    pub priority: Priority,
}

/// The least wins, and of equals the earlier row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority {
    turn: Turn,
    /// `pause` goes before `rep nop`, and `finit` before `wait fninit`.
    needs_no_prefix: bool,
    fit: Fit,
    is_not_first: bool,
    /// `cmpeqps` goes before `cmpps`, and `nop` before `xchg eax, eax`.
    generality: u8,
    /// `jmp [eax]` goes before `jmp dword [eax]`.
    states_size: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// The caller prefers the row's maker.
    Preferred,
    Usual,
    /// Only if no usual row takes the bytes.
    Last,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// The row has an operand that an assembler would give to another.
    Borrowed,
    /// The bytes ask for a size that the row lacks, and so ignores.
    Ignoring,
    IgnoringBorrowed,
}

impl Pattern<'_> {
    /// Whether this takes all that `later` does.
    pub fn hides(&self, later: &Pattern<'_>) -> bool {
        let selector = self.reading.selector();
        self.refused & !later.refused == 0 && (selector.is_none() || selector == later.reading.selector())
    }
}

/// The signs of `group` that are not among `taken`.
fn all_but(group: u64, taken: u64) -> u64 {
    group & !taken
}

fn when(holds: bool, signs: u64) -> u64 {
    if holds { signs } else { 0 }
}

/// Each combination of the row's makers, sizes, kinds of r/m operand and uses of EVEX's bit b.
pub fn patterns(reading: &Reading) -> Vec<Pattern<'_>> {
    let encoding = &reading.row.encoding;
    let turns: &[_] = if reading.is_cyrix() {
        &[(Turn::Preferred, sign::NOT_CYRIX), (Turn::Last, 0)]
    } else if reading.obeys(Rule::Last) {
        &[(Turn::Last, 0)]
    } else {
        &[(Turn::Usual, 0)]
    };
    let common = modes_and_addresses(reading) | reg_field(reading) | vvvv_field(reading);
    let mut patterns = Vec::new();
    for &(turn, maker) in turns {
        for (is_exact, size) in if reading.is_legacy() { legacy_sizes(reading) } else { vector_sizes(reading) } {
            for (is_borrowed, operand) in rm_operands(reading) {
                let priority = Priority {
                    turn,
                    needs_no_prefix: reading.is_legacy()
                        && reading.prefix() == 0
                        && !reading.has(Trait::Wait)
                        && !reading.has(Trait::Rex2),
                    fit: match (is_exact, is_borrowed) {
                        (true, false) => Fit::Exact,
                        (true, true) => Fit::Borrowed,
                        (false, false) => Fit::Ignoring,
                        (false, true) => Fit::IgnoringBorrowed,
                    },
                    is_not_first: !reading.obeys(Rule::First),
                    generality: match reading.further() {
                        Further::Suffix(_) => 0,
                        Further::Absent if encoding.adds_register => 2,
                        _ => 1,
                    },
                    states_size: !matches!(encoding.operand_width, Width::Unstated | Width::OfMode),
                };
                for others in if reading.is_legacy() { vec![legacy_prefixes(reading)] } else { lengths(reading) } {
                    patterns.push(Pattern { reading, refused: common | maker | size | operand | others, priority });
                }
            }
        }
    }
    patterns
}

fn modes_and_addresses(reading: &Reading) -> u64 {
    let encoding = &reading.row.encoding;
    let address = match encoding.address_width {
        Width::Word => all_but(sign::ADDRESS_SIZES, sign::ADDRESS_16),
        Width::Dword => all_but(sign::ADDRESS_SIZES, sign::ADDRESS_32),
        Width::Qword => all_but(sign::ADDRESS_SIZES, sign::ADDRESS_64),
        Width::OfMode => sign::ADDRESS_PREFIX,
        _ => 0,
    };
    let died_out = reading.is_cyrix() || reading.obeys(Rule::Last) && reading.row.level <= Level::I486;
    let is_x87 = reading.is_legacy() && encoding.map == 0 && (0xD8..=0xDF).contains(&encoding.bytes[0]);
    address
        | when(reading.has(Trait::No64) || reading.obeys(Rule::No64) || died_out, sign::MODE_64)
        | when(reading.has(Trait::Only64) || reading.obeys(Rule::Only64), sign::MODE_16_OR_32)
        | when(reading.has(Trait::Wait), sign::NO_WAIT)
        | when(!is_x87, sign::WAIT)
}

fn legacy_prefixes(reading: &Reading) -> u64 {
    let encoding = &reading.row.encoding;
    // Where prefixes tell instructions apart, one that no row asks for is not ignored.
    let refuses_others =
        encoding.map >= 2 || reading.names_any(&[Class::Mmx, Class::Xmm]) || reading.obeys(Rule::Unprefixed);
    let taken = match reading.prefix() {
        // 3DNow! is older than that use of prefixes.
        0 if !refuses_others || (encoding.map, encoding.bytes[0]) == (1, 0x0F) => sign::PREFIXES,
        0 => sign::prefix(0) | when(reading.has_word_twin, sign::prefix(1)),
        prefix => sign::prefix(prefix),
    };
    let rex2 = if reading.has(Trait::Rex2) {
        sign::NO_REX2
    } else {
        when(reading.has(Trait::NoRex2) || is_beyond_rex2(encoding.map, encoding.bytes[0]), sign::REX2)
    };
    // `nop` is `xchg eax, eax`, so with a higher register it is an exchange again.
    let is_nop = (encoding.map, encoding.bytes[0]) == (0, 0x90) && !encoding.adds_register;
    let refuses_66 = reading.prefix() > 1 && reading.obeys(Rule::Unprefixed);
    all_but(sign::PREFIXES, taken) | when(refuses_66, sign::HAS_66) | rex2 | when(is_nop, sign::RM_8 | sign::RM_16)
}

/// What the row refuses when it fits exactly, and when it ignores a size that no other row has.
fn legacy_sizes(reading: &Reading) -> Vec<(bool, u64)> {
    let only = |size| all_but(sign::OPERAND_SIZES, size);
    match reading.row.encoding.operand_width {
        Width::Qword => vec![(true, only(sign::OPERAND_64))],
        Width::DefaultQword if reading.prefix() == 1 => vec![(true, 0)],
        _ if reading.prefix() == 1 => vec![(true, sign::OPERAND_64), (false, 0)],
        Width::Word => vec![(true, only(sign::OPERAND_16))],
        Width::Dword => vec![(true, only(sign::OPERAND_32)), (false, 0)],
        Width::DefaultQword => vec![(true, sign::OPERAND_16), (false, 0)],
        _ if reading.has(Trait::Rex2) => vec![(true, sign::OPERAND_PREFIX)],
        _ => vec![(true, sign::OPERAND_PREFIX), (false, 0)],
    }
}

/// The same for VEX, XOP and EVEX, whose sizes are W and the mandatory prefix.
fn vector_sizes(reading: &Reading) -> Vec<(bool, u64)> {
    let encoding = &reading.row.encoding;
    let prefix = all_but(sign::PREFIXES, sign::prefix(encoding.prefix));
    let exact = (true, prefix | all_but(sign::WS, sign::w(encoding.w)));
    match encoding.operand_width {
        // As with REX.W, 64 bits win over `66`.
        Width::Qword if encoding.prefix == 0 => vec![exact, (false, exact.1 & !sign::prefix(1))],
        Width::Unstated if encoding.w_ignored => vec![exact, (false, prefix)],
        _ if reading.has_wide_twin && encoding.w == 0 => vec![exact, (false, prefix | sign::MODE_64)],
        _ => vec![exact],
    }
}

/// The vector length and EVEX's decorators. Under rounding, the length's field holds the mode.
fn lengths(reading: &Reading) -> Vec<u64> {
    let encoding = &reading.row.encoding;
    let length = if encoding.length_ignored {
        sign::length(3)
    } else {
        all_but(sign::LENGTHS, sign::length(encoding.vector_length))
    };
    if encoding.scheme != Scheme::Evex {
        return vec![length];
    }
    let b = match reading.operand_in(place::RM) {
        _ if reading.has(Trait::NewDestination) => sign::NO_B,
        _ if reading.has(Trait::ZeroUpper) => 0,
        Some(memory) if memory.element != 0 => sign::B_REGISTER,
        _ => sign::B_REGISTER | sign::B_MEMORY,
    };
    let masks = if reading.has(Trait::Masking) || reading.has(Trait::Conditional) {
        when(reading.vector_index().is_some(), sign::NO_MASK)
    } else if reading.has(Trait::NoFlagsSet) {
        sign::NO_MASK | sign::OTHER_MASK
    } else {
        sign::OTHER_MASK | when(!reading.has(Trait::NoFlags), sign::MASK_4)
    };
    let stores = reading.row.operands.first().is_some_and(|first| first.is_memory());
    let zeroing = if reading.has(Trait::Zeroing) {
        when(stores, sign::ZEROED_MEMORY)
    } else {
        sign::ZEROED_MEMORY | sign::ZEROED_REGISTER
    };
    let mut alternatives = vec![length | b | masks | zeroing];
    if reading.row.operands.iter().any(|operand| operand.marks & (mark::ROUNDING | mark::SAE) != 0) {
        alternatives.push(sign::NO_B | sign::B_MEMORY | masks | zeroing);
    }
    alternatives
}

fn reg_field(reading: &Reading) -> u64 {
    let class = reading.operand_in(place::REG).map(|operand| operand.registers);
    match (reading.row.encoding.mod_rm, reading.further(), class) {
        (ModRm::Digit(digit), ..) => all_but(sign::REGS, sign::reg(digit)),
        (_, Further::ModRm(byte), _) => all_but(sign::REGS, sign::reg(byte >> 3 & 7)),
        (.., Some(Class::Bound)) => (0xF0 * sign::reg(0)) | sign::REG_8 | sign::REG_16,
        (.., Some(Class::Mask | Class::Tile)) => sign::REG_8 | sign::REG_16,
        (.., Some(Class::Control | Class::Debug)) => sign::REG_16,
        _ => 0,
    }
}

fn vvvv_field(reading: &Reading) -> u64 {
    match reading.operand_in(place::VVVV).map(|operand| operand.registers) {
        Some(Class::Mask | Class::Tile) => sign::VVVV_8 | sign::VVVV_16,
        None if !reading.has(Trait::Conditional) => sign::VVVV | when(reading.vector_index().is_none(), sign::VVVV_16),
        _ => 0,
    }
}

/// What the row refuses with memory and with a register in r/m, and whether that register is borrowed.
fn rm_operands(reading: &Reading) -> Vec<(bool, u64)> {
    let encoding = &reading.row.encoding;
    let Some(operand) = reading.operand_in(place::RM) else {
        let only_register = |rm| sign::MEMORY | all_but(sign::RMS, sign::rm(rm));
        let refused = match reading.further() {
            Further::ModRm(_) if encoding.adds_register || reading.obeys(Rule::AnyRm) => sign::MEMORY,
            Further::ModRm(byte) => only_register(byte & 7),
            _ => when(encoding.mod_rm != ModRm::Absent, only_register(0)),
        };
        return vec![(false, refused | sign::LOCK)];
    };
    if reading.names_any(&[Class::Control, Class::Debug, Class::Test]) {
        return vec![(false, when(!reading.names_any(&[Class::Control]) || !reading.has(Trait::No64), sign::LOCK))];
    }
    let needs_sib = reading.has(Trait::Sib) || reading.vector_index().is_some();
    let is_lockable = [Trait::Lock, Trait::NoHle, Trait::Locked].iter().any(|&fact| reading.has(fact));
    let memory = sign::REGISTER
        | when(needs_sib, all_but(sign::RMS, sign::rm(4)))
        | when(needs_sib || reading.names_any(&[Class::Bound]), sign::ADDRESS_16)
        | when(!is_lockable, sign::LOCK);
    let register = sign::MEMORY
        | sign::LOCK
        | when(operand.registers == Class::Bound, 0xF0 * sign::rm(0))
        | when(matches!(operand.registers, Class::Bound | Class::Tile), sign::RM_8 | sign::RM_16);
    // Beside a vector, a byte register stands for a whole one. Those with no name in every mode go to a wider row.
    let is_low_byte = operand.registers == Class::R8 && reading.names_any(&[Class::Xmm, Class::Ymm, Class::Zmm]);
    let high_bytes = when(is_low_byte, (0xF0 * sign::rm(0)) | sign::RM_8 | sign::RM_16);
    match (operand.is_memory(), operand.registers) {
        (_, Class::Nothing) => vec![(false, memory)],
        (false, _) => vec![(false, register | high_bytes)],
        _ if reading.has(Trait::LowByte) => {
            vec![(false, memory), (false, register | high_bytes), (false, register | sign::MODE_16_OR_32)]
        }
        _ if high_bytes != 0 => vec![(false, memory), (false, register | high_bytes)],
        _ if memory ^ register == sign::MEMORY | sign::REGISTER && !reading.register_is_borrowed => {
            vec![(false, memory & register)]
        }
        _ => vec![(false, memory), (reading.register_is_borrowed, register)],
    }
}
