//! The tables of 64-bit Windows.
//!
//! An entry of `.pdata` describes one prologue, and the unwinder spots an epilogue by reading the code. A function in
//! that shape gets one entry. Any other is cut into fragments, each with the prologue that would lead to its frame.

mod codes;

pub(super) use self::codes::UnwindOperation;
use super::code::Code;
use super::functions::FunctionSteps;
use super::machine::Reg;
use super::map::Map;
use super::rules::{FrameAddress, Gap, Kept, Obstacle};
use super::step::{Action, StepFlow, StepId, StepOperand, Target};
use super::verdicts::{RulesId, Verdict, Verdicts};
use crate::module::SectionId;

const VERSION: u8 = 1;
const UNW_FLAG_CHAININFO: u8 = 4;
/// In one epilogue.
const MOST_POPS: usize = 16;

/// An entry of `.pdata`.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "objects"), expect(dead_code))]
pub(crate) struct Fragment {
    /// The section of the code.
    pub section: SectionId,
    /// The offset of its first byte.
    pub start: u64,
    /// The offset after its last byte.
    pub end: u64,
    /// Its `UNWIND_INFO`, for `.xdata`.
    pub info: Vec<u8>,
    /// Whether the entry of a parent must follow `info`: one that all of the section share, with [`Fragment::EMPTY`].
    ///
    /// The unwinder takes a `jmp` out of a fragment for a tail call, unless both ends have the same parent.
    pub is_chained: bool,
}

impl Fragment {
    /// The `UNWIND_INFO` of no prologue.
    #[cfg(feature = "objects")]
    pub const EMPTY: [u8; 4] = [VERSION, 0, 0, 0];
}

/// A fragment as steps and operations.
pub(super) struct FragmentPlan {
    pub first: StepId,
    pub end: StepId,
    pub operations: Vec<UnwindOperation>,
    /// Where in the piece each operation is done.
    pub offsets: Vec<u8>,
    has_epilogue: bool,
    is_chained: bool,
}

struct Cutter<'c> {
    code: &'c Code,
    verdicts: &'c Verdicts,
    prologues: Map<RulesId, Option<Vec<UnwindOperation>>>,
    pieces: Vec<FragmentPlan>,
    /// No jump that takes a frame along gets an entry.
    shuns_jumps: bool,
}

/// The entries for the functions. Gives each function the first step that Windows cannot describe, if it has no gap.
pub(super) fn cut(
    code: &Code,
    verdicts: &Verdicts,
    extents: &mut [FunctionSteps],
    may_chain: bool,
) -> Vec<FragmentPlan> {
    let mut cutter = Cutter { code, verdicts, prologues: Map::default(), pieces: Vec::new(), shuns_jumps: false };
    for extent in extents {
        let first = cutter.pieces.len();
        cutter.shuns_jumps = false;
        let mut inexpressible = cutter.function(extent);
        if !may_chain && (first..cutter.pieces.len()).any(|piece| !cutter.jumps_out_of(piece).is_empty()) {
            cutter.pieces.truncate(first);
            cutter.shuns_jumps = true;
            inexpressible = cutter.function(extent);
        }
        extent.gap = extent.gap.or(inexpressible.map(|at| (at, Gap { cause: Obstacle::Inexpressible, at })));
    }
    cutter.chain_jumps();
    cutter.pieces
}

