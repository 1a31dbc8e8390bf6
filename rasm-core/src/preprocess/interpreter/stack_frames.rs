//! `%stacksize`, `%arg` and `%local`, which name the slots of a function's stack frame.

use super::Interpreter;
use crate::lex::{Kind, Token};
use crate::preprocess::Outcome;
use crate::preprocess::directive::{Directive, look_up};
use crate::preprocess::line::Line;
use crate::preprocess::settings::FrameLayout;

const SIZES: &[(&str, u64)] =
    &[("byte", 1), ("word", 2), ("dword", 4), ("qword", 8), ("tword", 10), ("oword", 16), ("yword", 32)];

impl Interpreter<'_, '_> {
    fn choice<T: Copy>(&mut self, table: &[(&str, T)], tokens: &[Token], what: &'static str) -> Outcome<T> {
        let word = tokens.first().map(|first| self.cx.names.lowercase(first.name));
        word.and_then(|word| look_up(table, &word)).ok_or_else(|| self.session().expected(what, tokens))
    }

    pub(super) fn set_stack_size(&mut self, operands: &[Token]) -> Outcome {
        let choices = "`flat`, `flat64`, `large` or `small`";
        self.parts.settings.frame_layout = self.choice(FrameLayout::NAMED, operands, choices)?;
        Ok(())
    }

    /// `%arg` and `%local`, which take a list of `name:size`.
    pub(super) fn name_stack_slots(&mut self, directive: Directive, token: Token, operands: &[Token]) -> Outcome {
        let are_locals = matches!(directive, Directive::Local);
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
                self.add_to_local_size(room, token)?;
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
