//! Hands [late blocks](crate::preprocess::late) to the assembler, and refuses what their lines must not do.

use super::Interpreter;
use crate::diagnostic::Problem;
use crate::lex::{Name, Token};
use crate::preprocess::Outcome;
use crate::preprocess::directive::{Directive, MessageKind};
use crate::preprocess::errors::Error;
use crate::preprocess::late::{LateBlock, Opener, Owner};
use crate::preprocess::serial::Serial;

impl Interpreter<'_, '_> {
    /// Opens a late block, if that is why `expression` could not be evaluated.
    #[cold]
    pub(super) fn open_late(&mut self, expression: &[Token], opener: Opener, owner: Owner) -> bool {
        let Ok(expanded) = self.expander().expanded(expression) else { return false };
        let origin = self.session().origin();
        let is_late = self.assembler.open_late(self.cx, expanded.tokens(), opener, origin);
        if is_late {
            let parts = &mut *self.parts;
            let inputs = if let Owner::Loop(depth) = owner { depth } else { parts.inputs.depth() };
            let (contexts, serial) = (parts.contexts.depth(), parts.serials.next());
            parts.late.open(LateBlock { owner, inputs, contexts, serial });
        }
        is_late
    }

    pub(super) fn late_else(&mut self) {
        if let Some(&block) = self.parts.late.innermost() {
            self.check_late_end(block, Owner::Condition(self.parts.conditions.depth()));
        }
        self.assembler.late_else();
    }

    /// Closes the late blocks that `owner` opened.
    #[inline(always)]
    pub(super) fn close_late(&mut self, owner: Owner) {
        while let Some(_) = self.parts.late.innermost()
            && let Some(block) = self.parts.late.close(owner)
        {
            self.check_late_end(block, owner);
            self.assembler.close_late();
        }
    }

    fn check_late_end(&mut self, block: LateBlock, owner: Owner) {
        if block.owner != owner {
            self.session().report(Problem::fatal(Error::LateOverlap));
        } else if block.contexts != self.parts.contexts.depth() {
            self.session().report(Problem::error(Error::LateContexts));
        }
    }

    /// Refuses the directives whose effect always outlasts a late block.
    pub(super) fn check_late_directive(&mut self, directive: Directive, token: Token) -> Outcome {
        use Directive::{Aliases, Argument, Clear, Local, Require, StackSize, Unmacro, Use};
        match directive {
            Unmacro(_) | Require | Use | Argument | Local | StackSize | Clear | Aliases => self.check_late(token, None),
            Directive::Message(MessageKind::Note | MessageKind::Warning) => self.check_late(token, None),
            _ => Ok(()),
        }
    }

    /// Refuses a change to the call or the context with this number, or to something that has none, unless it began
    /// within all late blocks.
    pub(super) fn check_late(&mut self, directive: Token, changed: Option<Serial>) -> Outcome {
        if self.parts.late.may_change(changed) {
            return Ok(());
        }
        let problem = Problem::error(Error::Late { directive: self.session().show(directive) }).at(directive.pos);
        Err(problem.help(match self.parts.late.innermost().map(|block| block.owner) {
            Some(Owner::Loop(_)) => {
                "write the most copies that you need, as in `%rep 256`, with `%if i < COUNT` inside"
            }
            _ => "choose the value in an expression, as in `%define X (condition ? 1 : 2)`, or use `#[cfg(…)]`",
        }))
    }

    /// The same for a change to a single-line macro.
    #[inline(always)]
    pub(super) fn check_late_name(&mut self, directive: Token, name: Name) -> Outcome {
        match self.parts.late.innermost() {
            None => Ok(()),
            Some(_) => self.check_late(directive, Serial::of(self.cx.names.text(name))),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::embed::Embedding;
    use crate::{FileSystem, Format, Options, assemble};

    #[test]
    fn a_setting_cannot_change_in_a_late_block() {
        let mut options = Options::new(Format::Image);
        options.embed(Embedding { operands: vec![("late".into(), 0)], linker: None });
        for (line, name) in [("sectalign off", "`sectalign`"), ("alignmode p6", "`alignmode`"), ("%use fp", "`%use`")] {
            let assembly =
                assemble("a.asm", format!("%use smartalign\n%if late\n{line}\n%endif"), &options, &FileSystem);
            assert!(assembly.diagnostics()[0].message().starts_with(&format!("{name} cannot depend")), "{line}");
        }
    }
}
