//! Works out the preprocessor's functions, such as `%eval()` and `%isdef()`, and macros such as `__?LINE?__`.

use super::macros::{Invocation, SingleArgument};
use super::{Expander, are_identical, strings};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token};
use crate::preprocess::Outcome;
use crate::preprocess::budget::TEXT_COST;
use crate::preprocess::directive::{Case, Definer};
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::function::MacroFunction;
use crate::preprocess::line::Line;
use crate::preprocess::standard::Computed;
use crate::preprocess::table::{NumberStyle, SingleKind};
use crate::source::Pos;

type Arguments<'a> = &'a [Vec<Token>];

impl Expander<'_, '_> {
    /// What a function or a computed macro stands for, before that is expanded in its turn.
    pub(super) fn call_function(&mut self, invocation: Invocation) -> Outcome<Line> {
        self.session.charge(TEXT_COST)?;
        let (mut out, pos) = (Line::default(), invocation.name.pos);
        match self.macros.single(invocation.single).header().kind {
            SingleKind::Computed(computed) => out.push(self.compute(computed, pos)?),
            SingleKind::Function(function) => {
                if let MacroFunction::Is(_) | MacroFunction::Like(Definer::Quoted) = function {
                    self.merge_arguments(invocation.first_argument);
                }
                let mut arguments = Vec::new();
                for index in invocation.first_argument..self.scratch.expansions.arguments.len() {
                    let argument = self.strip(self.scratch.expansions.arguments[index].tokens);
                    arguments.push(self.scratch.expansions.argument_tokens.slice(argument).to_vec());
                }
                self.nested(|this| this.apply(function, &arguments, pos, &mut out))?;
            }
            SingleKind::Text | SingleKind::Alias => {}
        }
        Ok(out)
    }

    fn apply(&mut self, function: MacroFunction, arguments: Arguments<'_>, pos: Pos, out: &mut Line) -> Outcome {
        let first = &*arguments[0];
        let nth = |index: usize| arguments.get(index).map_or(&[][..], Vec::as_slice);
        let number = match function {
            MacroFunction::Absolute => self.value_of(first)?.unsigned_abs(),
            MacroFunction::Count => arguments.len() as u64,
            MacroFunction::Is(condition) => u64::from(self.holds(condition, first, false)? == Some(true)),
            MacroFunction::Find(case) => self.find(arguments, case)? as u64,
            MacroFunction::Choose => {
                return self.value_of(first).map(|value| out.extend(nth(if value != 0 { 1 } else { 2 })));
            }
            MacroFunction::Select => return self.select(arguments, pos, out),
            MacroFunction::SelectByBits => {
                let index = self.session.mode().trailing_zeros() as usize - 4;
                out.extend(nth(index.min(arguments.len() - 1)));
                return Ok(());
            }
            MacroFunction::Null => return Ok(()),
            MacroFunction::Evaluate | MacroFunction::Hexadecimal | MacroFunction::Ordinals => {
                return self.list_numbers(function, arguments, pos, out);
            }
            MacroFunction::Map => return self.map(arguments, pos, out),
            MacroFunction::Like(Definer::Quoted) => {
                let mut line = Line::of(first);
                self.expand_leaving_a_space(&mut line)?;
                let text = self.full_text_of(&line)?;
                return self.session.string(&text, pos).map(|string| out.push(string));
            }
            MacroFunction::Like(definer) => {
                let mut strings = Vec::new();
                for argument in arguments {
                    let contents = self.string_of(argument)?;
                    strings.push(self.session.string(&contents, pos)?);
                }
                return self.string_directive(definer, &strings, false, pos, out);
            }
            _ => {
                let contents = self.make_string(function, arguments)?;
                return self.session.string(&contents, pos).map(|string| out.push(string));
            }
        };
        out.push(self.session.number(number, pos));
        Ok(())
    }

    /// The contents of the string that a function gives.
    fn make_string(&mut self, function: MacroFunction, arguments: Arguments<'_>) -> Outcome<Vec<u8>> {
        let given = || arguments.iter().filter(|argument| !argument.is_empty());
        let mut contents = Vec::new();
        match function {
            MacroFunction::Number => {
                let (value, digits) = (self.value_of(&arguments[0])?, self.value_or(arguments, 1, -1)?);
                if digits.unsigned_abs() > strings::MOST_DIGITS + 1 {
                    return Err(Problem::error(Error::TooManyDigits { digits }));
                }
                let base = self.value_or(arguments, 2, 10)?;
                contents =
                    strings::spell_number(value as u64, digits, base).ok_or(Problem::error(Error::BadBase { base }))?;
            }
            MacroFunction::Substring => {
                let text = self.string_of(&arguments[0])?;
                contents =
                    strings::substring(&text, self.value_of(&arguments[1])?, self.value_or(arguments, 2, -1)?).into();
            }
            MacroFunction::Characters => {
                for argument in given() {
                    let value = self.value_of(argument)?;
                    if !(-128..=255).contains(&value) {
                        self.session.warn(WarningClass::NumberOverflow, Warning::NotAByte { value }, argument[0].pos);
                    }
                    contents.push(value as u8);
                }
            }
            MacroFunction::BytesToHexadecimal => {
                let separator = arguments.get(1).map_or(Ok(Vec::new()), |argument| self.string_of(argument))?;
                let bytes = self.string_of(&arguments[0])?;
                self.session.check_growth(0, bytes.len().saturating_mul(2 + separator.len()))?;
                contents =
                    bytes.iter().map(|byte| format!("{byte:02x}").into_bytes()).collect::<Vec<_>>().join(&*separator);
            }
            MacroFunction::HexadecimalToBytes => {
                for argument in given() {
                    let text = self.string_of(argument)?;
                    let error =
                        || Problem::error(Error::NotHexadecimal { text: String::from_utf8_lossy(&text).into() });
                    contents.extend(strings::from_hexadecimal(&text).ok_or_else(error)?);
                }
            }
            MacroFunction::Environment => {
                let name = self.string_of(&arguments[0])?;
                contents = match (self.session.cx.variable(&name), arguments.get(1)) {
                    (None, Some(default)) => self.string_of(default)?,
                    (value, _) => value.unwrap_or_default(),
                };
            }
            _ => {
                contents = self.string_of(&arguments[0])?;
                self.session.note_dependency(&contents);
            }
        }
        Ok(contents)
    }

