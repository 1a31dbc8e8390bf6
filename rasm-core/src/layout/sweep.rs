//! One pass over the items, which sizes them and gives the labels their values.
//!
//! A sweep reports nothing: a value that is wrong now may be right later, and emitting meets every real error again.

use std::collections::HashMap;

use super::blocks::{Blocks, Copies};
use super::branch::{Branch, BranchModes};
use super::item::{JumpSizing, KnownSize};
use super::outline::Outline;
use super::relax::{self, ShortJump};
use super::{Cursor, InstructionItem, Item, Record, count};
use crate::diagnostic::Problem;
use crate::encode::{self, BranchOpcodes, Encoded, EncodingMode, InstructionSite};
use crate::expr::{Definition, Evaluator, Expr, Location, Meaning, Scope, Value};
use crate::module::SymbolId;
use crate::parse::instruction::{InstructionSyntax, ResolvedInstruction};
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

/// By then every label has had a value, which settles most sizes.
const REPLAYS_BEFORE_OUTLINE: u32 = 1;

#[derive(Default)]
pub(crate) struct Layout {
    pub record: Record,
    sweep: Sweep,
    /// How often the record has been swept over.
    replays: u32,
    outline: Option<Outline>,
}

#[derive(Default)]
pub(super) struct Sweep {
    pub cursor: Cursor,
    pub blocks: Blocks,
    pub evaluator: Evaluator,
    pub encoded: Encoded,
    pub regime: Regime,
    pub branch_modes: BranchModes,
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
        (self.record, self.replays, self.outline) = (Record::default(), 0, None);
        self.sweep.begin(scope);
    }

    pub fn push(&mut self, mut item: Item, scope: &mut Scope) {
        self.sweep.place(&mut item, scope);
        self.record.push(item);
    }

    /// The item for an instruction whose bytes depend on the layout.
    pub fn item_for(
        &mut self,
        syntax: &InstructionSyntax,
        mode: EncodingMode,
        times: Option<Count>,
        origin: Origin,
        scope: &Scope,
    ) -> Item {
        if times.is_none()
            && let Some(branch) = Branch::pack(syntax, mode, origin, &mut self.sweep.branch_modes, &scope.programs)
        {
            return Item::Branch(branch);
        }
        let (syntax, sizing) = (syntax.clone(), KnownSize::Open);
        Item::Instruction(Box::new(InstructionItem { syntax, mode, times, origin, sizing }))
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
        self.replays += 1;
        if self.replays <= REPLAYS_BEFORE_OUTLINE || self.is_grow_only() || self.sweep.has_late_numbers() {
            return self.replay_every_item(scope);
        }
        self.sweep.begin(scope);
        let outline = self.outline.get_or_insert_with(|| Outline::new(&self.record.items, scope));
        let replay = outline.replay(&mut self.record.items, &mut self.sweep, scope);
        if self.sweep.changes == 0 {
            outline.publish(scope);
        }
        replay
    }

    pub fn replay_every_item(&mut self, scope: &mut Scope) -> Replay {
        if let Some(outline) = self.outline.take() {
            outline.publish(scope);
        }
        self.sweep.begin(scope);
        let (mut replay, mut short_jumps, is_grow_only) = (Replay::Complete, Vec::new(), self.is_grow_only());
        for (index, item) in self.record.items.iter_mut().enumerate() {
            let location = self.sweep.cursor.here;
            if let Replay::Stale = self.sweep.replay(item, scope) {
                replay = Replay::Stale;
            }
            if is_grow_only && let Some((_, JumpSizing { is_near: false, .. })) = jump_of(item) {
                short_jumps.push((index, location));
            }
        }
        if is_grow_only {
            self.settle_constants(scope);
            self.grow_jumps(short_jumps, scope);
        }
        replay
    }

    /// Hands the record over to the last sweep.
    pub(super) fn finish(&mut self) -> (Record, &mut Sweep) {
        self.outline = None;
        (std::mem::take(&mut self.record), &mut self.sweep)
    }

    /// Gives up NASM's order of sweeps for one that is sure to end soon.
    pub fn switch_to_grow_only(&mut self) {
        self.sweep.regime = Regime::GrowOnly;
        for item in &mut self.record.items {
            if let Some((_, jump)) = jump_of(item) {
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
            if matches!(item, Item::Equ(equ) if !scope.programs.reads_position(equ.expression)) {
                self.sweep.place(item, scope);
            }
        }
    }

    /// `short_jumps` has the index of each, and where it stood on the latest sweep.
    fn grow_jumps(&mut self, short_jumps: Vec<(usize, Location)>, scope: &Scope) {
        let mut sections = HashMap::<_, Vec<ShortJump>>::new();
        for neighbours in short_jumps.chunk_by(|one, next| one.1.base == next.1.base) {
            let section = sections.entry(neighbours[0].1.base).or_default();
            for &(index, location) in neighbours {
                if let Some((target, jump)) = jump_of(&mut self.record.items[index])
                    && let Some(target) = self.sweep.target_in_section(target, location, scope)
                {
                    let (size, growth) = (jump.short_size, jump.near_size.saturating_sub(jump.short_size));
                    section.push(ShortJump { item: index, offset: location.offset, target, size, growth });
                }
            }
        }
        for index in sections.values().flat_map(|jumps| relax::grow(jumps)) {
            if let Some((_, jump)) = jump_of(&mut self.record.items[index]) {
                jump.is_near = true;
                self.sweep.changes += 1;
            }
        }
    }
}

