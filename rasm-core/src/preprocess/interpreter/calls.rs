//! Begins and ends calls of multi-line macros, and loops.

use super::{Interpreter, builtin};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token};
use crate::limits::Limit;
use crate::listing::Detail;
use crate::preprocess::Outcome;
use crate::preprocess::body::BlockKind;
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::input::{Call, InputKind, LineVisibility};
use crate::preprocess::late::{Opener, Owner};
use crate::preprocess::line::Line;
use crate::preprocess::table::{CallShape, MultiBody, Overload, Resolution};
use crate::source::Origin;

impl Interpreter<'_, '_> {
    /// Begins the call that `line` makes, if it makes one. What is left in `line` is for the assembler.
    #[inline(always)]
    pub(super) fn call_in(&mut self, line: &mut Line) -> Outcome {
        if line.is_empty() || !matches!(line[0].kind, Kind::Identifier | Kind::ContextLocal) {
            return Ok(());
        }
        if self.may_call(line[0]) && self.call(line, 0)? {
            return Ok(());
        }
        let after_label = if line.len() > 1 && matches!(line[1].kind, Kind::Colon) { 2 } else { 1 };
        if after_label < line.len() && self.may_call(line[after_label]) {
            self.call(line, after_label)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn may_call(&mut self, token: Token) -> bool {
        matches!(token.kind, Kind::Identifier) && !self.parts.macros.multis(token.name, self.cx).is_empty()
    }

    /// Calls the macro named at `line[at]`, unless none takes the arguments after it.
    fn call(&mut self, line: &mut Line, at: usize) -> Outcome<bool> {
        let (name, parts) = (line[at], &mut *self.parts);
        let Some(candidates) = parts.macros.candidates(name.name, self.cx) else { return Ok(false) };
        parts.budget.add(candidates.len() / 4);
        let mut arguments = parts.inputs.spare_list();
        let found = arguments.split(line.tokens(), at + 1);
        if let Some(problem) = found.problem {
            return Err(problem);
        }
        let shape = CallShape {
            count: arguments.len(),
            has_empty_last: found.has_empty_last,
            ends_in_space: line.ends_in_space(),
            keeps_empty_arguments: parts.settings.keeps_empty_arguments,
        };
        let overload = match candidates.choose(shape) {
            Resolution::Exact(overload) => overload,
            resolution => self.warn_of(resolution, name, shape.count),
        };
        let Some(overload) = overload else {
            self.parts.inputs.keep_spare(arguments);
            return Ok(false);
        };
        if matches!(overload.definition.visibility(), LineVisibility::Hidden) {
            self.warn_of_label(name, &line.tokens()[at + 1..]);
        }
        self.parts.budget.spend_call(self.parts.inputs.has_calls(), &self.cx.limits)?;
        self.check_depth("macros and `%rep` blocks nest too deeply")?;

        let label = if at > 0 { Some(line[0]) } else { None };
        arguments.adopt(line);
        let call = Call::begin(overload, name.name, label, arguments, self.parts.serials.next());
        let keeps_label = !call.definition().takes_label();
        self.list_call(&call, keeps_label, at == 2);
        self.enter_call(call)?;
        if let (Some(label), true) = (label, keeps_label) {
            line.extend(&[label, Token { spaced: at == 1, ..self.session().token(Kind::Colon, b":", label.pos) }]);
        }
        Ok(true)
    }

    #[cold]
    fn warn_of(&mut self, resolution: Resolution, token: Token, count: usize) -> Option<Overload> {
        let mut session = self.session();
        let name = session.show(token);
        match resolution {
            Resolution::Exact(overload) => return overload,
            Resolution::Legacy(overload) => {
                session.warn(WarningClass::PpMacroParamsLegacy, Warning::EmptyArgument { name }, token.pos);
                return overload;
            }
            Resolution::None => {
                session.warn(WarningClass::PpMacroParamsMulti, Warning::ArgumentCount { name, count }, token.pos)
            }
        }
        None
    }

    /// Warns of a standard macro's name that was meant as a label.
    fn warn_of_label(&mut self, name: Token, arguments: &[Token]) {
        if let [Token { kind: Kind::Colon, .. }, ..] = arguments {
            let mut session = self.session();
            session.warn(WarningClass::Suspect, Warning::StandardMacroAsLabel { name: session.show(name) }, name.pos);
        }
    }

    #[inline(always)]
    fn enter_call(&mut self, call: Call) -> Outcome {
        let slice = match call.definition().body() {
            MultiBody::Stored(slice) => slice.clone(),
            MultiBody::Builtin(builtin) => match builtin::run(*builtin, &call, self) {
                Ok(slice) => slice,
                Err(problem) => {
                    call.end();
                    return Err(problem);
                }
            },
        };
        let visibility = self.as_listed(call.definition().visibility());
        self.parts.inputs.enter_call(call, slice, visibility, self.parts.conditions.depth());
        self.list_hidden_input(Detail::Unlisted);
        Ok(())
    }

    /// Refuses to go one input deeper, if that is too deep.
    #[inline(always)]
    pub(super) fn check_depth(&self, what: &'static str) -> Outcome {
        if self.parts.inputs.depth() as u64 > self.cx.limits.get(Limit::MacroLevels) {
            return Err(self.cx.limits.exceeded(Limit::MacroLevels, what));
        }
        Ok(())
    }

    pub(super) fn rotate(&mut self, directive: Token, operands: &[Token]) -> Outcome {
        let places = self.expander().evaluate(operands)?;
        let Some(serial) = self.parts.inputs.call().map(Call::serial) else {
            return Err(self.outside(directive, "a multi-line macro"));
        };
        self.check_late(directive, Some(serial))?;
        let has_rotated = self.parts.inputs.call_mut().is_some_and(|call| call.rotate(places));
        if has_rotated { Ok(()) } else { Err(Problem::error(Error::NothingToRotate)) }
    }

    pub(super) fn repeat(&mut self, directive: Token, operands: &[Token]) -> Outcome {
        let (visibility, operands) = match operands {
            [first, rest @ ..] if self.session().is_word(*first, ".nolist") => (LineVisibility::Unlisted, rest),
            _ => (LineVisibility::Listed, operands),
        };
        let count = match self.expander().evaluate(operands) {
            Ok(count) => count,
            Err(_) if self.open_late(operands, Opener::Rep, Owner::Loop(self.parts.inputs.depth() + 1)) => 1,
            Err(problem) => {
                self.session().report(problem);
                0
            }
        };
        if count < 0 {
            self.session().warn(WarningClass::PpRepNegative, Warning::NegativeCount { count }, directive.pos);
        }
        let slice = self.take_block(BlockKind::Rep, directive)?;
        if count.max(0) as u64 > self.cx.limits.get(Limit::Rep) {
            return Err(self.cx.limits.exceeded(Limit::Rep, "the count is too large"));
        } else if count > 0 {
            self.check_depth("macros and `%rep` blocks nest too deeply")?;
            let (count, visibility) =
                (if slice.lines.is_empty() { 1 } else { count as u64 }, self.as_listed(visibility));
            self.parts.inputs.enter_loop(slice, count, visibility, self.parts.conditions.depth());
        }
        Ok(())
    }

    /// `%exitrep` and `%exitmacro`
    pub(super) fn exit(&mut self, block: BlockKind, directive: Token) -> Outcome {
        let Some(depth) = self.parts.inputs.innermost(block) else {
            return Err(self.outside(directive, if block == BlockKind::Macro { "a macro" } else { "a `%rep` block" }));
        };
        if self.parts.late.innermost().is_some_and(|late| depth <= late.inputs) {
            self.check_late(directive, None)?;
        }
        self.parts.inputs.abandon(depth);
        Ok(())
    }

    fn outside(&mut self, directive: Token, construct: &'static str) -> Problem {
        Problem::error(Error::Outside { token: self.session().show(directive), construct })
    }

    /// Goes on from an input that has no lines left: to its next round, or to the input below. No line comes of it.
    #[inline(always)]
    pub(super) fn end_input(&mut self) -> Outcome<bool> {
        if self.parts.inputs.repeat() {
            self.parts.budget.add(1);
            self.begin_line()?;
            return Ok(false);
        }
        if let Some(lines) = self.parts.inputs.abandoned() {
            self.list_stored(lines);
            self.parts.conditions.close_down_to(self.parts.inputs.conditions_at_start());
        }
        match self.parts.inputs.kind() {
            InputKind::File(_) => self.require_closed_conditions(),
            InputKind::Loop { .. } => self.close_late(Owner::Loop(self.parts.inputs.depth())),
            InputKind::Macro(_) | InputKind::Bottom => {}
        }
        self.parts.inputs.leave();
        Ok(false)
    }

    /// Refuses a file that leaves a condition open.
    fn require_closed_conditions(&mut self) {
        if let Some(open) = self.parts.conditions.innermost(self.parts.inputs.conditions_at_start()) {
            let origin = Origin { pos: open.pos, ..self.session().origin() };
            self.cx.reporter.report(origin, Problem::fatal(Error::Unclosed { opener: "%if", closer: "%endif" }));
        }
    }
}
