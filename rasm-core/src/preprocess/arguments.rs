//! The arguments of a call of a multi-line macro, or its defaults.

use super::buffer::{Buffer, Extent};
use super::errors::Error;
use super::kinds::Kinds;
use super::line::Line;
use super::token::Lexeme;
use crate::diagnostic::Problem;
use crate::lex::{Kind, Token};

#[derive(Clone, Copy)]
struct Bounds {
    /// Without its braces.
    tokens: Extent,
    is_braced: bool,
    /// There is white space before its closing brace.
    ends_in_space: bool,
}

impl Bounds {
    #[inline(always)]
    fn plain(start: usize, end: usize) -> Self {
        Bounds { tokens: Extent::new(start, end), is_braced: false, ends_in_space: false }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub tokens: &'a [Token],
    pub ends_in_space: bool,
}

/// It is filled in steps, since how the text is cut up depends on which macro takes it: [`split`](Self::split) finds
/// the arguments, and once the macro is chosen, [`adopt`](Self::adopt) takes their tokens.
#[derive(Default)]
pub(super) struct ArgumentList {
    tokens: Buffer<Token>,
    arguments: Buffer<Bounds>,
    /// False only if no two tokens touch that could lex as one.
    may_fuse: bool,
}

/// What splitting a list found, besides the arguments.
pub(super) struct Split {
    /// The list ends in a comma.
    pub has_empty_last: bool,
    pub problem: Option<Problem>,
}

impl ArgumentList {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.arguments.len()
    }

    /// The bytes that it has allocated.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.tokens.size() + self.arguments.size()
    }

    #[inline(always)]
    pub fn may_fuse(&self) -> bool {
        self.may_fuse
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Argument<'_> {
        let Bounds { tokens, ends_in_space, .. } = self.arguments[index];
        Argument { tokens: self.tokens.slice(tokens), ends_in_space }
    }

    /// The argument, if it is one token for the assembler with no white space around it.
    #[inline(always)]
    pub fn lone_token(&self, index: usize) -> Option<Lexeme> {
        let argument = &self.arguments[index];
        if argument.tokens.len() != 1 || argument.ends_in_space {
            return None;
        }
        let Token { kind, name, spaced, .. } = self.tokens[argument.tokens.start()];
        if spaced || Kinds::OF_PREPROCESSOR.has(kind) { None } else { Some(Lexeme { kind, name }) }
    }

    /// Finds the arguments in `tokens` from `start` on.
    pub fn split(&mut self, tokens: &[Token], start: usize) -> Split {
        self.arguments.clear();
        let mut found = Split { has_empty_last: false, problem: None };
        let (mut first, mut next, end) = (start, start, tokens.len());
        while next < end {
            match tokens[next].kind {
                Kind::Comma => self.arguments.push(Bounds::plain(first, next)),
                Kind::OpenBrace | Kind::CloseBrace => {
                    let (bounds, comma) = with_braces(tokens, first, next, &mut found);
                    self.arguments.push(bounds);
                    next = comma;
                }
                _ => {
                    next += 1;
                    continue;
                }
            }
            next += 1;
            first = next;
        }
        // With no comma after an argument that has braces, `first` is past the end.
        if start < end && first <= end {
            self.arguments.push(Bounds::plain(first, end));
            found.has_empty_last = first == end;
        }
        found
    }

    /// Takes the tokens of the line that was split.
    #[inline(always)]
    pub fn adopt(&mut self, line: &mut Line) {
        self.may_fuse = line.may_fuse();
        line.move_to(&mut self.tokens);
    }

    /// The same for a list that lasts as long as its macro.
    pub fn adopt_copy(&mut self, line: &Line) {
        self.may_fuse = line.may_fuse();
        self.tokens.replace(line.tokens());
    }

    /// Drops the last argument, which is empty.
    pub fn drop_empty_last(&mut self) {
        debug_assert!(self.arguments.top().tokens.is_empty());
        self.arguments.pop();
    }

    /// Drops the comma that the list ends in, also from arguments that an unmatched brace let run on to there.
    pub fn drop_last_comma(&mut self) {
        debug_assert!(self.tokens.top().kind == Kind::Comma);
        self.tokens.pop();
        for index in 0..self.len() {
            let tokens = &mut self.arguments[index].tokens;
            *tokens = Extent::new(tokens.start(), tokens.end().min(self.tokens.len()));
        }
    }

    pub fn is_last_empty_or_braced(&self) -> bool {
        matches!(self.arguments.all(), [.., last] if last.is_braced || last.tokens.is_empty())
    }

    /// Keeps `count` arguments, of which the last runs to the end of the list. One in braces stays as it is, and the
    /// rest is lost.
    pub fn merge_into(&mut self, count: usize) {
        self.arguments.truncate(count);
        if count > 0 && !self.arguments.top().is_braced {
            let last = self.arguments.top();
            last.tokens = Extent::new(last.tokens.start(), self.tokens.len());
        }
    }

    /// Drops the white space before each argument that is not in braces. This is the last step.
    #[inline(always)]
    pub fn trim(&mut self) {
        let mut arguments = self.arguments.all();
        while let [argument, rest @ ..] = arguments {
            if !argument.is_braced && !argument.tokens.is_empty() {
                self.tokens[argument.tokens.start()].spaced = false;
            }
            arguments = rest;
        }
    }
}

