//! What the directives share: reading numbers, words and strings, making tokens, and reporting.

use std::error::Error as StdError;

use super::buffer::{Tokens, spell};
use super::errors::{Error, Warning};
use super::{Outcome, Run};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{self, Kind, Token};
use crate::source::{Origin, Pos};

/// Numbers below this keep their names at hand.
const SMALL_NUMBERS: u64 = 1024;

impl Run<'_, '_> {
    pub(super) fn origin(&mut self) -> Origin {
        self.pp.origin(&mut self.cx.sources)
    }

    pub(super) fn report(&mut self, problem: Problem) {
        self.pp.memo.is_recording = false;
        let origin = self.origin();
        self.cx.reporter.report(origin, problem);
    }

    pub(super) fn warn(&mut self, class: WarningClass, warning: impl StdError + 'static, pos: Pos) {
        self.pp.memo.is_recording = false;
        if self.cx.reporter.is_enabled(class) {
            self.report(Problem::warning(class, warning).at(pos));
        }
    }

    /// Warns of tokens that a directive has no use for.
    #[inline(always)]
    pub(super) fn ignore(&mut self, rest: &[Token]) {
        if let [first, ..] = rest {
            self.warn(WarningClass::PpTrailing, Warning::Trailing { token: self.show(*first) }, first.pos);
        }
    }

    /// The error for finding `tokens` in place of `what`.
    pub(super) fn expected(&self, what: &'static str, tokens: &[Token]) -> Problem {
        match tokens {
            [] => Problem::error(Error::Expected { what, found: "nothing".into() }),
            [first, ..] => {
                Problem::error(Error::Expected { what, found: format!("`{}`", self.show(*first)) }).at(first.pos)
            }
        }
    }

    pub(super) fn show(&self, token: Token) -> String {
        String::from_utf8_lossy(&self.spelling_of(&[Token { spaced: false, ..token }])).into()
    }

    /// The tokens as they are spelled, with one space for each stretch of white space.
    pub(super) fn spelling_of(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        tokens.iter().for_each(|token| spell(*token, &self.cx.names, &mut text));
        text
    }

