//! A row of the instruction table, read from its packed bytes. The accessors inline even in unoptimised builds.

use super::vocabulary::{form, slot};
use super::{Class, Facts, Immediate, Level, Scheme, Sizing, Trait, Width};

/// One way to write and encode an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Form(pub(super) &'static [u8; form::LENGTH]);

/// One operand of a form.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    bytes: &'static [u8; form::LENGTH],
    start: usize,
}

/// Declares accessors that each read one byte, as a number or as one of the vocabulary's enums.
macro_rules! accessors {
    ($($name:ident: $type:tt = $offset:expr;)*) => {
        $(
            #[inline(always)]
            pub fn $name(self) -> $type {
                accessors!(@read $type, self.byte($offset))
            }
        )*
    };
    (@read u8, $byte:expr) => { $byte };
    (@read $type:ident, $byte:expr) => { $type::ALL[$byte as usize] };
}

impl Form {
    #[inline(always)]
    fn byte(self, offset: usize) -> u8 {
        self.0[offset]
    }

    accessors! {
        scheme: Scheme = form::SCHEME;
        map: u8 = form::MAP;
        mandatory_prefix: u8 = form::PREFIX;
        vector_length: u8 = form::VECTOR_LENGTH;
        w: u8 = form::W;
        opcode: u8 = form::OPCODE;
        digit: u8 = form::DIGIT;
        suffix: u8 = form::SUFFIX;
        operand_width: Width = form::OPERAND_WIDTH;
        address_width: Width = form::ADDRESS_WIDTH;
        level: Level = form::LEVEL;
        displacement_scale: u8 = form::DISPLACEMENT_SCALE;
        guard_scale: u8 = form::GUARD_SCALE;
        broadcast_element: u8 = form::ELEMENT;
        source_condition: u8 = form::CONDITION;
    }

    #[inline(always)]
    pub fn operand_count(self) -> usize {
        self.0[form::OPERAND_COUNT] as usize
    }

    #[inline(always)]
    pub fn has(self, property: Trait) -> bool {
        self.0[form::TRAITS + (property as usize >> 3)] >> (property as u8 & 7) & 1 != 0
    }

    #[inline(always)]
    pub fn facts(self) -> Facts {
        Facts::numbered(self.0[form::FACTS] as usize | (self.0[form::FACTS + 1] as usize) << 8)
    }

    #[inline(always)]
    pub fn slot(self, index: usize) -> Slot {
        Slot { bytes: self.0, start: form::SLOTS + index * slot::LENGTH }
    }

    /// Whether the form has `count` operands and takes one of the classes given for each.
    #[inline(always)]
    pub fn takes(self, classes: &[u64; form::MOST_OPERANDS], count: usize) -> bool {
        // Unrolled, with constant offsets: unoptimised builds spend more time here than anywhere else in the encoder.
        macro_rules! slots_take {
            ($($index:literal)*) => {
                $((count <= $index
                    || (classes[$index] >> self.0[const { form::SLOTS + $index * slot::LENGTH + slot::REGISTERS }]
                        | classes[$index] >> self.0[const { form::SLOTS + $index * slot::LENGTH + slot::OTHERS }])
                        & 1 != 0))&&*
            };
        }
        self.0[form::OPERAND_COUNT] as usize == count && slots_take!(0 1 2 3 4)
    }

    pub fn slots(self) -> impl Iterator<Item = Slot> {
        (0..self.operand_count()).map(move |index| self.slot(index))
    }
}

impl Slot {
    #[inline(always)]
    fn byte(self, offset: usize) -> u8 {
        self.bytes[self.start + offset]
    }

    accessors! {
        registers: Class = slot::REGISTERS;
        others: Class = slot::OTHERS;
        size: u8 = slot::SIZE;
        sizing: Sizing = slot::SIZING;
        places: u8 = slot::ROLE;
        immediate: Immediate = slot::ROLE;
        marks: u8 = slot::MARKS;
    }

    pub fn takes_registers(self) -> bool {
        self.registers() != Class::Nothing
    }

    pub fn takes_immediates(self) -> bool {
        self.others() >= Class::Immediate
    }

    /// Whether the slot takes any of `classes`, which has a bit for each [`Class`].
    pub fn takes(self, classes: u64) -> bool {
        (classes >> self.byte(slot::REGISTERS) | classes >> self.byte(slot::OTHERS)) & 1 != 0
    }
}
