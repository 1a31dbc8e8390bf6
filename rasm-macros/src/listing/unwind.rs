//! The unwind tables, as directives among the bytes.

use std::collections::VecDeque;

use rasm_core::embed::{Piece, SectionTemplate, Unwinding};

use super::Listing;

/// A stretch of a section's listing.
pub enum Stretch<'a> {
    Pieces(Vec<Piece<'a>>),
    Directive(&'a Unwinding),
}

/// The section's pieces, cut at its directives.
pub fn interleave<'a>(late: &'a SectionTemplate, bytes: &'a [u8]) -> Vec<Stretch<'a>> {
    let (mut stretches, mut pieces) = (Vec::new(), VecDeque::from(late.pieces(bytes)));
    for (offset, directive) in &late.unwinding {
        let mut before = Vec::new();
        while let Some(piece) = pieces.pop_front() {
            let comes_first = match piece {
                Piece::Bytes(start, bytes) if start < *offset && *offset < start + bytes.len() as u64 => {
                    let (head, tail) = bytes.split_at((offset - start) as usize);
                    pieces.push_front(Piece::Bytes(*offset, tail));
                    pieces.push_front(Piece::Bytes(start, head));
                    continue;
                }
                Piece::Bytes(start, _) => start < *offset,
                Piece::Field(field) => field.relocation.offset() < *offset,
                // A row belongs to the bytes after it, and goes into their block. The others stay outside.
                Piece::Open(block) => {
                    block.start < *offset || block.start == *offset && matches!(directive, Unwinding::Row(_))
                }
                Piece::Close(block) => block.end <= *offset,
            };
            if !comes_first {
                pieces.push_front(piece);
                break;
            }
            before.push(piece);
        }
        stretches.extend([Stretch::Pieces(before), Stretch::Directive(directive)]);
    }
    stretches.push(Stretch::Pieces(pieces.into()));
    stretches
}

impl Listing<'_> {
    pub(super) fn write_unwinding(&mut self, directive: &Unwinding) {
        let text = match directive {
            Unwinding::StartEntry => ".cfi_startproc".into(),
            Unwinding::Row(bytes) => {
                format!(".cfi_escape {}", bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(","))
            }
            Unwinding::EndEntry => ".cfi_endproc".into(),
            Unwinding::StartFragment => {
                self.aliases += 1;
                let label = self.temporary(format_args!("fragment{}", self.aliases));
                format!("{label}:\n.seh_proc {label}")
            }
            Unwinding::Push(register) => format!(".seh_pushreg {register}"),
            Unwinding::Allocate(size) => format!(".seh_stackalloc {size}"),
            Unwinding::Save(register, offset) => format!(".seh_savereg {register}, {offset}"),
            Unwinding::SaveVector(register, offset) => format!(".seh_savexmm {register}, {offset}"),
            Unwinding::SetFrame(register, offset) => format!(".seh_setframe {register}, {offset}"),
            Unwinding::EndPrologue => ".seh_endprologue".into(),
            Unwinding::Trap => ".byte 0xCC".into(),
            Unwinding::EndFragment => ".seh_endproc".into(),
        };
        self.line(text);
    }
}