    /// The text of tokens for a string or a message, with environment variables filled in.
    pub(super) fn text_of(&mut self, tokens: &[Token]) -> Outcome<Vec<u8>> {
        let mut text = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let (token, start) = (Token { spaced: token.spaced && index > 0, ..*token }, text.len());
            if token.kind == Kind::Variable {
                text.extend(token.spaced.then_some(b' '));
                text.extend(self.variable_value(token));
            } else {
                // The name stays as it is written, but it must have a context.
                self.resolve_context(token)?;
                spell(token, &self.cx.names, &mut text);
            }
            self.check_growth(start, text.len())?;
        }
        Ok(text)
    }

    /// The name in `%!name` or `%!'name'`.
    pub(super) fn variable_name(&self, token: Token) -> Vec<u8> {
        let name = &self.cx.names.text(token.name)[2..];
        lex::unquote(name).unwrap_or_else(|_| name.to_vec())
    }

    pub(super) fn variable_value(&mut self, token: Token) -> Vec<u8> {
        let name = self.variable_name(token);
        self.cx.variable(&name).unwrap_or_else(|| {
            let name = String::from_utf8_lossy(&name).into();
            self.warn(WarningClass::PpEnvironment, Warning::UnsetVariable { name }, token.pos);
            Vec::new()
        })
    }

    pub(super) fn is_word(&self, token: Token, word: &str) -> bool {
        self.cx.names.text(token.name).eq_ignore_ascii_case(word.as_bytes())
    }

    /// The contents of the string that `tokens` start with, and what follows it.
    pub(super) fn leading_string<'t>(&self, tokens: &'t [Token]) -> Outcome<(Vec<u8>, &'t [Token])> {
        match tokens {
            [first @ Token { kind: Kind::String | Kind::OpenString, .. }, rest @ ..] => {
                let contents = lex::unquote(self.cx.names.text(first.name));
                Ok((contents.map_err(|error| Problem::error(error).at(first.pos))?, rest))
            }
            _ => Err(self.expected("a string", tokens)),
        }
    }

    /// The contents of a lone string, or else the text of the tokens.
    pub(super) fn contents_or_text(&mut self, tokens: &[Token]) -> Outcome<Vec<u8>> {
        match tokens {
            [Token { kind: Kind::String, .. }] => Ok(self.leading_string(tokens)?.0),
            _ => self.text_of(tokens),
        }
    }

    /// A name that may or may not be in quotes.
    pub(super) fn word_or_string(&self, tokens: &[Token], what: &'static str) -> Outcome<Vec<u8>> {
        match tokens {
            [Token { kind: Kind::Identifier | Kind::Directive, name, .. }, ..] => {
                Ok(self.cx.names.text(*name).to_vec())
            }
            [Token { kind: Kind::String, .. }, ..] => Ok(self.leading_string(tokens)?.0),
            _ => Err(self.expected(what, tokens)),
        }
    }

    pub(super) fn expanded(&mut self, tokens: &[Token]) -> Outcome<Tokens> {
        let mut expanded = Tokens::default();
        self.expand(tokens, &mut expanded)?;
        Ok(expanded)
    }

    /// The value of an expression that is expanded already.
    pub(super) fn evaluate_all(&mut self, tokens: &[Token]) -> Outcome<i64> {
        if let [Token { kind: Kind::Integer, name, .. }] = *tokens
            && let Ok(lex::Integer { value, overflowed: false }) = self.cx.names.integer(name)
        {
            return Ok(value as i64);
        }
        let (value, rest) = self.evaluate(tokens)?;
        self.ignore(rest);
        Ok(value)
    }

    /// The value of the expression that `tokens` start with, and what follows it.
    pub(super) fn evaluate<'t>(&mut self, tokens: &'t [Token]) -> Outcome<(i64, &'t [Token])> {
        let outcome = self.program.evaluate(self.cx, tokens, &mut self.pp.warnings);
        if !self.pp.warnings.is_empty() {
            std::mem::take(&mut self.pp.warnings).into_iter().for_each(|warning| self.report(warning));
        }
        let (value, used) = outcome?;
        Ok((value, &tokens[used..]))
    }

    pub(super) fn token(&mut self, kind: Kind, text: &[u8], pos: Pos) -> Token {
        Token { kind, spaced: false, name: self.cx.names.intern(text), pos }
    }

    pub(super) fn number(&mut self, value: u64, pos: Pos) -> Token {
        let (known, index) = (&mut self.pp.small_numbers, value as usize);
        if value < known.len as u64
            && let Some(name) = known[index]
        {
            return Token { kind: Kind::Integer, spaced: false, name, pos };
        }
        let name = self.cx.names.intern(value.to_string().as_bytes());
        if value < SMALL_NUMBERS {
            while known.len <= index {
                known.push(None);
            }
            known[index] = Some(name);
        }
        Token { kind: Kind::Integer, spaced: false, name, pos }
    }

    pub(super) fn push_signed(&mut self, value: i64, pos: Pos, out: &mut Tokens) {
        if value < 0 {
            out.push(self.token(Kind::Minus, b"-", pos));
        }
        out.push(self.number(value.unsigned_abs(), pos));
    }

    pub(super) fn string(&mut self, contents: &[u8], pos: Pos) -> Outcome<Token> {
        self.check_length(contents.len())?;
        Ok(self.token(Kind::String, &lex::quote(contents), pos))
    }

    /// Appends the tokens of a text that is in no file. They all get the position of what gave the text.
    pub(super) fn push_lexed(&mut self, text: &[u8], pos: Pos, out: &mut Tokens) {
        let mut tokens = Vec::new();
        lex::tokenize(text, Pos(0), &mut self.cx.names, &mut tokens);
        tokens.into_iter().for_each(|token| out.push(Token { pos, ..token }));
    }
}
