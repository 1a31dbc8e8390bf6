//! The passes: one run of the front end, sweeps until the layout settles, and then the output.

use super::environment::FormatEnvironment;
use super::statements::FrontEnd;
use super::unit::TranslationUnit;
use crate::context::{Context, Leftovers};
use crate::diagnostic::Problem;
use crate::format::Output;
use crate::layout::{self, Emitted, Replay, Subsections};
use crate::limits::Limit;
use crate::module::Module;
use crate::preprocess::{Pass, Preprocessor};
use crate::source::Origin;

causes! {
    enum PassError {
        ChangedInLastPass { name: String } => "`{name}` has another value in the last pass than in those before",
    }
}

/// Real code settles in far fewer sweeps. Past both this and [`EXACT_WORK`], jumps only grow.
const EXACT_SWEEPS: u64 = 50;
/// Items swept over, which lets a small program have as many sweeps as NASM would give it.
const EXACT_WORK: u64 = 5_000_000;

pub(super) fn run(cx: &mut Context<'_>, unit: &mut TranslationUnit) -> Option<(Output, Module)> {
    read(cx, unit);
    while unit.reading.misread_name {
        unit.scope.symbols = Default::default();
        read(cx, unit);
    }
    let lacks_trail = unit.reading.wants_frames && !std::mem::replace(&mut unit.keeps_trail, true);
    if (unit.inherit_settings() || lacks_trail) && cx.reporter.may_start_over() {
        read(cx, unit);
    }
    settle(cx, unit);
    if unit.reading.reads_pass && cx.reporter.may_start_over() {
        read_last_pass(cx, unit);
    }
    if cx.reporter.is_stopped() {
        return None;
    }
    let sections = std::mem::take(&mut unit.reading.sections);
    let subsections = match unit.reading.mode.has_subsections {
        true => Subsections::at_declared_labels(&unit.scope.symbols),
        false => Subsections::default(),
    };
    let Emitted { mut module, table_ids, trail } =
        layout::emit(cx, &mut unit.scope, &mut unit.layout, sections, subsections, unit.keeps_trail);
    if cx.reporter.has_errors() {
        return None;
    }
    // The record is gone, and its expressions can make room for the output too.
    unit.scope.programs = Default::default();
    module.modes = std::mem::take(&mut unit.reading.modes_used);
    let frames = trail.and_then(|trail| super::frames::analyse(cx, unit, &mut module, trail));
    let backend = unit.reading.backend.take()?;
    let mut environment = FormatEnvironment::new(cx, unit, Origin::default()).with_symbols(table_ids);
    environment.frames = frames.as_ref();
    let output = backend.finish(&mut module, &mut environment);
    unit.finish_template(&mut module);
    Some((output, module))
}

/// Runs the front end over the whole source, and drops what an earlier run recorded and reported.
fn read(cx: &mut Context<'_>, unit: &mut TranslationUnit) {
    unit.spent_preprocessor = None;
    cx.begin_reading();
    unit.begin_reading(cx);
    unit.define_late_operands(cx);
    let mut preprocessor = Preprocessor::new(cx, unit.main);
    let mut line = Vec::new();
    while preprocessor.next_line(cx, unit, &mut line) {
        FrontEnd { cx, unit, preprocessor: &preprocessor }.line(&line);
    }
    if let Some(listing) = &mut cx.listing {
        listing.end_reading();
    }
    unit.spent_preprocessor = (cx.leftovers == Leftovers::Abandoned).then_some(preprocessor);
}

