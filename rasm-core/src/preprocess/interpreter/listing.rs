//! Adds rows to the listing. Each function does nothing if there is none, or the current input is not listed.

use super::Interpreter;
use crate::lex::{Kind, Token};
use crate::listing::Detail;
use crate::preprocess::Outcome;
use crate::preprocess::buffer::Extent;
use crate::preprocess::directive::Case;
use crate::preprocess::input::{Call, InputKind, Visibility};
use crate::preprocess::line::{Line, spell};
use crate::preprocess::table::SingleHeader;
use crate::source::Pos;

impl Interpreter<'_, '_> {
    #[inline(always)]
    fn wants(&self, detail: Detail) -> bool {
        matches!(&self.cx.listing, Some(listing) if listing.wants(detail))
    }

    /// Who sees the lines of a macro or a loop that asks for `visibility`.
    #[inline(always)]
    pub(super) fn as_listed(&self, visibility: Visibility) -> Visibility {
        if matches!(visibility, Visibility::Unlisted) && self.wants(Detail::Unlisted) {
            Visibility::Listed
        } else {
            visibility
        }
    }

    fn spelling(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        spell(tokens, &self.cx.names, &mut text);
        text
    }

    /// Adds a row for the line at `pos`, `deeper` levels below the current input.
    pub(super) fn list_text(&mut self, pos: Pos, deeper: u32, text: &[u8]) {
        if let (Some(listing), Some(level)) = (&mut self.cx.listing, self.parts.inputs.listing_level()) {
            listing.add_line(self.cx.sources.line_at(pos).1, level + deeper, text.to_vec());
        }
    }

    /// Adds a note on the current line.
    fn list_note(&mut self, text: &[u8]) {
        let inputs = &self.parts.inputs;
        if let (Some(listing), Some(level), Some(pos)) = (&mut self.cx.listing, inputs.listing_level(), inputs.line()) {
            listing.add_note(self.cx.sources.line_at(pos).1, level, text);
        }
    }

    #[inline(always)]
    pub(super) fn list_tokens(&mut self, pos: Pos, tokens: &[Token]) {
        if let Some(_) = self.cx.listing {
            self.list_text(pos, 0, &self.spelling(tokens));
        }
    }

    /// Adds rows for lines of the current macro or loop that are not carried out now.
    pub(super) fn list_stored(&mut self, lines: Extent) {
        if let (Some(_), InputKind::Macro(body) | InputKind::Loop { body, .. }) =
            (&self.cx.listing, self.parts.inputs.kind())
        {
            let body = body.clone();
            body.lines()[lines.start()..lines.end()]
                .iter()
                .for_each(|line| self.list_tokens(line.pos, body.tokens(line)));
        }
    }

    /// `-Le`
    #[inline(always)]
    pub(super) fn list_expansion(&mut self, tokens: &[Token]) {
        if self.wants(Detail::Expansions) {
            self.list_note(self.spelling(tokens).trim_ascii_start());
        }
    }

    /// Adds the note of `-Lm`, and a row for a label that stays in front of the macro's lines.
    #[inline(always)]
    pub(super) fn list_call(&mut self, call: &Call, keeps_label: bool, has_colon: bool) {
        if matches!(self.cx.listing, None) || self.as_listed(call.definition().visibility()) != Visibility::Listed {
            return;
        }
        if self.wants(Detail::Calls) {
            let mut text = [b"[macro] ", self.cx.names.text(call.name())].concat();
            for index in 0..call.count() {
                let opener = if index == 0 { b" {" } else { b",{" };
                text.extend([opener, &*self.spelling(call.argument(index).tokens), b"}"].concat());
            }
            self.list_note(&text);
        }
        if let (Some(label), Some(pos), true) = (call.label(), self.parts.inputs.line(), keeps_label) {
            self.list_text(pos, 1, &[self.cx.names.text(label.name), if has_colon { b": " } else { b" :" }].concat());
        }
    }

    /// `-Ls`. `written` is what follows the macro's name.
    #[inline(always)]
    pub(super) fn list_definition(&mut self, header: &SingleHeader, written: &[Token], body: &Line) {
        if !self.wants(Detail::Definitions) {
            return;
        }
        let (case, noun) = (
            if header.case == Case::Insensitive { "i" } else { "" },
            if header.is_alias() { "defalias" } else { "define" },
        );
        let list = written
            .split_inclusive(|token| token.kind == Kind::CloseParen)
            .next()
            .filter(|_| header.parameters.is_some());
        let mut parameters = self.spelling(list.unwrap_or_default());
        parameters.retain(|&byte| byte != b' ');
        let (directive, body) = (format!("%{case}{noun} "), self.spelling(body.tokens()));
        self.list_note(
            &[directive.as_bytes(), self.cx.names.text(header.name), &parameters, b" ", body.trim_ascii_start()]
                .concat(),
        );
    }

    /// `%pragma list options …`
    pub(super) fn set_listing_details(&mut self, words: &[Token]) -> Outcome {
        if let [name, letters @ ..] = words
            && self.session().is_word(*name, "options")
        {
            let letters = self.expander().text_of(letters)?;
            self.cx.listing.iter_mut().for_each(|listing| listing.set_details(&letters));
        }
        Ok(())
    }
}
