//! Lays a program out on pages, and links it to them.
//!
//! The pages hold, in this order: the code followed by its jump stubs, the constants, and the variables.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use super::pages::{Protection, page_size};
use super::{LoadError, Loadable};
use crate::{LinkError, Relocation, RelocationKind, SectionKind, Target};

/// `jmp [rel $+6]`, which the destination's 64-bit address follows.
const STUB_JUMP: [u8; 6] = [0xFF, 0x25, 0, 0, 0, 0];
const STUB_SIZE: usize = 16;
/// Traps come first, so that nothing falls through into a stub.
const STUB_START: usize = 2;
/// `int3`, so that running off the end of a section stops at once.
const TRAP: u8 = 0xCC;

/// The target of a relocation, with external names resolved.
#[derive(Clone, Copy)]
enum Resolved {
    Section(usize),
    Outside(u64),
}

pub(super) struct Layout<'a, Program> {
    program: &'a Program,
    /// One for each relocation.
    targets: Vec<Resolved>,
    /// One for each section.
    offsets: Vec<usize>,
    /// The offset of the stub for each outside address that a branch may fail to reach.
    stubs: BTreeMap<u64, usize>,
    code_end: usize,
    constants: Range<usize>,
    size: usize,
}

impl<'a, Program: Loadable> Layout<'a, Program> {
    pub fn new(program: &'a Program, mut resolve: impl FnMut(&str) -> Option<u64>) -> Result<Self, LoadError> {
        let targets = program.relocations().iter().enumerate().map(|(index, relocation)| match relocation.target {
            Target::Section(index) => Ok(Resolved::Section(index)),
            Target::Item(_) | Target::Address => Ok(Resolved::Outside(relocation.item.get())),
            Target::External(_) => {
                let (symbol, file) = program.names_in(index);
                let (address, line) = (resolve(&symbol), relocation.line);
                address.map(Resolved::Outside).ok_or_else(|| LinkError::UnknownSymbol {
                    symbol: symbol.into(),
                    file: file.into(),
                    line,
                })
            }
        });
        let mut layout = Layout {
            program,
            targets: targets.collect::<Result<_, _>>()?,
            offsets: vec![0; program.sections().len()],
            stubs: BTreeMap::new(),
            code_end: 0,
            constants: 0..0,
            size: 0,
        };
        layout.lay_out().ok_or(LoadError::OutOfMemory)?;
        Ok(layout)
    }

    /// `None` if the program is larger than the address space.
    fn lay_out(&mut self) -> Option<()> {
        self.add_sections(SectionKind::Code)?;
        self.code_end = self.size;
        let far: Vec<u64> = self.links().filter_map(|(relocation, target)| relocation.far_branch(target)).collect();
        for destination in far {
            if !self.stubs.contains_key(&destination) {
                let offset = self.reserve(STUB_SIZE, STUB_SIZE)?;
                self.stubs.insert(destination, offset);
            }
        }
        self.constants.start = self.reserve(0, page_size())?;
        self.add_sections(SectionKind::Constants)?;
        self.constants.end = self.reserve(0, page_size())?;
        self.add_sections(SectionKind::Variables)?;
        self.add_sections(SectionKind::Zeroed)?;
        self.size = self.reserve(0, page_size())?.max(page_size());
        Some(())
    }

    fn add_sections(&mut self, kind: SectionKind) -> Option<()> {
        for (index, section) in self.program.sections().iter().enumerate().filter(|(_, section)| section.kind == kind) {
            self.offsets[index] = self.reserve(section.size, section.alignment)?;
        }
        Some(())
    }

    fn reserve(&mut self, size: usize, alignment: usize) -> Option<usize> {
        let offset = self.size.checked_next_multiple_of(alignment.max(1))?;
        self.size = offset.checked_add(size)?;
        Some(offset)
    }

    fn links(&self) -> impl Iterator<Item = (&Relocation, Resolved)> {
        self.program.relocations().iter().zip(self.targets.iter().copied())
    }

