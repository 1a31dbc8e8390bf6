//! Works out each function's frame from its instructions, for unwind tables and for checks of the calling convention.
//!
//! The analysis is an abstract interpretation. `code` makes a step of each recorded instruction. From every entry a
//! `walk` follows the flow, and `execute` keeps a `state` that says which registers and stack slots hold the caller's
//! values and how far the stack pointer is from the caller's. Where paths meet, only what holds on all of them stays.
//! `review` then turns each step's state into `rules`, and `verdicts` keeps the rules that all walks agree on. `dwarf`
//! and `windows` encode those, and `checks` holds the states at the exits against the convention.

mod analysis;
mod checks;
mod code;
mod deepest;
mod directives;
mod dwarf;
#[cfg(feature = "objects")]
mod eh_frame;
mod execute;
mod fates;
mod functions;
mod idioms;
mod labels;
mod lower;
mod machine;
mod map;
mod report;
mod review;
mod rules;
mod state;
mod step;
mod summary;
mod verdicts;
mod walk;
mod windows;

use self::analysis::Analysis;
use self::code::Code;
#[cfg(feature = "debug-info")]
pub(crate) use self::dwarf::leb128;
use self::map::Map;
use self::report::Report;
use self::rules::Rules;
pub(crate) use self::step::Callee;
use self::verdicts::RulesId;
pub(crate) use self::windows::Fragment;
#[cfg(feature = "objects")]
pub(crate) use self::{dwarf::Dialect, eh_frame::EhFrame};
use crate::context::Context;
use crate::embed::Linker;
use crate::layout::{Placed, Trail};
use crate::module::{Module, SectionId};
use crate::options::{Convention, TableFormat, Unwind};

/// The frames of a module's functions.
#[derive(Debug)]
pub(crate) struct Frames {
    convention: Convention,
    /// By section, and in order within each.
    pub functions: Vec<FunctionRules>,
    rules: Vec<Rules>,
    /// Only if the tables are for Windows.
    #[cfg_attr(not(feature = "objects"), expect(dead_code))]
    pub fragments: Vec<Fragment>,
}

#[derive(Debug)]
pub(crate) struct FunctionRules {
    pub section: SectionId,
    start: u64,
    end: u64,
    /// The first is at `start`.
    rows: Vec<RulesRow>,
}

/// The rules from an offset on. `None`: an unwinder must stop.
#[derive(Debug)]
struct RulesRow {
    offset: u64,
    rules: Option<RulesId>,
}

impl Frames {
    fn rules_of(&self, row: &RulesRow) -> Option<&Rules> {
        row.rules.map(|id| &self.rules[id.index()])
    }
}

/// What the analysis must be told of the code's surroundings.
pub(crate) struct Surroundings {
    pub convention: Convention,
    /// `None` if no tables are wanted, or the format has none.
    pub tables: Option<TableFormat>,
    /// The system keeps nothing below the stack pointer.
    pub is_windows: bool,
    /// One for each id that the trail's instructions may have for an external.
    pub externals: Vec<Callee>,
    /// The linker, if the module is a template for one.
    pub linker: Option<Linker>,
}

/// Reports what breaks the convention, and gives the frames if an object is to have tables. Their functions' symbols
/// get sizes. A template gets its tables as directives.
pub(crate) fn analyse(cx: &mut Context<'_>, module: &mut Module, trail: Trail, target: Surroundings) -> Option<Frames> {
    let Trail { instructions, pointers, warnings } = trail;
    let has_tables = sections_with_tables(module, &instructions, cx.options.frames.unwind, target.convention);
    let (code, labels) = Code::new(module, instructions, pointers, &target, cx.options.frames.function.is_some());
    let mut report = Report { cx, code: &code, symbols: &module.symbols, warnings: &warnings };
    let Ok(Analysis { verdicts, entries, findings, notes, .. }) = Analysis::run(&code, labels) else {
        report.too_tangled();
        report.depths(&Map::default());
        return None;
    };
    for &finding in &findings {
        report.finding(finding);
    }
    for &(write, ()) in notes.low_writes.entries.iter().filter(|_| target.is_windows) {
        report.low_write(write);
    }
    if let Some(template) = &mut module.template {
        template.depths = report.depths(&notes.depths);
    }

    let tables = target.tables.filter(|_| !module.sections.iter().any(|section| is_unwind_table(&section.name)))?;
    let mut extents = functions::extents(&code, &verdicts, &entries);
    extents.retain(|extent| has_tables[code[extent.first].spot.section.index()]);
    let pieces = match tables {
        TableFormat::Windows => windows::cut(&code, &verdicts, &mut extents, target.linker.is_none()),
        TableFormat::Dwarf => Vec::new(),
    };
    extents.iter().for_each(|extent| report.gap(extent));

    let functions: Vec<FunctionRules> = extents.iter().map(|extent| extent.to_function(&code, &verdicts)).collect();
    for (extent, function) in extents.iter().zip(&functions) {
        for symbol in code.names.get(&extent.first).into_iter().flatten() {
            module.symbols[symbol.index()].function_size = Some(function.end - function.start);
        }
    }
    let fragments = pieces.iter().map(|piece| piece.to_fragment(&code)).collect();
    let frames = Frames { convention: target.convention, functions, rules: verdicts.into_rules(), fragments };
    if let Some(linker) = target.linker {
        directives::add(&frames, &pieces, &code, linker, module);
    }
    (!frames.functions.is_empty()).then_some(frames)
}

fn is_unwind_table(section: &[u8]) -> bool {
    matches!(section, b".eh_frame" | b"__TEXT,__eh_frame" | b"__LD,__compact_unwind") || section.starts_with(b".pdata")
}

/// For each section, whether it gets tables.
///
/// An entry holds a 32-bit distance to its code. A kernel's linker script may put its boot code further from the rest
/// than that, so unless tables were asked for, sections that look like such code get none.
fn sections_with_tables(module: &Module, instructions: &[Placed], unwind: Unwind, convention: Convention) -> Vec<bool> {
    let is_text = |name: &[u8]| name.starts_with(b".text") || name.starts_with(b"__TEXT,");
    let mut has_tables: Vec<bool> =
        module.sections.iter().map(|section| unwind == Unwind::Everywhere || is_text(&section.name)).collect();
    for placed in instructions
        .iter()
        .filter(|placed| unwind != Unwind::Everywhere && placed.instruction.bits != convention.bits())
    {
        has_tables[placed.spot.section.index()] = false;
    }
    has_tables
}
