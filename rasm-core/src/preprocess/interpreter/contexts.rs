//! `%push`, `%pop` and `%repl`, and the directives that name slots in a function's stack frame.

use super::Interpreter;
use crate::diagnostic::Problem;
use crate::lex::{Kind, Name, Token};
use crate::preprocess::Outcome;
use crate::preprocess::directive::look_up;
use crate::preprocess::errors::Error;
use crate::preprocess::line::Line;
use crate::preprocess::settings::FrameLayout;

const SIZES: &[(&str, u64)] =
    &[("byte", 1), ("word", 2), ("dword", 4), ("qword", 8), ("tword", 10), ("oword", 16), ("yword", 32)];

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
        Ok(Some(self.cx.names.folded(name.name)))
    }

    /// The name of the context that a directive is about to change.
    fn innermost_context(&mut self, directive: Token) -> Outcome<Option<Name>> {
        let Some(innermost) = self.parts.contexts.innermost() else {
            return Err(self.expander().missing_context(directive));
        };
        let name = innermost.name;
        self.check_late(directive, Some(innermost.unique)).map(|()| name)
    }

    pub(super) fn push_context(&mut self, operands: &[Token]) -> Outcome {
        let name = self.context_name(operands)?;
        self.parts.contexts.push(name, self.parts.speller.new_unique());
        Ok(())
    }

    pub(super) fn pop_context(&mut self, directive: Token, operands: &[Token]) -> Outcome {
        let (wanted, name) = (self.context_name(operands)?, self.innermost_context(directive)?);
        if let Some(wanted) = wanted.filter(|&wanted| Some(wanted) != name) {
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

    fn choice<T: Copy>(&mut self, table: &[(&str, T)], tokens: &[Token], what: &'static str) -> Outcome<T> {
        let word = tokens.first().map(|first| self.cx.names.text(self.cx.names.folded(first.name)));
        word.and_then(|word| look_up(table, word)).ok_or_else(|| self.session().expected(what, tokens))
    }

    pub(super) fn set_stack_size(&mut self, operands: &[Token]) -> Outcome {
        let choices = "`flat`, `flat64`, `large` or `small`";
        self.parts.settings.frame_layout = self.choice(FrameLayout::NAMED, operands, choices)?;
        Ok(())
    }

    /// `%arg` and `%local`, which take a list of `name:size`.
    pub(super) fn name_stack_slots(&mut self, directive: Token, operands: &[Token], are_locals: bool) -> Outcome {
        for slot in operands.split(|token| token.kind == Kind::Comma) {
            let &[
                name @ Token { kind: Kind::Identifier, .. },
                Token { kind: Kind::Colon, spaced: false, .. },
                ref size @ ..,
            ] = slot
            else {
                return Err(self.session().expected("`name:size`", slot));
            };
            let size = self.expander().expanded(size)?;
            let size = self.choice(SIZES, size.tokens(), "a size such as `dword`")?;
            let layout = &mut self.parts.settings.frame_layout;
            let room = layout.room_for(size);
            let address = if are_locals { layout.add_local(room) } else { layout.add_argument(room) };
            let mut body = Line::default();
            self.session().push_lexed(address.as_bytes(), name.pos, &mut body);
            self.define_variable(name, &body)?;
            if are_locals {
                self.add_to_local_size(room, directive)?;
            }
        }
        Ok(())
    }

    fn add_to_local_size(&mut self, size: u64, directive: Token) -> Outcome {
        let (mut expander, mut body) = (self.expander(), Line::default());
        let total = expander.session.token(Kind::ContextLocal, b"%$localsize", directive.pos);
        let earlier = expander.evaluate(&[total]).map_err(|problem| {
            problem.help("`%local` adds to `%$localsize`: write `%push` and `%assign %$localsize 0` first")
        })?;
        expander.session.push_signed(earlier.wrapping_add_unsigned(size), directive.pos, &mut body);
        self.define_variable(total, &body)
    }
}
