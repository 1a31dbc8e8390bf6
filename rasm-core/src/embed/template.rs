//! What is left to do once the late operands have their values.
//!
//! A section's bytes hold each block once, and every plain offset counts those bytes. A position is such an offset plus
//! a late part: the shift that the blocks before it cause, and the drift of the copies that it is in.

use std::path::Path;
use std::sync::Arc;

use super::{Binary, BlockId, Depths, Export, FieldKind, Graph, Linkage, Number, Unwinding, WrtTarget};
use crate::module::{Relocation, SectionId};
use crate::sort::SortRarely;

/// The late side of a module.
#[derive(Clone, Debug, Default)]
pub struct Template {
    /// How each late number is worked out.
    pub graph: Graph,
    /// What must hold of them. Until all do, no other number means anything.
    pub checks: Vec<Check>,
    /// One for each of the module's sections.
    pub sections: Vec<SectionTemplate>,
    /// One for each of the module's symbols.
    pub symbols: Vec<SymbolTemplate>,
    /// The sections from first to last.
    pub order: Vec<SectionId>,
    /// The address of an image's first byte, if the source fixes it.
    pub origin: Option<Number>,
    /// What the next assembly needs to know of the stack.
    pub depths: Depths,
    /// If the linker keeps an addend in 32 bits: whether those are signed.
    pub(crate) addend_formula: Option<FieldKind>,
}

/// The late side of a section.
#[derive(Clone, Debug, Default)]
pub struct SectionTemplate {
    /// Its size in memory.
    pub size: Number,
    /// The power of two that its address must be a multiple of.
    pub alignment: Number,
    /// Where it starts in an image.
    pub offset: Number,
    /// The address that it runs at, in an image with an origin.
    pub address: Option<Number>,
    /// What a linker is told.
    pub linkage: Linkage,
    /// Those that have bytes, each before those inside it.
    pub blocks: Vec<Block>,
    /// In the order of their offsets. They take the place of the section's relocations.
    pub fields: Vec<Field>,
    /// The source line of each statement.
    pub lines: Vec<(Number, Arc<Path>, u32)>,
    /// Its unwind tables, with the offset of each directive.
    pub unwinding: Vec<(u64, Unwinding)>,
    /// The start and the end of each function that has a symbol, and no block inside.
    pub functions: Vec<(u64, u64)>,
}

/// The late side of a symbol.
#[derive(Clone, Copy, Debug)]
pub struct SymbolTemplate {
    /// Its offset from its section, or its value. `None` for a label in a repeated block, which has one for each copy.
    pub offset: Option<Number>,
    /// Whether the blocks around it are there.
    pub exists: Number,
    /// What a linker is told, unless it is private.
    pub export: Option<Export>,
}

/// Bytes that come any number of times: the body of a `times`, a `resb`, a `%rep` or a `%if`.
#[derive(Clone, Debug)]
pub struct Block {
    /// What a drift calls it.
    pub id: BlockId,
    /// The offset of its first byte.
    pub start: u64,
    /// The offset after its last.
    pub end: u64,
    /// How many copies there are.
    pub count: Number,
    /// The size of one copy.
    pub stride: Number,
}

/// What a field's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// All that it holds.
    Number,
    /// The addend of its relocation.
    Addend,
}

/// A place in the bytes that is filled in later.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its offset, shape, source line and, for [`Role::Addend`], target.
    pub relocation: Relocation,
    /// What the value is.
    pub role: Role,
    /// The value in the first copy of the blocks around it.
    pub value: Number,
    /// Each adds its factor times the distance from a block's first copy to the current one.
    pub drifts: Vec<(BlockId, i64)>,
    pub(crate) position: Number,
    /// Whether the blocks around it are there.
    pub guard: Number,
}

impl Field {
    pub(crate) fn plain(relocation: Relocation) -> Self {
        let (value, position) = (relocation.addend.into(), (relocation.offset as i64).into());
        Field { relocation, role: Role::Addend, value, drifts: Vec::new(), position, guard: Number::TRUE }
    }

    /// What follows the `wrt` in its expression.
    pub fn wrt(&self) -> Option<WrtTarget> {
        self.relocation.wrt.and_then(WrtTarget::named)
    }

    /// For a relative field, what has been taken off the offset that the source gave.
    pub fn anchor(&self) -> i64 {
        self.relocation.anchor
    }
}