    fn list_numbers(&mut self, function: MacroFunction, arguments: Arguments<'_>, pos: Pos, out: &mut Line) -> Outcome {
        let values: Vec<i64> = if let MacroFunction::Ordinals = function {
            let text = self.string_of(&arguments[0])?;
            let (start, length) = (self.value_or(arguments, 1, 1)?, self.value_or(arguments, 2, 1)?);
            strings::substring(&text, start, length).iter().map(|&byte| byte.into()).collect()
        } else {
            arguments.iter().map(|argument| self.value_of(argument)).collect::<Outcome<_>>()?
        };
        let style = match function {
            MacroFunction::Hexadecimal => NumberStyle { is_unsigned: true, radix_letter: Some(b'x') },
            _ => NumberStyle::default(),
        };
        for (index, value) in values.into_iter().enumerate() {
            if index > 0 {
                out.push(self.session.token(Kind::Comma, b",", pos));
            }
            self.push_styled(value, style, pos, out);
        }
        Ok(())
    }

    fn select(&mut self, arguments: Arguments<'_>, pos: Pos, out: &mut Line) -> Outcome {
        let selector = self.value_of(&arguments[0])?;
        match usize::try_from(selector).ok().filter(|&index| index > 0).and_then(|index| arguments.get(index)) {
            Some(chosen) => out.extend(chosen),
            None => self.session.warn(
                WarningClass::PpSelRange,
                Warning::SelectorOutside { selector, count: arguments.len() - 1 },
                pos,
            ),
        }
        Ok(())
    }

    /// The place of the first argument among the others, or 0.
    fn find(&mut self, arguments: Arguments<'_>, case: Case) -> Outcome<usize> {
        let wanted = self.expanded(&arguments[0])?;
        for (index, candidate) in arguments.iter().enumerate().skip(1) {
            let candidate = self.expanded(candidate)?;
            if are_identical(wanted.tokens(), candidate.tokens(), case, &self.session.cx.names) {
                return Ok(index);
            }
        }
        Ok(0)
    }

    /// `%map(name:(fixed):group, arguments…)` calls a macro for each group of arguments.
    fn map(&mut self, arguments: Arguments<'_>, pos: Pos, out: &mut Line) -> Outcome {
        let (token, fixed, group) = self.map_operand(&arguments[0])?;
        let (name, count) = (self.name_of(token)?, fixed.len().saturating_add(group));
        let single = self.macros.find_single(name, self.session.cx, |header| header.takes(count));
        let single =
            single.ok_or_else(|| Problem::error(Error::NoMacroToMap { name: self.session.show(token), count }))?;
        if !(arguments.len() - 1).is_multiple_of(group) {
            return Err(Problem::error(Error::UnevenGroups { count: arguments.len() - 1, group }));
        }
        let comma = self.session.token(Kind::Comma, b",", pos);
        for (index, varying) in arguments[1..].chunks(group).enumerate() {
            out.extend(&[comma][..index.min(1)]);
            let invocation = self.scratch.expansions.invocation(single, Token { spaced: false, ..token });
            for argument in fixed.iter().chain(varying) {
                let extent = self.add_argument_tokens(argument)?;
                self.scratch.expansions.arguments.push(SingleArgument::bare(extent));
                // A greedy parameter takes all that lies between its first argument and its last.
                self.add_argument_tokens(&[comma])?;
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
                _ => return Err(self.session.expected("a group size of at least 1", size)),
            },
            _ => return Err(self.session.expected("`:`", rest)),
        };
        Ok((name, fixed, group))
    }

    fn value_of(&mut self, argument: &[Token]) -> Outcome<i64> {
        let expanded = self.expanded(argument)?;
        self.evaluate_argument(expanded.tokens())
    }

    fn value_or(&mut self, arguments: Arguments<'_>, index: usize, default: i64) -> Outcome<i64> {
        arguments
            .get(index)
            .filter(|argument| !argument.is_empty())
            .map_or(Ok(default), |argument| self.value_of(argument))
    }

    fn compute(&mut self, computed: Computed, pos: Pos) -> Outcome<Token> {
        let session = &mut self.session;
        let number = match computed {
            Computed::Bits => session.mode(),
            Computed::Pass => session.assembler.pass() as u64,
            Computed::Pointer => {
                let size = [&b"word"[..], b"dword", b"qword"][session.mode() as usize / 32];
                return Ok(session.token(Kind::Identifier, size, pos));
            }
            Computed::Line | Computed::File => {
                let origin = session.origin();
                let (path, line) = session.cx.sources.line_of(origin);
                if let Computed::File = computed {
                    return session.string(path.as_os_str().as_encoded_bytes(), pos);
                }
                line.into()
            }
        };
        Ok(session.number(number, pos))
    }
}
