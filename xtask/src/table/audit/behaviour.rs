//! What an instruction does, in terms that a row and iced-x86 can both be put in.

use std::collections::{BTreeMap, BTreeSet};

use iced_x86::{FlowControl, Instruction, InstructionInfoFactory, OpAccess, OpKind, Register, RflagsBits};

use super::specimen::Specimen;
use crate::table::fact_words::{Access, Effect, Extension, Flow, Implicit};
use crate::table::vocabulary::{Class, mark};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    /// A whole register: `rax` for `al`, and `zmm0` for `xmm0`.
    Register(Register),
    MemoryOperand,
    Other(Implicit),
}

#[derive(Debug, PartialEq)]
pub struct Behaviour {
    pub uses: BTreeMap<Resource, Access>,
    pub flow: Flow,
    /// Whether it pushes, pops or does neither.
    pub stack: Effect,
    pub extensions: BTreeSet<Extension>,
}

impl Behaviour {
    fn add(&mut self, resource: Resource, access: Access) {
        if access != Access::Unused {
            self.uses.entry(resource).or_insert(access).add(access);
        }
    }

    fn add_registers(&mut self, first: Register, count: u32, access: Access) {
        (0..count).for_each(|number| self.add(Resource::Register(first + number), access));
    }

    pub fn of_row(specimen: &Specimen<'_>) -> Behaviour {
        let facts = &specimen.row.facts;
        let stack = match facts.effect {
            Effect::Push | Effect::PushAll | Effect::Enter => Effect::Push,
            Effect::Pop | Effect::PopAll => Effect::Pop,
            _ => Effect::Other,
        };
        let mut behaviour =
            Behaviour { uses: BTreeMap::new(), flow: facts.flow, stack, extensions: facts.extensions.clone() };
        for operand in specimen.row.operands.iter().filter(|operand| !operand.is_immediate()) {
            if specimen.is_memory(operand) {
                behaviour.add(Resource::MemoryOperand, operand.access);
                continue;
            }
            let count = match operand.registers {
                _ if operand.marks & mark::GROUP == 0 => 1,
                Class::Mask => 2,
                _ => 4,
            };
            behaviour.add_registers(specimen.register(operand), count, operand.access);
        }
        if let Some(index) = specimen.vector_index() {
            behaviour.add_registers(Register::ZMM0 + u32::from(index), 1, Access::Read);
        }
        for (&implicit, &access) in &facts.implicits {
            let after = |first: Implicit| implicit as u32 - first as u32;
            match implicit {
                Implicit::R11 => behaviour.add_registers(Register::R11, 1, access),
                Implicit::Vectors => behaviour.add_registers(Register::ZMM0, 16, access),
                // To iced-x86 a write to part of a register reads the rest.
                Implicit::UpperHalves if facts.implicits.contains_key(&Implicit::Vectors) => {}
                Implicit::UpperHalves => behaviour.add_registers(Register::ZMM0, 16, Access::ReadWrite),
                _ if implicit <= Implicit::Di => {
                    behaviour.add_registers(Register::RAX + after(Implicit::Ax), 1, access)
                }
                _ if implicit <= Implicit::Xmm7 => {
                    behaviour.add_registers(Register::ZMM0 + after(Implicit::Xmm0), 1, access);
                }
                _ => behaviour.add(Resource::Other(implicit), access),
            }
        }
        behaviour
    }

