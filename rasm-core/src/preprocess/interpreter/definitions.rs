//! The directives that define and remove macros.

use super::Interpreter;
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::Token;
use crate::preprocess::Outcome;
use crate::preprocess::body::BlockKind;
use crate::preprocess::directive::{Case, Definer, Directive};
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::input::LineVisibility;
use crate::preprocess::line::Line;
use crate::preprocess::standard::MacroKinds;
use crate::preprocess::table::{Clash, MultiBody, MultiHeader, MultiMacro, SingleHeader};

impl Interpreter<'_, '_> {
    /// `%define` and its relatives.
    pub(super) fn define_single(
        &mut self,
        form: (Definer, Case),
        directive: Token,
        operands: &[Token],
        ends_in_space: bool,
    ) -> Outcome {
        let mut body = self.parts.scratch.take_line();
        let mut expander = self.expander();
        let (token, text) = expander.macro_name(operands)?;
        let header = expander.single_definition(form, token, (text, ends_in_space), &mut body)?;
        self.check_late_name(directive, header.name)?;
        self.list_definition(&header, token, text, &body);
        self.install(header, token, &body);
        self.parts.budget.add(body.len() / 8);
        self.parts.scratch.return_line(body);
        Ok(())
    }

    pub(super) fn define_variable(&mut self, token: Token, body: &Line) -> Outcome {
        let header = SingleHeader::variable(self.expander().target_of(token)?);
        let mut body = Line::of(body.tokens());
        body.trim_start();
        self.install(header, token, &body);
        Ok(())
    }

    fn install(&mut self, header: SingleHeader, token: Token, body: &Line) {
        let Some(clash) = self.parts.macros.define_single(header, body.tokens(), body.ends_in_space(), self.cx) else {
            return;
        };
        let name = self.session().show(token);
        let (class, warning) = match clash {
            Clash::Case => (WarningClass::PpMacroDefCaseSingle, Warning::CaseShadowed { name }),
            Clash::Parameters => (WarningClass::PpMacroDefParamSingle, Warning::ParametersDiffer { name }),
            Clash::Greedy => (WarningClass::PpMacroDefGreedySingle, Warning::GreedyShadowed { name }),
        };
        self.session().warn(class, warning, token.pos);
    }

    /// `%undef`, or `%undefalias`, which removes an alias and not what it leads to.
    pub(super) fn undefine_single(&mut self, directive: Directive, keyword: Token, operands: &[Token]) -> Outcome {
        let (mut expander, removes_alias) = (self.expander(), matches!(directive, Directive::UndefineAlias));
        let (token, rest) = expander.macro_name(operands)?;
        expander.session.ignore(rest);
        let name = if removes_alias { expander.name_of(token)? } else { expander.target_of(token)? };
        self.check_late_name(keyword, name)?;
        self.parts.macros.undefine_single(name, removes_alias, self.cx);
        Ok(())
    }

    pub(super) fn define_multi(
        &mut self,
        directive: Directive,
        case: Case,
        keyword: Token,
        operands: &[Token],
    ) -> Outcome {
        // The header comes first, so that a listing has its warnings under this line.
        let header = self.multi_header(operands, case, matches!(directive, Directive::RecursiveMacro(_)));
        let slice = self.take_block(BlockKind::Macro, keyword)?;
        let header = header?;
        self.check_late(keyword, None)?;
        self.parts.macros.define_multi(MultiMacro::new(header, MultiBody::Stored(slice)), self.cx);
        Ok(())
    }

    fn multi_header(&mut self, operands: &[Token], case: Case, is_recursive: bool) -> Outcome<MultiHeader> {
        let signature = self.expander().signature(operands)?;
        let (token, arity) = (signature.name, signature.arity);
        let earlier = self.parts.macros.multis(token.name, self.cx);
        self.parts.budget.add(earlier.len() / 4);
        if earlier.iter().rev().any(|multi| multi.name() == token.name && multi.arity().overlaps(arity)) {
            let mut session = self.session();
            session.warn(WarningClass::PpMacroRedefMulti, Warning::Redefined { name: session.show(token) }, token.pos);
        }
        let visibility = match self.parts.inputs.visibility() {
            LineVisibility::Hidden => LineVisibility::Hidden,
            _ if signature.is_listed => LineVisibility::Listed,
            _ => LineVisibility::Unlisted,
        };
        let defaults = self.expander().defaults(signature);
        Ok(MultiHeader { name: token.name, case, arity, defaults, visibility, is_recursive })
    }

    pub(super) fn undefine_multi(&mut self, operands: &[Token], case: Case) -> Outcome {
        let signature = self.expander().signature(operands)?;
        let (token, macros) = (signature.name, &mut self.parts.macros);
        self.parts.budget.add(macros.multis(token.name, self.cx).len() / 4);
        match macros.undefine_multi(token.name, case, signature.arity, self.cx) {
            true => Ok(()),
            false => Err(Problem::error(Error::MacroInUse { name: self.session().show(token) }).at(token.pos)),
        }
    }

    pub(super) fn clear(&mut self, operands: &[Token]) -> Outcome {
        let words = self.expander().expanded(operands)?;
        if words.is_empty() {
            return self.clear_kinds(MacroKinds { singles: true, aliases: false, multis: true }, false);
        }
        let mut in_contexts = false;
        for word in words.tokens() {
            let mut kinds = MacroKinds::default();
            match &*self.cx.names.lowercase(word.name) {
                b"global" => in_contexts = false,
                b"context" | b"ctx" => in_contexts = true,
                b"define" | b"def" | b"smacro" => kinds.singles = true,
                b"defalias" | b"alias" | b"salias" => kinds.aliases = true,
                b"alldefine" | b"alldef" => (kinds.singles, kinds.aliases) = (true, true),
                b"macro" | b"mmacro" => kinds.multis = true,
                b"all" => kinds = MacroKinds { singles: true, aliases: true, multis: true },
                b"nothing" | b"none" | b"ignore" | b"-" | b"--" => {}
                _ => {
                    return Err(
                        Problem::error(Error::UnknownClearing { name: self.session().show(*word) }).at(word.pos)
                    );
                }
            }
            self.clear_kinds(kinds, in_contexts)?;
        }
        Ok(())
    }

    fn clear_kinds(&mut self, kinds: MacroKinds, in_contexts: bool) -> Outcome {
        let (parts, names) = (&mut *self.parts, &self.cx.names);
        parts.macros.clear(kinds, in_contexts, |name| parts.contexts.owns(names.text(name)));
        let cost = parts.macros.len() / 4;
        self.session().charge(cost)
    }
}
