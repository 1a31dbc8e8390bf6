//! Takes the lines of a `%macro` or a `%rep` from the current input, to be run later.

use super::Interpreter;
use crate::diagnostic::Problem;
use crate::lex::Token;
use crate::preprocess::Outcome;
use crate::preprocess::body::{BlockKind, BodyBuilder, BodySlice};
use crate::preprocess::buffer::Extent;
use crate::preprocess::errors::Error;
use crate::preprocess::input::{InputKind, OpenFile};

impl Interpreter<'_, '_> {
    /// Takes the lines up to the end of the block that the current line opens.
    pub(super) fn take_block(&mut self, block: BlockKind, opener: Token) -> Outcome<BodySlice> {
        let (rest, line) = (self.parts.inputs.rest(), self.parts.inputs.line());
        let slice = match self.parts.inputs.kind() {
            InputKind::File(file) => self.read_block(*file, block),
            InputKind::Macro(body) | InputKind::Loop { body, .. } => {
                let lines = body.block_end(block, rest).map(|end| Extent::new(rest.start(), end));
                lines.map(|lines| BodySlice { body: body.clone(), lines }).inspect(|slice| {
                    self.list_stored(Extent::new(rest.start(), slice.lines.end() + 1));
                    self.parts.inputs.advance_to(slice.lines.end() + 1);
                })
            }
            InputKind::Bottom => None,
        };
        self.parts.inputs.set_line(line.unwrap_or(opener.pos));
        slice.ok_or_else(|| {
            let (opening, closer) =
                if block == BlockKind::Macro { ("%macro", "%endmacro") } else { ("%rep", "%endrep") };
            Problem::fatal(Error::Unclosed { opener: opening, closer }).at(opener.pos)
        })
    }

    fn read_block(&mut self, file: OpenFile, block: BlockKind) -> Option<BodySlice> {
        let (mut body, mut line, mut depth) = (BodyBuilder::default(), Vec::new(), 1);
        while !self.parts.inputs.rest().is_empty() && !self.cx.reporter.is_stopped() {
            if let Err(problem) = self.read_line(file, &mut line) {
                self.session().report(problem);
            }
            self.warn_of_open_string(&line);
            let directive = self.directive_of(&line);
            depth += block.nesting(directive);
            if depth == 0 {
                let slice = body.finish();
                self.parts.macros.add_size(slice.body.size());
                return Some(slice);
            }
            if !line.is_empty() || self.cx.listing.is_some() {
                body.add(&line, directive, self.parts.inputs.line().unwrap_or_default(), &self.cx.names);
            }
        }
        None
    }
}
