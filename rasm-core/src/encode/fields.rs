//! Sorts an instruction's registers into the fields that encode them.

use super::request::EncodingRequest;
use crate::diagnostic::Problem;
use crate::isa::{Bank, Form, Mnemonic, Register, place};
use crate::parse::instruction::{Memory, Operand, OperandKind};

causes! {
    enum RegisterError {
        Needs64Bit { what: String, bits: u8 } => "{what} exists only in 64-bit mode, and this is {bits}-bit code",
        HighByte { name: &'static str } => "`{name}` cannot be encoded in this instruction",
    }
}

/// The numbers of the registers in each field, and what else the operands ask of the prefix.
pub(super) struct Fields<'a> {
    pub reg: u8,
    /// The register in r/m or the opcode, or the base of the address.
    pub base: u8,
    pub base_is_vector: bool,
    pub index: u8,
    pub index_is_vector: bool,
    pub vvvv: u8,
    pub is4: Option<u8>,
    pub has_mod_rm: bool,
    pub adds_to_opcode: bool,
    pub has_immediates: bool,
    /// `spl`, `bpl`, `sil` or `dil` is named.
    pub needs_rex: bool,
    high_byte: Option<&'a Operand>,
    pub memory: Option<(&'a Operand, &'a Memory)>,
    pub separate_index: Option<Register>,
}

impl<'a> Fields<'a> {
    pub fn new(request: &EncodingRequest<'a>, form: Form) -> Self {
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

    /// Refuses `ah` and its kin, for an instruction whose prefix gives their numbers to `spl` and its kin.
    #[inline(always)]
    pub fn refuse_high_byte(&self) -> Result<(), Problem> {
        let Some(Operand { kind: OperandKind::Register(register), pos, .. }) = self.high_byte else { return Ok(()) };
        Err(Problem::error(RegisterError::HighByte { name: register.name() }).at(*pos).help(
            "it cannot go with a 64-bit operand, a vector, `spl`, `bpl`, `sil`, `dil` or a register from `r8` on",
        ))
    }

    /// Bit `bit` of the numbers in reg, the index and the base, as the three bits R, X and B.
    #[inline(always)]
    pub fn extensions(&self, bit: u8) -> u8 {
        (self.reg >> bit & 1) << 2 | (self.index >> bit & 1) << 1 | self.base >> bit & 1
    }
}

/// Blames the first register that only 64-bit mode has, or else the instruction.
pub(super) fn needs_64_bit_mode(request: &EncodingRequest<'_>) -> Problem {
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
    let blamed = register
        .or(instruction.prefixes.operand_size.map(|prefix| (prefix.name(), instruction.pos)))
        .or(qword.map(|operand| ("qword", operand.pos)));
    let (what, pos) = match blamed {
        Some((word, pos)) => (format!("`{word}`"), pos),
        None => (format!("this form of `{}`", instruction.mnemonic.map_or("", Mnemonic::name)), instruction.pos),
    };
    Problem::error(RegisterError::Needs64Bit { what, bits: request.mode.bits as u8 })
        .at(pos)
        .help("`bits 64` selects that mode, and so does a 64-bit output format such as `elf64`")
}
