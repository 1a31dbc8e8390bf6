//! Writes a source that assembles to the very bytes that it was made from.
//!
//! `trial` asks the assembler which spelling gives each instruction its bytes. Here the lines get their labels, and
//! what no spelling gives becomes data.

mod trial;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

#[cfg(test)]
pub(super) use trial::assemble_each;

use super::prefixes::PrefixState;
use super::text::{Text, TextStyle};
use super::{Instruction, Mode};

/// So many equal bytes in a row are written with `times`.
const SHORTEST_RUN: usize = 8;
const BYTES_PER_LINE: usize = 12;

/// A source in NASM's dialect that assembles, as a flat binary, to exactly `bytes`.
///
/// `origin` is the address of the first byte. `instructions` are those that were decoded from the bytes, in the order of
/// their addresses, and the bytes between them become data. Branch targets get labels. An instruction whose encoding
/// no source can ask for becomes data too, with its text in a comment.
///
/// ```
/// use rasm_core::{Mode, decode, to_source};
///
/// let bytes = [0xF4, 0xEB, 0xFD, 0x55, 0xAA];
/// let instructions = [decode(&bytes, Mode::Bits16, 0x7C00)?, decode(&bytes[1..], Mode::Bits16, 0x7C01)?];
/// let source = to_source(&bytes, Mode::Bits16, 0x7C00, &instructions);
/// assert_eq!(source, "bits 16\norg 0x7c00\n\nloc_7c00:\n    hlt\n    jmp loc_7c00\n    db 0x55, 0xaa\n");
/// # Ok::<(), rasm_core::DecodeError>(())
/// ```
#[doc(hidden)]
pub fn to_source(bytes: &[u8], mode: Mode, origin: u64, instructions: &[Instruction]) -> String {
    let mut writer = SourceWriter { bytes, mode, origin, lines: Vec::new(), labels: BTreeSet::new() };
    writer.place(instructions);
    // Whether a jump ends up near can hang on the history of an assembler's passes, so the whole is tried too.
    for jumps in [Jumps::Free, Jumps::Settled] {
        let source = writer.write(jumps);
        if trial::gives(&source, bytes) {
            return source;
        }
    }
    // The instructions were not decoded from these bytes.
    writer.lines.clear();
    writer.write(Jumps::Free)
}

/// Which near jumps to labels say `near`.
#[derive(Clone, Copy, PartialEq)]
enum Jumps {
    /// Those whose target is within reach of a short one.
    Free,
    /// All forward ones too. An assembler's first pass then gives every label its final place.
    Settled,
}

struct OutputLine<'a> {
    instruction: &'a Instruction,
    range: Range<usize>,
    /// The spelling that gives its bytes, if one does.
    style: Option<TextStyle>,
}

struct SourceWriter<'a> {
    bytes: &'a [u8],
    mode: Mode,
    origin: u64,
    lines: Vec<OutputLine<'a>>,
    /// The offsets that have a label. None lies inside a line.
    labels: BTreeSet<usize>,
}

impl<'a> SourceWriter<'a> {
    fn place(&mut self, instructions: &'a [Instruction]) {
        let mut end = 0;
        for instruction in instructions {
            let Ok(start) = usize::try_from(instruction.address.wrapping_sub(self.origin)) else { continue };
            if (end..self.bytes.len()).contains(&start) && instruction.length() <= self.bytes.len() - start {
                end = start + instruction.length();
                if !self.is_padding(start..end) {
                    self.lines.push(OutputLine { instruction, range: start..end, style: None });
                }
            }
        }
        trial::choose_styles(&mut self.lines, self.bytes, self.mode);
        self.labels = self.lines.iter().filter_map(|line| Some(self.anchor(self.target(line)?))).collect();
    }

    /// Whether the range lies in a run of zeros, which would read as `add [bx+si],al`.
    fn is_padding(&self, range: Range<usize>) -> bool {
        let zeros =
            |bytes: &mut dyn Iterator<Item = &u8>| bytes.take(SHORTEST_RUN).take_while(|&&byte| byte == 0).count();
        let ahead = zeros(&mut self.bytes[range.start..].iter());
        ahead >= range.len() && ahead + zeros(&mut self.bytes[..range.start].iter().rev()) >= SHORTEST_RUN
    }

    /// The offset that a branch leads to, if that lies among the bytes or at their end.
    fn target(&self, line: &OutputLine<'_>) -> Option<usize> {
        let (instruction, distance) = (line.instruction, line.instruction.branch_distance()?);
        let inside = |offset: u64| usize::try_from(offset).ok().filter(|&offset| offset <= self.bytes.len());
        let straight = inside((line.range.end as u64).wrapping_add_signed(distance));
        if straight.is_some() || self.mode != Mode::Bits16 || instruction.immediate_width != 2 {
            return straight;
        }
        // A near branch of 16 bits goes round its segment.
        inside((instruction.end() & !0xFFFF | instruction.branch_target()? & 0xFFFF).wrapping_sub(self.origin))
    }

