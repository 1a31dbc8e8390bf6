//! The open *late* blocks: those of a `%if` or a `%rep` whose expression is known only after assembly, as a Rust
//! constant is. Their lines are passed on once, whatever the value turns out to be. So they must leave no trace in the
//! preprocessor, and may change only what began inside them.

use super::serial::Serial;

/// The directive that opens a late block.
#[derive(Clone, Copy)]
pub(crate) enum Opener {
    If,
    IfNot,
    Rep,
}

/// What closes a late block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    /// The `%endif` of the condition at this depth.
    Condition(usize),
    /// The end of the input at this depth.
    Loop(usize),
}

#[derive(Clone, Copy)]
pub(super) struct LateBlock {
    pub owner: Owner,
    /// The depth of the input that its lines come from.
    pub inputs: usize,
    /// How many contexts were open at its start.
    pub contexts: usize,
    /// The calls and contexts that began inside it have greater numbers.
    pub serial: Serial,
}

#[derive(Default)]
pub(super) struct LateBlocks {
    open: Vec<LateBlock>,
}

impl LateBlocks {
    #[inline(always)]
    pub fn innermost(&self) -> Option<&LateBlock> {
        match &*self.open {
            [.., innermost] => Some(innermost),
            [] => None,
        }
    }

    pub fn open(&mut self, block: LateBlock) {
        debug_assert!(self.innermost().is_none_or(|outer| outer.serial < block.serial));
        self.open.push(block);
    }

    /// Takes the innermost block, if `owner` has that one or one around it.
    pub fn close(&mut self, owner: Owner) -> Option<LateBlock> {
        self.open.iter().rev().any(|block| block.owner == owner).then(|| self.open.pop())?
    }

    /// Whether the current lines may change the call, the context or the local name that has this number.
    pub fn may_change(&self, serial: Option<Serial>) -> bool {
        self.innermost().is_none_or(|block| serial > Some(block.serial))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::preprocess::serial::SerialCounter;

    #[test]
    fn only_what_began_in_the_innermost_block_may_change() {
        let (mut blocks, mut serials) = (LateBlocks::default(), SerialCounter::default());
        let before = Some(serials.next());
        blocks.open(LateBlock { owner: Owner::Loop(1), inputs: 1, contexts: 0, serial: serials.next() });
        let inside = Some(serials.next());
        assert_eq!([None, before, inside].map(|serial| blocks.may_change(serial)), [false, false, true]);
        assert!(blocks.close(Owner::Condition(1)).is_none() && blocks.close(Owner::Loop(1)).is_some());
        assert!(blocks.may_change(None));
    }
}
