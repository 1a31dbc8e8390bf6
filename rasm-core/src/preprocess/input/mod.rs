//! The stack of files, macro calls and loops that lines are being read from.

mod call;

use std::cell::Cell;
use std::rc::Rc;

pub(super) use self::call::Call;
use super::arguments::ArgumentList;
use super::body::{BlockKind, Body, BodySlice};
use super::buffer::Extent;
use crate::source::{Descent, FileId, Origin, Pos, Sources, Trace, TraceId};

/// An argument list with more bytes than this is not kept for the next call.
const LARGEST_SPARE: usize = 16 << 10;

/// Who sees an input's lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LineVisibility {
    Listed,
    /// Only diagnostics.
    Unlisted,
    /// Nobody: the lines are rasm's own, and whatever called them takes the blame.
    Hidden,
}

#[derive(Clone, Copy)]
pub(super) struct OpenFile {
    pub id: FileId,
    pub may_have_nbsp: bool,
}

pub(super) enum InputKind {
    /// What lies below the main file.
    Bottom,
    File(OpenFile),
    Macro(Rc<Body>),
    Loop {
        body: Rc<Body>,
        first: u32,
        repeats_left: u64,
    },
}

struct Input {
    kind: InputKind,
    /// What is left to read: offsets in a file, or indices of stored lines.
    rest: Extent,
    /// The line being worked on, once there is one.
    line: Option<Pos>,
    /// Whether the lines see the arguments of the innermost call.
    is_in_call: bool,
    /// How many conditions were open at the start.
    conditions: u32,
    /// How many of them belong to outer files, and cannot be closed from here.
    outer_conditions: u32,
    visibility: LineVisibility,
    /// The nesting level in the listing, unless this input or one below it is not listed.
    level: Option<u32>,
    /// The lines that were left when `%exitrep` or `%exitmacro` ended it.
    abandoned: Option<Extent>,
    step: Option<Descent>,
    /// The line that started it, and the trace of its own lines. Worked out when first needed.
    ancestry: Cell<Option<(Origin, Option<TraceId>)>>,
}

impl Input {
    fn origin(&self) -> Origin {
        let (caller, trace) = self.ancestry.get().unwrap_or_default();
        match self.line {
            Some(pos) if !matches!(self.visibility, LineVisibility::Hidden) => Origin { pos, trace },
            _ => caller,
        }
    }
}

pub(super) struct InputStack {
    top: Input,
    below: Vec<Input>,
    /// One for each input that is a macro.
    calls: Vec<Call>,
    /// Unoptimised, a box is moved as one word.
    #[allow(clippy::vec_box)]
    spare_lists: Vec<Box<ArgumentList>>,
    /// The bytes of the calls' arguments.
    size: usize,
}

impl InputStack {
    /// An empty stack. What happens before the first line is blamed on `start`.
    pub fn new(start: Pos) -> Self {
        let top = Input {
            kind: InputKind::Bottom,
            rest: Extent::EMPTY,
            line: None,
            is_in_call: false,
            conditions: 0,
            outer_conditions: 0,
            visibility: LineVisibility::Listed,
            level: None,
            abandoned: None,
            step: None,
            ancestry: Cell::new(Some((Origin { pos: start, trace: None }, None))),
        };
        InputStack { top, below: Vec::new(), calls: Vec::new(), spare_lists: Vec::new(), size: 0 }
    }

