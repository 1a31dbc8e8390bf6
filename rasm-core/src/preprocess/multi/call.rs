//! Recognises a call of a multi-line macro, and binds its arguments.

use super::{Argument, Call, Multi, absorb_rest, is_braced, split, trim};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Name, Token};
use crate::limits::Limit;
use crate::preprocess::buffer::{Range, Tokens};
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::frames::{Input, Visibility};
use crate::preprocess::standard::Builtin;
use crate::preprocess::table::NONE;
use crate::preprocess::{Outcome, Run};
use crate::source::Step;

/// A macro that takes the arguments found, and how many of them it gets.
#[derive(Clone, Copy)]
struct Match {
    definition: usize,
    /// How many of the written arguments it gets.
    count: usize,
    takes_defaults: bool,
}

impl Run<'_, '_> {
    /// Starts the call that `line` makes, if it makes one. What is left in `line` is for the assembler.
    #[inline(always)]
    pub(in crate::preprocess) fn call_in(&mut self, line: &mut Tokens) -> Outcome {
        let (tokens, length) = (&line.buffer, line.buffer.len);
        if length == 0 || !matches!(tokens[0].kind, Kind::Identifier | Kind::ContextLocal) {
            return Ok(());
        }
        if self.may_call(tokens[0]) && self.call(line, 0)? {
            line.clear();
            return Ok(());
        }
        let after_label = if length > 1 && matches!(tokens[1].kind, Kind::Colon) { 2 } else { 1 };
        if after_label < length && self.may_call(tokens[after_label]) && self.call(line, after_label)? {
            let label = tokens[0];
            line.clear();
            if !self.pp.multis[self.pp.calls.top().definition].takes_label {
                line.push(label);
                line.push(self.token(Kind::Colon, b":", label.pos));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn may_call(&mut self, token: Token) -> bool {
        matches!(token.kind, Kind::Identifier) && self.family(token.name).multi != NONE
    }

    /// Calls the macro named at `line[at]`, unless none takes the arguments after it.
    fn call(&mut self, line: &Tokens, at: usize) -> Outcome<bool> {
        let name = line.buffer[at];
        let newest = self.family(name.name).multi;
        if self.enabled_multi(newest, name.name) == NONE {
            return Ok(false);
        }
        let pp = &mut *self.pp;
        let (first_token, first_argument) = (pp.argument_tokens.len, pp.arguments.len);
        pp.argument_tokens.extend(&line.all()[at + 1..]);
        let found = split(&mut pp.argument_tokens, first_token, &mut pp.arguments);
        let written = pp.arguments.len - first_argument;
        let chosen = match found.problem {
            Some(problem) => Err(problem),
            None => Ok(self.choose(name, written, found.has_empty_last, line.space)),
        };
        let Ok(Some(Match { definition, count, takes_defaults })) = chosen else {
            (self.pp.argument_tokens.len, self.pp.arguments.len) = (first_token, first_argument);
            return chosen.map(|_| false);
        };

        let multi = self.pp.multis[definition];
        if let (Visibility::Hidden, [Token { kind: Kind::Colon, .. }, ..]) = (multi.visibility, &line.all()[at + 1..]) {
            self.warn(WarningClass::Suspect, Warning::StandardMacroAsLabel { name: self.show(name) }, name.pos);
        }
        let pp = &mut *self.pp;
        // A dropped empty argument takes its comma along, unless the one before is empty too, or in braces. Then a
        // greedy macro finds the comma in its last argument, even if that is not the greedy one.
        let has_defaults = takes_defaults && count < multi.arity.least + multi.defaults.len();
        let keeps_comma = count < written && multi.arity.is_greedy && !has_defaults && {
            let last = pp.arguments[first_argument + count - 1];
            last.tokens.is_empty() || is_braced(last, &pp.argument_tokens, first_token)
        };
        if count < written && !keeps_comma {
            pp.argument_tokens.len -= 1;
        }
        pp.arguments.len = first_argument + count;
        if (count > multi.arity.most || keeps_comma) && multi.arity.most > 0 {
            let last = first_argument + multi.arity.most.min(count) - 1;
            absorb_rest(&mut pp.arguments, last, &pp.argument_tokens, first_token);
        } else if count > multi.arity.most {
            pp.arguments.len = first_argument;
        }
        trim(&pp.arguments, first_argument, &mut pp.argument_tokens, first_token);
        if takes_defaults {
            let given = self.pp.arguments.len;
            self.add_defaults(&multi, given - first_argument);
            // NASM counts the defaults that follow an empty last argument, but leaves them empty.
            if found.has_empty_last && count == written {
                (given..self.pp.arguments.len).for_each(|index| self.pp.arguments[index] = Argument::default());
            }
        }
        let (label, count) = (if at > 0 { Some(line.buffer[0]) } else { None }, self.pp.arguments.len - first_argument);
        let (name, unique) = (name.name, self.pp.next_unique());
        let (rotation, own_lines) = (0, Range::default());
        self.start(Call { definition, name, label, first_argument, first_token, count, rotation, unique, own_lines })?;
        Ok(true)
    }

    fn start(&mut self, call: Call) -> Outcome {
        self.pp.calls_from_line = if self.pp.calls.len == 0 { 1 } else { self.pp.calls_from_line + 1 };
        if self.pp.calls_from_line > self.cx.limits.get(Limit::MacroCalls) {
            return Err(self.cx.limits.exceeded(Limit::MacroCalls, "one line leads to too many macro calls"));
        }
        let Multi { body, visibility, .. } = self.pp.multis[call.definition];
        let step = if matches!(visibility, Visibility::Listed) {
            Step::Macro(call.name)
        } else {
            Step::UnlistedMacro(call.name)
        };
        self.enter(Input::Macro, body, Some(step), visibility)?;
        self.pp.multis[call.definition].active += 1;
        self.pp.calls.push(call);
        match self.pp.multis[call.definition].builtin {
            Some(builtin) => self.start_builtin(builtin, call),
            None => Ok(()),
        }
    }

    fn start_builtin(&mut self, builtin: Builtin, call: Call) -> Outcome {
        let arguments = &self.pp.arguments.all()[call.first_argument..];
        let arguments: Vec<Vec<Token>> =
            arguments.iter().map(|argument| self.pp.argument_tokens.slice(argument.tokens).to_vec()).collect();
        let arguments: Vec<&[Token]> = arguments.iter().map(Vec::as_slice).collect();
        let lines = self.run_builtin(builtin, call.name, call.label, &arguments)?;
        let directives: Vec<_> = lines.iter().map(|line| self.directive_of(line)).collect();
        let first = self.pp.code.lines.len;
        for (line, directive) in lines.iter().zip(directives) {
            self.store(line, directive, self.pp.start);
        }
        let lines = Range::new(first, self.pp.code.lines.len);
        (self.pp.frames.top().rest, self.pp.calls.top().own_lines) = (lines, lines);
        Ok(())
    }

    pub(in crate::preprocess) fn end_call(&mut self) {
        let pp = &mut *self.pp;
        let call = pp.calls.pop();
        pp.multis[call.definition].active -= 1;
        if !call.own_lines.is_empty() && call.own_lines.end as usize == pp.code.lines.len {
            pp.code.lines.len = call.own_lines.start as usize;
            pp.code.tokens.len = pp.code.lines[pp.code.lines.len].tokens.start as usize;
        }
        (pp.arguments.len, pp.argument_tokens.len) = (call.first_argument, call.first_token);
    }

    /// The newest macro from `index` on that `name` can call now, or `NONE`.
    #[inline(always)]
    fn enabled_multi(&self, mut index: u32, name: Name) -> u32 {
        while index != NONE {
            let multi = &self.pp.multis[index as usize];
            if multi.is_named(name) && multi.is_enabled() {
                break;
            }
            index = multi.older;
        }
        index
    }

    /// The macro that takes `count` arguments. If it is older than an enabled one, it may be disabled itself.
    fn overload(&mut self, name: Name, count: usize) -> Option<usize> {
        let newest = self.family(name).multi;
        let mut index = self.enabled_multi(newest, name);
        while index != NONE {
            let multi = &self.pp.multis[index as usize];
            if multi.is_named(name) && multi.arity.takes(count) {
                return Some(index as usize);
            }
            index = multi.older;
            self.pp.work += 1;
        }
        None
    }

    /// Picks the macro for a call with `written` arguments.
    ///
    /// Before 2.15, NASM did not count an empty last argument once it had picked the macro, and took white space
    /// alone for an argument. It still does, until `%pragma preproc sane_empty_expansion`.
    fn choose(&mut self, name: Token, written: usize, has_empty_last: bool, has_trailing_space: bool) -> Option<Match> {
        let is_legacy = !self.pp.keeps_empty_arguments;
        let found = match self.overload(name.name, written) {
            Some(definition) if !self.pp.multis[definition].is_enabled() => return None,
            Some(definition) if is_legacy && has_empty_last => {
                let Multi { arity, defaults, .. } = self.pp.multis[definition];
                let has_default =
                    written > arity.least && written - arity.least <= (defaults.end - defaults.start) as usize;
                Some(Match { definition, count: written - 1, takes_defaults: has_default })
            }
            Some(definition) => return Some(Match { definition, count: written, takes_defaults: true }),
            None if is_legacy && has_empty_last => self.overload(name.name, written - 1).map(|definition| Match {
                definition,
                count: written - 1,
                takes_defaults: true,
            }),
            None if is_legacy && written == 0 && has_trailing_space => {
                self.overload(name.name, 1).map(|definition| Match { definition, count: 0, takes_defaults: false })
            }
            None => None,
        };
        let (class, warning) = match found {
            Some(_) => (WarningClass::PpMacroParamsLegacy, Warning::EmptyArgument { name: self.show(name) }),
            None => {
                (WarningClass::PpMacroParamsMulti, Warning::ArgumentCount { name: self.show(name), count: written })
            }
        };
        self.warn(class, warning, name.pos);
        found.filter(|found| self.pp.multis[found.definition].is_enabled())
    }

    /// Adds the defaults for the parameters after the first `count`.
    fn add_defaults(&mut self, multi: &Multi, count: usize) {
        let pp = &mut *self.pp;
        let mut next = multi.defaults.start as usize + count - multi.arity.least;
        while next < multi.defaults.end as usize {
            let default = pp.defaults[next];
            let (start, mut token) = (pp.argument_tokens.len, default.tokens.start as usize);
            while token < default.tokens.end as usize {
                pp.argument_tokens.push(pp.default_tokens[token]);
                token += 1;
            }
            pp.arguments.push(Argument { tokens: Range::new(start, pp.argument_tokens.len), ..default });
            pp.work += 1 + (pp.argument_tokens.len - start) as u64 / 8;
            next += 1;
        }
    }

    pub(in crate::preprocess) fn rotate(&mut self, directive: Token, operands: &[Token]) -> Outcome {
        let places = self.expand_and_evaluate(operands)?;
        let index = self.pp.frames.top().call;
        if index == NONE {
            return Err(Problem::error(Error::Outside {
                token: self.show(directive),
                construct: "a multi-line macro",
            }));
        }
        let call = &mut self.pp.calls[index as usize];
        if call.count == 0 {
            return Err(Problem::error(Error::NothingToRotate));
        }
        call.rotation = (call.rotation + places.rem_euclid(call.count as i64) as usize) % call.count;
        Ok(())
    }
}
