//! The first step on a line: a multi-line macro's arguments and local names, and `%[…]`.

use super::Expander;
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Name, Token};
use crate::preprocess::Outcome;
use crate::preprocess::body::argument_index;
use crate::preprocess::budget::check_length;
use crate::preprocess::directive::{Definer, Directive};
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::input::Call;
use crate::preprocess::kinds::Kinds;
use crate::preprocess::line::Line;
use crate::preprocess::paste::Paste;
use crate::preprocess::token::Lexeme;

/// Condition codes with their inverses.
const INVERSES: [(&str, &str); 15] = [
    ("a", "na"),
    ("ae", "nae"),
    ("b", "nb"),
    ("be", "nbe"),
    ("c", "nc"),
    ("e", "ne"),
    ("g", "ng"),
    ("ge", "nge"),
    ("l", "nl"),
    ("le", "nle"),
    ("o", "no"),
    ("p", "np"),
    ("pe", "po"),
    ("s", "ns"),
    ("z", "nz"),
];

/// An open `%[`.
struct Indirection {
    is_spaced: bool,
    opener: Token,
    /// Where its tokens start in the output.
    start: usize,
    open_brackets: usize,
}

impl Expander<'_, '_> {
    /// Replaces `out` with `tokens`, substituted and pasted.
    pub fn substitute(&mut self, mut tokens: &[Token], out: &mut Line) -> Outcome {
        out.clear();
        let call = self.session.inputs.call();
        while let [token, rest @ ..] = tokens {
            if let Kind::OpenIndirection = token.kind {
                self.substitute_indirections(tokens, out)?;
                break;
            }
            self.substitute_token(*token, call, out)?;
            tokens = rest;
        }
        if out.may_fuse() {
            self.paste(out, Paste::AfterSubstitution)?;
        }
        if out.ends_in_space() {
            self.paste_with_nothing(out);
        }
        Ok(())
    }

    #[inline(always)]
    fn substitute_token(&mut self, token: Token, call: Option<&Call>, out: &mut Line) -> Outcome {
        if !Kinds::SUBSTITUTED.has(token.kind) {
            out.push(token);
            return Ok(());
        }
        out.add_space(token.spaced);
        match call {
            Some(call) if matches!(token.kind, Kind::Argument) => call.append_argument(token.argument(), out),
            _ => self.push_from_call(call, token, out).map_err(|problem| problem.at(token.pos))?,
        }
        check_length(out.len() as u64, &self.session.cx.limits)
    }

    /// Goes on with a line from its first `%[`.
    fn substitute_indirections(&mut self, tokens: &[Token], out: &mut Line) -> Outcome {
        let mut open: Vec<Indirection> = Vec::new();
        for &token in tokens {
            match (token.kind, open.last_mut()) {
                (Kind::OpenIndirection, _) => {
                    let is_spaced = out.take_space() || token.spaced;
                    open.push(Indirection { is_spaced, opener: token, start: out.len(), open_brackets: 0 });
                    continue;
                }
                (Kind::OpenBracket, Some(innermost)) => innermost.open_brackets += 1,
                (Kind::CloseBracket, Some(Indirection { open_brackets: open @ 1.., .. })) => *open -= 1,
                (Kind::CloseBracket, Some(innermost)) => {
                    self.close_indirection(innermost, out)?;
                    open.pop();
                    continue;
                }
                _ => {}
            }
            self.substitute_token(token, self.session.inputs.call(), out)?;
        }
        open.iter().rev().try_for_each(|unclosed| {
            self.session.warn(WarningClass::PpOpenBrackets, Warning::OpenIndirection, unclosed.opener.pos);
            self.close_indirection(unclosed, out)
        })
    }

    fn close_indirection(&mut self, indirection: &Indirection, out: &mut Line) -> Outcome {
        let mut inner = self.scratch.take_line();
        inner.extend(&out.tokens()[indirection.start..]);
        self.paste(&mut inner, Paste::AfterSubstitution)?;
        self.expand_leaving_a_space(&mut inner)?;
        let ends_in_space = out.ends_in_space() || inner.ends_in_space();
        out.truncate(indirection.start);
        out.add_space(indirection.is_spaced);
        out.extend(inner.tokens());
        out.add_space(ends_in_space);
        self.session.charge(inner.len() / 8)?;
        self.scratch.return_line(inner);
        check_length(out.len() as u64, &self.session.cx.limits)
    }

