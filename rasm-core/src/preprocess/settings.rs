//! The directives that speak to the user or set up the preprocessor: `%error`, `%pragma`, `%clear` and their like.

use super::budget::TEXT_COST;
use super::buffer::Tokens;
use super::directive::Message;
use super::errors::{Error, Warning};
use super::single::Meaning;
use super::table::NONE;
use super::{Outcome, Run};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token};
use crate::limits::Limit;

/// The sorts of macro that `%clear` removes.
#[derive(Clone, Copy, Default)]
pub(super) struct Sorts {
    pub singles: bool,
    pub aliases: bool,
    pub multis: bool,
}

impl Run<'_, '_> {
    pub(super) fn message(&mut self, message: Message, directive: Token, operands: &[Token]) -> Outcome {
        self.charge(TEXT_COST)?;
        let expanded = self.expanded(operands)?;
        let text = self.contents_or_text(expanded.all())?;
        let cause = Error::User {
            text: if text.is_empty() { self.show(directive) } else { String::from_utf8_lossy(&text).into() },
        };
        Err(match message {
            Message::Note => Problem::note(cause),
            Message::Warning => Problem::warning(WarningClass::User, cause),
            Message::Error => Problem::error(cause),
            Message::Fatal => Problem::fatal(cause),
        })
    }

    /// Reads `on`, `off`, `true`, `false`, `yes`, `no` or an expression. Nothing at all means on.
    fn switch(&mut self, operands: &[Token]) -> Outcome<bool> {
        let expanded = self.expanded(operands)?;
        match expanded.all() {
            [] => Ok(true),
            [word, ..] if ["on", "true", "yes"].iter().any(|on| self.is_word(*word, on)) => Ok(true),
            [word, ..] if ["off", "false", "no"].iter().any(|off| self.is_word(*word, off)) => Ok(false),
            expression => Ok(self.evaluate_all(expression)? != 0),
        }
    }

    pub(super) fn set_aliases(&mut self, operands: &[Token]) -> Outcome {
        self.pp.follows_aliases = self.switch(operands)?;
        self.pp.memo.forget();
        Ok(())
    }

    /// Carries out a `%pragma`, or replaces `out` with the directive that passes it on.
    pub(super) fn pragma(&mut self, line: &[Token], out: &mut Tokens) -> Outcome {
        let expanded = self.expanded(&line[1..])?;
        out.clear();
        match expanded.all() {
            [] => return Ok(()),
            [space, name, value @ ..]
                if self.is_word(*space, "preproc") && self.is_word(*name, "sane_empty_expansion") =>
            {
                return self.switch(value).map(|on| self.pp.keeps_empty_arguments = on);
            }
            [space, ..] if space.kind != Kind::Identifier || self.is_word(*space, "preproc") => return Ok(()),
            [space, rest @ ..] if self.is_word(*space, "limit") => {
                self.set_limit(rest, space)?;
                if !self.pp.is_text_only {
                    return Ok(());
                }
            }
            _ => {}
        }
        self.push_lexed(b"[pragma", line[0].pos, out);
        out.space = true;
        out.extend(expanded.all());
        self.push_lexed(b"]", line[0].pos, out);
        Ok(())
    }

    fn set_limit(&mut self, operands: &[Token], space: &Token) -> Outcome {
        let text = self.text_of(operands)?;
        let mut words = text.split(|&byte| byte == b' ');
        let limit = words.next().and_then(Limit::named);
        let value = words.next().and_then(|word| match word.eq_ignore_ascii_case(b"unlimited") {
            true => Some(u64::MAX),
            false => Some(crate::lex::integer(word).ok()?.value),
        });
        match (limit, value) {
            (Some(limit), Some(value)) => self.cx.limits.set(limit, value),
            (None, Some(_)) => self.warn(WarningClass::PragmaUnknown, Warning::UnknownLimit, space.pos),
            (_, None) => self.warn(WarningClass::PragmaBad, Warning::BadPragma, space.pos),
        }
        self.pp.next_check = 0;
        Ok(())
    }

    pub(super) fn clear(&mut self, operands: &[Token]) -> Outcome {
        let expanded = self.expanded(operands)?;
        let mut in_contexts = false;
        if expanded.all().is_empty() {
            return self.clear_sorts(Sorts { singles: true, aliases: false, multis: true }, false);
        }
        for word in expanded.all() {
            let mut sorts = Sorts::default();
            match self.cx.names.text(self.cx.names.folded(word.name)) {
                b"global" => in_contexts = false,
                b"context" | b"ctx" => in_contexts = true,
                b"define" | b"def" | b"smacro" => sorts.singles = true,
                b"defalias" | b"alias" | b"salias" => sorts.aliases = true,
                b"alldefine" | b"alldef" => (sorts.singles, sorts.aliases) = (true, true),
                b"macro" | b"mmacro" => sorts.multis = true,
                b"all" => sorts = Sorts { singles: true, aliases: true, multis: true },
                b"nothing" | b"none" | b"ignore" | b"-" | b"--" => {}
                _ => return Err(Problem::error(Error::UnknownClearing { name: self.show(*word) }).at(word.pos)),
            }
            self.clear_sorts(sorts, in_contexts)?;
        }
        Ok(())
    }

    fn clear_sorts(&mut self, sorts: Sorts, in_contexts: bool) -> Outcome {
        self.pp.memo.forget();
        for index in 0..self.pp.table.families.len {
            let newest = self.pp.table.families[index].single;
            if newest != NONE && self.is_in_context(self.pp.singles[newest as usize].name) == in_contexts {
                self.pp.table.families[index].single = self.remove_singles(newest, |single| match single.meaning {
                    Meaning::Alias => sorts.aliases,
                    _ => sorts.singles,
                });
            }
            if sorts.multis && !in_contexts {
                self.pp.table.families[index].multi = NONE;
            }
        }
        if !in_contexts {
            self.pp.standard.clear(sorts);
        }
        self.charge(self.pp.table.families.len / 8)
    }
}
