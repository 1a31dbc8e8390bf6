//! The directives that speak to the user or set the preprocessor up: `%error`, `%pragma` and their like.

use super::Interpreter;
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{self, Kind, Token};
use crate::limits::Limit;
use crate::preprocess::Outcome;
use crate::preprocess::budget::TEXT_COST;
use crate::preprocess::directive::MessageKind;
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::line::Line;

impl Interpreter<'_, '_> {
    pub(super) fn message(&mut self, message: MessageKind, directive: Token, operands: &[Token]) -> Outcome {
        let mut expander = self.expander();
        expander.session.charge(TEXT_COST)?;
        let text = expander.string_of(operands)?;
        let text =
            if text.is_empty() { expander.session.show(directive) } else { String::from_utf8_lossy(&text).into() };
        if self.parts.late.innermost().is_some() {
            let origin = self.session().origin();
            self.assembler.late_error(text, origin);
            return Ok(());
        }
        let cause = Error::User { text };
        Err(match message {
            MessageKind::Note => Problem::note(cause),
            MessageKind::Warning => Problem::warning(WarningClass::User, cause),
            MessageKind::Error => Problem::error(cause),
            MessageKind::Fatal => Problem::fatal(cause),
        })
    }

    /// Reads `on`, `off`, `true`, `false`, `yes`, `no` or an expression. Nothing at all means on.
    fn switch(&mut self, operands: &[Token]) -> Outcome<bool> {
        let expanded = self.expander().expanded(operands)?;
        let mut session = self.session();
        match expanded.tokens() {
            [] => Ok(true),
            [word, ..] if ["on", "true", "yes"].iter().any(|on| session.is_word(*word, on)) => Ok(true),
            [word, ..] if ["off", "false", "no"].iter().any(|off| session.is_word(*word, off)) => Ok(false),
            expression => Ok(session.evaluate_all(expression)? != 0),
        }
    }

    pub(super) fn set_aliases(&mut self, operands: &[Token]) -> Outcome {
        let wanted = self.switch(operands)?;
        self.parts.macros.set_follows_aliases(wanted);
        self.parts.budget.add(self.parts.macros.len() / 4);
        Ok(())
    }

    /// Carries out a `%pragma`, and replaces it with the directive that passes it on, if one does.
    pub(super) fn pragma(&mut self, line: &mut Line) -> Outcome {
        let directive = line[0];
        self.check_late(directive, None)?;
        let expanded = self.expander().expanded(&line.tokens()[1..])?;
        line.clear();
        let [namespace @ Token { kind: Kind::Identifier, .. }, rest @ ..] = expanded.tokens() else { return Ok(()) };
        match &*self.cx.names.lowercase(namespace.name) {
            b"preproc" => return self.own_pragma(rest),
            b"limit" => {
                self.set_limit(rest, *namespace)?;
                if !self.parts.settings.is_text_only {
                    return Ok(());
                }
            }
            b"list" => self.set_listing_details(rest)?,
            _ => {}
        }
        let mut session = self.session();
        session.push_lexed(b"[pragma", directive.pos, line);
        line.add_space(true);
        line.extend(expanded.tokens());
        session.push_lexed(b"]", directive.pos, line);
        Ok(())
    }

    fn own_pragma(&mut self, words: &[Token]) -> Outcome {
        let [name, value @ ..] = words else { return Ok(()) };
        match &*self.cx.names.lowercase(name.name) {
            b"sane_empty_expansion" => self.parts.settings.keeps_empty_arguments = self.switch(value)?,
            b"fast_paths" => {
                let (wanted, parts) = (self.switch(value)?, &mut *self.parts);
                parts.settings.avoids_fast_paths = !wanted;
                parts.macros.set_fast_paths(wanted);
                parts.speller.set_fast_paths(wanted);
                parts.budget.add(parts.macros.len() / 4);
            }
            _ => {}
        }
        Ok(())
    }

    fn set_limit(&mut self, operands: &[Token], namespace: Token) -> Outcome {
        let text = self.expander().text_of(operands)?;
        let mut words = text.split(|&byte| byte == b' ');
        let limit = words.next().and_then(Limit::named);
        let value = words.next().and_then(|word| match word.eq_ignore_ascii_case(b"unlimited") {
            true => Some(u64::MAX),
            false => Some(lex::integer(word).ok()?.value),
        });
        match (limit, value) {
            (Some(limit), Some(value)) => self.cx.limits.set(limit, value),
            (None, Some(_)) => self.session().warn(WarningClass::PragmaUnknown, Warning::UnknownLimit, namespace.pos),
            (_, None) => self.session().warn(WarningClass::PragmaBad, Warning::BadPragma, namespace.pos),
        }
        self.parts.budget.ask_for_recount();
        Ok(())
    }
}
