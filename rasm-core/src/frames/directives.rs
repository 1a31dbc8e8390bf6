//! The tables of a template, which another assembler makes from directives once the blocks have their sizes.

use super::code::Code;
use super::dwarf::{Dialect, Program};
use super::step::{StepFlow, StepId};
use super::windows::{FragmentPlan, UnwindOperation};
use super::{Frames, FunctionRules};
use crate::embed::{Container, Linker, SectionTemplate, Unwinding};
use crate::module::Module;
use crate::sort::SortRarely;

pub(super) fn add(frames: &Frames, pieces: &[FragmentPlan], code: &Code, linker: Linker, module: &mut Module) {
    let Some(template) = &mut module.template else { return };
    for piece in pieces {
        windows(code, piece, &mut template.sections[code[piece.first].spot.section.index()]);
    }
    for functions in frames.functions.chunk_by(|first, second| first.section == second.section) {
        let index = functions[0].section.index();
        let (size, section) = (module.sections[index].size, &mut template.sections[index]);
        let is_fixed = |function: &&FunctionRules| {
            section.blocks.iter().all(|block| block.end <= function.start || block.start >= function.end)
        };
        section.functions = functions.iter().filter(is_fixed).map(|function| (function.start, function.end)).collect();
        match (linker.container, linker.is_64_bit && linker.pointer_size == 4) {
            (Container::Coff, _) => {}
            (Container::MachO, _) => dwarf(frames, functions, Dialect::MachO, size, section),
            (Container::Elf, true) => dwarf(frames, functions, Dialect::ElfX32, size, section),
            (Container::Elf, false) => dwarf(frames, functions, Dialect::Elf, size, section),
        }
    }
}

/// One entry covers all of a section, since a function may start inside a block that is left out.
fn dwarf(frames: &Frames, functions: &[FunctionRules], dialect: Dialect, size: u64, section: &mut SectionTemplate) {
    let mut rows = Vec::from_iter(functions.first().filter(|first| first.start > 0).map(|_| (0, None)));
    for function in functions {
        rows.pop_if(|last| last.0 == function.start);
        rows.extend(function.rows.iter().map(|row| (row.offset, frames.rules_of(row))));
        rows.push((function.end, None));
    }
    let rows_before = |offset: u64| rows.partition_point(|row| row.0 < offset);
    // Each place that may need a row, and whether it is the edge of a block that has some.
    let mut places: Vec<(u64, bool)> = rows.iter().map(|row| (row.0, false)).collect();
    for block in section.blocks.iter().filter(|block| rows_before(block.start) < rows_before(block.end)) {
        places.extend([(block.start, true), (block.end, true)]);
    }
    places.sort_rarely(|&(offset, is_edge)| (offset, !is_edge));

    let mut program = Program::new(frames.convention, dialect);
    section.unwinding.push((0, Unwinding::StartEntry));
    for &(offset, is_edge) in places.iter().take_while(|place| place.0 < size) {
        // What comes before an edge depends on how many copies its block has.
        if is_edge {
            program.forget();
        }
        program.change_to(rows[rows_before(offset + 1) - 1].1);
        if !program.bytes.is_empty() {
            section.unwinding.push((offset, Unwinding::Row(std::mem::take(&mut program.bytes))));
        }
    }
    section.unwinding.push((size, Unwinding::EndEntry));
}

fn windows(code: &Code, piece: &FragmentPlan, section: &mut SectionTemplate) {
    let (start, end) = (code[piece.first].spot.offset, code[piece.end].spot.offset);
    let prologue_end = start + u64::from(piece.offsets.last().copied().unwrap_or(0));
    // A directive cannot stand in a block, and a prologue's offsets must be known.
    let is_harmless =
        |from: u64, to: u64| to <= start || from >= end || from > start && from >= prologue_end && to <= end;
    let directives: Option<Vec<Unwinding>> = piece.operations.iter().map(|&operation| directive(operation)).collect();
    let Some(directives) =
        directives.filter(|_| section.blocks.iter().all(|block| is_harmless(block.start, block.end)))
    else {
        return;
    };
    section.unwinding.push((start, Unwinding::StartFragment));
    section.unwinding.extend(piece.offsets.iter().map(|&offset| start + u64::from(offset)).zip(directives));
    section.unwinding.push((prologue_end, Unwinding::EndPrologue));
    if code[piece.end].flow == StepFlow::End && matches!(code[StepId(piece.end.0 - 1)].flow, StepFlow::Call(_)) {
        section.unwinding.push((end, Unwinding::Trap));
    }
    section.unwinding.push((end, Unwinding::EndFragment));
}

/// `None` for the odd offsets that LLVM refuses.
fn directive(operation: UnwindOperation) -> Option<Unwinding> {
    match operation {
        UnwindOperation::Push(reg) => Some(Unwinding::Push(reg.number())),
        UnwindOperation::Allocate(size) => size.is_multiple_of(8).then_some(Unwinding::Allocate(size)),
        UnwindOperation::Save(reg, at) if reg.is_vector() => {
            at.is_multiple_of(16).then_some(Unwinding::SaveVector(reg.number(), at))
        }
        UnwindOperation::Save(reg, at) => at.is_multiple_of(8).then_some(Unwinding::Save(reg.number(), at)),
        UnwindOperation::SetFrame(reg, sixteens) => Some(Unwinding::SetFrame(reg.number(), 16 * u32::from(sixteens))),
    }
}
