//! One pass over the items, which sizes them and gives the labels their values.
//!
//! A sweep reports nothing: a value that is wrong now may be right later, and emitting meets every real error again.

use std::collections::BTreeMap;

use super::blocks::{Blocks, Copies};
use super::item::{JumpSizing, Sizing};
use super::relax::{self, ShortJump};
use super::{Cursor, InstructionItem, Item, Record, count};
use crate::diagnostic::Problem;
use crate::encode::{self, Encoded, Setting};
use crate::expr::{Definition, Evaluator, Expr, Location, Meaning, Scope, Value};
use crate::module::SymbolId;
use crate::parse::{Count, Data};
use crate::source::Origin;

/// How a replay ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replay {
    Complete,
    /// A value that the front end acted on has changed.
    Stale,
}

/// How the sizes of jumps are chosen.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Regime {
    /// By their distance on each sweep, as in NASM.
    #[default]
    Afresh,
    /// By [`relax`], between sweeps.
    GrowOnly,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub record: Record,
    pub(super) sweep: Sweep,
}

#[derive(Default)]
pub(super) struct Sweep {
    pub cursor: Cursor,
    pub blocks: Blocks,
    pub evaluator: Evaluator,
    pub encoded: Encoded,
    pub regime: Regime,
    /// How many symbols have changed on this pass, and the first of them.
    changes: u64,
    first_change: Option<(SymbolId, Origin)>,
}

impl Layout {
    pub fn cursor(&self) -> &Cursor {
        &self.sweep.cursor
    }

    pub fn evaluator(&mut self) -> &mut Evaluator {
        &mut self.sweep.evaluator
    }

    /// How many symbols the latest pass changed.
    pub fn changes(&self) -> u64 {
        self.sweep.changes
    }

    pub fn first_change(&self) -> Option<(SymbolId, Origin)> {
        self.sweep.first_change
    }

    pub fn evaluate(&mut self, expression: Expr, scope: &Scope) -> Result<Value, Problem> {
        self.sweep.evaluate(expression, scope)
    }

    /// Starts a pass whose items come from the front end.
    pub fn begin_recording(&mut self, scope: &mut Scope) {
        self.record = Record::default();
        self.sweep.begin(scope);
    }

    pub fn push(&mut self, mut item: Item, scope: &mut Scope) {
        self.sweep.place(&mut item, scope);
        self.record.push(item);
    }

    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.sweep.cursor.advance(bytes.len() as u64);
        self.record.bytes.extend_from_slice(bytes);
        match self.record.items.last_mut() {
            Some(Item::Bytes(length)) => *length += bytes.len(),
            _ => self.record.items.push(Item::Bytes(bytes.len())),
        }
    }

    /// The size that `data` would have here.
    pub fn size_of(&mut self, data: &Data, scope: &Scope) -> u64 {
        self.sweep.size_of(data, scope)
    }

    /// Sweeps over the record.
    pub fn replay(&mut self, scope: &mut Scope) -> Replay {
        self.sweep.begin(scope);
        let mut replay = Replay::Complete;
        for item in &mut self.record.items {
            if let Item::Probe(probe) = item {
                if self.sweep.evaluate(probe.0, scope).ok() != probe.1 {
                    replay = Replay::Stale;
                }
            } else {
                self.sweep.place(item, scope);
            }
        }
        if self.sweep.regime == Regime::GrowOnly {
            self.settle_constants(scope);
            self.grow_jumps(scope);
        }
        replay
    }

    /// Gives up NASM's order of sweeps for one that is sure to end soon.
    pub fn switch_to_grow_only(&mut self) {
        self.sweep.regime = Regime::GrowOnly;
        for item in &mut self.record.items {
            if let Some(jump) = jump_of(item) {
                jump.is_near = false;
            }
        }
    }

    pub fn is_grow_only(&self) -> bool {
        self.sweep.regime == Regime::GrowOnly
    }

    /// Goes through the `equ`s backwards, so that a chain of forward references does not take a sweep for each link.
    fn settle_constants(&mut self, scope: &mut Scope) {
        scope.symbols.begin_pass();
        for item in self.record.items.iter_mut().rev() {
            if matches!(item, Item::Equ { expression, .. } if !scope.programs.reads_position(*expression)) {
                self.sweep.place(item, scope);
            }
        }
    }

    fn grow_jumps(&mut self, scope: &Scope) {
        let mut sections = BTreeMap::<_, Vec<ShortJump>>::new();
        for (index, item) in self.record.items.iter_mut().enumerate() {
            if let Some(jump @ JumpSizing { is_near: false, .. }) = jump_of(item)
                && let Some(target) = self.sweep.target_in_section(jump.target, jump.location, scope)
            {
                let (size, growth) = (jump.short_size, jump.near_size.saturating_sub(jump.short_size));
                let short = ShortJump { item: index, offset: jump.location.offset, target, size, growth };
                sections.entry(jump.location.base).or_default().push(short);
            }
        }
        for index in sections.values().flat_map(|jumps| relax::grow(jumps)) {
            if let Some(jump) = jump_of(&mut self.record.items[index]) {
                jump.is_near = true;
                self.sweep.changes += 1;
            }
        }
    }
}

