//! Reads one instruction: finds its entry, and takes the fields that the entry calls for.

use super::address::Address;
use super::cursor::{Cursor, Window};
use super::index::{Entry, Flag, Patterns, WIDTH_OF_ADDRESS, WIDTH_OF_MODE, sign};
use super::prefixes::{Head, LONGEST};
use super::{DecodeError, Instruction, Mode};

/// The opcode of `wait`, which is also its number in the index.
const WAIT: usize = 0x9B;

/// `wishes` are the signs that say what the caller takes.
pub(super) fn instruction(bytes: &[u8], mode: Mode, address: u64, wishes: u64) -> Result<Instruction, DecodeError> {
    let padded;
    let window = match bytes.first_chunk() {
        Some(window) => window,
        None => {
            padded = pad(bytes);
            &padded
        }
    };
    let available = bytes.len().min(LONGEST.into()) as u8;
    let mut reader = Reader { cursor: Cursor::new(window), available, mode, address, wishes };
    match reader.read() {
        _ if reader.cursor.position > available && available < LONGEST => Err(DecodeError::Truncated),
        _ if reader.cursor.position > available => Err(DecodeError::TooLong),
        instruction => instruction.ok_or(DecodeError::Invalid),
    }
}

#[cold]
fn pad(bytes: &[u8]) -> Window {
    let mut window = [0; size_of::<Window>()];
    window[..bytes.len()].copy_from_slice(bytes);
    window
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    cursor: Cursor<'a>,
    available: u8,
    mode: Mode,
    address: u64,
    wishes: u64,
}

impl Reader<'_> {
    /// On failure the cursor is left after the last byte that had a say.
    #[inline(always)]
    fn read(&mut self) -> Option<Instruction> {
        let head = Head::read(&mut self.cursor, self.mode, self.wishes)?;
        if head.opcode_number == WAIT
            && let Some(instruction) = self.after_wait()
        {
            return Some(instruction);
        }
        let entry = self.find(&head)?;
        let instruction = self.operands(&head, entry);
        let faults = entry.has(Flag::Restricted) && self.wishes & sign::STRICT != 0 && instruction.faults();
        (!faults).then_some(instruction)
    }

    /// The x87 instruction that a first byte of `wait` is part of, as in `finit`.
    #[cold]
    fn after_wait(mut self) -> Option<Instruction> {
        if self.cursor.position != 1 {
            return None;
        }
        self.wishes |= sign::WAIT;
        let instruction = self.read()?;
        let is_joined = instruction.entry.has(Flag::TakesWait) || self.wishes & sign::STRICT == 0;
        (is_joined && instruction.length <= self.available).then_some(instruction)
    }

    #[inline(always)]
    fn find(&mut self, head: &Head) -> Option<Entry> {
        let (patterns, mod_rm) = (Patterns::of(head.opcode_number), self.cursor.peek());
        let kind = if mod_rm >= 0xC0 { sign::REGISTER } else { sign::MEMORY };
        let mut end = self.cursor.position + u8::from(!patterns.is_empty());
        for entry in patterns.matching(head.signs | kind | sign::reg(mod_rm >> 3 & 7) | sign::rm(mod_rm & 7)) {
            let selector = if entry.has(Flag::Suffix) {
                let suffix;
                (suffix, end) = self.suffix(head, entry);
                suffix
            } else if entry.has(Flag::Conditional) {
                head.prefixes.decorators.source_condition()
            } else {
                return Some(entry);
            };
            if selector == entry.selector() {
                return Some(entry);
            }
        }
        self.cursor.position = end;
        None
    }

    /// The byte after the address, and the position after it.
    #[inline(never)]
    fn suffix(mut self, head: &Head, entry: Entry) -> (u8, u8) {
        let instruction = self.operands(head, entry);
        (instruction.first_immediate as u8, instruction.length)
    }

    #[inline(always)]
    fn operands(&mut self, head: &Head, entry: Entry) -> Instruction {
        let (cursor, mut prefixes) = (&mut self.cursor, head.prefixes);
        let (mut mod_rm, mut memory) = (head.opcode, None);
        if entry.has(Flag::ModRm) {
            mod_rm = cursor.byte();
            if entry.has(Flag::Control) {
                if prefixes.lock && self.mode != Mode::Bits64 {
                    (prefixes.lock, prefixes.reg) = (false, 8);
                }
            } else if mod_rm < 0xC0 {
                memory = Some(Address::read(cursor, mod_rm, &prefixes, self.mode, entry));
            }
        }
        let immediate_width = match entry.first_width() {
            WIDTH_OF_MODE => self.mode.operand_size(),
            WIDTH_OF_ADDRESS => {
                memory = Some(Address::read_offset(cursor, prefixes.address_size));
                0
            }
            width => width,
        };
        let (first_immediate, second_immediate) = (cursor.number(immediate_width), cursor.number(entry.second_width()));
        Instruction {
            entry,
            address: self.address,
            length: cursor.position,
            mode: self.mode,
            prefixes,
            mod_rm,
            memory,
            immediate_width,
            first_immediate,
            second_immediate: second_immediate as u16,
        }
    }
}
