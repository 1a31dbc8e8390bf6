//! Spells an instruction, as ndisasm does or as a source must.

mod address;
mod buffer;

pub(super) use buffer::Text;

use super::Instruction;
use super::cursor::{sign_extend, truncate};
use super::index::{EntrySlot, Flag, OperandSource};
use super::prefixes::{Carrier, Repeat};
use crate::isa::{Bank, Register, mark};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TextStyle {
    pub immediates: Immediates,
    pub carrier: CarrierName,
    /// Writes `short` or `near` in a source, where the assembler would otherwise choose.
    pub fixes_distance: bool,
}

/// Which size keywords stand before immediates. All but the first are for sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Immediates {
    AsListed,
    Bare,
    Sized,
    Strict,
}

/// Whether `{rex}`, `{evex}` or the like is written, for whichever such prefix the instruction has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CarrierName {
    Omitted,
    /// `{vex}` for VEX of either length.
    Kind,
    /// `{vex3}`.
    Length,
}

impl TextStyle {
    pub const LISTING: TextStyle =
        TextStyle { immediates: Immediates::AsListed, carrier: CarrierName::Omitted, fixes_distance: false };
    pub const SOURCE: TextStyle = TextStyle { immediates: Immediates::Bare, ..TextStyle::LISTING };

    /// Whether the instruction has all that this style for sources says more than the plainest.
    pub fn tells_apart(self, instruction: &Instruction) -> bool {
        (self.immediates == Immediates::Bare || instruction.immediate_width != 0)
            && match self.carrier {
                CarrierName::Omitted => true,
                CarrierName::Kind => instruction.prefixes.carrier != Carrier::None,
                CarrierName::Length => instruction.prefixes.carrier == Carrier::Vex3,
            }
    }

    #[inline]
    fn is_source(self) -> bool {
        self.immediates != Immediates::AsListed
    }
}

impl Text {
    /// Fills an empty text. It is too large to be returned by value at no cost.
    #[inline]
    pub fn spell(&mut self, instruction: &Instruction, style: TextStyle) -> &Text {
        TextPrinter { instruction, style, text: self }.spell();
        self
    }
}

struct TextPrinter<'a> {
    instruction: &'a Instruction,
    style: TextStyle,
    text: &'a mut Text,
}

