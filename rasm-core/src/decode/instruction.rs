//! A decoded instruction, and the values of its operands.

use std::fmt;

use super::Mode;
use super::address::{AddressForm, EffectiveAddress};
use super::cursor::{sign_extend, truncate};
use super::index::{EntrySlot, Flag, IndexEntry, OperandSource};
use super::prefixes::{Carrier, PrefixState};
use super::text::{Text, TextStyle};
use crate::isa::{Bank, Class, Register};

/// One decoded instruction. It prints in NASM's syntax, as ndisasm would print it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Instruction {
    pub(super) entry: IndexEntry,
    pub(super) address: u64,
    pub(super) length: u8,
    pub(super) mode: Mode,
    pub(super) prefixes: PrefixState,
    /// Or the opcode if there is no such byte, since its low bits then serve as r/m.
    pub(super) mod_rm: u8,
    pub(super) memory: Option<EffectiveAddress>,
    pub(super) immediate_width: u8,
    pub(super) first_immediate: u64,
    pub(super) second_immediate: u16,
}

impl Instruction {
    /// The number of its bytes, from 1 to 15.
    #[inline]
    pub fn length(&self) -> usize {
        self.length.into()
    }

    /// Where a relative jump, call or loop leads.
    ///
    /// ```
    /// let jump = rasm_core::decode(&[0xEB, 0x10], rasm_core::Mode::Bits16, 0x7C00).unwrap();
    /// assert_eq!(jump.branch_target(), Some(0x7C12));
    /// ```
    pub fn branch_target(&self) -> Option<u64> {
        let width = if self.mode == Mode::Bits64 { 8 } else { self.prefixes.operand_size };
        Some(truncate(self.end().wrapping_add_signed(self.branch_distance()?), width))
    }

    /// Appends the text that `Display` gives, which is ASCII, in less time than a formatter takes.
    #[doc(hidden)]
    pub fn append_to(&self, text: &mut Vec<u8>) {
        Text::new().spell(self, TextStyle::LISTING).append_to(text);
    }

    /// The text, with names in place of numbers.
    ///
    /// `name` is asked about each immediate and displacement. It gets the offset of the field among the instruction's
    /// bytes, and the address that a relative field leads to.
    ///
    /// ```
    /// let call = rasm_core::decode(&[0xE8, 0x10, 0, 0, 0], rasm_core::Mode::Bits64, 0).unwrap();
    /// assert_eq!(call.to_string_with(|_, target| (target == Some(0x15)).then(|| "log".into())), "call log");
    /// ```
    #[doc(hidden)]
    pub fn to_string_with(&self, name: impl FnMut(usize, Option<u64>) -> Option<String>) -> String {
        Text::new().spell(self, TextStyle::LISTING).with_names(name)
    }

    #[inline]
    pub(super) fn blank(mode: Mode, address: u64) -> Instruction {
        Instruction {
            entry: IndexEntry::BLANK,
            address,
            length: 0,
            mode,
            prefixes: PrefixState::none(mode),
            mod_rm: 0,
            memory: None,
            immediate_width: 0,
            first_immediate: 0,
            second_immediate: 0,
        }
    }

    pub(super) fn end(&self) -> u64 {
        self.address.wrapping_add(self.length.into())
    }

    /// How far a branch leads from the end of the instruction.
    pub(super) fn branch_distance(&self) -> Option<i64> {
        let is_branch = self.entry.slots().next()?.source() == OperandSource::Branch;
        is_branch.then(|| sign_extend(self.first_immediate, self.immediate_width))
    }

    /// How far a branch or an address relative to `rip` leads from the end of the instruction.
    pub(super) fn distance(&self) -> Option<i64> {
        match self.memory {
            Some(memory) => (memory.layout == AddressForm::Relative).then_some(memory.displacement),
            None => self.branch_distance(),
        }
    }

    /// Whether a prefix changes the operand size, and neither the mnemonic nor an operand shows that.
    #[inline]
    pub(super) fn has_idle_size_prefix(&self) -> bool {
        let size = self.prefixes.operand_size;
        let is_opcode = self.entry.has(Flag::Takes66) && size != 8;
        size != self.mode.operand_size() && !self.entry.implies_operand_size(size) && !is_opcode
    }

    /// The register in a slot, unless it holds memory or a number.
    #[inline(always)]
    pub(super) fn register(&self, slot: EntrySlot) -> Option<Register> {
        let (class, prefixes) = (slot.registers(), &self.prefixes);
        let is_vector = matches!(class, Class::Xmm | Class::Ymm | Class::Zmm);
        let is_evex = prefixes.carrier == Carrier::Evex;
        let number = match slot.source() {
            OperandSource::Implied => return Some(self.numbered(class.family(), implied_number(class))),
            OperandSource::Reg => self.mod_rm >> 3 & 7 | prefixes.reg,
            OperandSource::Rm if self.memory.is_some() => return None,
            // The fifth bit of a vector register is EVEX's X, which has no index to extend.
            OperandSource::Rm if is_vector && is_evex => {
                self.mod_rm & 7 | prefixes.base & 8 | (prefixes.index & 8) << 1
            }
            OperandSource::Rm => self.mod_rm & 7 | prefixes.base,
            OperandSource::Vvvv => prefixes.vvvv,
            OperandSource::Is4 => self.first_immediate as u8 >> 4 & if self.mode == Mode::Bits64 { 15 } else { 7 },
            _ => return None,
        };
        Some(self.numbered(class, number))
    }

    /// The register of a class that a field names. Bits for which the class has no registers are ignored.
    #[inline]
    pub(super) fn numbered(&self, class: Class, number: u8) -> Register {
        let vectors = if self.prefixes.carrier == Carrier::Evex { 32 } else { 16 };
        let (bank, count) = match class {
            Class::R8 if number >= 4 && self.prefixes.carrier == Carrier::None && !self.entry.has(Flag::LowByte) => {
                (Bank::HighByte, 8)
            }
            Class::R8 => (Bank::Byte, 32),
            Class::R16 => (Bank::Word, 32),
            Class::R64 => (Bank::Qword, 32),
            Class::Segment => (Bank::Segment, 8),
            Class::Control => (Bank::Control, 16),
            Class::Debug => (Bank::Debug, 16),
            Class::Test => (Bank::Test, 8),
            Class::X87 => (Bank::X87, 8),
            Class::Mmx => (Bank::Mmx, 8),
            Class::Xmm => (Bank::Xmm, vectors),
            Class::Ymm => (Bank::Ymm, vectors),
            Class::Zmm => (Bank::Zmm, vectors),
            Class::Mask => (Bank::Mask, 8),
            Class::Bound => (Bank::Bound, 4),
            Class::Tile => (Bank::Tile, 8),
            _ => (Bank::Dword, 32),
        };
        Register { bank, number: number & (count - 1) }
    }
}

/// The number of the one register in a class such as `cl`.
fn implied_number(class: Class) -> u8 {
    match class {
        Class::Cl | Class::Cx | Class::Ecx | Class::Rcx | Class::Cs => 1,
        Class::Dx | Class::Edx | Class::Ss => 2,
        Class::Ds => 3,
        Class::Fs => 4,
        Class::Gs => 5,
        _ => 0,
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(Text::new().spell(self, TextStyle::LISTING).as_str())
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#x}..{:#x}: {self}", self.address, self.end())
    }
}
