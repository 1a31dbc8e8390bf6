//! Turns the analysis of frames on, and runs it.

use super::draft::Draft;
use super::statements::FrontEnd;
use crate::context::Context;
use crate::diagnostic::Problem;
use crate::encode::Recorded;
use crate::expr::Meaning;
use crate::frames::{self, Callee, Frames, Target};
use crate::isa::Bits;
use crate::layout::{Item, Trail, UnwindPragma};
use crate::module::{Module, SymbolId};
use crate::options::{Convention, Unwind};

causes! {
    enum PragmaError {
        Unwind => "`%pragma unwind` takes `on`, `off` or `outermost`",
    }
}

impl FrontEnd<'_, '_> {
    pub fn unwind_pragma(&mut self, word: &str, rest: &[u8]) -> Result<(), Problem> {
        self.draft.push(Item::Unwind(match (word, rest) {
            ("on", []) => UnwindPragma::On,
            ("off", []) => UnwindPragma::Off,
            ("outermost", []) => UnwindPragma::Outermost,
            _ => return Err(Problem::error(PragmaError::Unwind)),
        }));
        Ok(())
    }

    /// Keeps an instruction whose bytes are about to be added to the record.
    pub fn keep_instruction(&mut self, instruction: Recorded) {
        let origin = self.origin();
        self.draft.layout.record.keep(instruction, origin);
    }
}

pub(super) fn analyse(cx: &mut Context<'_>, draft: &Draft, module: &mut Module, trail: Trail) -> Option<Frames> {
    let backend = draft.reading.backend.as_ref()?;
    let (tables, is_windows) = (backend.unwind_tables(), backend.is_for_windows());
    let convention = match backend.default_bits() {
        Bits::B64 if is_windows => Convention::Microsoft,
        Bits::B32 => Convention::I386,
        // A format for any mode.
        _ if tables.is_none() && !module.modes.contains(&64) => Convention::I386,
        _ => Convention::SystemV,
    };
    let tables = tables.filter(|_| cx.options.frames.unwind != Unwind::Nowhere);
    let symbols = (0..).map(SymbolId).zip(draft.scope.symbols.all());
    let externals = symbols.filter(|(id, symbol)| symbol.meaning == Some(Meaning::external(*id)));
    let externals = externals.map(|(id, symbol)| (id, Callee::named(cx.names.text(symbol.name)))).collect();
    frames::analyse(cx, module, trail, Target { convention, tables, is_windows, externals })
}