impl TextPrinter<'_> {
    fn spell(&mut self) {
        let Instruction { entry, prefixes, .. } = self.instruction;
        let is_evex = prefixes.carrier == Carrier::Evex;
        self.legacy_prefixes();
        if is_evex || self.style.carrier != CarrierName::Omitted || entry.has(Flag::Explicit) {
            self.braced_prefixes();
        }
        self.text.push_padded(entry.name());
        let mut separator = b' ';
        for (index, slot) in entry.slots().enumerate() {
            self.separate(separator);
            self.operand(slot);
            separator = if slot.marks() & mark::COLON != 0 { b':' } else { b',' };
            if is_evex {
                self.decorators(slot, index == 0);
                separator = if slot.source() == OperandSource::DefaultFlags { b' ' } else { separator };
            }
        }
    }

    #[inline(always)]
    fn separate(&mut self, separator: u8) {
        self.text.push_bytes(&[separator]);
        if self.style.is_source() && separator == b',' {
            self.text.push(" ");
        }
    }

    fn decorators(&mut self, slot: EntrySlot, is_first: bool) {
        let Instruction { entry, prefixes, memory, .. } = self.instruction;
        let decorators = prefixes.decorators;
        if is_first && entry.has(Flag::Masking) && decorators.mask() != 0 {
            self.text.push_bytes(&[b'{', b'k', b'0' + decorators.mask(), b'}']);
            self.text.push(if decorators.zeroes() { "{z}" } else { "" });
        }
        if decorators.b() && memory.is_none() && slot.marks() & (mark::ROUNDING | mark::SAE) != 0 {
            let rounding = ["{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"][usize::from(decorators.length())];
            self.separate(b',');
            self.text.push(if slot.marks() & mark::ROUNDING != 0 { rounding } else { "{sae}" });
        }
    }

    /// Writes the prefixes that neither the mnemonic nor an operand accounts for.
    fn legacy_prefixes(&mut self) {
        let Instruction { entry, prefixes, memory, mode, .. } = self.instruction;
        if let (Some(number), None) = (prefixes.segment, memory) {
            self.text.word(Register { bank: Bank::Segment, number }.name());
        }
        if prefixes.wait && !entry.has(Flag::TakesWait) {
            self.text.word("wait");
        }
        if let Some(repeat) = prefixes.repeat.filter(|_| !entry.has(Flag::TakesRepeat)) {
            self.text.word(self.repeat_name(repeat));
        }
        if prefixes.lock {
            self.text.word("lock");
        }
        if self.instruction.has_idle_size_prefix() {
            self.text.word(["o16", "o32", "o64"][usize::from(prefixes.operand_size / 4)]);
        }
        if prefixes.address_size != mode.address_size() && !self.shows_address_size() {
            self.text.word(if prefixes.address_size == 2 { "a16" } else { "a32" });
        }
    }

    fn repeat_name(&self, repeat: Repeat) -> &'static str {
        let Instruction { entry, prefixes, memory, .. } = self.instruction;
        let elides = memory.is_some() && (entry.has(Flag::Locked) || entry.has(Flag::Elides) && prefixes.lock);
        match repeat {
            Repeat::F2 if elides => "xacquire",
            Repeat::F2 if entry.has(Flag::Bnd) => "bnd",
            Repeat::F2 => "repne",
            Repeat::F3 if elides || memory.is_some() && entry.has(Flag::Release) => "xrelease",
            Repeat::F3 if entry.has(Flag::Compares) => "repe",
            Repeat::F3 => "rep",
        }
    }

    fn braced_prefixes(&mut self) {
        let Instruction { entry, prefixes, .. } = self.instruction;
        if self.style.carrier != CarrierName::Omitted || entry.has(Flag::Explicit) {
            self.text.push(match prefixes.carrier {
                Carrier::None | Carrier::Xop => "",
                Carrier::Rex => "{rex} ",
                Carrier::Rex2 => "{rex2} ",
                Carrier::Vex3 if self.style.carrier == CarrierName::Length => "{vex3} ",
                Carrier::Vex2 | Carrier::Vex3 => "{vex} ",
                Carrier::Evex => "{evex} ",
            });
        }
        if entry.has(Flag::NoFlags) && prefixes.decorators.mask() != 0 {
            self.text.word("{nf}");
        }
        if entry.has(Flag::ZeroUpper) && prefixes.decorators.b() {
            self.text.word("{zu}");
        }
    }

    fn operand(&mut self, slot: EntrySlot) {
        let instruction = self.instruction;
        match (instruction.register(slot), slot.source(), &instruction.memory) {
            (Some(register), ..) => {
                if slot.marks() & mark::TO != 0 {
                    self.text.word("to");
                }
                self.text.register(register);
                if slot.marks() & mark::GROUP != 0 {
                    self.text.push(if register.bank == Bank::Mask { "+1" } else { "+3" });
                }
            }
            (_, OperandSource::Rm | OperandSource::Offset, Some(address)) => self.memory(slot, address),
            (_, OperandSource::One, _) => self.text.push("1"),
            (_, OperandSource::DefaultFlags, _) => self.default_flags(),
            (_, OperandSource::Branch, _) => self.branch(slot),
            _ => self.immediate(slot),
        }
    }

    fn distance_keyword(&mut self, marks: u8) {
        match marks & mark::DISTANCES {
            0 => {}
            mark::SHORT => self.text.word("short"),
            mark::NEAR => self.text.word("near"),
            _ => self.text.word("far"),
        }
    }

    fn branch(&mut self, slot: EntrySlot) {
        let instruction = self.instruction;
        let is_short = instruction.immediate_width == 1;
        self.text.size(slot.keyword());
        self.distance_keyword(match self.style {
            _ if !self.style.is_source() || slot.keyword() != 0 || !instruction.entry.has(Flag::Relaxable) => {
                slot.marks()
            }
            TextStyle { fixes_distance: false, .. } => 0,
            _ if is_short => mark::SHORT,
            _ => mark::NEAR,
        });
        let target = instruction.branch_target();
        self.text.field(instruction.length - instruction.immediate_width, target, |text| {
            text.hex(target.unwrap_or_default());
        });
    }

    fn immediate(&mut self, slot: EntrySlot) {
        let Instruction { entry, length, immediate_width, first_immediate, .. } = *self.instruction;
        let second_offset = length - entry.second_width();
        let (value, offset, width) = match slot.source() {
            OperandSource::Second => (self.instruction.second_immediate.into(), second_offset, entry.second_width()),
            OperandSource::Nibble => (first_immediate & 0xF, second_offset - 1, 1),
            _ => (first_immediate, second_offset - immediate_width, immediate_width),
        };
        let is_signed = matches!(slot.source(), OperandSource::SignedByte | OperandSource::SignedDword);
        let value = if is_signed { sign_extend(value, width).cast_unsigned() } else { value };
        let is_source = self.style.is_source();
        // ndisasm's `mov rax,0x1` assembles to `mov eax,0x1`. A name in the number's place is never narrowed.
        let narrows = !is_source && entry.has(Flag::Narrows) && self.instruction.memory.is_none() && value >> 32 == 0;
        let keyword = if narrows && width == 4 { width } else { self.immediate_keyword(slot, width) };
        self.text.size(keyword);
        self.text.field(offset, None, |text| match slot.source() {
            _ if narrows && width == 8 => {
                text.push("strict qword ");
                text.hex(value);
            }
            _ if is_signed && is_source && value.cast_signed() < 0 => text.signed(value.cast_signed()),
            OperandSource::SignedByte if !is_source => text.signed(value.cast_signed()),
            OperandSource::SignedDword if keyword != 0 => text.hex(truncate(value, keyword)),
            _ => text.hex(value),
        });
    }

    /// Writes `strict` if it is called for, and gives the size to write after it.
    fn immediate_keyword(&mut self, slot: EntrySlot, width: u8) -> u8 {
        let entry = self.instruction.entry;
        let is_far = || entry.slots().any(|slot| slot.marks() & mark::COLON != 0);
        match self.style.immediates {
            Immediates::AsListed => slot.keyword(),
            _ if is_far() => slot.keyword(),
            Immediates::Bare => 0,
            // A dword that is extended to 64 bits goes by the size of the operand, but for that of `mov rax, dword 1`.
            immediates => {
                self.text.push(if immediates == Immediates::Strict { "strict " } else { "" });
                if slot.source() == OperandSource::SignedDword && !entry.has(Flag::Narrows) { 8 } else { width }
            }
        }
    }

    fn default_flags(&mut self) {
        let bits = !self.instruction.prefixes.vvvv;
        let flags = [(8, "of"), (4, "sf"), (2, "zf"), (1, "cf")].into_iter().filter(|(bit, _)| bits & bit != 0);
        self.text.push("{dfv=");
        for (index, (_, name)) in flags.enumerate() {
            self.text.push(if index == 0 { "" } else { "," });
            self.text.push(name);
        }
        self.text.push("}");
    }
}
