//! Works out the tests of `%if` and its relatives.

use super::Expander;
use crate::diagnostic::Problem;
use crate::lex::{self, Kind, Names, Token};
use crate::preprocess::Outcome;
use crate::preprocess::directive::{Case, Condition, Directive, Test};
use crate::preprocess::errors::Error;
use crate::preprocess::line::Line;
use crate::preprocess::standard::Package;
use crate::preprocess::table::Arity;

impl Expander<'_, '_> {
    /// Whether a condition holds. With `None`, no branch is taken.
    pub fn holds(&mut self, condition: Condition, operands: &[Token], ends_in_space: bool) -> Outcome<Option<bool>> {
        let is_true = match condition.test {
            Test::Ignored => return Ok(None),
            Test::Expression => self.evaluate(operands)? != 0,
            Test::Defined | Test::DefinedAlias if operands.is_empty() && ends_in_space => {
                return Err(self.session.expected("a name", operands));
            }
            Test::Defined => self.any_name(operands, Self::is_defined)?,
            Test::DefinedAlias => self.any_name(operands, Self::is_alias)?,
            Test::Context => self.is_any_context(operands)?,
            Test::Macro => self.would_clash(operands)?,
            test => {
                let mut expanded = self.expanded(operands)?;
                expanded.add_space(ends_in_space);
                let is_true = self.test_expanded(test, &expanded)?;
                self.scratch.return_line(expanded);
                is_true
            }
        };
        Ok(Some(is_true != condition.negated))
    }

    fn any_name(&mut self, mut names: &[Token], test: fn(&mut Self, Token) -> Outcome<bool>) -> Outcome<bool> {
        while let [name, rest @ ..] = names {
            if !matches!(name.kind, Kind::Identifier | Kind::ContextLocal) {
                return Err(self.session.expected("a name", names));
            } else if test(self, *name)? {
                return Ok(true);
            }
            names = rest;
        }
        Ok(false)
    }

    fn is_defined(&mut self, token: Token) -> Outcome<bool> {
        let name = self.target_of(token)?;
        Ok(self.macros.newest_single(name, self.session.cx).is_some())
    }

    fn is_alias(&mut self, token: Token) -> Outcome<bool> {
        let name = self.name_of(token)?;
        Ok(self.macros.is_alias(name, self.session.cx))
    }

    /// `%ifctx`. Unlike `%ifdef`, it checks the names after one that matches.
    fn is_any_context(&self, names: &[Token]) -> Outcome<bool> {
        if let Some(&other) = names.iter().find(|name| name.kind != Kind::Identifier) {
            return Err(self.session.expected("a context's name", &[other]));
        }
        let caseless = |name| self.session.cx.names.caseless(name);
        let innermost = self.contexts.innermost().and_then(|context| context.name).map(caseless);
        Ok(names.iter().any(|name| innermost == Some(caseless(name.name))))
    }

    /// `%ifmacro`: whether defining the macro would clash with one that exists.
    fn would_clash(&mut self, operands: &[Token]) -> Outcome<bool> {
        let (name, rest) = self.multi_name(operands)?;
        let expanded = self.expanded(rest)?;
        let (arity, rest) = if expanded.is_empty() { (Arity::ANY, &[][..]) } else { self.arity(expanded.tokens())? };
        self.session.ignore(rest);
        let multis = self.macros.multis(name.name, self.session.cx);
        self.session.charge(multis.len())?;
        Ok(multis.iter().any(|multi| multi.is_named(name.name) && multi.arity().overlaps(arity)))
    }

