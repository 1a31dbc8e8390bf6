//! What every step on a line may do: report, make tokens, ask the assembler, and count its work.

use std::error::Error as StdError;

use super::budget::{Budget, SEARCH_COST};
use super::errors::{Error, Warning};
use super::input::InputStack;
use super::line::Line;
use super::settings::Settings;
use super::speller::Speller;
use super::token::spell;
use super::{Assembler, Outcome};
use crate::context::Context;
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{self, Kind, Token, lex_at};
use crate::limits::Limit;
use crate::source::{Origin, Pos};

/// It can change no part. The assembler may note what it was asked, and run the preprocessor again if the answer changes.
pub(super) struct Session<'s, 'c> {
    pub cx: &'s mut Context<'c>,
    pub assembler: &'s mut dyn Assembler,
    pub budget: &'s mut Budget,
    pub speller: &'s mut Speller,
    pub inputs: &'s InputStack,
    pub settings: &'s Settings,
}

impl Session<'_, '_> {
    pub fn origin(&mut self) -> Origin {
        self.inputs.origin(&mut self.cx.sources)
    }

    pub fn report(&mut self, problem: Problem) {
        let origin = self.origin();
        self.cx.report(origin, problem);
    }

    pub fn warn(&mut self, class: WarningClass, warning: impl StdError + 'static, pos: Pos) {
        if self.cx.reporter.is_enabled(class) {
            self.report(Problem::warning(class, warning).at(pos));
        }
    }

    /// Warns of tokens that a directive has no use for.
    #[inline(always)]
    pub fn ignore(&mut self, rest: &[Token]) {
        if let [first, ..] = rest {
            self.warn(WarningClass::PpTrailing, Warning::Trailing { token: self.show(*first) }, first.pos);
        }
    }

    /// The error for finding `tokens` in place of `what`.
    pub fn expected(&self, what: &'static str, tokens: &[Token]) -> Problem {
        match tokens {
            [] => Problem::error(Error::Expected { what, found: "nothing".into() }),
            [first, ..] => {
                Problem::error(Error::Expected { what, found: format!("`{}`", self.show(*first)) }).at(first.pos)
            }
        }
    }

    pub fn show(&self, token: Token) -> String {
        let mut text = Vec::new();
        spell(&[Token { spaced: false, ..token }], &self.cx.names, &mut text);
        String::from_utf8_lossy(&text).into()
    }

    /// Counts work that costs about as much as `lines` lines.
    #[inline(always)]
    pub fn charge(&mut self, lines: usize) -> Outcome {
        self.budget.add(lines);
        if self.budget.is_check_due() { self.check_limits() } else { Ok(()) }
    }

    #[cold]
    pub fn check_limits(&mut self) -> Outcome {
        self.budget.check_lines(&self.cx.limits)?;
        self.cx.check_memory(self.assembler.memory())
    }

    /// Counts tokens against what one line may cause.
    #[inline(always)]
    pub fn spend(&mut self, tokens: usize) -> Outcome {
        self.budget.spend_tokens(tokens, &self.cx.limits)
    }

    /// Accounts for a string or a name that is being made, and has grown from `earlier` bytes to `length`.
    pub fn check_growth(&mut self, earlier: usize, length: usize) -> Outcome {
        if length as u64 > self.cx.limits.get(Limit::MacroTokens) {
            return Err(self.cx.limits.exceeded(Limit::MacroTokens, "a string or a name grows too long"));
        }
        self.charge((length - earlier) / 32)
    }

    pub fn is_word(&self, token: Token, word: &str) -> bool {
        self.cx.names.text(token.name).eq_ignore_ascii_case(word.as_bytes())
    }

