//! `%push`, `%pop` and `%repl`.

use super::Interpreter;
use crate::diagnostic::Problem;
use crate::lex::{Kind, Name, Token};
use crate::preprocess::Outcome;
use crate::preprocess::errors::Error;

impl Interpreter<'_, '_> {
    fn context_name(&mut self, operands: &[Token]) -> Outcome<Option<Name>> {
        if operands.is_empty() {
            return Ok(None);
        }
        let mut expander = self.expander();
        let (name, rest) = expander.macro_name(operands)?;
        if name.kind != Kind::Identifier {
            return Err(expander.session.expected("a context's name", operands));
        }
        expander.session.ignore(rest);
        Ok(Some(name.name))
    }

    /// The name of the context that a directive is about to change.
    fn innermost_context(&mut self, directive: Token) -> Outcome<Option<Name>> {
        let Some(innermost) = self.parts.contexts.innermost() else {
            return Err(self.expander().missing_context(directive));
        };
        let name = innermost.name;
        self.check_late(directive, Some(innermost.serial)).map(|()| name)
    }

    pub(super) fn push_context(&mut self, operands: &[Token]) -> Outcome {
        let name = self.context_name(operands)?;
        self.parts.contexts.push(name, self.parts.serials.next());
        Ok(())
    }

    pub(super) fn pop_context(&mut self, directive: Token, operands: &[Token]) -> Outcome {
        let (wanted, name) = (self.context_name(operands)?, self.innermost_context(directive)?);
        let caseless = |name| self.cx.names.caseless(name);
        if let Some(wanted) = wanted.filter(|&wanted| Some(caseless(wanted)) != name.map(caseless)) {
            let found = name.map_or("unnamed".into(), |name| format!("`{}`", self.cx.names.show(name)));
            let cause = Error::WrongContext { expected: self.cx.names.show(wanted), found };
            return Err(Problem::error(cause).at(operands[0].pos));
        }
        self.parts.contexts.pop();
        Ok(())
    }

    pub(super) fn rename_context(&mut self, directive: Token, operands: &[Token]) -> Outcome {
        let name = self.context_name(operands)?;
        self.innermost_context(directive)?;
        self.parts.contexts.rename(name);
        Ok(())
    }
}
