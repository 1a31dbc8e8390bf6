//! Writes the legacy prefixes, and warns of those that the instruction does not take.

use super::Encoded;
use super::request::EncodingRequest;
use crate::diagnostic::{Problem, WarningClass};
use crate::isa::{Bits, Form, Immediate, Prefix, Register, Scheme, Trait, Width};
use crate::parse::instruction::{Operand, OperandKind};

causes! {
    enum PrefixError {
        NotLockable => "`lock` needs an instruction that updates memory; this one will fault",
        AlreadyLocked => "`xchg` with memory is locked without `lock`",
        NoElision { prefix: &'static str } => "`{prefix}` has no effect on this instruction",
        ElisionNeedsLock { prefix: &'static str } => "`{prefix}` has no effect on this instruction without `lock`",
        NotABranch { prefix: &'static str } => "`{prefix}` applies only to near jumps, calls and returns",
        RepeatIsBnd { prefix: &'static str } => "`{prefix}` before a branch has the byte of `bnd`; write that instead",
        BndDropped => "`bnd` is dropped, because this jump is short",
        SegmentIgnored { name: &'static str } => "the processor ignores `{name}` in 64-bit mode",
        NoSuchOverride { name: &'static str } => "there is no prefix for `{name}`",
        OperandSize { prefix: &'static str, size: u8 } => "`{prefix}` contradicts the {size}-bit operands",
        FieldSize { prefix: &'static str } => "`{prefix}` changes the size of the operand, but not of its encoded value",
        AddressSizes { bits: &'static str } => "this address must be {bits} bits wide, like the register beside it",
        AddressSize { prefix: &'static str } => "`{prefix}` contradicts the instruction's address size",
    }
}

pub(super) const LOCK: u8 = 0xF0;
pub(super) const OPERAND_SIZE: u8 = 0x66;
pub(super) const REP: u8 = 0xF3;
pub(super) const REPNE: u8 = 0xF2;
const ADDRESS_SIZE: u8 = 0x67;
const WAIT: u8 = 0x9B;
/// The overrides for `es`, `cs`, `ss`, `ds`, `fs` and `gs`.
const SEGMENTS: [u8; 6] = [0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65];
const NOT_TAKEN: u8 = SEGMENTS[1];
const TAKEN: u8 = SEGMENTS[3];

/// Appends the prefixes in NASM's order, whatever order they were written in.
#[inline]
pub(super) fn push(request: &EncodingRequest<'_>, form: Option<Form>, encoded: &mut Encoded) -> Result<(), Problem> {
    let (prefixes, bits) = (&request.instruction.prefixes, request.mode.bits);
    let (mut operand_width, mut address_width) = (Width::Unstated, Width::Unstated);
    let (mut waits, mut repeats) = (false, false);
    if let Some(form) = form {
        if let Scheme::Legacy = form.scheme() {
            operand_width = form.operand_width();
        }
        address_width = form.address_width();
        (waits, repeats) = (form.has(Trait::Wait), form.has(Trait::Repeats));
    }
    if waits || prefixes.wait.is_some() {
        encoded.push(WAIT);
    }
    if request.has_prefixes || repeats || request.mode.default_bnd {
        push_written(request, form, encoded).map_err(|cause| Problem::error(cause).at(request.instruction.pos))?;
    }
    if switches_operand_size(prefixes.operand_size, operand_width, bits) {
        encoded.push(OPERAND_SIZE);
    }
    let form_switches_address_size = match address_width {
        Width::Word => !matches!(bits, Bits::B16),
        Width::Dword => !matches!(bits, Bits::B32),
        _ => false,
    };
    if form_switches_address_size != (request.address_bits as u8 != bits as u8) {
        check_address_size(request, address_width)?;
    }
    if form_switches_address_size || request.address_bits as u8 != bits as u8 {
        encoded.push(ADDRESS_SIZE);
    }
    Ok(())
}

#[inline(always)]
pub(super) fn switches_operand_size(written: Option<Prefix>, width: Width, bits: Bits) -> bool {
    match (written, width) {
        (Some(Prefix::O16), _) | (None, Width::Word) => !matches!(bits, Bits::B16),
        (Some(Prefix::O32), _) | (None, Width::Dword) => matches!(bits, Bits::B16),
        (prefix, _) => matches!(prefix, Some(Prefix::Osp)),
    }
}

/// One prefix sizes both the register and the address in `movdir64b eax, [ebx]`, so the two must agree.
fn check_address_size(request: &EncodingRequest<'_>, width: Width) -> Result<(), Problem> {
    let depends_on_size = |operand: &&Operand| match operand.kind {
        OperandKind::Memory(memory) => memory.base.or(memory.index).is_some() || request.mode.bits != Bits::B64,
        _ => false,
    };
    match request.instruction.operands().iter().find(depends_on_size) {
        Some(memory) if matches!(width, Width::Word | Width::Dword | Width::Qword) => {
            Err(Problem::error(PrefixError::AddressSizes { bits: width.name() }).at(memory.pos))
        }
        _ => Ok(()),
    }
}

/// Appends the repeat, lock and segment prefixes.
fn push_written(request: &EncodingRequest<'_>, form: Option<Form>, encoded: &mut Encoded) -> Result<(), PrefixError> {
    let prefixes = &request.instruction.prefixes;
    let mut repeat = prefixes.repeat;
    if let Some(form) = form {
        repeat = settle_repeat(request, form, encoded)?;
        check_lock(request, form, encoded);
        check_sizes(request, form, encoded)?;
    }
    match repeat {
        Some(Prefix::Rep | Prefix::Repe | Prefix::Repz | Prefix::Xrelease) => encoded.push(REP),
        Some(Prefix::Repne | Prefix::Repnz | Prefix::Xacquire | Prefix::Bnd) => encoded.push(REPNE),
        _ => {}
    }
    if prefixes.lock.is_some() {
        encoded.push(LOCK);
    }
    match (prefixes.segment, prefixes.branch_hint) {
        (Some(segment), _) => push_segment(request, segment, encoded)?,
        (None, Some(hint)) if form.is_some_and(|form| form.has(Trait::Hinted)) => {
            encoded.push(if hint == Prefix::Taken { TAKEN } else { NOT_TAKEN });
        }
        _ => {}
    }
    Ok(())
}

fn push_segment(request: &EncodingRequest<'_>, segment: Register, encoded: &mut Encoded) -> Result<(), PrefixError> {
    let name = segment.name();
    encoded.push(*SEGMENTS.get(segment.number as usize).ok_or(PrefixError::NoSuchOverride { name })?);
    if request.mode.bits == Bits::B64 && !segment.is_fs_or_gs() {
        encoded.warn(WarningClass::PrefixSeg, PrefixError::SegmentIgnored { name }, request.instruction.pos);
    }
    Ok(())
}

/// The repeat prefix, once the form and `default bnd` have had their say.
fn settle_repeat(
    request: &EncodingRequest<'_>,
    form: Form,
    encoded: &mut Encoded,
) -> Result<Option<Prefix>, PrefixError> {
    match (request.instruction.prefixes.repeat, form.has(Trait::Bnd)) {
        (None, _) if form.has(Trait::Repeats) => Ok(Some(Prefix::Rep)),
        (Some(prefix @ (Prefix::Repne | Prefix::Repnz)), true) if !form.has(Trait::Relaxed) => {
            Err(PrefixError::RepeatIsBnd { prefix: prefix.name() })
        }
        (Some(prefix @ (Prefix::Bnd | Prefix::NoBnd)), false) if !form.has(Trait::Relaxed) => {
            Err(PrefixError::NotABranch { prefix: prefix.name() })
        }
        (Some(Prefix::Bnd), false) => {
            encoded.warn(WarningClass::PrefixBnd, PrefixError::BndDropped, request.instruction.pos);
            Ok(None)
        }
        (repeat, true) if request.mode.default_bnd && repeat != Some(Prefix::NoBnd) => Ok(Some(Prefix::Bnd)),
        (repeat, _) => Ok(repeat),
    }
}

fn check_lock(request: &EncodingRequest<'_>, form: Form, encoded: &mut Encoded) {
    let instruction = request.instruction;
    let has = |fact| form.has(fact) && instruction.has_memory();
    let is_locked = instruction.prefixes.lock.is_some();
    if is_locked && has(Trait::Locked) {
        encoded.warn(WarningClass::PrefixLockXchg, PrefixError::AlreadyLocked, instruction.pos);
    } else if is_locked && !has(Trait::Lock) && !has(Trait::NoHle) {
        encoded.warn(WarningClass::PrefixLockError, PrefixError::NotLockable, instruction.pos);
    }
    if let Some(elision @ (Prefix::Xacquire | Prefix::Xrelease)) = instruction.prefixes.repeat {
        let prefix = elision.name();
        let cause = match has(Trait::Lock) {
            _ if !instruction.operands().first().is_some_and(Operand::is_memory) => PrefixError::NoElision { prefix },
            _ if has(Trait::Locked) || has(Trait::Release) && elision == Prefix::Xrelease => return,
            true if is_locked => return,
            true => PrefixError::ElisionNeedsLock { prefix },
            false => PrefixError::NoElision { prefix },
        };
        encoded.warn(WarningClass::PrefixHle, cause, instruction.pos);
    }
}

/// Holds size prefixes against the sizes that the form fixes. The prefix in the source wins.
fn check_sizes(request: &EncodingRequest<'_>, form: Form, encoded: &mut Encoded) -> Result<(), PrefixError> {
    let (prefixes, pos) = (&request.instruction.prefixes, request.instruction.pos);
    if let Some(prefix) = prefixes.address_size
        && form.address_width() == Width::Qword
        && prefix != Prefix::A64
    {
        return Err(PrefixError::AddressSize { prefix: prefix.name() });
    }
    let Some(written) = prefixes.operand_size else { return Ok(()) };
    let prefix = written.name();
    let flips_size = written == Prefix::Osp || (written == Prefix::O16) != (request.mode.bits == Bits::B16);
    let has_sized_field = form.slots().any(|slot| {
        slot.takes_immediates()
            && matches!(slot.immediate(), Immediate::OperandSized | Immediate::NearBranch | Immediate::SignedDword)
    });
    let cause = match form.operand_width() {
        Width::Word if written != Prefix::O16 => PrefixError::OperandSize { prefix, size: 16 },
        Width::Dword if written != Prefix::O32 => PrefixError::OperandSize { prefix, size: 32 },
        Width::OfMode | Width::DefaultQword if flips_size && has_sized_field => PrefixError::FieldSize { prefix },
        _ => return Ok(()),
    };
    encoded.warn(WarningClass::PrefixOpsize, cause, pos);
    Ok(())
}
