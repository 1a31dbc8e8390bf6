//! The choices of registers that have an encoding, but that a processor refuses.

use super::Instruction;
use super::address::AddressForm;
use super::index::{Flag, OperandSource};
use crate::isa::{Bank, Register};

impl Instruction {
    #[cold]
    pub(super) fn faults(&self) -> bool {
        let entry = self.entry;
        let encoded = entry.slots().filter(|slot| slot.source() != OperandSource::Implied);
        let vector_index = entry.vector_index().zip(self.memory.and_then(|memory| memory.index));
        let vector_index = vector_index.map(|(class, number)| self.numbered(class, number));
        let registers: Vec<Register> = encoded.filter_map(|slot| self.register(slot)).chain(vector_index).collect();
        let loads_first = entry.slots().next().is_some_and(|slot| slot.source() == OperandSource::Reg);
        let faults = |(index, register): (usize, &Register)| match (register.bank, register.number) {
            _ if register.is_reserved() => true,
            (Bank::Segment, 1) => index == 0 && loads_first,
            (Bank::Qword, 4) if entry.has(Flag::NoStackPointer) => true,
            (_, number) => {
                let must_differ = entry.has(Flag::Distinct) || entry.has(Flag::EarlyClobber) && index == 0;
                must_differ && registers[index + 1..].iter().any(|other| other.number == number)
            }
        };
        registers.iter().enumerate().any(faults)
            || entry.has(Flag::Mib) && self.memory.is_some_and(|memory| memory.layout == AddressForm::Relative)
    }
}