fn settle(cx: &mut Context<'_>, unit: &mut TranslationUnit) {
    let (mut sweeps, mut work, mut stalled, mut fewest_changes) = (1, 0, 0, u64::MAX);
    while !cx.reporter.is_stopped() {
        let may_reread = unit.reading.has_probes && cx.reporter.may_start_over();
        let before = may_reread.then(|| unit.scope.symbols.meanings());
        if let (Replay::Stale, Some(before)) = (unit.layout.replay(&mut unit.scope), before) {
            unit.scope.symbols.restore(&before);
            read(cx, unit);
        }
        let changes = unit.layout.changes();
        if changes == 0 {
            return;
        }
        sweeps += 1;
        work += unit.layout.record.items.len() as u64;
        stalled = if changes < fewest_changes { 0 } else { stalled + 1 };
        fewest_changes = fewest_changes.min(changes);

        let is_stalled = stalled > cx.limits.get(Limit::StalledPasses);
        if sweeps >= cx.limits.get(Limit::Passes) {
            give_up(cx, unit, Limit::Passes);
        } else if is_stalled {
            give_up(cx, unit, Limit::StalledPasses);
        } else if sweeps > EXACT_SWEEPS && work > EXACT_WORK && !unit.layout.is_grow_only() {
            unit.layout.switch_to_grow_only();
            (stalled, fewest_changes) = (0, u64::MAX);
        }
    }
}

fn give_up(cx: &mut Context<'_>, unit: &TranslationUnit, limit: Limit) {
    let problem = cx.limits.exceeded(limit, "the values of the labels do not settle");
    match unit.layout.first_change() {
        Some((symbol, origin)) => {
            let name = cx.names.show(unit.scope.symbols.get(symbol).name);
            cx.reporter.report(origin, problem.help(format!("`{name}` keeps changing: does it depend on itself?")));
        }
        None => cx.reporter.report_unplaced(problem),
    }
}

/// Reads the source once more, for the sake of `__?PASS?__`.
fn read_last_pass(cx: &mut Context<'_>, unit: &mut TranslationUnit) {
    unit.pass = Pass::Final;
    read(cx, unit);
    if unit.layout.is_grow_only() {
        settle(cx, unit);
    } else if let Some((symbol, origin)) = unit.layout.first_change() {
        let name = cx.names.show(unit.scope.symbols.get(symbol).name);
        cx.reporter.report(origin, Problem::error(PassError::ChangedInLastPass { name }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{FileSystem, Format, Options};

    /// Jumps of all reaches, among all else that has a size unless they are to be `alone`.
    fn source(alone: bool) -> String {
        let line = |index: usize| match index * index % 23 {
            1 | 2 | 4 | 6 if alone => "dq 1, 2".into(),
            0 => format!("section .s{}", index % 2),
            1 => "align 8".into(),
            2 => format!("push L{} - L{index}", index + 1),
            3 => format!("call L{}", index / 2),
            4 => format!("times {} nop", index % 40),
            6 => format!("jmp L{} + 1", index + 9),
            _ => format!("jz L{}", index + index % 47),
        };
        (0..2000)
            .map(|index| format!("L{index}: {}\n", if index < 1900 { line(index) } else { "nop".into() }))
            .collect()
    }

    #[test]
    fn the_outline_gives_the_labels_the_history_that_the_record_does() {
        let options = Options::new(Format::Bin);
        let history = |alone: bool, replay: fn(&mut layout::Layout, &mut crate::expr::Scope) -> Replay| {
            let mut cx = Context::new(&options, &FileSystem);
            let main = cx.sources.add("a.asm".as_ref(), source(alone).as_bytes());
            let mut unit = TranslationUnit::new(&cx, main);
            read(&mut cx, &mut unit);
            let sweep = |count| {
                let is_last = count == 7;
                (if is_last { layout::Layout::replay_every_item } else { replay })(&mut unit.layout, &mut unit.scope);
                // Among jumps alone nothing reads the symbols, and the outline leaves them until it is done.
                let is_current = !alone || is_last || unit.layout.changes() == 0;
                (unit.layout.changes(), unit.layout.first_change(), is_current.then(|| unit.scope.symbols.meanings()))
            };
            (0..8).map(sweep).collect::<Vec<_>>()
        };
        for alone in [false, true] {
            let plain = history(alone, layout::Layout::replay_every_item);
            assert!(plain[3].0 > 0, "labels must still move once the outline has taken over");
            assert!(history(alone, layout::Layout::replay) == plain);
        }
    }
}