impl Cutter<'_> {
    fn rules(&self, id: StepId) -> Option<RulesId> {
        if let (Verdict::Known(rules), false) = (self.verdicts.of(id), self.code[id].is_off) {
            Some(rules)
        } else {
            None
        }
    }

    fn prologue(&mut self, rules: RulesId) -> Option<&Vec<UnwindOperation>> {
        let known = self.prologues.position(&rules);
        let position = known.unwrap_or_else(|| self.prologues.add(rules, codes::prologue(self.verdicts.rules(rules))));
        self.prologues.entries[position].1.as_ref()
    }

    /// Windows looks a caller up by the address after its call, even if the callee never returns.
    fn rules_as_seen(&self, id: StepId) -> Option<RulesId> {
        let before =
            id.0.checked_sub(1).map(StepId).filter(|&before| matches!(self.code[before].flow, StepFlow::Call(_)));
        match (before.and_then(|call| self.rules(call)), self.rules(id)) {
            (Some(call), None) if self.verdicts.of(id) == Verdict::Unreached => Some(call),
            (Some(call), Some(own)) if call != own => self.for_return_address(id, call, own),
            (_, own) => own,
        }
    }

    /// The rules that hold both while a callee runs and once it has returned to `id`.
    fn for_return_address(&self, id: StepId, during: RulesId, own: RulesId) -> Option<RulesId> {
        let (after, call) = (self.verdicts.rules(own), self.verdicts.rules(during));
        let finds_frame = match after.frame {
            FrameAddress { above_sp: Some(_), .. } => after.frame.above_sp == call.frame.above_sp,
            FrameAddress { in_register: Some(_), .. } => after.frame.in_register == call.frame.in_register,
            _ => after.frame.in_memory == call.frame.in_memory,
        };
        let saved = self.code.convention.saved();
        let mut homes = after.kept.iter().filter(|(reg, kept)| saved.contains(*reg) && kept.in_memory.is_some());
        match finds_frame {
            true if homes.all(|(reg, kept)| kept.in_memory == call.kept(*reg).in_memory) => Some(own),
            // The callee saves a register in this frame.
            true if after.frame == call.frame && !self.code.ways[id.index()].any() => Some(during),
            _ => None,
        }
    }

    fn function(&mut self, extent: &FunctionSteps) -> Option<StepId> {
        let (mut inexpressible, mut latest, mut id) = (None, None, extent.first);
        while id < extent.end {
            let is_open = id > extent.first && self.pieces.last().is_some_and(|piece| piece.end == id);
            let (rules, mut end) = (self.rules_as_seen(id), id.next());
            // Wine looks for an epilogue only where there is a prologue.
            let has_prologue = is_open && self.pieces.last().is_some_and(|piece| !piece.operations.is_empty());
            let is_idle = self.code[id].is_padding && self.verdicts.of(id) == Verdict::Unreached && rules.is_none();
            if is_open && (is_idle || rules.is_some() && rules == latest) && !self.strays(id) {
                self.extend(end, false);
            } else if let Some(after) = self.after_epilogue(id).filter(|&after| has_prologue && after <= extent.end) {
                end = after;
                self.extend(end, true);
            } else if let Some(operations) =
                rules.filter(|_| !self.strays(id)).and_then(|rules| self.prologue(rules)).cloned()
            {
                self.add(id, operations, is_open);
                latest = rules;
            } else if self.rules(id).is_some() {
                inexpressible.get_or_insert(id);
            }
            id = end;
        }
        inexpressible
    }

    fn extend(&mut self, end: StepId, is_epilogue: bool) {
        if let Some(piece) = self.pieces.last_mut() {
            piece.end = end;
            piece.has_epilogue |= is_epilogue;
        }
    }

    /// Adds a step to the latest piece if its prologue can go on that way, and else starts another.
    fn add(&mut self, id: StepId, operations: Vec<UnwindOperation>, is_open: bool) {
        if let Some(piece) = self.pieces.last_mut().filter(|piece| is_open && operations.starts_with(&piece.operations))
        {
            let offset = u8::try_from(self.code[id].spot.offset - self.code[piece.first].spot.offset);
            let has_frame_register = operations.iter().any(|operation| {
                matches!(operation, UnwindOperation::SetFrame(..) | UnwindOperation::Save(Reg::SP, _))
            });
            if operations.len() == piece.operations.len() {
                return piece.end = id.next();
            }
            if let (Ok(offset), false) = (offset, piece.has_epilogue || has_frame_register) {
                piece.offsets.resize(operations.len(), offset);
                (piece.operations, piece.end) = (operations, id.next());
                return;
            }
        }
        let offsets = vec![0; operations.len()];
        self.pieces.push(FragmentPlan {
            first: id,
            end: id.next(),
            operations,
            offsets,
            has_epilogue: false,
            is_chained: false,
        });
    }

    /// If the steps from `id` on are plain pops and a `ret`, which the unwinder carries out itself, the one after them.
    fn after_epilogue(&mut self, mut id: StepId) -> Option<StepId> {
        let code = self.code;
        let length = |id: StepId| code[id.next()].spot.offset - code[id].spot.offset;
        for _ in 0..=MOST_POPS {
            let rules = self.rules(id)?;
            match (code[id].action, code[id].flow) {
                (Action::Pop([Some(StepOperand::Register(reg)), None]), _)
                    if reg != Reg::SP && length(id) == 1 + u64::from(reg.number() >= 8) =>
                {
                    id = id.next();
                }
                (_, StepFlow::Return(0)) if length(id) == 1 => {
                    let rules = self.verdicts.rules(rules);
                    let is_done =
                        |&(reg, kept): &(Reg, Kept)| reg == Reg::RETURN || kept.in_place || kept.is_destroyed();
                    return (rules.frame.above_sp == Some(8) && rules.kept.iter().all(is_done)).then_some(id.next());
                }
                _ => return None,
            }
        }
        None
    }

    /// The target of a `jmp` that takes a frame along, if the steps from `first` to it look like an epilogue.
    fn framed_jump(&self, first: StepId) -> Option<Target> {
        if !matches!(self.code[first].flow, StepFlow::Jump(_)) && !self.code[first].writes.contains(Reg::SP) {
            return None;
        }
        let closes = |id: &StepId| {
            matches!(self.code[*id].action, Action::Pop(_) | Action::Add(Reg::SP, _) | Action::LoadAddress(Reg::SP))
        };
        let id = (first.0..).map(StepId).take(MOST_POPS + 2).find(|id| !closes(id))?;
        let StepFlow::Jump(target) = self.code[id].flow else { return None };
        let is_imported =
            self.code[id].memory.is_some_and(|memory| memory.address.base.or(memory.address.index).is_none());
        if matches!(target, Target::Indirect(_)) && !is_imported {
            return None;
        }
        let rules = self.verdicts.rules(self.rules(id)?);
        let has_saves =
            rules.kept.iter().any(|(reg, kept)| *reg != Reg::RETURN && !kept.in_place && !kept.is_destroyed());
        (rules.frame.above_sp != Some(8) || has_saves).then_some(target)
    }

    /// Whether the step is such a jump to code with no entry, which nothing can keep from looking like a tail call.
    fn strays(&mut self, id: StepId) -> bool {
        match self.framed_jump(id) {
            Some(Target::Step(target)) if !self.shuns_jumps => {
                self.rules(target).and_then(|rules| self.prologue(rules)).is_none()
            }
            other => other.is_some(),
        }
    }

    /// The targets of such jumps that leave a piece. One to its own start counts as a tail call too.
    fn jumps_out_of(&self, piece: usize) -> Vec<StepId> {
        let FragmentPlan { first, end, .. } = self.pieces[piece];
        let leaves = |id| match self.framed_jump(StepId(id))? {
            Target::Step(target) if target <= first || target >= end => Some(target),
            _ => None,
        };
        (first.0..end.0).filter_map(leaves).collect()
    }

    fn chain_jumps(&mut self) {
        for source in 0..self.pieces.len() {
            for target in self.jumps_out_of(source) {
                let found = self.pieces.partition_point(|piece| piece.end <= target);
                for index in [source, found.min(self.pieces.len() - 1)] {
                    self.pieces[index].is_chained = true;
                }
            }
        }
    }
}

impl FragmentPlan {
    pub fn to_fragment(&self, code: &Code) -> Fragment {
        let done = self.operations.iter().zip(&self.offsets).rev();
        let codes: Vec<u8> = done.flat_map(|(operation, &offset)| operation.encode(offset)).collect();
        let frame_register = match self.operations.last() {
            Some(UnwindOperation::SetFrame(reg, sixteens)) => reg.number() | sixteens << 4,
            _ => 0,
        };
        let flags = if self.is_chained { UNW_FLAG_CHAININFO } else { 0 };
        let prologue_size = self.offsets.last().copied().unwrap_or(0);
        let mut info =
            [&[VERSION | flags << 3, prologue_size, (codes.len() / 2) as u8, frame_register], &codes[..]].concat();
        info.resize(info.len().next_multiple_of(4), 0);
        let (start, end) = (code[self.first].spot, code[self.end].spot.offset);
        Fragment { section: start.section, start: start.offset, end, info, is_chained: self.is_chained }
    }
}
