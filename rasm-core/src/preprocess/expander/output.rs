//! The last step on a line: what is left of the preprocessor's own tokens becomes the assembler's.

use super::Expander;
use crate::diagnostic::{Problem, WarningClass, nearest};
use crate::lex::{Kind, LexError, Token};
use crate::preprocess::Outcome;
use crate::preprocess::directive::Directive;
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::kinds::Kinds;
use crate::preprocess::line::Line;
use crate::preprocess::paste::Paste;

impl Expander<'_, '_> {
    /// Leaves the tokens in `line` that lexing its text would give.
    pub fn finish_line(&mut self, line: &mut Line) -> Outcome {
        if line.may_hold(Kinds::OF_PREPROCESSOR) {
            let mut written = self.scratch.take_line();
            std::mem::swap(line, &mut written);
            written.tokens().iter().try_for_each(|&token| self.push_finished(token, line))?;
            self.scratch.return_line(written);
        }
        if line.may_fuse() {
            self.paste(line, Paste::Final)?;
        }
        Ok(())
    }

    fn push_finished(&mut self, token: Token, line: &mut Line) -> Outcome {
        let is_text_only = self.session.settings.is_text_only;
        line.add_space(token.spaced);
        match token.kind {
            Kind::ContextLocal => line.push(self.outside_context(token)?),
            Kind::Environment => {
                let value = self.session.environment_value(token);
                self.session.push_lexed(&value, token.pos, line);
            }
            Kind::OpenString if is_text_only => {
                self.session.warn(WarningClass::PpOpenString, Warning::OpenString, token.pos);
                line.push(token);
            }
            kind if is_text_only || !Kinds::OF_PREPROCESSOR.has(kind) => line.push(token),
            Kind::OpenString => return Err(Problem::error(LexError::UnterminatedString).at(token.pos)),
            Kind::Directive => {
                let is_known = self.macros.directive(token.name, self.session.cx).is_some();
                if line.is_empty() || (is_known && !ends_in_operand(line)) {
                    return Err(misplaced(self.session.show(token), is_known).at(token.pos));
                }
                self.push_as_remainder(token, b"%", line);
            }
            Kind::Parameter => self.push_as_remainder(token, b"%", line),
            Kind::MacroLocal => self.push_as_remainder(token, b"%%", line),
            _ => return Err(Problem::error(Error::Stray { token: self.session.show(token) }).at(token.pos)),
        }
        Ok(())
    }

    /// What only looks like the preprocessor's is an operator and its operand: `size %count`, or a pasted `%2`.
    fn push_as_remainder(&mut self, token: Token, operator: &[u8], line: &mut Line) {
        let divisor = self.session.cx.names.text(token.name)[operator.len()..].to_vec();
        self.session.push_lexed(operator, token.pos, line);
        self.session.push_lexed(&divisor, token.pos, line);
    }
}

fn misplaced(name: String, is_known: bool) -> Problem {
    if is_known {
        return Problem::error(Error::Stray { token: name })
            .help("a directive must be written at the start of its line");
    }
    let spellings = Directive::spellings();
    let suggestion = nearest(name.as_bytes(), spellings.iter().map(|spelling| spelling.as_bytes()));
    Problem::error(Error::UnknownDirective { name }).suggest(suggestion)
}

/// Whether a line so far could be a statement whose last token is a value, and not just a label or a mnemonic.
fn ends_in_operand(line: &Line) -> bool {
    matches!(line.tokens(), [_, .., Token { kind: Kind::Identifier | Kind::Integer | Kind::CloseParen, .. }])
}