    /// Where a relocation's field lies on the pages.
    fn place_of(&self, relocation: &Relocation) -> usize {
        self.offsets[relocation.section] + (relocation.offset - self.program.sections()[relocation.section].offset)
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn alignment(&self) -> usize {
        self.program.sections().iter().map(|section| section.alignment).fold(page_size(), usize::max)
    }

    pub fn code(&self) -> Range<usize> {
        0..self.code_end
    }

    pub fn offset_of(&self, section: usize) -> usize {
        self.offsets[section]
    }

    /// The pages that must not stay writable.
    pub fn protections(&self) -> [(Range<usize>, Protection); 2] {
        [(0..self.constants.start, Protection::Execute), (self.constants.clone(), Protection::Read)]
    }

    /// The addresses for the pages from which every 32-bit field reaches its target: close to the outside data of
    /// `[rel counter]`, and low enough for `[table + rax*8]`.
    pub fn reachable_bases(&self) -> RangeInclusive<usize> {
        let (mut lowest, mut highest) = (0, usize::MAX as i128);
        for (relocation, target) in self.links().filter(|(relocation, _)| relocation.field.width == 4) {
            let (least, greatest) = relocation.field.range();
            let (from, to) = match (target, relocation.field.kind) {
                (Resolved::Outside(address), RelocationKind::Relative) if relocation.far_branch(target).is_none() => {
                    let place = self.place_of(relocation);
                    let distance = address.wrapping_add_signed(relocation.addend) as i128 - place as i128;
                    (distance - greatest, distance - least)
                }
                (Resolved::Section(index), RelocationKind::Absolute | RelocationKind::Signed) => {
                    let offset = self.offsets[index] as i128 + i128::from(relocation.addend);
                    (least - offset, greatest - offset)
                }
                // These do not depend on where the pages lie, or have a stub.
                (Resolved::Section(_), RelocationKind::Relative)
                | (
                    Resolved::Outside(_),
                    RelocationKind::Absolute | RelocationKind::Signed | RelocationKind::Relative,
                ) => {
                    continue;
                }
            };
            (lowest, highest) = (lowest.max(from), highest.min(to));
        }
        // If no address will do, any address serves to find the field to blame.
        if lowest <= highest { lowest as usize..=highest as usize } else { 0..=usize::MAX }
    }

    /// Fills `bytes`, which are zeros that lie at the address `base`.
    pub fn write(&self, bytes: &mut [u8], base: u64) -> Result<(), LoadError> {
        bytes[..self.constants.start].fill(TRAP);
        for (section, &offset) in self.offsets.iter().enumerate() {
            let contents = self.program.bytes_of(section);
            bytes[offset..][..contents.len()].copy_from_slice(contents);
        }
        for (destination, &offset) in &self.stubs {
            let (jump, address) = bytes[offset + STUB_START..offset + STUB_SIZE].split_at_mut(STUB_JUMP.len());
            jump.copy_from_slice(&STUB_JUMP);
            address.copy_from_slice(&destination.to_le_bytes());
        }
        for (index, (relocation, target)) in self.links().enumerate() {
            let (field, offset) = (relocation.field, self.place_of(relocation));
            let place = base + offset as u64;
            let address = match target {
                Resolved::Section(index) => base + self.offsets[index] as u64,
                Resolved::Outside(address) => address,
            };
            let value = field.value(address, relocation.addend, place).or_else(|| {
                let stub = self.stubs[&relocation.far_branch(target)?] + STUB_START;
                field.value(base + stub as u64, -4, place)
            });
            let Some(value) = value else {
                let (symbol, file) = self.program.names_in(index);
                let (symbol, file) = (symbol.into(), file.into());
                return Err(LinkError::Overflow { symbol, file, line: relocation.line, width: field.width }.into());
            };
            field.write(bytes, offset, value);
        }
        Ok(())
    }
}

impl Relocation {
    /// Where a near call or jump of 64-bit code goes, if that is outside the program.
    fn far_branch(&self, target: Resolved) -> Option<u64> {
        let Resolved::Outside(address) = target else { return None };
        let is_near_branch = self.field.branch_bits == Some(64) && self.field.width == 4;
        // The processor measures from the end of the field.
        is_near_branch.then(|| address.wrapping_add_signed(self.addend).wrapping_add(4))
    }
}
