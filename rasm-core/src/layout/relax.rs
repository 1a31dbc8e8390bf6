//! Settles the jumps of a program that sweeps are too slow for.
//!
//! In a chain where each jump grows only once the next has, a sweep settles one jump, so the time is quadratic. Here
//! jumps start short and only grow. A short jump spans at most 128 bytes, so one that grows can only push its close
//! neighbours out of range, and a worklist of those finishes in linear time.

use crate::encode::Jump;

/// Whether a short jump of `size` bytes at `offset` reaches `target`.
pub(super) fn reaches(offset: i64, size: u8, target: i64) -> bool {
    i8::try_from(target.wrapping_sub(offset).wrapping_sub(size.into())).is_ok()
}

/// A jump that was short on the latest sweep, with the offsets of that sweep.
pub(super) struct ShortJump {
    pub item: usize,
    pub offset: i64,
    pub target: i64,
    pub size: u8,
    /// What it gains by becoming near.
    pub growth: u8,
}

/// The farthest that a short jump's start lies from a jump that it spans.
const SPAN: u64 = 128 + 15;

/// The items among one section's short jumps, in order of offset, that must become near.
pub(super) fn grow(jumps: &[ShortJump]) -> Vec<usize> {
    let mut is_near: Vec<bool> = jumps.iter().map(|jump| !reaches(jump.offset, jump.size, jump.target)).collect();
    let mut grown: Vec<usize> = (0..jumps.len()).filter(|&index| is_near[index]).collect();
    let mut stretches = vec![0; jumps.len()];
    let mut next = 0;
    while let Some(&index) = grown.get(next) {
        next += 1;
        let (offset, growth) = (jumps[index].offset, i64::from(jumps[index].growth));
        let is_close = |other: &usize| jumps[*other].offset.abs_diff(offset) <= SPAN;
        for other in (0..index).rev().take_while(is_close).chain((index + 1..jumps.len()).take_while(is_close)) {
            let jump = &jumps[other];
            stretches[other] += match (other < index, offset < jump.target) {
                (true, true) => growth,
                (false, false) => -growth,
                _ => 0,
            };
            if !is_near[other] && !reaches(jump.offset, jump.size, jump.target.wrapping_add(stretches[other])) {
                is_near[other] = true;
                grown.push(other);
            }
        }
    }
    grown.into_iter().map(|index| jumps[index].item).collect()
}

/// The size of `times copies jump` at `offset`, where each copy is sized by its own distance.
pub(super) fn size_of_copies(mut copies: u64, offset: i64, jump: Jump) -> u64 {
    let (short, near) = (u64::from(jump.short_size), u64::from(jump.near_size));
    let Some(target) = jump.target else { return copies * short };
    let mut size = 0;
    while copies > 0 {
        let here = offset.wrapping_add_unsigned(size);
        let (run, each) = match u64::try_from(target.wrapping_sub(here)) {
            _ if reaches(here, jump.short_size, target) => (1, short),
            Ok(ahead) => ((ahead.saturating_sub(SPAN) / near).clamp(1, copies), near),
            Err(_) => (copies, near),
        };
        size += run * each;
        copies -= run;
    }
    size
}
