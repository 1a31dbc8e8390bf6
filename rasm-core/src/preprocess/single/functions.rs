//! The preprocessor's functions, such as `%eval()` and `%isdef()`.

use super::expand::Invocation;
use super::{Meaning, NumberStyle};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token};
use crate::preprocess::budget::TEXT_COST;
use crate::preprocess::buffer::Tokens;
use crate::preprocess::directive::{Case, Condition, Definer, look_up};
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::{Outcome, Run, strings};
use crate::source::Pos;

#[derive(Clone, Copy)]
pub(in crate::preprocess) enum Function {
    Absolute,
    BytesToHexadecimal,
    Characters,
    Choose,
    Count,
    Depend,
    Evaluate,
    Find(Case),
    Hexadecimal,
    HexadecimalToBytes,
    Is(Condition),
    Map,
    Null,
    Number,
    Ordinals,
    Select,
    SelectByBits,
    Substring,
    Variable,
    /// The function does what a directive does with the same operands.
    Like(Definer),
}

const FUNCTIONS: &[(&str, Function)] = &[
    ("abs", Function::Absolute),
    ("b2hs", Function::BytesToHexadecimal),
    ("chr", Function::Characters),
    ("cond", Function::Choose),
    ("count", Function::Count),
    ("depend", Function::Depend),
    ("env", Function::Variable),
    ("eval", Function::Evaluate),
    ("find", Function::Find(Case::Sensitive)),
    ("findi", Function::Find(Case::Insensitive)),
    ("hex", Function::Hexadecimal),
    ("hs2b", Function::HexadecimalToBytes),
    ("map", Function::Map),
    ("null", Function::Null),
    ("num", Function::Number),
    ("ord", Function::Ordinals),
    ("pathsearch", Function::Like(Definer::Path)),
    ("sel", Function::Select),
    ("selbits", Function::SelectByBits),
    ("str", Function::Like(Definer::Quoted)),
    ("strcat", Function::Like(Definer::Concatenation)),
    ("strlen", Function::Like(Definer::Length)),
    ("substr", Function::Substring),
    ("tok", Function::Like(Definer::Unquoted)),
];

type Arguments<'a> = &'a [Vec<Token>];

impl Function {
    /// The function with this lower-case name, which lacks its `%`.
    pub fn named(name: &[u8]) -> Option<Function> {
        match name {
            [b'i', b's', suffix @ ..] => Condition::named(suffix).map(Function::Is),
            _ => look_up(FUNCTIONS, name),
        }
    }

    pub(super) fn takes(self, count: usize) -> bool {
        match self {
            Function::Absolute | Function::Depend => count == 1,
            Function::Like(Definer::Length | Definer::Unquoted | Definer::Path) => count == 1,
            Function::BytesToHexadecimal | Function::Variable => count <= 2,
            Function::Choose | Function::Substring => (2..=3).contains(&count),
            Function::Number | Function::Ordinals | Function::SelectByBits => count <= 3,
            Function::Select => count >= 2,
            _ => true,
        }
    }
}

impl Run<'_, '_> {
    /// What a function or a computed macro stands for, before that is expanded in its turn.
    pub(super) fn call_function(&mut self, invocation: Invocation) -> Outcome<Tokens> {
        self.pp.memo.is_recording = false;
        self.charge(TEXT_COST)?;
        let (mut out, pos) = (Tokens::default(), invocation.name.pos);
        match self.pp.singles[invocation.single].meaning {
            Meaning::Computed(computed) => out.push(self.compute(computed, pos)?),
            Meaning::Function(function) => {
                if let Function::Is(_) | Function::Like(Definer::Quoted) = function {
                    self.merge_arguments(invocation.first_argument);
                }
                let mut arguments = Vec::new();
                for index in invocation.first_argument..self.pp.expander.arguments.len {
                    let argument = self.strip(self.pp.expander.arguments[index]);
                    arguments.push(self.pp.expander.argument_tokens.slice(argument).to_vec());
                }
                self.nested(|run| run.apply(function, &arguments, pos, &mut out))?;
            }
            Meaning::Body | Meaning::Alias => {}
        }
        Ok(out)
    }