    /// How many inputs are open.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.below.len()
    }

    #[inline(always)]
    pub fn kind(&self) -> &InputKind {
        &self.top.kind
    }

    #[inline(always)]
    pub fn rest(&self) -> Extent {
        self.top.rest
    }

    #[inline(always)]
    pub fn visibility(&self) -> LineVisibility {
        self.top.visibility
    }

    pub fn listing_level(&self) -> Option<u32> {
        self.top.level
    }

    /// Has the listing show the input that was just entered, though diagnostics still pass over it.
    pub fn list_anyway(&mut self) {
        self.top.level = self.below.last().and_then(|below| below.level).map(|level| level + 1);
    }

    /// How many conditions were open when the current input began.
    pub fn conditions_at_start(&self) -> usize {
        self.top.conditions as usize
    }

    /// How many conditions belong to outer files.
    #[inline(always)]
    pub fn outer_conditions(&self) -> usize {
        self.top.outer_conditions as usize
    }

    /// The lines that the current input had left, if a directive has ended it.
    #[inline(always)]
    pub fn abandoned(&self) -> Option<Extent> {
        self.top.abandoned
    }

    /// The call whose arguments the current lines see.
    #[inline(always)]
    pub fn call(&self) -> Option<&Call> {
        match &*self.calls {
            [.., call] if self.top.is_in_call => Some(call),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match &mut *self.calls {
            [.., call] if self.top.is_in_call => Some(call),
            _ => None,
        }
    }

    /// Whether any call is under way, in this file or another.
    #[inline(always)]
    pub fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn size(&self) -> usize {
        self.size + size_of_val(&*self.below) + size_of_val(&*self.calls)
    }

    /// Moves on to a later offset or line.
    #[inline(always)]
    pub fn advance_to(&mut self, next: usize) {
        debug_assert!(next >= self.top.rest.start());
        self.top.rest = Extent::new(next, self.top.rest.end());
    }

    pub fn line(&self) -> Option<Pos> {
        self.top.line
    }

    /// Says which line is being worked on.
    #[inline(always)]
    pub fn set_line(&mut self, pos: Pos) {
        self.top.line = Some(pos);
    }

    /// Where the line being worked on came from.
    pub fn origin(&self, sources: &mut Sources) -> Origin {
        if let Some(_) = self.top.ancestry.get() {
            return self.top.origin();
        }
        let unknown = self.below.iter().rev().take_while(|input| input.ancestry.get().is_none()).count();
        let (known, unknown) = self.below.split_at(self.below.len() - unknown);
        let mut origin = known.last().map_or_else(Origin::default, Input::origin);
        for input in unknown.iter().chain([&self.top]) {
            let trace = match input.step {
                Some(step) if input.visibility != LineVisibility::Hidden => {
                    sources.add_trace(Trace { step, from: origin })
                }
                _ => origin.trace,
            };
            input.ancestry.set(Some((origin, trace)));
            origin = input.origin();
        }
        origin
    }

    #[inline(always)]
    fn enter(
        &mut self,
        kind: InputKind,
        rest: Extent,
        step: Option<Descent>,
        visibility: LineVisibility,
        conditions: usize,
    ) {
        let level = match (visibility, &self.top.kind, self.top.level) {
            (LineVisibility::Listed, InputKind::Bottom, _) => Some(0),
            (LineVisibility::Listed, _, Some(level)) => Some(level + 1),
            _ => None,
        };
        let (is_in_call, outer_conditions) = match kind {
            InputKind::Bottom | InputKind::File(_) => (false, conditions as u32),
            InputKind::Macro(_) => (true, self.top.outer_conditions),
            InputKind::Loop { .. } => (self.top.is_in_call, self.top.outer_conditions),
        };
        let input = Input {
            kind,
            rest,
            line: None,
            is_in_call,
            conditions: conditions as u32,
            outer_conditions,
            visibility,
            level,
            abandoned: None,
            step,
            ancestry: Cell::new(None),
        };
        self.below.push(std::mem::replace(&mut self.top, input));
    }

    /// Starts on the `bytes` of a file, while so many `conditions` are open.
    pub fn enter_file(
        &mut self,
        file: OpenFile,
        bytes: Extent,
        step: Option<Descent>,
        seen: LineVisibility,
        conditions: usize,
    ) {
        self.enter(InputKind::File(file), bytes, step, seen, conditions);
    }

    pub fn enter_loop(&mut self, slice: BodySlice, count: u64, visibility: LineVisibility, conditions: usize) {
        debug_assert!(count > 0);
        let BodySlice { body, lines } = slice;
        let kind = InputKind::Loop { body, first: lines.start() as u32, repeats_left: count - 1 };
        self.enter(kind, lines, None, visibility.max(self.top.visibility), conditions);
    }

    /// An argument list for a call that may be made. It has room already if an earlier call left one.
    #[inline(always)]
    pub fn spare_list(&mut self) -> Box<ArgumentList> {
        match self.spare_lists.pop() {
            Some(list) => list,
            None => Box::default(),
        }
    }

    #[inline(always)]
    pub fn keep_spare(&mut self, list: Box<ArgumentList>) {
        if list.size() <= LARGEST_SPARE {
            self.spare_lists.push(list);
        }
    }

    #[inline(always)]
    pub fn enter_call(&mut self, call: Call, slice: BodySlice, visibility: LineVisibility, conditions: usize) {
        let step = match visibility {
            LineVisibility::Listed => Descent::Macro(call.name()),
            _ => Descent::UnlistedMacro(call.name()),
        };
        self.enter(InputKind::Macro(slice.body), slice.lines, Some(step), visibility, conditions);
        self.size += call.size();
        self.calls.push(call);
    }

    /// Starts the current input again, if it is a loop with a round left.
    #[inline(always)]
    pub fn repeat(&mut self) -> bool {
        debug_assert!(self.top.rest.is_empty());
        let (InputKind::Loop { first, repeats_left: left @ 1.., .. }, None) = (&mut self.top.kind, self.top.abandoned)
        else {
            return false;
        };
        *left -= 1;
        self.top.rest = Extent::new(*first as usize, self.top.rest.end());
        true
    }

    /// Goes back to the input below.
    #[inline(always)]
    pub fn leave(&mut self) {
        if let InputKind::Macro(_) = self.top.kind
            && let Some(call) = self.calls.pop()
        {
            self.size -= call.size();
            self.keep_spare(call.end());
        }
        if let Some(below) = self.below.pop() {
            self.top = below;
        }
    }

    /// The depth of the innermost macro or loop of the current file.
    pub fn innermost(&self, block: BlockKind) -> Option<usize> {
        let inputs = std::iter::once(&self.top).chain(self.below.iter().rev());
        let mut in_file = inputs.take_while(|input| !matches!(input.kind, InputKind::File(_) | InputKind::Bottom));
        let steps =
            in_file.position(|input| matches!(input.kind, InputKind::Macro(_)) == (block == BlockKind::Macro))?;
        Some(self.depth() - steps)
    }

    /// Ends the input at `depth`. A macro takes its loops along, but a macro that a loop called runs to its end.
    pub fn abandon(&mut self, depth: usize) {
        let mut inputs = self.below[depth..].iter_mut().chain([&mut self.top]).peekable();
        let count = if matches!(inputs.peek(), Some(Input { kind: InputKind::Macro(_), .. })) { usize::MAX } else { 1 };
        for input in inputs.take(count) {
            // Only what `%exitrep` leaves out is listed.
            input.abandoned = Some(if count == 1 { input.rest } else { Extent::EMPTY });
            input.rest = Extent::new(input.rest.end(), input.rest.end());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lex::Names;
    use crate::preprocess::body::tests::slice;

    fn with_loops(counts: &[u64]) -> InputStack {
        let mut inputs = InputStack::new(Pos(7));
        for &count in counts {
            inputs.enter_loop(slice("nop; nop", &mut Names::default()), count, LineVisibility::Listed, 0);
        }
        inputs
    }

    #[test]
    fn a_loop_goes_round_as_often_as_its_count_says() {
        let mut inputs = with_loops(&[3]);
        let repeats = std::iter::repeat_with(|| (inputs.advance_to(2), inputs.repeat()).1);
        assert_eq!(repeats.take_while(|&is_repeated| is_repeated).count(), 2);
    }

    #[test]
    fn only_the_innermost_loop_is_abandoned() {
        let mut inputs = with_loops(&[3, 3]);
        assert_eq!((inputs.innermost(BlockKind::Rep), inputs.innermost(BlockKind::Macro)), (Some(2), None));
        inputs.advance_to(1);
        inputs.abandon(2);
        assert!(!inputs.repeat() && inputs.abandoned() == Some(Extent::new(1, 2)));
        inputs.leave();
        assert_eq!((inputs.rest(), inputs.abandoned()), (Extent::new(0, 2), None));
    }

    #[test]
    fn an_input_with_no_line_yet_blames_the_one_below() {
        let (mut inputs, mut sources) = (with_loops(&[1, 1]), Sources::default());
        assert_eq!(inputs.origin(&mut sources).pos, Pos(7));
        inputs.set_line(Pos(9));
        assert_eq!(inputs.origin(&mut sources).pos, Pos(9));
    }
}
