//! What a form does: the registers and memory that it uses, where execution goes next, and the extensions it needs.
//!
//! The status flags, the x87 stack, and segment and system registers are known only where an operand names them.

use super::fact_words::record;
use super::{Access, Bank, Effect, Extension, Flow, Implicit, Register};

static RECORDS: &[[u8; record::LENGTH]] = include_bytes!("packed/facts.bin").as_chunks().0;

#[derive(Clone, Copy)]
pub(crate) struct Facts(&'static [u8; record::LENGTH]);

impl Facts {
    #[inline(always)]
    pub(super) fn numbered(number: usize) -> Facts {
        Facts(&RECORDS[number])
    }

    /// For a memory operand this is about the memory. The registers of its address are read in any case.
    #[inline(always)]
    pub fn operand(self, index: usize) -> Access {
        Access::ALL[self.0[record::OPERANDS + index] as usize]
    }

    /// A repeat prefix in the source also counts `rcx` down, which is no fact of the form.
    #[inline(always)]
    pub fn implicit(self, implicit: Implicit) -> Access {
        Access::ALL[self.0[record::IMPLICITS + implicit as usize] as usize]
    }

    /// All that the form uses with no operand for it.
    pub fn implicits(self) -> impl Iterator<Item = (Implicit, Access)> {
        let all = Implicit::ALL.iter().map(move |&implicit| (implicit, self.implicit(implicit)));
        all.filter(|&(_, access)| access != Access::Unused)
    }

    #[inline(always)]
    pub fn flow(self) -> Flow {
        Flow::ALL[self.0[record::FLOW] as usize]
    }

    #[inline(always)]
    pub fn effect(self) -> Effect {
        Effect::ALL[self.0[record::EFFECT] as usize]
    }

    /// The form needs all of these.
    pub fn extensions(self) -> impl Iterator<Item = Extension> {
        let numbers = &self.0[record::EXTENSIONS..][..self.0[record::EXTENSION_COUNT] as usize];
        numbers.iter().map(|&number| Extension::ALL[number as usize])
    }
}

impl Implicit {
    /// The one register that this stands for: a general one at 64 bits, or a vector at 128.
    pub fn register(self) -> Option<Register> {
        let (bank, number) = match self {
            Implicit::R11 => (Bank::Qword, 11),
            _ if self <= Implicit::Di => (Bank::Qword, self as u8),
            _ if self <= Implicit::Xmm7 => (Bank::Xmm, self as u8 - Implicit::Xmm0 as u8),
            _ => return None,
        };
        Some(Register { bank, number })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Mnemonic;

    /// The facts of the mnemonic's first form with that many operands.
    fn facts(name: &str, operands: usize) -> Facts {
        let mut forms = Mnemonic::named(name.as_bytes()).unwrap().forms().iter();
        forms.find(|form| form.operand_count() == operands).unwrap().facts()
    }

    #[test]
    fn an_operand_that_serves_twice_is_read_too() {
        assert_eq!([0, 1].map(|index| facts("vaddps", 3).operand(index)), [Access::Write, Access::Read]);
        assert_eq!([0, 1].map(|index| facts("vaddps", 2).operand(index)), [Access::ReadWrite, Access::Read]);
    }

    #[test]
    fn the_packed_records_hold_each_kind_of_fact() {
        let implicits: Vec<_> = facts("vzeroall", 0).implicits().collect();
        assert_eq!(implicits, [(Implicit::Vectors, Access::Write), (Implicit::UpperHalves, Access::Write)]);
        assert_eq!(
            (facts("push", 1).effect(), facts("push", 1).implicit(Implicit::Sp)),
            (Effect::Push, Access::ReadWrite)
        );
        assert_eq!(facts("loop", 1).flow(), Flow::Branch);
        let extensions: Vec<_> = facts("vpermb", 3).extensions().collect();
        assert_eq!(extensions, [Extension::Avx512Vl, Extension::Avx512Vbmi]);
    }

    #[test]
    fn an_implicit_register_is_the_one_of_its_name() {
        for &implicit in Implicit::ALL {
            let named = |prefix: &str| Register::named(format!("{prefix}{}", implicit.name()).as_bytes());
            assert_eq!(implicit.register(), named("r").or_else(|| named("")), "{implicit:?}");
        }
    }
}
