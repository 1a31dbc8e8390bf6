//! Words the findings as warnings.

use super::checks::{Finding, Violation};
use super::code::Code;
use super::functions::FunctionSteps;
use super::machine::Reg;
use super::map::Map;
use super::review::LowWrite;
use super::rules::{Gap, Obstacle};
use super::step::StepId;
use crate::context::Context;
use crate::diagnostic::{ByteCount, Problem, WarningClass, Warnings};
use crate::embed::Depths;
use crate::module::Symbol;

causes! {
    enum AbiWarning {
        Changed { function: String, register: &'static str } =>
            "{function} returns with {register} changed, which its caller expects to keep",
        Backwards { function: String } => "{function} returns with the direction flag set",
        BackwardsAtCall { function: String } => "{function} makes a call with the direction flag set",
        UpperHalves { function: String } => "{function} returns without `vzeroupper`, which slows its caller's SSE code",
        TooDeep { function: String, size: ByteCount } => "{function} returns with {size} left on the stack",
        TooShallow { function: String, size: ByteCount } => "{function} takes {size} too many off the stack before it returns",
        Realigned { function: String } => "{function} returns with the stack still realigned",
        Misaligned { function: String, excess: ByteCount } =>
            "{function} makes a call with the stack pointer {excess} past a multiple of 16",
        BelowStack { size: ByteCount } => "this writes {size} below the stack pointer, where Windows may overwrite it at any time",
        RunsOff { function: String } => "{function} runs off its end",
        Returns { function: String } => "{function} returns, but is declared `-> !`",
    }
}

causes! {
    enum UnwindWarning {
        StackPointer { function: String } => "an unwinder stops in {function}: the depth of the stack is unknown from here on",
        Register { function: String, register: &'static str } =>
            "an unwinder stops in {function}: from here on it could not get {register} back",
        Shared { function: String } => "an unwinder stops in {function}: this code is reached with different frames",
        Unbalanced { function: String } => "an unwinder stops in {function}: it leaves here with another depth than it began with",
        Far { function: String } => "an unwinder stops in {function}: it leaves here, and not to a caller",
        Uncalled { function: String } => "an unwinder stops in {function}: it never returns, and does not look as if it were called",
        Opaque { function: String } => "an unwinder stops in {function}: it goes on into data, or into code of other `bits`",
        Unreached { function: String } => "an unwinder stops in {function}: no known path leads here",
        Inexpressible { function: String } => "an unwinder stops in {function}: the tables of Windows cannot describe the frame here",
        TooTangled => "the flow of this source is too tangled to follow, so it has no unwind tables and is not checked",
    }
}

causes! {
    enum DepthError {
        Unknown => "the depth of the stack is unknown here, so a parameter that arrives on it cannot be found",
    }
}

pub(super) struct Report<'r, 'c> {
    pub cx: &'r mut Context<'c>,
    pub code: &'r Code,
    pub symbols: &'r [Symbol],
    /// The settings from each item on.
    pub warnings: &'r [(u32, Warnings)],
}

impl Report<'_, '_> {
    /// Takes up the settings and the place in the order that a step's own line had.
    fn go_to(&mut self, id: StepId) {
        let sequence = self.code[id].sequence;
        let earlier = &self.warnings[..self.warnings.partition_point(|change| change.0 <= sequence)];
        self.cx.reporter.warnings = earlier.last().map_or(&self.cx.options.warnings, |change| &change.1).clone();
        self.cx.reporter.sequence = sequence;
    }

    fn name(&self, function: StepId) -> String {
        let symbol = self.code.names.get(&function).and_then(|names| names.first());
        let name = symbol.map(|symbol| String::from_utf8_lossy(&self.symbols[symbol.index()].name));
        let given = self.cx.options.frames.function.as_ref().filter(|_| self.code.start == Some(function));
        given
            .map(|given| given.name.as_str())
            .or(name.as_deref())
            .map_or("this code".into(), |name| format!("`{name}`"))
    }

    /// Points at a second step too, and at the macro calls that led to it.
    fn also_at(&self, mut problem: Problem, id: StepId, label: &str) -> Problem {
        let origin = self.code[id].origin;
        problem = problem.related(origin, label);
        if let Some((name, call)) = self.cx.sources.outermost_call(origin) {
            problem = problem.related(call, format!("in this call of `{}`", self.cx.names.show(name)));
        }
        problem
    }

    pub fn finding(&mut self, Finding { function, fault, culprit, exit }: Finding) {
        let given = self.cx.options.frames.function.as_ref().filter(|_| self.code.start == Some(function));
        if fault == Violation::Returns && !given.is_some_and(|given| given.never_returns) {
            return;
        }
        let (function, size) = (self.name(function), |bytes: i32| ByteCount(bytes.unsigned_abs().into()));
        let (cause, label) = match fault {
            Violation::Changed(Reg::DIRECTION) => (AbiWarning::Backwards { function }, "it leaves here"),
            Violation::Changed(Reg::UPPER_HALVES) => (AbiWarning::UpperHalves { function }, "it leaves here"),
            Violation::Changed(reg) => {
                (AbiWarning::Changed { function, register: self.code.convention.name_of(reg) }, "it leaves here")
            }
            Violation::Unbalanced(bytes @ 0..) => {
                (AbiWarning::TooDeep { function, size: size(bytes) }, "it leaves here")
            }
            Violation::Unbalanced(bytes) => (AbiWarning::TooShallow { function, size: size(bytes) }, "it leaves here"),
            Violation::Realigned => (AbiWarning::Realigned { function }, "it leaves here"),
            Violation::BackwardsAtCall => (AbiWarning::BackwardsAtCall { function }, "it calls here"),
            Violation::Misaligned(excess) => {
                (AbiWarning::Misaligned { function, excess: size(excess) }, "through this call")
            }
            Violation::RunsOff => (AbiWarning::RunsOff { function }, ""),
            Violation::Returns => (AbiWarning::Returns { function }, ""),
        };
        let class =
            if fault == Violation::Changed(Reg::UPPER_HALVES) { WarningClass::Vzeroupper } else { WarningClass::Abi };
        self.go_to(exit);
        if self.cx.reporter.is_enabled(class) {
            let problem = Problem::warning(class, cause);
            let problem = if culprit == exit { problem } else { self.also_at(problem, exit, label) };
            self.go_to(culprit);
            self.cx.reporter.report(self.code[culprit].origin, problem);
        }
    }

    pub fn low_write(&mut self, (id, bytes): LowWrite) {
        let cause = AbiWarning::BelowStack { size: ByteCount(bytes.unsigned_abs().into()) };
        self.go_to(id);
        if !self.code[id].is_off {
            self.cx.reporter.report(self.code[id].origin, Problem::warning(WarningClass::Abi, cause));
        }
    }

    pub fn gap(&mut self, extent: &FunctionSteps) {
        let Some((first, Gap { cause, at })) = extent.gap else { return };
        self.go_to(first);
        if !self.cx.reporter.is_enabled(WarningClass::Unwind) {
            return;
        }
        let function = self.name(extent.first);
        let cause = match cause {
            Obstacle::StackPointer => UnwindWarning::StackPointer { function },
            Obstacle::Register(reg) => {
                UnwindWarning::Register { function, register: self.code.convention.name_of(reg) }
            }
            Obstacle::Shared => UnwindWarning::Shared { function },
            Obstacle::Unbalanced => UnwindWarning::Unbalanced { function },
            Obstacle::Far => UnwindWarning::Far { function },
            Obstacle::Uncalled => UnwindWarning::Uncalled { function },
            Obstacle::Opaque => UnwindWarning::Opaque { function },
            Obstacle::Unreached => UnwindWarning::Unreached { function },
            Obstacle::Inexpressible => UnwindWarning::Inexpressible { function },
        };
        let problem = Problem::warning(WarningClass::Unwind, cause);
        let problem =
            if at == first { problem } else { self.also_at(problem, first, "the first instruction with no table") };
        self.cx.reporter.report(self.code[at].origin, problem);
    }

    /// The depths that are known. To ask for any other is an error.
    pub fn depths(&mut self, found: &Map<u64, Option<i32>>) -> Depths {
        let mut depths = Depths::new();
        for &(id, statement) in &self.code.depth_uses.entries {
            if let Some(&Some(depth)) = found.get(&statement) {
                depths.push((statement, depth));
            } else {
                let help = "load the parameter into a register earlier, in the function's own code";
                self.go_to(id);
                self.cx.reporter.report(self.code[id].origin, Problem::error(DepthError::Unknown).help(help));
            }
        }
        depths
    }

    pub fn too_tangled(&mut self) {
        self.cx.reporter.report_unplaced(Problem::warning(WarningClass::Suspect, UnwindWarning::TooTangled));
    }
}
