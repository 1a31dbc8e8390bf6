//! Gives each section of a flat binary its place in the file and the address that it runs at.
//!
//! Sections lie in the order that the source names them. One with `follows=` moves behind its target, and one with
//! `start=` moves to that address; either takes along the plain sections that come after it. A section runs where it
//! lies, unless it has virtual attributes. A `nobits` section has only an address to run at.

use super::Bin;
use super::attributes::AddressRequest;
use super::error::BinError;
use crate::diagnostic::{Problem, nearest};
use crate::format::error::show;
use crate::module::{Section, SectionKind};
use crate::sort::SortRarely;

pub(super) const DEFAULT_ALIGNMENT: u64 = 4;

/// Where the sections went.
pub(in crate::format) struct Placement {
    /// The address of the file's first byte.
    pub origin: u64,
    /// The address that each section is loaded at.
    pub starts: Vec<u64>,
    /// The sections that take room in the file, from first to last.
    pub order: Vec<usize>,
}

/// A problem, with the index of the section to blame.
type Failure = (usize, Problem);

fn fail<T>(index: usize, cause: BinError) -> Result<T, Failure> {
    Err((index, Problem::error(cause)))
}

/// Addresses wrap around, so that code can lie at the very top of memory.
fn align(address: u64, alignment: u64) -> u64 {
    address.wrapping_add(alignment - 1) & !(alignment - 1)
}

pub(super) struct Placer<'a> {
    pub bin: &'a Bin,
    pub sections: &'a [Section],
}

