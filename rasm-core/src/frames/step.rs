//! An instruction as the analysis sees it.

use super::labels::LabelSet;
use super::machine::{Convention, Reg, RegSet};
use crate::layout::Spot;
use crate::source::Origin;

/// The index of a step. Those of a section follow each other, and cover all its bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct StepId(pub u32);

impl StepId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn next(self) -> StepId {
        StepId(self.0 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MemoryOperand {
    pub base: Option<Reg>,
    pub index: Option<Reg>,
    /// `None` unless the address is exactly `base` plus this.
    pub displacement: Option<i32>,
    /// The label that the displacement adds.
    pub label: Option<LabelSet>,
}

/// What an operand gives or takes, whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StepOperand {
    Register(Reg),
    /// At the step's address.
    Memory,
    Number(i32),
    Label(LabelSet),
    /// Anything that the analysis does not follow.
    Other,
}

/// What the name of another module's function says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    Conventional,
    /// A local label, such as `idct.main`. It is private to its callers, and follows no convention.
    Private,
    /// It only touches the pages that `sub rsp, rax` is about to take, and may change `r10` and `r11`.
    StackProbe,
    /// It also does that `sub`.
    StackAllocator,
}

impl Callee {
    pub fn named(name: &[u8], convention: Convention) -> Callee {
        match name {
            b"__chkstk" | b"__alloca_probe" | b"__alloca" if convention == Convention::I386 => Callee::StackAllocator,
            b"__chkstk" | b"___chkstk_ms" | b"____chkstk_darwin" => Callee::StackProbe,
            [b'.', ..] => Callee::Conventional,
            _ if name.contains(&b'.') => Callee::Private,
            _ => Callee::Conventional,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Step(StepId),
    /// In another module, or at a fixed address.
    Outside(Callee),
    Indirect(StepOperand),
}

/// What a step does to registers and memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Nothing that the analysis follows.
    Nothing,
    /// What the step writes gets values that come from what it reads.
    Compute,
    Copy {
        to: StepOperand,
        from: StepOperand,
    },
    /// `cmov`.
    Choose {
        to: Reg,
        from: StepOperand,
    },
    Exchange(StepOperand, StepOperand),
    LoadAddress(Reg),
    Add(Reg, StepOperand),
    Subtract(Reg, StepOperand),
    /// `and` with a negative number that has this many low bits clear.
    RoundDown(Reg, u8),
    Push([Option<StepOperand>; 2]),
    Pop([Option<StepOperand>; 2]),
    PushAll,
    PopAll,
    Enter(u16),
    Leave,
    /// These become as they were at the entry: `cld` and `vzeroupper`.
    Reset(Reg),
    /// What the step writes comes from a block of saved state, as in `fxrstor`.
    Reload,
}

/// Where execution goes from a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StepFlow {
    Next,
    /// To the next step or nowhere, as after `hlt` or a system call that ends the program.
    MayStop,
    Jump(Target),
    Branch(Target),
    Call(Target),
    /// It also takes this many bytes of arguments off the stack.
    Return(u16),
    /// Out of the code by other means than a return, such as `iret`.
    Far,
    Trap,
    /// These bytes are data, or code for another mode.
    Opaque,
    /// The section ends here.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MemoryUse {
    pub address: MemoryOperand,
    pub size: u8,
    pub is_read: bool,
    pub is_written: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub spot: Spot,
    pub action: Action,
    pub flow: StepFlow,
    /// The registers whose values it uses, other than for an address.
    pub reads: RegSet,
    pub writes: RegSet,
    /// It also writes a register that the analysis does not follow.
    pub writes_others: bool,
    /// Another step could undo what it does to a register.
    pub is_reversible: bool,
    pub memory: Option<MemoryUse>,
    /// A no-op or a breakpoint, as fills the room between functions.
    pub is_padding: bool,
    pub is_off: bool,
    pub is_outermost: bool,
    pub origin: Origin,
    pub sequence: u32,
}

impl Step {
    /// A step that does nothing but go on by `flow`.
    pub fn plain(spot: Spot, flow: StepFlow, origin: Origin, sequence: u32) -> Self {
        Step {
            spot,
            action: Action::Nothing,
            flow,
            reads: RegSet::NONE,
            writes: RegSet::NONE,
            writes_others: false,
            is_reversible: false,
            memory: None,
            is_padding: false,
            is_off: false,
            is_outermost: false,
            origin,
            sequence,
        }
    }

    pub fn is_code(&self) -> bool {
        !matches!(self.flow, StepFlow::Opaque | StepFlow::End)
    }
}
