//! The context stack, and the directives that name slots in a function's stack frame.

use super::buffer::Tokens;
use super::directive::look_up;
use super::errors::Error;
use super::standard::Structure;
use super::{Outcome, Run};
use crate::diagnostic::Problem;
use crate::lex::{Kind, Name, Token};

/// What `%push` opens. Its macros are ordinary ones, under the names that its labels get.
pub(super) struct Scope {
    name: Option<Name>,
    unique: u64,
    /// What `struc` or `istruc` opened it for.
    pub structure: Option<Structure>,
}

/// How `%arg` and `%local` lay out the stack.
#[derive(Clone, Copy)]
pub(super) struct StackFrame {
    pointer: &'static str,
    slot_size: u64,
    next_argument: u64,
    locals_size: u64,
}

impl StackFrame {
    const fn new(pointer: &'static str, slot_size: u64, first_argument: u64) -> Self {
        StackFrame { pointer, slot_size, next_argument: first_argument, locals_size: 0 }
    }
}

impl Default for StackFrame {
    fn default() -> Self {
        STACK_FRAMES[0].1
    }
}

const STACK_FRAMES: &[(&str, StackFrame)] = &[
    ("flat", StackFrame::new("ebp", 4, 8)),
    ("flat64", StackFrame::new("rbp", 8, 16)),
    ("large", StackFrame::new("bp", 2, 4)),
    ("small", StackFrame::new("bp", 2, 6)),
];

const SIZES: &[(&str, u64)] =
    &[("byte", 1), ("word", 2), ("dword", 4), ("qword", 8), ("tword", 10), ("oword", 16), ("yword", 32)];

impl Run<'_, '_> {
    /// The name that a token stands for, unless it is local to a context that does not exist.
    pub(super) fn context_name(&mut self, token: Token) -> Option<Name> {
        if !matches!(token.kind, Kind::ContextLocal) {
            return Some(token.name);
        }
        self.pp.memo.is_recording = false;
        let depth = self.cx.names.text(token.name)[1..].iter().take_while(|&&byte| byte == b'$').count();
        let unique = self.pp.contexts[self.pp.contexts.len().checked_sub(depth)?].unique;
        Some(self.local_name(unique, token.name, 1 + depth))
    }

    #[inline(always)]
    pub(super) fn resolve_context(&mut self, token: Token) -> Outcome<Name> {
        match token.kind {
            Kind::ContextLocal => self.context_name(token).ok_or_else(|| self.missing_context(token)),
            _ => Ok(token.name),
        }
    }

    fn missing_context(&mut self, token: Token) -> Problem {
        let problem = match self.pp.contexts.len() {
            0 => Problem::error(Error::NoContext { token: self.show(token) }),
            depth => Problem::error(Error::ShallowContext { token: self.show(token), depth }),
        };
        problem.at(token.pos)
    }

    /// `%ifctx`. Unlike `%ifdef`, it checks the names after one that matches.
    pub(super) fn is_any_context(&self, names: &[Token]) -> Outcome<bool> {
        if let Some(&other) = names.iter().find(|name| name.kind != Kind::Identifier) {
            return Err(self.expected("a context's name", &[other]));
        }
        let innermost = self.pp.contexts.last().and_then(|scope| scope.name);
        Ok(names.iter().any(|name| innermost == Some(self.cx.names.folded(name.name))))
    }

    fn optional_context_name(&mut self, operands: &[Token]) -> Outcome<Option<Name>> {
        if operands.is_empty() {
            return Ok(None);
        }
        let (name, rest) = self.macro_name(operands)?;
        if name.kind != Kind::Identifier {
            return Err(self.expected("a context's name", operands));
        }
        self.ignore(rest);
        Ok(Some(self.cx.names.folded(name.name)))
    }

    pub(super) fn push_context(&mut self, operands: &[Token]) -> Outcome {
        let scope =
            Scope { name: self.optional_context_name(operands)?, unique: self.pp.next_unique(), structure: None };
        self.pp.contexts.push(scope);
        self.pp.stored_bytes += size_of::<Scope>();
        Ok(())
    }

