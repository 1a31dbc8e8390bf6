//! Cuts a stream into instructions, stray bytes and skipped data, in constant memory.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use rasm_core::{Instruction, Mode, decode_leniently};

use crate::error::Error;
use crate::input::Input;
use crate::settings::Settings;

const BUFFER: usize = 1 << 16;
/// More than the longest instruction.
const LOOKAHEAD: usize = 16;
/// The most branch targets that wait to be reached. The furthest give way.
const MOST_TARGETS: usize = 1 << 16;

pub enum Piece<'a> {
    Instruction(&'a Instruction, &'a [u8]),
    /// A byte that starts no instruction, or none that ends by the next sync point.
    Stray(u8),
    Skipped(u64),
    /// More input may be slow to come.
    Pause,
}

/// Shows each piece of the input, and its address, to `visit`.
pub fn walk(
    input: &mut dyn Input,
    settings: &Settings,
    mut visit: impl FnMut(u64, Piece<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut window = Window { input, buffer: vec![0; BUFFER], start: 0, end: 0, is_exhausted: false };
    let mut points = SyncPoints::new(settings);
    let mut offset = 0_u64;
    loop {
        let address = settings.origin.wrapping_add(offset);
        if window.is_low() {
            visit(address, Piece::Pause)?;
            window.fill().map_err(|error| settings.unreadable(error))?;
        }
        let bytes = window.bytes();
        let [first, ..] = *bytes else { return Ok(()) };
        let length = if offset >= points.next {
            let skipped = points.reach(offset);
            if skipped != 0 {
                visit(address, Piece::Skipped(skipped))?;
            }
            skipped
        } else {
            let room = usize::try_from(points.next - offset).map_or(bytes.len(), |room| room.min(bytes.len()));
            match &decode_leniently(&bytes[..room], settings.mode, address, settings.vendor) {
                Ok(instruction) => {
                    visit(address, Piece::Instruction(instruction, &bytes[..instruction.length()]))?;
                    let length = instruction.length() as u64;
                    if settings.syncs_at_targets {
                        points.add_target(instruction, settings, offset + length);
                    }
                    length
                }
                Err(_) => {
                    visit(address, Piece::Stray(first))?;
                    1
                }
            }
        };
        window.advance(length).map_err(|error| settings.unreadable(error))?;
        offset = offset.saturating_add(length);
    }
}

/// The places ahead where an instruction must start, by their offsets in the input.
struct SyncPoints {
    /// From the command line, each with the end of its data.
    given: BTreeMap<u64, u64>,
    targets: BTreeSet<u64>,
    next: u64,
}

impl SyncPoints {
    fn new(settings: &Settings) -> Self {
        let mut given = BTreeMap::new();
        for point in &settings.sync_points {
            if let Some(end) = point.address.saturating_add(point.skipped).checked_sub(settings.origin) {
                let known: &mut u64 = given.entry(point.address.saturating_sub(settings.origin)).or_default();
                *known = end.max(*known);
            }
        }
        SyncPoints { given, targets: BTreeSet::new(), next: 0 }
    }

    /// Forgets the points up to `offset`, and gives the number of bytes that they skip from there.
    fn reach(&mut self, offset: u64) -> u64 {
        let mut end = offset;
        while let Some(point) = self.given.first_entry().filter(|point| *point.key() <= offset) {
            end = end.max(point.remove());
        }
        while self.targets.first().is_some_and(|&target| target <= offset) {
            self.targets.pop_first();
        }
        self.next = self.given.keys().next().into_iter().chain(self.targets.first()).copied().min().unwrap_or(u64::MAX);
        end - offset
    }

    /// `end` is the offset after the instruction.
    fn add_target(&mut self, instruction: &Instruction, settings: &Settings, end: u64) {
        let Some(target) = instruction.branch_target() else { return };
        let address = settings.origin.wrapping_add(end);
        // The target of a 16-bit branch lacks the higher bits of its own address.
        let ahead = match settings.mode {
            Mode::Bits16 if target <= 0xFFFF => target.cast_signed() - (address & 0xFFFF).cast_signed(),
            _ => target.wrapping_sub(address).cast_signed(),
        };
        if ahead > 0 {
            let target = end.saturating_add_signed(ahead);
            self.targets.insert(target);
            self.next = self.next.min(target);
            if self.targets.len() > MOST_TARGETS {
                self.targets.pop_last();
            }
        }
    }
}

/// The part of the input that has been read and not yet passed.
struct Window<'a> {
    input: &'a mut dyn Input,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    is_exhausted: bool,
}

impl Window<'_> {
    fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    fn is_low(&self) -> bool {
        self.end - self.start < LOOKAHEAD && !self.is_exhausted
    }

    fn fill(&mut self) -> io::Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.is_low() {
            match self.input.read(&mut self.buffer[self.end..]) {
                Ok(count) => (self.end, self.is_exhausted) = (self.end + count, count == 0),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn advance(&mut self, count: u64) -> io::Result<()> {
        let buffered = count.min((self.end - self.start) as u64);
        self.start += buffered as usize;
        if count > buffered {
            self.input.skip(count - buffered)?;
        }
        Ok(())
    }
}
