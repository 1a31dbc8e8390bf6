//! Gives the recorded instructions their places.

use std::ops::Range;

use super::Emitter;
use crate::diagnostic::Warnings;
use crate::encode::Recorded;
use crate::expr::{Expr, Meaning};
use crate::layout::trail::{Placed, Pointer, Spot, Trail, Unplaced, UnwindPragma};
use crate::module::Base;
use crate::parse::{Data, DataPiece};
use crate::source::Origin;

/// A `times` leaves no more copies than this in the trail. The rest count as data.
const MOST_COPIES: u64 = 256;

pub(super) struct Tracker<'e> {
    pub trail: Trail,
    /// Those in the bytes that are still to come.
    unplaced: &'e [Unplaced],
    bytes_done: usize,
    is_off: bool,
    next_is_outermost: bool,
    next_asks_depth: Option<u64>,
}

impl<'e> Tracker<'e> {
    pub fn new(unplaced: &'e [Unplaced]) -> Self {
        Tracker {
            trail: Trail::default(),
            unplaced,
            bytes_done: 0,
            is_off: false,
            next_is_outermost: false,
            next_asks_depth: None,
        }
    }

    fn add(&mut self, spot: Spot, instruction: Recorded, origin: Origin, sequence: u32, label: Option<Spot>) {
        let (is_off, is_outermost) = (self.is_off, std::mem::take(&mut self.next_is_outermost));
        let asks_depth = self.next_asks_depth.take();
        self.trail.instructions.push(Placed {
            spot,
            instruction,
            origin,
            sequence,
            label,
            is_off,
            is_outermost,
            asks_depth,
        });
    }
}

impl Emitter<'_, '_> {
    fn spot(&self, ahead: usize) -> Option<Spot> {
        let cursor = &self.sweep.cursor;
        Some(Spot { section: cursor.section?, offset: cursor.here.offset as u64 + ahead as u64 })
    }

    /// The label that `expression` adds, if the trail is kept.
    pub(super) fn added_label(&self, expression: Expr) -> Option<Spot> {
        self.tracker.as_ref().filter(|_| self.scope.programs.has_symbols(expression))?;
        self.scope.programs.added_symbols(expression).find_map(|id| match self.scope.symbols.get(id).meaning? {
            Meaning { base: Some(Base::Section(section)), offset, .. } => Some(Spot { section, offset: offset as u64 }),
            _ => None,
        })
    }

    /// Notes the instructions among the `length` finished bytes that come next.
    pub(super) fn track_bytes(&mut self, length: usize) {
        let start = self.spot(0);
        let Some(tracker) = &mut self.tracker else { return };
        while let [next, rest @ ..] = tracker.unplaced
            && next.start < tracker.bytes_done + length
        {
            tracker.unplaced = rest;
            if let Some(start) = start {
                let spot = Spot { offset: start.offset + (next.start - tracker.bytes_done) as u64, ..start };
                tracker.add(spot, next.instruction, next.origin, self.cx.reporter.sequence, None);
            }
        }
        tracker.bytes_done += length;
    }

    /// Notes an instruction that comes next, as the copies numbered `copies` of its statement.
    pub(super) fn track_instruction(&mut self, instruction: Recorded, label: Option<Spot>, copies: Range<u64>) {
        for (ahead, _) in (copies.start..copies.end.min(MOST_COPIES)).enumerate() {
            if let (Some(spot), Some(tracker)) = (self.spot(ahead * usize::from(instruction.length)), &mut self.tracker)
            {
                tracker.add(spot, instruction, self.origin, self.cx.reporter.sequence, label);
            }
        }
    }

    pub(super) fn track_data(&mut self, data: &Data) {
        let Some(from) = self.spot(0).filter(|_| self.tracker.is_some()) else { return };
        for piece in &data.pieces {
            if let DataPiece::Value { expression, .. } = piece
                && let Some(to) = self.added_label(*expression)
                && let Some(tracker) = &mut self.tracker
            {
                tracker.trail.pointers.push(Pointer { from, to });
            }
        }
    }

    pub(super) fn track_warnings(&mut self, warnings: &Warnings) {
        if let Some(tracker) = &mut self.tracker {
            tracker.trail.warnings.push((self.cx.reporter.sequence, warnings.clone()));
        }
    }

    pub(super) fn track_pragma(&mut self, pragma: UnwindPragma) {
        let Some(tracker) = &mut self.tracker else { return };
        match pragma {
            UnwindPragma::On | UnwindPragma::Off => tracker.is_off = pragma == UnwindPragma::Off,
            UnwindPragma::Outermost => tracker.next_is_outermost = true,
            UnwindPragma::AsksDepth(statement) => tracker.next_asks_depth = Some(statement),
        }
    }
}
