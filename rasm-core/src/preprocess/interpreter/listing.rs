//! Adds rows to the listing. Each function does nothing if there is none, or the current input is not listed.

use super::Interpreter;
use crate::lex::{Kind, Token};
use crate::listing::Detail;
use crate::preprocess::Outcome;
use crate::preprocess::buffer::Extent;
use crate::preprocess::directive::Case;
use crate::preprocess::input::{Call, InputKind, LineVisibility};
use crate::preprocess::line::Line;
use crate::preprocess::table::SingleHeader;
use crate::preprocess::token::spell;
use crate::source::Pos;

impl Interpreter<'_, '_> {
    #[inline(always)]
    fn wants(&self, detail: Detail) -> bool {
        matches!(&self.cx.listing, Some(listing) if listing.wants(detail))
    }

    /// Who sees the lines of a macro or a loop that asks for `visibility`.
    #[inline(always)]
    pub(super) fn as_listed(&self, visibility: LineVisibility) -> LineVisibility {
        if matches!(visibility, LineVisibility::Unlisted) && self.wants(Detail::Unlisted) {
            LineVisibility::Listed
        } else {
            visibility
        }
    }

    /// Lists the input that was just entered even if its lines are rasm's own, where `detail` asks for them.
    #[inline(always)]
    pub(super) fn list_hidden_input(&mut self, detail: Detail) {
        if self.wants(detail) {
            self.parts.inputs.list_anyway();
        }
    }

    fn spelling(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        spell(tokens, &self.cx.names, &mut text);
        text
    }

    /// Adds a row for the line at `pos`, `deeper` levels below the current input.
    fn list_text(&mut self, pos: Pos, deeper: u32, text: &[u8]) {
        if let (Some(listing), Some(level)) = (&mut self.cx.listing, self.parts.inputs.listing_level()) {
            // What a standard macro writes is in no file, and takes the number of its call.
            let is_hidden = self.parts.inputs.visibility() == LineVisibility::Hidden;
            let line = if is_hidden { listing.last_line().0 } else { self.cx.sources.line_at(pos).1 };
            listing.add_line(line, level + deeper, text);
        }
    }

    /// Adds a note on the current line.
    fn list_note(&mut self, text: &[u8]) {
        if let (Some(listing), Some(_)) = (&mut self.cx.listing, self.parts.inputs.listing_level()) {
            listing.add_note(text);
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
            self.list_note(&self.spelling(tokens));
        }
    }

    /// Adds the note of `-Lm`, and a row for a label that stays in front of the macro's lines.
    #[inline(always)]
    pub(super) fn list_call(&mut self, call: &Call, keeps_label: bool, has_colon: bool) {
        let Some(listing) = &self.cx.listing else { return };
        if call.definition().visibility() != LineVisibility::Listed && !listing.wants(Detail::Unlisted) {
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
            self.list_text(pos, 1, &[&*self.spelling(&[label]), if has_colon { b": " } else { b" :" }].concat());
        }
    }

    /// `-Ls`, which also shows what unlisted lines define. `written` is what follows the macro's `name`.
    #[inline(always)]
    pub(super) fn list_definition(&mut self, header: &SingleHeader, name: Token, written: &[Token], body: &Line) {
        if self.wants(Detail::Definitions)
            && (self.parts.inputs.visibility() != LineVisibility::Hidden || self.parts.inputs.listing_level().is_some())
        {
            let text = self.definition_text(header, name, written, body);
            self.cx.listing.iter_mut().for_each(|listing| listing.add_aside(&text));
        }
    }

    fn definition_text(&self, header: &SingleHeader, name: Token, written: &[Token], body: &Line) -> Vec<u8> {
        let names = &self.cx.names;
        let case = if header.case == Case::Insensitive { "i" } else { "" };
        let mut text = format!("%{case}{} ", if header.is_alias() { "defalias" } else { "define" }).into_bytes();
        match (name.kind, self.parts.contexts.owner(names.text(header.name))) {
            (Kind::ContextLocal, Some(context)) => {
                let title = context.name.map(|name| names.show(name)).unwrap_or_default();
                text.extend(format!("[{title}::{}] ", context.serial.number()).bytes());
                text.extend(names.text(name.name));
            }
            _ => text.extend(names.text(header.name)),
        }
        if header.parameters.is_some() {
            let list = written.split_inclusive(|token| token.kind == Kind::CloseParen).next().unwrap_or_default();
            list.iter().for_each(|token| text.extend(names.text(token.name)));
        }
        text.push(b' ');
        text.extend(self.spelling(body.tokens()).trim_ascii_start());
        text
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
