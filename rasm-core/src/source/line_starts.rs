//! Where the lines of a file start, in two bytes for each.

use super::{SourceText, lines};

const BLOCK: usize = 1 << u16::BITS;

#[derive(Default)]
pub(super) struct LineStarts {
    /// For each line, its offset in the block that it starts in.
    in_block: Vec<u16>,
    /// For each block, how many lines start before it.
    before_block: Vec<u32>,
}

impl LineStarts {
    pub fn of(text: &SourceText) -> Self {
        let (mut starts, bytes) = (LineStarts::default(), &**text);
        let mut start = lines::first_line(bytes);
        loop {
            while starts.before_block.len() <= start / BLOCK {
                starts.before_block.push(starts.in_block.len() as u32);
            }
            starts.in_block.push(start as u16);
            let (end, next) = lines::line_end(bytes, start);
            if end == next {
                return starts;
            }
            text.note_progress(start, next);
            start = next;
        }
    }

    /// The line that `offset` is on, counted from 0.
    pub fn line_at(&self, offset: usize) -> usize {
        let before = |block: usize| self.before_block.get(block).map_or(self.in_block.len(), |&count| count as usize);
        let (first, end) = (before(offset / BLOCK), before(offset / BLOCK + 1));
        (first + self.in_block[first..end].partition_point(|&start| start <= offset as u16)).saturating_sub(1)
    }

    pub fn start_of(&self, line: usize) -> Option<usize> {
        let block = self.before_block.partition_point(|&count| count as usize <= line) - 1;
        Some(block * BLOCK + usize::from(*self.in_block.get(line)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_any_length_are_found() {
        let lengths = [1, BLOCK - 2, 1, 1, 3 * BLOCK, 5, BLOCK - 7, 2 * BLOCK];
        let mut text: Vec<u8> =
            lengths.iter().flat_map(|&length| [vec![b'a'; length - 1], vec![b'\n']].concat()).collect();
        text.pop();
        let (starts, mut start) = (LineStarts::of(&text.into()), 0);
        for (line, length) in lengths.into_iter().enumerate() {
            assert_eq!(starts.start_of(line), Some(start));
            assert!((start..start + length).all(|offset| starts.line_at(offset) == line));
            start += length;
        }
        assert_eq!(starts.start_of(lengths.len()), None);
    }
}
