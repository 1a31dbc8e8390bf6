//! Gives every label its address, and then turns the items into sections.
//!
//! The front end runs once and leaves a [`Record`] of items. A pass is a sweep over them in source order that updates
//! labels in place: a backward label has this pass's value and a forward label the previous pass's. Every size is
//! chosen afresh on each sweep, until a sweep changes no label. NASM's bytes depend on this very history, so a cleverer
//! order is only tried after more sweeps than real code needs (see `relax`).

mod blocks;
mod branch;
mod count;
mod cursor;
mod emit;
mod field;
mod item;
mod late;
mod marks;
mod outline;
mod padding;
mod relax;
mod subsections;
mod sweep;
mod trail;

pub(crate) use blocks::{LateAction, LateItem};
pub(crate) use cursor::Cursor;
pub(crate) use emit::{Emitted, emit};
pub(crate) use item::{DataItem, EquItem, InstructionItem, Item, Record};
pub(crate) use marks::Listed;
pub(crate) use padding::{NopStyle, Padding};
pub(crate) use subsections::Subsections;
pub(crate) use sweep::{Layout, Replay};
pub(crate) use trail::{Placed, Pointer, Spot, Trail, UnwindPragma};
