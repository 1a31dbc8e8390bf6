//! Turns an address into ModR/M and SIB bytes and a displacement.

use super::immediate::{self, Range};
use super::request::EncodingRequest;
use super::{Encoded, EncodingMode};
use crate::diagnostic::{Problem, WarningClass};
use crate::expr::{Address, BaseHint, Certainty};
use crate::isa::{Bank, Bits, Form, Prefix, Register, Scheme, Size, Trait};
use crate::module::RelocationKind;
use crate::parse::instruction::Memory;
use crate::source::Pos;

causes! {
    enum AddressError {
        NotInMode { size: u8, mode: u8 } => "{mode}-bit mode has no {size}-bit addresses",
        PrefixConflict { size: u8, prefix: &'static str } => "this {size}-bit address conflicts with `{prefix}`",
        NotAnAddressRegister { name: &'static str } => "`{name}` cannot be part of an address",
        MixedSizes { base: &'static str, index: &'static str } => "`{base}` and `{index}` differ in size",
        Scale { scale: i64 } => "an index can be scaled by 1, 2, 4 or 8, not by {scale}",
        Subtracted { name: &'static str } => "an address cannot subtract `{name}`",
        StackIndex { name: &'static str } => "`{name}` cannot be an index, so it cannot be scaled",
        Not16Bit => "a 16-bit address is made of `bx` or `bp`, `si` or `di`, and a displacement, with no scale",
        DisplacementSize { keyword: &'static str, size: u8 } => "a {size}-bit address has no {keyword} displacement",
        SizeIgnored { keyword: &'static str } => "`{keyword}` is ignored: this displacement has only one size",
        AbsoluteNotRelative => "a plain number cannot be reached relative to `rip`, so this address is absolute",
        RegistersNotRelative => "`rel` is ignored in an address with registers",
        RelativeSib => "this instruction cannot address memory relative to `rip`",
    }
}

const STACK_POINTER: u8 = 4;
/// In the r/m field: a SIB byte follows. In the index field: there is no index.
const SIB: u8 = 4;
/// With no displacement in `mod`, the number of `ebp` stands for a displacement and no base.
const NO_BASE: u8 = 5;
/// The same in a 16-bit address, for `[bp]`.
const NO_BASE_16: u8 = 6;

/// The address size that a prefix selects.
pub(super) fn prefixed_bits(prefix: Prefix, mode: Bits) -> Result<Bits, Problem> {
    match (prefix, mode) {
        (Prefix::A16, _) | (Prefix::Asp, Bits::B32) => possible(Bits::B16, mode),
        (Prefix::A64, _) => possible(Bits::B64, mode),
        _ => Ok(Bits::B32),
    }
}

fn possible(size: Bits, mode: Bits) -> Result<Bits, Problem> {
    match (size, mode) {
        (Bits::B16, Bits::B64) | (Bits::B64, Bits::B16 | Bits::B32) => {
            Err(Problem::error(AddressError::NotInMode { size: size as u8, mode: mode as u8 })
                .help("`bits 16`, `bits 32` and `bits 64` set the mode"))
        }
        _ => Ok(size),
    }
}

/// The size of an address, from its registers or else its displacement, the prefix and the mode.
pub(super) fn bits(memory: &Memory, prefix: Option<Prefix>, mode: Bits) -> Result<Bits, Problem> {
    let register_bits = |register: Register| match register.bank {
        Bank::Word => Ok(Bits::B16),
        Bank::Dword => Ok(Bits::B32),
        Bank::Qword => Ok(Bits::B64),
        _ => Err(Problem::error(AddressError::NotAnAddressRegister { name: register.name() })),
    };
    let stated = match (memory.base, memory.index) {
        (Some(base), Some(index)) if base.bank as u8 != index.bank as u8 && !index.is_vector() => {
            register_bits(base).and(register_bits(index))?;
            return Err(Problem::error(AddressError::MixedSizes { base: base.name(), index: index.name() }));
        }
        (None, Some(index)) if index.is_vector() => None,
        (Some(register), _) | (None, Some(register)) => Some(register_bits(register)?),
        (None, None) => match (memory.style.displacement_size, mode) {
            (2, _) => Some(Bits::B16),
            (4, Bits::B16 | Bits::B32) => Some(Bits::B32),
            (8, Bits::B16 | Bits::B32) => Some(Bits::B64),
            _ => None,
        },
    };
    match (stated, prefix) {
        (None, None) => Ok(mode),
        (None, Some(prefix)) => prefixed_bits(prefix, mode),
        (Some(size), Some(prefix)) if prefixed_bits(prefix, mode)? != size => {
            Err(Problem::error(AddressError::PrefixConflict { size: size as u8, prefix: prefix.name() }))
        }
        (Some(size), _) => possible(size, mode),
    }
}

/// Whether an address with no registers is meant to be relative to `rip`.
pub(super) fn is_relative(memory: &Memory, mode: &EncodingMode) -> bool {
    matches!(mode.bits, Bits::B64) && memory.style.relative.unwrap_or(mode.default_rel && !memory.style.thread_local)
}

/// The width of a displacement that is not a byte.
fn full_width(bits: Bits) -> u8 {
    if let Bits::B16 = bits { 2 } else { 4 }
}

/// Whether an address with no registers can follow the opcode directly, at the full address size.
pub(super) fn is_offset(memory: &Memory, bits: Bits, mode: &EncodingMode) -> bool {
    let width = if memory.style.displacement_size == 0 { full_width(bits) } else { memory.style.displacement_size };
    width == bits as u8 / 8 && !is_relative(memory, mode)
}

#[derive(Clone, Copy)]
enum Displacement {
    Absent,
    Byte,
    /// EVEX's byte, which counts in units of the operand's size.
    Compressed(i8),
    Full,
    Relative,
}

/// The scale of a one-byte displacement under EVEX.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    bytes: u8,
    /// See `guard*N` in the table's README.
    guard: u8,
}

impl Unit {
    pub fn of(form: Form, is_broadcast: bool) -> Option<Unit> {
        let Scheme::Evex = form.scheme() else { return None };
        let bytes = if is_broadcast { form.broadcast_element() } else { form.displacement_scale() };
        let is_guarded = form.guard_scale() != 0 && is_broadcast == (form.broadcast_element() != 0);
        Some(Unit { bytes, guard: if is_guarded { form.guard_scale() } else { bytes } })
    }

    fn compress(self, displacement: i32) -> Option<i8> {
        let count =
            |unit: u8| i8::try_from(displacement / unit as i32).ok().filter(|_| displacement % unit as i32 == 0);
        count(self.guard).and(count(self.bytes))
    }
}

/// An address as the processor sees it.
pub(super) struct Addressing<'a> {
    /// The `mod` and r/m fields of ModR/M.
    mod_rm: u8,
    sib: Option<u8>,
    displacement: Displacement,
    value: &'a Address,
    bits: Bits,
    pos: Pos,
    /// The whole number of the base register, or 0.
    pub base: u8,
    pub index: Option<Register>,
}

impl<'a> Addressing<'a> {
    pub fn new(
        request: &EncodingRequest<'_>,
        form: Form,
        memory: &'a Memory,
        unit: Option<Unit>,
        pos: Pos,
        encoded: &mut Encoded,
    ) -> Result<Self, Problem> {
        let (bits, value) = (request.address_bits, &memory.displacement);
        let mut addressing = Addressing {
            mod_rm: 0,
            sib: None,
            displacement: Displacement::Full,
            value,
            bits,
            pos,
            base: 0,
            index: None,
        };
        let keyword = memory.style.displacement_size;
        let outcome = if let (None, None) = (memory.base, memory.index) {
            addressing.set_direct(memory, form, request.mode, encoded)
        } else if keyword > 1 && keyword != full_width(bits) {
            Err(AddressError::DisplacementSize { keyword: Size::keyword(keyword), size: bits as u8 })
        } else {
            if let (Some(true), Bits::B64) = (memory.style.relative, request.mode.bits) {
                encoded.warn(WarningClass::Other, AddressError::RegistersNotRelative, pos);
            }
            match bits {
                Bits::B16 => addressing.set_16_bit(memory, unit),
                _ => addressing.set_registers(memory, form, unit),
            }
        };
        match outcome {
            Ok(()) => Ok(addressing),
            Err(cause) => Err(Problem::error(cause).at(pos)),
        }
    }

    fn set_direct(
        &mut self,
        memory: &Memory,
        form: Form,
        mode: &EncodingMode,
        encoded: &mut Encoded,
    ) -> Result<(), AddressError> {
        let keyword = memory.style.displacement_size;
        if keyword != 0 && keyword != full_width(self.bits) {
            let cause = AddressError::SizeIgnored { keyword: Size::keyword(keyword) };
            encoded.warn(WarningClass::EaDispsize, cause, self.pos);
        }
        let is_relative = is_relative(memory, mode);
        self.mod_rm = if let Bits::B16 = self.bits { NO_BASE_16 } else { NO_BASE };
        // A label that is not known yet counts as a number too, which makes the first pass a byte longer.
        let is_address = self.value.base.is_some() || mode.late_is_address && self.value.late.is_some();
        if is_relative && is_address && !self.value.self_relative {
            self.displacement = Displacement::Relative;
            return if form.has(Trait::Sib) { Err(AddressError::RelativeSib) } else { Ok(()) };
        }
        if is_relative && self.value.certainty != Certainty::Unknown {
            encoded.warn(WarningClass::EaAbsolute, AddressError::AbsoluteNotRelative, self.pos);
        }
        if mode.bits == Bits::B64 || form.has(Trait::Sib) {
            (self.mod_rm, self.sib) = (SIB, Some(SIB << 3 | NO_BASE));
        }
        Ok(())
    }

    fn set_16_bit(&mut self, memory: &Memory, unit: Option<Unit>) -> Result<(), AddressError> {
        let mut names = [memory.base, memory.index].map(|register| register.map_or("", Register::name));
        if names[0] > names[1] {
            names.reverse();
        }
        let rm = match names {
            _ if memory.index.is_some() && memory.scale != 1 => return Err(AddressError::Not16Bit),
            ["bx", "si"] => 0,
            ["bx", "di"] => 1,
            ["bp", "si"] => 2,
            ["bp", "di"] => 3,
            ["", "si"] => 4,
            ["", "di"] => 5,
            ["", "bp"] => NO_BASE_16,
            ["", "bx"] => 7,
            _ => return Err(AddressError::Not16Bit),
        };
        self.mod_rm = self.choose_displacement(memory, rm == NO_BASE_16, unit) | rm;
        Ok(())
    }

    fn set_registers(&mut self, memory: &Memory, form: Form, unit: Option<Unit>) -> Result<(), AddressError> {
        let (base, index, scale) = arrange(memory, form.has(Trait::Mib));
        let scale_and_index = match index {
            None => SIB << 3,
            Some(index) if scale < 0 => return Err(AddressError::Subtracted { name: index.name() }),
            Some(index) if index.number == STACK_POINTER && !index.is_vector() => {
                return Err(AddressError::StackIndex { name: index.name() });
            }
            Some(index) if matches!(scale, 1 | 2 | 4 | 8) => {
                (scale.trailing_zeros() as u8) << 6 | (index.number & 7) << 3
            }
            Some(_) => return Err(AddressError::Scale { scale }),
        };
        self.index = index;
        let mut base_field = NO_BASE;
        if let Some(base) = base {
            (self.base, base_field) = (base.number, base.number & 7);
            self.mod_rm = self.choose_displacement(memory, base_field == NO_BASE, unit);
        }
        if index.is_some() || base_field == SIB || form.has(Trait::Sib) {
            self.mod_rm |= SIB;
            self.sib = Some(scale_and_index | base_field);
        } else {
            self.mod_rm |= base_field;
        }
        Ok(())
    }

    /// Picks the shortest displacement that the keywords allow, and gives the `mod` field for it.
    fn choose_displacement(&mut self, memory: &Memory, is_required: bool, unit: Option<Unit>) -> u8 {
        let number = match (self.value.as_constant(), self.bits) {
            (Some(number), Bits::B16) => Some(number as i16 as i32),
            (Some(number), _) => Some(number as i32),
            (None, _) => None,
        };
        self.displacement = match (memory.style.displacement_size, number, unit) {
            (0, Some(0), _) if !is_required => Displacement::Absent,
            (0 | 1, Some(_), Some(unit)) => {
                unit.compress(self.value.offset as i32).map_or(Displacement::Full, Displacement::Compressed)
            }
            (0, Some(-128..=127), None) | (1, _, None) => Displacement::Byte,
            _ => Displacement::Full,
        };
        match self.displacement {
            Displacement::Absent => 0x00,
            Displacement::Byte | Displacement::Compressed(_) => 0x40,
            Displacement::Full | Displacement::Relative => 0x80,
        }
    }

    pub fn push(&self, reg: u8, encoded: &mut Encoded) {
        encoded.push(self.mod_rm | (reg & 7) << 3);
        if let Some(sib) = self.sib {
            encoded.push(sib);
        }
        let (range, width) = (Range::SignExtended(self.bits as u8 / 8), full_width(self.bits));
        match self.displacement {
            Displacement::Absent if self.value.offset == 0 => {}
            Displacement::Absent => range.check(self.value.offset, width, self.pos, encoded),
            Displacement::Compressed(units) => {
                range.check(self.value.offset, width, self.pos, encoded);
                encoded.push(units as u8);
            }
            // As in NASM, `[bx+0xffff]` draws a warning although it wraps round to a byte.
            Displacement::Byte => immediate::push(self.value, 1, Range::SignExtended(8), self.pos, encoded),
            Displacement::Full => immediate::push(self.value, width, range, self.pos, encoded),
            Displacement::Relative => encoded.push_field(*self.value, width, RelocationKind::Relative),
        }
    }
}

/// Decides which register is the base and which the index. For `mib` instructions the two are not interchangeable.
fn arrange(memory: &Memory, is_mib: bool) -> (Option<Register>, Option<Register>, i64) {
    let (hint, no_split) = (memory.hint, memory.style.no_split);
    match (memory.base, memory.index, memory.scale) {
        (base, Some(index), scale) if index.is_vector() => (base, Some(index), scale),
        // `[nosplit eax*1]` keeps its index.
        (Some(only), None, _) if (is_mib || no_split && only.number & 7 != SIB) && hint == BaseHint::Index(only) => {
            if only.number == STACK_POINTER {
                (Some(only), None, 0)
            } else {
                (None, Some(only), 1)
            }
        }
        (None, Some(only), 1) if only.number == STACK_POINTER => (Some(only), None, 0),
        (Some(base), Some(index), 1) => {
            let is_hinted = hint == BaseHint::Index(base) || hint == BaseHint::Base(index);
            let swaps = index.number == STACK_POINTER || is_hinted && base.number != STACK_POINTER;
            if swaps { (Some(index), Some(base), 1) } else { (Some(base), Some(index), 1) }
        }
        // `[eax*2]` is shorter as `[eax+eax]`, and `[eax*3]` has no other encoding.
        (None, Some(only), scale @ (2 | 3 | 5 | 9))
            if hint == BaseHint::Summed || !is_mib && (scale != 2 || !no_split) =>
        {
            (Some(only), Some(only), scale - 1)
        }
        unchanged => unchanged,
    }
}
