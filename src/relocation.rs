//! Fields that wait for an address, and which values fit them.

use crate::expansion::Address;

/// How the value of a relocation is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationKind {
    /// `target + addend`.
    Absolute,
    /// `target + addend`, which the processor extends by its sign.
    Signed,
    /// `target + addend - address of the field`.
    Relative,
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The start of the section with this index in [`Code::sections`](crate::Code::sections).
    Section(usize),
    /// The `extern` with this name.
    External(&'static str),
    /// The Rust function or static that a `sym` operand named with this path.
    Item(&'static str),
    /// The address in the addend, as in `call 0x1000`.
    Address,
}

/// The shape of a place in the bytes that takes a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub(crate) kind: RelocationKind,
    pub(crate) width: usize,
    /// For the target of a call or a jump: the `bits` of the instruction.
    pub(crate) branch_bits: Option<u32>,
}

impl Field {
    /// The least and the greatest value that fit.
    pub(crate) const fn range(self) -> (i128, i128) {
        let count = 1 << (8 * self.width);
        match (self.kind, self.branch_bits) {
            // Outside 64-bit mode the instruction pointer wraps around, so a near branch reaches everything.
            (RelocationKind::Relative, Some(16 | 32)) if self.width > 1 => (1 - count, count - 1),
            (RelocationKind::Absolute, _) => (-count / 2, count - 1),
            (RelocationKind::Signed | RelocationKind::Relative, _) => (-count / 2, count / 2 - 1),
        }
    }

    /// What the field at the address `place` must hold, if that fits.
    pub(crate) const fn value(self, target: u64, addend: i64, place: u64) -> Option<u64> {
        let sum = target.wrapping_add_signed(addend);
        let number = match self.kind {
            // An address in the upper half is no small negative number: `mov eax, high` would lose its top.
            RelocationKind::Absolute if (target as i64) < 0 => sum as i128,
            RelocationKind::Absolute | RelocationKind::Signed => sum as i64 as i128,
            RelocationKind::Relative => sum.wrapping_sub(place) as i64 as i128,
        };
        let (least, greatest) = self.range();
        if least <= number && number <= greatest { Some(number as u64) } else { None }
    }

    pub(crate) const fn write(self, bytes: &mut [u8], offset: usize, value: u64) {
        let field = bytes.split_at_mut(offset).1.split_at_mut(self.width).0;
        field.copy_from_slice(value.to_le_bytes().split_at(self.width).0);
    }
}

/// A field whose value depends on an address that is not known at compile time.
///
/// Two relocations are equal if they have the same effect, wherever in the source they were written.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub(crate) section: usize,
    pub(crate) offset: usize,
    pub(crate) field: Field,
    pub(crate) target: Target,
    /// The address of a [`Target::Item`], and null for other targets.
    pub(crate) item: Address,
    /// What messages call the target. For a section, that is the label that the field points at or into.
    pub(crate) symbol: &'static str,
    pub(crate) addend: i64,
    pub(crate) file: &'static str,
    pub(crate) line: u32,
}

impl Relocation {
    /// Fills the spare room of a table.
    pub(crate) const UNUSED: Relocation = Relocation {
        section: 0,
        offset: 0,
        field: Field { kind: RelocationKind::Absolute, width: 0, branch_bits: None },
        target: Target::Address,
        item: Address::NULL,
        symbol: "",
        addend: 0,
        file: "",
        line: 0,
    };

    /// Where the field starts in [`Code::bytes`](crate::Code::bytes).
    pub const fn offset(&self) -> usize {
        self.offset
    }

    /// The field's size in bytes: 1, 2, 4 or 8.
    pub const fn width(&self) -> usize {
        self.field.width
    }

    /// How the value is worked out.
    pub const fn kind(&self) -> RelocationKind {
        self.field.kind
    }

    /// What the field refers to.
    pub const fn target(&self) -> Target {
        self.target
    }

    /// The number added to the target's address.
    pub const fn addend(&self) -> i64 {
        self.addend
    }

    /// The Rust or assembly file that holds [`line`](Self::line).
    pub const fn file(&self) -> &'static str {
        self.file
    }

    /// The source line that made the field, counted from 1.
    pub const fn line(&self) -> u32 {
        self.line
    }
}

impl PartialEq for Relocation {
    fn eq(&self, other: &Self) -> bool {
        let effect = |it: &Self| (it.offset, it.field, it.target, it.item, it.addend);
        effect(self) == effect(other)
    }
}

impl Eq for Relocation {}
