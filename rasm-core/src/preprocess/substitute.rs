//! The first step on a line: a multi-line macro's arguments and local names, and `%[…]`.

use std::io::Write;

use super::buffer::{Range, Tokens};
use super::code::argument_number;
use super::directive::{Definer, Directive};
use super::errors::{Error, Warning};
use super::multi::Call;
use super::paste::Paste;
use super::table::NONE;
use super::{Outcome, Run};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Name, Token};
use crate::limits::Limit;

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
    opener: Token,
    /// Where its tokens start in the output.
    start: usize,
    open_brackets: usize,
}

impl Run<'_, '_> {
    /// Replaces `out` with stored tokens, substituted and pasted.
    pub(super) fn substitute(&mut self, tokens: Range, out: &mut Tokens) -> Outcome {
        out.clear();
        let call = self.pp.frames.top().call;
        let most = self.cx.limits.get(Limit::MacroTokens) as usize;
        let mut indirections: Vec<Indirection> = Vec::new();
        let mut depth = 0;
        let mut next = tokens.start as usize;
        while next < tokens.end as usize {
            let token = self.pp.code.tokens[next];
            next += 1;
            match token.kind {
                Kind::Argument if call != NONE => {
                    out.space |= token.spaced;
                    self.push_argument(call as usize, token.name.0 as usize, out);
                }
                Kind::OwnName if call == NONE => out.push(token),
                Kind::Argument | Kind::Parameter | Kind::MacroLocal | Kind::OwnName => {
                    out.space |= token.spaced;
                    self.push_from_call(call, token, out).map_err(|problem| problem.at(token.pos))?;
                }
                Kind::OpenIndirection => {
                    let opener = Token { spaced: token.spaced | std::mem::take(&mut out.space), ..token };
                    indirections.push(Indirection { opener, start: out.buffer.len, open_brackets: 0 });
                    depth += 1;
                }
                Kind::OpenBracket if depth > 0 => {
                    indirections[depth - 1].open_brackets += 1;
                    out.push(token);
                }
                Kind::CloseBracket if depth > 0 && indirections[depth - 1].open_brackets > 0 => {
                    indirections[depth - 1].open_brackets -= 1;
                    out.push(token);
                }
                Kind::CloseBracket if depth > 0 => {
                    depth -= 1;
                    self.close_indirection(indirections.remove(depth), out)?;
                }
                _ => out.push(token),
            }
            if out.buffer.len > most {
                return Err(self.too_many_tokens());
            }
        }
        while depth > 0 {
            depth -= 1;
            self.warn(WarningClass::PpOpenBrackets, Warning::OpenIndirection, indirections[depth].opener.pos);
            self.close_indirection(indirections.remove(depth), out)?;
        }
        if out.has_seam {
            self.paste(out, Paste::AfterSubstitution)?;
        }
        if out.space {
            self.paste_with_nothing(out);
        }
        Ok(())
    }

    /// Drops a `%+` before an empty argument that ends the line. In a `%define` it waits for what follows the use.
    fn paste_with_nothing(&mut self, line: &mut Tokens) {
        while let [_, .., Token { kind: Kind::Paste, .. }] = line.all()
            && !matches!(self.directive_of(line.all()), Some(Directive::Define(Definer::Verbatim, _)))
        {
            line.truncate(line.buffer.len - 1);
            line.space = false;
        }
    }

    fn close_indirection(&mut self, indirection: Indirection, out: &mut Tokens) -> Outcome {
        let (mut inner, mut expanded) = (Tokens::default(), Tokens::default());
        inner.extend(&out.all()[indirection.start..]);
        self.paste(&mut inner, Paste::AfterSubstitution)?;
        self.expand(inner.all(), &mut expanded)?;
        // In NASM, macros that expand to nothing at all leave a space, so `a%[EMPTY]b` is not pasted.
        let space_follows = out.space || expanded.space || (inner.buffer.len > 0 && expanded.buffer.len == 0);
        out.truncate(indirection.start);
        out.space = indirection.opener.spaced;
        out.extend(expanded.all());
        out.space |= space_follows;
        self.charge(expanded.buffer.len / 8)
    }

