//! What rasm's own macros and loader need beyond the public API. None of it is stable.
//!
//! A macro runs before rustc has worked out the constants among its operands. So the assembler does all that it can,
//! and leaves the rest in a [`Template`] beside the module. Every enum here is exhaustive: a new kind of section,
//! relocation or node fails to compile until each back end handles it.

mod closed;
mod linkage;
mod template;
mod unwind;

pub use closed::{Contents, FieldKind, Referent};
pub use linkage::{
    Container, Export, Linkage, Linker, Permissions, SectionType, SourceKind, SymbolType, Visibility, WrtTarget,
};
pub use template::{Block, Check, Field, Piece, Role, Rule, SectionTemplate, SymbolTemplate, Template};
pub use unwind::{DEPTH, Depths, Function, Unwinding};

pub use crate::expr::{Binary, BlockId, Graph, Logarithm, Node, NodeId, Number, Unary, is_mnemonic, is_reserved};
pub use crate::options::Convention;

/// Makes an image into one with a [`Template`].
#[derive(Clone, Debug, Default)]
pub struct Embedding {
    /// The symbols that stand for the late operands, each with its index.
    pub operands: Vec<(String, usize)>,
    /// The linker that will place the sections. Without one they lie end to end.
    pub linker: Option<Linker>,
}

/// The symbols that a source's expressions named.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    /// Those that have a value.
    pub defined: Vec<String>,
    /// Those that have none.
    pub undefined: Vec<String>,
}

impl crate::Options {
    #[doc(hidden)]
    pub fn embed(&mut self, embedding: Embedding) -> &mut Self {
        self.embedding = Some(embedding);
        self
    }
}