/// The argument at `first`, whose first brace is at `brace`, and the comma or the end after which the next one starts.
fn with_braces(tokens: &[Token], first: usize, brace: usize, found: &mut Split) -> (Bounds, usize) {
    let end = tokens.len();
    let mut depth = 0;
    let mut outside_braces = (first..end).filter(|&at| {
        depth += isize::from(tokens[at].kind == Kind::OpenBrace) - isize::from(tokens[at].kind == Kind::CloseBrace);
        depth == 0
    });
    let is_comma = |&at: &usize| tokens[at].kind == Kind::Comma;
    if tokens[first].kind != Kind::OpenBrace {
        // NASM starts another argument at a comma inside these braces, and yet lets this one run on: in `m a{b,c}`,
        // `%1` is `a{b,c}` and `%2` is `c}`.
        let bounds = Bounds::plain(first, outside_braces.find(is_comma).unwrap_or(end));
        return (bounds, (brace..end).find(is_comma).unwrap_or(end));
    }
    let closer = outside_braces.next().unwrap_or(end);
    let comma = (closer..end).find(is_comma).unwrap_or(end);
    if closer == end {
        found.problem = Some(Problem::error(Error::Unclosed { opener: "{", closer: "}" }).at(tokens[first].pos));
    } else if comma > closer + 1 {
        found.problem = Some(Problem::error(Error::TextAfterBraces).at(tokens[closer + 1].pos));
    }
    let ends_in_space = closer < end && tokens[closer].spaced;
    (Bounds { tokens: Extent::new(first + 1, closer), is_braced: true, ends_in_space }, comma)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lex::{Names, lex_at};
    use crate::preprocess::token::spell;
    use crate::source::Pos;

    fn arguments(text: &str, most: usize) -> String {
        let (mut names, mut list) = (Names::default(), ArgumentList::default());
        let mut line = Line::of(&lex_at(text.as_bytes(), Pos(0), &mut names));
        assert!(list.split(line.tokens(), 1).problem.is_none());
        list.adopt(&mut line);
        if list.len() > most {
            list.merge_into(most);
        }
        list.trim();
        let mut text = Vec::new();
        for index in 0..list.len() {
            spell(list.get(index).tokens, &names, &mut text);
            text.push(b'|');
        }
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn commas_part_the_arguments_outside_braces() {
        assert_eq!(arguments("m", 9), "");
        assert_eq!(arguments("m a b, { c,d},,", 9), "a b| c,d|||");
        assert_eq!(arguments("m a{b,c}", 9), "a{b,c}|c}|");
        assert_eq!(["m {a}", "m {a},", "m ,"].map(|text| arguments(text, 9)), ["a|", "a||", "||"]);
    }

    #[test]
    fn the_last_argument_can_take_the_rest() {
        assert_eq!(arguments("m a, b, c", 2), "a|b, c|");
        assert_eq!(arguments("m a, {b}, c", 2), "a|b|");
    }
}