/// Something that must hold wherever `guard` does.
#[derive(Clone, Debug)]
pub struct Check {
    /// What must hold of the value.
    pub rule: Rule,
    /// The number in question. No rule holds of one that divides by zero.
    pub value: Number,
    /// Whether the blocks around the line are there.
    pub guard: Number,
    /// The file that asks for it.
    pub path: Arc<Path>,
    /// The line that asks for it.
    pub line: u32,
}

/// What must hold of a number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Nothing more.
    Exists,
    /// It fits a field with this formula and width, which may be the target of a branch in some mode.
    Fits(FieldKind, u8, Option<u32>),
    /// It can be the count of what is named.
    Counts(&'static str),
    /// The same for a count that pads up to a position, and is negative if there is no room.
    Pads(&'static str),
    /// It is a power of two below 2³².
    Aligns,
    /// It is not zero, or else this is the error.
    Holds(String),
}

/// A step through a section's contents.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    /// Finished bytes, from this offset on.
    Bytes(u64, &'a [u8]),
    /// A field.
    Field(&'a Field),
    /// The start of a block.
    Open(&'a Block),
    /// Its end.
    Close(&'a Block),
}

impl SectionTemplate {
    /// Cuts the section's `bytes` at its fields and blocks.
    pub fn pieces<'a>(&'a self, bytes: &'a [u8]) -> Vec<Piece<'a>> {
        let (mut blocks, mut fields) = (self.blocks.iter().peekable(), self.fields.iter().peekable());
        let (mut pieces, mut open, mut offset) = (Vec::new(), Vec::<&Block>::new(), 0);
        loop {
            if let Some(block) = open.pop_if(|block| block.end == offset) {
                pieces.push(Piece::Close(block));
            } else if let Some(block) = blocks.next_if(|block| block.start == offset) {
                pieces.push(Piece::Open(block));
                open.push(block);
            } else if let Some(field) = fields.next_if(|field| field.relocation.offset == offset) {
                pieces.push(Piece::Field(field));
                offset += u64::from(field.relocation.width);
            } else if offset < bytes.len() as u64 {
                let next_field = fields.peek().map(|field| field.relocation.offset);
                let stops = [open.last().map(|block| block.end), blocks.peek().map(|block| block.start), next_field];
                let end = stops.into_iter().flatten().fold(bytes.len() as u64, u64::min);
                pieces.push(Piece::Bytes(offset, &bytes[offset as usize..end as usize]));
                offset = end;
            } else {
                return pieces;
            }
        }
    }

    /// Takes over the relocations that involve nothing late.
    pub(crate) fn adopt(&mut self, relocations: &mut Vec<Relocation>) {
        self.fields.extend(relocations.drain(..).map(Field::plain));
        self.fields.sort_rarely(|field| field.relocation.offset);
    }

    /// Splits the drift off each field's value, and adds the checks that it fits in every copy.
    pub(crate) fn check_fields(
        &mut self,
        addend_formula: Option<FieldKind>,
        graph: &mut Graph,
        checks: &mut Vec<Check>,
    ) {
        for field in &mut self.fields {
            let Some(drifting) = graph.split_drift(field.value) else { continue };
            (field.value, field.drifts) = (drifting.first, drifting.drifts);
            let mut extremes = [field.value; 2];
            for &(id, factor) in &field.drifts {
                let Some(block) = self.blocks.iter().find(|block| block.id == id) else { continue };
                let last_copy = graph.binary(Binary::Multiply, block.count.plus(-1), block.stride);
                let change = graph.binary(Binary::Multiply, last_copy, factor.into());
                let extreme = &mut extremes[usize::from(factor > 0)];
                *extreme = graph.add(*extreme, change);
            }
            let Field { relocation, guard, .. } = field;
            let rule = match (field.role, addend_formula.filter(|_| relocation.width < 8)) {
                (Role::Number, _) => Rule::Fits(FieldKind::of(relocation), relocation.width, relocation.branch_bits()),
                (Role::Addend, Some(formula)) => Rule::Fits(formula, 4, None),
                (Role::Addend, None) => Rule::Exists,
            };
            let is_harmless = |value: Number| {
                field.role == Role::Addend
                    && value.known().is_some_and(|it| rule == Rule::Exists || i32::try_from(it).is_ok())
            };
            let distinct = if extremes[0] == extremes[1] { &extremes[..1] } else { &extremes[..] };
            for &value in distinct.iter().filter(|&&value| !is_harmless(value)) {
                let (path, line) = (relocation.path.clone(), relocation.line);
                checks.push(Check { rule: rule.clone(), value, guard: *guard, path, line });
            }
        }
    }
}