fn jump_of(item: &mut Item) -> Option<&mut JumpSizing> {
    let Item::Instruction(instruction) = item else { return None };
    let Sizing::Jump(jump) = &mut instruction.sizing else { return None };
    Some(jump)
}

impl Sweep {
    pub fn begin(&mut self, scope: &mut Scope) {
        scope.symbols.begin_pass();
        self.blocks.begin_sweep();
        (self.cursor, self.changes, self.first_change) = (Cursor::new(), 0, None);
    }

    pub fn evaluate(&mut self, expression: Expr, scope: &Scope) -> Result<Value, Problem> {
        self.evaluator.evaluate(expression, &scope.programs, &scope.symbols, self.cursor.here)
    }

    pub fn evaluate_equ(&mut self, expression: Expr, scope: &Scope) -> Result<Value, Problem> {
        self.evaluator.evaluate_equ(expression, &scope.programs, &scope.symbols, self.cursor.here)
    }

    pub fn setting(&self, instruction: &InstructionItem) -> Setting {
        let force_near = self.regime == Regime::GrowOnly
            && matches!(instruction.sizing, Sizing::Jump(JumpSizing { is_near: true, .. }));
        let Location { offset, late, .. } = self.cursor.here;
        Setting { mode: instruction.mode, section: self.cursor.section, offset, late, force_near }
    }

    fn place(&mut self, item: &mut Item, scope: &mut Scope) {
        let size = match item {
            Item::Bytes(length) => *length as u64,
            Item::Instruction(instruction) => self.size_instruction(instruction, scope),
            Item::Data(item) => match item.fixed_size {
                Some(size) => size,
                None => match self.late_counts(&item.data, scope) {
                    Some(counts) => return self.place_late_data(&item.data, counts),
                    None => self.size_of(&item.data, scope),
                },
            },
            Item::Late(item) => return self.place_late(&item.action, scope),
            Item::Padding(padding) => {
                padding.size(self.cursor.here.offset, scope.symbols.get(padding.end).meaning.map(|end| end.offset))
            }
            Item::Label { symbol, origin } => {
                self.blocks.note_label(*symbol);
                return self.define(*symbol, self.cursor.meaning(), *origin, scope);
            }
            Item::Common { symbol, origin } => return self.define(*symbol, Meaning::external(*symbol), *origin, scope),
            Item::Segment { symbol, origin } => return self.define(*symbol, Meaning::segment(*symbol), *origin, scope),
            Item::Equ { symbol, expression, origin } => {
                // Known zero: an `equ` of a symbol with no value yet counts as 0, not as unknown.
                let address = self.evaluate_equ(*expression, scope).unwrap_or_default().address;
                self.evaluator.warnings.clear();
                return self.define(*symbol, Meaning::of(address), *origin, scope);
            }
            Item::Section(id) => return self.cursor.enter_section(*id),
            Item::Absolute(location) => return self.cursor.enter_absolute(*location),
            Item::External(_) | Item::Probe(_) | Item::Warnings(_) | Item::Unwind(_) => return,
            Item::Line(_) | Item::ElementSize(_) | Item::Row(..) => return,
        };
        self.cursor.advance(size);
    }