/// The target and the sizes of a jump within its section.
fn jump_of(item: &mut Item) -> Option<(Expr, &mut JumpSizing)> {
    let (target, sizing) = match item {
        Item::Instruction(instruction) => (instruction.syntax.target()?, &mut instruction.sizing),
        Item::Branch(branch) => (branch.target.into(), &mut branch.sizing),
        _ => return None,
    };
    let KnownSize::Jump(jump) = sizing else { return None };
    Some((target, jump))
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

    pub fn forces_near(&self, sizing: KnownSize) -> bool {
        self.regime == Regime::GrowOnly && matches!(sizing, KnownSize::Jump(JumpSizing { is_near: true, .. }))
    }

    pub fn setting(&self, instruction: &InstructionItem) -> InstructionSite {
        let force_near = self.forces_near(instruction.sizing);
        let Location { offset, late, .. } = self.cursor.here;
        InstructionSite { mode: instruction.mode, section: self.cursor.section, offset, late, force_near }
    }

    /// Places an item once more.
    #[inline(always)]
    pub fn replay(&mut self, item: &mut Item, scope: &mut Scope) -> Replay {
        match item {
            Item::Bytes(length) => self.cursor.advance(*length as u64),
            Item::Probe(probe) if self.evaluate(probe.0, scope).ok() != probe.1 => return Replay::Stale,
            _ => self.place(item, scope),
        }
        Replay::Complete
    }

    fn place(&mut self, item: &mut Item, scope: &mut Scope) {
        let size = match item {
            Item::Bytes(length) => *length as u64,
            Item::Instruction(instruction) => self.size_instruction(instruction, scope),
            Item::Branch(branch) => self.size_branch(branch, scope),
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
            Item::Equ(equ) => {
                // Known zero: an `equ` of a symbol with no value yet counts as 0, not as unknown.
                let address = self.evaluate_equ(equ.expression, scope).unwrap_or_default().address;
                self.evaluator.warnings.clear();
                return self.define(equ.symbol, Meaning::of(address), equ.origin, scope);
            }
            Item::Section(id) => return self.cursor.enter_section(*id),
            Item::Absolute(location) => return self.cursor.enter_absolute(**location),
            Item::External(_) | Item::Probe(_) | Item::Warnings(_) | Item::Unwind(_) => return,
            Item::Line(_) | Item::ElementSize(_) => return,
        };
        self.cursor.advance(size);
    }

    fn define(&mut self, symbol: SymbolId, meaning: Meaning, origin: Origin, scope: &mut Scope) {
        if let Definition::Changed = scope.symbols.define(symbol, meaning) {
            self.note_change(symbol, origin);
        }
    }

    #[inline(always)]
    pub fn note_change(&mut self, symbol: SymbolId, origin: Origin) {
        self.changes += 1;
        self.first_change.get_or_insert((symbol, origin));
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
        let known = self.known_size(&mut instruction.sizing, instruction.syntax.target(), scope);
        known.unwrap_or_else(|| self.size_by_encoding(instruction, scope).unwrap_or(0))
    }

    fn size_branch(&mut self, branch: &mut Branch, scope: &Scope) -> u64 {
        if let Some(size) = self.known_size(&mut branch.sizing, Some(branch.target.into()), scope) {
            return size;
        }
        let Some((BranchOpcodes { short, near }, target)) = self.local_branch(branch, scope) else {
            let mut instruction = branch.unpack(&self.branch_modes, &scope.programs);
            let size = self.size_by_encoding(&mut instruction, scope).unwrap_or(0);
            branch.sizing = instruction.sizing;
            return size;
        };
        let Some(short) = short else {
            branch.sizing = if target.is_some() { KnownSize::Fixed(near.size()) } else { KnownSize::Open };
            return near.size().into();
        };
        let (short_size, near_size) = (short.size(), near.size());
        let is_near = target.is_some_and(|target| !relax::reaches(self.cursor.here.offset, short_size, target));
        branch.sizing = KnownSize::Jump(JumpSizing { short_size, near_size, is_near });
        (if is_near { near_size } else { short_size }).into()
    }

    /// The opcodes of a branch to a label of this section, and the label's offset. One with no value yet counts too.
    pub fn local_branch(&mut self, branch: &Branch, scope: &Scope) -> Option<(BranchOpcodes, Option<i64>)> {
        let meaning = scope.symbols.get(scope.programs.symbol(branch.target).0).meaning;
        let is_local = meaning.is_none_or(|meaning| meaning.base == self.cursor.here.base);
        if !is_local || self.cursor.section.is_none() || self.has_late_numbers() {
            return None;
        }
        Some((self.branch_modes.opcodes(branch)?, meaning.map(|meaning| meaning.offset)))
    }

    /// The size of an instruction here, if it follows from what earlier sweeps have learned.
    fn known_size(&mut self, sizing: &mut KnownSize, target: Option<Expr>, scope: &Scope) -> Option<u64> {
        let jump = match sizing {
            KnownSize::Fixed(size) => return Some(*size as u64),
            KnownSize::Jump(jump) => jump,
            KnownSize::Open => return None,
        };
        let here = self.cursor.here;
        let Some(target) = self.target_in_section(target?, here, scope) else {
            *sizing = KnownSize::Open;
            return None;
        };
        if let Regime::Afresh = self.regime {
            jump.is_near = !relax::reaches(here.offset, jump.short_size, target);
        }
        Some(if jump.is_near { jump.near_size } else { jump.short_size } as u64)
    }

    fn size_by_encoding(&mut self, instruction: &mut InstructionItem, scope: &Scope) -> Result<u64, Problem> {
        // Whether a target lies beyond a late size can change from sweep to sweep.
        let mut is_settled = !self.has_late_numbers();
        let mut evaluate = |expression| {
            let value = self.evaluate(expression, scope).unwrap_or(Value::unknown());
            is_settled &= value.address.base.is_some() || !scope.programs.reads_layout(expression);
            Ok(value)
        };
        let mut resolved = ResolvedInstruction::default();
        instruction.syntax.resolve_into(&mut resolved, &mut evaluate, &mut Vec::new())?;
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
            (None, None) if is_settled => instruction.sizing = KnownSize::Fixed(size),
            (None, None) => {}
            (None, Some(jump)) => {
                let (short_size, near_size, is_near) = (jump.short_size, jump.near_size, size != jump.short_size);
                instruction.sizing = KnownSize::Jump(JumpSizing { short_size, near_size, is_near });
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