    pub fn of_instruction(instruction: &Instruction, specimen: &Specimen<'_>) -> Behaviour {
        let flow = flow(instruction);
        let stack = match instruction.stack_pointer_increment() {
            _ if flow != Flow::Next => Effect::Other,
            ..0 => Effect::Push,
            0 => Effect::Other,
            1.. => Effect::Pop,
        };
        let extensions = instruction.cpuid_features().iter().filter_map(|feature| extension(&format!("{feature:?}")));
        let mut behaviour = Behaviour { uses: BTreeMap::new(), flow, stack, extensions: extensions.collect() };

        let mut factory = InstructionInfoFactory::new();
        let info = factory.info(instruction);
        let operands = specimen.row.operands.iter();
        let registers = operands.filter(|operand| !operand.is_immediate() && !specimen.is_memory(operand));
        let named: Vec<Register> = registers.map(|operand| specimen.register(operand)).collect();
        for used in info.used_registers() {
            let register = used.register().full_register();
            let is_masks_twin = register.is_k() && named.contains(&(register - 1)) && used.access() == OpAccess::Write;
            let is_known = named.contains(&register) && !register.is_segment_register() || is_masks_twin;
            if register.is_gpr() || register.is_vector_register() || is_known {
                behaviour.add(Resource::Register(register), register_access(used.access()));
            }
        }
        // An address uses a segment register too, so only the operands can speak for those.
        for index in (0..instruction.op_count()).filter(|&index| instruction.op_kind(index) == OpKind::Register) {
            if instruction.op_register(index).is_segment_register() {
                behaviour
                    .add(Resource::Register(instruction.op_register(index)), register_access(info.op_access(index)));
            }
        }
        for used in info.used_memory() {
            let resource = match used.base().full_register() {
                Register::None => Resource::MemoryOperand,
                Register::RSI => Resource::Other(Implicit::AtSi),
                Register::RDI => Resource::Other(Implicit::AtDi),
                _ => continue,
            };
            let access = if used.access() == OpAccess::CondWrite { OpAccess::Write } else { used.access() };
            behaviour.add(resource, register_access(access));
        }
        let has_direction = |flags: u32| flags & RflagsBits::DF != 0;
        let direction =
            Access::of(has_direction(instruction.rflags_read()), has_direction(instruction.rflags_modified()));
        behaviour.add(Resource::Other(Implicit::Direction), direction);
        behaviour
    }
}

fn register_access(access: OpAccess) -> Access {
    match access {
        OpAccess::None | OpAccess::NoMemAccess => Access::Unused,
        OpAccess::Read | OpAccess::CondRead => Access::Read,
        OpAccess::Write => Access::Write,
        _ => Access::ReadWrite,
    }
}

fn flow(instruction: &Instruction) -> Flow {
    let is_far_jump = instruction.is_jmp_far() || instruction.is_jmp_far_indirect();
    match instruction.flow_control() {
        FlowControl::UnconditionalBranch | FlowControl::IndirectBranch if is_far_jump => Flow::FarJump,
        FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => Flow::Jump,
        FlowControl::ConditionalBranch => Flow::Branch,
        FlowControl::XbeginXabortXend if instruction.near_branch_target() != 0 => Flow::Branch,
        _ if instruction.is_call_near() || instruction.is_call_near_indirect() => Flow::Call,
        _ if instruction.is_call_far() || instruction.is_call_far_indirect() => Flow::FarCall,
        FlowControl::Return if instruction.mnemonic() == iced_x86::Mnemonic::Ret => Flow::Return,
        FlowControl::Return => Flow::FarReturn,
        FlowControl::Call | FlowControl::Interrupt => Flow::Interrupt,
        FlowControl::Exception => Flow::Trap,
        _ => Flow::Next,
    }
}

/// The extension that iced-x86 has this name for. It also names processors, which are levels here.
fn extension(name: &str) -> Option<Extension> {
    let name = match name {
        "D3NOW" => "3DNOW",
        "D3NOWEXT" => "3DNOWEXT",
        "HLE_or_RTM" => "RTM",
        "PREFETCHITI" => "PREFETCHI",
        "SGX1" | "OSS" => "SGX",
        "SKINIT_or_SVM" => "SVM",
        "TSE" => "PBNDKB",
        "FPU287" | "FPU287XL_ONLY" | "FPU387" => "FPU",
        _ if name.starts_with("CYRIX") => "CYRIX",
        _ => name,
    };
    Extension::named(name.as_bytes())
}
