//! Rules as the prologue that would lead to them, which is all that Windows can describe.

use crate::frames::machine::Reg;
use crate::frames::rules::{Home, Offset, Rules};
use crate::sort::SortRarely;

const UWOP_PUSH_NONVOL: u8 = 0;
const UWOP_ALLOC_LARGE: u8 = 1;
const UWOP_ALLOC_SMALL: u8 = 2;
const UWOP_SET_FPREG: u8 = 3;
const UWOP_SAVE_NONVOL: u8 = 4;
const UWOP_SAVE_NONVOL_FAR: u8 = 5;
const UWOP_SAVE_XMM128: u8 = 8;
const UWOP_SAVE_XMM128_FAR: u8 = 9;

/// One step of a prologue. An unwinder undoes them from last to first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::frames) enum UnwindOperation {
    Push(Reg),
    Allocate(u32),
    /// At this offset from the base, which is the stack pointer unless a `SetFrame` says otherwise.
    Save(Reg, u32),
    /// The base is this many times 16 bytes below the register.
    SetFrame(Reg, u8),
}

impl UnwindOperation {
    /// The unwind code, for an operation that is done at `offset` in its prologue.
    pub fn encode(self, offset: u8) -> Vec<u8> {
        let code = |operation: u8, info: u8, more: &[u8]| [&[offset, operation | info << 4], more].concat();
        let scaled = |value: u32, unit| u16::try_from(value / unit).ok().filter(|_| value.is_multiple_of(unit));
        match self {
            UnwindOperation::Push(reg) => code(UWOP_PUSH_NONVOL, reg.number(), &[]),
            UnwindOperation::SetFrame(..) => code(UWOP_SET_FPREG, 0, &[]),
            UnwindOperation::Allocate(size) => match scaled(size, 8) {
                Some(words @ 1..=16) => code(UWOP_ALLOC_SMALL, words as u8 - 1, &[]),
                Some(words) => code(UWOP_ALLOC_LARGE, 0, &words.to_le_bytes()),
                None => code(UWOP_ALLOC_LARGE, 1, &size.to_le_bytes()),
            },
            UnwindOperation::Save(reg, at) => {
                let (unit, near, far) = match reg.is_vector() {
                    true => (16, UWOP_SAVE_XMM128, UWOP_SAVE_XMM128_FAR),
                    false => (8, UWOP_SAVE_NONVOL, UWOP_SAVE_NONVOL_FAR),
                };
                match scaled(at, unit) {
                    Some(units) => code(near, reg.number(), &units.to_le_bytes()),
                    None => code(far, reg.number(), &at.to_le_bytes()),
                }
            }
        }
    }
}

/// `None` if no prologue leads to these rules.
pub(super) fn prologue(rules: &Rules) -> Option<Vec<UnwindOperation>> {
    if rules.kept(Reg::RETURN).in_memory != Some(Home::Frame(-8)) {
        return None;
    }
    let frame = &rules.frame;
    (frame.above_sp.and_then(|depth| on_stack_pointer(rules, depth)))
        .or_else(|| on_register(rules, frame.in_register?))
        .or_else(|| on_saved_stack_pointer(rules, frame.in_memory?))
}

/// The operations that `save` gives for the registers in memory. `None` if a changed register is left with none.
fn saves(
    rules: &Rules,
    mut save: impl FnMut(Reg, Home) -> Option<Option<UnwindOperation>>,
) -> Option<Vec<UnwindOperation>> {
    let mut operations = Vec::new();
    for &(reg, kept) in rules.kept.iter().filter(|kept| kept.0 != Reg::RETURN && !kept.1.is_destroyed()) {
        match kept.in_memory.and_then(|home| save(reg, home)) {
            Some(operation) => operations.extend(operation),
            None if kept.in_place => {}
            None => return None,
        }
    }
    Some(operations)
}

fn allocation(size: i32) -> Option<Option<UnwindOperation>> {
    Some(Some(u32::try_from(size).ok()?).filter(|&size| size > 0).map(UnwindOperation::Allocate))
}

fn pushed_at(rules: &Rules, offset: i32) -> Option<Reg> {
    let mut general = rules.kept.iter().filter(|kept| kept.0.is_general());
    general.find(|kept| kept.1.in_memory == Some(Home::Frame(offset))).map(|kept| kept.0)
}

/// The usual shape: pushes, an allocation, and saves into that.
fn on_stack_pointer(rules: &Rules, depth: i32) -> Option<Vec<UnwindOperation>> {
    let pushes = (16..=depth).step_by(8).map_while(|below| pushed_at(rules, -below));
    let mut operations: Vec<UnwindOperation> = pushes.map(UnwindOperation::Push).collect();
    let allocated = allocation(depth - 8 - 8 * operations.len() as i32)?;
    let saves = saves(rules, |reg, home| match home {
        _ if operations.contains(&UnwindOperation::Push(reg)) => Some(None),
        Home::Frame(offset) => Some(Some(UnwindOperation::Save(reg, u32::try_from(depth + offset).ok()?))),
        Home::At(_) => None,
    })?;
    operations.extend(allocated.into_iter().chain(saves));
    Some(operations)
}

fn on_register(rules: &Rules, Offset { from, by }: Offset) -> Option<Vec<UnwindOperation>> {
    let offsets = rules
        .kept
        .iter()
        .filter_map(|kept| if let Home::Frame(offset) = kept.1.in_memory? { Some(offset) } else { None });
    let sixteens = ((-offsets.min()? - by + 15) / 16).clamp(0, 15);
    let depth = by + 16 * sixteens;
    let saves = saves(rules, |reg, home| match home {
        Home::Frame(offset) => Some(Some(UnwindOperation::Save(reg, u32::try_from(depth + offset).ok()?))),
        Home::At(_) => None,
    })?;
    // The number of `rax` stands for no register.
    let set_frame = (from != Reg::AX).then_some(UnwindOperation::SetFrame(from, sixteens as u8))?;
    Some(allocation(depth - 8)?.into_iter().chain(saves).chain([set_frame]).collect())
}

/// The old stack pointer is restored like any saved register, and then leads to what was pushed before it.
fn on_saved_stack_pointer(rules: &Rules, (slot, depth): (Offset, i32)) -> Option<Vec<UnwindOperation>> {
    let above_sp = |Offset { from, by }| u32::try_from(by).ok().filter(|_| from == Reg::SP);
    let mut pushed = Vec::new();
    let saves = saves(rules, |reg, home| match home {
        Home::At(address) => Some(Some(UnwindOperation::Save(reg, above_sp(address)?))),
        Home::Frame(offset) => {
            (reg.is_general() && (-depth..-8).contains(&offset)).then(|| pushed.push((-offset, reg))).map(|()| None)
        }
    })?;
    pushed.sort_rarely(|push| push.0);
    let (mut operations, mut reached) = (Vec::new(), 8);
    for (below, reg) in pushed {
        operations.extend(allocation(below - 8 - reached)?.into_iter().chain([UnwindOperation::Push(reg)]));
        reached = below;
    }
    operations.extend(allocation(depth - reached)?);
    operations.push(UnwindOperation::Save(Reg::SP, above_sp(slot)?));
    operations.extend(saves);
    Some(operations)
}
