//! Reads the address that ModR/M, SIB and a displacement spell.

use super::Mode;
use super::cursor::{ByteCursor, sign_extend};
use super::index::IndexEntry;
use super::prefixes::PrefixState;

/// In the r/m field: a SIB byte follows. In the index field: there is no index.
const SIB: u8 = 4;
/// With no displacement in `mod`, the number of `ebp` stands for a displacement and no base.
pub(super) const NO_BASE: u8 = 5;
/// The same in a 16-bit address, for `[bp]`.
const NO_BASE_16: u8 = 6;

/// How an address is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AddressForm {
    ModRm,
    Sib,
    /// A distance from the end of the instruction.
    Relative,
    /// A whole address that follows the opcode.
    Offset,
}

/// An address in memory. Its registers are given by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct EffectiveAddress {
    pub layout: AddressForm,
    pub base: Option<u8>,
    pub index: Option<u8>,
    pub scale: u8,
    /// Where the displacement's field starts in the instruction, and its bytes.
    pub field_offset: u8,
    pub field_width: u8,
    pub displacement: i64,
}

impl EffectiveAddress {
    /// Reads what follows a ModR/M byte that names memory.
    #[inline(always)]
    pub fn read(
        cursor: &mut ByteCursor<'_>,
        mod_rm: u8,
        prefixes: &PrefixState,
        mode: Mode,
        entry: IndexEntry,
    ) -> EffectiveAddress {
        let (modifier, rm) = (mod_rm >> 6, mod_rm & 7);
        let mut address = EffectiveAddress::empty(AddressForm::ModRm);
        let mut full_width = 4;
        if prefixes.address_size == 2 {
            full_width = 2;
            if (modifier, rm) != (0, NO_BASE_16) {
                (address.base, address.index) = registers_of_16_bits(rm);
            }
        } else {
            let mut base = rm;
            if rm == SIB {
                base = address.read_sib(cursor.byte(), prefixes, entry);
            }
            if (modifier, base) != (0, NO_BASE) {
                address.base = Some(base | prefixes.base);
            } else if rm != SIB && mode == Mode::Bits64 {
                address.layout = AddressForm::Relative;
            }
        }
        let width = if modifier == 2 || address.base.is_none() { full_width } else { modifier };
        address.read_displacement(cursor, width);
        if width == 1 {
            address.displacement *= i64::from(entry.displacement_unit(prefixes.decorators.b()));
        }
        address
    }

    #[inline(always)]
    pub fn read_offset(cursor: &mut ByteCursor<'_>, width: u8) -> EffectiveAddress {
        let mut address = EffectiveAddress::empty(AddressForm::Offset);
        address.read_displacement(cursor, width);
        address
    }

    #[inline(always)]
    fn empty(layout: AddressForm) -> EffectiveAddress {
        EffectiveAddress { layout, base: None, index: None, scale: 1, field_offset: 0, field_width: 0, displacement: 0 }
    }

    /// Takes the index and the scale, and gives the base field.
    #[inline(always)]
    fn read_sib(&mut self, sib: u8, prefixes: &PrefixState, entry: IndexEntry) -> u8 {
        let index = sib >> 3 & 7 | prefixes.index;
        self.index = match entry.vector_index() {
            // The fifth bit of a vector index is that of vvvv.
            Some(_) => Some(index & 0xF | prefixes.vvvv & 0x10),
            None => (index != SIB).then_some(index),
        };
        (self.layout, self.scale) = (AddressForm::Sib, 1 << (sib >> 6));
        sib & 7
    }

    #[inline(always)]
    fn read_displacement(&mut self, cursor: &mut ByteCursor<'_>, width: u8) {
        (self.field_offset, self.field_width) = (cursor.position, width);
        self.displacement = sign_extend(cursor.number(width), width);
    }

    pub fn has_registers(&self) -> bool {
        self.base.is_some() || self.index.is_some()
    }
}

fn registers_of_16_bits(rm: u8) -> (Option<u8>, Option<u8>) {
    const BX: Option<u8> = Some(3);
    const BP: Option<u8> = Some(5);
    const SI: Option<u8> = Some(6);
    const DI: Option<u8> = Some(7);
    [(BX, SI), (BX, DI), (BP, SI), (BP, DI), (SI, None), (DI, None), (BP, None), (BX, None)][usize::from(rm)]
}
