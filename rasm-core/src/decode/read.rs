//! Reads one instruction: finds its entry, and takes the fields that the entry calls for.
//!
//! The instruction is filled in where it lies. To hand it from step to step by value would double the time.

use super::address::EffectiveAddress;
use super::cursor::{ByteCursor, Window};
use super::index::{Flag, IndexEntry, Patterns, WIDTH_OF_ADDRESS, WIDTH_OF_MODE, sign};
use super::prefixes::{Carrier, Head, LONGEST};
use super::{DecodeError, Instruction, Mode};

/// The opcode of `wait`, which is also its number in the index.
const WAIT: usize = 0x9B;

impl Instruction {
    /// Fills a blank instruction. `wishes` are the signs that say what the caller takes.
    pub(super) fn read(&mut self, bytes: &[u8], wishes: u64) -> Result<(), DecodeError> {
        let padded;
        let window = match bytes.first_chunk() {
            Some(window) => window,
            None => {
                padded = pad(bytes);
                &padded
            }
        };
        let (mut cursor, available) = (ByteCursor::new(window), bytes.len().min(LONGEST.into()) as u8);
        let head = Head::read(&mut cursor, &mut self.prefixes, self.mode, wishes | sign::NO_WAIT);
        let is_wait = head.is_some_and(|head| head.opcode_number == WAIT) && cursor.position == 1;
        if is_wait && self.read_after_wait(cursor, wishes, available) {
            return Ok(());
        }
        let is_valid = head.is_some_and(|head| self.read_after_opcode(&mut cursor, head));
        match cursor.position > available {
            true if available < LONGEST => Err(DecodeError::Truncated),
            true => Err(DecodeError::TooLong),
            false if is_valid => Ok(()),
            false => Err(DecodeError::Invalid),
        }
    }

    /// Takes the x87 instruction that a first byte of `wait` is part of, as in `finit`, if there is one.
    #[cold]
    fn read_after_wait(&mut self, mut cursor: ByteCursor<'_>, wishes: u64, available: u8) -> bool {
        let mut whole = *self;
        whole.prefixes.wait = true;
        let head = Head::read(&mut cursor, &mut whole.prefixes, self.mode, wishes | sign::WAIT);
        let is_whole = head.is_some_and(|head| whole.read_after_opcode(&mut cursor, head))
            && whole.length <= available
            && (whole.entry.has(Flag::TakesWait) || wishes & sign::STRICT == 0);
        if is_whole {
            *self = whole;
        }
        is_whole
    }

    /// On failure the cursor is left after the last byte that had a say.
    #[inline(always)]
    fn read_after_opcode(&mut self, cursor: &mut ByteCursor<'_>, head: Head) -> bool {
        let Some(entry) = self.find(cursor, head) else { return false };
        self.read_operands(cursor, head.opcode, entry);
        !(entry.has(Flag::Restricted) && head.signs & sign::STRICT != 0 && self.faults())
    }

    #[inline(always)]
    fn find(&self, cursor: &mut ByteCursor<'_>, head: Head) -> Option<IndexEntry> {
        let (patterns, mod_rm) = (Patterns::of(head.opcode_number), cursor.peek());
        let mut end = None;
        for entry in patterns.matching(head.signs | MOD_RM_SIGNS[usize::from(mod_rm)]) {
            let selector = if entry.has(Flag::Suffix) {
                let (suffix, length) = self.suffix(*cursor, head.opcode, entry);
                end = Some(length);
                suffix
            } else if entry.has(Flag::Conditional) {
                self.prefixes.decorators.source_condition()
            } else {
                return Some(entry);
            };
            if selector == entry.selector() {
                return Some(entry);
            }
        }
        // Another ModR/M byte might have done, and EVEX's signs have already looked at it.
        let needs_more = self.prefixes.carrier == Carrier::Evex || patterns.matching(head.signs).next().is_some();
        cursor.position = end.unwrap_or(cursor.position + u8::from(needs_more));
        None
    }

    /// The byte after the address, and the position after it.
    #[inline(never)]
    fn suffix(&self, mut cursor: ByteCursor<'_>, opcode: u8, entry: IndexEntry) -> (u8, u8) {
        let mut trial = *self;
        trial.read_operands(&mut cursor, opcode, entry);
        (trial.first_immediate as u8, trial.length)
    }

    #[inline(always)]
    fn read_operands(&mut self, cursor: &mut ByteCursor<'_>, opcode: u8, entry: IndexEntry) {
        (self.entry, self.mod_rm) = (entry, opcode);
        if entry.has(Flag::ModRm) {
            self.mod_rm = cursor.byte();
            if entry.has(Flag::Control) {
                if self.prefixes.lock && self.mode != Mode::Bits64 {
                    (self.prefixes.lock, self.prefixes.reg) = (false, 8);
                }
            } else if self.mod_rm < 0xC0 {
                self.memory = Some(EffectiveAddress::read(cursor, self.mod_rm, &self.prefixes, self.mode, entry));
            }
        }
        match entry.first_width() {
            0 => {}
            WIDTH_OF_ADDRESS => self.memory = Some(EffectiveAddress::read_offset(cursor, self.prefixes.address_size)),
            width => {
                self.immediate_width = if width == WIDTH_OF_MODE { self.mode.operand_size() } else { width };
                self.first_immediate = cursor.number(self.immediate_width);
                if entry.second_width() != 0 {
                    self.second_immediate = cursor.number(entry.second_width()) as u16;
                }
            }
        }
        self.length = cursor.position;
    }
}

#[cold]
fn pad(bytes: &[u8]) -> Window {
    let mut window = [0; size_of::<Window>()];
    window[..bytes.len()].copy_from_slice(bytes);
    window
}

static MOD_RM_SIGNS: [u64; 256] = {
    let (mut signs, mut byte) = ([0; 256], 0);
    while byte < signs.len() {
        let kind = if byte >= 0xC0 { sign::REGISTER } else { sign::MEMORY };
        signs[byte] = kind | sign::reg(byte as u8 >> 3 & 7) | sign::rm(byte as u8 & 7);
        byte += 1;
    }
    signs
};