    /// The contents of the string that `tokens` start with, and what follows it.
    pub fn leading_string<'t>(&self, tokens: &'t [Token]) -> Outcome<(Vec<u8>, &'t [Token])> {
        match tokens {
            [first @ Token { kind: Kind::String | Kind::OpenString, .. }, rest @ ..] => {
                let contents = lex::unquote(self.cx.names.text(first.name));
                Ok((contents.map_err(|error| Problem::error(error).at(first.pos))?, rest))
            }
            _ => Err(self.expected("a string", tokens)),
        }
    }

    /// A name that may or may not be in quotes.
    pub fn word_or_string(&self, tokens: &[Token], what: &'static str) -> Outcome<Vec<u8>> {
        match tokens {
            [Token { kind: Kind::Identifier | Kind::Directive, name, .. }, ..] => {
                Ok(self.cx.names.text(*name).to_vec())
            }
            [Token { kind: Kind::String, .. }, ..] => Ok(self.leading_string(tokens)?.0),
            _ => Err(self.expected(what, tokens)),
        }
    }

    /// The file's name that is all of `tokens`.
    pub fn file_name(&mut self, tokens: &[Token]) -> Outcome<Vec<u8>> {
        let (name, rest) =
            self.leading_string(tokens).map_err(|problem| problem.help("a file's name goes in quotes"))?;
        self.ignore(rest);
        Ok(name)
    }

    /// The path of the file with this name, if there is one.
    pub fn find_file(&mut self, name: &[u8]) -> Outcome<Option<Vec<u8>>> {
        self.charge(SEARCH_COST)?;
        Ok(self.cx.search(name, 0).ok().map(|(path, _)| path.into_os_string().into_encoded_bytes()))
    }

    pub fn note_dependency(&mut self, name: &[u8]) {
        self.cx.note_input(std::path::Path::new(&*String::from_utf8_lossy(name)));
    }

    /// The name in `%!name` or `%!'name'`.
    pub fn environment_name(&self, token: Token) -> Vec<u8> {
        let name = &self.cx.names.text(token.name)[2..];
        lex::unquote(name).unwrap_or_else(|_| name.to_vec())
    }

    pub fn environment_value(&mut self, token: Token) -> Vec<u8> {
        let name = self.environment_name(token);
        self.cx.variable(&name).unwrap_or_else(|| {
            let name = String::from_utf8_lossy(&name).into();
            self.warn(WarningClass::PpEnvironment, Warning::UnsetVariable { name }, token.pos);
            Vec::new()
        })
    }

    /// The value of an expression that is expanded already.
    pub fn evaluate_all(&mut self, tokens: &[Token]) -> Outcome<i64> {
        let (value, rest) = self.evaluate(tokens)?;
        self.ignore(rest);
        Ok(value)
    }

    /// The value of the expression that `tokens` start with, and what follows it.
    pub fn evaluate<'t>(&mut self, tokens: &'t [Token]) -> Outcome<(i64, &'t [Token])> {
        let mut warnings = Vec::new();
        let outcome = self.assembler.evaluate(self.cx, tokens, &mut warnings);
        if !warnings.is_empty() {
            warnings.into_iter().for_each(|warning| self.report(warning));
        }
        let (value, used) = outcome?;
        Ok((value, &tokens[used..]))
    }

    /// The processor's mode in bits.
    pub fn mode(&self) -> u64 {
        self.settings.text_mode.unwrap_or_else(|| self.assembler.bits() as u64)
    }

    pub fn token(&mut self, kind: Kind, text: &[u8], pos: Pos) -> Token {
        Token { kind, spaced: false, name: self.cx.names.intern(text), pos }
    }

    pub fn number(&mut self, value: u64, pos: Pos) -> Token {
        self.speller.number(value, &mut self.cx.names).at(pos)
    }

    pub fn string(&mut self, contents: &[u8], pos: Pos) -> Outcome<Token> {
        self.check_growth(0, contents.len())?;
        Ok(self.token(Kind::String, &lex::quote(contents), pos))
    }

    pub fn push_signed(&mut self, value: i64, pos: Pos, out: &mut Line) {
        if value < 0 {
            out.push(self.token(Kind::Minus, b"-", pos));
        }
        out.push(self.number(value.unsigned_abs(), pos));
    }

    pub fn push_lexed(&mut self, text: &[u8], pos: Pos, out: &mut Line) {
        out.extend(&lex_at(text, pos, &mut self.cx.names));
    }
}
