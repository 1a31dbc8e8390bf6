//! The expanded text of a source, as `-E` shows it.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::token::spell;
use super::{Assembler, Preprocessor};
use crate::context::Context;
use crate::lex::{self, Kind, Token};
use crate::limits::Limit;
use crate::source::FileId;

/// `%line` directives say where the lines came from.
pub(crate) fn to_text(cx: &mut Context<'_>, main: FileId, assembler: &mut dyn Assembler) -> Vec<u8> {
    /// Up to this many lines are made up for with empty ones.
    const LONGEST_GAP: u32 = 2;
    let mut preprocessor = Preprocessor::new(cx, main);
    preprocessor.parts.settings.is_text_only = true;
    let (mut text, mut tokens) = (Vec::new(), Vec::new());
    let mut last: Option<(Arc<Path>, u32)> = None;
    while preprocessor.next_line(cx, assembler, &mut tokens) {
        let origin = preprocessor.origin(cx);
        let (path, line) = cx.sources.line_of(origin);
        let gap = last.filter(|last| last.0 == path).and_then(|last| line.checked_sub(last.1)?.checked_sub(1));
        match gap {
            Some(gap @ ..=LONGEST_GAP) => text.resize(text.len() + gap as usize, b'\n'),
            _ => write_line_directive(&path, line, &mut text),
        }
        last = Some((path, line));
        if let [Token { kind: Kind::OpenBracket, .. }, directive, mode, ..] = *tokens
            && cx.names.text(directive.name).eq_ignore_ascii_case(b"bits")
            && let Ok(lex::Integer { value: bits @ (16 | 32 | 64), .. }) = cx.names.integer(mode.name)
        {
            preprocessor.parts.settings.text_mode = Some(bits);
        }
        spell(&tokens, &cx.names, &mut text);
        text.push(b'\n');
        if text.len() as u64 > cx.limits.get(Limit::Bytes) {
            cx.reporter.report(origin, cx.limits.exceeded(Limit::Bytes, "the text is too long"));
        }
    }
    text
}

fn write_line_directive(path: &Path, line: u32, text: &mut Vec<u8>) {
    let name = path.as_os_str().as_encoded_bytes();
    let is_plain = name.iter().all(|byte| *byte > b' ' && !b";'\"`".contains(byte));
    // Writing to a vector cannot fail.
    let _ = write!(text, "%line {line}+1 ");
    text.extend(if is_plain { name.to_vec() } else { lex::quote(name) });
    text.push(b'\n');
}
