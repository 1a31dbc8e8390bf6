//! A cursor over one line's tokens, on which expressions and statements are parsed.

use super::compile::Pending;
use super::float::Floats;
use super::words::Words;
use super::{FloatMode, Keyword, Programs, Symbols, Word};
use crate::diagnostic::Problem;
use crate::lex::{Kind, Names, Token};
use crate::source::Pos;

causes! {
    enum SyntaxError {
        Unexpected { wanted: String, found: String } => "expected {wanted}, found `{found}`",
        UnexpectedEnd { wanted: String } => "expected {wanted}, found the end of the line",
    }
}

/// What parsing needs to know about the program so far.
#[derive(Default)]
pub(crate) struct Scope {
    pub symbols: Symbols,
    pub words: Words,
    pub programs: Programs,
    pub floats: Floats,
    pub wrt_targets: &'static [&'static str],
    /// Whether the format has `seg`, and takes a segment after `wrt`.
    pub has_segments: bool,
    /// The value of `$` where no later pass can change it, as in a `struc`.
    pub fixed_position: Option<i64>,
    /// The deepest nesting allowed in an expression.
    pub depth_limit: u64,
    pub(super) pending: Vec<Pending>,
}

impl Scope {
    /// About how many bytes the symbols and expressions take.
    pub fn size(&self) -> usize {
        size_of_val(self.symbols.all()) + size_of_val(&*self.programs.steps)
    }

    /// Forgets all but the symbols' values, for a run of the front end.
    pub fn begin_reading(&mut self, float_mode: FloatMode) {
        self.symbols.begin_reading();
        self.programs.truncate(0);
        (self.floats, self.fixed_position) = (Floats::new(float_mode), None);
    }
}

pub(crate) struct Parser<'a> {
    pub(super) tokens: &'a [Token],
    pub(super) next: usize,
    pub(super) names: &'a mut Names,
    pub(super) scope: &'a mut Scope,
    pub(super) warnings: &'a mut Vec<Problem>,
    pub(super) reads_layout: bool,
}

impl<'a> Parser<'a> {
    pub fn new(
        tokens: &'a [Token],
        names: &'a mut Names,
        scope: &'a mut Scope,
        warnings: &'a mut Vec<Problem>,
    ) -> Self {
        scope.words.cover(names);
        Parser { tokens, next: 0, names, scope, warnings, reads_layout: false }
    }

    pub fn peek(&self) -> Option<Token> {
        self.peek_at(0)
    }

    /// The token `distance` after the next.
    #[inline(always)]
    pub fn peek_at(&self, distance: usize) -> Option<Token> {
        let index = self.next + distance;
        if index < self.tokens.len() { Some(self.tokens[index]) } else { None }
    }

    pub fn bump(&mut self) -> Option<Token> {
        let token = self.peek();
        self.next += token.is_some() as usize;
        token
    }

    /// Takes `count` tokens that are known to be there.
    pub fn skip(&mut self, count: usize) {
        self.next += count;
    }

    #[inline(always)]
    pub fn is_at(&self, kind: Kind) -> bool {
        self.next < self.tokens.len() && self.tokens[self.next].kind as u8 == kind as u8
    }

    #[inline(always)]
    pub fn is_at_end(&self) -> bool {
        self.next >= self.tokens.len()
    }

    /// Takes the next token if it is of this kind.
    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.is_at(kind);
        self.next += found as usize;
        found
    }

    pub fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = matches!(self.word(), Word::Keyword(next) if next == keyword);
        self.next += found as usize;
        found
    }

    /// Takes the next token if it is this word in any case. For words that are not reserved.
    pub fn eat_spelling(&mut self, word: &str) -> bool {
        let found = self.peek().is_some_and(|token| self.names.text(token.name).eq_ignore_ascii_case(word.as_bytes()));
        self.next += found as usize;
        found
    }

    /// Takes a token of this kind, or fails with a message that asks for `wanted`.
    pub fn expect(&mut self, kind: Kind, wanted: &str) -> Result<Token, Problem> {
        if self.eat(kind) { Ok(self.tokens[self.next - 1]) } else { Err(self.unexpected(wanted)) }
    }

    pub fn expect_end(&self) -> Result<(), Problem> {
        if self.is_at_end() { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }

    /// What the next token means as a word.
    #[inline(always)]
    pub fn word(&self) -> Word {
        self.word_at(0)
    }

    #[inline]
    pub fn word_at(&self, distance: usize) -> Word {
        let index = self.next + distance;
        if index < self.tokens.len() && matches!(self.tokens[index].kind, Kind::Identifier) {
            self.scope.words.get(self.tokens[index].name, self.names)
        } else {
            Word::None
        }
    }

    pub fn names(&self) -> &Names {
        self.names
    }

    /// How many tokens have been taken.
    pub fn consumed(&self) -> usize {
        self.next
    }

    /// The tokens not yet taken.
    pub fn rest(&self) -> &'a [Token] {
        &self.tokens[self.next..]
    }

    /// Where the next token is, or else the last.
    pub fn pos(&self) -> Pos {
        self.tokens.get(self.next).or(self.tokens.last()).map_or(Pos::default(), |token| token.pos)
    }

    /// Whether an expression parsed so far has a value that a later pass could change.
    pub fn reads_layout(&self) -> bool {
        self.reads_layout
    }

    pub fn warn(&mut self, warning: Problem) {
        self.warnings.push(warning);
    }

    /// The error for a next token that is not `wanted`.
    pub fn unexpected(&self, wanted: &str) -> Problem {
        let wanted = wanted.to_owned();
        let cause = match self.peek() {
            Some(token) => SyntaxError::Unexpected { wanted, found: self.names.show(token.name) },
            None => SyntaxError::UnexpectedEnd { wanted },
        };
        Problem::error(cause).at(self.pos())
    }
}
