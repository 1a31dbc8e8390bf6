//! Reads and lexes the lines of files.

use super::{Interpreter, line_directive};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{self, Kind, Token};
use crate::preprocess::Outcome;
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::input::OpenFile;
use crate::source::{LogicalLine, Pos};

pub(super) const NON_BREAKING_SPACE: u8 = 0xa0;
/// So many bytes of a file cost as much as a line.
const BYTES_PER_LINE: usize = 64;

impl Interpreter<'_, '_> {
    /// Replaces `tokens` with those of the next line of the current input, which is `file` and has one.
    pub(super) fn read_line(&mut self, file: OpenFile, tokens: &mut Vec<Token>) -> Outcome {
        tokens.clear();
        if self.parts.budget.is_check_due() {
            self.check_limits()?;
        }
        let (cx, parts) = (&mut *self.cx, &mut *self.parts);
        let (source, offset) = (cx.sources.file(file.id), parts.inputs.rest().start());
        let (start, line) = (Pos(source.start.0 + offset as u32), LogicalLine::read(&source.text, offset));
        let (text, is_skipping) = (&*line.text, parts.conditions.is_skipping());
        source.text.note_progress(offset, line.next);
        parts.inputs.advance_to(line.next);
        parts.inputs.set_line(start);
        parts.budget.add(1 + (line.next - offset) / BYTES_PER_LINE);
        if let (Some(listing), Some(level)) = (&mut cx.listing, parts.inputs.listing_level()) {
            listing.add_file_line(cx.sources.line_at(start).1, level, start, Pos(source.start.0 + line.next as u32));
        }

        let mut indentation = 0;
        while indentation < text.len() && matches!(text[indentation], b' ' | b'\t') {
            indentation += 1;
        }
        if let Some(operands) = line_directive::operands(text, indentation) {
            let (end, is_from_c) = (Pos(start.0 + line.distance(text.len()) as u32), text[0] == b'#');
            match line_directive::renumbering(operands, is_from_c, cx.sources.line_at(start).0) {
                _ if cx.options.ignore_line_directives => {}
                Some(renumbering) => cx.sources.renumber(end, renumbering),
                None if is_skipping => {}
                None if is_from_c => {
                    let help = "comments start with `;`, and the preprocessor's directives with `%`";
                    return Err(Problem::error(Error::Hash).help(help));
                }
                None => return Err(Problem::error(Error::BadLineNumber)),
            }
            return Ok(());
        }
        if is_skipping && !text[indentation..].trim_ascii_start().starts_with(b"%") {
            return Ok(());
        }

        let comment = lex::tokenize_from(text, indentation, start, &mut cx.names, tokens);
        let mut backslash = None;
        if !line.continuations.is_empty() {
            let in_file = |offset: usize| Pos(start.0 + line.distance(offset) as u32);
            tokens.iter_mut().for_each(|token| token.pos = in_file((token.pos.0 - start.0) as usize));
            backslash = line.swallowed_code(comment).map(|_| in_file(comment));
        }
        if let [first, ..] = **tokens {
            parts.inputs.set_line(first.pos);
        }
        if let Some(pos) = backslash {
            let problem = Problem::warning(WarningClass::CommentBackslash, Warning::CommentBackslash);
            self.session().report(problem.at(pos).help("remove the backslash, or put a space after it"));
        }
        if file.may_have_nbsp && !is_skipping {
            self.refuse_non_breaking_spaces(tokens);
        }
        Ok(())
    }

    /// NASM takes the character as part of a name, so that an indented `ret` silently becomes a label.
    fn refuse_non_breaking_spaces(&mut self, tokens: &mut Vec<Token>) {
        let found =
            tokens.iter().filter(|token| !matches!(token.kind, Kind::String | Kind::OpenString)).find_map(|token| {
                let text = self.cx.names.text(token.name);
                // After any other byte above 127, it is the end of some other character.
                let offset = (0..text.len()).find(|&at| match text[at..] {
                    [0xc2, NON_BREAKING_SPACE, ..] => true,
                    [NON_BREAKING_SPACE, ..] => at == 0 || text[at - 1].is_ascii(),
                    _ => false,
                });
                offset.map(|offset| Pos(token.pos.0 + offset as u32))
            });
        if let Some(pos) = found {
            self.session()
                .report(Problem::error(Error::NonBreakingSpace).at(pos).help("replace it with an ordinary space"));
            tokens.clear();
        }
    }

    /// Warns of a missing quote in a line that does not go straight to the assembler, which would refuse it.
    pub(super) fn warn_of_open_string(&mut self, line: &[Token]) {
        if let [.., Token { kind: Kind::OpenString, pos, .. }] = *line {
            self.session().warn(WarningClass::PpOpenString, Warning::OpenString, pos);
        }
    }
}