    /// The start of the line that covers an offset, or the offset itself among data.
    fn anchor(&self, offset: usize) -> usize {
        let line = self.lines.get(self.lines.partition_point(|line| line.range.end <= offset));
        line.map_or(offset, |line| line.range.start.min(offset))
    }

    fn label(&self, offset: usize) -> String {
        format!("loc_{:x}", self.origin.wrapping_add(offset as u64))
    }

    fn write(&self, jumps: Jumps) -> String {
        let mut source = format!("bits {}\n", 8 * self.mode.address_size());
        if self.origin != 0 {
            _ = writeln!(source, "org {:#x}", self.origin);
        }
        source.push('\n');
        let mut end = 0;
        for line in &self.lines {
            self.write_data(&mut source, end..line.range.start);
            self.write_label(&mut source, line.range.start);
            _ = match line.style {
                Some(style) => writeln!(source, "    {}", self.spell(line, style, jumps)),
                None => writeln!(
                    source,
                    "    {} ; {}",
                    db(&self.bytes[line.range.clone()]),
                    self.spell(line, TextStyle::SOURCE, jumps)
                ),
            };
            end = line.range.end;
        }
        self.write_data(&mut source, end..self.bytes.len());
        self.write_label(&mut source, self.bytes.len());
        source
    }

    fn write_label(&self, source: &mut String, offset: usize) {
        if self.labels.contains(&offset) {
            _ = writeln!(source, "{}:", self.label(offset));
        }
    }

    fn write_data(&self, source: &mut String, mut range: Range<usize>) {
        let run = |bytes: &[u8]| bytes.iter().take_while(|&&byte| byte == bytes[0]).count();
        while !range.is_empty() {
            self.write_label(source, range.start);
            let next_label = self.labels.range(range.start + 1..range.end).next();
            let bytes = &self.bytes[range.start..*next_label.unwrap_or(&range.end)];
            range.start += match run(bytes) {
                count @ SHORTEST_RUN.. => {
                    _ = writeln!(source, "    times {count} {}", db(&bytes[..1]));
                    count
                }
                _ => {
                    let most = bytes.len().min(BYTES_PER_LINE);
                    let count = (1..most).find(|&start| run(&bytes[start..]) >= SHORTEST_RUN).unwrap_or(most);
                    _ = writeln!(source, "    {}", db(&bytes[..count]));
                    count
                }
            };
        }
    }

    fn spell(&self, line: &OutputLine<'_>, mut style: TextStyle, jumps: Jumps) -> String {
        let instruction = line.instruction;
        let Some(distance) = instruction.distance() else {
            return Text::new().spell(instruction, style).as_str().into();
        };
        let (is_short, from_start) = (instruction.immediate_width == 1, distance + instruction.length() as i64);
        // With a prefix the short and the near form may not be alike, and the trial has seen only this one.
        style.fixes_distance = instruction.prefixes != PrefixState::none(self.mode);
        let name = match (self.target(line), instruction.branch_target()) {
            (Some(target), _) => {
                let is_in_reach = i8::try_from(target as i64 - line.range.start as i64 - 2).is_ok();
                let is_forward = target > line.range.start;
                style.fixes_distance |= !is_short && (is_in_reach || is_forward && jumps == Jumps::Settled);
                let anchor = self.anchor(target);
                sum(&self.label(anchor), (target - anchor) as i64)
            }
            // An assembler never shortens a jump to a plain number.
            (_, Some(address)) if !is_short && self.reaches_plainly(instruction, address) => format!("{address:#x}"),
            (_, Some(_)) => {
                style.fixes_distance = true;
                sum("$", from_start)
            }
            (_, None) => sum("$$", line.range.start as i64 + from_start),
        };
        Text::new().spell(instruction, style).with_names(|_, target| target.map(|_| name.clone()))
    }

    /// Whether the branch gets to `address` without the help of address bits that it cuts off.
    fn reaches_plainly(&self, instruction: &Instruction, address: u64) -> bool {
        let width = 8 * u32::from(instruction.immediate_width);
        self.mode == Mode::Bits64 || (address | instruction.address | instruction.end()) >> width == 0
    }
}

/// `name`, `name+0x1` or `name-0x1`.
fn sum(name: &str, addend: i64) -> String {
    match addend {
        0 => name.into(),
        _ => format!("{name}{}{:#x}", if addend < 0 { '-' } else { '+' }, addend.unsigned_abs()),
    }
}

fn db(bytes: &[u8]) -> String {
    format!("db {}", bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", "))
}
