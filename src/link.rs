//! Links code to an address, without allocating.

use core::fmt;

use crate::code::Code;
use crate::relocation::Target;
use crate::section::{Section, SectionKind};

/// Why code could not be linked. Loading gives the same errors, with names that it owns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkError<Name = &'static str> {
    /// The caller's function has no address for an `extern`.
    #[non_exhaustive]
    UnknownSymbol {
        /// The `extern`.
        symbol: Name,
        /// The file that uses it.
        file: Name,
        /// The line that uses it.
        line: u32,
    },
    /// An address or a distance does not fit its field.
    #[non_exhaustive]
    Overflow {
        /// What the field refers to.
        symbol: Name,
        /// The file that made the field.
        file: Name,
        /// The line that made the field.
        line: u32,
        /// The field's size in bytes.
        width: usize,
    },
    /// The linked code is longer than the buffer.
    #[non_exhaustive]
    BufferTooSmall {
        /// The length of the linked code.
        needed: usize,
    },
    /// The source fixes another address, with `org` or by placing a section.
    #[non_exhaustive]
    FixedOrigin {
        /// The address that the code was assembled for.
        origin: u64,
    },
}

impl<Name: fmt::Display> fmt::Display for LinkError<Name> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownSymbol { symbol, file, line } => {
                write!(formatter, "{file}:{line}: no address was given for `{symbol}`")
            }
            Self::Overflow { symbol, file, line, width } => {
                write!(formatter, "{file}:{line}: `{symbol}` is out of reach of its {}-bit field", 8 * width)
            }
            Self::BufferTooSmall { needed } => write!(formatter, "the buffer is too small: it needs {needed} bytes"),
            Self::FixedOrigin { origin } => {
                write!(formatter, "the code was assembled for the address {origin:#x} and cannot move")
            }
        }
    }
}

impl<Name: fmt::Display + fmt::Debug> core::error::Error for LinkError<Name> {}

/// Where a section lies in linked code.
#[derive(Clone, Copy)]
struct Placement {
    offset: usize,
    address: u64,
}

impl Code {
    /// Writes the code to the start of `buffer` as it must be to run at the address `base`, and gives its length.
    ///
    /// The bytes are those of the same source with `org base`. `resolve` gives the address of each `extern`.
    /// Zeroed sections such as `.bss` get addresses past the end, and are not written.
    ///
    /// ```
    /// let code = rasm::x86! { bits 16; extern kernel; mov si, text; jmp kernel; text: db "hi" };
    /// let mut buffer = [0; 16];
    /// let length = code.link_into(&mut buffer, 0x8000, |name| (name == "kernel").then_some(0x9000))?;
    /// assert_eq!(buffer[..length], [0xBE, 0x06, 0x80, 0xE9, 0xFA, 0x0F, b'h', b'i']);
    /// # Ok::<(), rasm::LinkError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See [`LinkError`]. After an error the buffer must not be run.
    pub fn link_into(
        &self,
        buffer: &mut [u8],
        base: u64,
        mut resolve: impl FnMut(&str) -> Option<u64>,
    ) -> Result<usize, LinkError> {
        if let Some(origin) = self.origin.filter(|&origin| origin != base) {
            return Err(LinkError::FixedOrigin { origin });
        }
        let filled = || (0..self.sections.len()).filter(|&index| !self.contents(&self.sections[index]).is_empty());
        let end = |index: usize| self.place(index, base).offset.saturating_add(self.sections[index].size);
        let needed = filled().map(end).max().unwrap_or(0);
        let buffer = buffer.get_mut(..needed).ok_or(LinkError::BufferTooSmall { needed })?;
        buffer.fill(0);
        for index in filled() {
            buffer[self.place(index, base).offset..end(index)].copy_from_slice(self.contents(&self.sections[index]));
        }

        for relocation in self.relocations {
            let (symbol, file, line) = (relocation.symbol, relocation.file, relocation.line);
            let target = match relocation.target {
                Target::Section(index) => self.place(index, base).address,
                Target::External(name) => resolve(name).ok_or(LinkError::UnknownSymbol { symbol, file, line })?,
                Target::Item(_) | Target::Address => relocation.item.get(),
            };
            let home = self.place(relocation.section, base);
            let within = relocation.offset - self.sections[relocation.section].offset;
            let value = relocation.field.value(target, relocation.addend, home.address.wrapping_add(within as u64));
            let value = value.ok_or(LinkError::Overflow { symbol, file, line, width: relocation.width() })?;
            relocation.field.write(buffer, home.offset + within, value);
        }
        Ok(needed)
    }

    /// The address of a label once the code is linked to `base`.
    ///
    /// This is `base` plus the label's offset, unless `base` leaves a section misaligned or a section has a `vstart`.
    ///
    /// ```
    /// const CODE: rasm::Code = rasm::x86! { nop; entry: ret };
    /// assert_eq!(CODE.address("entry", 0x8000), Some(0x8001));
    /// ```
    pub const fn address(&self, label: &str, base: u64) -> Option<u64> {
        let Some(label) = self.find_label(label) else { return None };
        let within = label.offset.wrapping_sub(self.sections[label.section()].offset as u64);
        Some(self.place(label.section(), base).address.wrapping_add(within))
    }

    pub(crate) fn contents(&self, section: &Section) -> &'static [u8] {
        let is_empty = section.kind == SectionKind::Zeroed || section.size == 0;
        if is_empty { &[] } else { &self.bytes[section.offset..][..section.size] }
    }

    /// As in a flat binary, each section starts at the first aligned address after the one before it.
    const fn place(&self, index: usize, base: u64) -> Placement {
        if let Some(address) = self.sections[index].address {
            return Placement { offset: self.sections[index].offset, address };
        }
        let (mut offset, mut next) = (0u64, 0);
        loop {
            let section = &self.sections[next];
            let padding = base.wrapping_add(offset).wrapping_neg() % section.alignment as u64;
            offset = offset.saturating_add(padding);
            if next == index {
                return Placement { offset: offset as usize, address: base.wrapping_add(offset) };
            }
            offset = offset.saturating_add(section.size as u64);
            next += 1;
        }
    }
}