    fn apply(&mut self, function: Function, arguments: Arguments<'_>, pos: Pos, out: &mut Tokens) -> Outcome {
        let first = &*arguments[0];
        let nth = |index: usize| arguments.get(index).map_or(&[][..], Vec::as_slice);
        let number = match function {
            Function::Absolute => self.value_of(first)?.unsigned_abs(),
            Function::Count => arguments.len() as u64,
            Function::Is(condition) => u64::from(self.holds(condition, first, false)? == Some(true)),
            Function::Find(case) => self.find(arguments, case)? as u64,
            Function::Choose => {
                return self.value_of(first).map(|value| out.extend(nth(if value != 0 { 1 } else { 2 })));
            }
            Function::Select => return self.select(arguments, pos, out),
            Function::SelectByBits => {
                let index = self.mode().trailing_zeros() as usize - 4;
                out.extend(nth(index.min(arguments.len() - 1)));
                return Ok(());
            }
            Function::Null => return Ok(()),
            Function::Evaluate | Function::Hexadecimal | Function::Ordinals => {
                return self.list_numbers(function, arguments, pos, out);
            }
            Function::Map => return self.map(arguments, pos, out),
            Function::Like(Definer::Quoted) => return self.string_directive(Definer::Quoted, first, false, pos, out),
            Function::Like(definer) => {
                let mut strings = Vec::new();
                for argument in arguments {
                    let contents = self.string_of(argument)?;
                    strings.push(self.string(&contents, pos)?);
                }
                return self.string_directive(definer, &strings, false, pos, out);
            }
            _ => {
                let contents = self.make_string(function, arguments)?;
                return self.string(&contents, pos).map(|string| out.push(string));
            }
        };
        out.push(self.number(number, pos));
        Ok(())
    }

    /// The contents of the string that a function gives.
    fn make_string(&mut self, function: Function, arguments: Arguments<'_>) -> Outcome<Vec<u8>> {
        let given = || arguments.iter().filter(|argument| !argument.is_empty());
        let mut contents = Vec::new();
        match function {
            Function::Number => {
                let (value, digits) = (self.value_of(&arguments[0])?, self.value_or(arguments, 1, -1)?);
                if digits.unsigned_abs() > strings::MOST_DIGITS + 1 {
                    return Err(Problem::error(Error::TooManyDigits { digits }));
                }
                let base = self.value_or(arguments, 2, 10)?;
                contents =
                    strings::spell_number(value as u64, digits, base).ok_or(Problem::error(Error::BadBase { base }))?;
            }
            Function::Substring => {
                let text = self.string_of(&arguments[0])?;
                contents =
                    strings::substring(&text, self.value_of(&arguments[1])?, self.value_or(arguments, 2, -1)?).into();
            }
            Function::Characters => {
                for argument in given() {
                    let value = self.value_of(argument)?;
                    if !(-128..=255).contains(&value) {
                        self.warn(WarningClass::NumberOverflow, Warning::NotAByte { value }, argument[0].pos);
                    }
                    contents.push(value as u8);
                }
            }
            Function::BytesToHexadecimal => {
                let separator = arguments.get(1).map_or(Ok(Vec::new()), |argument| self.string_of(argument))?;
                let bytes = self.string_of(&arguments[0])?;
                self.check_length(bytes.len().saturating_mul(2 + separator.len()))?;
                contents =
                    bytes.iter().map(|byte| format!("{byte:02x}").into_bytes()).collect::<Vec<_>>().join(&*separator);
            }
            Function::HexadecimalToBytes => {
                for argument in given() {
                    let text = self.string_of(argument)?;
                    let error =
                        || Problem::error(Error::NotHexadecimal { text: String::from_utf8_lossy(&text).into() });
                    contents.extend(strings::from_hexadecimal(&text).ok_or_else(error)?);
                }
            }
            Function::Variable => {
                let name = self.string_of(&arguments[0])?;
                contents = match (self.cx.variable(&name), arguments.get(1)) {
                    (None, Some(default)) => self.string_of(default)?,
                    (value, _) => value.unwrap_or_default(),
                };
            }
            _ => {
                contents = self.string_of(&arguments[0])?;
                self.note_dependency(&contents);
            }
        }
        Ok(contents)
    }

