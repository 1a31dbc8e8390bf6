//! The last step on a line: what is left of the preprocessor's own tokens becomes the assembler's, or text.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::buffer::{Tokens, spell};
use super::directive::Directive;
use super::dispatch::PREPROCESSOR_KINDS;
use super::errors::{Error, Warning};
use super::paste::Paste;
use super::{Outcome, Preprocessor, Program, Run};
use crate::context::Context;
use crate::diagnostic::{Problem, WarningClass, nearest};
use crate::lex::{self, Kind, LexError, Token};
use crate::limits::Limit;
use crate::source::FileId;

impl Run<'_, '_> {
    /// Replaces `out` with the finished line, and says whether anything is in it.
    pub(super) fn hand_over(&mut self, line: &mut Tokens, out: &mut Vec<Token>) -> Outcome<bool> {
        if line.kinds.meets(PREPROCESSOR_KINDS) {
            let written = line.all().to_vec();
            line.clear();
            for token in written {
                self.push_finished(token, line)?;
            }
        }
        if line.has_seam {
            self.paste(line, Paste::Final)?;
        }
        out.clear();
        out.extend_from_slice(line.all());
        Ok(line.buffer.len > 0)
    }

    fn push_finished(&mut self, token: Token, line: &mut Tokens) -> Outcome {
        line.space |= token.spaced;
        match token.kind {
            Kind::ContextLocal => {
                line.push(Token { kind: Kind::Identifier, name: self.resolve_context(token)?, ..token })
            }
            Kind::Variable => {
                let value = self.variable_value(token);
                self.push_lexed(&value, token.pos, line);
            }
            Kind::OpenString if self.pp.is_text_only => {
                self.warn(WarningClass::PpOpenString, Warning::OpenString, token.pos);
                line.push(token);
            }
            kind if self.pp.is_text_only || !PREPROCESSOR_KINDS.has(kind) => line.push(token),
            Kind::OpenString => return Err(Problem::error(LexError::UnterminatedString).at(token.pos)),
            Kind::Directive
                if line.buffer.len == 0 || (self.family(token.name).directive.is_some() && !ends_in_operand(line)) =>
            {
                return Err(self.misplaced(token));
            }
            // What looked like a directive is a remainder: `size %count`.
            Kind::Directive => {
                let divisor = self.cx.names.text(token.name)[1..].to_vec();
                line.push(self.token(Kind::Percent, b"%", token.pos));
                self.push_lexed(&divisor, token.pos, line);
            }
            _ => return Err(Problem::error(Error::Stray { token: self.show(token) }).at(token.pos)),
        }
        Ok(())
    }

    fn misplaced(&mut self, token: Token) -> Problem {
        let name = self.show(token);
        let problem = if self.family(token.name).directive.is_some() {
            Problem::error(Error::Stray { token: name }).help("a directive must be written at the start of its line")
        } else {
            let spellings = Directive::spellings();
            let suggestion = nearest(name.as_bytes(), spellings.iter().map(|spelling| spelling.as_bytes()));
            Problem::error(Error::UnknownDirective { name }).suggest(suggestion)
        };
        problem.at(token.pos)
    }
}

/// Whether a line so far could be a statement whose last token is a value, and not just a label or a mnemonic.
fn ends_in_operand(line: &Tokens) -> bool {
    matches!(line.all(), [_, .., Token { kind: Kind::Identifier | Kind::Integer | Kind::CloseParen, .. }])
}

/// The expanded text of `main`, as `-E` shows it. `%line` directives say where the lines came from.
pub(crate) fn to_text(cx: &mut Context<'_>, main: FileId, program: &mut dyn Program) -> Vec<u8> {
    /// Up to this many lines are made up for with empty ones.
    const LONGEST_GAP: u32 = 2;
    let mut preprocessor = Preprocessor::new(cx, main);
    preprocessor.state.is_text_only = true;
    let (mut text, mut tokens) = (Vec::new(), Vec::new());
    let mut last: Option<(Arc<Path>, u32)> = None;
    while preprocessor.next_line(cx, program, &mut tokens) {
        let origin = preprocessor.origin(cx);
        let (path, line) = cx.sources.line_of(origin);
        let gap = last.filter(|last| last.0 == path).and_then(|last| line.checked_sub(last.1)?.checked_sub(1));
        match gap {
            Some(gap @ ..=LONGEST_GAP) => text.resize(text.len() + gap as usize, b'\n'),
            _ => write_line_directive(&path, line, &mut text),
        }
        last = Some((path, line));
        if let [Token { kind: Kind::OpenBracket, .. }, directive, mode, ..] = *tokens
            && cx.names.text(directive.name).eq_ignore_ascii_case(b"bits")
            && let Ok(lex::Integer { value: bits @ (16 | 32 | 64), .. }) = cx.names.integer(mode.name)
        {
            preprocessor.state.text_mode = Some(bits);
        }
        tokens.iter().for_each(|token| spell(*token, &cx.names, &mut text));
        text.push(b'\n');
        if text.len() as u64 > cx.limits.get(Limit::Bytes) {
            cx.reporter.report(origin, cx.limits.exceeded(Limit::Bytes, "the text is too long"));
        }
    }
    text
}

fn write_line_directive(path: &Path, line: u32, text: &mut Vec<u8>) {
    let name = path.as_os_str().as_encoded_bytes();
    let is_plain = name.iter().all(|byte| *byte > b' ' && !b";'\"`".contains(byte));
    // Writing to a vector cannot fail.
    let _ = write!(text, "%line {line}+1 ");
    text.extend(if is_plain { name.to_vec() } else { lex::quote(name) });
    text.push(b'\n');
}
