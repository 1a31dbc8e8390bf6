//! Reads and lexes the lines of files, follows `%line`, and takes the lines of blocks.

use std::path::Path;

use super::Interpreter;
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{self, Kind, Token};
use crate::preprocess::Outcome;
use crate::preprocess::body::{Block, BodyBuilder, Passage};
use crate::preprocess::buffer::Extent;
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::input::{InputKind, OpenFile};
use crate::source::{LogicalLine, Pos, Renumbering};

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
        parts.inputs.advance_to(line.next);
        parts.inputs.set_line(start);
        parts.budget.add(1 + (line.next - offset) / BYTES_PER_LINE);
        if let (Some(listing), Some(level)) = (&mut cx.listing, parts.inputs.listing_level()) {
            listing.add_file_line(cx.sources.line_at(start).1, level, start, Pos(source.start.0 + line.next as u32));
        }

        if let Some(operands) = line_directive(text) {
            let (end, is_from_c) = (Pos(start.0 + line.distance(text.len()) as u32), text[0] == b'#');
            match renumbering(operands, is_from_c, cx.sources.line_at(start).0) {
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
        if is_skipping && !text.trim_ascii_start().starts_with(b"%") {
            return Ok(());
        }

        let comment = lex::tokenize(text, start, &mut cx.names, tokens);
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

    /// Takes the lines up to the end of the block that the current line opens.
    pub(super) fn take_block(&mut self, block: Block, opener: Token) -> Outcome<Passage> {
        let (rest, line) = (self.parts.inputs.rest(), self.parts.inputs.line());
        let passage = match self.parts.inputs.kind() {
            InputKind::File(file) => self.read_block(*file, block),
            InputKind::Macro(body) | InputKind::Loop { body, .. } => {
                let lines = body.block_end(block, rest).map(|end| Extent::new(rest.start(), end));
                lines.map(|lines| Passage { body: body.clone(), lines }).inspect(|passage| {
                    self.list_stored(Extent::new(rest.start(), passage.lines.end() + 1));
                    self.parts.inputs.advance_to(passage.lines.end() + 1);
                })
            }
            InputKind::Bottom => None,
        };
        self.parts.inputs.set_line(line.unwrap_or(opener.pos));
        passage.ok_or_else(|| {
            let (opening, closer) = if block == Block::Macro { ("%macro", "%endmacro") } else { ("%rep", "%endrep") };
            Problem::fatal(Error::Unclosed { opener: opening, closer }).at(opener.pos)
        })
    }

    fn read_block(&mut self, file: OpenFile, block: Block) -> Option<Passage> {
        let (mut body, mut line, mut depth) = (BodyBuilder::default(), Vec::new(), 1);
        while !self.parts.inputs.rest().is_empty() && !self.cx.reporter.is_stopped() {
            if let Err(problem) = self.read_line(file, &mut line) {
                self.session().report(problem);
            }
            self.warn_of_open_string(&line);
            let directive = self.directive_of(&line);
            depth += block.nesting(directive);
            if depth == 0 {
                let passage = body.finish();
                self.parts.macros.add_size(passage.body.size());
                return Some(passage);
            }
            if !line.is_empty() || self.cx.listing.is_some() {
                body.add(&line, directive, self.parts.inputs.line().unwrap_or_default(), &self.cx.names);
            }
        }
        None
    }
}

/// What follows `%line`, or the `#` that C preprocessors write for it.
fn line_directive(text: &[u8]) -> Option<&[u8]> {
    let mut rest = text;
    while let [b' ' | b'\t', tail @ ..] = rest {
        rest = tail;
    }
    match (text, rest) {
        ([b'#', operands @ ..], _) => Some(operands),
        (_, [b'%', b'l' | b'L', b'i' | b'I', b'n' | b'N', b'e' | b'E', operands @ ..]) => {
            operands.first().is_none_or(|&next| !lex::is_identifier_byte(next)).then_some(operands)
        }
        _ => None,
    }
}

/// Reads `number[+increment] [file]`.
fn renumbering(operands: &[u8], is_from_c: bool, current: &Path) -> Option<Renumbering> {
    fn number(text: &[u8]) -> Option<(i64, &[u8])> {
        let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
        digits.first().filter(|first| first.is_ascii_digit())?;
        Some((lex::integer(digits).ok()?.value as i64, rest))
    }
    let (line, rest) = number(operands.trim_ascii_start())?;
    let (increment, rest) = match rest {
        [b'+', rest @ ..] => number(rest)?,
        [b'-', rest @ ..] => number(rest).map(|(value, rest)| (value.wrapping_neg(), rest))?,
        _ => (1, rest),
    };
    let name = match rest.trim_ascii_start() {
        [] | [b';', ..] => return Some(Renumbering { path: current.into(), line, increment }),
        rest @ [b'"' | b'\'' | b'`', ..] => match &rest[..lex::scan(rest, 0).1] {
            [b'"', inner @ .., b'"'] if is_from_c => lex::unquote(&[b"`", inner, b"`"].concat()).ok()?,
            literal => lex::unquote(literal).ok()?,
        },
        rest => rest.split(|&byte| byte == b';').next()?.trim_ascii_end().to_vec(),
    };
    Some(Renumbering { path: Path::new(&*String::from_utf8_lossy(&name)).into(), line, increment })
}
