//! Rules as DWARF's call frame instructions.

use super::machine::{Convention, Reg, RegSet};
use super::rules::{Home, Kept, Offset, Rules};

const DW_CFA_UNDEFINED: u8 = 0x07;
const DW_CFA_SAME_VALUE: u8 = 0x08;
const DW_CFA_REGISTER: u8 = 0x09;
pub(super) const DW_CFA_DEF_CFA: u8 = 0x0C;
const DW_CFA_DEF_CFA_OFFSET: u8 = 0x0E;
const DW_CFA_DEF_CFA_EXPRESSION: u8 = 0x0F;
const DW_CFA_EXPRESSION: u8 = 0x10;
/// It holds its first operand in its low six bits.
pub(super) const DW_CFA_OFFSET: u8 = 0x80;

const DW_OP_DEREF: u8 = 0x06;
const DW_OP_CONSTS: u8 = 0x11;
const DW_OP_PLUS: u8 = 0x22;
const DW_OP_BREG0: u8 = 0x70;
const DW_OP_DEREF_SIZE: u8 = 0x94;

/// Whose unwinder reads the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Elf,
    /// ELF for 64-bit code with 32-bit pointers.
    ElfX32,
    MachO,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FrameRule {
    Register(Offset),
    Memory(Offset, i32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RegisterRule {
    Same,
    Undefined,
    Memory(Home),
    Register(Reg),
}

/// Memory goes before a register, here and for the frame. Code that the analysis cannot see may have changed the register:
/// a private helper, an instruction in bytes, or a path from another module or through a computed jump.
impl From<Kept> for RegisterRule {
    fn from(kept: Kept) -> Self {
        match kept {
            Kept { in_memory: Some(home), is_reloaded: false, .. } => RegisterRule::Memory(home),
            Kept { in_place: true, .. } => RegisterRule::Same,
            Kept { in_register: Some(reg), .. } => RegisterRule::Register(reg),
            _ => RegisterRule::Undefined,
        }
    }
}

/// No unwinder that reads DWARF restores the vector registers.
const COLUMNS: RegSet = RegSet::GENERAL.or(RegSet::of(Reg::RETURN));

/// Writes the instructions that lead from each row to the next.
pub(super) struct Program {
    convention: Convention,
    dialect: Dialect,
    /// `None` where the rule in force is not known.
    frame: Option<FrameRule>,
    registers: [Option<RegisterRule>; Reg::COUNT],
    pub bytes: Vec<u8>,
}

impl Program {
    /// Starts from the rules at a function's entry, which the common entry of every `.eh_frame` has.
    pub fn new(convention: Convention, dialect: Dialect) -> Self {
        let mut registers = [Some(RegisterRule::Same); Reg::COUNT];
        registers[Reg::RETURN.index()] = Some(RegisterRule::Memory(Home::Frame(-convention.word())));
        let frame = Some(FrameRule::Register(Offset { from: Reg::SP, by: convention.word() }));
        let mut program = Program { convention, dialect, frame, registers, bytes: Vec::new() };
        if dialect == Dialect::MachO {
            // Apple's linker would put a compact encoding of the last row in the table's place. This keeps it from that.
            program.bytes.extend([DW_CFA_SAME_VALUE, program.number(Reg::BP)]);
        }
        program
    }

    pub fn number(&self, reg: Reg) -> u8 {
        match (self.convention, reg.number()) {
            (Convention::I386, _) if reg == Reg::RETURN => 8,
            // Apple swapped `esp` and `ebp` in this one section.
            (Convention::I386, number @ (4 | 5)) if self.dialect == Dialect::MachO => number ^ 1,
            (Convention::I386, number) | (_, number @ 8..) => number,
            (_, number) => [0, 2, 1, 3, 7, 6, 4, 5][usize::from(number)],
        }
    }

    /// Has the next row say everything, for a place that more than one row may lead to.
    pub fn forget(&mut self) {
        let count = if self.convention == Convention::I386 { 8 } else { 16 };
        for reg in RegSet::GENERAL.take(count).filter(|&reg| reg != Reg::SP).chain([Reg::RETURN]) {
            self.registers[reg.index()] = None;
        }
        self.frame = None;
    }

    /// With no rules, the return address is undefined, which is how DWARF tells an unwinder to stop.
    pub fn change_to(&mut self, rules: Option<&Rules>) {
        let above_sp = |by| Offset { from: Reg::SP, by };
        let frame = rules.and_then(|rules @ Rules { frame, .. }| {
            let frame_pointer = frame
                .in_register
                .filter(|at| at.from == Reg::BP && rules.kept(Reg::BP).in_memory == Some(Home::Frame(-at.by)));
            (frame_pointer.or(frame.above_sp.map(above_sp)).map(FrameRule::Register))
                .or(frame.in_memory.map(|(address, added)| FrameRule::Memory(address, added)))
                .or(frame.in_register.map(FrameRule::Register))
        });
        self.set_frame(frame.unwrap_or(FrameRule::Register(above_sp(self.convention.word()))));
        for reg in COLUMNS {
            let stop = if reg == Reg::RETURN { RegisterRule::Undefined } else { RegisterRule::Same };
            self.set_register(reg, rules.map_or(stop, |rules| rules.kept(reg).into()));
        }
    }

    fn set_frame(&mut self, rule: FrameRule) {
        match (self.frame.replace(rule), rule) {
            (old, _) if old == Some(rule) => {}
            (Some(FrameRule::Register(old)), FrameRule::Register(Offset { from, by: by @ 0.. }))
                if old.from == from && old.by >= 0 =>
            {
                self.bytes.push(DW_CFA_DEF_CFA_OFFSET);
                leb128(&mut self.bytes, by);
            }
            (_, FrameRule::Register(Offset { from, by: by @ 0.. })) => {
                self.bytes.extend([DW_CFA_DEF_CFA, self.number(from)]);
                leb128(&mut self.bytes, by);
            }
            (_, FrameRule::Register(address)) => self.block(&[DW_CFA_DEF_CFA_EXPRESSION], self.address(address)),
            (_, FrameRule::Memory(address, added)) => {
                let load = if self.dialect == Dialect::ElfX32 { &[DW_OP_DEREF_SIZE, 4][..] } else { &[DW_OP_DEREF] };
                self.block(&[DW_CFA_DEF_CFA_EXPRESSION], [&self.address(address), load, &plus(added)].concat());
            }
        }
    }

    fn set_register(&mut self, reg: Reg, rule: RegisterRule) {
        if self.registers[reg.index()].replace(rule) == Some(rule) {
            return;
        }
        let (number, word) = (self.number(reg), self.convention.word());
        match rule {
            RegisterRule::Same => self.bytes.extend([DW_CFA_SAME_VALUE, number]),
            RegisterRule::Undefined => self.bytes.extend([DW_CFA_UNDEFINED, number]),
            RegisterRule::Register(other) => self.bytes.extend([DW_CFA_REGISTER, number, self.number(other)]),
            RegisterRule::Memory(Home::Frame(offset @ ..0)) if offset % word == 0 => {
                self.bytes.push(DW_CFA_OFFSET | number);
                leb128(&mut self.bytes, -offset / word);
            }
            // An expression starts with the frame's address on its stack.
            RegisterRule::Memory(Home::Frame(offset)) => self.block(&[DW_CFA_EXPRESSION, number], plus(offset)),
            RegisterRule::Memory(Home::At(address)) => self.block(&[DW_CFA_EXPRESSION, number], self.address(address)),
        }
    }

    fn address(&self, Offset { from, by }: Offset) -> Vec<u8> {
        let mut expression = vec![DW_OP_BREG0 + self.number(from)];
        leb128(&mut expression, by);
        expression
    }

    fn block(&mut self, instruction: &[u8], expression: Vec<u8>) {
        self.bytes.extend_from_slice(instruction);
        self.bytes.push(expression.len() as u8);
        self.bytes.extend(expression);
    }
}

fn plus(number: i32) -> Vec<u8> {
    let mut expression = vec![DW_OP_CONSTS];
    leb128(&mut expression, number);
    expression.push(DW_OP_PLUS);
    expression
}

/// The signed form, which reads the same as the unsigned one when `value` is not negative.
pub(crate) fn leb128(bytes: &mut Vec<u8>, value: impl Into<i64>) {
    let mut value = value.into();
    while !(-64..64).contains(&value) {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8 & 0x7F);
}
