//! The last sweep, over a layout that has settled: fills the sections, and reports what is wrong.

mod contents;
mod late;
mod listing;
mod symbols;
mod trail;

use self::trail::Tracker;
use super::marks::{ListedRow, RowCursor};
use super::sweep::Sweep;
use super::{Item, Layout, Record, Subsections, Trail};
use crate::context::Context;
use crate::diagnostic::Problem;
use crate::embed::Template;
use crate::expr::{Meaning, Scope};
use crate::module::{LineRow, Module, Section, SectionId, SymbolId};
use crate::source::Origin;

/// The result of the last sweep.
pub(crate) struct Emitted {
    pub module: Module,
    /// For each symbol of the module, its entry in the symbol table.
    pub table_ids: Vec<SymbolId>,
    pub trail: Option<Trail>,
}

struct Emitter<'e, 'c> {
    cx: &'e mut Context<'c>,
    scope: &'e mut Scope,
    sweep: &'e mut Sweep,
    sections: Vec<Section>,
    subsections: Subsections,
    /// The symbols defined so far.
    definitions: Vec<SymbolId>,
    /// The line of the item being emitted.
    origin: Origin,
    /// The line that the next bytes come from, if debug information has no row for it yet.
    pending_line: Option<Origin>,
    /// Where the listing shows the next bytes, and how.
    row: ListedRow,
    rows: RowCursor<'e>,
    listed_size: u64,
    /// Bytes of all sections so far.
    total_size: u64,
    template: Template,
    /// The line of each of the template's checks.
    check_origins: Vec<Origin>,
    tracker: Option<Tracker<'e>>,
}

pub(crate) fn emit(
    cx: &mut Context<'_>,
    scope: &mut Scope,
    layout: &mut Layout,
    sections: Vec<Section>,
    subsections: Subsections,
    keeps_trail: bool,
) -> Emitted {
    let (Record { items, bytes: plain_bytes, instructions, rows, .. }, sweep) = layout.finish();
    sweep.begin(scope);
    cx.reporter.warnings = cx.options.warnings.clone();

    let (definitions, origin, pending_line, row, total_size, template, check_origins) = Default::default();
    let tracker = keeps_trail.then(|| Tracker::new(&instructions));
    let mut emitter = Emitter {
        cx,
        scope,
        sweep,
        sections,
        subsections,
        definitions,
        origin,
        pending_line,
        row,
        rows: rows.cursor(),
        listed_size: 0,
        total_size,
        tracker,
        template,
        check_origins,
    };
    let mut bytes = plain_bytes.as_slice();
    // The record is let go of here, to make room for the symbols and the output.
    for (index, mut item) in items.into_iter().enumerate() {
        if emitter.cx.reporter.is_stopped() {
            break;
        }
        emitter.cx.reporter.sequence = index as u32;
        emitter.item(&mut item, &mut bytes);
    }
    drop(plain_bytes);
    emitter.cx.reporter.sequence = u32::MAX;
    emitter.rows.leave();
    if emitter.sweep.has_late_numbers() {
        emitter.check_template();
    }
    emitter.into_module()
}

impl Emitter<'_, '_> {
    fn item(&mut self, item: &mut Item, bytes: &mut &[u8]) {
        if !matches!(item, Item::Bytes(_)) {
            self.rows.advance(1, &mut self.row);
        }
        match item {
            Item::Bytes(length) => {
                let (run, rest) = bytes.split_at(*length);
                *bytes = rest;
                self.track_bytes(run.len());
                self.bytes(run);
            }
            Item::Data(item) => {
                self.track_data(&item.data);
                self.data(item);
            }
            Item::Instruction(instruction) => self.instruction(instruction),
            Item::Branch(branch) => self.branch(branch),
            Item::Padding(padding) => self.padding(padding),
            Item::Late(item) => self.late(item),
            Item::Label { symbol, origin } => {
                self.origin = *origin;
                self.define(*symbol, self.sweep.cursor.meaning());
            }
            Item::Common { symbol, origin } => {
                self.origin = *origin;
                self.define(*symbol, Meaning::external(*symbol));
            }
            Item::Segment { symbol, origin } => {
                self.origin = *origin;
                self.define(*symbol, Meaning::segment(*symbol));
            }
            Item::Equ(equ) => {
                self.origin = equ.origin;
                self.equ(equ.symbol, equ.expression);
            }
            Item::External(symbol) => self.external(*symbol),
            Item::Section(id) => self.sweep.cursor.enter_section(*id),
            Item::Absolute(location) => self.sweep.cursor.enter_absolute(**location),
            Item::Probe(_) => {}
            Item::Line(origin) => self.pending_line = Some(*origin),
            Item::ElementSize(size) => {
                if let Some(&latest) = self.definitions.last() {
                    self.scope.symbols.get_mut(latest).element_size.get_or_insert(*size);
                }
            }
            Item::Warnings(warnings) => {
                self.track_warnings(warnings);
                self.cx.reporter.warnings = (**warnings).clone();
            }
            Item::Unwind(pragma) => self.track_pragma(*pragma),
        }
    }

    fn report(&mut self, problem: Problem) {
        self.cx.reporter.report_in_row(self.origin, self.rows.latest(), problem);
    }

    fn note_line(&mut self, section: usize) {
        if let Some(origin) = self.pending_line.take() {
            let (path, line) = self.cx.sources.line_of(origin);
            let offset = self.sections[section].size;
            match self.cx.options.embedding {
                Some(_) => self.note_late_line(SectionId(section as u32), offset, path, line),
                None => self.sections[section].lines.push(LineRow { offset, path, line }),
            }
        }
    }
}