    pub(super) fn pop_context(&mut self, directive: Token, operands: &[Token]) -> Outcome {
        let wanted = self.optional_context_name(operands)?;
        let Some(&Scope { name, .. }) = self.pp.contexts.last() else { return Err(self.missing_context(directive)) };
        if let Some(wanted) = wanted.filter(|&wanted| Some(wanted) != name) {
            let found = name.map_or("unnamed".into(), |name| format!("`{}`", self.cx.names.show(name)));
            return Err(
                Problem::error(Error::WrongContext { expected: self.cx.names.show(wanted), found }).at(operands[0].pos)
            );
        }
        self.pp.contexts.pop();
        self.pp.stored_bytes -= size_of::<Scope>();
        Ok(())
    }

    pub(super) fn rename_context(&mut self, directive: Token, operands: &[Token]) -> Outcome {
        let name = self.optional_context_name(operands)?;
        let Some(scope) = self.pp.contexts.last_mut() else { return Err(self.missing_context(directive)) };
        scope.name = name;
        Ok(())
    }

    /// Whether a macro's name is one that a `%$` name of an open context has.
    pub(super) fn is_in_context(&self, name: Name) -> bool {
        let number =
            self.cx.names.text(name).strip_prefix(b"..@").and_then(|rest| rest.split(|&byte| byte == b'.').next());
        let unique = number.and_then(|digits| std::str::from_utf8(digits).ok()?.parse().ok());
        unique.is_some_and(|unique| self.pp.contexts.binary_search_by_key(&unique, |scope| scope.unique).is_ok())
    }

    fn choice<T: Copy>(&self, table: &[(&str, T)], tokens: &[Token], what: &'static str) -> Outcome<T> {
        let word = tokens.first().map(|first| self.cx.names.text(self.cx.names.folded(first.name)));
        word.and_then(|word| look_up(table, word)).ok_or_else(|| self.expected(what, tokens))
    }

    pub(super) fn set_stack_size(&mut self, operands: &[Token]) -> Outcome {
        self.pp.stack_frame = self.choice(STACK_FRAMES, operands, "`flat`, `flat64`, `large` or `small`")?;
        Ok(())
    }

    /// `%arg` and `%local`, which take a list of `name:size`.
    pub(super) fn name_stack_slots(&mut self, directive: Token, operands: &[Token], are_locals: bool) -> Outcome {
        for slot in operands.split(|token| token.kind == Kind::Comma) {
            let &[
                name @ Token { kind: Kind::Identifier, .. },
                Token { kind: Kind::Colon, spaced: false, .. },
                ref size @ ..,
            ] = slot
            else {
                return Err(self.expected("`name:size`", slot));
            };
            let size = self.expanded(size)?;
            let size = self.choice(SIZES, size.all(), "a size such as `dword`")?;
            let frame = &mut self.pp.stack_frame;
            let size = size.next_multiple_of(frame.slot_size);
            let address = if are_locals {
                frame.locals_size += size;
                format!("({}-{})", frame.pointer, frame.locals_size)
            } else {
                frame.next_argument += size;
                format!("({}+{})", frame.pointer, frame.next_argument - size)
            };
            let mut body = Tokens::default();
            self.push_lexed(address.as_bytes(), name.pos, &mut body);
            self.define_plain(name, body.all())?;
            if are_locals {
                self.add_to_local_size(size, directive)?;
            }
        }
        Ok(())
    }

    fn add_to_local_size(&mut self, size: u64, directive: Token) -> Outcome {
        let total = self.token(Kind::ContextLocal, b"%$localsize", directive.pos);
        let earlier = self.expand_and_evaluate(&[total]).map_err(|problem| {
            problem.help("`%local` adds to `%$localsize`: write `%push` and `%assign %$localsize 0` first")
        })?;
        let mut body = Tokens::default();
        self.push_signed(earlier.wrapping_add_unsigned(size), directive.pos, &mut body);
        self.define_plain(total, body.all())
    }
}