    fn define(&mut self, symbol: SymbolId, meaning: Meaning, origin: Origin, scope: &mut Scope) {
        if let Definition::Changed = scope.symbols.define(symbol, meaning) {
            self.changes += 1;
            self.first_change.get_or_insert((symbol, origin));
        }
    }

    pub fn copies(&mut self, count: Count, scope: &Scope) -> u64 {
        let value = self.evaluate(count.expression, scope).unwrap_or_default();
        self.evaluator.warnings.clear();
        count::copies(count, &value, &scope.programs).unwrap_or(0)
    }

    pub fn size_of(&mut self, data: &Data, scope: &Scope) -> u64 {
        count::size_of(data, &mut |count| self.copies(count, scope))
    }

    /// The offset that `target` comes to, if it lies in the section of `from`.
    fn target_in_section(&mut self, target: Expr, from: Location, scope: &Scope) -> Option<i64> {
        let address = self.evaluator.evaluate(target, &scope.programs, &scope.symbols, from).ok()?.address;
        (address.base == from.base && address.late == from.late).then_some(address.offset)
    }

    fn size_instruction(&mut self, instruction: &mut InstructionItem, scope: &Scope) -> u64 {
        let here = self.cursor.here;
        match &mut instruction.sizing {
            Sizing::Fixed(size) => return u64::from(*size),
            Sizing::Jump(jump) => {
                if let Some(target) = self.target_in_section(jump.target, here, scope) {
                    if let Regime::Afresh = self.regime {
                        jump.is_near = !relax::reaches(here.offset, jump.short_size, target);
                    }
                    jump.location = here;
                    return u64::from(if jump.is_near { jump.near_size } else { jump.short_size });
                }
                instruction.sizing = Sizing::Open;
            }
            Sizing::Open => {}
        }
        self.size_by_encoding(instruction, scope).unwrap_or(0)
    }

    fn size_by_encoding(&mut self, instruction: &mut InstructionItem, scope: &Scope) -> Result<u64, Problem> {
        // Whether a target lies beyond a late size can change from sweep to sweep.
        let (mut latest, mut is_settled) = (Expr::Constant(0), !self.has_late_numbers());
        let mut evaluate = |expression| {
            let value = self.evaluate(expression, scope).unwrap_or(Value::unknown());
            is_settled &= value.address.base.is_some() || !scope.programs.reads_layout(expression);
            latest = expression;
            Ok(value)
        };
        let resolved = instruction.syntax.resolve(&mut evaluate, &mut Vec::new())?;
        self.evaluator.warnings.clear();
        if let Some(count) = instruction.times.and_then(|count| self.late_count(count, scope)) {
            self.open_block(Copies::Any(count));
            if encode::encode(&resolved, &self.setting(instruction), &mut self.encoded).is_ok() {
                self.cursor.advance(self.encoded.bytes().len() as u64);
            }
            self.close_block();
            return Ok(0);
        }
        encode::encode(&resolved, &self.setting(instruction), &mut self.encoded)?;
        let size = self.encoded.bytes().len() as u8;
        let location = self.cursor.here;
        match (instruction.times, self.encoded.jump) {
            (None, None) if is_settled => instruction.sizing = Sizing::Fixed(size),
            (None, None) => {}
            (None, Some(jump)) => {
                let (short_size, near_size, is_near) = (jump.short_size, jump.near_size, size != jump.short_size);
                instruction.sizing =
                    Sizing::Jump(JumpSizing { target: latest, short_size, near_size, location, is_near });
            }
            (Some(count), None) => return Ok(self.copies(count, scope) * u64::from(size)),
            (Some(count), Some(jump)) => {
                let copies = self.copies(count, scope);
                return Ok(relax::size_of_copies(copies, location.offset, jump));
            }
        }
        Ok(size.into())
    }
}
