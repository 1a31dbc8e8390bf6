//! Splits a file into lines, however it was saved, and joins those that end in a backslash.

use std::borrow::Cow;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const CONTROL_Z: u8 = 0x1a;

pub(super) fn first_line(text: &[u8]) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// Whether a file has UTF-16's byte order mark, or starts with ASCII in 16-bit units.
pub(crate) fn is_utf16(text: &[u8]) -> bool {
    matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..])
}

/// Where the line that `at` is on ends, and where the next starts. As in NASM, NUL and Ctrl-Z end a line too.
#[inline]
pub(super) fn line_end(text: &[u8], start: usize) -> (usize, usize) {
    let mut rest = &text[start..];
    while let [a, b, c, d, e, f, g, h, ref later @ ..] = *rest {
        let unusual = unusual_bytes(u64::from_le_bytes([a, b, c, d, e, f, g, h]));
        if unusual != 0 {
            rest = &rest[unusual.trailing_zeros() as usize / 8..];
            break;
        }
        rest = later;
    }
    loop {
        let end = text.len() - rest.len();
        match rest {
            [b'\r', b'\n', ..] => return (end, end + 2),
            [b'\n' | b'\r' | 0 | CONTROL_Z, ..] => return (end, end + 1),
            [] => return (end, end),
            [_, later @ ..] => rest = later,
        }
    }
}

/// The high bit of each byte that is no tab, and does not lie above all that can end a line.
#[inline(always)]
fn unusual_bytes(word: u64) -> u64 {
    const EACH: u64 = u64::MAX / 0xff;
    // Each sum carries into its byte's high bit if the test holds, and never further.
    let low_bits = word & (EACH * 0x7f);
    let is_above = word | (low_bits + EACH * (0x7f - CONTROL_Z as u64));
    let is_no_tab = (low_bits ^ (EACH * b'\t' as u64)) + EACH * 0x7f;
    !is_above & is_no_tab & (EACH * 0x80)
}

/// Whether the line in `start..end` goes on in the next.
#[inline(always)]
pub(super) fn is_continued(text: &[u8], start: usize, end: usize) -> bool {
    start < end && end < text.len() && text[end - 1] == b'\\' && matches!(text[end], b'\n' | b'\r')
}

/// A line with its continuations.
pub(crate) struct LogicalLine<'a> {
    pub text: Cow<'a, [u8]>,
    /// For each continuation, where it starts in `text` and how much further from the line's start that is in the file.
    pub continuations: Vec<(usize, usize)>,
    /// The offset in the file of the line that follows.
    pub next: usize,
}

impl<'a> LogicalLine<'a> {
    #[inline(always)]
    pub fn read(file: &'a [u8], first: usize) -> Self {
        let (end, next) = line_end(file, first);
        let line = LogicalLine { text: Cow::Borrowed(&file[first..end]), continuations: Vec::new(), next };
        if is_continued(file, first, end) { line.with_continuations(file, first) } else { line }
    }

    #[cold]
    fn with_continuations(self, file: &[u8], first: usize) -> Self {
        let (mut start, mut end, mut line) = (first, first + self.text.len(), self);
        while is_continued(file, start, end) {
            let text = line.text.to_mut();
            text.pop();
            start = line.next;
            (end, line.next) = line_end(file, start);
            line.continuations.push((text.len(), start - first - text.len()));
            text.extend_from_slice(&file[start..end]);
        }
        line
    }

    /// How far from the line's start the byte at `offset` of its text lies in the file.
    pub fn distance(&self, offset: usize) -> usize {
        let passed = self.continuations.partition_point(|&(start, _)| start <= offset);
        offset + self.continuations[..passed].last().map_or(0, |&(_, shift)| shift)
    }

    /// Where the first continuation starts that holds code, but is lost in the comment at `comment`.
    pub fn swallowed_code(&self, comment: usize) -> Option<usize> {
        let ends = self.continuations.iter().skip(1).map(|next| next.0).chain([self.text.len()]);
        let mut parts = self.continuations.iter().map(|part| part.0).zip(ends);
        let is_code = |text: &[u8]| text.trim_ascii_start().first().is_some_and(|&first| first != b';');
        parts.find(|&(start, end)| start > comment && is_code(&self.text[start..end])).map(|(start, _)| start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_ends_at_the_same_bytes_wherever_they_stand() {
        for (byte, offset) in (0..=255).flat_map(|byte| (0..20).map(move |offset| (byte, offset))) {
            let mut text = *b"\tmov eax, \xff\x80\x1b1234567";
            text[offset] = byte;
            let ends = matches!(byte, b'\n' | b'\r' | 0 | CONTROL_Z);
            assert_eq!(line_end(&text, 0), if ends { (offset, offset + 1) } else { (text.len(), text.len()) });
        }
    }
}