impl Placer<'_> {
    /// The placement, and the address that each section runs at.
    pub fn place(&self) -> Result<(Placement, Vec<u64>), Failure> {
        let mut placement = self.lay_out(&self.file_order()?)?;
        let addresses = self.addresses(&placement)?;
        for (index, start) in placement.starts.iter_mut().enumerate() {
            if !self.is_in_file(index) {
                *start = addresses[index];
            }
        }
        Ok((placement, addresses))
    }

    fn is_in_file(&self, index: usize) -> bool {
        self.sections[index].kind != SectionKind::Zeroed
    }

    fn real(&self, index: usize) -> &AddressRequest {
        &self.bin.attributes[index].real
    }

    fn name(&self, index: usize) -> String {
        show(&self.sections[index].name)
    }

    /// The section that `position` says section `index` follows.
    fn target(&self, index: usize, position: &AddressRequest) -> Result<Option<usize>, Failure> {
        let Some(target) = &position.follows else { return Ok(None) };
        self.bin.ids.get(target).map(|id| Some(id.index())).ok_or_else(|| {
            let cause = BinError::UnknownSection { name: self.name(index), target: show(target) };
            let suggestion = nearest(target, self.sections.iter().map(Section::name));
            (index, Problem::error(cause).suggest(suggestion))
        })
    }

    /// For each section in the file, the one that `follows=` puts before it.
    fn predecessors(&self) -> Result<Vec<Option<usize>>, Failure> {
        let mut predecessors = vec![None; self.sections.len()];
        let mut followers = vec![None; self.sections.len()];
        for index in (0..self.sections.len()).filter(|&index| self.is_in_file(index)) {
            let Some(target) = self.target(index, self.real(index))? else { continue };
            if !self.is_in_file(target) {
                return fail(index, BinError::FollowsNobits { name: self.name(index), target: self.name(target) });
            }
            if let Some(first) = followers[target].replace(index) {
                let [first, second, target] = [first, index, target].map(|index| self.name(index));
                return fail(index, BinError::SharedPredecessor { first, second, target });
            }
            predecessors[index] = Some(target);
        }
        self.targets_first(&predecessors)?;
        Ok(predecessors)
    }

    /// The sections in the file, with `follows=` obeyed and `start=` not yet.
    fn file_order(&self) -> Result<Vec<usize>, Failure> {
        let predecessors = self.predecessors()?;
        // A linked list whose head is the last entry.
        let head = self.sections.len();
        let mut next = vec![None; head + 1];
        (0..head).filter(|&index| self.is_in_file(index)).fold(head, |last, index| *next[last].insert(index));

        let mut before = head;
        while let Some(first) = next[before] {
            let Some(target) = predecessors[first].filter(|&target| target != before) else {
                before = first;
                continue;
            };
            let comes_along = |last, index| match predecessors[index] {
                Some(predecessor) => predecessor == last,
                None => self.real(index).start.is_none() && !self.leads_to(index, target, &next, &predecessors),
            };
            let mut last = first;
            while let Some(index) = next[last].filter(|&index| comes_along(last, index)) {
                last = index;
            }
            next[before] = next[last];
            next[last] = next[target].replace(first);
        }
        Ok(std::iter::successors(next[head], |&index| next[index]).collect())
    }

    /// Whether `target` is `first`, or already tied to it by a row of `follows=`.
    fn leads_to(&self, first: usize, target: usize, next: &[Option<usize>], predecessors: &[Option<usize>]) -> bool {
        let tied = |&index: &usize| next[index].filter(|&follower| predecessors[follower] == Some(index));
        std::iter::successors(Some(first), tied).any(|index| index == target)
    }

    fn lay_out(&self, order: &[usize]) -> Result<Placement, Failure> {
        // Only the first run can lack a `start=`. It begins at the origin, which is not aligned unless asked for.
        let start_of = |index| {
            let AddressRequest { start, alignment, .. } = self.real(index);
            start.unwrap_or(align(self.bin.origin.unwrap_or(0), alignment.unwrap_or(1)))
        };
        let mut runs: Vec<&[usize]> = order.chunk_by(|_, &next| self.real(next).start.is_none()).collect();
        runs.sort_rarely(|run| start_of(run[0]));

        let origin = self.bin.origin.or(runs.first().map(|run| start_of(run[0]))).unwrap_or(0);
        let mut placement = Placement { origin, starts: vec![0; self.sections.len()], order: runs.concat() };
        // The last section that has bytes, and its end.
        let mut filled: Option<(usize, u64)> = None;
        for run in runs {
            let mut end = 0;
            for &index in run {
                let start = match index == run[0] {
                    true => start_of(index),
                    false => align(end, self.real(index).alignment.unwrap_or(DEFAULT_ALIGNMENT)),
                };
                let size = self.sections[index].size;
                if start < origin && (size > 0 || index == placement.order[0]) {
                    return fail(index, BinError::BeforeOrigin { name: self.name(index), start, origin });
                }
                placement.starts[index] = start;
                end = start.wrapping_add(size);
                if size == 0 {
                    // An empty section may lie inside another, but what comes after it may not.
                    end = end.max(filled.map_or(0, |(_, end)| end));
                } else if let Some((first, end)) = filled.replace((index, start.saturating_add(size)))
                    && start < end
                {
                    let (first, second) = (self.name(first), self.name(index));
                    return fail(index, BinError::Overlap { first, end, second, start });
                }
            }
        }
        Ok(placement)
    }

    /// The attributes that say where a section runs. A `nobits` section may spell them either way.
    fn running_position(&self, index: usize) -> Result<&AddressRequest, Failure> {
        let attributes = &self.bin.attributes[index];
        if self.is_in_file(index) || attributes.real == AddressRequest::default() {
            Ok(&attributes.r#virtual)
        } else if attributes.r#virtual == AddressRequest::default() {
            Ok(&attributes.real)
        } else {
            let cause = BinError::MixedAddresses { name: self.name(index) };
            Err((
                index,
                Problem::error(cause).help("`align` and `alignb` count as `align=`: use `start=` or `follows=`"),
            ))
        }
    }

    fn addresses(&self, placement: &Placement) -> Result<Vec<u64>, Failure> {
        let count = self.sections.len();
        let positions = (0..count).map(|index| self.running_position(index)).collect::<Result<Vec<_>, _>>()?;
        let mut targets = Vec::with_capacity(count);
        for (index, position) in positions.iter().enumerate() {
            let by_default = match &self.sections[index].name[..] {
                _ if self.is_in_file(index) || position.start.is_some() => None,
                b".bss" => placement.order.last().copied(),
                _ => index.checked_sub(1),
            };
            targets.push(self.target(index, position)?.or(by_default));
        }

        let mut addresses = placement.starts.clone();
        // `valign=` by itself counts from the end of the section before, in the file.
        let mut end = placement.order.first().map_or(0, |&first| placement.starts[first]);
        for &index in &placement.order {
            if let Some(alignment) = positions[index].alignment {
                addresses[index] = align(end, alignment);
            }
            end = placement.starts[index].wrapping_add(self.sections[index].size);
        }
        for index in self.targets_first(&targets)? {
            if let Some(start) = positions[index].start {
                addresses[index] = start;
            } else if let Some(target) = targets[index] {
                let end = addresses[target].wrapping_add(self.sections[target].size);
                addresses[index] = align(end, positions[index].alignment.unwrap_or(DEFAULT_ALIGNMENT));
            }
        }
        Ok(addresses)
    }

    /// All sections, each after the one that it follows.
    fn targets_first(&self, targets: &[Option<usize>]) -> Result<Vec<usize>, Failure> {
        let mut order = Vec::with_capacity(targets.len());
        let mut reached_from = vec![None; targets.len()];
        for first in 0..targets.len() {
            let done = order.len();
            for index in std::iter::successors(Some(first), |&index| targets[index]) {
                match reached_from[index] {
                    Some(walk) if walk == first => return fail(index, BinError::Circular { name: self.name(index) }),
                    Some(_) => break,
                    None => reached_from[index] = Some(first),
                }
                order.push(index);
            }
            order[done..].reverse();
        }
        Ok(order)
    }
}
