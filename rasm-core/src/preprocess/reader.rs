//! Reads and lexes the lines of files, and follows `%line`.

use std::path::Path;

use super::buffer::Range;
use super::code::Block;
use super::errors::{Error, Warning};
use super::frames::{Input, Visibility};
use super::{Outcome, Run};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{self, Kind, Token};
use crate::limits::Limit;
use crate::source::{self, FileId, LogicalLine, Origin, Pos, Renumbering, Sources, Step};

const NON_BREAKING_SPACE: u8 = 0xa0;

impl Run<'_, '_> {
    pub(super) fn open(&mut self, file: FileId, step: Option<Step>, visibility: Visibility) -> Outcome {
        if self.cx.sources.size() > self.cx.limits.get(Limit::Bytes).saturating_mul(2).min(Sources::CAPACITY) {
            return Err(self.cx.limits.exceeded(Limit::Bytes, "the source files are too large"));
        }
        let source = self.cx.sources.file(file);
        let (start, is_utf16) = (source.start, source::is_utf16(&source.text));
        let input = Input::File { file, may_have_nbsp: source.text.contains(&NON_BREAKING_SPACE) };
        self.enter(input, Range::new(source.first_line(), source.text.len()), step, visibility)?;
        if is_utf16 {
            self.pp.frames.top().line = Some(start);
            return Err(Problem::fatal(Error::Utf16).help("save it as UTF-8"));
        }
        Ok(())
    }

    /// Replaces `tokens` with those of the next line of the current frame, which is a file that has one.
    pub(super) fn read_line(&mut self, tokens: &mut Vec<Token>) -> Outcome {
        tokens.clear();
        let frame = self.pp.frames.top();
        let Input::File { file, may_have_nbsp } = frame.input else { return Ok(()) };
        let source = self.cx.sources.file(file);
        let start = Pos(source.start.0 + frame.rest.start);
        let line = LogicalLine::read(&source.text, frame.rest.start as usize);
        let text = &*line.text;
        let length = line.next - frame.rest.start as usize;
        frame.rest.start = line.next as u32;
        frame.line = Some(start);
        if let Some(listing) = &mut self.pp.listing {
            frame.level.inspect(|&level| listing.add_line(self.cx.sources.line_at(start).1, level, text.to_vec()));
        }

        if let Some(operands) = line_directive(text) {
            if self.cx.options.ignore_line_directives {
                return self.charge(1);
            }
            let end = Pos(start.0 + line.distance(text.len()) as u32);
            let renumbering = renumbering(operands, text[0] == b'#', self.cx.sources.line_at(start).0);

            match renumbering {
                Some(renumbering) => self.cx.sources.renumber(end, renumbering),
                None if self.pp.is_skipping => {}
                None if text[0] == b'#' => {
                    return Err(Problem::error(Error::Hash)
                        .help("comments start with `;`, and the preprocessor's directives with `%`"));
                }
                None => return Err(Problem::error(Error::BadLineNumber)),
            }
            return self.charge(1);
        }
        if self.pp.is_skipping && !text.trim_ascii_start().starts_with(b"%") {
            return self.charge(1 + length / 64);
        }

        let comment = lex::tokenize(text, start, &mut self.cx.names, tokens);
        let mut backslash = None;
        if !line.continuations.is_empty() {
            let in_file = |offset: usize| Pos(start.0 + line.distance(offset) as u32);
            tokens.iter_mut().for_each(|token| token.pos = in_file((token.pos.0 - start.0) as usize));
            backslash = line.swallowed_code(comment).map(|_| in_file(comment));
        }
        if let [first, ..] = **tokens {
            frame.line = Some(first.pos);
        }
        if let Some(pos) = backslash {
            let problem = Problem::warning(WarningClass::CommentBackslash, Warning::CommentBackslash);
            self.report(problem.at(pos).help("remove the backslash, or put a space after it"));
        }
        if may_have_nbsp && !self.pp.is_skipping {
            self.refuse_non_breaking_spaces(tokens);
        }
        self.charge(1 + length / 64)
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
            self.report(Problem::error(Error::NonBreakingSpace).at(pos).help("replace it with an ordinary space"));
            tokens.clear();
        }
    }

    /// Warns of a missing quote in a line that does not go straight to the assembler, which would refuse it.
    pub(super) fn warn_of_open_string(&mut self, line: &[Token]) {
        if let [.., Token { kind: Kind::OpenString, pos, .. }] = *line {
            self.warn(WarningClass::PpOpenString, Warning::OpenString, pos);
        }
    }

    /// Stores the file's lines up to the end of the block that the current line opens, if it has an end.
    pub(super) fn read_block(&mut self, block: Block) -> Outcome<Option<Range>> {
        // Classifying a line can define a standard macro, whose lines must not land among these.
        let (mut tokens, mut lines) = (Vec::new(), Vec::new());
        let mut line = Vec::new();
        let mut depth = 1;
        while !self.pp.frames.top().rest.is_empty() && !self.cx.reporter.is_stopped() {
            if let Err(problem) = self.read_line(&mut line) {
                self.report(problem);
            }
            self.warn_of_open_string(&line);
            let directive = self.directive_of(&line);
            depth += block.nesting(directive);
            if depth == 0 {
                let first = self.pp.code.lines.len;
                let mut start = 0;
                for (end, directive, pos) in lines {
                    self.store(&tokens[start..end], directive, pos);
                    start = end;
                }
                return Ok(Some(self.pp.code.match_blocks(first)));
            }
            if !line.is_empty() || self.pp.listing.is_some() {
                tokens.extend_from_slice(&line);
                lines.push((tokens.len(), directive, self.pp.frames.top().line.unwrap_or_default()));
            }
        }
        Ok(None)
    }

    /// Reports a problem with a line that was read earlier.
    pub(super) fn report_at(&mut self, pos: Pos, problem: Problem) {
        let trace = self.origin().trace;
        self.cx.reporter.report(Origin { pos, trace }, problem);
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