    /// Adds an argument of a call, counted from 0 as it is rotated. Past the last there is nothing.
    #[inline(always)]
    fn push_argument(&mut self, call: usize, index: usize, out: &mut Tokens) {
        let Call { first_argument, count, rotation, .. } = self.pp.calls[call];
        if index < count {
            let rotated = if index + rotation < count { index + rotation } else { index + rotation - count };
            let argument = self.pp.arguments[first_argument + rotated];
            let mut next = argument.tokens.start as usize;
            while next < argument.tokens.end as usize {
                out.push(self.pp.argument_tokens[next]);
                next += 1;
            }
            out.space |= argument.space_follows;
        }
    }

    /// Adds what any other token that refers to the current call stands for.
    fn push_from_call(&mut self, index: u32, token: Token, out: &mut Tokens) -> Outcome {
        if index == NONE {
            return Err(Problem::error(Error::Outside { token: self.show(token), construct: "a multi-line macro" }));
        }
        let call = self.pp.calls[index as usize];
        let identifier = |name| Token { kind: Kind::Identifier, spaced: false, name, pos: token.pos };
        match self.cx.names.text(token.name) {
            b"%0" => out.push(self.number(call.count as u64, token.pos)),
            b"%00" => out.extend(call.label.as_slice()),
            b"%?" => out.push(identifier(call.name)),
            b"%??" => out.push(identifier(self.pp.multis[call.definition].name)),
            [b'%', b'%', ..] => out.push(identifier(self.local_name(call.unique, token.name, 2))),
            [b'%', operand @ ..] if operand.contains(&b':') => {
                let (first, last) = argument_range(operand, call.count).ok_or_else(|| {
                    Problem::error(Error::RangeOutside { token: self.show(token), count: call.count })
                })?;
                for step in 0..=first.abs_diff(last) {
                    if step > 0 {
                        out.push(self.token(Kind::Comma, b",", token.pos));
                    }
                    self.push_argument(index as usize, if first < last { first + step } else { first - step }, out);
                }
            }
            [b'%', sign @ (b'+' | b'-'), digits @ ..] if argument_number(digits).is_some() => {
                let (inverted, number) = (*sign == b'-', argument_number(digits).unwrap_or(1));
                let mut argument = Tokens::default();
                self.push_argument(index as usize, number as usize - 1, &mut argument);
                out.push(identifier(self.condition_code(token, argument.all(), inverted)?));
            }
            _ => return Err(Problem::error(Error::BadParameter { token: self.show(token) })),
        }
        Ok(())
    }

    /// The name that `%%name` or `%$name` has in the call or context numbered `unique`, given its sigil's length.
    pub(super) fn local_name(&mut self, unique: u64, name: Name, sigil: usize) -> Name {
        let text = &mut self.pp.spelling;
        text.clear();
        // Writing to a vector cannot fail.
        let _ = write!(text, "..@{unique}.");
        text.extend_from_slice(&self.cx.names.text(name)[sigil..]);
        self.cx.names.intern(text)
    }

    fn condition_code(&mut self, parameter: Token, argument: &[Token], inverted: bool) -> Outcome<Name> {
        let code = match argument {
            [code] | [code, Token { kind: Kind::Comma, .. }, ..] => self.cx.names.show(self.cx.names.folded(code.name)),
            _ => String::new(),
        };
        let inverse =
            INVERSES.iter().flat_map(|&(one, other)| [(one, other), (other, one)]).find(|pair| pair.0 == code);
        let is_counter_test = matches!(&*code, "cxz" | "ecxz" | "rcxz");
        match inverse {
            Some((_, inverse)) if inverted => Ok(self.cx.names.intern(inverse.as_bytes())),
            None if is_counter_test && inverted => Err(Problem::error(Error::NoInverse { code })),
            None if !is_counter_test => {
                let text = String::from_utf8_lossy(&self.text_of(argument)?).into();
                let problem = Problem::error(Error::NotCondition { token: self.show(parameter), argument: text });
                Err(problem.at(argument.first().unwrap_or(&parameter).pos))
            }
            _ => Ok(self.cx.names.intern(code.as_bytes())),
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
