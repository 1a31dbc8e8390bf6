//! Mnemonics, looked up in the packed table.

use super::vocabulary::{form, mnemonic};
use super::{Form, Trait, mark};

static MNEMONICS: &[[u8; mnemonic::LENGTH]] = include_bytes!("packed/mnemonics.bin").as_chunks().0;
static BUCKETS: &[[u8; 2]] = include_bytes!("packed/buckets.bin").as_chunks().0;
static FORMS: &[[u8; form::LENGTH]] = include_bytes!("packed/forms.bin").as_chunks().0;

/// The name of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mnemonic(u16);

impl Mnemonic {
    /// The mnemonic with this lower-case name.
    pub fn named(name: &[u8]) -> Option<Self> {
        if name.len() > mnemonic::LENGTH - mnemonic::NAME {
            return None;
        }
        let mut bucket = mnemonic::bucket(name);
        loop {
            let candidate = Mnemonic(u16::from_le_bytes(BUCKETS[bucket]).checked_sub(1)?);
            if candidate.spelling() == name {
                return Some(candidate);
            }
            bucket = (bucket + 1) % mnemonic::BUCKETS;
        }
    }

    pub fn all() -> impl Iterator<Item = Mnemonic> {
        (0..MNEMONICS.len() as u16).map(Mnemonic)
    }

    fn spelling(self) -> &'static [u8] {
        let entry = &MNEMONICS[self.0 as usize];
        &entry[mnemonic::NAME..mnemonic::NAME + entry[mnemonic::NAME_LENGTH] as usize]
    }

    pub fn name(self) -> &'static str {
        str::from_utf8(self.spelling()).expect("the generator takes only ASCII mnemonics")
    }

    /// Whether only NASM 3 knows the name, so that older code may use it for a label.
    pub fn is_recent(self) -> bool {
        self.forms().get(0).has(Trait::Recent)
    }

    /// Whether an operand can be `segment:offset`.
    pub fn takes_far_pointer(self) -> bool {
        self.forms().iter().any(|form| form.slot(0).marks() & mark::COLON != 0)
    }

    /// Whether an address needs no brackets, as in MASM's `lea eax, table`.
    pub fn takes_bare_address(self) -> bool {
        self.forms().get(0).has(Trait::BareAddress)
    }

    #[inline(always)]
    pub fn forms(self) -> Forms {
        let entry = &MNEMONICS[self.0 as usize];
        let first = entry[mnemonic::FIRST_FORM] as usize | (entry[mnemonic::FIRST_FORM + 1] as usize) << 8;
        Forms(&FORMS[first..first + entry[mnemonic::FORM_COUNT] as usize])
    }
}

/// The forms of a mnemonic, in their order of priority.
#[derive(Clone, Copy)]
pub(crate) struct Forms(&'static [[u8; form::LENGTH]]);

impl Forms {
    #[inline(always)]
    pub fn get(self, index: usize) -> Form {
        Form(&self.0[index])
    }

    /// Takes forms off the front, up to and including the next that [`Form::takes`] the operands.
    pub fn next_taking(&mut self, classes: &[u64; form::MOST_OPERANDS], count: usize) -> Option<Form> {
        let mut forms = self.0;
        while let [first, rest @ ..] = forms {
            forms = rest;
            if Form(first).takes(classes, count) {
                self.0 = rest;
                return Some(Form(first));
            }
        }
        None
    }

    pub fn iter(self) -> impl Iterator<Item = Form> {
        self.0.iter().map(Form)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Scheme;

    #[test]
    fn every_name_finds_its_mnemonic() {
        for mnemonic in Mnemonic::all() {
            assert_eq!(Mnemonic::named(mnemonic.name().as_bytes()), Some(mnemonic));
        }
        assert_eq!(Mnemonic::named(b"move"), None);
        assert_eq!(Mnemonic::named(b""), None);
    }

    /// The first form that fits wins, and the older encoding runs on more processors.
    #[test]
    fn evex_wins_over_vex_only_where_it_came_first() {
        let prefers_evex = |mnemonic: &Mnemonic| {
            let forms = mnemonic.forms();
            forms.iter().enumerate().filter(|(_, form)| form.scheme() == Scheme::Vex).any(|(index, vex)| {
                let registers = |form: Form| form.slots().map(|slot| slot.registers()).collect::<Vec<_>>();
                let is_twin = |form: Form| form.scheme() == Scheme::Evex && registers(form) == registers(vex);
                forms.iter().take(if vex.has(Trait::LateVex) { usize::MAX } else { index }).any(is_twin)
            })
        };
        let mut names: Vec<&str> = Mnemonic::all().filter(prefers_evex).map(Mnemonic::name).collect();
        names.sort_unstable();
        assert_eq!(names.join(" "), "vcvtneps2bf16 vpdpbusd vpdpbusds vpdpwssd vpdpwssds vpmadd52huq vpmadd52luq");
    }
}
