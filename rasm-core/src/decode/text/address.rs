//! Spells a memory operand.

use super::TextPrinter;
use crate::decode::address::{AddressForm, EffectiveAddress, NO_BASE};
use crate::decode::cursor::truncate;
use crate::decode::index::{EntrySlot, Flag};
use crate::decode::{Instruction, Mode};
use crate::isa::{Bank, Class, Register};

impl TextPrinter<'_> {
    pub(super) fn memory(&mut self, slot: EntrySlot, address: &EffectiveAddress) {
        let Instruction { entry, prefixes, .. } = self.instruction;
        let is_broadcast = prefixes.decorators.b() && entry.broadcast_element() != 0;
        self.text.size(if is_broadcast { entry.broadcast_element() } else { slot.keyword() });
        self.distance_keyword(slot.marks());
        self.text.push("[");
        self.address_keywords(address);
        if address.has_registers() {
            self.sum(address);
        } else {
            let is_relative = address.layout == AddressForm::Relative;
            let start = if is_relative { self.instruction.end() } else { 0 };
            let value = truncate(start.wrapping_add_signed(address.displacement), prefixes.address_size);
            self.text.field(address.field_offset, is_relative.then_some(value), |text| text.hex(value));
        }
        self.text.push("]");
        if is_broadcast {
            self.text.push(
                ["{1to2}", "{1to4}", "{1to8}", "{1to16}", "{1to32}"][entry.broadcast_count().ilog2() as usize - 1],
            );
        }
    }

    /// Whether the operands tell the size of addresses, so that a prefix need not be written.
    pub(super) fn shows_address_size(&self) -> bool {
        let Instruction { entry, memory, mode, .. } = self.instruction;
        let has_general =
            |address: EffectiveAddress| address.base.or(address.index.filter(|_| entry.vector_index().is_none()));
        entry.has(Flag::TakesAddressSize)
            || memory.is_some_and(|address| {
                has_general(address).is_some() || *mode != Mode::Bits64 && !address.has_registers()
            })
    }

    fn address_keywords(&mut self, address: &EffectiveAddress) {
        let (before, after) = match self.displacement_keyword(address) {
            size if address.layout == AddressForm::Offset => (0, size),
            size => (size, 0),
        };
        self.text.size(before);
        // NASM turns a lone `eax*2` into `eax+eax`, and `eax*1` into `eax`.
        let is_lone_index =
            address.base.is_none() && address.index.is_some() && self.instruction.entry.vector_index().is_none();
        if address.layout == AddressForm::Relative {
            self.text.word("rel");
        } else if is_lone_index && (address.scale == 2 || address.scale == 1 && self.style.is_source()) {
            self.text.word("nosplit");
        }
        if let Some(number) = self.instruction.prefixes.segment {
            self.text.register(Register { bank: Bank::Segment, number });
            self.text.push(":");
        }
        self.text.size(after);
    }

    /// The size to write inside the brackets, or 0.
    fn displacement_keyword(&self, address: &EffectiveAddress) -> u8 {
        let Instruction { prefixes, mode, .. } = self.instruction;
        let is_resized = *mode != Mode::Bits64 && prefixes.address_size != mode.address_size();
        let is_written = match (address.base, address.layout) {
            (Some(base), _) if self.style.is_source() => {
                address.field_width > self.shortest_displacement(address, base)
            }
            // ndisasm names the size of the address here, whatever the displacement's is.
            (Some(_), AddressForm::Sib) if is_resized => return 4,
            (Some(_), _) => false,
            (None, AddressForm::ModRm) if *mode == Mode::Bits32 && !self.style.is_source() => true,
            (None, _) => is_resized || address.field_width == 8,
        };
        if is_written { address.field_width } else { 0 }
    }

    /// The bytes that an assembler would give the displacement.
    fn shortest_displacement(&self, address: &EffectiveAddress, base: u8) -> u8 {
        let Instruction { entry, prefixes, .. } = self.instruction;
        let is_required = base & 7 == NO_BASE && (prefixes.address_size != 2 || address.index.is_none());
        let unit = i64::from(entry.displacement_unit(prefixes.decorators.b()));
        match address.displacement {
            0 if !is_required => 0,
            bytes if bytes % unit == 0 && i8::try_from(bytes / unit).is_ok() => 1,
            _ => address.field_width,
        }
    }

    fn sum(&mut self, address: &EffectiveAddress) {
        let instruction = self.instruction;
        let general = [Class::R16, Class::R32, Class::R64][usize::from(instruction.prefixes.address_size / 4)];
        let is_split = instruction.entry.has(Flag::Mib) && address.base.is_some() && address.layout == AddressForm::Sib;
        if let Some(base) = address.base {
            self.text.register(instruction.numbered(general, base));
        }
        if is_split {
            self.displacement(address);
        }
        if let Some(index) = address.index {
            if address.base.is_some() {
                self.text.push_bytes(&[if is_split { b',' } else { b'+' }]);
            }
            self.text.register(instruction.numbered(instruction.entry.vector_index().unwrap_or(general), index));
            if address.scale != 1
                || address.base.is_none() && (self.style.is_source() || instruction.entry.has(Flag::Mib))
            {
                self.text.push_bytes(&[b'*', b'0' + address.scale]);
            }
        }
        if !is_split {
            self.displacement(address);
        }
    }

    fn displacement(&mut self, address: &EffectiveAddress) {
        if address.field_width != 0 && (address.displacement != 0 || !self.style.is_source()) {
            self.text.field(address.field_offset, None, |text| text.signed(address.displacement));
        }
    }
}