    fn list_numbers(&mut self, function: Function, arguments: Arguments<'_>, pos: Pos, out: &mut Tokens) -> Outcome {
        let values: Vec<i64> = if let Function::Ordinals = function {
            let text = self.string_of(&arguments[0])?;
            let (start, length) = (self.value_or(arguments, 1, 1)?, self.value_or(arguments, 2, 1)?);
            strings::substring(&text, start, length).iter().map(|&byte| byte.into()).collect()
        } else {
            arguments.iter().map(|argument| self.value_of(argument)).collect::<Outcome<_>>()?
        };
        let style = match function {
            Function::Hexadecimal => NumberStyle { is_unsigned: true, radix_letter: Some(b'x') },
            _ => NumberStyle::default(),
        };
        for (index, value) in values.into_iter().enumerate() {
            if index > 0 {
                out.push(self.token(Kind::Comma, b",", pos));
            }
            self.push_styled(value, style, pos, out);
        }
        Ok(())
    }

    fn select(&mut self, arguments: Arguments<'_>, pos: Pos, out: &mut Tokens) -> Outcome {
        let selector = self.value_of(&arguments[0])?;
        match usize::try_from(selector).ok().filter(|&index| index > 0).and_then(|index| arguments.get(index)) {
            Some(chosen) => out.extend(chosen),
            None => self.warn(
                WarningClass::PpSelRange,
                Warning::SelectorOutside { selector, count: arguments.len() - 1 },
                pos,
            ),
        }
        Ok(())
    }

    /// The place of the first argument among the others, or 0.
    fn find(&mut self, arguments: Arguments<'_>, case: Case) -> Outcome<usize> {
        let wanted = self.expand_argument(&arguments[0])?;
        for (index, candidate) in arguments.iter().enumerate().skip(1) {
            let candidate = self.expand_argument(candidate)?;
            if self.are_identical(wanted.all(), candidate.all(), case) {
                return Ok(index);
            }
        }
        Ok(0)
    }

    /// `%map(name:(fixed):group, arguments…)` calls a macro for each group of arguments.
    fn map(&mut self, arguments: Arguments<'_>, pos: Pos, out: &mut Tokens) -> Outcome {
        let (token, fixed, group) = self.map_operand(&arguments[0])?;
        let (name, count) = (self.resolve_context(token)?, fixed.len().saturating_add(group));
        let single = self.find_single(name, |single| single.takes(count));
        let single = single.ok_or_else(|| Problem::error(Error::NoMacroToMap { name: self.show(token), count }))?;
        if !(arguments.len() - 1).is_multiple_of(group) {
            return Err(Problem::error(Error::UnevenGroups { count: arguments.len() - 1, group }));
        }
        let comma = self.token(Kind::Comma, b",", pos);
        for (index, varying) in arguments[1..].chunks(group).enumerate() {
            out.extend(&[comma][..index.min(1)]);
            let invocation = self.new_invocation(single, Token { spaced: false, ..token });
            for argument in fixed.iter().chain(varying) {
                let range = self.add_argument_tokens(argument)?;
                self.pp.expander.arguments.push(range);
                self.pp.expander.argument_tokens.push(comma);
            }
            self.invoke(invocation, out)?;
        }
        Ok(())
    }

    /// The macro's name, the fixed arguments and the size of a group.
    fn map_operand(&mut self, operand: &[Token]) -> Outcome<(Token, Vec<Vec<Token>>, usize)> {
        let (name, mut rest) = self.macro_name(operand)?;
        let mut fixed = Vec::new();
        if let [Token { kind: Kind::Colon, .. }, after @ ..] = rest {
            rest = after;
            if let Some((list, after)) = super::arguments::split_list(rest) {
                (fixed, rest) = (list, after);
            }
        }
        let group = match rest {
            [] | [Token { kind: Kind::Colon, .. }] => 1,
            [Token { kind: Kind::Colon, .. }, size @ ..] => match self.value_of(size)? {
                group @ 1.. => usize::try_from(group).unwrap_or(usize::MAX),
                _ => return Err(self.expected("a group size of at least 1", size)),
            },
            _ => return Err(self.expected("`:`", rest)),
        };
        Ok((name, fixed, group))
    }

    fn value_of(&mut self, argument: &[Token]) -> Outcome<i64> {
        let expanded = self.expanded(argument)?;
        self.evaluate_argument(expanded.all())
    }

    fn value_or(&mut self, arguments: Arguments<'_>, index: usize, default: i64) -> Outcome<i64> {
        arguments
            .get(index)
            .filter(|argument| !argument.is_empty())
            .map_or(Ok(default), |argument| self.value_of(argument))
    }

    /// The contents of an argument that is a string, or else its text.
    fn string_of(&mut self, argument: &[Token]) -> Outcome<Vec<u8>> {
        let expanded = self.expanded(argument)?;
        self.contents_or_text(expanded.all())
    }
}
