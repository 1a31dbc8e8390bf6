//! Gives an instruction's operands their values, which decide what is a register, a base and an index.

use super::InstructionSyntax;
use super::operand::{MemorySyntax, Shape};
use super::{AddressStyle, Memory, Operand, OperandKind, ResolvedInstruction};
use crate::diagnostic::{Problem, WarningClass};
use crate::expr::{Address, BaseHint, Certainty, Expr, RegisterTerm, Value};
use crate::isa::{Register, mark};

causes! {
    enum ValueError {
        RegisterArithmetic => "registers can be added and scaled only inside the brackets of an address",
        SizeIgnored { register: &'static str } => "`{register}` has a size of its own, so the keyword before it is ignored",
        TwoIndexes => "an address has room for one base register and one scaled index",
        TwoSymbols => "an address cannot be the sum of two labels",
        BadSplit => "an address with a comma is written `[base + displacement, index * scale]`",
    }
}

type Evaluate<'a> = &'a mut dyn FnMut(Expr) -> Result<Value, Problem>;

impl InstructionSyntax {
    /// Replaces the contents of `instruction`, which is too large to be copied for each line.
    pub fn resolve_into(
        &self,
        instruction: &mut ResolvedInstruction,
        evaluate: Evaluate<'_>,
        warnings: &mut Vec<Problem>,
    ) -> Result<(), Problem> {
        (instruction.prefixes, instruction.mnemonic) = (self.prefixes, self.mnemonic);
        (instruction.pos, instruction.operand_count) = (self.pos, self.operands.len());
        let mut index = 0;
        while index < instruction.operand_count {
            let (syntax, operand) = (&(*self.operands)[index], &mut instruction.operands[index]);
            operand.modifiers = syntax.modifiers;
            operand.pos = syntax.pos;
            let outcome = match &syntax.shape {
                Shape::Register(register) => {
                    set_register(operand, *register, warnings);
                    Ok(())
                }
                Shape::Expression(expression) => self.set_value(operand, &evaluate(*expression)?, warnings),
                Shape::Memory(memory) => set_memory(operand, memory, evaluate),
                Shape::PlainAddress(address, style) => {
                    let value = address.value();
                    let mut memory = Memory::at(value.address, value.hint, *style);
                    let outcome = add_registers(&mut memory, &value);
                    operand.kind = OperandKind::Memory(memory);
                    outcome
                }
            };
            if let Err(problem) = outcome {
                return Err(problem.at(syntax.pos));
            }
            index += 1;
        }
        Ok(())
    }

    fn set_value(&self, operand: &mut Operand, value: &Value, warnings: &mut Vec<Problem>) -> Result<(), Problem> {
        operand.kind = match (value.registers[0], self.mnemonic) {
            (Some(_), _) => return set_computed_register(operand, value, warnings),
            (None, Some(mnemonic)) if mnemonic.takes_bare_address() => {
                OperandKind::Memory(Memory::at(value.address, BaseHint::None, AddressStyle::PLAIN))
            }
            (None, _) => OperandKind::Immediate(value.address),
        };
        Ok(())
    }
}

/// A register that has its own size ignores other sizes, and distances.
#[inline(always)]
fn set_register(operand: &mut Operand, register: Register, warnings: &mut Vec<Problem>) {
    operand.kind = OperandKind::Register(register);
    let modifiers = &mut operand.modifiers;
    if modifiers.size | modifiers.marks != 0
        && let Some(size) = register.size()
    {
        if modifiers.marks & mark::DISTANCES != 0 || modifiers.size != 0 && modifiers.size != size.bytes() {
            let cause = ValueError::SizeIgnored { register: register.name() };
            warnings.push(Problem::warning(WarningClass::Regsize, cause).at(operand.pos));
        }
        (modifiers.size, modifiers.marks) = (0, modifiers.marks & !mark::DISTANCES);
    }
}

/// Sets a register that an expression came to. `zmm4+3` names a group of registers.
fn set_computed_register(operand: &mut Operand, value: &Value, warnings: &mut Vec<Problem>) -> Result<(), Problem> {
    let added = Address { certainty: Certainty::Known, ..value.address }.as_constant();
    match (value.registers, added) {
        ([Some(RegisterTerm { register, scale: 1 }), None], Some(added @ 0..=31))
            if added == 0 || !register.is_general() =>
        {
            operand.modifiers.group = added as u8;
            set_register(operand, register, warnings);
            Ok(())
        }
        _ => Err(Problem::error(ValueError::RegisterArithmetic)
            .help("write `[…]` around it to reach memory, or use `lea` to compute the sum")),
    }
}

fn set_memory(operand: &mut Operand, syntax: &MemorySyntax, evaluate: Evaluate<'_>) -> Result<(), Problem> {
    let inner = match syntax.inner {
        Some(inner) => evaluate(inner)?,
        None => Value::default(),
    };
    let mut memory = Memory::at(inner.address, inner.hint, syntax.style);
    if let Some(outer) = syntax.outer {
        let outer = evaluate(outer)?;
        add_registers(&mut memory, &outer)?;
        memory.displacement = add_addresses(outer.address, inner.address)?;
    }
    add_registers(&mut memory, &inner)?;
    if let Some(index) = syntax.index {
        let index = evaluate(index)?;
        let is_plain = index.address.as_constant() == Some(0) || index.address.certainty == Certainty::Unknown;
        let ([term, None], true, None) = (index.registers, is_plain, memory.index) else {
            return Err(Problem::error(ValueError::BadSplit));
        };
        if let Some(term) = term {
            (memory.index, memory.scale) = (Some(term.register), term.scale);
        }
        memory.hint = memory.base.map(BaseHint::Base).or(memory.index.map(BaseHint::Index)).unwrap_or_default();
    }
    operand.kind = OperandKind::Memory(memory);
    Ok(())
}

/// Of two unscaled registers NASM takes the alphabetically first as the base. The hint may swap them later.
fn add_registers(memory: &mut Memory, value: &Value) -> Result<(), Problem> {
    match value.registers {
        [None, _] => Ok(()),
        [Some(only), None] => add_register(memory, only),
        [Some(first), Some(second)] => {
            let swaps = first.scale == second.scale && second.register.name() < first.register.name();
            add_register(memory, if swaps { second } else { first })?;
            add_register(memory, if swaps { first } else { second })
        }
    }
}

fn add_register(memory: &mut Memory, term: RegisterTerm) -> Result<(), Problem> {
    match (memory.base, memory.index) {
        (None, _) if term.scale == 1 && term.register.is_general() => memory.base = Some(term.register),
        (_, None) => (memory.index, memory.scale) = (Some(term.register), term.scale),
        _ => return Err(Problem::error(ValueError::TwoIndexes)),
    }
    Ok(())
}

fn add_addresses(left: Address, right: Address) -> Result<Address, Problem> {
    if left.base.is_some() && right.base.is_some() || left.late.is_some() && right.late.is_some() {
        return Err(Problem::error(ValueError::TwoSymbols));
    }
    Ok(Address {
        offset: left.offset.wrapping_add(right.offset),
        base: left.base.or(right.base),
        late: left.late.or(right.late),
        self_relative: left.self_relative || right.self_relative,
        wrt: left.wrt.or(right.wrt),
        certainty: if left.certainty == Certainty::Unknown { left.certainty } else { right.certainty },
    })
}
