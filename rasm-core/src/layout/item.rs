//! What the front end leaves behind: runs of fixed bytes, labels, and the few things that depend on a label.

use super::branch::Branch;
use super::marks::{Listed, RowMarks};
use super::trail::{Unplaced, UnwindPragma};
use super::{LateItem, Padding};
use crate::diagnostic::Warnings;
use crate::encode::{EncodingMode, Recorded};
use crate::expr::{Expr, Location, Value};
use crate::listing::RowId;
use crate::module::{SectionId, SymbolId};
use crate::parse::instruction::InstructionSyntax;
use crate::parse::{Count, Data};
use crate::source::Origin;

#[derive(Default)]
pub(crate) struct Record {
    pub items: Vec<Item>,
    /// The contents of every [`Item::Bytes`], end to end.
    pub bytes: Vec<u8>,
    /// The instructions among those bytes, if the analysis of frames needs them.
    pub(super) instructions: Vec<Unplaced>,
    pub(super) rows: RowMarks,
    /// How many items are not [`Item::Bytes`].
    other_items: u64,
    /// The bytes that [`Item::Data`] holds.
    data_bytes: usize,
    /// What else the items hold on the heap.
    heap_size: usize,
}

impl Record {
    pub(super) fn push(&mut self, item: Item) {
        self.heap_size += match &item {
            Item::Data(item) => {
                self.data_bytes += item.data.bytes.len();
                size_of::<DataItem>() + size_of_val(&*item.data.pieces)
            }
            Item::Equ(boxed) => size_of_val(&**boxed),
            Item::Absolute(boxed) => size_of_val(&**boxed),
            Item::Instruction(item) => size_of::<InstructionItem>() + item.syntax.heap_size(),
            Item::Padding(boxed) => size_of_val(&**boxed),
            Item::Late(boxed) => size_of_val(&**boxed),
            Item::Probe(boxed) => size_of_val(&**boxed),
            Item::Warnings(boxed) => size_of_val(&**boxed),
            _ => 0,
        };
        self.items.push(item);
        self.other_items += 1;
    }

    /// Gives what comes next to a row of the listing, or to none.
    pub fn mark_row(&mut self, row: Option<RowId>, listed: Listed) {
        self.rows.push(self.bytes.len() as u64 + self.other_items, row.map(|row| (row, listed)));
    }

    /// How many bytes of output are known already.
    pub fn output_size(&self) -> usize {
        self.bytes.len() + self.data_bytes
    }

    /// Keeps the instruction whose bytes come next.
    pub fn keep(&mut self, instruction: Recorded, origin: Origin) {
        self.instructions.push(Unplaced { start: self.bytes.len(), instruction, origin });
    }

    /// About how many bytes the items take.
    pub fn size(&self) -> usize {
        size_of_val(&*self.items) + self.heap_size + self.rows.size()
    }
}

pub(crate) enum Item {
    /// The next this many of the record's bytes.
    Bytes(usize),
    Data(Box<DataItem>),
    Instruction(Box<InstructionItem>),
    Branch(Branch),
    Padding(Box<Padding>),
    Late(Box<LateItem>),
    Label {
        symbol: SymbolId,
        origin: Origin,
    },
    Equ(Box<EquItem>),
    Common {
        symbol: SymbolId,
        origin: Origin,
    },
    /// Defines the name of a segment or group.
    #[cfg_attr(not(feature = "omf"), expect(dead_code))]
    Segment {
        symbol: SymbolId,
        origin: Origin,
    },
    /// Where an external symbol takes its place among the others.
    External(SymbolId),
    Section(SectionId),
    Absolute(Box<Location>),
    /// The front end acted on this value. Should it change, the front end must run again.
    Probe(Box<(Expr, Option<Value>)>),
    /// The start of a statement, for debug information.
    Line(Origin),
    /// The data that follows has elements of this size, which tells a debugger the type of the latest label.
    ElementSize(u8),
    Warnings(Box<Warnings>),
    Unwind(UnwindPragma),
}

const _: () = assert!(size_of::<Item>() <= 24, "a long source has millions of items, so large ones are boxed");

pub(crate) struct EquItem {
    pub symbol: SymbolId,
    pub expression: Expr,
    pub origin: Origin,
}

pub(crate) struct DataItem {
    pub data: Data,
    /// The size, if no count depends on the layout.
    pub fixed_size: Option<u64>,
    pub origin: Origin,
}

pub(crate) struct InstructionItem {
    pub syntax: InstructionSyntax,
    pub mode: EncodingMode,
    pub times: Option<Count>,
    pub origin: Origin,
    pub(super) sizing: KnownSize,
}

/// What earlier sweeps have learned about an instruction's size, which spares later ones from encoding it.
#[derive(Clone, Copy)]
pub(super) enum KnownSize {
    Open,
    /// Its operands are constants and relocatable addresses, and those always take their widest field.
    Fixed(u8),
    Jump(JumpSizing),
}

/// A jump within its section, whose distance decides its size.
#[derive(Clone, Copy)]
pub(super) struct JumpSizing {
    pub short_size: u8,
    pub near_size: u8,
    pub is_near: bool,
}
