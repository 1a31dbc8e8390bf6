//! Writes an instruction in a chosen form: REX, VEX or EVEX, the opcode, and the operands.

use super::address::{Addressing, Unit};
use super::immediate::{self, Range};
use super::request::Request;
use super::{Encoded, prefixes};
use crate::diagnostic::{Problem, WarningClass};
use crate::expr::BaseHint;
use crate::isa::{
    Bank, Bits, Class, Form, Immediate, Level, Memory, Operand, OperandKind, Prefix, Register, Scheme, Trait, Width,
    mark, place,
};

causes! {
    enum EncodingError {
        Needs64Bit { what: &'static str, bits: u8 } => "`{what}` exists only in 64-bit mode, and this is {bits}-bit code",
        HighByte { name: &'static str } => "`{name}` cannot be encoded in an instruction that has a REX prefix",
        NeedsInstruction { prefix: &'static str } => "`{prefix}` needs an instruction after it",
        NeedsThreeBytes => "the two-byte VEX prefix cannot encode this instruction",
        RoundingWithMemory => "rounding and `{{sae}}` need all operands in registers",
        SecondIndex => "the address has an index already",
        Obsolete => "this instruction is obsolete, although the chosen processor has it",
        Removed => "this instruction is obsolete, and the chosen processor lacks it",
        DoesNothing => "this instruction is obsolete, and does nothing on the chosen processor",
    }
}

/// The numbers of the registers in each field, and what else the operands ask of the prefix.
struct Fields<'a> {
    reg: u8,
    /// The register in r/m or the opcode, or the base of the address.
    base: u8,
    base_is_vector: bool,
    index: u8,
    index_is_vector: bool,
    vvvv: u8,
    is4: Option<u8>,
    has_mod_rm: bool,
    adds_to_opcode: bool,
    has_immediates: bool,
    /// `spl`, `bpl`, `sil` or `dil` is named.
    needs_rex: bool,
    high_byte: Option<&'a Operand>,
    memory: Option<(&'a Operand, &'a Memory)>,
    separate_index: Option<Register>,
}

impl<'a> Fields<'a> {
    fn new(request: &Request<'a>, form: Form) -> Self {
        let mut fields = Fields {
            reg: form.digit(),
            base: 0,
            base_is_vector: false,
            index: 0,
            index_is_vector: false,
            vvvv: 0,
            is4: None,
            has_mod_rm: false,
            adds_to_opcode: false,
            has_immediates: false,
            needs_rex: false,
            high_byte: None,
            memory: None,
            separate_index: None,
        };
        let mut index = 0;
        while index < request.instruction.operand_count {
            let operand = &request.instruction.operands[index];
            match &operand.kind {
                OperandKind::Register(register) => fields.place(operand, *register, form.slot(index).places()),
                OperandKind::Memory(memory) => {
                    fields.memory = Some((operand, memory));
                    fields.has_mod_rm = form.slot(index).places() != 0;
                }
                OperandKind::Immediate(_) => fields.has_immediates = true,
            }
            index += 1;
        }
        fields
    }

    fn place(&mut self, operand: &'a Operand, register: Register, places: u8) {
        let number = register.number;
        match register.bank {
            Bank::Byte => self.needs_rex |= number >= 4,
            Bank::HighByte => self.high_byte = Some(operand),
            _ => {}
        }
        self.has_mod_rm |= places & (place::REG | place::RM) != 0;
        if places & place::REG != 0 {
            self.reg = number;
        }
        if places & (place::RM | place::OPCODE) != 0 {
            self.base = number;
            self.base_is_vector = register.is_vector();
            self.adds_to_opcode = places & place::OPCODE != 0;
        }
        if places & place::VVVV != 0 {
            self.vvvv = number;
        }
        if places & place::IS4 != 0 {
            self.is4 = Some(number);
        }
        if places & place::INDEX != 0 {
            self.separate_index = Some(register);
        }
    }

    /// Bit `bit` of the numbers in reg, the index and the base, as the three bits R, X and B.
    #[inline(always)]
    fn extensions(&self, bit: u8) -> u8 {
        (self.reg >> bit & 1) << 2 | (self.index >> bit & 1) << 1 | self.base >> bit & 1
    }
}

pub(super) fn prefixes_alone(request: &Request<'_>, encoded: &mut Encoded) -> Result<(), Problem> {
    let written = &request.instruction.prefixes;
    let part_of_rex = written.operand_size.filter(|&prefix| prefix == Prefix::O64);
    match part_of_rex.or(written.scheme).or(written.no_flags).or(written.zero_upper) {
        Some(prefix) => Err(Problem::error(EncodingError::NeedsInstruction { prefix: prefix.name() })),
        None => prefixes::push(request, None, encoded),
    }
}

pub(super) fn emit(request: &Request<'_>, form: Form, encoded: &mut Encoded) -> Result<(), Problem> {
    let mut fields = Fields::new(request, form);
    let indexed;
    let mut addressing = None;
    if let (Some((operand, mut memory)), true) = (fields.memory, fields.has_mod_rm) {
        if let Some(index) = fields.separate_index {
            indexed = with_index(memory, index).map_err(|problem| problem.at(operand.pos))?;
            memory = &indexed;
        }
        let unit = Unit::of(form, operand.modifiers.broadcast != 0);
        let address = Addressing::new(request, form, memory, unit, operand.pos, encoded)?;
        fields.base = address.base;
        if let Some(index) = address.index {
            (fields.index, fields.index_is_vector) = (index.number, index.is_vector());
        }
        addressing = Some(address);
    }
    if form.has(Trait::Obsolete) || form.has(Trait::Never) {
        warn_of_obsolescence(request, form, encoded);
    }

    prefixes::push(request, Some(form), encoded)?;
    match form.scheme() {
        Scheme::Legacy => push_legacy(request, form, &fields, encoded)?,
        Scheme::Vex | Scheme::Xop => push_vex(request, form, &fields, encoded)?,
        Scheme::Evex => push_evex(request, form, &fields, encoded)?,
    }
    push_opcode(request, form, &fields, &addressing, encoded);
    match (fields.has_immediates, fields.is4) {
        (false, None) => Ok(()),
        _ => immediate::push_all(request, form, fields.is4, encoded),
    }
}

/// The address of `bndldx bnd0, [rax], rbx`, whose index is an operand of its own.
fn with_index(memory: &Memory, index: Register) -> Result<Memory, Problem> {
    match memory.index {
        Some(_) => Err(Problem::error(EncodingError::SecondIndex)),
        None => Ok(Memory { index: Some(index), scale: 1, hint: BaseHint::Index(index), ..*memory }),
    }
}

/// Appends the opcode and all that follows it, up to the immediates.
fn push_opcode(
    request: &Request<'_>,
    form: Form,
    fields: &Fields<'_>,
    addressing: &Option<Addressing<'_>>,
    encoded: &mut Encoded,
) {
    let added = if fields.adds_to_opcode { fields.base & 7 } else { 0 };
    if form.has(Trait::Detour) {
        // The opposite condition skips the near jump that follows.
        encoded.push(form.opcode() ^ 1);
        encoded.push(1 + immediate::operand_sized_width(form, request.mode.bits));
    } else {
        encoded.push(if form.has(Trait::Suffix) { form.opcode() } else { form.opcode() + added });
    }
    match (addressing, fields.memory) {
        (Some(addressing), _) => addressing.push(fields.reg, encoded),
        (None, Some((operand, offset))) => {
            immediate::push(
                &offset.displacement,
                request.address_bits as u8 / 8,
                Range::Wrapping,
                operand.pos,
                encoded,
            );
        }
        (None, None) if fields.has_mod_rm => encoded.push(0xC0 | (fields.reg & 7) << 3 | fields.base & 7),
        (None, None) => {}
    }
    if form.has(Trait::Suffix) {
        encoded.push(form.suffix() + added);
    }
}

fn push_legacy(request: &Request<'_>, form: Form, fields: &Fields<'_>, encoded: &mut Encoded) -> Result<(), Problem> {
    const MANDATORY: &[u8] = &[0, prefixes::OPERAND_SIZE, prefixes::REP, prefixes::REPNE];
    let written = &request.instruction.prefixes;
    let is_wide = match form.operand_width() {
        Width::Qword => true,
        Width::DefaultQword => false,
        _ => matches!(written.operand_size, Some(Prefix::O64)),
    };
    let rex = (is_wide as u8) << 3 | fields.extensions(3);
    let has_rex2 = request.has_high_general || form.has(Trait::Rex2) || matches!(written.scheme, Some(Prefix::Rex2));
    let has_rex = has_rex2 || rex != 0 || fields.needs_rex || matches!(written.scheme, Some(Prefix::Rex));
    if form.mandatory_prefix() != 0 {
        encoded.push(MANDATORY[form.mandatory_prefix() as usize]);
    }
    if has_rex {
        if !matches!(request.mode.bits, Bits::B64) {
            push_rex_substitute(request, form, rex, encoded)?;
        } else if let Some(Operand { kind: OperandKind::Register(register), pos, .. }) = fields.high_byte {
            return Err(high_byte_error(*register).at(*pos));
        } else if has_rex2 {
            encoded.push(0xD5);
            encoded.push(form.map() << 7 | fields.extensions(4) << 4 | rex);
            return Ok(());
        } else {
            encoded.push(0x40 | rex);
        }
    }
    if form.map() != 0 {
        encoded.push(0x0F);
        match form.map() {
            2 => encoded.push(0x38),
            3 => encoded.push(0x3A),
            _ => {}
        }
    }
    Ok(())
}

/// Outside 64-bit mode there is no REX, but AMD lets `lock` stand for REX.R to reach `cr8`.
fn push_rex_substitute(request: &Request<'_>, form: Form, rex: u8, encoded: &mut Encoded) -> Result<(), Problem> {
    let moves_control_register = form.slots().any(|slot| slot.registers() == Class::Control);
    if moves_control_register && rex == 0b100 && request.mode.cpu.level >= Level::X64 && !request.has_high_general {
        encoded.push(prefixes::LOCK);
        return Ok(());
    }
    Err(needs_64_bit_mode(request))
}

fn high_byte_error(register: Register) -> Problem {
    Problem::error(EncodingError::HighByte { name: register.name() })
        .help("a 64-bit operand, `spl`, `bpl`, `sil`, `dil` and the registers from `r8` on all need REX")
}

/// Blames the first register that only 64-bit mode has, or else the instruction.
pub(super) fn needs_64_bit_mode(request: &Request<'_>) -> Problem {
    let instruction = request.instruction;
    let is_new = |register: &Register| {
        register.number >= 8 || register.bank == Bank::Qword || register.bank == Bank::Byte && register.number >= 4
    };
    let register = instruction.operands().iter().find_map(|operand| {
        let registers = match operand.kind {
            OperandKind::Register(register) => [Some(register), None],
            OperandKind::Memory(memory) => [memory.base, memory.index],
            OperandKind::Immediate(_) => [None, None],
        };
        Some((registers.into_iter().flatten().find(is_new)?.name(), operand.pos))
    });
    let qword = instruction.operands().iter().find(|operand| operand.modifiers.size == 8);
    let (what, pos) = register
        .or(instruction.prefixes.operand_size.map(|prefix| (prefix.name(), instruction.pos)))
        .or(qword.map(|operand| ("qword", operand.pos)))
        .unwrap_or((instruction.mnemonic.map_or("", |mnemonic| mnemonic.name()), instruction.pos));
    Problem::error(EncodingError::Needs64Bit { what, bits: request.mode.bits as u8 })
        .at(pos)
        .help("`bits 64` selects that mode, and so does a 64-bit output format such as `elf64`")
}

/// VEX and EVEX cannot name `ah`, and outside 64-bit mode they name only the first eight registers.
#[inline(always)]
fn check_registers(request: &Request<'_>, fields: &Fields<'_>) -> Result<(), Problem> {
    if let Some(Operand { kind: OperandKind::Register(register), pos, .. }) = fields.high_byte {
        return Err(high_byte_error(*register).at(*pos));
    }
    match request.mode.bits {
        Bits::B64 => Ok(()),
        _ if (fields.reg | fields.base | fields.index | fields.vvvv | fields.is4.unwrap_or(0)) < 8 => Ok(()),
        _ => Err(needs_64_bit_mode(request)),
    }
}

fn push_vex(request: &Request<'_>, form: Form, fields: &Fields<'_>, encoded: &mut Encoded) -> Result<(), Problem> {
    check_registers(request, fields)?;
    let inverted = !fields.extensions(3) << 5;
    let last = (!fields.vvvv & 0xF) << 3 | form.vector_length() << 2 | form.mandatory_prefix();
    let fits_two_bytes = form.map() == 1 && form.w() == 0 && (fields.index | fields.base) < 8;
    match (request.instruction.prefixes.scheme, fits_two_bytes) {
        (Some(Prefix::Vex2), false) => {
            return Err(Problem::error(EncodingError::NeedsThreeBytes).at(request.instruction.pos));
        }
        (Some(Prefix::Vex3), _) | (_, false) => {
            encoded.push(if let Scheme::Xop = form.scheme() { 0x8F } else { 0xC4 });
            encoded.push(inverted | form.map());
            encoded.push(form.w() << 7 | last);
        }
        (_, true) => {
            encoded.push(0xC5);
            encoded.push(inverted & 0x80 | last);
        }
    }
    Ok(())
}

fn push_evex(request: &Request<'_>, form: Form, fields: &Fields<'_>, encoded: &mut Encoded) -> Result<(), Problem> {
    check_registers(request, fields)?;
    // The fifth bit of a vector register borrows a field that it leaves free: X in r/m, and V' as an index.
    let (x3, b4) =
        if fields.base_is_vector { (fields.base >> 4, 0) } else { (fields.index >> 3 & 1, fields.base >> 4) };
    let (mut v4, x4) =
        if fields.index_is_vector { (fields.index >> 4, 0) } else { (fields.vvvv >> 4, fields.index >> 4) };
    let extensions = (fields.reg >> 3 & 1) << 3 | x3 << 2 | (fields.base >> 3 & 1) << 1 | fields.reg >> 4;
    let mut vvvv = !fields.vvvv & 0xF;
    let mut last =
        if request.is_decorated { decorator_bits(request, form, fields)? } else { form.vector_length() << 5 };

    let written = &request.instruction.prefixes;
    last |= ((form.has(Trait::NewDestination) || matches!(written.zero_upper, Some(_))) as u8) << 4;
    last |= ((form.has(Trait::NoFlagsSet) || matches!(written.no_flags, Some(_))) as u8) << 2;
    if form.has(Trait::Conditional) {
        (vvvv, v4) = (default_flags(request, form, encoded), 1);
        last |= form.source_condition();
    }
    encoded.push(0x62);
    encoded.push(!extensions << 4 | b4 << 3 | form.map());
    encoded.push(form.w() << 7 | vvvv << 3 | (x4 ^ 1) << 2 | form.mandatory_prefix());
    encoded.push(last | (v4 ^ 1) << 3);
    Ok(())
}

/// The fields z, L'L, b and aaa of EVEX's last byte.
fn decorator_bits(request: &Request<'_>, form: Form, fields: &Fields<'_>) -> Result<u8, Problem> {
    const B: u8 = 0x10;
    let (mut bits, mut length) = (0, form.vector_length());
    for operand in request.instruction.operands() {
        let modifiers = &operand.modifiers;
        bits |= (modifiers.zeroing as u8) << 7 | modifiers.mask | if modifiers.broadcast != 0 { B } else { 0 };
        if modifiers.marks & (mark::ROUNDING | mark::SAE) != 0 {
            if let Some((memory, _)) = fields.memory {
                return Err(Problem::error(EncodingError::RoundingWithMemory).at(memory.pos));
            }
            (bits, length) = (bits | B, modifiers.rounding);
        }
    }
    Ok(bits | length << 5)
}

fn default_flags(request: &Request<'_>, form: Form, encoded: &mut Encoded) -> u8 {
    match &request.instruction.operands[0] {
        Operand { kind: OperandKind::Immediate(value), pos, .. }
            if form.slot(0).immediate() == Immediate::DefaultFlags =>
        {
            immediate::nibble(value, *pos, encoded)
        }
        _ => 0,
    }
}

fn warn_of_obsolescence(request: &Request<'_>, form: Form, encoded: &mut Encoded) {
    let (class, cause) = if !form.has(Trait::Never) && form.level() == request.mode.cpu.level {
        (WarningClass::ObsoleteValid, EncodingError::Obsolete)
    } else if form.has(Trait::Nop) {
        (WarningClass::ObsoleteNop, EncodingError::DoesNothing)
    } else {
        (WarningClass::ObsoleteRemoved, EncodingError::Removed)
    };
    encoded.warn(class, cause, request.instruction.pos);
}