    /// The tests that look at their operands after expansion.
    fn test_expanded(&mut self, test: Test, operands: &Line) -> Outcome<bool> {
        let (mut tokens, session) = (operands.tokens(), &mut self.session);
        Ok(match test {
            Test::Identical(case) => self.are_halves_identical(operands, case)?,
            Test::Number => {
                while let [Token { kind: Kind::Plus | Kind::Minus, .. }, rest @ ..] = tokens {
                    tokens = rest;
                }
                matches!(tokens, [first, ..] if matches!(first.kind, Kind::Integer) || ends_in_point(*first, &session.cx.names))
            }
            Test::Identifier => matches!(tokens, [Token { kind: Kind::Identifier, .. }, ..]),
            Test::String => matches!(tokens, [Token { kind: Kind::String, .. }, ..]),
            Test::Token => matches!(tokens, [only] if !ends_in_point(*only, &session.cx.names)),
            Test::Empty => tokens.is_empty(),
            Test::Environment => {
                let mut is_set = false;
                for &token in tokens {
                    let name = match token.kind {
                        Kind::Environment => session.environment_name(token),
                        _ => session.word_or_string(&[token], "a variable's name")?,
                    };
                    is_set |= session.cx.variable(&name).is_some();
                }
                is_set
            }
            Test::File => session.find_file(&session.leading_string(tokens)?.0)?.is_some(),
            Test::Directive => is_directive(&session.word_or_string(tokens, "a directive's name")?),
            _ => {
                let package = Package::named(&session.word_or_string(tokens, "a package's name")?);
                package.is_some_and(|it| matches!(test, Test::Usable) || session.settings.packages.contains(&it))
            }
        })
    }

    /// `%ifidn`. NASM stops comparing when either side runs out, so white space after either makes them differ.
    /// That is why two empty arguments are not identical.
    fn are_halves_identical(&mut self, operands: &Line, case: Case) -> Outcome<bool> {
        let (tokens, names) = (operands.tokens(), &self.session.cx.names);
        let comma = next_comma(tokens, 0);
        if comma == tokens.len() {
            return Err(self.session.expected("two texts with a comma between them", &[]));
        }
        // A second comma is only noticed if the comparison gets that far.
        let second = next_comma(tokens, comma + 1);
        let length = second - comma - 1;
        if second < tokens.len()
            && (length < comma || length == comma && tokens[comma].spaced)
            && are_identical(&tokens[..length], &tokens[comma + 1..second], case, names)
        {
            return Err(Problem::error(Error::SecondComma).at(tokens[second].pos));
        }
        Ok(tokens.len() == 2 * comma + 1
            && !tokens[comma].spaced
            && !operands.ends_in_space()
            && are_identical(&tokens[..comma], &tokens[comma + 1..], case, names))
    }
}

/// The index of the first comma from `next` on, or else the end.
#[inline(always)]
fn next_comma(tokens: &[Token], mut next: usize) -> usize {
    while next < tokens.len() && !matches!(tokens[next].kind, Kind::Comma) {
        next += 1;
    }
    next
}

/// NASM's preprocessor reads `1.` as an integer and a name.
#[inline(always)]
fn ends_in_point(token: Token, names: &Names) -> bool {
    matches!(token.kind, Kind::Float) && names.text(token.name).ends_with(b".")
}

/// Whether two texts have the same tokens. Strings count by their contents.
pub(in crate::preprocess) fn are_identical(mut left: &[Token], mut right: &[Token], case: Case, names: &Names) -> bool {
    while let ([one, left_rest @ ..], [other, right_rest @ ..]) = (left, right) {
        let is_same = match (one.kind, other.kind, case) {
            _ if one.name.0 == other.name.0 => true,
            (Kind::String, Kind::String, _) => {
                let [one, other] = [one, other].map(|token| lex::unquote(names.text(token.name)).unwrap_or_default());
                one == other || (case == Case::Insensitive && one.eq_ignore_ascii_case(&other))
            }
            (.., Case::Insensitive) => names.caseless(one.name) == names.caseless(other.name),
            (.., Case::Sensitive) => false,
        };
        if !is_same {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}

fn is_directive(name: &[u8]) -> bool {
    const OF_ASSEMBLER: &str = "absolute bits common cpu default extern float global list pragma required sectalign \
        section segment static warning db dw dd dq dt do dy dz resb resw resd resq rest reso resy resz equ incbin";
    match &*name.to_ascii_lowercase() {
        [b'%', name @ ..] => Directive::named(name).is_some(),
        name => OF_ASSEMBLER.split(' ').any(|known| known.as_bytes() == name),
    }
}