    /// Drops a `%+` before an empty argument that ends the line. In a `%define` it waits for what follows the use.
    fn paste_with_nothing(&mut self, line: &mut Line) {
        while let [first, .., Token { kind: Kind::Paste, .. }] = *line.tokens() {
            let directive = self.macros.directive(first.name, self.session.cx);
            if matches!(directive, Some(Directive::Define(Definer::Verbatim, _))) {
                return;
            }
            line.truncate(line.len() - 1);
        }
    }

    /// Adds what a token that refers to the current call stands for.
    fn push_from_call(&mut self, call: Option<&Call>, token: Token, out: &mut Line) -> Outcome {
        let session = &mut self.session;
        let Some(call) = call else {
            if let Kind::OwnName = token.kind {
                out.push(token);
                return Ok(());
            }
            return Err(Problem::error(Error::Outside { token: session.show(token), construct: "a multi-line macro" }));
        };
        if let Kind::MacroLocal = token.kind {
            out.push(session.speller.local(call.serial(), token.name, &mut session.cx.names).at(token.pos));
            return Ok(());
        }
        let identifier = |name| Lexeme::identifier(name).at(token.pos);
        match session.cx.names.text(token.name) {
            b"%0" => out.push(session.number(call.count() as u64, token.pos)),
            b"%00" => out.extend(call.label().filter(|_| call.definition().takes_label()).as_slice()),
            b"%?" => out.push(identifier(call.name())),
            b"%??" => out.push(identifier(call.definition().name())),
            [b'%', range @ ..] if range.contains(&b':') => {
                let (first, last) = argument_range(range, call.count()).ok_or_else(|| {
                    Problem::error(Error::RangeOutside { token: session.show(token), count: call.count() })
                })?;
                for step in 0..=first.abs_diff(last) {
                    if step > 0 {
                        out.push(session.token(Kind::Comma, b",", token.pos));
                    }
                    call.append_argument(if first < last { first + step } else { first - step }, out);
                }
            }
            [b'%', sign @ (b'+' | b'-'), digits @ ..] if argument_index(digits).is_some() => {
                let (is_inverted, argument) =
                    (*sign == b'-', call.argument(argument_index(digits).unwrap_or(0) as usize).tokens);
                out.push(identifier(self.condition_code(token, argument, is_inverted)?));
            }
            _ => return Err(Problem::error(Error::BadParameter { token: session.show(token) })),
        }
        Ok(())
    }

    fn condition_code(&mut self, parameter: Token, argument: &[Token], is_inverted: bool) -> Outcome<Name> {
        let names = &mut self.session.cx.names;
        let code = match argument {
            [code] | [code, Token { kind: Kind::Comma, .. }, ..] => names.show(code.name).to_ascii_lowercase(),
            _ => String::new(),
        };
        let inverse =
            INVERSES.iter().flat_map(|&(one, other)| [(one, other), (other, one)]).find(|pair| pair.0 == code);
        let is_counter_test = matches!(&*code, "cxz" | "ecxz" | "rcxz");
        match inverse {
            Some((_, inverse)) if is_inverted => Ok(names.intern(inverse.as_bytes())),
            None if is_counter_test && is_inverted => Err(Problem::error(Error::NoInverse { code })),
            None if !is_counter_test => {
                let text = String::from_utf8_lossy(&self.text_of(argument)?).into();
                let cause = Error::NotCondition { token: self.session.show(parameter), argument: text };
                Err(Problem::error(cause).at(argument.first().unwrap_or(&parameter).pos))
            }
            _ => Ok(names.intern(code.as_bytes())),
        }
    }
}

/// The indices that `first:last` names among `count` arguments. Negative numbers count from the end.
fn argument_range(text: &[u8], count: usize) -> Option<(usize, usize)> {
    let index = |number: &str| match number.trim().parse::<isize>().ok()? {
        number @ 1.. => Some(number as usize - 1).filter(|&index| index < count),
        0 => None,
        number => count.checked_sub(number.unsigned_abs()),
    };
    let (first, last) = std::str::from_utf8(text).ok()?.split_once(':')?;
    Some((index(first)?, index(last)?))
}
