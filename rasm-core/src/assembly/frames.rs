//! Turns the analysis of frames on, and runs it.

use super::statements::FrontEnd;
use super::unit::TranslationUnit;
use crate::context::Context;
use crate::diagnostic::Problem;
use crate::embed::{Container, DEPTH, Linker};
use crate::encode::Recorded;
use crate::expr::{Meaning, Word};
use crate::frames::{self, Callee, Frames, Surroundings};
use crate::isa::Bits;
use crate::layout::{Item, Trail, UnwindPragma};
use crate::lex::{Kind, Token};
use crate::module::{Base, Module};
use crate::options::{Convention, TableFormat, Unwind};

causes! {
    enum PragmaError {
        Unwind => "`%pragma unwind` takes `on`, `off` or `outermost`",
    }
}

causes! {
    enum StackParameterError {
        Repeated => "a parameter that arrives on the stack can only be the operand of a single instruction",
    }
}

impl FrontEnd<'_, '_> {
    pub fn unwind_pragma(&mut self, word: &str, rest: &[u8]) -> Result<(), Problem> {
        self.unit.push(Item::Unwind(match (word, rest) {
            ("on", []) => UnwindPragma::On,
            ("off", []) => UnwindPragma::Off,
            ("outermost", []) => UnwindPragma::Outermost,
            _ => return Err(Problem::error(PragmaError::Unwind)),
        }));
        Ok(())
    }

    /// If the statement uses [`DEPTH`], gives that the value which the previous assembly found for it.
    pub fn define_depth(&mut self, tokens: &[Token]) -> Result<(), Problem> {
        let names = &self.cx.names;
        let Some(token) =
            tokens.iter().find(|token| token.kind == Kind::Identifier && names.text(token.name) == DEPTH.as_bytes())
        else {
            return Ok(());
        };
        if matches!(self.unit.parser(tokens, &mut self.cx.names).word(), Word::Pseudo(_)) {
            return Err(Problem::error(StackParameterError::Repeated).help("use `%rep`"));
        }
        let statement = self.unit.reading.statements;
        let depth =
            self.cx.options.frames.depths.as_ref().and_then(|depths| depths.iter().find(|it| it.0 == statement));
        let id = self.unit.scope.symbols.resolve(token.name, &mut self.cx.names);
        let symbol = self.unit.scope.symbols.get_mut(id);
        symbol.meaning = Some(Meaning { base: None, offset: depth.map_or(0, |it| it.1.into()), late: None });
        symbol.is_fixed = true;
        self.unit.push(Item::Unwind(UnwindPragma::AsksDepth(statement)));
        Ok(())
    }

    /// Keeps an instruction whose bytes are about to be added to the record.
    pub fn keep_instruction(&mut self, instruction: Recorded) {
        let origin = self.origin();
        self.unit.layout.record.keep(instruction, origin);
    }
}

pub(super) fn analyse(
    cx: &mut Context<'_>,
    unit: &TranslationUnit,
    module: &mut Module,
    trail: Trail,
) -> Option<Frames> {
    let backend = unit.reading.backend.as_ref()?;
    let linker = cx.options.embedding.as_ref().and_then(|embedding| embedding.linker);
    let (tables, is_windows) = match linker {
        Some(Linker { container: Container::Coff, is_64_bit, .. }) => (is_64_bit.then_some(TableFormat::Windows), true),
        Some(_) => (Some(TableFormat::Dwarf), false),
        None => (backend.unwind_tables(), backend.is_for_windows()),
    };
    let convention = match backend.default_bits() {
        Bits::B64 if is_windows => Convention::Microsoft,
        Bits::B32 => Convention::I386,
        // A format for any mode.
        _ if tables.is_none() && !module.modes.contains(&64) => Convention::I386,
        _ => Convention::SystemV,
    };
    let convention = cx.options.frames.function.as_ref().and_then(|function| function.convention).unwrap_or(convention);
    let tables = tables.filter(|_| cx.options.frames.unwind != Unwind::Nowhere);
    let externals = unit.scope.symbols.all().iter().map(|symbol| match symbol.meaning {
        Some(Meaning { base: Some(Base::External(_)), .. }) => Callee::named(cx.names.text(symbol.name), convention),
        _ => Callee::Conventional,
    });
    let externals = externals.collect();
    frames::analyse(cx, module, trail, Surroundings { convention, tables, is_windows, externals, linker })
}
